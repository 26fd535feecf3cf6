//! Git on a work tree that an agent may have edited: the git folder is pinned, and no hook, filter
//! or monitor runs.

use std::fs;
use std::io::{Read, Seek, Write};
use std::process::{Command, Stdio};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::changes::with_blank;
use super::{GitError, git, list, output};

/// Set when we are started from one of git's hooks, and meant for that repository.
const INHERITED: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];
const SETTINGS: [&str; 5] = [
    "core.hooksPath=/dev/null",
    "core.splitIndex=false",
    "core.untrackedCache=false",
    "core.ignoreStat=false",
    "core.quotePath=false",
];
/// In the view: a stamp of each file that setting up has written.
const INSTALLED: &str = "installed";
pub(super) const NOBODY: [&str; 4] = ["-c", "user.name=baba", "-c", "user.email=baba@localhost"];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pinned {
    pub(super) git_dir: Utf8PathBuf,
    pub(super) tree: Utf8PathBuf,
    /// The settings that name a program.
    pub(super) blank: Vec<String>,
    /// Untracked paths that are never committed, in `.gitignore` syntax.
    pub(super) apart: Vec<String>,
    /// Where the agent's own git looks: see [`super::Worktree`]. Only then is the tree ours.
    pub(super) view: Option<Utf8PathBuf>,
}

/// A file that differs between two trees.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileStat {
    pub path: String,
    pub added: u64,
    pub removed: u64,
}

impl Pinned {
    /// The work tree that holds `folder`.
    pub fn of(folder: &Utf8Path) -> Result<Self, GitError> {
        let top = super::clone::contested_top(folder);
        let ask = |what| {
            let mut command = unsteered(git(folder));
            command.envs(top.iter().map(|top| ("GIT_WORK_TREE", top)));
            let answer = output(command.args(["rev-parse", what]))?;
            Ok::<_, GitError>(Utf8Path::new(answer.trim_end_matches('\n')).canonicalize_utf8()?)
        };
        Ok(Self::at(ask("--absolute-git-dir")?, ask("--show-toplevel")?))
    }

    pub(super) fn at(git_dir: Utf8PathBuf, tree: Utf8PathBuf) -> Self {
        let mut pinned = Self { git_dir, tree, blank: Vec::new(), apart: Vec::new(), view: None };
        let keys = ["config", "-z", "--name-only", "--get-regexp", r"^(filter|hook)\."];
        pinned.blank = list(pinned.command().args(keys)).unwrap_or_default();
        pinned
    }

    pub fn tree(&self) -> &Utf8Path {
        &self.tree
    }

    pub fn command(&self) -> Command {
        let mut command = unsteered(with_blank(&self.tree, &self.blank));
        command.args(["--git-dir", self.git_dir.as_str(), "--work-tree", self.tree.as_str()]);
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        crate::platform::shield_from_interrupt(&mut command);
        command
    }

    /// What it prints, without the last line end.
    pub fn ask(&self, args: &[&str]) -> Result<String, GitError> {
        output(self.command().args(args)).map(|text| text.trim_end_matches('\n').to_owned())
    }

    /// For a question with `-z`.
    pub fn ask_list(&self, args: &[&str]) -> Result<Vec<String>, GitError> {
        list(self.command().args(args))
    }

    pub fn head(&self) -> Result<String, GitError> {
        self.ask(&["rev-parse", "--verify", "HEAD^{commit}"])
    }

    /// `None` on a detached `HEAD`.
    pub fn branch(&self) -> Option<String> {
        let name = self.ask(&["symbolic-ref", "--quiet", "HEAD"]).ok()?;
        name.strip_prefix("refs/heads/").map(str::to_owned)
    }

    /// Where the repository keeps `name`, such as `objects` or `info/exclude`.
    pub fn git_path(&self, name: &str) -> Result<Utf8PathBuf, GitError> {
        Ok(self.tree.join(self.ask(&["rev-parse", "--git-path", name])?))
    }

    /// The id of the files as they are now, untracked ones included. The index is left alone.
    pub fn content(&self) -> Result<String, GitError> {
        let scratch = tempfile::tempdir()?;
        let index = scratch.path().join("index");
        if self.git_dir.join("index").exists() {
            copy_index(self.git_dir.join("index").as_ref(), &index)?;
        }
        self.stage(|| {
            let mut command = self.command();
            command.env("GIT_INDEX_FILE", &index);
            command
        })
    }

