//! What the agent's tools work with: a sandbox, git and the policy.

use std::fs::File;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use baba_guard::{Call, Confines, Place, Refusal};
use baba_harness::Workspace;
use baba_repo::git::Pinned;
use baba_repo::{Home, Snapshot, WalkOptions};
use baba_sandbox::{Access, Confinement, Job, Ran, Sandbox, Spec};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::Intent;
use crate::ToolError;

/// All that another process needs to open the same bench.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Layout {
    pub sandbox: Spec,
    pub git: Option<Pinned>,
    /// The policy is read there, where no agent can have changed it.
    pub checkout: Utf8PathBuf,
}

pub struct Bench {
    pub sandbox: Sandbox,
    pub layout: Layout,
    pub workspace: Workspace,
    cancel: Arc<AtomicBool>,
    /// While a path is checked and used, no command may swap it for a link.
    turn: Mutex<()>,
    /// Only a bench in the user's own checkout has one, and only there do the tools ask the guard.
    scratch: Option<tempfile::TempDir>,
}

impl Bench {
    pub fn open(
        layout: Layout,
        home: Option<Home>,
        cancel: Arc<AtomicBool>,
    ) -> Result<Self, ToolError> {
        let sandbox = Sandbox::open(layout.sandbox.clone())?;
        if layout.sandbox.workdir == layout.checkout
            && sandbox.confinement() == Confinement::Landlock
        {
            return Err(ToolError::with_remedy(
                "This system offers Landlock alone, which cannot protect .git and secret files in a checkout.",
                "Use `baba run` without --in-place, which works in a worktree without them.",
            ));
        }
        let mut workspace = Workspace::open(&layout.checkout, layout.checkout.clone(), home);
        if let Some(error) = workspace.unread.pop() {
            return Err(error.into());
        }
        let place = &mut workspace.place;
        (place.root, place.cwd) = (layout.sandbox.workdir.clone(), layout.sandbox.workdir.clone());
        place.temp = sandbox.temp().to_owned();
        Ok(Self { sandbox, layout, workspace, cancel, turn: Mutex::new(()), scratch: None })
    }

    /// For an editor's agent, which works in the checkout itself.
    pub(crate) fn in_place(root: &Utf8Path, home: Option<Home>) -> Result<Self, ToolError> {
        let scratch = tempfile::Builder::new().prefix("baba-").tempdir()?;
        let private = Snapshot::locate(Utf8Path::from_path(scratch.path()).unwrap_or("".into()))?;
        let workspace = Workspace::open(root, root.into(), home.clone());
        let git = Pinned::of(root).ok().filter(|git| git.tree() == root);
        let layout = Layout { git, ..Layout::in_place(root, &private, &workspace)? };
        Ok(Self { scratch: Some(scratch), ..Self::open(layout, home, Arc::default())? })
    }

    /// Else it is the user's own folder.
    pub fn is_worktree(&self) -> bool {
        self.root() != self.layout.checkout
    }

    /// Whether commands have the whole machine, as in a container that is the sandbox.
    pub fn is_open(&self) -> bool {
        !self.is_worktree() && self.sandbox.confinement() == Confinement::None
    }

    pub fn root(&self) -> &Utf8Path {
        &self.layout.sandbox.workdir
    }

    pub(crate) fn take_turn(&self) -> MutexGuard<'_, ()> {
        self.turn.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn judge(&self, call: &Call) -> Option<Refusal> {
        let Workspace { policy, place, .. } = &self.workspace;
        if self.is_open() {
            return policy.judge(call, place);
        }
        let (writable, is_agents_own) = (&self.layout.sandbox.writable, self.is_worktree());
        policy.judge_confined(call, place, Confines { writable, is_agents_own })
    }

    pub fn judge_intent(&self, intent: &Intent) -> Option<(Call, Refusal)> {
        let call = intent.call()?;
        let refusal = match intent {
            // It runs on the host.
            Intent::Git(_) => self.workspace.policy.judge(&call, &self.workspace.place),
            _ => self.judge(&call),
        };
        let refusal =
            refusal.or_else(|| Some(self.workspace.consult(std::slice::from_ref(&call)).ok()??.1));
        Some((call, refusal?))
    }

    /// Our own agent has asked the guard, and the user, before it calls. An editor's has not.
    pub(crate) fn admit(&self, intent: impl FnOnce() -> Intent) -> Result<(), ToolError> {
        let judged = self.scratch.as_ref().and_then(|_| self.judge_intent(&intent()));
        let Some((call, refusal)) = judged else { return Ok(()) };
        self.log(&call, &refusal, "mcp");
        Err(ToolError::with_remedy(
            format!("Refused ({}): {}", refusal.rule, refusal.reason),
            &refusal.instead,
        ))
    }

