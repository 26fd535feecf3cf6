//! The workdir as trees in a git folder of our own: a bundle and patches go up, and patches come back.
//!
//! Patches hold every file as text, binary ones too. Git's binary format is compressed, so its size
//! would say nothing of what it writes.

use std::fs;
use std::io::{Read, Seek, Write};
use std::process::{Command, Stdio};

use baba_repo::git::{Pinned, user_ignores};
use camino::Utf8PathBuf;
use tempfile::TempDir;

use super::provider::{Fault, excerpt};
use super::withheld::Withheld;
use crate::Spec;

pub(super) const MOST_CHANGED: u64 = 64 << 20;
const MOST_SENT: u64 = 256 << 20;
/// Bytes travel as they are, whatever `.gitattributes` says.
pub(super) const ATTRIBUTES: &str = "* -text -filter -ident -working-tree-encoding\n";
/// These stay where they were made, even if the repository forgot to ignore them.
const INSTALLED: &str = "node_modules/\n.venv/\n__pycache__/\n";
/// Headers by which a short patch could write a great deal.
const AMPLIFYING: [&[u8]; 3] = [b"GIT binary patch", b"copy ", b"rename "];
const SUBMODULE: &str = "160000";
const MOST_NESTED: usize = 8;

pub(super) struct Trees {
    folder: TempDir,
    workdir: Utf8PathBuf,
    withheld: Withheld,
    /// The last tree that both sides are known to have.
    agreed: String,
    /// In the syntax of `.gitignore`.
    pub exclude: String,
}

pub(super) struct Update {
    pub from: String,
    to: String,
    pub patch: Vec<u8>,
}

impl Trees {
    /// Also returns the bundle.
    pub fn begin(spec: &Spec) -> Result<(Self, Vec<u8>), Fault> {
        // If the workdir is a repository, that knows what more to ignore, and what not to.
        let own = Pinned::of(&spec.workdir).ok().filter(|git| git.tree() == spec.workdir);
        let rules = own.as_ref().and_then(|git| fs::read(git.git_path("info/exclude").ok()?).ok());
        let mut tracked =
            own.and_then(|git| git.ask_list(&["ls-files", "-z"]).ok()).unwrap_or_default();
        let mut sync = Self {
            folder: tempfile::Builder::new().prefix("sync-").tempdir_in(&spec.private)?,
            workdir: spec.workdir.clone(),
            withheld: Withheld::new(spec),
            agreed: String::new(),
            exclude: format!(
                "{INSTALLED}{}\n",
                String::from_utf8_lossy(&rules.unwrap_or_default())
            ),
        };
        sync.ask(&["init", "--quiet", "--template="], b"")?;
        sync.ask(&["symbolic-ref", "HEAD", "refs/heads/main"], b"")?;
        let info = sync.folder.path().join("info");
        fs::create_dir_all(&info)?;
        fs::write(info.join("attributes"), ATTRIBUTES)?;
        fs::write(info.join("exclude"), &sync.exclude)?;

        tracked.retain(|path| {
            let kind = spec.workdir.join(path).symlink_metadata();
            kind.is_ok_and(|kind| !kind.is_dir()) && !sync.withheld.stays_here(path)
        });
        sync.announce(&tracked)?;
        let mut private = sync.untracked()?;
        private.retain(|path| user_ignores(path));
        // Hidden for good, or a command could have them sent by emptying `.gitignore`.
        private.extend(sync.list(&["ls-files", "-z", "-o", "-i", "--exclude-standard"])?);
        sync.withheld.hide(private.into_iter().map(Utf8PathBuf::from));

        sync.agreed = sync.stage()?;
        let commit =
            sync.ask(&["commit-tree", "-m", "The files at the start", &sync.agreed], b"")?;
        sync.ask(&["update-ref", "HEAD", &commit], b"")?;
        let bundle = sync.outgoing(&["bundle", "create", "-", "HEAD", "refs/heads/main"])?;
        Ok((sync, bundle))
    }

    pub fn update(&self) -> Result<Update, Fault> {
        let (from, to) = (self.agreed.clone(), self.stage()?);
        let patch = self.outgoing(&["diff-tree", "-p", "--text", "--full-index", &from, &to])?;
        Ok(Update { from, to, patch })
    }

