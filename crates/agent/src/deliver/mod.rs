//! Takes a finished branch to its forge.

mod description;

use std::collections::HashSet;

use baba_forge::{Destination, ForgeError, NewPull, Pulls, Servers};
use baba_repo::git::Pinned;

use crate::AgentError;
use crate::agent::{Agent, Halt};
use crate::site::Host;

const MOST_PATCH_BYTES: u64 = 4 << 20;

pub(crate) struct Delivery {
    destination: Destination,
}

impl Delivery {
    /// `None` unless the user has credentials for the server that the branch's remote is on.
    pub fn find(host: &Host, branch: Option<&str>) -> Result<Option<Self>, AgentError> {
        let upstream = branch.and_then(|name| {
            host.git.ask(&["config", "--get", &format!("branch.{name}.remote")]).ok()
        });
        let url = |remote: String| {
            host.git.ask(&["config", "--get", &format!("remote.{remote}.url")]).ok()
        };
        let Some(url) = upstream.and_then(url).or_else(|| url("origin".into())) else {
            return Ok(None);
        };
        let own = &host.workspace.user.board;
        let servers =
            Servers { github: own.github_url.as_deref(), gitea: own.gitea_url.as_deref() };
        let found = Destination::find(&url, servers, &|name| std::env::var(name).ok());
        let found = found.map_err(|error| AgentError::new(error, "correct it, or give --no-pr"))?;
        Ok(found.map(|destination| Self { destination }))
    }

    fn failed(&self) -> impl Fn(ForgeError) -> AgentError {
        |error| AgentError::new(&error, error.pull_remedy(self.destination.kind()))
    }

    fn push(&self, git: &Pinned, branch: &str) -> Result<Pulls, AgentError> {
        let pulls = self.destination.sign_in().map_err(self.failed())?;
        let pushed = git.push(pulls.push_url(), branch, Some(&pulls.push_header()));
        let remedy = "check that the credentials may write the repository's contents";
        pushed.map_err(|error| AgentError::new(format!("the push failed: {error}"), remedy))?;
        Ok(pulls)
    }
}

impl Agent<'_> {
    /// The pull request's address, unless there is no forge or the user does not want it.
    pub fn deliver(&mut self) -> Result<Option<String>, Halt> {
        let (git, report) = (self.site.git(), self.state().report.clone());
        let files = git.stats(&self.state().origin.commit, "HEAD")?;
        let Some(delivery) = self.delivery.filter(|_| !files.is_empty()) else { return Ok(None) };
        self.refuse_secrets(true)?;
        if !self.may_push(delivery, " and open a pull request")? {
            return Ok(None);
        }
        self.events.busy("Opening the pull request");
        let branch = report.branch_name();
        let mut pulls = delivery.push(git, &branch)?;
        let base = match &self.state().origin.branch {
            Some(own) if pulls.has_branch(own).map_err(delivery.failed())? => own.clone(),
            _ => pulls.default_branch().map_err(delivery.failed())?,
        };
        let body = self.events.mask_tokens(&description::render(&report, &files));
        let pull = NewPull { title: &report.title(), body: &body, head: &branch, base: &base };
        Ok(Some(pulls.open(&pull).map_err(delivery.failed())?))
    }

    /// The `git` tool's push. It goes by the same checks and credentials as the last one.
    pub fn push_for_model(&mut self) -> Result<Result<String, String>, Halt> {
        const STAYS: &str = "Your work stays on the local branch, where the user will find it.";
        let Some(delivery) = self.delivery else {
            return Ok(Err(format!("This run does not push. {STAYS}")));
        };
        let branch = self.state().report.branch_name();
        let pushed =
            self.refuse_secrets(false).and_then(|()| match self.may_push(delivery, "")? {
                true => Ok(delivery.push(self.site.git(), &branch).map(drop)?),
                false => Err(Halt::Failed("The user did not allow it".into())),
            });
        match pushed {
            Ok(()) => Ok(Ok(format!("Pushed {branch}."))),
            Err(Halt::Failed(cause)) => Ok(Err(format!("{cause}. {STAYS}"))),
            Err(halt) => Err(halt),
        }
    }

    fn may_push(&mut self, delivery: &Delivery, and_more: &str) -> Result<bool, Halt> {
        let (state, to) = (self.state(), &delivery.destination);
        let subject = format!(
            "Push {} to {} on {}{and_more}",
            state.report.branch_name(),
            to.repository(),
            to.kind().name()
        );
        let unpushed = self.site.git().ask(&[
            "rev-list",
            "--count",
            &state.origin.commit,
            "--not",
            "--remotes",
        ])?;
        let mut reason = "This publishes the branch.".to_owned();
        if unpushed != "0" {
            reason += &format!(
                " Commits of yours that it starts from, and that no remote has yet: {unpushed}."
            );
        }
        if to.url().is_exposed() {
            self.events.notice(format!(
                "{} is not encrypted, so others on the way can read the token",
                to.url()
            ));
        }
        self.may(None, &subject, &reason)
    }

    /// The gates see only the last state of the files, and a push publishes every commit.
    fn refuse_secrets(&self, is_gated: bool) -> Result<(), Halt> {
        let (git, start) = (self.site.git(), &self.state().origin.commit);
        let secrets = |from: &str, to: &str| {
            let patch = git.patch(from, to, MOST_PATCH_BYTES)?;
            let is_secret =
                |line: &&str| line.starts_with('+') && self.events.mask_tokens(line) != *line;
            Ok::<HashSet<String>, Halt>(
                patch.lines().filter(is_secret).map(str::to_owned).collect(),
            )
        };
        let accepted =
            if is_gated { secrets(&self.state().report.base, "HEAD")? } else { HashSet::new() };
        for commit in git.ask(&["rev-list", "HEAD", "--not", start])?.lines() {
            if let Some(file) =
                git.filtered(&git.differing(&format!("{commit}^"), commit)?)?.first()
            {
                return Err(Halt::Failed(format!(
                    "commit {commit:.10} holds {file} without its git filter, so the branch was not pushed"
                )));
            }
            if !secrets(&format!("{commit}^"), commit)?.is_subset(&accepted) {
                return Err(Halt::Failed(format!(
                    "commit {commit:.10} holds a secret, so the branch was not pushed; squash it first"
                )));
            }
        }
        Ok(())
    }
}
