//! A throwaway copy of one commit. It has no history, so it cannot give away what came later.

use std::fs;
use std::time::Duration;

use baba_agent::{Confinement, at};
use baba_repo::git::{self, Pinned};
use baba_repo::{Snapshot, WalkOptions, home};
use baba_sandbox::{Ending, Job, Ran, Sandbox};
use baba_tools::ToolError;
use baba_tools::agent::{Layout, describe};
use camino::{Utf8Path, Utf8PathBuf};

use super::Lab;
use super::arm::Harness;
use super::files::is_harness;
use crate::Error;

const SETUP_LIMIT: Duration = Duration::from_secs(1800);

pub(super) struct Copy {
    dir: Utf8PathBuf,
    /// Ours, beside the files. The `.git` among them is for the commands, and is never believed.
    pub git: Pinned,
    /// The id of the files that it starts with.
    pub base: String,
    /// The checkout that it is from.
    pub origin: Utf8PathBuf,
    /// Tells `baba doctor clean` that the folder is in use.
    _lock: Option<fs::File>,
}

/// Why one task cannot be had, while the others may.
pub(super) type Unfit = String;

impl Drop for Copy {
    fn drop(&mut self) {
        let _ = git::remove_if_there(self.dir.as_ref());
    }
}

impl Copy {
    pub fn new(
        lab: &Lab<'_>,
        source: &Pinned,
        commit: &str,
        harness: Harness,
    ) -> Result<Self, Error> {
        let all = lab.home.cache.join("copies");
        let made = home::create_private(&all).and_then(|()| {
            tempfile::Builder::new().prefix("task-").tempdir_in(all.canonicalize()?)
        });
        let made = made.map_err(at(&all))?;
        let dir = Snapshot::locate(Utf8Path::from_path(made.path()).unwrap_or(&all))?;
        let _lock = fs::File::open(&dir).ok().filter(|dir| dir.lock_shared().is_ok());
        let root = dir.join("repository");
        fs::create_dir(&root).map_err(at(&root))?;
        let git = source.excerpt(commit, &root, &dir.join("git"))?;
        drop(made.keep());
        let mut copy =
            Self { dir, git, base: String::new(), origin: source.tree().to_owned(), _lock };

        let harness = if harness == Harness::Current && copy.origin != lab.root() {
            Harness::Commit
        } else {
            harness
        };
        let mut dropped = copy.git.ask_list(&["ls-files", "-z"])?;
        let is_secret = |file: &str| lab.workspace.policy.withholds(file, &lab.workspace.place);
        dropped.retain(|file| is_secret(file) || harness != Harness::Commit && is_harness(file));
        for file in dropped.iter().map(|file| root.join(file)) {
            git::remove_if_there(file.as_ref()).map_err(at(&file))?;
        }
        copy.git.update_index(&["--force-remove"], &dropped)?;
        if harness == Harness::Current {
            copy.git.update_index(&["--add", "--replace"], &copy.bring_harness(&is_secret)?)?;
        }
        copy.base = copy.git.ask(&["write-tree"])?;
        copy.git.excerpt(&copy.base, &root, &root.join(".git"))?;
        Ok(copy)
    }

    /// As the checkout has it now, committed or not.
    fn bring_harness(&self, is_secret: &dyn Fn(&str) -> bool) -> Result<Vec<String>, Error> {
        let checkout = Snapshot::walk(&self.origin, &WalkOptions::default())?;
        let mut brought = Vec::new();
        for file in checkout
            .files()
            .map(|file| &file.path)
            .filter(|file| is_harness(file) && !is_secret(file))
        {
            let to = self.root().join(file);
            let folder = to.parent().unwrap_or(self.root());
            let is_linked =
                to.ancestors().take_while(|part| *part != self.root()).any(Utf8Path::is_symlink);
            // A guide to a folder that is yet to come would tell of the future.
            if !is_linked && (file.starts_with('.') || folder.is_dir()) {
                fs::create_dir_all(folder)
                    .and_then(|()| fs::copy(self.origin.join(file), &to))
                    .map_err(at(&to))?;
                brought.push(file.clone());
            }
        }
        Ok(brought)
    }

    pub fn root(&self) -> &Utf8Path {
        self.git.tree()
    }

    /// A sandbox around it, with the dependencies: those that `setup` installs, or else the checkout's.
    pub fn equip(
        &mut self,
        lab: &Lab<'_>,
        wanted: Option<Confinement>,
        setup: Option<&str>,
        readable: &[Utf8PathBuf],
    ) -> Result<Result<Sandbox, Unfit>, Error> {
        let mut spec = Layout::spec(
            self.root(),
            &self.dir.join("private"),
            &lab.workspace.user.agent,
            Some(lab.home),
        );
        spec.wanted = wanted;
        spec.readable.extend_from_slice(readable);
        spec.hidden.extend(
            [self.origin.clone(), lab.root().to_owned()].into_iter().chain(lab.tasks_file.clone()),
        );
        let lends = setup.is_none() && !wanted.is_some_and(Confinement::is_remote);
        let files = Snapshot::walk(self.root(), &WalkOptions::default())?;
        let apart = baba_agent::furnish(
            &files,
            &lab.workspace.settings,
            lends.then_some(&self.origin),
            &mut spec,
        );
        let excluded = self.root().join(".git/info/exclude");
        fs::write(&excluded, apart.join("\n")).map_err(at(&excluded))?;
        self.git.keep_apart(apart);
        let sandbox = Sandbox::open(spec).map_err(ToolError::from)?;
        let Some(command) = setup else { return Ok(Ok(sandbox)) };
        let ran = lab.run_in(&sandbox, &Job { network: true, ..Job::new(command, SETUP_LIMIT) })?;
        if ran.ending != Ending::Exit(0) {
            return Ok(Err(format!("its set-up failed: {}", last_words(&describe(&ran)))));
        }
        let made = self.git.ask_list(&[
            "ls-files",
            "-z",
            "--others",
            "--directory",
            "--exclude-standard",
        ])?;
        self.git.keep_apart(made.iter().map(|path| baba_agent::pattern(path)));
        Ok(Ok(sandbox))
    }
}

impl Lab<'_> {
    pub(super) fn run_in(&self, sandbox: &Sandbox, job: &Job<'_>) -> Result<Ran, Error> {
        let ran = sandbox.run(job, self.cancel).map_err(ToolError::from)?;
        if ran.ending == Ending::Cancelled { Err(Error::Cancelled) } else { Ok(ran) }
    }
}

/// The end of an output, on one masked line.
pub(super) fn last_words(output: &str) -> String {
    let mut lines: Vec<_> = output
        .lines()
        .map(str::trim)
        .rev()
        .filter(|line| line.contains(char::is_alphabetic))
        .take(3)
        .collect();
    lines.reverse();
    baba_gates::mask_prose(&lines.join(" / ")).chars().take(300).collect()
}
