//! What changed since an earlier report, whether ours or harness-score's.

use serde::{Deserialize, Serialize};

use crate::assessment::Score;
use crate::config::Customisation;
use crate::report::{Completeness, Report, Tool};
use crate::rubric::{Dimension, Rubric};

/// As much of a saved report as a comparison needs. Older releases lack the optional parts.
#[derive(Debug, Deserialize)]
pub struct Baseline {
    #[serde(default)]
    pub tool: Tool,
    pub level: SavedLevel,
    pub score: Score,
    dimensions: Vec<SavedDimension>,
    pub checks: Vec<SavedCheck>,
    #[serde(default)]
    preset: Customisation,
    #[serde(default)]
    truncated: bool,
    verdicts: Option<SavedVerdicts>,
    #[serde(default)]
    matryoshka: SavedAdditions,
}

#[derive(Debug, Deserialize)]
pub struct SavedLevel {
    pub index: u8,
    #[serde(default)]
    name: String,
}

#[derive(Debug, Deserialize)]
struct SavedDimension {
    id: String,
    percent: u32,
}

#[derive(Debug, Deserialize)]
pub struct SavedCheck {
    pub id: String,
    pub passed: bool,
    points: Option<u32>,
    applicable: Option<bool>,
}

#[derive(Debug, Deserialize)]
struct SavedVerdicts {
    maturity: SavedVerdict,
}

#[derive(Debug, Deserialize)]
struct SavedVerdict {
    status: Completeness,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct SavedAdditions {
    rules: Rubric,
}

impl Baseline {
    pub fn is_complete(&self) -> bool {
        let verdicts = self.verdicts.as_ref();
        verdicts.map_or(!self.truncated, |v| v.maturity.status == Completeness::Complete)
    }

    pub fn rubric(&self) -> Rubric {
        self.matryoshka.rules
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diff {
    pub level: LevelChange,
    pub score: ScoreChange,
    pub dimensions: Vec<DimensionChange>,
    pub checks_changed: Vec<CheckChange>,
    /// Another program, release or list of checks made the baseline.
    pub maturity_model_changed: bool,
    pub preset_changed: bool,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LevelChange {
    pub before: u8,
    pub before_name: String,
    pub after: u8,
    pub after_name: &'static str,
    pub delta: i64,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ScoreChange {
    pub before: Score,
    pub after: Score,
    pub delta_earned: i64,
    pub delta_percent: i64,
}

/// In percent.
#[derive(Debug, Serialize)]
pub struct DimensionChange {
    pub id: Dimension,
    pub title: &'static str,
    pub before: u32,
    pub after: u32,
    pub delta: i64,
}

#[derive(Debug, Serialize)]
pub struct CheckChange {
    pub id: &'static str,
    pub title: &'static str,
    pub points: u32,
    pub change: Change,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    NewlyPassing,
    NewlyFailing,
    BecameApplicable,
    BecameNotApplicable,
}

impl Change {
    pub fn phrase(self) -> &'static str {
        match self {
            Self::NewlyPassing => "now passes",
            Self::NewlyFailing => "now fails",
            Self::BecameApplicable => "now applies",
            Self::BecameNotApplicable => "no longer applies",
        }
    }
}

impl Diff {
    pub fn between(baseline: &Baseline, report: &Report) -> Self {
        let now = &report.maturity;
        let delta = |before: u32, after: u32| i64::from(after) - i64::from(before);
        let saved = |id: &str| baseline.checks.iter().find(|check| check.id == id);
        let dimensions = now.dimensions.iter().map(|dimension| {
            let before = baseline.dimensions.iter().find(|d| d.id == dimension.id.id());
            let (before, after) = (before.map_or(0, |d| d.percent), dimension.score.percent);
            let (id, title) = (dimension.id, dimension.title);
            DimensionChange { id, title, before, after, delta: delta(before, after) }
        });
        let checks_changed = now.checks.iter().filter_map(|check| {
            let before = saved(check.id)?;
            let change = match (before.applicable.unwrap_or(true), check.applicable) {
                (false, true) => Change::BecameApplicable,
                (true, false) => Change::BecameNotApplicable,
                (true, true) if check.passed && !before.passed => Change::NewlyPassing,
                (true, true) if before.passed && !check.passed => Change::NewlyFailing,
                _ => return None,
            };
            Some(CheckChange { id: check.id, title: check.title, points: check.points, change })
        });
        let same_checks = baseline.checks.len() == now.checks.len()
            && now.checks.iter().all(|c| saved(c.id).is_some_and(|s| s.points == Some(c.points)));
        Self {
            level: LevelChange {
                before: baseline.level.index,
                before_name: baseline.level.name.clone(),
                after: now.level.index,
                after_name: now.level.name,
                delta: delta(baseline.level.index.into(), now.level.index.into()),
            },
            score: ScoreChange {
                before: baseline.score,
                after: now.score,
                delta_earned: delta(baseline.score.earned, now.score.earned),
                delta_percent: delta(baseline.score.percent, now.score.percent),
            },
            dimensions: dimensions.collect(),
            checks_changed: checks_changed.collect(),
            maturity_model_changed: baseline.tool != report.tool || !same_checks,
            preset_changed: baseline.preset != report.preset,
        }
    }
}
