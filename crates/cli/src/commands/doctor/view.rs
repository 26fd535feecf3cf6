//! The checkup and the clean-up, for a person.

use baba_upkeep::clean::{Fate, Item, Kind};
use baba_upkeep::doctor::{Checkup, Health, Problem};
use baba_upkeep::plots::Rescued;
use baba_upkeep::size;
use camino::Utf8Path;

use crate::findings::counted;
use crate::page::Page;
use crate::ui::{BAD, BOLD, CODE, DIM, GOOD, PLAIN, WARN, paint};

const SHOWN_FILES: usize = 5;

/// On one line however long, so that it can be copied.
fn path(path: &str) -> String {
    paint(DIM, path.replace(['\n', '\t'], "\u{fffd}"))
}

fn mark(health: Health) -> (anstyle::Style, &'static str) {
    match health {
        Health::Skipped => (DIM, "skipped"),
        Health::Ok => (GOOD, "ok"),
        Health::Warning => (WARN, "warning"),
        Health::Error => (BAD, "error"),
    }
}

fn problem(page: &mut Page, problem: &Problem) {
    let (style, word) = mark(problem.severity);
    page.blank();
    page.labelled(style.bold(), &format!("{word}:"), &problem.message);
    let files =
        Vec::from_iter(problem.files.iter().filter(|file| !problem.message.contains(*file)));
    files.iter().take(SHOWN_FILES).for_each(|file| page.line(&format!("    {}", path(file))));
    page.more(files.len().saturating_sub(SHOWN_FILES), "--json");
    page.paragraph(2, PLAIN, &problem.remediation);
    if let Some(command) = &problem.command {
        page.line(&format!("    {}", paint(CODE, command)));
    }
}

pub fn checkup(root: &Utf8Path, checkup: &Checkup) -> String {
    let mut page = Page::titled(root);
    for check in &checkup.checks {
        let (style, word) = mark(check.status);
        page.labelled(style, &format!("  {word:<8}{:<10}", check.name), &check.summary);
    }
    let mut problems: Vec<_> = checkup.checks.iter().flat_map(|check| &check.problems).collect();
    problems.sort_by_key(|problem| std::cmp::Reverse(problem.severity));
    problems.iter().for_each(|it| problem(&mut page, it));
    let errors = problems.iter().filter(|problem| problem.severity == Health::Error).count();
    let (errors, warnings) =
        (counted(errors, "error"), counted(problems.len() - errors, "warning"));
    match checkup.status {
        Health::Skipped => page.heading(BOLD, "Nothing was checked."),
        Health::Ok => page.heading(GOOD, "Nothing is wrong."),
        _ => page.heading(BOLD, &format!("{errors} and {warnings}. Nothing was changed.")),
    }
    page.finish()
}

pub fn sweep(items: &[Item], is_applied: bool, bytes: u64) -> String {
    if items.is_empty() {
        return "Nothing to clean.\n".into();
    }
    let mut page = Page::default();
    for item in items {
        let kind = match item.kind {
            Kind::Worktree => "worktree",
            Kind::Copy => "copy",
            Kind::Index => "index",
            Kind::Download => "download",
            Kind::Report => "report",
            Kind::Run => "run",
        };
        let (style, fate) = match item.fate {
            Fate::Planned => (PLAIN, "can go"),
            Fate::Removed => (GOOD, "removed"),
            Fate::Deferred => (DIM, "later"),
            Fate::Kept { .. } => (BAD, "kept"),
        };
        let (fate, file) = (paint(style, format!("{fate:<8}")), path(item.path.as_str()));
        page.line(&format!("{fate}{kind:<9}{:>8}  {file}", size(item.bytes)));
        if let Fate::Kept { cause } = &item.fate {
            page.paragraph(8, PLAIN, cause);
        }
    }
    let total = match is_applied {
        true => format!("Freed {}.", size(bytes)),
        false => format!("Nothing was removed. With --yes, this frees {}.", size(bytes)),
    };
    page.heading(BOLD, &total);
    if items.iter().any(|item| item.fate == Fate::Deferred) {
        page.paragraph(
            0,
            PLAIN,
            "The rest is over the limit of one clean-up; --max-mb 0 lifts it.",
        );
    }
    page.finish()
}

pub fn rescued(Rescued { branch, commit, unfiltered }: &Rescued) -> String {
    let mut page = Page::default();
    page.paragraph(
        0,
        PLAIN,
        &format!("The work is on the branch {branch}, at {commit:.10}. The worktree is removed."),
    );
    if let Some(file) = unfiltered.first() {
        let note = format!(
            "{file} is committed without its git filter; squash the branch with your own git before you push it."
        );
        page.paragraph(0, WARN, &note);
    }
    page.finish()
}
