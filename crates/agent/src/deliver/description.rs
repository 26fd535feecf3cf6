//! A pull request's text. What the user or the model wrote stays text: it links, embeds and calls nobody.

use baba_guides::markdown::{block, code, inline};
use baba_repo::git::FileStat;

use crate::{Progress, Report};

const MOST_FILES: usize = 50;

pub(super) fn render(report: &Report, files: &[FileStat]) -> String {
    let mut text = format!("## Task\n\n{}", block(&report.task));
    if !report.summary.is_empty() {
        text += &format!("\n## The agent's account\n\n{}", block(&report.summary));
    }
    if !report.plan.is_empty() {
        text += "\n## Plan\n\n";
        for item in &report.plan {
            let note =
                item.note.iter().map(|note| format!(" ({})", inline(note))).collect::<String>();
            let mark = if item.status == Progress::Done { 'x' } else { ' ' };
            text += &format!("- [{mark}] {}{note}\n", inline(&item.text));
        }
    }
    let (added, removed) =
        files.iter().fold((0, 0), |sum, file| (sum.0 + file.added, sum.1 + file.removed));
    text += &format!("\n## Changes: +{added} −{removed}\n\n");
    for file in files.iter().take(MOST_FILES) {
        text += &format!("- {} +{} −{}\n", code(&file.path), file.added, file.removed);
    }
    if files.len() > MOST_FILES {
        text += &format!("- and {} more\n", files.len() - MOST_FILES);
    }
    text += "\n## Checks\n\n";
    for check in &report.checks {
        text += &format!("- {} {}\n", code(&check.name), check.verdict.words());
    }
    if report.checks.len() < 2 {
        text += "- No test command was run.\n";
    }
    if let Some(review) = &report.review {
        text += &format!("\n## A second model's review\n\n{}", block(review));
    }
    text + &format!(
        "\nWritten by `baba run` with {}. Turns: {}.\n",
        code(&report.model),
        report.spend.turns
    )
}
