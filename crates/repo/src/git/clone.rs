//! One clone: its files, its user, its settings and where it stands.

use std::path::PathBuf;

use camino::{Utf8Path, Utf8PathBuf};

use super::{GitError, git, main_work_tree, output, top};

/// Each file that git tracks or would add, and whether it tracks it. A nested repository is one entry.
pub fn carried(top: &Utf8Path) -> Result<Vec<(PathBuf, bool)>, GitError> {
    let listed = git(top)
        .args(["ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"])
        .output()?;
    if !listed.status.success() {
        let said = String::from_utf8_lossy(&listed.stderr);
        return Err(GitError::Failed(said.lines().next().unwrap_or("it failed").to_owned()));
    }
    let records = listed.stdout.split(|byte| *byte == 0);
    let files = records
        .filter_map(|record| Some((crate::platform::path_of(record.get(2..)?), record[0] != b'?')));
    Ok(files.collect())
}

pub fn user_name(root: &Utf8Path) -> Option<String> {
    let configured = || output(git(root).args(["config", "user.name"])).ok();
    let name = std::env::var("GIT_AUTHOR_NAME").ok().or_else(configured)?;
    Some(name.trim().to_owned()).filter(|name| !name.is_empty())
}

/// Sets one of this clone's own settings.
pub fn configure(top: &Utf8Path, key: &str, value: &str) -> Result<(), GitError> {
    output(git(top).args(["config", "--local", "--", key, value])).map(drop)
}

/// The short id and subject of each, the newest first.
pub fn recent_commits(top: &Utf8Path, count: usize) -> Vec<String> {
    let options =
        [&format!("--max-count={count}"), "--no-commit-header", "--format=%h %s", "HEAD", "--"];
    let log = output(git(top).arg("rev-list").args(options)).unwrap_or_default();
    log.lines().map(str::to_owned).collect()
}

/// The folder that holds this work tree's `HEAD`.
fn own_dir(top: &Utf8Path) -> Option<Utf8PathBuf> {
    let entry = top.join(".git");
    if entry.is_dir() {
        return Some(entry);
    }
    let link = crate::home::read(&entry).ok()??.content;
    Some(top.join(link.trim().strip_prefix("gitdir: ")?))
}

/// The top of the work tree that holds `folder`, if the clone's settings may name another
/// (`core.worktree`). Git would read and write there.
pub(super) fn contested_top(folder: &Utf8Path) -> Option<Utf8PathBuf> {
    let real = Utf8PathBuf::try_from(dunce::canonicalize(folder).ok()?).ok()?;
    let top = top(&real)?;
    let dir = own_dir(top)?;
    let texts = ["config", "config.worktree"].map(|name| crate::home::read(&dir.join(name)));
    let mut texts = texts.into_iter().flatten().flatten();
    texts.any(|text| text.content.to_lowercase().contains("worktree")).then(|| top.to_owned())
}

/// The folder that all work trees of the clone share. No program is started.
pub fn shared_dir(top: &Utf8Path) -> Option<Utf8PathBuf> {
    let dir = match main_work_tree(top) {
        Some(main) => own_dir(&main).unwrap_or(main),
        None => own_dir(top)?,
    };
    dir.join("objects").is_dir().then_some(dir)
}

/// A mark that changes whenever git may have replaced the files around `folder`, as a plain commit
/// does not. It is a place in the reflog. No program is started.
pub fn last_move(folder: &Utf8Path) -> Option<String> {
    let log = std::fs::read(own_dir(top(folder)?)?.join("logs/HEAD")).ok()?;
    let is_move =
        |line: &&[u8]| !line.is_empty() && memchr::memmem::find(line, b"\tcommit").is_none();
    let after = log.rsplit(|byte| *byte == b'\n').take_while(|line| !is_move(line));
    let end = log.len().saturating_sub(after.map(|line| line.len() + 1).sum());
    Some(end.to_string()).filter(|_| end > 0)
}

/// Git's merge of three texts, and whether it is free of conflicts.
pub fn merge_text(base: &str, ours: &str, theirs: &str) -> Result<(String, bool), GitError> {
    let scratch = tempfile::tempdir()?;
    let names = ["ours", "base", "theirs"];
    for (name, text) in names.into_iter().zip([ours, base, theirs]) {
        std::fs::write(scratch.path().join(name), text)?;
    }
    let merged = git(".".into())
        .current_dir(&scratch)
        .args(["merge-file", "--stdout"])
        .args(names)
        .output()?;
    match merged.status.code() {
        Some(conflicts @ 0..128) => {
            Ok((String::from_utf8_lossy(&merged.stdout).into_owned(), conflicts == 0))
        }
        _ => Err(GitError::Failed(String::from_utf8_lossy(&merged.stderr).trim().to_owned())),
    }
}
