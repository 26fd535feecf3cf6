//! A refactoring, for people and as JSON.

use baba_graph::rename::{Place, Rename};
use baba_refactor::Refactoring;
use baba_repo::plan::Change;
use serde::Serialize;

use crate::commands::fix::session::Status;
use crate::commands::fix::view;
use crate::page::Page;
use crate::ui::{BOLD, DIM, WARN, paint, plain};

pub const UNDO: &str = "`baba refactor undo` takes it back.";
const MAX_PLACES: usize = 30;

#[derive(Serialize)]
pub struct Document<'a> {
    status: Status,
    changes: Vec<Change>,
    #[serde(flatten)]
    rename: Option<&'a Rename>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    commands: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
}

impl<'a> Document<'a> {
    pub fn new(Refactoring { plan, rename, commands }: &'a Refactoring, status: Status) -> Self {
        let diff = (status == Status::Planned).then(|| plan.diff());
        Self { status, changes: plan.changes(), rename: rename.as_ref(), commands, diff }
    }
}

pub fn page(refactoring: &Refactoring, status: Status) -> String {
    let (mut page, changes) = (Page::default(), refactoring.plan.changes());
    match status {
        Status::Unchanged => page.line("Nothing to change."),
        Status::Success => view::changes(&mut page, "Written", &changes),
        Status::Planned | Status::Declined => {
            view::diff(&mut page, &refactoring.plan);
            view::changes(&mut page, "Plan", &changes);
        }
    }
    if let Some(rename) = &refactoring.rename {
        if rename.definitions.len() > 1 {
            page.heading(BOLD, "Definitions that share the name");
            let shown = rename.definitions.iter().take(MAX_PLACES);
            shown.for_each(|definition| page.line(&format!("  {}", plain(definition))));
            page.more(rename.definitions.len().saturating_sub(MAX_PLACES), "--json");
        }
        places(&mut page, "Uncertain, and left as they are", &rename.uncertain, true);
        places(&mut page, "Mentions, left as they are", &rename.mentions, false);
        if status == Status::Planned && rename.uncertain.len() + rename.mentions.len() > 0 {
            page.heading(DIM, "--also FILE:LINE changes one of these too.");
        }
        for note in &rename.notes {
            page.blank();
            page.labelled(WARN.bold(), "Note:", note);
        }
    }
    if status == Status::Success {
        page.heading(DIM, UNDO);
    }
    page.finish()
}

fn places(page: &mut Page, title: &str, places: &[Place], with_reasons: bool) {
    if !places.is_empty() {
        page.heading(BOLD, title);
    }
    for Place { file, line, reason, text } in places.iter().take(MAX_PLACES) {
        let reason = if with_reasons { paint(DIM, format!("  ({reason})")) } else { String::new() };
        page.line(&format!("  {}{reason}", plain(format!("{file}:{line}  {text}"))));
    }
    page.more(places.len().saturating_sub(MAX_PLACES), "--json");
}
