//! The two tables that a repository can be scored by: their checks and their levels.

use serde::{Deserialize, Serialize};

use self::Dimension::*;
use crate::checks::{self, Check, classic};
use crate::level::Requirement::{self, Either, Points, Share, Total};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rubric {
    /// harness-score's 36 checks.
    #[default]
    Standard,
    /// The original Matryoshka's table of files that exist.
    Classic,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Dimension {
    Context,
    Skills,
    Hooks,
    /// Only in the classic table.
    Guardrails,
    Sensors,
    Ci,
    Hygiene,
}

impl Dimension {
    pub fn id(self) -> &'static str {
        self.names().0
    }

    pub fn title(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Context => ("context", "Context & Guides"),
            Skills => ("skills", "Skills & Commands"),
            Hooks => ("hooks", "Hooks & Guardrails"),
            Guardrails => ("guardrails", "Guardrails"),
            Sensors => ("sensors", "Sensors & Feedback"),
            Ci => ("ci", "CI Feedback"),
            Hygiene => ("hygiene", "Hygiene & Safety"),
        }
    }
}

impl Rubric {
    pub(crate) fn dimensions(self) -> &'static [(Dimension, &'static [Check])] {
        match self {
            Self::Standard => &[
                (Context, checks::context::CHECKS),
                (Skills, checks::skills::CHECKS),
                (Hooks, checks::hooks::CHECKS),
                (Sensors, checks::sensors::CHECKS),
                (Ci, checks::ci::CHECKS),
                (Hygiene, checks::hygiene::CHECKS),
            ],
            Self::Classic => &[
                (Context, classic::CONTEXT),
                (Skills, classic::SKILLS),
                (Guardrails, classic::GUARDRAILS),
                (Sensors, classic::SENSORS),
                (Hygiene, classic::HYGIENE),
            ],
        }
    }

    pub(crate) fn checks(self) -> impl Iterator<Item = &'static Check> {
        self.dimensions().iter().flat_map(|(_, checks)| *checks)
    }

    /// What each of L1 to L4 asks beyond the level before it.
    pub(crate) fn ladder(self) -> [&'static [Requirement]; 4] {
        match self {
            Self::Standard => [
                &[Share(Context, 40)],
                &[Share(Context, 60), Either(Skills, Hooks, 30), Share(Hygiene, 50)],
                &[Share(Sensors, 60), Share(Ci, 50)],
                &[Share(Hooks, 70), Total(80)],
            ],
            Self::Classic => [&[Points(25)], &[Points(50)], &[Points(75)], &[Points(100)]],
        }
    }
}
