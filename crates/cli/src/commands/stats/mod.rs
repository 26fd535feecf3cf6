//! `baba stats`: figures from the records of past runs.

mod table;
mod view;

use baba_agent::Runs;
use baba_upkeep::stats::{Damage, Repeats, Selection, Summary, moment};
use jiff::Timestamp;

use super::run::{failure, runs_folder};
use crate::Outcome;
use crate::failure::Failure;
use crate::ui::Ui;

const SHOWN_ROWS: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    report: Option<Report>,
    /// Only runs that started since then: a time ago, such as 24h or 7d, or a date in UTC
    #[arg(long, value_name = "WHEN", value_parser = moment, global = true)]
    since: Option<Timestamp>,
    /// Only runs that started before then
    #[arg(long, value_name = "WHEN", value_parser = moment, global = true)]
    until: Option<Timestamp>,
    /// Only this run, or those whose ids start or end so
    #[arg(long, value_name = "ID", global = true)]
    run: Option<String>,
    /// The most rows of each list; 0 for all [default: 10, and all with --json]
    #[arg(long, value_name = "N", global = true)]
    limit: Option<usize>,
}

#[derive(clap::Subcommand)]
enum Report {
    /// Rank the work that agents keep redoing, as candidates for a script or a skill
    Repeats,
}

pub fn run(args: &Args, ui: &Ui) -> Result<Outcome, Failure> {
    let root = runs_folder()?;
    let runs = Runs::open(&root).map_err(failure)?;
    let selection = Selection { since: args.since, until: args.until, run: args.run.clone() };
    let limit = match args.limit {
        None if !ui.wants_json() => SHOWN_ROWS,
        None | Some(0) => usize::MAX,
        Some(limit) => limit,
    };
    let nothing = match args.since.or(args.until) {
        Some(_) => "No run started in that time.\n",
        None => "No run yet. `baba run . \"TASK\"` starts one.\n",
    };
    let damaged = match args.report {
        None => {
            let mut summary = Summary::of(&runs, &selection).map_err(failure)?;
            if ui.wants_json() {
                summary.runs.truncate(limit);
                summary.models.truncate(limit);
                summary.tools.truncate(limit);
                summary.failures.truncate(limit);
                summary.outliers.truncate(limit);
                ui.json(&summary)?;
            } else if summary.runs.is_empty() {
                ui.print(nothing)?;
            } else {
                ui.print(&view::summary(&root, &summary, limit))?;
            }
            summary.damaged
        }
        Some(Report::Repeats) => {
            let mut repeats = Repeats::of(&runs, &selection).map_err(failure)?;
            if ui.wants_json() {
                repeats.repeats.truncate(limit);
                ui.json(&repeats)?;
            } else if repeats.runs == 0 {
                ui.print(nothing)?;
            } else {
                ui.print(&view::repeats(&root, &repeats, limit))?;
            }
            repeats.damaged
        }
    };
    warn_of(&damaged, ui);
    Ok(Outcome::Fine)
}

fn warn_of(damaged: &[Damage], ui: &Ui) {
    for Damage { file, line, cause } in damaged.iter().take(SHOWN_ROWS) {
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        ui.warn(&format!("{file}{line}: {cause}"));
    }
    if damaged.len() > SHOWN_ROWS {
        ui.warn(&format!("and {} more files; --json lists them", damaged.len() - SHOWN_ROWS));
    }
}
