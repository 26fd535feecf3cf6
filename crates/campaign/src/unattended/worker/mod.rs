//! Whoever does the work: our own agent, or the user's.

mod command;
mod ours;
mod printed;
mod words;

use baba_agent::{Confinement, Options, Person, Report, Runs, Setup, Shift, Yard};

pub(super) use self::words::Words;
use super::control::Control;
use super::faults::Fault;
use super::voice::Voice;
use super::{Config, Loops};
use crate::{Error, Spent};

pub(super) struct Worker {
    loops: Loops,
    /// In place of our own agent.
    command: Option<String>,
    options: Options,
    /// With no sandbox of ours, which only `command` works in.
    yard: Yard,
    cancel: std::sync::Arc<std::sync::atomic::AtomicBool>,
}

pub(super) struct Assignment {
    pub shift: Shift,
    pub prompt: String,
    /// From the top of the worktree.
    pub gate: String,
    /// The messages that a run which is under way has not had.
    pub mail: Vec<String>,
    /// The dollars that the loop has left for this slice.
    pub money: f64,
    /// On this slice, before.
    pub spent: Spent,
}

pub(super) struct Effort {
    pub ending: Ending,
    /// On the whole slice.
    pub spent: Spent,
    /// Its replies, masked, the last one last.
    pub said: Vec<String>,
}

pub(super) enum Ending {
    Finished,
    /// It had a fair try.
    Unfinished(String),
    Fault(Fault),
    OutOfMoney,
    Cancelled,
}

impl Worker {
    pub fn of(
        config: &Config,
        loops: &Loops,
        gates: &Yard,
        control: &Control,
    ) -> Result<Self, Error> {
        let settings = Options::of(&gates.workspace().user.agent, &loops.home);
        let options = match config.worker {
            // The model in the settings is our own agent's.
            Some(_) => {
                config.options().or(Options { max_cost: settings.max_cost, ..Options::default() })
            }
            None => config.options().or(settings),
        };
        // A devcontainer's command was approved for the sandbox only.
        let setup = options.setup.clone().or(Some(Setup::Command(String::new())));
        let open = Options { sandbox: Some(Confinement::None), setup, ..options.clone() };
        Ok(Self {
            loops: loops.clone(),
            command: config.worker.as_deref().map(|given| command::template(given, &options)),
            yard: Yard::open(&loops.root, &open, control.cancel.clone())?,
            options,
            cancel: control.cancel.clone(),
        })
    }

    pub fn is_ours(&self) -> bool {
        self.command.is_none()
    }

    /// What can be found wrong before anything is claimed or spent.
    pub fn check(&self, voice: &Voice<'_>) -> Result<(), Error> {
        match &self.command {
            None => self.check_model(),
            Some(command) if command.trim().is_empty() => {
                Err(Error::new("--agent is empty", "give claude, codex or a command"))
            }
            Some(_) => {
                voice.warn("your worker runs in a worktree with your keys and network, under its own sandbox and not ours");
                Ok(())
            }
        }
    }

    pub fn work(&self, assignment: &Assignment, person: &dyn Person) -> Result<Effort, Error> {
        match &self.command {
            Some(template) => self.run_command(template, assignment, person),
            None => self.run_agent(assignment, person),
        }
    }

    fn report(&self, shift: &Shift) -> Option<Report> {
        Runs::open(&self.loops.checkout).ok()?.find(&shift.id).ok().filter(|it| it.id == shift.id)
    }

    /// What our own agent's record says, which outlives a kill.
    pub fn spent(&self, shift: &Shift) -> Option<Spent> {
        self.report(shift).map(|report| report.spend.into())
    }

    /// The id of the files as the worker has left them, however it ended.
    pub fn salvage(&self, shift: &Shift) -> Result<Option<String>, Error> {
        if !self.is_ours() || self.report(shift).is_none() {
            return self.yard.content(shift);
        }
        let report = baba_agent::close(&self.loops.checkout, &shift.id)?;
        if report.worktree.is_some() {
            return Err(Error::new(
                report.reason.unwrap_or_default(),
                "mend that, and run `baba loop resume`",
            ));
        }
        Ok(self
            .yard
            .git()
            .ask(&["rev-parse", &format!("refs/heads/agent/{}^{{tree}}", shift.id)])
            .ok())
    }

    /// Removes the worktree and the run's own branch. The caller has saved what they held.
    pub fn forget(&self, shift: &Shift) -> Result<(), Error> {
        self.yard.clear(&shift.id)?;
        let _ =
            self.yard.git().ask(&["branch", "--delete", "--force", &format!("agent/{}", shift.id)]);
        baba_agent::forget(&self.loops.home, &shift.id);
        Ok(())
    }
}