    /// Not `git add`, which runs git inside any repository that the agent has made below ours.
    fn stage(&self, git: impl Fn() -> Command) -> Result<String, GitError> {
        let listed = || self.changed(git());
        let mut paths = listed()?;
        while self.view.is_some() && self.dissolve_repositories(&paths) {
            paths = listed()?;
        }
        let installed = self.view.as_ref().and_then(|view| fs::read(view.join(INSTALLED)).ok());
        let installed: std::collections::HashSet<_> =
            installed.iter().flat_map(|all| all.split_inclusive(|byte| *byte == 0)).collect();
        // What is gone comes first, since a file may have taken a folder's place.
        let (mut present, mut gone) = (Vec::new(), Vec::new());
        for path in paths.split_inclusive(|byte| *byte == 0).filter(|p| !p.ends_with(b"/\0")) {
            if !installed.is_empty() && self.stamp(path).is_some_and(|it| installed.contains(&*it))
            {
                continue;
            }
            let file = crate::platform::path_of(&path[..path.len() - 1]);
            if self.holds(&file) { &mut present } else { &mut gone }.extend_from_slice(path);
        }
        for (paths, flags) in [(gone, &["--force-remove"][..]), (present, &["--add", "--replace"])]
        {
            if !paths.is_empty() {
                let mut command = git();
                command.arg("update-index").args(flags).args(["-z", "--stdin"]);
                output(command.stdin(input(&paths)?))?;
            }
        }
        Ok(output(git().arg("write-tree"))?.trim().to_owned())
    }

    /// The paths that differ from the index, each with a NUL at its end.
    fn changed(&self, mut git: Command) -> Result<Vec<u8>, GitError> {
        git.args(["ls-files", "-z", "--modified", "--others", "--exclude-standard"]);
        super::bytes(git.args(self.apart.iter().flat_map(|pattern| ["--exclude", pattern])))
    }

    fn stamp(&self, listed: &[u8]) -> Option<Vec<u8>> {
        let path = crate::platform::path_of(listed.strip_suffix(b"\0")?);
        let found = self.tree.as_std_path().join(path).symlink_metadata().ok()?;
        let time = found.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
        Some([format!("{} {} ", time.as_nanos(), found.len()).as_bytes(), listed].concat())
    }

    /// In an agent's work tree, no file that is changed now is committed, unless it changes again.
    pub fn disown_changes(&self) -> Result<(), GitError> {
        let Some(view) = &self.view else { return Ok(()) };
        let paths = self.changed(self.command())?;
        let stamps = paths.split_inclusive(|byte| *byte == 0).filter_map(|path| self.stamp(path));
        Ok(fs::write(view.join(INSTALLED), stamps.collect::<Vec<_>>().concat())?)
    }

    /// Whether there is a file, link or submodule at `path` that no link leads to.
    fn holds(&self, path: &std::path::Path) -> bool {
        let full = self.tree.as_std_path().join(path);
        let is_linked =
            full.ancestors().skip(1).take(path.iter().count() - 1).any(|dir| dir.is_symlink());
        let is_entry =
            |kind: fs::Metadata| kind.is_file() || kind.is_symlink() || full.join(".git").exists();
        !is_linked && full.symlink_metadata().is_ok_and(is_entry)
    }

    /// Git would leave out the files of a repository inside ours, and they would be lost.
    fn dissolve_repositories(&self, paths: &[u8]) -> bool {
        let folders = paths.split(|byte| *byte == 0).filter(|path| path.ends_with(b"/"));
        let inner =
            |path| self.tree.as_std_path().join(crate::platform::path_of(path)).join(".git");
        folders.map(inner).filter(|git| super::worktree::remove(git).is_ok()).count() > 0
    }

    /// Commits all that has changed. `None` if nothing has.
    pub fn commit(&self, message: &str) -> Result<Option<String>, GitError> {
        if self.view.is_some() {
            // Only we use this index, so a lock on it is from a run that was killed.
            let _ = fs::remove_file(self.git_dir.join("index.lock"));
        } else if self.git_dir.join("MERGE_HEAD").exists() {
            return Err(GitError::Failed("a merge is under way, which its author must end".into()));
        }
        self.commit_tree(&self.stage(|| self.command())?, message)
    }