    /// Applies what a command changed after `update`, and returns the paths that were left out.
    ///
    /// The patch only ever meets an index, which admits no path outside the tree or in `.git`. A
    /// checkout then writes the files, and that never follows a link.
    pub fn accept(&mut self, update: &Update, patch: &[u8]) -> Result<Vec<String>, Fault> {
        self.agreed.clone_from(&update.to);
        if patch.is_empty() {
            return Ok(Vec::new());
        } else if patch.len() as u64 > MOST_CHANGED {
            return Err(Fault::TooMuchChanged(MOST_CHANGED >> 20));
        }
        let mut lines = patch.split(|byte| *byte == b'\n');
        if lines.any(|line| AMPLIFYING.iter().any(|header| line.starts_with(header))) {
            return Err(Fault::BadPatch("it is not a plain patch".into()));
        }
        let refused = |fault| match fault {
            Fault::Local(cause) => Fault::BadPatch(cause),
            other => other,
        };
        let apply = ["apply", "--cached", "--whitespace=nowarn"];
        let theirs = self.edited(&update.to, &apply, patch).map_err(refused)?;

        let (mut left_out, mut undo) = (Vec::new(), String::new());
        let changes = self.list(&["diff-tree", "-r", "-z", &update.to, &theirs])?;
        for [change, path] in changes.as_chunks().0 {
            let fields: Vec<_> = change.trim_start_matches(':').split(' ').collect();
            let [old_mode, new_mode, old_id, ..] = fields[..] else { continue };
            if new_mode == SUBMODULE || !self.withheld.may_change(path) {
                undo += &format!("{old_mode} {old_id}\t{}\0", exact(path).map_err(refused)?);
                left_out.push(path.clone());
            }
        }
        let ours = match left_out.is_empty() {
            true => theirs.clone(),
            false => {
                self.edited(&theirs, &["update-index", "-z", "--index-info"], undo.as_bytes())?
            }
        };
        self.ask(&["read-tree", "-m", "-u", &update.to, &ours], b"").map_err(refused)?;
        self.agreed = theirs;
        Ok(left_out)
    }

    /// The tree of the files as they are now.
    fn stage(&self) -> Result<String, Fault> {
        let mut pathspecs = String::from(".\0");
        for path in self.untracked()?.iter().filter(|path| self.withheld.stays_here(path)) {
            pathspecs += &format!(":(exclude,literal){}\0", exact(path)?);
        }
        let add = ["add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"];
        self.ask(&add, pathspecs.as_bytes())?;
        self.ask(&["write-tree"], b"")
    }

    /// Git enters a repository inside ours only if the index has something there.
    fn untracked(&self) -> Result<Vec<String>, Fault> {
        for _ in 0..MOST_NESTED {
            let paths = self.list(&["ls-files", "-z", "--others", "--exclude-standard"])?;
            let inner = paths.iter().filter(|path| path.ends_with('/'));
            let inner: Vec<_> = inner.map(|folder| format!("{folder}.baba-placeholder")).collect();
            if inner.is_empty() {
                return Ok(paths);
            }
            self.announce(&inner)?;
        }
        Err(Fault::Local(format!("repositories are nested more than {MOST_NESTED} deep")))
    }

    /// Enters these as empty files. Staging then fills them in, or drops them.
    fn announce(&self, paths: &[String]) -> Result<(), Fault> {
        let empty = self.ask(&["hash-object", "-w", "--stdin"], b"")?;
        let entries: Vec<_> =
            paths.iter().map(|path| format!("100644 {empty}\t{path}\0")).collect();
        self.ask(&["update-index", "-z", "--index-info"], entries.concat().as_bytes()).map(drop)
    }

    /// What `tree` becomes by a command that changes an index.
    fn edited(&self, tree: &str, args: &[&str], input: &[u8]) -> Result<String, Fault> {
        let aside = |args: &[&str], input| {
            let index = self.folder.path().join("aside");
            text(self.git(args).env("GIT_INDEX_FILE", index), input)
        };
        aside(&["read-tree", tree], b"")?;
        aside(args, input)?;
        aside(&["write-tree"], b"")
    }

    fn outgoing(&self, args: &[&str]) -> Result<Vec<u8>, Fault> {
        output(&mut self.git(args), b"")
    }

    fn ask(&self, args: &[&str], input: &[u8]) -> Result<String, Fault> {
        text(&mut self.git(args), input)
    }

