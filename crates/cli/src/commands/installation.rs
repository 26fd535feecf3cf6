//! Applies and shows a change to the clients' settings.

use baba_guides::Skipped;
use baba_harness::Installation;
use baba_repo::plan::Change;
use baba_upkeep::search_path::{self, TEMPORARY, TEMPORARY_REMEDY};
use serde::Serialize;

use super::fix::session::Status;
use super::fix::view;
use crate::failure::Failure;
use crate::page::Page;
use crate::target::Target;
use crate::ui::{CODE, Ui};

#[derive(Serialize)]
struct Document<'a> {
    status: Status,
    changes: &'a [Change],
    skipped: &'a [Skipped],
    remaining: &'a [String],
}

/// What we write names `baba` and no launcher, so it works only while `PATH` has the program.
pub fn warn_if_temporary(ui: &Ui) {
    if search_path::is_baba_temporary() {
        ui.warn(&format!("{TEMPORARY}. {TEMPORARY_REMEDY}."));
    }
}

/// `next` words the step after a change, given ` in FOLDER` if that is not the working directory.
pub fn settle(
    installation: &Installation,
    dry_run: bool,
    ui: &Ui,
    next: impl FnOnce(&str) -> String,
) -> Result<(), Failure> {
    let Installation { plan, skipped, remaining } = installation;
    let changes = &plan.changes();
    let status = match (plan.is_empty(), dry_run) {
        (true, _) => Status::Unchanged,
        (false, true) => Status::Planned,
        (false, false) => installation.apply().map(|()| Status::Success)?,
    };
    if ui.wants_json() {
        return Ok(ui.json(&Document { status, changes, skipped, remaining })?);
    }

    let place = match plan.root() == Target::default().root()? {
        true => String::new(),
        false => format!(" in {}", plan.root()),
    };
    let mut page = Page::default();
    let next = match status {
        Status::Planned => {
            view::diff(&mut page, plan);
            view::changes(&mut page, &format!("Plan{place}"), changes);
            Some("Nothing was written. Run it without --dry-run to apply the plan.".into())
        }
        Status::Success => {
            view::changes(&mut page, &format!("Written{place}"), changes);
            Some(next(&place))
        }
        Status::Unchanged | Status::Declined => {
            page.line("Nothing to change.");
            None
        }
    };
    view::skipped(&mut page, skipped);
    view::remaining(&mut page, remaining);
    if let Some(next) = next {
        page.blank();
        page.labelled(CODE.bold(), "Next:", &next);
    }
    Ok(ui.print(&page.finish())?)
}
