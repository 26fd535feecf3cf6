//! Where a task's files come from, and the commands that go with it.

use baba_agent::{Setup, at};
use baba_repo::git::Pinned;
use baba_repo::{Approvals, home};
use camino::Utf8Path;

use super::{Lab, Task, swe};
use crate::Error;

const GITHUB: &str = "https://github.com";

impl Lab<'_> {
    pub(super) fn root(&self) -> &Utf8Path {
        &self.workspace.place.root
    }

    /// A repository that has the task's base commit: this one, a clone in `--repos`, or a fetched one.
    pub(super) fn source(&self, task: &Task) -> Result<Pinned, Error> {
        let has_base = |git: &Pinned| git.ask(&["cat-file", "-e", &task.base_commit]).is_ok();
        let is_plain = |name: &&str| {
            !name.starts_with('.')
                && !name.is_empty()
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let named =
            task.repo.split_once('/').filter(|(owner, name)| [*owner, name].iter().all(is_plain));
        let place = self.repositories.as_deref().unwrap_or(GITHUB).trim_end_matches('/');
        let is_address = place.contains("://");
        let clones = named
            .map(|(owner, name)| [format!("{owner}__{name}"), task.repo.clone(), name.to_owned()]);
        let clones = clones
            .into_iter()
            .flatten()
            .chain([task.repo.clone()].into_iter().filter(|name| is_plain(&&**name)));
        let clones = clones.filter(|_| !is_address).map(|name| Utf8Path::new(place).join(name));
        let mut folders = [self.root().to_owned()].into_iter().chain(clones);
        if let Some(found) = folders.find_map(|folder| Pinned::of(&folder).ok().filter(has_base)) {
            return Ok(found);
        }
        let missing = |cause: &str| {
            let cause = format!(
                "the commit {:.12} of the task {} is not here{cause}",
                task.base_commit, task.id
            );
            Error::new(
                cause,
                "fetch it (`git fetch --unshallow`), or name a folder of clones with --repos",
            )
        };
        let (owner, name) =
            named.filter(|_| is_address && !task.is_mined()).ok_or_else(|| missing(""))?;
        let dir = self.home.cache.join("repositories").join(format!("{owner}__{name}"));
        let _lock = home::lock(&dir).map_err(at(&dir))?;
        home::create_private(&dir.join("empty")).map_err(at(&dir))?;
        let git = Pinned::shadow(&dir.join("empty"), &dir.join("git"), Vec::new())?;
        if !has_base(&git) {
            (self.tell)(&format!("fetching {}", task.repo));
            git.fetch(&format!("{place}/{}", task.repo), &task.base_commit)
                .map_err(|error| missing(&format!(", and {error}")))?;
        }
        Ok(git)
    }

    /// A task set may come from anyone, so its own command gets the network only with the user's leave.
    pub(super) fn setup_of(&self, task: &Task) -> Result<Option<String>, Error> {
        let own = task.setup_command.clone();
        let command = match (&self.setup, own) {
            (Some(Setup::Command(command)), _) => Some(command.clone()),
            (Some(Setup::Detected), own) => {
                own.or_else(|| (!task.is_mined()).then(|| swe::SETUP.into()))
            }
            (None, Some(own))
                if !Approvals::load(self.home)?.covers(self.root(), &Setup::approval(&own)) =>
            {
                let cause = format!(
                    "the task {} is set up by `{own}`, which would have the network",
                    task.id
                );
                return Err(Error::new(cause, "give --setup to allow that"));
            }
            (None, own) => own,
        };
        Ok(command.filter(|command| !command.trim().is_empty()))
    }
}
