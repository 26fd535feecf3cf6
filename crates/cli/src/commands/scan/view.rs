//! A scan's results, and the wording that the formats share.

use std::collections::BTreeSet;

use baba_harness::Survey;
use baba_score::{Assessment, CheckResult, Diff, Report, Rubric, Severity, Verdict};
use baba_verify::Verified;

use super::oracle::Oracle;

/// Everything that a format may show.
pub struct Scan<'a> {
    pub report: &'a Report,
    pub verified: &'a Verified,
    pub survey: &'a Survey<'a>,
    pub has_map: bool,
    pub level_after_fix: u8,
    /// What stands before the next level or, where there is none to reach, all that is left.
    pub gaps: Vec<&'a CheckResult>,
    /// The ids of the checks that `baba fix` closes.
    pub fixable: BTreeSet<&'a str>,
    pub diff: Option<Diff>,
    pub oracle: Option<Oracle>,
}

pub fn gaps<'a>(assessment: &'a Assessment, fixable: &BTreeSet<&str>) -> Vec<&'a CheckResult> {
    let route = assessment.route_to_next_level(fixable);
    if route.is_empty() { assessment.gaps(fixable) } else { route }
}

pub fn reasons(verdict: &Verdict) -> String {
    verdict.reasons.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
}

impl Scan<'_> {
    pub fn is_fixable(&self, check: &CheckResult) -> bool {
        self.fixable.contains(check.id)
    }

    /// The heading over the gaps, and a sentence to go with it.
    pub fn goal(&self) -> (String, String) {
        let level = &self.report.maturity.level;
        match (level.next_name(), &level.cap_reason) {
            (Some(name), None) => (
                format!("To reach L{} {name}", level.index + 1),
                format!("It needs {}.", level.next_level_gaps.join("; ")),
            ),
            (_, Some(reason)) => ("What is left".to_owned(), reason.clone()),
            (None, None) if self.gaps.is_empty() => {
                ("Nothing is left".to_owned(), "Every check that counts passes.".to_owned())
            }
            (None, None) => ("What is left".to_owned(), "This is the top level.".to_owned()),
        }
    }

    fn clients(&self) -> String {
        let clients = self.report.maturity.detected_harnesses.iter();
        clients.map(|client| client.name()).collect::<Vec<_>>().join(", ")
    }

    /// What a reader must know to take the headline rightly.
    pub fn remarks(&self) -> Vec<String> {
        let Report { maturity, effective, verdicts, scopes, preset, .. } = self.report;
        let mut remarks = Vec::new();
        if !verdicts.maturity.is_complete() {
            remarks.push(format!("Provisional: {}.", reasons(&verdicts.maturity)));
        }
        if maturity.rubric == Rubric::Classic {
            remarks.push("Scored by the classic table.".to_owned());
        }
        if !maturity.detected_harnesses.is_empty() {
            remarks.push(format!("Set up for {}.", self.clients()));
        }
        if scopes.effective.len() > 1 {
            let (level, score) = (&effective.level, effective.score);
            remarks.push(format!(
                "Effective ({}): L{} {}, {}/{} points{}.",
                scopes.effective.join(" + "),
                level.index,
                level.name,
                score.earned,
                score.max,
                if verdicts.effective.is_complete() { "" } else { ", provisional" },
            ));
        }
        let off = preset.resolved.iter().filter(|o| o.severity == Severity::Off);
        let off: Vec<_> = off.map(|check| check.id.as_str()).collect();
        if !off.is_empty() {
            remarks.push(format!("Turned off: {}.", off.join(", ")));
        }
        remarks
    }

    /// The comparisons that were asked for: a heading and sentences each.
    pub fn comparisons(&self) -> Vec<(&'static str, Vec<String>)> {
        let baseline = self.diff.iter().map(|diff| ("Since the baseline", describe(diff)));
        let oracle = self.oracle.iter().map(|oracle| ("Against harness-score", oracle.describe()));
        baseline.chain(oracle).collect()
    }
}

fn describe(diff: &Diff) -> Vec<String> {
    let Diff { level, score, .. } = diff;
    let mut lines = vec![format!(
        "L{} → L{}, {} → {} points ({:+})",
        level.before, level.after, score.before.earned, score.after.earned, score.delta_earned
    )];
    let moved = diff.dimensions.iter().filter(|dimension| dimension.delta != 0);
    lines.extend(moved.map(|d| format!("{}: {}% → {}%", d.title, d.before, d.after)));
    let changed = diff.checks_changed.iter();
    lines.extend(changed.map(|c| format!("{} {}: {}", c.id, c.change.phrase(), c.title)));
    if diff.maturity_model_changed {
        lines.push(
            "Another program or release made the baseline, and may score differently.".into(),
        );
    }
    if diff.preset_changed {
        lines.push("The settings that turn checks off have changed.".into());
    }
    lines
}
