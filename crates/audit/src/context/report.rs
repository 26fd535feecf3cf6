//! What one client loads, as data.

use serde::Serialize;

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Context {
    pub client: &'static str,
    pub name: &'static str,
    pub in_use: bool,
    pub tested_version: Option<&'static str>,
    pub every_turn: Load,
    pub on_demand: Load,
    pub hidden: Vec<Hidden>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Load {
    pub tokens: usize,
    pub files: Vec<Item>,
}

impl Load {
    pub(super) fn add(&mut self, item: Item) {
        self.tokens += item.tokens;
        self.files.push(item);
    }
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    /// Where the client finds it.
    pub file: String,
    /// The file behind it, if it is reached through a link.
    pub links_to: Option<String>,
    pub kind: Kind,
    pub part: Part,
    pub tokens: usize,
    pub imported_by: Option<String>,
    /// What makes the client load it, if not every turn.
    pub when: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Guide,
    Import,
    Rule,
    Skill,
    Command,
    Subagent,
    Workflow,
    /// Instructions written in a settings file.
    Setting,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Guide => "guide",
            Self::Import => "import",
            Self::Rule => "rule",
            Self::Skill => "skill",
            Self::Command => "command",
            Self::Subagent => "subagent",
            Self::Workflow => "workflow",
            Self::Setting => "setting",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Whole,
    /// The name and description by which the model chooses it.
    Header,
    /// What follows the front matter.
    Body,
    /// What fits within the client's limit.
    Start,
}

/// A file, or the end of one, that the client never reads.
#[derive(Debug, Clone, Serialize)]
pub struct Hidden {
    pub file: String,
    /// The first line that is lost, if not all of them are.
    pub line: Option<usize>,
    pub cause: Cause,
    pub tokens: usize,
    pub reason: String,
    pub remedy: String,
    /// The client is in use, and nothing suggests that the loss is meant or made up for.
    pub mistake: bool,
    /// The guide that takes its place.
    #[serde(skip)]
    pub(super) by: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// Another file takes its place.
    Replaced,
    Misplaced,
    /// A skill outside the client's skill folders.
    UnlistedSkill,
    /// A skill whose front matter the client refuses.
    Malformed,
    /// By the repository's settings.
    Excluded,
    /// It lies past a limit on size, or on the depth of imports.
    Cut,
}
