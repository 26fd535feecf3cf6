//! The files of a change, as they were and as they are.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};

use camino::Utf8Path;

use super::{GitError, git, list, output};
use crate::ReadError;
use crate::snapshot::read_unlisted;
use crate::text::{self, Text};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Comparison {
    /// The index against `HEAD`.
    Staged,
    /// The working tree, untracked files included, against where it forked from a revision.
    Since(String),
}

/// A file's text with `\n` line ends; `None` if there is no such file on that side.
pub type Version = Option<Result<String, ReadError>>;

/// A renamed file is a deletion and an addition.
#[derive(Debug)]
pub struct Changed {
    pub path: String,
    pub before: Version,
    pub after: Version,
}

/// The changed files below `root` whose paths are `wanted`, in path order.
pub fn changes(
    root: &Utf8Path,
    comparison: &Comparison,
    wanted: impl Fn(&str) -> bool,
    limit: u64,
) -> Result<Vec<Changed>, GitError> {
    output(git(root).args(["rev-parse", "--git-dir"]))?;
    match comparison {
        Comparison::Staged => compare(root, None, true, wanted, limit),
        Comparison::Since(revision) => {
            changes_from(root, &fork_point(root, revision)?, wanted, limit)
        }
    }
}

/// The working tree, untracked files included, against exactly this commit or tree.
pub fn changes_from(
    root: &Utf8Path,
    id: &str,
    wanted: impl Fn(&str) -> bool,
    limit: u64,
) -> Result<Vec<Changed>, GitError> {
    compare(root, Some(id), false, wanted, limit)
}

/// A file's bytes, or `None` where there is no file.
pub type Original = Option<Result<Vec<u8>, ReadError>>;

/// What each file that may have changed held where the working tree forked from `revision`.
pub fn originals(
    root: &Utf8Path,
    revision: &str,
    limit: u64,
) -> Result<BTreeMap<String, Original>, GitError> {
    output(git(root).args(["rev-parse", "--git-dir"]))?;
    let ids = differences(root, Some(&fork_point(root, revision)?), false)?;
    let mut blobs = read_blobs(root, ids.values().flat_map(|[old, _]| old), limit)?.into_iter();
    Ok(ids.into_iter().map(|(path, [old, _])| (path, old.and_then(|_| blobs.next()))).collect())
}

/// The index against the other side of a merge. `None` unless one is under way.
pub fn staged_against_merged(
    root: &Utf8Path,
    wanted: impl Fn(&str) -> bool,
    limit: u64,
) -> Result<Option<Vec<Changed>>, GitError> {
    let other = output(git(root).args(["rev-parse", "--verify", "--quiet", "MERGE_HEAD"])).ok();
    other.map(|id| compare(root, Some(id.trim()), true, wanted, limit)).transpose()
}

/// The blobs of each file that differs, before and after. The working copy has none.
pub(super) fn differences(
    root: &Utf8Path,
    base: Option<&str>,
    is_staged: bool,
) -> Result<BTreeMap<String, [Option<String>; 2]>, GitError> {
    let mut diff = without_filters(root);
    let mut untracked = Vec::new();
    if is_staged {
        diff.args(["diff", "--cached", "--no-ext-diff", "--no-textconv"]);
    } else {
        untracked = list(git(root).args(["ls-files", "-z", "--others", "--exclude-standard"]))?;
        diff.arg("diff-index");
    }
    diff.args([
        "--raw",
        "-z",
        "--no-renames",
        "--no-abbrev",
        "--relative",
        "--ignore-submodules=all",
    ]);
    diff.arg("--end-of-options").args(base).arg("--");

    // Each record is `:mode mode id id status` and a path. Links and submodules have no text.
    let mut ids = BTreeMap::from_iter(untracked.into_iter().map(|path| (path, [None, None])));
    for [record, path] in list(&mut diff)?.as_chunks().0 {
        let fields: Vec<_> = record.trim_start_matches(':').split(' ').collect();
        if let [old_mode, new_mode, old, new, status] = fields[..]
            && status != "U"
            && !(!is_staged && [old_mode, new_mode] == [LINK; 2] && still_leads(root, path, old))
        {
            let id = |mode: &str, id: &str| mode.starts_with("100").then(|| id.to_owned());
            ids.insert(path.clone(), [id(old_mode, old), id(new_mode, new).filter(|_| is_staged)]);
        }
    }
    Ok(ids)
}

const LINK: &str = "120000";

/// Whether the link at `path` leads where the blob `id` says. Git lists one that was only touched.
fn still_leads(root: &Utf8Path, path: &str, id: &str) -> bool {
    let stored = read_blobs(root, [id.to_owned()].iter(), 1 << 16)
        .ok()
        .and_then(|mut blobs| blobs.pop()?.ok());
    let now = root.join(path).read_link().ok();
    now.zip(stored).is_some_and(|(now, stored)| now.as_os_str().as_encoded_bytes() == stored)
}

