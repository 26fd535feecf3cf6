//! `baba guard log`.

use baba_harness::{Workspace, refusals};
use serde_json::json;

use crate::Outcome;
use crate::failure::Failure;
use crate::page::Page;
use crate::ui::{DIM, Ui, paint, plain};

#[derive(clap::Args)]
pub struct Args {
    /// Show every repository's
    #[arg(long)]
    all: bool,
    /// Show the last N; 0 shows all
    #[arg(long, short = 'n', value_name = "N", default_value_t = 20)]
    limit: usize,
}

pub fn run(args: &Args, workspace: &Workspace, ui: &Ui) -> Result<Outcome, Failure> {
    let read = |home: &baba_repo::Home| {
        refusals::read(home).map_err(|error| {
            Failure::input(format!("cannot read the log in {}: {error}", home.state))
                .hint("check its permissions")
        })
    };
    let mut entries = workspace.place.home.as_ref().map(read).transpose()?.unwrap_or_default();
    entries.retain(|entry| args.all || entry.repository == workspace.place.root);
    let total = entries.len();
    let shown = &entries[if args.limit == 0 { 0 } else { total.saturating_sub(args.limit) }..];
    if ui.wants_json() {
        ui.json(&json!({ "total": total, "refusals": shown }))?;
        return Ok(Outcome::Fine);
    }
    let mut page = Page::default();
    for entry in shown {
        let place = if args.all { format!(" in {}", entry.repository) } else { String::new() };
        page.line(&format!(
            "{} {} {} {}",
            paint(DIM, entry.time),
            paint(super::style(entry.decision), entry.decision.name()),
            plain(&entry.rule),
            paint(DIM, format!("({}{place})", entry.client)),
        ));
        entry.subject.lines().for_each(|line| page.line(&format!("    {}", plain(line))));
    }
    if total == 0 {
        page.line(if args.all {
            "Nothing has been refused."
        } else {
            "Nothing has been refused here."
        });
    }
    page.more(total - shown.len(), "--limit 0");
    ui.print(&page.finish())?;
    Ok(Outcome::Fine)
}
