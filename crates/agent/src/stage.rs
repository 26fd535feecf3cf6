//! A run's worktree and sandbox with no run in them, for other workers and for checking their work.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use baba_harness::Workspace;
use baba_repo::git::Pinned;
use baba_sandbox::{Job, Ran};
use camino::Utf8Path;

use crate::event::Events;
use crate::site::{Host, Site};
use crate::{AgentError, Options, Person, Setup, Shift, setup};

/// A checkout, from which stages are made.
pub struct Yard {
    host: Host,
    setup: Option<Setup>,
}

pub struct Stage<'y> {
    site: Site<'y>,
}

impl Yard {
    pub fn open(
        folder: &Utf8Path,
        options: &Options,
        cancel: Arc<AtomicBool>,
    ) -> Result<Self, AgentError> {
        Ok(Self {
            host: crate::session::host(folder, options, cancel)?,
            setup: options.setup.clone(),
        })
    }

    pub fn git(&self) -> &Pinned {
        &self.host.git
    }

    pub fn workspace(&self) -> &Workspace {
        &self.host.workspace
    }

    /// The stage that `shift` names, with any work that is on it, or else a new one at its start.
    pub fn stage(&self, shift: &Shift, person: &dyn Person) -> Result<Stage<'_>, AgentError> {
        let events = Events { person, trace: None, keys: Vec::new() };
        let setup = setup::choose(self.setup.as_ref(), &self.host, &events, false)?;
        let site = Site::on(self.host.plot(&shift.id, None, &shift.start)?, setup)?;
        site.set_up(&shift.trusted, &events)?;
        Ok(Stage { site })
    }

    /// The id of the files on a stage, if it is there. No command is run.
    pub fn content(&self, shift: &Shift) -> Result<Option<String>, AgentError> {
        if !self.host.home.state.join("work").join(&shift.id).exists() {
            return Ok(None);
        }
        let site = Site::on(self.host.plot(&shift.id, None, &shift.start)?, None)?;
        Ok(Some(site.git().content()?))
    }

    /// Removes a stage, if there is one, with all that is on it.
    pub fn clear(&self, id: &str) -> Result<(), AgentError> {
        self.host.clear(id)
    }
}

impl Stage<'_> {
    pub fn git(&self) -> &Pinned {
        self.site.git()
    }

    /// A folder outside the worktree that its commands can write.
    pub fn temp(&self) -> &Utf8Path {
        self.site.bench.sandbox.temp()
    }

    pub fn run(&self, job: &Job<'_>) -> Result<Ran, AgentError> {
        Ok(self.site.bench.run(job)?)
    }

    /// Whether the dependencies that are lent need this variable as the stage sets it.
    pub fn sets(&self, variable: &str) -> bool {
        variable == "PATH" || self.site.bench.layout.sandbox.variables.contains_key(variable)
    }

    /// What `wrap` and the policy hold against the change from `base`. `grants` what they ask about.
    pub fn objections(&self, base: &str, grants: bool) -> Result<Vec<String>, AgentError> {
        self.site.objections(base, "HEAD", |_| grants)
    }
}
