//! `[board]`: the mirrors that `board sync` keeps.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::IssueRole;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BoardSettings {
    /// A folder in the repository for a page per task, an index and an inbox.
    pub obsidian: Option<String>,
    /// A Markdown checklist whose items become tasks.
    pub checklist: Option<String>,
    /// A repository on GitHub, as OWNER/NAME.
    pub github: Option<String>,
    /// A repository on Gitea, as OWNER/NAME.
    pub gitea: Option<String>,
    /// Whether issues are a copy of the board, or the source of its tasks.
    #[schemars(extend("default" = "copy"))]
    pub issues: Option<IssueRole>,
    /// The label that new issues get, or that a source's issues need to become tasks.
    pub label: Option<String>,
    /// Whether `baba loop` closes a task on its evidence, and does not wait for a person.
    pub close_on_evidence: bool,
    /// The API of a GitHub Enterprise Server. It gets the user's token, so it needs their approval.
    pub github_url: Option<String>,
    /// The address of the Gitea server. It gets the user's token, so it needs their approval.
    pub gitea_url: Option<String>,
}

/// The part of `[board]` that a user can set for every repository.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Servers {
    pub github_url: Option<String>,
    pub gitea_url: Option<String>,
}
