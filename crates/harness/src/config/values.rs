//! The value that each setting has here, and where it comes from.

use baba_guard::Layer;
use baba_repo::Approvals;
use baba_repo::settings::{AgentSettings, FastGateSettings, FormatError};
use serde::Serialize;
use serde_json::Value;

use super::schema::{self, Key, Kind};
use crate::Workspace;

/// The settings that name a program to run.
const COMMANDS: [&str; 2] = ["hooks.lint", "hooks.check"];
/// The settings that name a host which gets the user's token.
pub(super) const SERVERS: [&str; 2] = ["board.github_url", "board.gitea_url"];

/// What the user must approve before a repository's `value` for `key` is used, if anything. A
/// server is approved for one key, and so for one token.
pub fn approval(key: &str, value: &str) -> Option<String> {
    let server = SERVERS.contains(&key).then(|| format!("{key} = {value}"));
    let needed = server.or_else(|| COMMANDS.contains(&key).then(|| value.to_owned()));
    needed.filter(|_| !value.trim().is_empty())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Default,
    User,
    Repository,
    /// The two files' lists hold together.
    Both,
}

impl Source {
    pub fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::User => "user",
            Self::Repository => "repository",
            Self::Both => "both",
        }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Setting {
    pub key: String,
    /// Null if it is not set and has no default.
    pub value: Value,
    pub source: Source,
    /// For a command or a server from the repository: whether this user has agreed to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approved: Option<bool>,
    pub description: String,
}

/// Every setting, in the order of the schema.
pub fn list(workspace: &Workspace) -> Result<Vec<Setting>, FormatError> {
    let approvals =
        workspace.place.home.as_ref().map(Approvals::load).transpose()?.unwrap_or_default();
    let user = serde_json::to_value(&workspace.user).unwrap_or_default();
    let repository = serde_json::to_value(&workspace.settings).unwrap_or_default();
    let mut unset = serde_json::to_value(baba_repo::Settings::default()).unwrap_or_default();
    unset["agent"] = serde_json::to_value(AgentSettings::default()).unwrap_or_default();
    unset["fast_gate"] = serde_json::to_value(FastGateSettings::default()).unwrap_or_default();

    let mut keys = schema::keys();
    let custom = workspace.user.guard.custom.iter().chain(&workspace.settings.guard.custom);
    for rule in custom {
        let key = super::custom_key(&rule.id, &rule.reason);
        if keys.iter().all(|known| known.name != key.name) {
            keys.push(key);
        }
    }
    let setting = |key: Key| {
        let pointer = format!("/{}", key.name.replace('.', "/"));
        let set = |file: &Value| {
            file.pointer(&pointer).filter(|value| Some(*value) != unset.pointer(&pointer)).cloned()
        };
        let rule = key.name.strip_prefix(super::RULE).and_then(|id| workspace.policy.decision(id));
        let (value, source) = match rule {
            Some((decision, None)) => (decision.name().into(), Source::Default),
            Some((decision, Some(Layer::User))) => (decision.name().into(), Source::User),
            Some((decision, Some(Layer::Repository))) => {
                (decision.name().into(), Source::Repository)
            }
            None => combine(&key, set(&user), set(&repository)),
        };
        let theirs = value.as_str().filter(|_| source == Source::Repository);
        let needed = theirs.and_then(|text| approval(&key.name, text));
        let approved = needed.map(|text| approvals.covers(&workspace.place.root, &text));
        Setting { key: key.name, value, source, approved, description: key.description }
    };
    Ok(keys.into_iter().map(setting).collect())
}

fn combine(key: &Key, user: Option<Value>, repository: Option<Value>) -> (Value, Source) {
    let adds_up = key.name.starts_with("guard.") && matches!(key.kind, Kind::List(_));
    match (user, repository) {
        (Some(Value::Array(mut own)), Some(Value::Array(theirs))) if adds_up => {
            if key.name == "guard.mcp_servers" {
                own.retain(|server| theirs.contains(server));
            } else {
                own.extend(theirs);
            }
            (own.into(), Source::Both)
        }
        (Some(value), _) => (value, Source::User),
        (None, Some(value)) => (value, Source::Repository),
        (None, None) => (key.default.clone(), Source::Default),
    }
}
