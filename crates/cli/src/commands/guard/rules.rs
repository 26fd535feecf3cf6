//! `baba guard rules`.

use baba_guard::Decision;
use baba_harness::Workspace;
use baba_harness::config::{self, Setting, Source};
use serde::Serialize;
use serde_json::json;

use crate::Outcome;
use crate::failure::Failure;
use crate::page::Page;
use crate::ui::{BOLD, DIM, PLAIN, Ui, paint};

#[derive(Serialize)]
struct Row {
    id: String,
    decision: Decision,
    source: Source,
    summary: String,
}

pub fn run(workspace: &Workspace, ui: &Ui) -> Result<Outcome, Failure> {
    let row = |setting: Setting| {
        let id = setting.key.strip_prefix("guard.rules.")?.to_owned();
        let (decision, _) = workspace.policy.decision(&id)?;
        Some(Row { id, decision, source: setting.source, summary: setting.description })
    };
    let rows: Vec<_> = config::list(workspace)?.into_iter().filter_map(row).collect();
    if ui.wants_json() {
        ui.json(&json!({ "rules": rows }))?;
        return Ok(Outcome::Fine);
    }
    let mut page = Page::default();
    for Row { id, decision, source, summary } in &rows {
        let decision = paint(super::style(*decision), format!("{:5}", decision.name()));
        let source = if *source == Source::Default {
            String::new()
        } else {
            format!("  ({})", source.name())
        };
        page.line(&format!("{decision} {}{}", paint(BOLD, id), paint(DIM, source)));
        page.paragraph(6, PLAIN, summary);
    }
    page.heading(DIM, "`baba config set guard.rules.ID allow|ask|block` switches one.");
    ui.print(&page.finish())?;
    Ok(Outcome::Fine)
}
