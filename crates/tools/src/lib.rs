//! One registry of typed tools. Whoever calls them gets the same checks and the same cuts.

pub mod agent;
mod arguments;
mod board;
mod error;
mod graph;
mod harness;
pub mod prompt;
mod refactor;
mod reply;
pub mod resources;
mod served;
mod tool;

use camino::Utf8Path;

pub use crate::arguments::Arguments;
pub use crate::error::ToolError;
pub use crate::reply::{MAX_TOKENS, cut_to};
pub use crate::served::Served;
pub use crate::tool::{Effect, Tool};

struct Group {
    name: &'static str,
    tools: &'static [Tool],
    /// Whether it is offered in this folder without being named.
    applies: fn(&Utf8Path) -> bool,
}

/// It edits files and runs commands, so it is offered only by name: not even `all` holds it.
const AGENT: &str = "agent";

const GROUPS: &[Group] = &[
    Group { name: "harness", tools: harness::TOOLS, applies: |_| true },
    Group { name: "graph", tools: graph::TOOLS, applies: |_| true },
    Group { name: "board", tools: board::TOOLS, applies: baba_board::Board::exists },
    Group { name: "refactor", tools: refactor::TOOLS, applies: |_| false },
    Group { name: AGENT, tools: agent::TOOLS, applies: |_| false },
];

/// The chosen tools, and the folder that they work in.
pub struct Toolbox {
    served: Served,
    /// Of groups and tools. Without any, those that apply are offered.
    choices: Vec<String>,
}

impl Toolbox {
    pub fn new(served: Served, choices: &[String]) -> Result<Self, ToolError> {
        let choices: Vec<_> = choices.iter().map(|name| name.trim().to_lowercase()).collect();
        let groups: Vec<_> = GROUPS.iter().map(|group| group.name).chain(["all"]).collect();
        let is_tool = |name| GROUPS.iter().flat_map(|group| group.tools).any(|t| t.name == name);
        match choices.iter().find(|name| !groups.contains(&name.as_str()) && !is_tool(*name)) {
            Some(name) => Err(ToolError::new(format!(
                "there is no group or tool {name:?}; the groups are {}",
                groups.join(", ")
            ))),
            None => Ok(Self { served, choices }),
        }
    }

    pub fn served(&self) -> &Served {
        &self.served
    }

    /// Always in the same order.
    pub fn tools(&self) -> impl Iterator<Item = &'static Tool> {
        let is_chosen = |name: &str| self.choices.iter().any(|choice| choice == name);
        GROUPS.iter().flat_map(move |group| {
            let is_default = self.choices.is_empty() && (group.applies)(self.served.root());
            let is_whole =
                is_default || is_chosen("all") && group.name != AGENT || is_chosen(group.name);
            group.tools.iter().filter(move |tool| is_whole || is_chosen(tool.name))
        })
    }

    pub fn find(&self, name: &str) -> Result<&'static Tool, ToolError> {
        self.tools().find(|tool| tool.name == name || tool.alias == Some(name)).ok_or_else(|| {
            let names: Vec<_> = self.tools().map(|tool| tool.name).collect();
            ToolError::new(format!(
                "there is no tool {name:?}. The tools are {}.",
                names.join(", ")
            ))
        })
    }
}
