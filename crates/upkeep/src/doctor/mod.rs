//! What is wrong here, and the command that mends it. A check is one file, and a row in [`CHECKS`].
//!
//! No check writes in the repository or the user's folders, runs the repository's code, or uses the
//! network.

mod command;
mod committed;
mod disk;
mod git;
mod hooks;
mod model;
mod report;
mod sandbox;
mod scratch;
mod settings;
mod shell;
mod worktrees;

use baba_harness::Workspace;
use baba_repo::git::{GitError, Pinned};
use baba_repo::{Home, Snapshot, WalkError, WalkOptions};
use camino::Utf8Path;

use self::command::Commands;
use self::report::Found;
pub use self::report::{Check, Checkup, Health, Problem};

const NO_FILES: &str = "It needs the files of a git repository.";

type Examine = fn(&Patient<'_>) -> Found;

const CHECKS: [(&str, Examine); 10] = [
    ("git", git::check),
    ("settings", settings::check),
    ("hooks", hooks::check),
    ("shell", shell::check),
    ("sandbox", sandbox::check),
    ("model", model::check),
    ("disk", disk::check),
    ("worktrees", worktrees::check),
    ("scratch", scratch::check),
    ("committed", committed::check),
];

/// What the checks share.
struct Patient<'a> {
    root: &'a Utf8Path,
    home: Option<&'a Home>,
    workspace: &'a Workspace,
    git: Result<Pinned, GitError>,
    /// `None` outside git, where the folder may be a whole home.
    snapshot: Option<Result<Snapshot, WalkError>>,
    /// What git tracks, and what it would add.
    tracked: Vec<String>,
    untracked: Vec<String>,
    commands: Commands<'a>,
}

impl Patient<'_> {
    fn snapshot(&self) -> Option<&Snapshot> {
        self.snapshot.as_ref()?.as_ref().ok()
    }
}

pub fn names() -> impl Iterator<Item = &'static str> {
    CHECKS.iter().map(|(name, _)| *name)
}

pub struct Visit<'a> {
    pub root: &'a Utf8Path,
    /// Where the user's shell is, and so where the commands must work.
    pub from: Option<&'a Utf8Path>,
    pub exclude: &'a [String],
    /// The checks to make. Empty for all.
    pub only: &'a [String],
}

pub fn examine(Visit { root, from, exclude, only }: Visit<'_>) -> Checkup {
    let workspace = &Workspace::open(root, root.to_owned(), Home::from_env());
    let (home, git) = (workspace.place.home.as_ref(), Pinned::of(root));
    let exclude = [&workspace.settings.exclude[..], exclude].concat();
    let options = WalkOptions { exclude, enter_ignored: false };
    let snapshot = git.is_ok().then(|| Snapshot::walk(root, &options));
    let (mut tracked, mut untracked) = (Vec::new(), Vec::new());
    if git.is_ok() {
        for (file, is_tracked) in baba_repo::git::carried(root).unwrap_or_default() {
            let file = file.to_str();
            if is_tracked { &mut tracked } else { &mut untracked }.extend(file.map(str::to_owned));
        }
    }
    let commands = Commands::new(root, from);
    let patient = Patient { root, home, workspace, git, snapshot, tracked, untracked, commands };
    let wanted =
        CHECKS.iter().filter(|(name, _)| only.is_empty() || only.iter().any(|it| it == name));
    Checkup::of(wanted.map(|(name, examine)| Check::of(name, examine(&patient))).collect())
}
