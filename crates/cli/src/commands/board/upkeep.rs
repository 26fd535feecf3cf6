//! `validate`, `archive`, `recover`, `resolve` and the merge driver.

use std::collections::BTreeMap;

use baba_board::Board;
use baba_board::merge::Side;
use baba_board::validate::{Problem, Weight};
use baba_harness::board::Desk;
use camino::Utf8PathBuf;
use serde::Serialize;

use crate::Outcome;
use crate::failure::Failure;
use crate::findings::counted;
use crate::page::Page;
use crate::ui::{BAD, BOLD, DIM, PLAIN, Ui, WARN, paint, plain};

const SHOWN_OF_A_KIND: usize = 5;

#[derive(clap::Args)]
pub struct Validate {
    /// Exit 1 on warnings too
    #[arg(long)]
    strict: bool,
}

#[derive(clap::Args)]
pub struct Archive {
    /// Count what would move, and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(clap::Args)]
pub struct Recover {
    /// Put them back
    #[arg(long)]
    apply: bool,
    /// Accept the board as it is
    #[arg(long, conflicts_with = "apply")]
    forget: bool,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Resolve {
    /// Keep this branch's value in each marked place
    #[arg(long)]
    ours: bool,
    /// Keep the other's
    #[arg(long)]
    theirs: bool,
}

#[derive(clap::Args)]
pub struct Merge {
    base: Utf8PathBuf,
    ours: Utf8PathBuf,
    theirs: Utf8PathBuf,
    name: String,
}

pub fn validate(args: &Validate, desk: &Desk, ui: &Ui) -> Result<Outcome, Failure> {
    #[derive(Serialize)]
    struct Document<'a> {
        valid: bool,
        findings: &'a [Problem],
    }
    let problems = desk.board().validate();
    let errors = problems.iter().filter(|problem| problem.severity == Weight::Error).count();
    let valid = errors == 0 && (problems.is_empty() || !args.strict);
    let mut page = Page::default();
    for kind in problems.chunk_by(|a, b| (a.severity, a.rule) == (b.severity, b.rule)) {
        let (style, word) =
            if kind[0].severity == Weight::Error { (BAD, "error") } else { (WARN, "warning") };
        page.line(&format!("{} {}", paint(style.bold(), word), paint(BOLD, kind[0].rule)));
        for Problem { file, line, message, .. } in kind.iter().take(SHOWN_OF_A_KIND) {
            let line = line.map(|line| format!(":{line}")).unwrap_or_default();
            page.line(&plain(format!("  {file}{line}: {message}")));
        }
        page.more(kind.len().saturating_sub(SHOWN_OF_A_KIND), "--json");
        page.labelled(DIM, "  help:", &kind[0].remediation);
        page.blank();
    }
    page.paragraph(
        0,
        PLAIN,
        &format!("{}, {}.", counted(errors, "error"), counted(problems.len() - errors, "warning")),
    );
    if ui.wants_json() {
        ui.json(&Document { valid, findings: &problems })
    } else {
        ui.print(&page.finish())
    }?;
    Ok(if valid { Outcome::Fine } else { Outcome::Failed })
}

pub fn archive(args: &Archive, desk: &Desk, ui: &Ui) -> Result<Outcome, Failure> {
    let moved = match args.dry_run || !Board::exists(desk.root()) {
        true => desk.board().archivable()?,
        false => Board::edit(desk.root(), |draft| draft.archive())?,
    };
    let (tasks, records) =
        (counted(moved.tasks, "closed task"), counted(moved.verifications, "verification"));
    let verb = if args.dry_run { "Would move" } else { "Moved" };
    if ui.wants_json() {
        ui.json(&moved)
    } else {
        ui.print(&format!("{verb} {tasks} and {records} to .project/archive/.\n"))
    }?;
    Ok(Outcome::Fine)
}

pub fn recover(args: &Recover, desk: &Desk, ui: &Ui) -> Result<Outcome, Failure> {
    let (lost, key, ending) = match () {
        () if args.apply => {
            (Board::edit(desk.root(), |draft| draft.recover())?, "restored", "Put back.")
        }
        () if args.forget => (desk.board().lost()?, "forgotten", "Forgotten."),
        () => (
            desk.board().lost()?,
            "lost",
            "Another program or git undid these. --apply puts them back, and --forget accepts it.",
        ),
    };
    if (args.apply || args.forget) && !lost.is_empty() {
        // Only now, so that a failed write can be tried again.
        Board::edit(desk.root(), |draft| {
            draft.forget(&lost);
            Ok(())
        })?;
    }
    let rows: String = lost.iter().map(|lost| format!("{}  {}\n", lost.id, lost.file)).collect();
    match () {
        () if ui.wants_json() => ui.json(&BTreeMap::from([(key, lost)])),
        () if lost.is_empty() => ui.print("No write of the last day is missing.\n"),
        () => ui.print(&plain(format!("{rows}{ending}\n"))),
    }?;
    Ok(Outcome::Fine)
}

pub fn resolve(args: &Resolve, desk: &Desk, ui: &Ui) -> Result<Outcome, Failure> {
    let side = if args.ours { Side::Ours } else { Side::Theirs };
    let files = Board::edit(desk.root(), |draft| draft.resolve(side))?;
    match () {
        () if ui.wants_json() => ui.json(&BTreeMap::from([("resolved", files)])),
        () if files.is_empty() => ui.print("No conflict is marked.\n"),
        () => {
            ui.print(&plain(format!("Resolved {}. `git add` them to go on.\n", files.join(", "))))
        }
    }?;
    Ok(Outcome::Fine)
}

pub fn merge(Merge { base, ours, theirs, name }: &Merge, ui: &Ui) -> Result<Outcome, Failure> {
    let conflicts = baba_board::merge::merge(base, ours, theirs, name)?;
    for place in &conflicts {
        ui.note(&plain(format!("{name}: both sides changed {place}")));
    }
    Ok(if conflicts.is_empty() { Outcome::Fine } else { Outcome::Failed })
}
