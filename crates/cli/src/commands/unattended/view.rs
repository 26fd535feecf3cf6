//! A loop's account, for a person.

use std::collections::BTreeSet;

use baba_campaign::unattended::{Delivery, Fate, Rehearsal, State, Summary};

use crate::page::Page;
use crate::ui::{BAD, BOLD, CODE, DIM, GOOD, PLAIN, WARN, paint, plain};

const MOST_PASSED_OVER: usize = 10;

pub fn summary(summary: &Summary) -> String {
    let mut page = Page::default();
    page.paragraph(0, BOLD, &summary.standing());
    page.paragraph(0, PLAIN, &summary.progress);
    let mut seen = BTreeSet::new();
    let mut last: Vec<_> = summary.slices.iter().rev().filter(|it| seen.insert(&it.task)).collect();
    last.reverse();
    page.blank();
    for slice in &last {
        let (style, fate) = match slice.fate {
            _ if summary.regressed.contains(&slice.task) => {
                (BAD, "passed, but later work has broken it")
            }
            Fate::Blocked => (BAD, slice.fate.words()),
            fate => (if fate.has_passed() { GOOD } else { WARN }, fate.words()),
        };
        page.paragraph(2, PLAIN, &format!("{} {}", slice.task, slice.description));
        let cause = slice.failure.as_ref().map(|cause| format!(": {cause}")).unwrap_or_default();
        page.paragraph(4, style, &format!("{fate}{cause}"));
        slice.assumptions.iter().for_each(|it| page.paragraph(4, DIM, &format!("assumed: {it}")));
        for file in slice.skipped.iter().filter(|_| slice.passed).take(3) {
            page.paragraph(4, WARN, &format!("skipped {}: {}", file.path, file.detail));
        }
    }
    if !summary.passed_over.is_empty() {
        page.heading(BOLD, "Not taken");
        for task in summary.passed_over.iter().take(MOST_PASSED_OVER) {
            page.paragraph(2, PLAIN, &format!("{}: {}", task.task, task.reason));
        }
        page.more(summary.passed_over.len().saturating_sub(MOST_PASSED_OVER), "--json");
    }
    page.blank();
    let queued = (summary.queued_messages > 0).then(|| summary.queued_messages.to_string());
    let places = [
        ("Branch:", &summary.branch),
        ("Report:", &summary.report),
        ("Messages waiting:", &queued),
    ];
    for (label, text) in places {
        text.iter().for_each(|text| page.labelled(BOLD, label, text));
    }
    summary.unfinished.iter().for_each(|patch| page.labelled(BOLD, "Unfinished work:", patch));
    let waiting = last
        .iter()
        .filter(|it| it.fate == Fate::Candidate && !summary.regressed.contains(&it.task));
    let steps = next(
        summary,
        &waiting.map(|slice| baba_profile::quote(&slice.task)).collect::<Vec<_>>().join(" "),
    );
    if !steps.is_empty() {
        page.heading(BOLD, "Next");
        steps.iter().for_each(|step| page.line(&format!("  {}", paint(CODE, step))));
    }
    page.finish().trim_end().to_owned() + "\n"
}

fn next(summary: &Summary, waiting: &str) -> Vec<String> {
    let has_work = summary.slices.iter().any(|slice| slice.commit.is_some());
    let mut steps = match (summary.state, summary.delivery, &summary.id) {
        (State::Paused | State::Interrupted, ..) => {
            return vec!["baba loop resume   # or: baba loop stop".into()];
        }
        (State::Running | State::Sleeping, ..) => return Vec::new(),
        (_, Some(Delivery::PatchArtifact), Some(id)) if has_work => {
            vec![format!("git am .agent/loop/{id}/patches/*")]
        }
        _ => Vec::from_iter(summary.branch.iter().filter(|_| has_work).flat_map(|branch| {
            [format!("git log --patch ..{branch}"), format!("git merge {branch}")]
        })),
    };
    steps.extend((!waiting.is_empty()).then(|| format!("baba board complete --verify {waiting}")));
    steps
}

pub fn rehearsal(rehearsal: &Rehearsal) -> String {
    let mut page = Page::default();
    for point in &rehearsal.points {
        match &point.detail {
            None => page.paragraph(2, GOOD, &format!("✓ {}", point.name)),
            Some(detail) => page.paragraph(2, BAD, &format!("✗ {}: {detail}", point.name)),
        }
    }
    page.line(&plain(&rehearsal.summary));
    page.finish()
}