    pub fn update_index(&self, flags: &[&str], files: &[String]) -> Result<(), GitError> {
        if files.is_empty() {
            return Ok(());
        }
        let mut command = self.command();
        command.arg("update-index").args(flags).args(["-z", "--stdin"]);
        output(command.stdin(input((files.join("\0") + "\0").as_bytes())?)).map(drop)
    }

    pub fn commit_tree(&self, tree: &str, message: &str) -> Result<Option<String>, GitError> {
        let parent = self.head()?;
        if self.ask(&["rev-parse", "HEAD^{tree}"])? == tree {
            return Ok(None);
        }
        let id = self.commit_on(&parent, tree, message)?;
        self.ask(&["update-ref", "-m", "commit", "HEAD", &id, &parent])?;
        self.refresh_view()?;
        Ok(Some(id))
    }

    /// A commit that no branch leads to yet.
    pub fn commit_on(&self, parent: &str, tree: &str, message: &str) -> Result<String, GitError> {
        let message = format!("{}\n", message.replace('\0', "").trim());
        let write = |identity: &[&str]| {
            let mut command = self.command();
            command.args(identity).args(["commit-tree", "-p", parent, tree]);
            output(command.stdin(input(message.as_bytes())?))
        };
        Ok(write(&[]).or_else(|_| write(&NOBODY))?.trim().to_owned())
    }

    /// The files that differ between two commits or trees.
    pub fn stats(&self, from: &str, to: &str) -> Result<Vec<FileStat>, GitError> {
        let rows = self.ask_list(&["diff-tree", "-r", "-z", "--numstat", from, to])?;
        let stat = |row: &String| {
            let mut fields = row.splitn(3, '\t');
            let mut number = || fields.next().map(|count| count.parse().unwrap_or(0));
            Some(FileStat { added: number()?, removed: number()?, path: fields.next()?.to_owned() })
        };
        Ok(rows.iter().filter_map(stat).collect())
    }

    /// The start of the patch between two commits or trees: at most `limit` bytes of it.
    pub fn patch(&self, from: &str, to: &str, limit: u64) -> Result<String, GitError> {
        let mut command = self.command();
        command.args(["diff-tree", "-p", "-M", "--no-ext-diff", "--no-textconv", from, to]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut bytes = Vec::new();
        let read = child.stdout.take().map(|stdout| stdout.take(limit).read_to_end(&mut bytes));
        child.wait()?;
        read.transpose()?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Sends `branch`, never by force. `header` authorises it, and stays out of the arguments.
    pub fn push(&self, remote: &str, branch: &str, header: Option<&str>) -> Result<(), GitError> {
        let mut command = self.command();
        command.env_remove("GIT_ALLOW_PROTOCOL").env("GIT_TERMINAL_PROMPT", "0");
        if let Some(header) = header {
            let key = format!("http.{remote}.extraHeader");
            let added = [(key.as_str(), ""), (&key, header), ("http.followRedirects", "false")];
            for (index, (key, value)) in (self.blank.len()..).zip(added) {
                command.env(format!("GIT_CONFIG_KEY_{index}"), key);
                command.env(format!("GIT_CONFIG_VALUE_{index}"), value);
                command.env("GIT_CONFIG_COUNT", (index + 1).to_string());
            }
        }
        command.args(["push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no", "--"]);
        output(command.args([remote, &format!("refs/heads/{branch}:refs/heads/{branch}")]))
            .map(drop)
    }
}

pub(super) fn unsteered(mut command: Command) -> Command {
    for name in INHERITED {
        command.env_remove(name);
    }
    command
}

pub(super) fn input(bytes: &[u8]) -> std::io::Result<fs::File> {
    let mut file = super::scratch_file()?;
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file)
}

/// With its time, by which git knows the files that were changed in the second of their checkout.
pub(super) fn copy_index(from: &std::path::Path, to: &std::path::Path) -> std::io::Result<()> {
    fs::copy(from, to)?;
    fs::File::options().write(true).open(to)?.set_modified(from.metadata()?.modified()?)
}
