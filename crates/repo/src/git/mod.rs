//! Questions for the `git` program, asked without running anything that a repository configures.

mod changes;
mod clone;
mod commit;
mod history;
mod pinned;
mod shadow;
mod sides;
mod standing;
mod work;
mod worktree;

use std::process::{Command, Stdio};

use camino::Utf8Path;

pub use self::changes::{
    Changed, Comparison, Original, Version, changes, changes_from, originals,
    staged_against_merged, working_copy,
};
pub use self::clone::{
    carried, configure, last_move, merge_text, recent_commits, shared_dir, user_name,
};
pub use self::commit::Commit;
pub use self::history::{committed, head_or_nothing, last_commit_before, main_work_tree};
pub use self::pinned::{FileStat, Pinned};
pub use self::sides::Sides;
pub use self::standing::Standing;
pub use self::work::{Entry, State, branch, holders, is_ancestor, status};
pub use self::worktree::{Worktree, remove_if_there};

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("cannot run git: {0}")]
    Start(std::io::Error),
    #[error("git says: {0}")]
    Failed(String),
    #[error("{0} is not a commit in this repository")]
    UnknownRevision(String),
}

impl From<std::io::Error> for GitError {
    fn from(cause: std::io::Error) -> Self {
        Self::Start(cause)
    }
}

/// It has no name, so a failure names its folder.
fn scratch_file() -> std::io::Result<std::fs::File> {
    tempfile::tempfile().map_err(|error| {
        let folder = std::env::temp_dir();
        std::io::Error::new(error.kind(), format!("{} (TMPDIR): {error}", folder.display()))
    })
}

fn git(root: &Utf8Path) -> Command {
    let mut command = Command::new("git");
    command.args([
        "--no-optional-locks",
        "--literal-pathspecs",
        "-c",
        "core.fsmonitor=false",
        "-C",
        root.as_str(),
    ]);
    // In a partial clone, reading a blob would otherwise fetch it.
    command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "").stdin(Stdio::null());
    if ["GIT_DIR", "GIT_WORK_TREE"].iter().all(|name| std::env::var_os(name).is_none()) {
        command.envs(clone::contested_top(root).map(|top| ("GIT_WORK_TREE", top)));
    }
    command
}

fn output(command: &mut Command) -> Result<String, GitError> {
    Ok(String::from_utf8_lossy(&bytes(command)?).into_owned())
}

fn bytes(command: &mut Command) -> Result<Vec<u8>, GitError> {
    let output = command.output()?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = String::from_utf8_lossy(&output.stderr);
    Err(GitError::Failed(
        said.lines().next().unwrap_or("it failed").trim_start_matches("fatal: ").to_owned(),
    ))
}

fn list(command: &mut Command) -> Result<Vec<String>, GitError> {
    Ok(output(command)?.split_terminator('\0').map(str::to_owned).collect())
}

/// Whether git tracks `path` or anything below it. False outside a work tree, or without git.
pub fn tracks(root: &Utf8Path, path: &str) -> bool {
    output(git(root).args(["ls-files", "-z", "--", path])).is_ok_and(|files| !files.is_empty())
}

/// The files that were committed although an ignore rule covers them.
pub fn tracked_but_ignored(root: &Utf8Path) -> Vec<String> {
    list(git(root).args(["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]))
        .unwrap_or_default()
}

/// Whether the user's own ignore file (`core.excludesFile`) covers `file`.
pub fn user_ignores(file: &str) -> bool {
    static RULES: std::sync::LazyLock<ignore::gitignore::Gitignore> =
        std::sync::LazyLock::new(|| ignore::gitignore::Gitignore::global().0);
    RULES.matched_path_or_any_parents(file, false).is_ignore()
}

/// The top of the work tree that holds `folder`.
pub fn top(folder: &Utf8Path) -> Option<&Utf8Path> {
    folder.ancestors().find(|dir| dir.join(".git").exists())
}
