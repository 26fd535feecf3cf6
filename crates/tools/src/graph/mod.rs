//! The code graph as tools, with codebase-memory-mcp's names for them and their arguments.

mod changes;
mod cypher;
mod search;
mod snippet;
mod trace;

use std::fmt::Display;

use baba_graph::Graph;
use baba_graph::query::{QueryError, Target};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Tool, ToolError};

pub(crate) const TOOLS: &[Tool] = &[
    Tool::of::<search::SearchGraph>(),
    Tool::of::<trace::TracePath>(),
    Tool::of::<snippet::GetCodeSnippet>(),
    Tool::of::<cypher::QueryGraph>(),
    Tool::of::<changes::DetectChanges>(),
];

/// One repository is served, so there is no project to choose.
const PROJECT: (&str, Option<&str>) = ("project", None);

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Tree,
    Json,
}

impl Format {
    fn show(self, answer: &(impl Serialize + Display)) -> Result<String, ToolError> {
        match self {
            Self::Tree => Ok(answer.to_string()),
            Self::Json => Ok(serde_json::to_string(answer)?),
        }
    }
}

/// codebase-memory-mcp's qualified names open with the project's, which is no part of a path.
fn target(graph: &Graph<'_>, name: &str) -> Result<Target, QueryError> {
    let is_project = |first: &str| {
        let folder = graph.snapshot().root().file_name();
        folder.is_some_and(|folder| first == folder || first.ends_with(&format!("-{folder}")))
    };
    match (Target::find(graph, name, ""), name.split_once('.')) {
        (Err(QueryError::NoSymbol { .. }), Some((first, rest))) if is_project(first) => {
            Target::find(graph, rest, "")
        }
        (found, _) => found,
    }
}
