//! `baba loop`: works through the board unattended.

mod args;
mod view;

use std::time::{Duration, Instant};

use baba_campaign::unattended::{self, Loops, News, Order, Summary, Watcher};
use serde::Serialize;

pub use self::args::Args;
use self::args::Command;
use super::run::{cancellation, failure};
use crate::failure::Failure;
use crate::ui::{Ui, plain};
use crate::{Global, Outcome};

const STOP_WAIT: Duration = Duration::from_secs(60);

impl Watcher for Ui {
    /// A reader that has left is no reason to lose the work, so no failure to write is.
    fn see(&self, news: News<'_>) {
        match news {
            News::Slice(line) if !self.wants_json() => drop(self.print(&(plain(line) + "\n"))),
            News::Slice(text) | News::Progress(text) => self.note(&plain(text)),
            News::Warning(text) => self.warn(text),
        }
    }
}

pub fn run(args: &Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    let loops = &Loops::open(&super::board::root()?).map_err(failure)?;
    let send =
        |order, answer| loops.send(&order).map_err(failure).and_then(|()| reply(true, answer, ui));
    match &args.command {
        None if args.flags.events => Err(Failure::input("the loop has no --events")
            .hint("`baba loop status --json` says where it stands")),
        None => ended(unattended::run(loops, &args.config(global), ui, cancellation()?), ui),
        Some(Command::Status { id }) => status(loops, id.as_deref(), ui),
        Some(Command::Pause) if loops.is_live() => {
            send(Order::Pause, "It pauses once this slice is over.")
        }
        Some(Command::Pause) => Err(none_running()),
        Some(Command::Resume) if loops.is_live() => send(Order::Resume, "It goes on."),
        Some(Command::Resume) => ended(unattended::resume(loops, ui, cancellation()?), ui),
        Some(Command::Stop { after_slice: true }) if loops.is_live() => {
            send(Order::Stop { after_slice: true }, "It stops once this slice is over.")
        }
        Some(Command::Stop { .. }) => stop(loops, ui),
        Some(Command::Say { text }) => match loops.say(text).map_err(failure)? {
            true => reply(true, "Queued for the worker.", ui),
            false => reply(false, "The worker has that message already.", ui),
        },
        Some(Command::Rehearse { id }) => {
            let rehearsal = unattended::rehearse(loops, id.as_deref()).map_err(failure)?;
            if ui.wants_json() {
                ui.json(&rehearsal)
            } else {
                ui.print(&view::rehearsal(&rehearsal))
            }?;
            Ok(if rehearsal.ready { Outcome::Fine } else { Outcome::Failed })
        }
    }
}

fn none_running() -> Failure {
    Failure::refusal("no loop is running here").hint("`baba loop status` shows the last one")
}

fn reply(queued: bool, message: &str, ui: &Ui) -> Result<Outcome, Failure> {
    #[derive(Serialize)]
    struct Reply<'a> {
        queued: bool,
        message: &'a str,
    }
    if ui.wants_json() {
        ui.json(&Reply { queued, message })
    } else {
        ui.print(&format!("{message}\n"))
    }?;
    Ok(Outcome::Fine)
}

fn show(summary: &Summary, ui: &Ui) -> std::io::Result<()> {
    if ui.wants_json() { ui.json(summary) } else { ui.print(&view::summary(summary)) }
}

fn ended(summary: Result<Summary, baba_campaign::Error>, ui: &Ui) -> Result<Outcome, Failure> {
    let summary = summary.map_err(failure)?;
    show(&summary, ui)?;
    Ok(if summary.has_trouble() { Outcome::Failed } else { Outcome::Fine })
}

fn status(loops: &Loops, id: Option<&str>, ui: &Ui) -> Result<Outcome, Failure> {
    let none = || Summary::of_nothing("no loop has run here", Vec::new());
    show(&loops.summary(id).map_err(failure)?.unwrap_or_else(none), ui)?;
    Ok(Outcome::Fine)
}

/// Returns once the loop is over, whether it had a process or not.
fn stop(loops: &Loops, ui: &Ui) -> Result<Outcome, Failure> {
    if loops.is_live() {
        loops.send(&Order::Stop { after_slice: false }).map_err(failure)?;
        let asked = Instant::now();
        while loops.is_live() {
            if asked.elapsed() > STOP_WAIT {
                return Err(Failure::refusal("the loop has not stopped yet")
                    .hint("it has the order; `baba loop status` shows when it has ended"));
            }
            std::thread::sleep(Duration::from_millis(50));
        }
    }
    match unattended::wind_up(loops, ui).map_err(failure)? {
        Some(summary) if summary.stopped == Some(unattended::Stop::Error) => ended(Ok(summary), ui),
        _ => status(loops, None, ui),
    }
}
