//! Where a run works: a worktree, the sandbox around it, and the tools inside that.

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use baba_harness::{Depth, Survey, Workspace};
use baba_repo::git::{self, Pinned, Worktree};
use baba_repo::{Home, Settings, Snapshot, WalkOptions, home};
use baba_sandbox::{Confinement, Spec};
use baba_tools::agent::{Bench, Layout};
use baba_tools::{Served, Toolbox};
use camino::{Utf8Path, Utf8PathBuf};

use crate::AgentError;
use crate::error::at;
use crate::in_place::Shadow;

const TOOL_GROUPS: [&str; 2] = ["agent", "graph"];
/// What running the tests leaves behind, in a repository that forgot to ignore it.
pub(crate) const LITTER: [&str; 14] = [
    "__pycache__/",
    "*.pyc",
    ".pytest_cache/",
    ".mypy_cache/",
    ".ruff_cache/",
    "*.egg-info/",
    ".coverage",
    "coverage.xml",
    "htmlcov/",
    "junit.xml",
    ".nyc_output/",
    ".tox/",
    "node_modules/",
    ".venv/",
];

/// The user's side of a run.
pub(crate) struct Host {
    pub git: Pinned,
    pub home: Home,
    pub workspace: Workspace,
    pub exclude: Vec<String>,
    pub wanted: Option<Confinement>,
    pub cancel: Arc<AtomicBool>,
    pub lender: Utf8PathBuf,
    /// With `--in-place`, when `git` is that of the shadow.
    pub shadow: Option<Shadow>,
}

/// A worktree that has no sandbox yet.
pub(crate) struct Plot<'h> {
    host: &'h Host,
    dir: Utf8PathBuf,
    pub worktree: Worktree,
    /// Tells `baba doctor` that the folder is in use, even if the run's records have been deleted.
    _lock: Option<File>,
}

pub(crate) struct Site<'h> {
    pub plot: Plot<'h>,
    pub bench: Arc<Bench>,
    pub toolbox: Toolbox,
    /// The command that installs the dependencies, in place of the checkout's.
    pub setup: Option<String>,
    /// The tracked files that are not there.
    pub secrets: Vec<String>,
}

impl Host {
    pub fn checkout(&self) -> &Utf8Path {
        self.git.tree()
    }

    /// The groups and tools that the model is offered.
    pub fn tools(&self) -> Vec<String> {
        [&TOOL_GROUPS.map(str::to_owned)[..], &self.workspace.user.agent.tools].concat()
    }

    /// Outside the checkout, where no tool takes the one for a part of the other.
    pub fn plot(
        &self,
        name: &str,
        branch: Option<&str>,
        start: &str,
    ) -> Result<Plot<'_>, AgentError> {
        let (dir, tree) = self.places(name)?;
        home::create_private(&dir.join("tree")).map_err(at(&dir))?;
        let _lock = File::open(&dir).ok().filter(|dir| dir.lock_shared().is_ok());
        if self.shadow.is_some() && branch.is_some() {
            return Ok(Plot { host: self, dir, worktree: Worktree::in_place(&self.git), _lock });
        }
        let worktree = Worktree::open(&self.git, &tree, &dir.join("git"), branch, start).map_err(|error| {
            let remedy = "git's folder must be writable and have room, the run's branch must not be checked out elsewhere, and no branch may be called just `agent`";
            AgentError::new(format!("the worktree could not be made: {error}"), remedy)
        })?;
        Ok(Plot { host: self, dir, worktree, _lock })
    }

    /// A plot's folder, and the worktree in it.
    fn places(&self, name: &str) -> Result<(Utf8PathBuf, Utf8PathBuf), AgentError> {
        let all = self.home.state.join("work");
        let dir = home::create_private(&all)
            .and_then(|()| all.canonicalize_utf8())
            .map_err(at(&all))?
            .join(name);
        // The checkout may have been renamed since.
        let made =
            dir.join("tree").read_dir_utf8().ok().and_then(|mut entries| entries.next()?.ok());
        let named = || dir.join("tree").join(self.checkout().file_name().unwrap_or("repository"));
        let tree = made.map_or_else(named, camino::Utf8DirEntry::into_path);
        Ok((dir, tree))
    }

    /// Removes a plot, if there is one, with all that is not committed.
    pub fn clear(&self, name: &str) -> Result<(), AgentError> {
        let (dir, tree) = self.places(name)?;
        if dir.exists() {
            Worktree::discard(&self.git, &tree)?;
        }
        git::remove_if_there(dir.as_ref()).map_err(at(&dir))
    }

    pub fn walk(&self, root: &Utf8Path) -> Result<Snapshot, AgentError> {
        Ok(Snapshot::walk(root, &WalkOptions { exclude: self.excluded(), enter_ignored: false })?)
    }

    fn excluded(&self) -> Vec<String> {
        [&self.workspace.settings.exclude[..], &self.exclude].concat()
    }

    pub fn is_remote(&self) -> bool {
        self.wanted.is_some_and(Confinement::is_remote)
    }

    pub fn is_secret(&self, file: &str) -> bool {
        self.workspace.policy.withholds(file, &self.workspace.place)
    }
}