    fn list(&self, args: &[&str]) -> Result<Vec<String>, Fault> {
        Ok(self.ask(args, b"")?.split_terminator('\0').map(str::to_owned).collect())
    }

    /// With none of the user's settings, so no hook, filter or monitor runs.
    fn git(&self, args: &[&str]) -> Command {
        let mut command = Command::new("git");
        let passed = ["PATH", "SystemRoot"].map(|name| Some((name, std::env::var_os(name)?)));
        command.env_clear().envs(passed.into_iter().flatten()).current_dir(&self.workdir);
        command.env("GIT_DIR", self.folder.path()).env("GIT_WORK_TREE", &self.workdir);
        command.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_DEFAULT_HASH", "sha1");
        for setting in ["user.name=baba", "user.email=baba@localhost", "core.protectHFS=true"] {
            command.args(["-c", setting]);
        }
        // Ctrl-C must not cut a checkout short.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.args(args);
        command
    }
}

/// A name that was not UTF-8 cannot be given back to git, which would then not hold the file back.
fn exact(path: &str) -> Result<&str, Fault> {
    match path.contains(char::REPLACEMENT_CHARACTER) {
        true => Err(Fault::Local(format!("the name of {path:?} is not UTF-8"))),
        false => Ok(path),
    }
}

fn text(command: &mut Command, input: &[u8]) -> Result<String, Fault> {
    Ok(String::from_utf8_lossy(&output(command, input)?).trim_end_matches('\n').to_owned())
}

fn output(command: &mut Command, input: &[u8]) -> Result<Vec<u8>, Fault> {
    let (mut stdin, mut stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input).and_then(|()| stdin.rewind())?;
    let mut child =
        command.stdin(stdin).stdout(Stdio::piped()).stderr(stderr.try_clone()?).spawn()?;
    let mut bytes = Vec::new();
    let read = child.stdout.take().map(|pipe| pipe.take(MOST_SENT + 1).read_to_end(&mut bytes));
    let status = child.wait()?;
    read.transpose()?;
    if bytes.len() as u64 > MOST_SENT {
        return Err(Fault::TooMuchToSend(MOST_SENT >> 20));
    } else if status.success() {
        return Ok(bytes);
    }
    let mut said = Vec::new();
    stderr.rewind().and_then(|()| stderr.take(4096).read_to_end(&mut said))?;
    Err(Fault::Local(excerpt(&String::from_utf8_lossy(&said))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_without_git_keeps_its_hidden_ignored_and_protected_files() {
        let folder = tempfile::tempdir().unwrap();
        let root = Utf8PathBuf::try_from(folder.path().canonicalize().unwrap()).unwrap();
        let (workdir, private) = (root.join("work"), root.join("private"));
        for path in [workdir.join("a/hidden"), private.clone()] {
            fs::create_dir_all(path).unwrap();
        }
        for name in [".env", "a/hidden/file", "ignored", "open", "protected"] {
            fs::write(workdir.join(name), "old\n").unwrap();
        }
        fs::write(workdir.join(".gitignore"), "ignored\n").unwrap();
        let (hidden, protected) = (vec![workdir.join("a/hidden")], vec!["protected".into()]);
        let spec = Spec { workdir: workdir.clone(), private, hidden, protected, ..Spec::default() };
        let (mut trees, _) = Trees::begin(&spec).unwrap();

        fs::remove_file(workdir.join(".gitignore")).unwrap();
        let update = trees.update().unwrap();
        let sent = |tree| trees.list(&["ls-tree", "-r", "-z", "--name-only", tree]).unwrap();
        assert_eq!(sent(&update.from), [".gitignore", "open", "protected"]);
        assert_eq!(sent(&update.to), ["open", "protected"]);

        let changed = ["open", "protected"]
            .map(|name| format!("--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-old\n+new\n"));
        let made = ["a", "ignored"]
            .map(|name| format!("--- /dev/null\n+++ b/{name}\n@@ -0,0 +1 @@\n+new\n"));
        let left_out = trees.accept(&update, [changed, made].concat().concat().as_bytes()).unwrap();
        assert_eq!(left_out, ["a", "ignored", "protected"]);
        let now = ["open", "protected", "ignored", "a/hidden/file"]
            .map(|name| fs::read_to_string(workdir.join(name)).unwrap());
        assert_eq!(now, ["new\n", "old\n", "old\n", "old\n"]);
    }
}
