//! `baba runs`: what the agent has done here.

use baba_agent::{Report, Runs};
use baba_repo::git;
use serde_json::json;

use super::failure;
use super::rows::{self, Row, Tone};
use crate::Outcome;
use crate::failure::Failure;
use crate::target::Target;
use crate::ui::Ui;

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// A run to show, by its id or a part of it
    id: Option<String>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the runs, the newest first [default]
    List,
    /// Show what one run did
    Show {
        /// Its id, or a start or end of it [default: the newest]
        id: Option<String>,
    },
}

pub fn run(args: &Args, ui: &Ui) -> Result<Outcome, Failure> {
    let here = Target::default().root()?;
    let runs = Runs::open(git::top(&here).unwrap_or(&here)).map_err(failure)?;
    match (&args.action, &args.id) {
        (Some(Action::Show { id: Some(id) }), _) | (None, Some(id)) => {
            show(&runs, &runs.find(id).map_err(failure)?, ui)
        }
        (Some(Action::Show { id: None }), _) => {
            match runs.list().0.first() {
                Some(newest) => show(&runs, newest, ui),
                None => Err(Failure::input("there is no run here yet")
                    .hint("baba run . \"TASK\" starts one")),
            }
        }
        (Some(Action::List), _) | (None, None) => list(&runs, ui),
    }
}

fn list(runs: &Runs, ui: &Ui) -> Result<Outcome, Failure> {
    let (reports, errors) = runs.list();
    errors.iter().for_each(|error| ui.warn(&error.to_string()));
    if ui.wants_json() {
        ui.json(&json!({ "runs": reports }))?;
    } else if reports.is_empty() {
        ui.print("No run yet. `baba run . \"TASK\"` starts one.\n")?;
    } else {
        let entry = |report: &Report| {
            let (when, turns) = (
                report.started.strftime("%F %R UTC"),
                crate::findings::counted(report.spend.turns as usize, "turn"),
            );
            let facts = format!("{when}, {turns}, {}", rows::cost(report.spend.cost));
            [
                rows::rows(
                    rows::tone_of(report.status),
                    "",
                    &format!("{:<12}{}", report.status.name(), report.id),
                ),
                rows::rows(Tone::Plain, "  ", &report.title()),
                rows::rows(Tone::Quiet, "  ", &facts),
            ]
            .concat()
        };
        ui.print(&rows::painted(&reports.iter().flat_map(entry).collect::<Vec<_>>()))?;
    }
    Ok(if errors.is_empty() { Outcome::Fine } else { Outcome::Incomplete })
}

fn show(runs: &Runs, report: &Report, ui: &Ui) -> Result<Outcome, Failure> {
    if ui.wants_json() {
        ui.json(report)?;
        return Ok(Outcome::Fine);
    }
    let blank = || Row { tone: Tone::Plain, text: String::new() };
    let mut all = rows::rows(Tone::Strong, "", &report.task);
    all.extend(rows::rows(
        Tone::Quiet,
        "",
        &format!("{}, from {:.10}\n{}", report.model, report.base, report.trace),
    ));
    all.extend(report.plan.iter().map(rows::item).chain([blank()]));
    runs.events(&report.id, |event| all.extend(rows::of(&event))).map_err(failure)?;
    all.extend(rows::ending(report, "."));
    ui.print(&rows::painted(&all))?;
    Ok(Outcome::Fine)
}
