//! The answers of all checks, and their totals.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::artefact::Client;
use crate::checks::{self, Check, Effort, Status};
use crate::config::{Config, Severity};
use crate::level::Level;
use crate::rubric::{Dimension, Rubric};
use crate::signature::redact;
use crate::tree::Tree;

const GUIDE: &str = "https://paladini.github.io/harness-score/guide/measure-and-improve";

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Assessment {
    pub level: Level,
    pub score: Score,
    pub dimensions: Vec<DimensionScore>,
    pub checks: Vec<CheckResult>,
    pub detected_harnesses: BTreeSet<Client>,
    #[serde(skip)]
    pub rubric: Rubric,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    pub earned: u32,
    pub max: u32,
    pub percent: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct DimensionScore {
    pub id: Dimension,
    pub title: &'static str,
    #[serde(flatten)]
    pub score: Score,
    /// False if none of its checks counts.
    pub applicable: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckResult {
    pub id: &'static str,
    pub dimension: Dimension,
    pub title: &'static str,
    pub points: u32,
    pub earned: u32,
    pub passed: bool,
    /// False if there is nothing to judge. Such a check has not passed.
    pub applicable: bool,
    pub evidence: String,
    pub remediation: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub docs_url: Option<String>,
    pub severity: Severity,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
    /// If it failed: the files at fault, or the one to create.
    #[serde(skip)]
    pub files: Vec<String>,
    #[serde(skip)]
    pub(crate) effort: Effort,
    /// The check without which this one cannot pass.
    #[serde(skip)]
    pub needs: Option<&'static str>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Warning {
    pub source: String,
    pub code: &'static str,
    pub message: String,
}

impl Warning {
    pub(crate) fn new(code: &'static str, source: &str, message: String) -> Self {
        Self { code, source: redact(source.to_owned()), message: redact(message) }
    }
}

impl Score {
    pub(crate) fn new(earned: u32, max: u32) -> Self {
        // In floating point, so that a half falls on the same side as in harness-score.
        let percent = (f64::from(earned) / f64::from(max.max(1)) * 100.0).round() as u32;
        Self { earned, max, percent }
    }

    fn sum(checks: &[CheckResult]) -> Self {
        let counted = || checks.iter().filter(|check| check.counts());
        Self::new(counted().map(|c| c.earned).sum(), counted().map(|c| c.points).sum())
    }
}

impl CheckResult {
    fn run(check: &Check, dimension: Dimension, tree: &Tree<'_>, config: &Config) -> Self {
        let outcome = (check.run)(tree);
        let passed = outcome.status == Status::Passed;
        let is_standard = config.rubric == Rubric::Standard;
        Self {
            id: check.id,
            dimension,
            title: check.title,
            points: check.points,
            earned: if passed { check.points } else { 0 },
            passed,
            applicable: outcome.status != Status::NotApplicable,
            evidence: redact(outcome.evidence),
            remediation: check.remediation,
            docs_url: is_standard.then(|| format!("{GUIDE}#{}", check.id.to_lowercase())),
            severity: config.override_of(check, dimension).map_or(Severity::Error, |o| o.severity),
            warnings: outcome.warnings,
            files: outcome.files.into_iter().map(redact).collect(),
            effort: check.effort,
            needs: check.needs,
        }
    }

    /// Whether it is part of the totals.
    pub fn counts(&self) -> bool {
        self.applicable && self.severity != Severity::Off
    }

    /// Whether it costs points.
    pub fn is_gap(&self) -> bool {
        self.counts() && !self.passed
    }

    /// Whether it found exposed credentials, which matters at any level.
    pub fn is_leak(&self) -> bool {
        self.is_gap() && checks::LEAK_CHECKS.contains(&self.id)
    }
}

impl Assessment {
    pub(crate) fn of(tree: &Tree<'_>, config: &Config) -> Self {
        let checks = config.rubric.dimensions().iter().flat_map(|&(id, own)| {
            own.iter().map(move |check| CheckResult::run(check, id, tree, config))
        });
        Self::totalled(config.rubric, checks.collect(), tree.clients())
    }

    /// The same checks and ladder, none of them off, with other answers. `None` does not apply.
    #[must_use]
    pub fn with_answers(&self, mut answer: impl FnMut(&CheckResult) -> Option<bool>) -> Self {
        let checks = self.checks.iter().map(|check| {
            let answer = answer(check);
            let (passed, applicable) = (answer == Some(true), answer.is_some());
            let earned = if passed { check.points } else { 0 };
            CheckResult { passed, applicable, earned, severity: Severity::Error, ..check.clone() }
        });
        Self::totalled(self.rubric, checks.collect(), self.detected_harnesses.clone())
    }

    fn totalled(rubric: Rubric, checks: Vec<CheckResult>, clients: BTreeSet<Client>) -> Self {
        let dimension = |own: &[CheckResult]| {
            let (id, score) = (own[0].dimension, Score::sum(own));
            DimensionScore { id, title: id.title(), score, applicable: score.max > 0 }
        };
        let dimensions: Vec<_> =
            checks.chunk_by(|a, b| a.dimension == b.dimension).map(dimension).collect();
        let score = Score::sum(&checks);
        let level = Level::reached(rubric, &dimensions, score);
        Self { level, score, dimensions, checks, detected_harnesses: clients, rubric }
    }
}

/// A failed check, as a list of things to do shows it.
#[derive(Serialize)]
pub struct Gap<'a> {
    id: &'a str,
    title: &'a str,
    points: u32,
    files: &'a [String],
    remediation: &'a str,
    fixable: bool,
}

impl CheckResult {
    pub fn as_gap(&self, fixable: bool) -> Gap<'_> {
        let Self { id, title, points, files, remediation, .. } = self;
        Gap { id, title, points: *points, files, remediation, fixable }
    }
}
