//! `baba fix`: show a plan, ask, apply; or take the last one back.

mod args;
pub mod session;
pub mod view;

use baba_harness::Fix;
use baba_repo::plan::{self, Change};
use baba_repo::settings;
use serde::Serialize;

pub use self::args::Args;
use self::session::{Consent, Session, Status};
pub use self::view::Document;
use crate::failure::Failure;
use crate::page::Page;
use crate::ui::{CODE, Ui};
use crate::{Global, Outcome};

pub fn run(args: &Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    if args.undo {
        return take_back(&args.target.root()?, args.dry_run, ui);
    }
    let consent = match () {
        () if args.dry_run || args.check => Consent::DryRun,
        () if args.yes => Consent::Given,
        () => Consent::Ask,
    };
    let session = Session::open(&args.target, consent, global, ui)?;
    let fix = session.plan(&session.survey(), &args.options(&session.repository.settings))?;
    if args.check {
        return check(&fix, args.dry_run, ui);
    }
    let status = session.settle(&fix)?;
    if status == Status::Success {
        super::installation::warn_if_temporary(ui);
    }
    let document = Document::new(&fix, status);
    let delegation = &args.delegation;
    if !delegation.agent || status == Status::Declined {
        return delegation.conclude(&document, None, status.outcome(), ui);
    } else if status == Status::Planned {
        return Err(Failure::refusal(
            "the plan was not applied, so the agent has nothing to start from",
        )
        .hint("add --yes"));
    }
    let root = session.repository.snapshot.root();
    let options = baba_agent::Options { yes: args.yes, ..delegation.flags.options(global) };
    let report = delegation.hand_over(root, fix.task(), fix.own_paths(), options, ui)?;
    delegation.conclude(&document, Some(&report), status.outcome(), ui)
}

#[derive(Serialize)]
struct Changes<'a> {
    status: &'a str,
    changes: &'a [Change],
}

fn check(fix: &Fix, with_diff: bool, ui: &Ui) -> Result<Outcome, Failure> {
    let mut changes = fix.visible_changes();
    // Flags given to a check are not meant to be remembered.
    changes.retain(|change| change.path != settings::FILE);
    if ui.wants_json() {
        ui.json(&Changes {
            status: if changes.is_empty() { "unchanged" } else { "outdated" },
            changes: &changes,
        })?;
    } else if changes.is_empty() {
        ui.print("The generated files are up to date.\n")?;
    } else {
        let mut page = Page::default();
        if with_diff {
            view::diff(&mut page, &fix.plan);
        }
        view::changes(&mut page, "Out of date", &changes);
        page.blank();
        page.labelled(CODE.bold(), "Next:", "Run `baba fix`, and commit what it writes.");
        ui.print(&page.finish())?;
    }
    Ok(if changes.is_empty() { Outcome::Fine } else { Outcome::Failed })
}

/// Needs no question: it discards nothing that a person wrote, and `fix` redoes it.
pub fn take_back(root: &camino::Utf8Path, dry_run: bool, ui: &Ui) -> Result<Outcome, Failure> {
    let mut page = Page::default();
    let (status, changes) = if dry_run {
        let reverse = plan::undo_plan(root)?;
        reverse.iter().for_each(|reverse| view::diff(&mut page, reverse));
        ("planned", reverse.map(|reverse| reverse.changes()))
    } else {
        ("undone", Fix::undo(root)?)
    };
    let Some(changes) = changes else {
        return Err(Failure::refusal("there is no run to undo in this checkout")
            .hint("use git to take back files that were generated elsewhere"));
    };
    if ui.wants_json() {
        ui.json(&Changes { status, changes: &changes })?;
    } else {
        view::changes(&mut page, if dry_run { "Would undo" } else { "Undone" }, &changes);
        ui.print(&page.finish())?;
    }
    Ok(Outcome::Fine)
}