fn compare(
    root: &Utf8Path,
    base: Option<&str>,
    is_staged: bool,
    wanted: impl Fn(&str) -> bool,
    limit: u64,
) -> Result<Vec<Changed>, GitError> {
    let mut ids = differences(root, base, is_staged)?;
    ids.retain(|path, _| wanted(path));

    let mut blobs = read_blobs(root, ids.values().flatten().flatten(), limit)?.into_iter();
    let mut changes = Vec::new();
    for (path, [old, new]) in ids {
        let before = old.and_then(|_| blobs.next());
        let is_same = |bytes: &Vec<u8>| matches!(read_unlisted(root, &path, limit), Ok(Some(now)) if now == *bytes);
        if !is_staged && before.as_ref().is_some_and(|before| before.as_ref().is_ok_and(is_same)) {
            continue;
        }
        let before = before.map(decode);
        let after = match is_staged {
            true => new.and_then(|_| blobs.next()).map(decode),
            false => working_copy(root, &path, limit),
        };
        // Git may have given the file other line ends.
        if !matches!((&before, &after), (Some(Ok(before)), Some(Ok(after))) if before == after) {
            changes.push(Changed { path, before, after });
        }
    }
    Ok(changes)
}

/// A file as it is on disk. A link has no text.
pub fn working_copy(root: &Utf8Path, path: &str, limit: u64) -> Version {
    let is_link = root.join(path).is_symlink();
    if is_link { None } else { read_unlisted(root, path, limit).transpose().map(decode) }
}

pub(super) fn decode(bytes: Result<Vec<u8>, ReadError>) -> Result<String, ReadError> {
    Ok(text::with_unix_newlines(Text::decode(bytes?).ok_or(ReadError::Binary)?.content))
}

/// Git runs a file's clean filter to see whether it changed, and a repository's settings may name one.
fn without_filters(root: &Utf8Path) -> Command {
    with_blank(root, &list(git(root).args(FILTER_KEYS)).unwrap_or_default())
}

pub(super) const FILTER_KEYS: [&str; 5] =
    ["config", "-z", "--name-only", "--get-regexp", r"^filter\."];

/// Git, with each of these settings emptied.
pub(super) fn with_blank(root: &Utf8Path, keys: &[String]) -> Command {
    let mut command = git(root);
    command.env("GIT_CONFIG_COUNT", keys.len().to_string());
    for (index, key) in keys.iter().enumerate() {
        command
            .env(format!("GIT_CONFIG_KEY_{index}"), key)
            .env(format!("GIT_CONFIG_VALUE_{index}"), "");
    }
    command
}

/// Against the revision itself, what a branch lacks of it would look deleted.
pub(super) fn fork_point(root: &Utf8Path, revision: &str) -> Result<String, GitError> {
    let commit = format!("{revision}^{{commit}}");
    let commit =
        output(git(root).args(["rev-parse", "--verify", "--quiet", "--end-of-options", &commit]));
    let commit = commit.map_err(|_| GitError::UnknownRevision(revision.to_owned()))?;
    let fork = output(git(root).args(["merge-base", commit.trim(), "HEAD"]));
    Ok(fork.unwrap_or(commit).trim().to_owned())
}

type Blob = Result<Vec<u8>, ReadError>;

pub(super) fn read_blobs<'i>(
    root: &Utf8Path,
    ids: impl Iterator<Item = &'i String>,
    limit: u64,
) -> io::Result<Vec<Blob>> {
    let mut ids = ids.peekable();
    if ids.peek().is_none() {
        return Ok(Vec::new());
    }
    let mut command = git(root);
    let mut child = command
        .args(["cat-file", "--batch"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let (Some(mut requests), Some(replies)) = (child.stdin.take(), child.stdout.take()) else {
        return Err(io::ErrorKind::BrokenPipe.into());
    };
    let mut replies = BufReader::new(replies);
    let mut read = |id: &String| -> io::Result<Blob> {
        requests.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        replies.read_line(&mut header)?;
        let Some(size) = header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok())
        else {
            return Ok(Err(io::Error::other("this clone does not have its content").into()));
        };
        let mut bytes = Vec::new();
        let kept = if size > limit { 0 } else { size };
        replies.by_ref().take(kept).read_to_end(&mut bytes)?;
        io::copy(&mut replies.by_ref().take(size - kept + 1), &mut io::sink())?;
        Ok(if size > limit { Err(ReadError::TooLarge { limit }) } else { Ok(bytes) })
    };
    let blobs = ids.map(&mut read).collect();
    drop((requests, replies));
    child.wait()?;
    blobs
}
