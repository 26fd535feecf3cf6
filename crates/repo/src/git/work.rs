//! What git could not bring back: uncommitted files, and commits that only one ref holds.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Instant;

use camino::Utf8Path;

use super::changes::{FILTER_KEYS, with_blank};
use super::{GitError, git};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// From the top of the work tree. An ignored folder stands for all that it holds.
    pub path: String,
    pub state: State,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    /// The file differs from the index.
    Modified,
    /// The file is as in the index, which differs from `HEAD`.
    Staged,
    Deleted,
    Untracked,
    Ignored,
}

/// Every path of the work tree at `top` that is not as it was committed.
pub fn status(top: &Utf8Path, deadline: Instant) -> Result<Vec<Entry>, GitError> {
    // A status runs clean filters. Asking for their names fails if there are none.
    let keys = output_by(git(top).args(FILTER_KEYS), deadline).unwrap_or_default();
    let mut command =
        with_blank(top, &Vec::from_iter(keys.split_terminator('\0').map(str::to_owned)));
    command.args(["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]);
    let records =
        output_by(command.args(["--ignored=matching", "--ignore-submodules=all"]), deadline)?;
    let entries = records.split_terminator('\0').filter_map(|record| {
        let state = match record.as_bytes() {
            [b'?', ..] => State::Untracked,
            [b'!', ..] => State::Ignored,
            [b' ', b'D', ..] | [b'D', b' ', ..] => State::Deleted,
            [_, b' ', ..] => State::Staged,
            _ => State::Modified,
        };
        Some(Entry { path: record.get(3..)?.trim_end_matches('/').to_owned(), state })
    });
    Ok(entries.collect())
}

/// The full names of the branches, remote branches and tags that contain `revision`.
pub fn holders(top: &Utf8Path, revision: &str, deadline: Instant) -> Result<Vec<String>, GitError> {
    let mut command = git(top);
    command.args(["for-each-ref", "--format=%(refname)", &format!("--contains={revision}")]);
    let names = output_by(command.args(["refs/heads", "refs/remotes", "refs/tags"]), deadline)?;
    Ok(names.lines().map(str::to_owned).collect())
}

/// False too if git cannot say.
pub fn is_ancestor(top: &Utf8Path, older: &str, newer: &str, deadline: Instant) -> bool {
    output_by(
        git(top).args(["merge-base", "--is-ancestor", "--end-of-options", older, newer]),
        deadline,
    )
    .is_ok()
}

/// The branch that is checked out.
pub fn branch(top: &Utf8Path, deadline: Instant) -> Option<String> {
    let name = output_by(git(top).args(["symbolic-ref", "--quiet", "HEAD"]), deadline).ok()?;
    name.trim().strip_prefix("refs/heads/").map(str::to_owned)
}

fn output_by(command: &mut Command, deadline: Instant) -> Result<String, GitError> {
    let time = deadline
        .checked_duration_since(Instant::now())
        .ok_or(io::Error::from(io::ErrorKind::TimedOut))?;
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let (sender, receiver) = mpsc::channel();
    let stdout = child.stdout.take();
    let reader = std::thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        let read = stdout.map(|mut stdout| stdout.read_to_end(&mut bytes));
        // Nobody listens once the deadline has passed.
        let _ = sender.send(read.and_then(Result::ok).map(|_| bytes));
    });
    let bytes = reader.ok().and_then(|_| receiver.recv_timeout(time).ok().flatten());
    if bytes.is_none() {
        child.kill()?;
    }
    match (child.wait()?.success(), bytes) {
        (true, Some(bytes)) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
        _ => Err(GitError::Failed("it failed, or took too long".into())),
    }
}
