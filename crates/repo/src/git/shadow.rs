//! A repository of ours for a folder that knows nothing of it, and the patches that go in and out.

use std::process::Stdio;

use camino::Utf8Path;

use super::changes::{decode, read_blobs};
use super::pinned::{NOBODY, input, unsteered};
use super::{Changed, GitError, Pinned, bytes, git, output};

/// The bytes go in and come out as they are, whatever the user's settings and the attributes say.
const VERBATIM: &str = "* -text -eol -filter -ident -working-tree-encoding\n";

impl Pinned {
    /// Opens the repository at `git_dir`, or makes it, with an empty commit. `apart` are the
    /// untracked paths that are never committed, in `.gitignore` syntax.
    pub fn shadow(
        tree: &Utf8Path,
        git_dir: &Utf8Path,
        apart: Vec<String>,
    ) -> Result<Self, GitError> {
        Self::shadow_in("sha1", tree, git_dir, apart)
    }

    fn shadow_in(
        format: &str,
        tree: &Utf8Path,
        git_dir: &Utf8Path,
        apart: Vec<String>,
    ) -> Result<Self, GitError> {
        crate::home::create_private(&git_dir.join("info"))?;
        let mut init = unsteered(git(git_dir));
        init.args(["init", "--quiet", "--bare", "--template=", "--initial-branch=main"]);
        output(init.arg(format!("--object-format={format}")))?;
        std::fs::write(git_dir.join("info/attributes"), VERBATIM)?;
        let mut shadow = Self::at(git_dir.canonicalize_utf8()?, tree.to_owned());
        shadow.apart = apart;
        shadow.ask(&["config", "core.bare", "false"])?;
        if shadow.head().is_err() {
            shadow.start_from(&shadow.ask(&["write-tree"])?)?;
        }
        Ok(shadow)
    }

    /// A shadow of the empty folder `tree`, filled with one commit's files. It has none of the
    /// history of this repository, nor any other of its objects.
    pub fn excerpt(
        &self,
        commit: &str,
        tree: &Utf8Path,
        git_dir: &Utf8Path,
    ) -> Result<Self, GitError> {
        let files =
            self.ask(&["rev-parse", "--verify", "--end-of-options", &format!("{commit}^{{tree}}")]);
        let files = files.map_err(|_| GitError::UnknownRevision(commit.to_owned()))?;
        let format = self.ask(&["rev-parse", "--show-object-format"])?;
        let copy = Self::shadow_in(&format, tree, git_dir, Vec::new())?;
        let mut pack = super::scratch_file()?;
        let mut packing = self.command();
        packing.args(["pack-objects", "--quiet", "--revs", "--stdout", "--window=0"]);
        bytes(packing.stdin(input(format!("{files}\n").as_bytes())?).stdout(pack.try_clone()?))?;
        std::io::Seek::rewind(&mut pack)?;
        bytes(copy.command().args(["index-pack", "--stdin"]).stdin(pack))?;
        copy.start_from(&files)?;
        copy.lay_out(&files).map(|()| copy)
    }

    /// Makes `tree` the one commit that there is.
    pub fn start_from(&self, tree: &str) -> Result<(), GitError> {
        let write = ["commit-tree", "--no-gpg-sign", "-m", "Start", tree];
        let commit = self.ask(&[&NOBODY[..], &write].concat())?;
        self.ask(&["-c", "core.logAllRefUpdates=false", "update-ref", "HEAD", &commit]).map(drop)
    }

    /// Makes the tracked files those of `tree`, whatever has been done to them.
    pub fn lay_out(&self, tree: &str) -> Result<(), GitError> {
        self.ask(&["read-tree", "--reset", "-u", "--no-recurse-submodules", tree]).map(drop)
    }

    /// Brings one commit from `url`, without its history.
    pub fn fetch(&self, url: &str, commit: &str) -> Result<(), GitError> {
        let mut command = self.command();
        command.env("GIT_ALLOW_PROTOCOL", "https:http:ssh:file").env("GIT_TERMINAL_PROMPT", "0");
        command.args(["fetch", "--quiet", "--depth=1", "--no-tags", "--no-auto-gc", "--", url]);
        output(command.arg(format!("{commit}:refs/tasks/{commit}"))).map(drop)
    }

    pub fn keep_apart(&mut self, patterns: impl IntoIterator<Item = String>) {
        self.apart.extend(patterns);
    }

    /// The paths that differ between two commits or trees.
    pub fn differing(&self, from: &str, to: &str) -> Result<Vec<String>, GitError> {
        self.ask_list(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to])
    }

    /// A patch that `git apply` takes, of the paths that are `wanted`.
    pub fn exact_patch(
        &self,
        from: &str,
        to: &str,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<u8>, GitError> {
        let mut files = self.differing(from, to)?;
        files.retain(|file| wanted(file));
        let mut patch = Vec::new();
        for some in files.chunks(500) {
            let mut command = self.command();
            command.args([
                "diff-tree",
                "-p",
                "--binary",
                "--no-renames",
                "--no-ext-diff",
                "--no-textconv",
            ]);
            patch.extend(bytes(command.args([from, to, "--"]).args(some))?);
        }
        Ok(patch)
    }

    /// One commit with its message, as `git am` takes it.
    pub fn mail(&self, commit: &str) -> Result<Vec<u8>, GitError> {
        let mut command = self.command();
        command.args(["diff-tree", "--pretty=email", "-p", "--binary", "--no-ext-diff"]);
        bytes(command.args(["--no-textconv", commit]))
    }

    /// The id of `tree` with the `patch` applied. No file is touched.
    pub fn patched(&self, tree: &str, patch: &[u8]) -> Result<String, GitError> {
        let scratch = tempfile::tempdir()?;
        let git = |args: &[&str], stdin: Stdio| {
            let index = scratch.path().join("index");
            output(self.command().env("GIT_INDEX_FILE", index).args(args).stdin(stdin))
        };
        git(&["read-tree", tree], Stdio::null())?;
        if !patch.trim_ascii().is_empty() {
            git(&["apply", "--cached", "--whitespace=nowarn"], input(patch)?.into())?;
        }
        Ok(git(&["write-tree"], Stdio::null())?.trim().to_owned())
    }

    /// The text of each regular file that differs between two commits or trees.
    pub fn edits(&self, from: &str, to: &str, limit: u64) -> Result<Vec<Changed>, GitError> {
        let rows = self.ask_list(&["diff-tree", "-r", "-z", "--raw", "--no-renames", from, to])?;
        let edit = |[record, path]: &[String; 2]| {
            let fields: Vec<_> =
                record.trim_start_matches(':').split(' ').map(str::to_owned).collect();
            let side = |at: usize| {
                let id = fields.get(at + 2).filter(|_| fields[at].starts_with("100"));
                read_blobs(&self.git_dir, id.into_iter(), limit)
                    .map(|mut blobs| blobs.pop().map(decode))
            };
            Ok(Changed { path: path.clone(), before: side(0)?, after: side(1)? })
        };
        rows.as_chunks().0.iter().map(edit).collect()
    }
}