    pub fn log(&self, call: &Call, refusal: &Refusal, client: &str) {
        if let Some(home) = &self.workspace.place.home {
            // A full disk must not turn a refusal into a permission.
            let _ =
                baba_harness::refusals::record(home, &self.layout.checkout, client, call, refusal);
        }
    }

    pub fn run(&self, job: &Job<'_>) -> Result<Ran, ToolError> {
        self.run_until(job, &self.cancel)
    }

    pub fn run_until(&self, job: &Job<'_>, cancel: &AtomicBool) -> Result<Ran, ToolError> {
        let ran = self.sandbox.run(job, cancel);
        self.layout.git.as_ref().map(Pinned::restore_pointer).transpose()?;
        Ok(ran?)
    }

    pub(crate) fn cancellation(&self) -> &AtomicBool {
        &self.cancel
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancel.load(std::sync::atomic::Ordering::Relaxed)
    }

    pub(crate) fn resolve(&self, path: &str, access: Access) -> Result<Utf8PathBuf, ToolError> {
        let real = self.sandbox.resolve(path, access).ok();
        let is_gits = |real: &Utf8PathBuf| {
            real.strip_prefix(self.root())
                .is_ok_and(|inside| inside.iter().any(|name| name.eq_ignore_ascii_case(".git")))
        };
        real.filter(|real| !is_gits(real)).ok_or_else(|| {
            let verb = if matches!(access, Access::Write) { "written" } else { "read" };
            ToolError::with_remedy(
                format!("{path:?} cannot be {verb} from the sandbox."),
                "Give a path in the repository, from its root.",
            )
        })
    }

    /// A regular file, since reading a pipe would never end.
    pub(crate) fn existing_file(
        &self,
        path: &str,
        access: Access,
    ) -> Result<Utf8PathBuf, ToolError> {
        let file = self.resolve(path, access)?;
        match file.metadata() {
            Ok(kind) if kind.is_file() => Ok(file),
            Ok(kind) if kind.is_dir() => Err(ToolError::with_remedy(
                format!("{path} is a folder."),
                "List it with `ls` in run_shell.",
            )),
            _ => Err(ToolError::with_remedy(
                format!("There is no file {path}."),
                "Find it with ripgrep, or `git ls-files` in run_shell.",
            )),
        }
    }

    /// From the root, if it is below it.
    pub(crate) fn shown<'p>(&self, real: &'p Utf8Path) -> &'p str {
        real.strip_prefix(self.root()).unwrap_or(real).as_str()
    }
}

impl Layout {
    /// In the user's own folder, with its secret files hidden and its `.git` protected.
    pub fn in_place(
        root: &Utf8Path,
        private: &Utf8Path,
        workspace: &Workspace,
    ) -> Result<Self, ToolError> {
        let Workspace { policy, place, user, .. } = workspace;
        let place = Place { root: root.to_owned(), ..place.clone() };
        let files =
            Snapshot::walk(root, &WalkOptions { exclude: Vec::new(), enter_ignored: true })?;
        let secrets = files.all_files().iter().filter(|file| policy.withholds(&file.path, &place));
        let mut sandbox = Self::spec(root, private, &user.agent, place.home.as_ref());
        sandbox.hidden = secrets.map(|file| root.join(&file.path)).collect();
        sandbox.protected.extend(Some(root.join(".git")).filter(|git| git.exists()));
        Ok(Self { sandbox, git: None, checkout: root.into() })
    }

    /// Writes it for a tool server, which lives for as long as the returned file is open.
    pub fn publish(&self, path: &Utf8Path) -> std::io::Result<File> {
        // A new file, since the server of a killed run may still be waiting on the old one.
        baba_repo::home::replace(path, &serde_json::to_vec(self)?)?;
        let file = File::open(path)?;
        file.lock().map(|()| file)
    }

    /// Reads what was published. The closure returns once its publisher has let go, or died.
    pub fn receive(path: &Utf8Path) -> std::io::Result<(Self, impl FnOnce() + Send + use<>)> {
        let file = File::open(path)?;
        Ok((serde_json::from_reader(std::io::BufReader::new(&file))?, move || {
            drop(file.lock_shared())
        }))
    }

    /// A sandbox with what the user's own settings add to it.
    pub fn spec(
        workdir: &Utf8Path,
        private: &Utf8Path,
        settings: &baba_repo::settings::AgentSettings,
        home: Option<&Home>,
    ) -> Spec {
        let real = |paths: &[String]| {
            let real = |path: &String| Home::expand(home, path).canonicalize_utf8().ok();
            paths.iter().filter_map(real).collect()
        };
        let passed = settings.pass_env.iter();
        Spec {
            workdir: workdir.to_owned(),
            private: private.to_owned(),
            readable: real(&settings.readable),
            writable: real(&settings.writable),
            variables: passed
                .filter_map(|name| Some((name.clone(), std::env::var(name).ok()?)))
                .collect(),
            ..Spec::default()
        }
    }
}
