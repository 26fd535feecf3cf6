//! Any other agent. It has the network and its keys, and sees no more of the files than ours does.

use std::time::Duration;

use baba_repo::git;
use baba_sandbox::{Ending, Job, Sandbox};
use baba_tools::agent::describe;
use camino::{Utf8Path, Utf8PathBuf};

use super::{Order, Solution};
use crate::Error;
use crate::eval::copy::{Copy, Unfit, last_words};
use crate::eval::files::is_harness;
use crate::outside::{self, Spent, mask};

const KEY_ENDINGS: [&str; 5] =
    ["_API_KEY", "_AUTH_TOKEN", "_OAUTH_TOKEN", "_BASE_URL", "_API_BASE"];
const NOT_A_MODELS: [&str; 3] = ["E2B_", "DAYTONA_", "LANGFUSE_"];
const MAX_RECORD_BYTES: u64 = 256 << 20;

pub(super) fn solve(order: &Order<'_>, copy: Copy, template: &str) -> Result<Solution, Error> {
    let guest = match Guest::admit(order, copy, template)? {
        Ok(guest) => guest,
        Err(unfit) => return Ok(Solution::unfair(unfit)),
    };
    let (command, own) =
        outside::command(template, order.prompt, &order.arm.options, guest.sandbox.temp())?;
    let mut variables = outside::environment();
    variables.retain(|(name, _)| {
        KEY_ENDINGS.iter().any(|end| name.ends_with(end))
            && !NOT_A_MODELS.iter().any(|start| name.starts_with(start))
    });
    variables.extend(own);
    let mut solution = guest.work(&command, &variables)?;
    solution.spent = Spent::reported(guest.sandbox.temp()).unwrap_or_default();
    Ok(solution)
}

pub(super) struct Guest<'a> {
    order: &'a Order<'a>,
    sandbox: Sandbox,
    copy: Copy,
    /// The files after setting up.
    start: String,
}

impl<'a> Guest<'a> {
    /// Always on this machine, where its keys are.
    pub fn admit(
        order: &'a Order<'a>,
        mut copy: Copy,
        command: &str,
    ) -> Result<Result<Self, Unfit>, Error> {
        let lab = order.lab;
        let readable = programs(command, &[lab.root(), &copy.origin]);
        let sandbox =
            copy.equip(lab, lab.sandbox.filter(|it| !it.is_remote()), order.setup, &readable)?;
        let start = copy.git.content()?;
        Ok(sandbox.map(|sandbox| Self { order, sandbox, copy, start }))
    }

    pub fn hand(&self, name: &str, text: &str) -> Result<Utf8PathBuf, Error> {
        outside::hand(self.sandbox.temp(), name, text)
    }

    pub fn take(&self, name: &str) -> Option<String> {
        git::working_copy(self.sandbox.temp(), name, MAX_RECORD_BYTES)?.ok()
    }

    /// With the task on stdin.
    pub fn work(&self, command: &str, variables: &[(String, String)]) -> Result<Solution, Error> {
        let Order { lab, arm, prompt, .. } = *self.order;
        let pairs: Vec<_> = variables.iter().map(|(name, value)| (&**name, &**value)).collect();
        let limit = Duration::from_secs(arm.seconds);
        let job = Job {
            network: true,
            stdin: Some(prompt.as_bytes()),
            variables: &pairs,
            ..Job::new(command, limit)
        };
        let ran = self.sandbox.run(&job, lab.cancel).map_err(baba_tools::ToolError::from)?;
        let record = mask(&describe(&ran), variables);
        let patch = self
            .copy
            .git
            .exact_patch(&self.start, &self.copy.git.content()?, |file| !is_harness(file))?;
        let status = match ran.ending {
            Ending::Exit(126 | 127) if patch.is_empty() => {
                let remedy = "put it on PATH, or give its absolute path outside the repository; `agent.readable` shows the sandbox more";
                return Err(Error::new(
                    format!("the agent did not start: {}", last_words(&record)),
                    remedy,
                ));
            }
            Ending::Cancelled => Err("it was cancelled".into()),
            Ending::Exit(0) => Ok("done".into()),
            Ending::Timeout => Ok("timeout".into()),
            Ending::Exit(_) | Ending::Signal(_) => Ok("failed".into()),
        };
        Ok(Solution { status, patch, spent: Spent::default(), record, record_ending: "log" })
    }
}

/// The files that `command` names, each with its Python environment. The repositories hold the answers.
fn programs(command: &str, repositories: &[&Utf8Path]) -> Vec<Utf8PathBuf> {
    let words = shlex::split(command).unwrap_or_default();
    let on_path = words.first().and_then(|word| which::which_global(word).ok());
    let named = words.iter().map(|word| Utf8PathBuf::from(word.trim_end_matches(';')));
    let mut readable = Vec::new();
    for file in named
        .chain(on_path.and_then(|file| file.try_into().ok()))
        .filter(|file| file.is_absolute() && file.is_file())
    {
        let real = file.canonicalize_utf8().unwrap_or_else(|_| file.clone());
        let environments = [&file, &real].into_iter().filter_map(|file| file.parent()?.parent());
        for environment in environments.filter(|folder| folder.join("pyvenv.cfg").exists()) {
            let python = environment.join("bin/python").canonicalize_utf8().ok();
            readable.extend(
                python
                    .as_ref()
                    .and_then(|python| python.parent()?.parent())
                    .filter(|prefix| prefix.parent().is_some())
                    .map(Utf8Path::to_owned),
            );
            readable.push(environment.to_owned());
        }
        if !repositories.iter().any(|root| real.starts_with(root)) {
            readable.extend([file, real]);
        }
    }
    readable
}
