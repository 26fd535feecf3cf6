//! `baba runs`: what the agent has done here.

use baba_agent::{Report, Runs};
use baba_repo::git;
use camino::Utf8PathBuf;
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
    /// Print a run as an ATIF trajectory, which Harbor reads
    Trajectory {
        /// The run, by its id or a part of it [default: the newest]
        id: Option<String>,
    },
    /// Commit a killed run's work to its branch, and remove its worktree
    Close {
        /// The run, by its id or a part of it
        id: String,
    },
}

/// The folder that has the runs of the working directory.
pub fn folder() -> Result<Utf8PathBuf, Failure> {
    let here = Target::default().root()?;
    // A run in place keeps its records in its own folder.
    let is_here = here.join(".agent/runs").exists();
    Ok(git::top(&here).filter(|_| !is_here).unwrap_or(&here).to_owned())
}

pub fn run(args: &Args, ui: &Ui) -> Result<Outcome, Failure> {
    let folder = &folder()?;
    let runs = Runs::open(folder).map_err(failure)?;
    let pick = |id: &Option<String>| match id {
        Some(id) => runs.find(id).map_err(failure),
        None => runs.list().0.into_iter().next().ok_or_else(|| {
            Failure::input("there is no run here yet").hint("baba run . \"TASK\" starts one")
        }),
    };
    match (&args.action, &args.id) {
        (Some(Action::List), _) | (None, None) => list(&runs, ui),
        (Some(Action::Show { id }), _) | (None, id) => show(&runs, &pick(id)?, ui),
        (Some(Action::Trajectory { id }), _) => {
            ui.json(&runs.trajectory(&pick(id)?).map_err(failure)?)?;
            Ok(Outcome::Fine)
        }
        (Some(Action::Close { id }), _) => {
            let report =
                baba_agent::close(folder, &runs.find(id).map_err(failure)?.id).map_err(failure)?;
            match ui.wants_json() {
                true => ui.json(&report)?,
                false => ui.print(&rows::painted(&rows::ending(&report, ".")))?,
            }
            Ok(if report.worktree.is_some() { Outcome::Failed } else { Outcome::Fine })
        }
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