impl<'h> Plot<'h> {
    pub fn host(&self) -> &'h Host {
        self.host
    }

    pub fn root(&self) -> &Utf8Path {
        self.worktree.git.tree()
    }

    pub fn dir(&self) -> &Utf8Path {
        &self.dir
    }

    /// It exists once the set-up command has run. What that installs remotely ends with the machine.
    pub fn set_up_mark(&self) -> Utf8PathBuf {
        self.dir.join(if self.host.is_remote() { "set-up-remotely" } else { "set-up" })
    }

    /// The bench, and the secret files that it does not see. `lends` the checkout's dependencies.
    fn equip(&mut self, lends: bool) -> Result<(Arc<Bench>, Vec<String>), AgentError> {
        let (host, root) = (self.host, self.root().to_owned());
        if host.is_remote() {
            git::remove_if_there(self.set_up_mark().as_ref()).map_err(at(&self.dir))?;
        }
        let private = self.dir.join("private");
        home::create_private(&private).map_err(at(&private))?;
        if root == host.checkout() {
            return Ok((crate::in_place::bench(host, &private)?, Vec::new()));
        }
        let secrets = self.worktree.withhold(|file| host.is_secret(file))?;
        let mut spec = Layout::spec(&root, &private, &host.workspace.user.agent, Some(&host.home));
        spec.wanted = host.wanted;
        spec.protected.push(root.join(".git"));
        spec.hidden.extend([host.checkout().to_owned(), host.lender.clone()]);

        let snapshot = host.walk(&root)?;
        let apart =
            furnish(&snapshot, &host.workspace.settings, lends.then_some(&host.lender), &mut spec);
        self.copy_submodules()?;
        spec.readable.extend(self.worktree.show(apart)?);

        baba_graph::share_index((&host.home.cache, host.checkout()), (&self.dir, &root));
        let layout = Layout {
            sandbox: spec,
            git: Some(self.worktree.git.clone()),
            checkout: host.checkout().to_owned(),
        };
        let bench = Bench::open(layout, Some(host.home.clone()), host.cancel.clone())?;
        Ok((Arc::new(bench), secrets))
    }

    /// A copy of each submodule's files as the checkout has them. Git commits none of it.
    fn copy_submodules(&self) -> Result<(), AgentError> {
        for folder in self.worktree.git.submodules()? {
            let (from, to) = (self.host.checkout().join(&folder), self.root().join(&folder));
            let is_bare = to.canonicalize_utf8().is_ok_and(|real| real == to)
                && to.read_dir().is_ok_and(|mut entries| entries.next().is_none());
            if !is_bare || !from.join(".git").exists() {
                continue;
            }
            for file in Snapshot::walk(&from, &WalkOptions::default())?.files() {
                // A `.git` file points to a folder that is not there, seen from the copy.
                if file.name() != ".git" && !self.host.is_secret(&format!("{folder}/{}", file.path))
                {
                    let copy = to.join(&file.path);
                    std::fs::create_dir_all(copy.parent().unwrap_or(&to))
                        .and_then(|()| std::fs::copy(from.join(&file.path), &copy))
                        .map_err(at(&copy))?;
                }
            }
        }
        Ok(())
    }

    pub fn clear(&self) -> Result<(), AgentError> {
        self.host.clear(self.dir.file_name().unwrap_or_default())
    }
}

/// Makes room in `spec` for the dependencies of the tree: the `lender`'s, or those that a set-up
/// command will install. Returns what must never be committed, in `.gitignore` syntax.
pub fn furnish(
    tree: &Snapshot,
    settings: &Settings,
    lender: Option<&Utf8PathBuf>,
    spec: &mut Spec,
) -> Vec<String> {
    let projects = Survey::of(tree, settings, Depth::Stack).profile.projects;
    let mut folders: Vec<_> =
        projects.into_iter().map(|project| project.dir).chain([String::new()]).collect();
    folders.sort();
    folders.dedup();
    let mut apart = match lender {
        Some(lender) => baba_sandbox::lend_dependencies(lender, &folders, spec),
        None => {
            spec.path.push(tree.root().join(".venv/bin"));
            Vec::new()
        }
    };
    let has_cargo = |folder: &&String| tree.has(&baba_repo::path::join(folder, "Cargo.toml"));
    apart.extend(
        folders.iter().filter(has_cargo).map(|folder| baba_repo::path::join(folder, "target")),
    );
    apart.iter().map(|path| pattern(path)).chain(LITTER.map(str::to_owned)).collect()
}

/// A line of `.gitignore` for exactly this path.
pub fn pattern(path: &str) -> String {
    let escaped =
        path.chars().flat_map(|c| "\\*?[ ".contains(c).then_some('\\').into_iter().chain([c]));
    std::iter::once('/').chain(escaped).collect()
}

impl<'h> Site<'h> {
    /// With no sandbox to be had, nothing is left of a plot that holds no work.
    pub fn on(mut plot: Plot<'h>, setup: Option<String>) -> Result<Self, AgentError> {
        let equipped =
            plot.equip(setup.is_none() && !plot.host.is_remote()).and_then(|(bench, secrets)| {
                let served = Served::on_bench(bench.clone(), plot.host.exclude.clone());
                Ok((Toolbox::new(served, &plot.host.tools())?, bench, secrets))
            });
        match equipped {
            Ok((toolbox, bench, secrets)) => Ok(Self { plot, bench, toolbox, setup, secrets }),
            Err(error) => {
                if plot.worktree.is_new {
                    let _ = plot.clear();
                }
                Err(error)
            }
        }
    }

    pub fn git(&self) -> &Pinned {
        &self.plot.worktree.git
    }
}
