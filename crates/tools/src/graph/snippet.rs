//! `get_code_snippet`.

use baba_graph::query::{self, CallOptions, Page};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{PROJECT, target};
use crate::arguments::Leniency;
use crate::tool::Call;
use crate::{Served, ToolError, reply};

const NEIGHBOURS: CallOptions = CallOptions { guesses: false, page: Page { limit: 10, offset: 0 } };

#[derive(Deserialize, JsonSchema)]
pub struct GetCodeSnippet {
    /// Name, qualified name or FILE:LINE
    qualified_name: String,
    #[serde(default)]
    include_neighbors: bool,
    /// Lines to skip
    offset: Option<usize>,
}

impl Call for GetCodeSnippet {
    const NAME: &str = "get_code_snippet";
    const DESCRIPTION: &str = "The source of one definition, without reading its file.";
    const LENIENCY: Leniency = Leniency { aliases: &[], harmless: &[PROJECT] };

    fn run(self, served: &Served) -> Result<String, ToolError> {
        served.with_graph(|graph, _| {
            let target = target(graph, &self.qualified_name)?;
            let neighbours = self.include_neighbors.then(|| {
                let callers = query::callers(graph, &target, NEIGHBOURS);
                format!("\n{callers}\n{}", query::callees(graph, &target, NEIGHBOURS))
            });
            let neighbours = neighbours.unwrap_or_default();
            reply::fit(reply::page(None, 0, self.offset), |page| {
                let snippet = query::snippet(graph, &target, page)?;
                Ok((format!("{snippet}{neighbours}"), snippet.extent.shown))
            })
        })
    }
}
