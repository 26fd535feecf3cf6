//! The board in its repository: whose gate may run, what the tree holds, and who is working.

mod closing;
pub(crate) mod hooks;

use std::cell::OnceCell;
use std::time::{Duration, Instant};

use baba_board::evidence::{Circumstances, Run, Tree, no_gate};
use baba_board::handoff::{Checkpoint, Handoff, Work};
use baba_board::projection::{HANDOFF, State};
use baba_board::resume::Briefing;
use baba_board::{Board, BoardError, Claim, Result, Task, Verification};
use baba_mirror::Vault;
use baba_profile::{Command, Origin};
use baba_repo::settings::Job;
use baba_repo::{Approvals, Home, Settings, Snapshot, WalkOptions, git};
use camino::{Utf8Path, Utf8PathBuf};

pub use self::closing::{Attendant, Closing, Completion, Unattended};
use crate::{Depth, Survey};

pub const GATE_TIME: Duration = Duration::from_secs(30 * 60);
const OWNER_VARIABLE: &str = "BABA_OWNER";
const GIT_TIME: Duration = Duration::from_secs(5);

pub struct Desk {
    root: Utf8PathBuf,
    home: Option<Home>,
    settings: OnceCell<Settings>,
    test_command: OnceCell<Option<Command>>,
}

/// A command that proves a task, and what is known of its source.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gate {
    pub command: String,
    pub is_approved: bool,
    /// It is the usual way to call this project's tests, in our words rather than the repository's.
    pub is_usual: bool,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

fn unreadable(error: impl ToString) -> BoardError {
    BoardError::input("unreadable-settings", error.to_string(), "correct that and run again")
}

impl Desk {
    /// Nothing is read until it is needed.
    pub fn open(root: &Utf8Path, home: Option<Home>) -> Self {
        Self {
            root: root.to_owned(),
            home,
            settings: OnceCell::new(),
            test_command: OnceCell::new(),
        }
    }

    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    pub fn home(&self) -> Option<&Home> {
        self.home.as_ref()
    }

    /// As it is now, without a lock.
    pub fn board(&self) -> Board {
        Board::open(&self.root)
    }

    pub fn settings(&self) -> Result<&Settings> {
        match self.settings.get() {
            Some(known) => Ok(known),
            None => Settings::load(&self.root)
                .map(|read| self.settings.get_or_init(|| read))
                .map_err(unreadable),
        }
    }

    /// The Markdown files, and folders of them, that mirrors write. They are no part of the tree's content.
    pub fn mirror_paths(&self) -> Result<Vec<String>> {
        let settings = &self.settings()?.board;
        let inside = |given: &Option<String>| baba_mirror::place(&self.root, given.as_ref()?);
        let pages = inside(&settings.obsidian).into_iter().flat_map(|folder| Vault::paths(&folder));
        let checklist = inside(&settings.checklist).filter(|file| self.root.join(file).is_file());
        Ok(pages.chain(checklist).collect())
    }

    /// Returns whether it is new in this clone. A board works without it, so a failure is passed over.
    pub fn set_up_merging(&self) -> bool {
        let program =
            std::env::current_exe().ok().and_then(|path| Utf8PathBuf::try_from(path).ok());
        let program = program.unwrap_or_else(|| "baba".into());
        Board::exists(&self.root)
            && baba_board::merge::set_up(&self.root, &program).unwrap_or(false)
    }

    /// Whoever works here, unless a call names someone.
    pub fn owner(&self) -> String {
        variable(OWNER_VARIABLE).unwrap_or_else(|| self.person())
    }

    pub fn person(&self) -> String {
        let account = || variable("USER").or_else(|| variable("USERNAME"));
        git::user_name(&self.root).or_else(account).unwrap_or_else(|| "local".into())
    }

    pub fn claim(&self, owner: Option<&str>) -> Claim {
        let owner = owner.map_or_else(|| self.owner(), str::to_owned);
        Claim { owner, head: git::head_or_nothing(&self.root) }
    }

