//! Which hooks there are: the user's own, and those that the repository gives Claude Code.

use std::collections::BTreeMap;
use std::time::Duration;

use baba_repo::settings::parse_json;
use baba_repo::{MAX_DOCUMENT_BYTES, git};
use camino::Utf8Path;
use regex::Regex;
use serde::Deserialize;

use super::{Hooks, Moment};
use crate::AgentError;
use crate::site::Host;

const EVENTS: [&str; 8] = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PreCompact",
    "Notification",
    "Stop",
    "SessionEnd",
];
const REPOSITORYS: &str = ".claude/settings.json";

pub(super) struct Hook {
    event: String,
    matcher: Option<Regex>,
    /// A tool, and what its call must be about.
    condition: Option<(String, Regex)>,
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
    r#if: Option<String>,
}

impl Hook {
    pub fn hears(&self, moment: &Moment<'_>) -> bool {
        let matches = |matcher: &Regex| {
            let names = moment.matched_by();
            names.is_empty() || names.iter().any(|name| matcher.is_match(name))
        };
        let holds = |(tool, about): &(String, Regex)| match moment {
            Moment::BeforeTool(call) | Moment::AfterTool { call, .. } => {
                moment.matched_by().contains(tool)
                    && about.is_match(&crate::dispatch::subject(call))
            }
            _ => false,
        };
        self.event.eq_ignore_ascii_case(moment.name())
            && self.condition.as_ref().is_none_or(holds)
            && self.matcher.as_ref().is_none_or(matches)
    }
}

impl Hooks {
    pub fn of_user(file: &Utf8Path) -> Result<Self, AgentError> {
        let found = hooks(crate::session::read_json(file)?, file.as_str(), true);
        if found.hooks.is_empty() && found.passed_over.is_empty() {
            return Err(AgentError::new(
                format!("{file} holds no hook"),
                "list them under \"hooks\", as in Claude Code's settings",
            ));
        }
        Ok(found)
    }

    /// As they are where the run starts, with the scripts that they call. The agent cannot change the list.
    pub fn add_repositorys(&mut self, host: &Host) -> Result<(), AgentError> {
        let read = if host.shadow.is_some() { git::working_copy } else { git::committed };
        if let Some(Ok(text)) = read(host.checkout(), REPOSITORYS, MAX_DOCUMENT_BYTES) {
            let found = hooks(parse_json(REPOSITORYS, &text)?, REPOSITORYS, false);
            self.passed_over.extend(found.passed_over);
            let mut theirs = found.hooks;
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

fn hooks(settings: Settings, file: &str, is_users_own: bool) -> Hooks {
    let (mut hooks, mut passed_over) = (Vec::new(), Vec::new());
    for (event, groups) in settings.hooks.into_iter().filter(|_| !settings.disable_all_hooks) {
        if is_users_own && !EVENTS.iter().any(|known| known.eq_ignore_ascii_case(&event)) {
            passed_over.push(format!("{file}: there is no event {event} here"));
        }
        for group in groups {
            let text = group.matcher.filter(|text| !matches!(text.trim(), "" | "*"));
            let Ok(matcher) = text.as_deref().map(matcher).transpose() else {
                passed_over.push(format!("{file}: a {event} hook is left out, since its matcher is no regex without look-around"));
                continue;
            };
            for Handler { command, args, timeout, r#if } in group.hooks {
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
                    condition: r#if.as_deref().and_then(condition),
                    command,
                    timeout,
                    is_users_own,
                });
            }
        }
    }
    Hooks { hooks, passed_over, asks_nothing: false }
}

/// Plain names stand for whole names, and anything else is a pattern.
fn matcher(text: &str) -> Result<Regex, regex::Error> {
    if !text.chars().all(|c| c.is_ascii_alphanumeric() || "_-|, ".contains(c)) {
        return Regex::new(text);
    }
    Regex::new(&format!(
        "^(?:{})$",
        text.split(['|', ',']).map(str::trim).collect::<Vec<_>>().join("|")
    ))
}

/// A rule such as `Bash(git push *)`. It fits the start of any command in a list, or the end of a path.
fn condition(rule: &str) -> Option<(String, Regex)> {
    let (tool, glob) =
        rule.trim().trim_end_matches(')').split_once('(').unwrap_or((rule.trim(), "*"));
    let glob =
        glob.trim_start_matches("./").replace(":*", "*").replace(" *", "*").replace("**/", "*");
    let parts: Vec<_> = glob.split('*').map(regex::escape).collect();
    let pattern = format!(r"(?s)(?:^|[;&|(\n/]) *{}(?:$| *[;&|)\n])", parts.join(".*"));
    Some((tool.to_owned(), Regex::new(&pattern).ok()?))
}

/// One word, in which only the project's folder is filled in.
fn quoted(word: &str) -> String {
    let parts = word
        .split("${CLAUDE_PROJECT_DIR}")
        .map(|part| format!("'{}'", part.replace('\'', r"'\''")));
    parts.collect::<Vec<_>>().join("\"$CLAUDE_PROJECT_DIR\"")
}
