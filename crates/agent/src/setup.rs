//! The one command that has the network: it installs a worktree's dependencies.

use std::collections::BTreeMap;
use std::time::Duration;

use baba_harness::{Depth, Survey};
use baba_repo::settings::Job;
use baba_repo::{Approvals, Snapshot};
use baba_sandbox::Ending;
use serde::Deserialize;

use crate::error::at;
use crate::event::Events;
use crate::site::{Host, Site};
use crate::{AgentError, Answer, Question, Setup};

const DEVCONTAINERS: [&str; 2] = [".devcontainer/devcontainer.json", ".devcontainer.json"];
const LIMIT: Duration = Duration::from_secs(1800);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Devcontainer {
    on_create_command: Option<Step>,
    update_content_command: Option<Step>,
    post_create_command: Option<Step>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a command")]
enum Step {
    Line(String),
    Words(Vec<String>),
    Named(BTreeMap<String, Step>),
}

impl Step {
    fn lines(self) -> Vec<String> {
        match self {
            Self::Line(line) => vec![line],
            Self::Words(words) => vec![
                words.iter().map(|word| baba_profile::quote(word)).collect::<Vec<_>>().join(" "),
            ],
            Self::Named(steps) => steps.into_values().flat_map(Self::lines).collect(),
        }
    }
}

fn of_devcontainer(host: &Host) -> Result<Option<String>, AgentError> {
    let snapshot = Snapshot::of_files(host.checkout(), &[], &DEVCONTAINERS)?;
    let Some((file, text)) =
        DEVCONTAINERS.iter().find_map(|file| Some((file, snapshot.read(file).ok()?)))
    else {
        return Ok(None);
    };
    let found: Devcontainer = baba_repo::settings::parse_json(file, &text)?;
    let steps = [found.on_create_command, found.update_content_command, found.post_create_command];
    let mut lines: Vec<_> = steps.into_iter().flatten().flat_map(Step::lines).collect();
    lines.retain(|line| !line.trim().is_empty());
    let command = match &lines[..] {
        [] => return Ok(None),
        [only] => only.clone(),
        _ => lines.iter().map(|line| format!("({line}\n)")).collect::<Vec<_>>().join(" && "),
    };
    Ok(Some(command.replace("${containerWorkspaceFolder}", "${PWD}")))
}

/// A repository cannot give itself the network, so its own command needs a flag or an approval.
pub(crate) fn choose(
    wanted: Option<&Setup>,
    host: &Host,
    events: &Events<'_>,
    may_ask: bool,
) -> Result<Option<String>, AgentError> {
    match wanted {
        Some(Setup::Command(command)) => {
            Ok(Some(command.clone()).filter(|command| !command.trim().is_empty()))
        }
        Some(Setup::Detected) => {
            let command = match of_devcontainer(host)? {
                Some(command) => Some(command),
                None => {
                    let snapshot = host.walk(host.checkout())?;
                    let profile =
                        Survey::of(&snapshot, &host.workspace.settings, Depth::Stack).profile;
                    profile.command(Job::Install).map(str::to_owned)
                }
            };
            let none = || {
                AgentError::new(
                    "this repository has no devcontainer or install command",
                    "name one: --setup=COMMAND",
                )
            };
            command.map(Some).ok_or_else(none)
        }
        None => {
            let Some(command) = of_devcontainer(host).ok().flatten() else { return Ok(None) };
            let approval = Setup::approval(&command);
            if Approvals::load(&host.home)?.covers(host.checkout(), &approval) {
                return Ok(Some(command));
            }
            let reason = "The devcontainer sets the project up with this. Run it in the sandbox, with the network?".into();
            let question =
                Question { subject: events.mask_tokens(&command), reason, offers_always: true };
            match may_ask.then(|| events.person.ask(&question)).flatten() {
                Some(Answer::Always) => {
                    Approvals::update(&host.home, host.checkout(), |all| all.extend([approval]))?
                }
                Some(Answer::Once) => {}
                Some(Answer::No) => return Ok(None),
                None => {
                    events.notice("the devcontainer's set-up command is not run; --setup runs it, with the network");
                    return Ok(None);
                }
            }
            Ok(Some(command))
        }
    }
}

impl Site<'_> {
    /// Once in a worktree, and on the files of `base`: nothing that the agent wrote gets the network.
    pub fn set_up(&self, base: &str, events: &Events<'_>) -> Result<(), AgentError> {
        let (done, git) = (self.plot.set_up_mark(), self.git());
        let Some(command) = self.setup.as_ref().filter(|_| !done.exists()) else { return Ok(()) };
        // In place there is no going back to those files, and what was installed is still there.
        if !self.bench.is_worktree()
            && git.content()? != git.ask(&["rev-parse", &format!("{base}^{{tree}}")])?
        {
            return Ok(());
        }
        let shown = events.mask_command(command);
        events.notice(format!("setting up, with the network: {shown}"));
        events.busy("Setting up");
        git.commit("Save the work before setting up")?;
        let is_ahead = git.head()? != base;
        let ran = self.plot.worktree.visit(is_ahead.then_some(base), || {
            self.bench
                .run(&baba_sandbox::Job { network: true, ..baba_sandbox::Job::new(command, LIMIT) })
        })??;
        match ran.ending {
            Ending::Exit(0) => {
                git.disown_changes()?;
                std::fs::write(&done, "").map_err(at(&done))
            }
            Ending::Cancelled => Err(AgentError::Cancelled),
            _ => {
                let output =
                    baba_tools::cut_to(events.mask(&baba_tools::agent::describe(&ran)), 300);
                Err(AgentError::new(
                    format!("the set-up command `{shown}` failed:\n{output}"),
                    "give another with --setup=COMMAND, or --setup= for none",
                ))
            }
        }
    }
}
