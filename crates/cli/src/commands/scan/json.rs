//! harness-score's report, the original Matryoshka's headline, and our additions.

use std::io;

use baba_map::Map;
use baba_score::{Diff, Gap, Report, Rubric};
use baba_verify::Verified;
use serde::Serialize;
use serde_json::Value;

use super::files::SavedReport;
use super::oracle::Oracle;
use super::view::Scan;
use crate::stack::{Headline, Stack};
use crate::ui::Ui;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    #[serde(flatten)]
    report: &'a Report,
    stack: Headline,
    oracle_score: u32,
    oracle_level: String,
    matryoshka: Additions<'a>,
}

#[derive(Serialize)]
struct Additions<'a> {
    rules: Rubric,
    gaps: Vec<Gap<'a>>,
    #[serde(flatten)]
    profile: Stack<'a>,
    #[serde(flatten)]
    map: Option<&'a Map>,
    #[serde(skip_serializing_if = "Option::is_none")]
    oracle: Option<&'a Oracle>,
    verified: &'a Verified,
}

#[derive(Serialize)]
struct Comparison<'a> {
    current: Document<'a>,
    baseline: &'a Value,
    diff: &'a Diff,
}

pub fn print(scan: &Scan<'_>, saved: Option<&SavedReport>, ui: &Ui) -> io::Result<()> {
    let maturity = &scan.report.maturity;
    let gaps = scan.gaps.iter().map(|check| check.as_gap(scan.is_fixable(check)));
    let current = Document {
        report: scan.report,
        stack: Headline::of(&scan.survey.profile),
        oracle_score: maturity.score.earned,
        oracle_level: format!("L{}", maturity.level.index),
        matryoshka: Additions {
            rules: maturity.rubric,
            gaps: gaps.collect(),
            profile: Stack::of(&scan.survey.profile),
            map: scan.has_map.then_some(&scan.survey.map),
            oracle: scan.oracle.as_ref(),
            verified: scan.verified,
        },
    };
    match saved.zip(scan.diff.as_ref()) {
        Some((saved, diff)) => ui.json(&Comparison { current, baseline: &saved.original, diff }),
        None => ui.json(&current),
    }
}
