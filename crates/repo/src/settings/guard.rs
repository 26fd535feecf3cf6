//! `[guard]`: what one settings file adds to the built-in policy.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Decision;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GuardSettings {
    /// Paths that an agent may not change or delete, in `.gitignore` syntax.
    pub protect: Vec<String>,
    /// More files that an agent may not read, in `.gitignore` syntax.
    pub secrets: Vec<String>,
    /// The only MCP servers that an agent may call. Every server, if not set.
    pub mcp_servers: Option<Vec<String>>,
    /// Switches a rule, by its id, between allow, ask and block.
    pub rules: BTreeMap<String, Decision>,
    /// More commands to stop.
    pub custom: Vec<CustomRule>,
    /// Calls that a rule lets through.
    pub exceptions: Vec<Exception>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CustomRule {
    pub id: String,
    /// The program, and words that its arguments hold. A `*` stands for any characters.
    pub command: String,
    /// `block`, if not set.
    pub decision: Option<Decision>,
    /// Why the command is stopped.
    pub reason: String,
    /// What the agent should do.
    pub instead: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Exception {
    /// The id of the rule.
    pub rule: String,
    /// One whole command, word for word. A `*` stands for any characters of a word.
    pub command: Option<String>,
    /// A path, in `.gitignore` syntax.
    pub path: Option<String>,
}