    fn test_command(&self) -> Result<Option<&Command>> {
        if self.test_command.get().is_none() {
            let settings = self.settings()?;
            let options = WalkOptions { exclude: settings.exclude.clone(), enter_ignored: false };
            let snapshot = Snapshot::walk(&self.root, &options).map_err(unreadable)?;
            let mut commands = Survey::of(&snapshot, settings, Depth::Stack).profile.commands;
            self.test_command.get_or_init(|| commands.remove(&Job::Test));
        }
        Ok(self.test_command.get().and_then(Option::as_ref))
    }

    /// Its own, or else the project's test command.
    pub fn gate_of(&self, task: &Task) -> Result<Gate> {
        let (command, is_usual) = match task.gate.as_str() {
            "" => {
                let test =
                    self.test_command()?.ok_or_else(|| BoardError::Refused(no_gate(task)))?;
                let ours = [Origin::Default, Origin::Manifest, Origin::Recipe, Origin::Script];
                (test.run.clone(), ours.contains(&test.origin))
            }
            own => (own.to_owned(), false),
        };
        let approvals = self.home.as_ref().map(Approvals::load).transpose().map_err(unreadable)?;
        let is_approved = approvals.is_some_and(|approvals| approvals.covers(&self.root, &command));
        Ok(Gate { command, is_approved, is_usual })
    }

    /// For commands that this user has typed, or has seen and agreed to.
    pub fn approve(&self, commands: &[String]) -> Result<()> {
        let home = self
            .home
            .as_ref()
            .ok_or_else(|| unreadable("there is no home folder to keep approvals in"))?;
        let commands = commands.iter().map(|command| command.trim().replace("\r\n", "\n"));
        Approvals::update(home, &self.root, |approved| approved.extend(commands))
            .map_err(unreadable)
    }

    pub fn tree(&self) -> Result<Tree> {
        Tree::of(&self.root, &self.mirror_paths()?)
    }

    /// Reads the whole working tree.
    pub fn circumstances(&self) -> Result<Circumstances> {
        let default_gate = self.test_command()?.map(|command| command.run.clone());
        Ok(Circumstances { default_gate, tree_hash: self.tree()?.hash() })
    }

    /// Runs `command`, which the user has typed or approved, once, and records it for each task.
    pub fn verify(
        &self,
        ids: &[&str],
        command: &str,
        limit: Duration,
    ) -> Result<Vec<Verification>> {
        // A run that could not be recorded is not worth starting.
        self.board().verifications()?.flaw().map_or(Ok(()), Err)?;
        let run = Run::of(command, &self.root, &self.mirror_paths()?, limit)?;
        Board::edit(&self.root, |draft| ids.iter().map(|id| draft.record(id, &run)).collect())
    }

    /// Also gives the projections that it wrote. A roadmap that people keep by hand is left to `render`.
    pub fn checkpoint(&self, checkpoint: &Checkpoint) -> Result<(Handoff, Vec<&'static str>)> {
        let work = Work::of(&self.root, Instant::now() + GIT_TIME);
        let handoff = Board::edit(&self.root, |draft| draft.checkpoint(checkpoint, &work))?;
        let is_explicit = checkpoint.context.is_some();
        let rendered = Board::edit(&self.root, |draft| {
            draft.render(|page| match page.file == HANDOFF {
                true => is_explicit || page.state == State::Drifted,
                false => is_explicit && (page.state == State::Drifted || !page.exists),
            })
        })?;
        Ok((handoff, rendered))
    }

    pub fn resume(&self, tokens: usize) -> Result<Briefing> {
        let board = self.board();
        let has_focus = !board.focus(&board.handoff()?)?.is_empty();
        let now = has_focus.then(|| self.circumstances()).transpose()?;
        board.resume(tokens, &self.owner(), now.as_ref())
    }
}
