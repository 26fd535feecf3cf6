//! `tree_sitter_symbols`.

use baba_graph::query::{self, Page};
use baba_graph::{Graph, Options};
use baba_repo::Snapshot;
use baba_sandbox::Access;
use schemars::JsonSchema;
use serde::Deserialize;

use super::read::PATH_ALIASES;
use crate::arguments::Leniency;
use crate::tool::Call;
use crate::{Served, ToolError};

#[derive(Deserialize, JsonSchema)]
pub struct Symbols {
    pub path: String,
}

impl Call for Symbols {
    const NAME: &str = "tree_sitter_symbols";
    const DESCRIPTION: &str = "A file's definitions, with their lines.";
    const LENIENCY: Leniency = PATH_ALIASES;

    /// From this one file, so that it needs no index.
    fn run(self, served: &Served) -> Result<String, ToolError> {
        let bench = served.bench()?;
        let file = bench.existing_file(&self.path, Access::Read)?;
        let root = if file.starts_with(bench.root()) {
            bench.root()
        } else {
            file.parent().unwrap_or(&file)
        };
        let name = file.strip_prefix(root).unwrap_or(&file).as_str();
        let snapshot = Snapshot::of_files(root, &[], &[name])?;
        let graph = Graph::open(&snapshot, Options::default());
        let id = graph.file(name).ok_or_else(|| {
            let cause = format!("{} is ignored, or in a language that is not parsed.", self.path);
            ToolError::with_remedy(cause, "Use read_file.")
        })?;
        Ok(query::outline(&graph, id, Page::ALL)?.to_string())
    }
}
