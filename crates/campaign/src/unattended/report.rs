//! `report.md`: the account for the morning, which can be a pull request's text as it is.

use std::collections::BTreeSet;

use baba_guides::markdown::{code, inline};

use super::Loops;
use super::account::{Account, Slice};
use crate::Error;

pub(super) const FILE: &str = "report.md";
/// In one list. The journal has them all.
const MOST_ITEMS: usize = 200;

pub(super) fn write(loops: &Loops, account: &Account) -> Result<(), Error> {
    loops.save(&account.origin.id, FILE, render(account).as_bytes()).map(drop)
}

fn render(account: &Account) -> String {
    let mut text = format!("# {}\n\n", inline(&super::summary::progress(account)));
    text.extend(account.halt.iter().map(|halt| format!("It stopped: {}.\n", inline(&halt.reason))));
    let place = account.branch.as_ref().map(|name| format!(", {}", code(name))).unwrap_or_default();
    text += &format!("Delivery: {}{place}.\n", account.origin.delivery.name());

    let (slices, passed) = (&account.slices, || account.slices.iter().filter(|it| it.has_passed()));
    section(
        &mut text,
        "Tasks",
        account.outcomes().into_iter().map(|slice| outcome(account, slice)),
    );
    let passed_over = account.halt.iter().flat_map(|halt| &halt.passed_over);
    section(
        &mut text,
        "Not taken",
        passed_over.map(|it| format!("{}: {}", code(&it.task), inline(&it.reason))),
    );
    let assumed = passed().flat_map(|slice| {
        slice
            .work
            .words
            .assumptions
            .iter()
            .map(|it| format!("{}: {}", code(&slice.begun.task), inline(it)))
    });
    section(&mut text, "Assumptions", assumed);
    section(&mut text, "Slices", slices.iter().map(|slice| code(&slice.line())));
    let files: BTreeSet<_> =
        passed().flat_map(|slice| &slice.verdict.promoted).map(|it| &it.path).collect();
    section(&mut text, "Final file inventory", files.into_iter().map(|file| code(file)));
    let promoted = passed().flat_map(|slice| {
        let files = slice.verdict.promoted.iter();
        files.map(|it| {
            format!("slice {}: {} (+{} −{})", slice.number, code(&it.path), it.added, it.removed)
        })
    });
    section(&mut text, "Promoted file inventory", promoted);
    let skipped = slices.iter().flat_map(|slice| {
        let files = slice.verdict.skipped.iter();
        files.map(|it| {
            format!(
                "slice {}: {}, {}: {}",
                slice.number,
                code(&it.path),
                it.reason.name(),
                inline(&it.detail)
            )
        })
    });
    section(&mut text, "Skipped file inventory", skipped);
    let left = slices.iter().filter_map(|slice| slice.settlement.left.as_ref());
    section(
        &mut text,
        "Work that was not promoted",
        left.chain(&account.unfinished).map(|file| code(file)),
    );
    let runs = slices.iter().filter_map(|slice| {
        Some(format!(
            "slice {}: {}",
            slice.number,
            inline(&slice.verdict.evidence.as_ref()?.summary)
        ))
    });
    section(&mut text, "Validation command log", runs);
    text
}

fn outcome(account: &Account, slice: &Slice) -> String {
    let (task, verdict) = (&slice.begun.task, &slice.verdict);
    let fate = match account.regressed.contains(task) {
        true => "passed, but later work has broken its gate",
        false => slice.settlement.fate.words(),
    };
    let sensitive = verdict.sensitive.as_ref().map(|cause| format!("it {cause}"));
    let remarks = verdict.failure.clone().into_iter().chain(sensitive).chain(verdict.oversize());
    let remarks: String = remarks.map(|remark| format!("; {}", inline(&remark))).collect();
    format!("{} {}: {fate}{remarks}", code(task), inline(&slice.begun.description))
}

fn section(text: &mut String, title: &str, items: impl Iterator<Item = String>) {
    let items: Vec<_> = items.collect();
    *text += &format!("\n## {title}\n\n");
    text.extend(items.iter().take(MOST_ITEMS).map(|item| format!("- {item}\n")));
    match items.len() {
        0 => *text += "None.\n",
        count if count > MOST_ITEMS => *text += &format!("- and {} more\n", count - MOST_ITEMS),
        _ => {}
    }
}
