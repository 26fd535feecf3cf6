//! Levels, and what each requires.

use std::fmt;

use serde::Serialize;

use crate::assessment::{DimensionScore, Score};
use crate::rubric::{Dimension, Rubric};

const NAMES: [&str; 5] = ["Unharnessed", "Documented", "Guided", "Sensing", "Self-correcting"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Level {
    pub index: u8,
    pub name: &'static str,
    /// The next level's requirements that are not met.
    pub next_level_gaps: Vec<String>,
    /// The settings put the next level out of reach.
    pub capped: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cap_reason: Option<String>,
}

#[derive(Debug, Clone, Copy)]
pub enum Requirement {
    /// A percentage of one dimension.
    Share(Dimension, u32),
    /// A percentage of one of two.
    Either(Dimension, Dimension, u32),
    /// A percentage of all points.
    Total(u32),
    Points(u32),
}

impl Requirement {
    fn is_met(self, dimensions: &[DimensionScore], total: Score) -> bool {
        let reaches = |id, least| dimensions.iter().any(|d| d.id == id && d.score.percent >= least);
        match self {
            Self::Share(id, least) => reaches(id, least),
            Self::Either(one, other, least) => reaches(one, least) || reaches(other, least),
            Self::Total(least) => total.percent >= least,
            Self::Points(least) => total.earned >= least,
        }
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Share(dimension, least) => write!(f, "{} ≥ {least}%", dimension.id()),
            Self::Either(one, other, least) => {
                write!(f, "{} or {}", Self::Share(one, least), Self::Share(other, least))
            }
            Self::Total(least) => write!(f, "total ≥ {least}%"),
            Self::Points(least) => write!(f, "total ≥ {least} points"),
        }
    }
}

impl Level {
    pub(crate) fn reached(rubric: Rubric, dimensions: &[DimensionScore], total: Score) -> Self {
        let is_met = |requirement: &Requirement| requirement.is_met(dimensions, total);
        let ladder = rubric.ladder();
        let index = ladder.iter().take_while(|step| step.iter().all(is_met)).count();
        let next = ladder.get(index).copied().unwrap_or_default();
        let cap_reason = next.iter().find_map(|requirement| {
            let Requirement::Share(id, _) = requirement else { return None };
            let is_off = dimensions.iter().any(|d| d.id == *id && !d.applicable);
            is_off.then(|| {
                format!("L{} needs {requirement}, but every {} check is off.", index + 1, id.id())
            })
        });
        Self {
            index: index as u8,
            name: NAMES[index],
            next_level_gaps: next.iter().filter(|r| !is_met(r)).map(|r| r.to_string()).collect(),
            capped: cap_reason.is_some(),
            cap_reason,
        }
    }

    /// `None` at the top.
    pub fn next_name(&self) -> Option<&'static str> {
        NAMES.get(usize::from(self.index) + 1).copied()
    }
}
