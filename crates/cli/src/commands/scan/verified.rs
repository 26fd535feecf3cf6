//! The verified level, in the terminal report.

use baba_verify::{Difference, Outcome, Verified};

use crate::page::Page;
use crate::ui::{BAD, BOLD, CODE, DIM, GOOD, PLAIN, WARN, paint};

const MAX_SHOWN: usize = 6;
const DETAIL: usize = 6;

/// What follows the level's name.
pub fn figures(verified: &Verified) -> String {
    let how = if verified.trials.is_some() { "verified and tried" } else { "verified" };
    format!("{}/{} points ({}%), {how}", verified.points, verified.max, verified.percent)
}

/// The checks that a difference is about, and its points.
pub fn label(difference: &Difference) -> String {
    format!("{:+} {}", difference.points, difference.checks.join(", "))
}

pub fn render(page: &mut Page, verified: &Verified, all: bool) {
    if let Some(trials) = &verified.trials {
        page.heading(
            BOLD,
            if trials.is_empty() {
                "There is no gate or sensor to try"
            } else {
                "Tried on a scratch copy"
            },
        );
        for trial in trials {
            let (style, word) = match trial.outcome {
                Outcome::Passed => (GOOD, "  passed "),
                Outcome::Failed => (BAD, "  failed "),
                Outcome::Untried => (WARN, "  untried"),
            };
            page.labelled(style, word, &format!("{}: {}.", trial.file, trial.summary));
        }
    }
    let differences: Vec<_> =
        verified.findings.iter().filter(|it| it.finding.rule != "untried").collect();
    if differences.is_empty() {
        return;
    }
    page.heading(BOLD, "Where the verified score differs");
    let shown = if all { differences.len() } else { differences.len().min(MAX_SHOWN) };
    for Difference { finding, checks, points } in differences[..shown].iter().copied() {
        let style = if *points > 0 { GOOD } else { BAD };
        page.line(&format!(
            "  {} {}",
            paint(style, format!("{points:>+3}")),
            paint(DIM, checks.join(" "))
        ));
        page.paragraph(DETAIL, PLAIN, &format!("{}: {}.", finding.place(), finding.message));
        if *points <= 0 && finding.rule != "check-off" {
            page.paragraph(DETAIL, CODE, &finding.remediation);
        }
    }
    page.more(differences.len() - shown, "--all");
}
