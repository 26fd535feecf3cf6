//! `baba run`: our own agent, from a task to a branch or a pull request.

mod args;
mod history;
mod plain;
mod rows;
mod tui;

use std::io::IsTerminal;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use baba_agent::{AgentError, Options, Person, Report, Start, Status};
use baba_repo::Snapshot;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use signal_hook::consts::{SIGINT, SIGTERM};

pub use self::args::{Args, Delegation, Flags, Sandbox, dollars, setup};
pub use self::history::{Args as HistoryArgs, folder as runs_folder, run as history};
use self::plain::Plain;
pub use self::rows::{cost, short};
use crate::failure::Failure;
use crate::ui::Ui;
use crate::{Global, Outcome};

const MAX_TASK_BYTES: u64 = 1 << 20;

#[derive(clap::Subcommand)]
pub enum AgentCommand {
    /// The same as `baba run`
    Run(Box<Args>),
}

pub fn run(args: &Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    let (folder, text) = match (&args.repository, &args.task) {
        (Some(only), None) if !Utf8Path::new(only).is_dir() && args.resume.is_none() => {
            (".", Some(only))
        }
        (folder, task) => (folder.as_deref().unwrap_or("."), task.as_ref()),
    };
    let text =
        text.map(|text| if text == "-" { from_stdin() } else { Ok(text.clone()) }).transpose()?;
    let text = text.filter(|text| !text.trim().is_empty());
    let start = match (&args.resume, text) {
        (Some(id), message) => Start::Resume { id: id.clone(), message },
        (None, Some(task)) => Start::New { task, carry: Vec::new() },
        (None, None) => {
            return Err(
                Failure::input("no task was given").hint("baba run . \"Fix the failing test\"")
            );
        }
    };
    let options = Options { yes: args.yes, in_place: args.in_place, ..args.flags.options(global) };
    let report = perform(&Snapshot::locate(folder.into())?, start, options, &args.flags, ui)?;
    if ui.wants_json() {
        ui.json(&report)?;
    }
    Ok(outcome(&report))
}

fn outcome(report: &Report) -> Outcome {
    if report.status == Status::Done { Outcome::Fine } else { Outcome::Failed }
}

fn from_stdin() -> Result<String, Failure> {
    use std::io::Read;
    let mut bytes = Vec::new();
    if std::io::stdin().take(MAX_TASK_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_TASK_BYTES {
        return Err(Failure::input("the task is over 1 MB")
            .hint("commit it as a file, and name that file in the task"));
    }
    let text = baba_repo::text::Text::decode(bytes)
        .ok_or_else(|| Failure::input("the task on stdin is not text"))?;
    Ok(baba_repo::text::with_unix_newlines(text.content))
}

/// The first signal asks the run to end, and the second ends the process. It can then be resumed.
pub fn cancellation() -> std::io::Result<Arc<AtomicBool>> {
    let cancel = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register_conditional_shutdown(SIGINT, 130, cancel.clone())?;
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGHUP, cancel.clone())?;
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, cancel.clone())?;
    }
    Ok(cancel)
}

/// Runs with the display that suits, and prints the result for a person. JSON is left to the caller.
fn perform(
    folder: &Utf8Path,
    start: Start,
    options: Options,
    flags: &Flags,
    ui: &Ui,
) -> Result<Report, Failure> {
    let cancel = cancellation()?;
    let work =
        |person: &dyn Person| baba_agent::run(folder, start, options, person, cancel.clone());
    let is_capable = std::env::var("TERM").map_or(cfg!(windows), |name| name != "dumb");
    let has_screen = ui.can_ask() && std::io::stderr().is_terminal() && is_capable;
    let report = match has_screen && !flags.plain && !flags.events {
        true => tui::show(work, &cancel, ui)?,
        false => work(&Plain { ui, cancel: &cancel, as_json: flags.events }),
    };
    let report = report.map_err(failure)?;
    if flags.events {
        ui.line(&serde_json::to_string(&plain::Ended { event: "ended", report: &report })?)?;
    } else if !ui.wants_json() {
        ui.print(&rows::painted(&rows::ending(&report, &shown_folder(folder))))?;
    }
    Ok(report)
}

fn shown_folder(folder: &Utf8Path) -> String {
    let here: Option<Utf8PathBuf> = Snapshot::locate(".".into()).ok();
    if here.as_deref() == Some(folder) {
        ".".into()
    } else {
        baba_profile::quote(folder.as_str()).into_owned()
    }
}

pub fn failure(error: AgentError) -> Failure {
    let failure = match error {
        AgentError::Cancelled => Failure::refusal("cancelled before the run began"),
        _ => Failure::input(error.to_string()),
    };
    error.remedy().into_iter().fold(failure, Failure::hint)
}

impl Delegation {
    /// `carry` are paths from `folder` whose uncommitted work the task is about.
    pub fn hand_over(
        &self,
        folder: &Utf8Path,
        task: String,
        carry: Vec<String>,
        options: Options,
        ui: &Ui,
    ) -> Result<Report, Failure> {
        let inside = baba_repo::git::top(folder).and_then(|top| folder.strip_prefix(top).ok());
        let inside = inside.map_or("", Utf8Path::as_str);
        let carry = carry.iter().map(|path| baba_repo::path::join(inside, path)).collect();
        perform(folder, Start::New { task, carry }, options, &self.flags, ui)
    }

    /// Prints the command's own JSON, with the run's under `run`. A run decides the exit code.
    pub fn conclude(
        &self,
        own: &impl Serialize,
        run: Option<&Report>,
        otherwise: Outcome,
        ui: &Ui,
    ) -> Result<Outcome, Failure> {
        #[derive(Serialize)]
        struct Document<'a, T> {
            #[serde(flatten)]
            own: &'a T,
            #[serde(skip_serializing_if = "Option::is_none")]
            run: Option<&'a Report>,
        }
        if ui.wants_json() {
            ui.json(&Document { own, run })?;
        }
        Ok(run.map_or(otherwise, outcome))
    }
}
