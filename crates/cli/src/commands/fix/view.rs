//! A plan and its outcome, for people and as JSON.

use baba_guides::Skipped;
use baba_harness::{Fix, REPORT_FILE};
use baba_repo::Plan;
use baba_repo::plan::{Action, Change};
use baba_score::Assessment;
use serde::Serialize;

use super::session::Status;
use crate::page::Page;
use crate::ui::{BAD, BOLD, CODE, DIM, GOOD, PLAIN, WARN, paint, plain};

#[derive(Serialize)]
pub struct Document<'a> {
    status: Status,
    changes: Vec<Change>,
    skipped: &'a [Skipped],
    before: Standing,
    after: Standing,
    remaining: &'a [String],
}

#[derive(Serialize)]
struct Standing {
    level: u8,
    points: u32,
}

impl<'a> Document<'a> {
    pub fn new(fix: &'a Fix, status: Status) -> Self {
        let standing = |scored: &Assessment| Standing {
            level: scored.level.index,
            points: scored.score.earned,
        };
        Self {
            status,
            changes: fix.plan.changes(),
            skipped: &fix.skipped,
            before: standing(&fix.before),
            after: standing(&fix.after),
            remaining: &fix.remaining,
        }
    }
}

pub fn diff(page: &mut Page, plan: &Plan) {
    for line in plan.diff().lines() {
        let style = match line.as_bytes() {
            [b'+', b'+', b'+', ..] | [b'-', b'-', b'-', b' ', ..] => BOLD,
            [b'+', ..] => GOOD,
            [b'-', ..] => BAD,
            [b'@', ..] => CODE,
            _ => PLAIN,
        };
        page.line(&paint(style, line));
    }
}

pub fn changes(page: &mut Page, title: &str, changes: &[Change]) {
    page.heading(BOLD, title);
    for change in changes {
        let action = match change.action {
            Action::Create => paint(GOOD, "create"),
            Action::Link => paint(GOOD, "link  "),
            Action::Update => paint(WARN, "update"),
            Action::Delete => paint(BAD, "delete"),
        };
        page.line(&format!("  {action}  {}", plain(&change.path)));
    }
}

pub fn skipped(page: &mut Page, skipped: &[Skipped]) {
    if !skipped.is_empty() {
        page.heading(BOLD, "Left alone");
    }
    for Skipped { path, reason } in skipped {
        page.labelled(DIM, "  -", &format!("{path}: {reason}"));
    }
}

/// An item's later lines are for pasting, so they are not wrapped.
pub fn remaining(page: &mut Page, items: &[String]) {
    if !items.is_empty() {
        page.heading(BOLD, "Left for you");
    }
    for item in items {
        let mut lines = item.lines();
        page.labelled(DIM, "  -", lines.next().unwrap_or_default());
        lines.for_each(|line| page.line(&format!("      {}", paint(CODE, line))));
    }
}

pub fn plan(page: &mut Page, fix: &Fix, title: &str) {
    if fix.plan.is_empty() {
        page.line("Nothing to change.");
    } else {
        changes(page, title, &fix.plan.changes());
    }
    if let Some(moved) = &fix.moved {
        let sources: Vec<_> = moved.sources.iter().map(|(source, _)| source.as_str()).collect();
        page.blank();
        page.paragraph(
            0,
            PLAIN,
            &format!(
                "The whole text of {} ({} tokens) goes to {}, and each file is saved as .bak. \
             To keep it always loaded instead, use `baba fix --no-migrate`.",
                sources.join(" and "),
                moved.tokens,
                moved.skill
            ),
        );
    }
    skipped(page, &fix.skipped);
    let (before, after) = (&fix.before, &fix.after);
    let standing = |scored: &Assessment| format!("L{} {}", scored.level.index, scored.level.name);
    let rise = match before.score.earned == after.score.earned {
        true => format!("{}, {}", standing(after), after.score.earned),
        false => format!(
            "{} → {}, {} → {}",
            standing(before),
            paint(GOOD.bold(), standing(after)),
            before.score.earned,
            after.score.earned
        ),
    };
    page.blank();
    page.line(&format!("{rise} of {} points", after.score.max));
    if let Some(loaded) = &fix.loaded {
        let is_raised = fix.max_tokens > baba_guides::HARD_LIMIT;
        let budget =
            is_raised.then(|| format!(", with the budget (`max_tokens`) at {}", fix.max_tokens));
        let line =
            format!("Loaded on every turn: {} tokens{}", loaded.tokens, budget.unwrap_or_default());
        page.paragraph(0, DIM, &line);
    }
}

pub fn outlook(page: &mut Page, fix: &Fix, status: Status, was_applied: bool) {
    remaining(page, &fix.remaining);
    let report = format!("{REPORT_FILE} has the open questions, ready to hand to an agent.");
    let report = if was_applied && fix.has_report() { report.as_str() } else { "" };
    let next = match status {
        Status::Planned => {
            "Nothing was written. Run `baba fix --yes` to apply the plan.".to_owned()
        }
        Status::Success => {
            format!("Read the new files and commit them, or run `baba fix --undo`. {report}")
        }
        Status::Unchanged | Status::Declined => report.to_owned(),
    };
    if !next.is_empty() {
        page.blank();
        page.labelled(CODE.bold(), "Next:", &next);
    }
}
