//! Which hooks there are: the user's own, and those that the repository gives Claude Code.

use std::collections::BTreeMap;
use std::time::Duration;

use baba_repo::Snapshot;
use baba_repo::settings::{FormatError, parse_json};
use camino::Utf8Path;
use regex::Regex;
use serde::Deserialize;

use super::{Hooks, Moment};
use crate::AgentError;

const REPOSITORYS: &str = ".claude/settings.json";

pub(super) struct Hook {
    event: String,
    matcher: Option<Regex>,
    pub command: String,
    pub timeout: Option<Duration>,
    /// It runs outside the sandbox, and can grant what the policy would ask about.
    pub is_users_own: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    hooks: BTreeMap<String, Vec<Group>>,
    disable_all_hooks: bool,
}

#[derive(Deserialize)]
struct Group {
    matcher: Option<String>,
    hooks: Vec<Handler>,
}

#[derive(Deserialize)]
struct Handler {
    /// The other kinds of handler call a model or a server, and have none.
    command: Option<String>,
    args: Option<Vec<String>>,
    timeout: Option<f64>,
}

impl Hook {
    pub fn hears(&self, moment: &Moment<'_>) -> bool {
        let matches = |matcher: &Regex| {
            let names = moment.matched_by();
            names.is_empty() || names.iter().any(|name| matcher.is_match(name))
        };
        self.event.eq_ignore_ascii_case(moment.name()) && self.matcher.as_ref().is_none_or(matches)
    }
}

impl Hooks {
    pub fn of_user(file: &Utf8Path) -> Result<Self, AgentError> {
        let hooks = hooks(crate::session::read_json(file)?, file.as_str(), true)?;
        if hooks.is_empty() {
            return Err(AgentError::new(
                format!("{file} holds no hook"),
                "list them under \"hooks\", as in Claude Code's settings",
            ));
        }
        Ok(Self { hooks, ..Self::default() })
    }

    /// From the checkout, where the agent cannot change the list.
    pub fn add_repositorys(&mut self, checkout: &Utf8Path) -> Result<(), AgentError> {
        if let Ok(text) = Snapshot::of_files(checkout, &[], &[REPOSITORYS])?.read(REPOSITORYS) {
            let mut theirs = hooks(parse_json(REPOSITORYS, &text)?, REPOSITORYS, false)?;
            // What those lines do for other agents is built into this one.
            theirs.retain(|hook| {
                !["baba hook ", "matryoshka hook ", "bbyg hook "]
                    .iter()
                    .any(|own| hook.command.contains(own))
            });
            self.hooks.extend(theirs);
        }
        Ok(())
    }
}

fn hooks(settings: Settings, file: &str, is_users_own: bool) -> Result<Vec<Hook>, FormatError> {
    let mut hooks = Vec::new();
    for (event, groups) in settings.hooks.into_iter().filter(|_| !settings.disable_all_hooks) {
        for group in groups {
            let matcher =
                group.matcher.filter(|text| !matches!(text.trim(), "" | "*")).map(|text| {
                    // Plain names stand for whole names, and anything else is a pattern.
                    let is_plain =
                        text.chars().all(|c| c.is_ascii_alphanumeric() || "_-|".contains(c));
                    let pattern = if is_plain { format!("^(?:{text})$") } else { text.clone() };
                    Regex::new(&pattern).map_err(|_| {
                        FormatError::of(file, format!("the matcher {text:?} is no regex"))
                    })
                });
            let matcher = matcher.transpose()?;
            for Handler { command, args, timeout } in group.hooks {
                let Some(mut command) = command else { continue };
                if let Some(args) = args {
                    command = [command]
                        .iter()
                        .chain(&args)
                        .map(|word| quoted(word))
                        .collect::<Vec<_>>()
                        .join(" ");
                }
                let timeout = timeout
                    .and_then(|seconds| Duration::try_from_secs_f64(seconds.min(3600.0)).ok());
                hooks.push(Hook {
                    event: event.clone(),
                    matcher: matcher.clone(),
                    command,
                    timeout,
                    is_users_own,
                });
            }
        }
    }
    Ok(hooks)
}

/// One word, in which only the project's folder is filled in.
fn quoted(word: &str) -> String {
    let parts = word
        .split("${CLAUDE_PROJECT_DIR}")
        .map(|part| format!("'{}'", part.replace('\'', r"'\''")));
    parts.collect::<Vec<_>>().join("\"$CLAUDE_PROJECT_DIR\"")
}
