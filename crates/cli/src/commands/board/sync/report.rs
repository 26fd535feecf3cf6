//! What a sync did, or would do, for a person or as JSON.

use std::io;

use baba_board::clip;
use baba_mirror::{Change, Report, Role};
use serde_json::json;

use super::Args;
use crate::page::Page;
use crate::ui::{BAD, BOLD, CODE, DIM, GOOD, PLAIN, Ui, WARN, paint, plain};

const MAX_LISTED: usize = 20;
const TITLE_CHARS: usize = 56;

pub fn print(reports: &[Report], args: &Args, ui: &Ui) -> io::Result<()> {
    let total: usize = reports.iter().map(|report| report.changes.len()).sum();
    if ui.wants_json() {
        ui.json(&json!({ "applied": args.apply, "changes": total, "mirrors": reports }))?;
    } else {
        let mut page = Page::default();
        let limit = if args.all { usize::MAX } else { MAX_LISTED };
        reports.iter().for_each(|report| mirror(report, limit, &mut page));
        let count = format!("{total} change{}", if total == 1 { "" } else { "s" });
        let summary = match (total, args.apply) {
            (0, _) => "Nothing was changed.".into(),
            (_, true) => format!("Made {count}."),
            (_, false) => format!("A dry run: --apply makes {count}."),
        };
        page.heading(PLAIN, &summary);
        if reports.iter().any(|report| !report.disagreements.is_empty()) {
            let way = "To end a disagreement, change one side to match; `baba board complete ID` says what a task lacks. \
                       --overwrite rewrites copies, and takes a source's words.";
            page.paragraph(0, DIM, way);
        }
        ui.print(&page.finish())?;
    }
    for report in reports {
        for error in &report.errors {
            ui.error(&format!("{}: {error}", report.name), Some(&error.remedy));
        }
    }
    Ok(())
}

fn mirror(report: &Report, limit: usize, page: &mut Page) {
    let Report { name, role, changes, disagreements, behind, errors } = report;
    page.heading(BOLD, name);
    changes.iter().take(limit).for_each(|change| page.line(&line(change)));
    page.more(changes.len().saturating_sub(limit), "--all");
    let (style, word) = if *role == Role::Source { (BAD, "conflict") } else { (WARN, "differs ") };
    for found in disagreements.iter().take(limit) {
        // A checklist's line has no name but its task's.
        let item = (found.item != found.task).then(|| paint(DIM, format!("  {}", found.item)));
        let (word, task) = (paint(style, word), paint(CODE, &found.task));
        page.line(&format!("  {word} {task}{}", item.unwrap_or_default()));
        page.paragraph(11, PLAIN, &format!("{}: {}", found.fields.join(", "), found.cause));
    }
    page.more(disagreements.len().saturating_sub(limit), "--all");
    if !behind.is_empty() {
        let tasks = clip(&behind.join(", "), 200);
        page.paragraph(2, WARN, &format!("A newer board has synced {tasks}. Pull it first."));
    }
    if !errors.is_empty() {
        page.paragraph(2, BAD, "not finished");
    } else if changes.is_empty() && disagreements.is_empty() && behind.is_empty() {
        page.paragraph(2, DIM, "in step");
    }
}

fn line(change: &Change) -> String {
    let action = paint(GOOD, format!("{:8}", change.action.name()));
    let Some(task) = &change.task else {
        return format!("  {action} {}", plain(change.item.as_deref().unwrap_or_default()));
    };
    let fields = Some(change.fields.join(", ")).filter(|fields| !fields.is_empty());
    let fields = fields.map(|fields| paint(DIM, format!(" ({fields})"))).unwrap_or_default();
    format!("  {action} {}  {}{fields}", paint(CODE, task), plain(clip(&change.title, TITLE_CHARS)))
}
