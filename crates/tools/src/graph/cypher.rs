//! `query_graph`.

use std::time::Duration;

use baba_graph::query::{self, CypherOptions, Extent};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Format, PROJECT};
use crate::arguments::Leniency;
use crate::tool::Call;
use crate::{Served, ToolError, reply};

const TIME: Duration = Duration::from_secs(30);

#[derive(Deserialize, JsonSchema)]
pub struct QueryGraph {
    query: String,
    max_rows: Option<usize>,
    offset: Option<usize>,
    #[serde(default)]
    #[schemars(extend("unlisted" = true))]
    format: Format,
}

impl Call for QueryGraph {
    const NAME: &str = "query_graph";
    const DESCRIPTION: &str = "Read-only Cypher, such as MATCH (f:Function)-[:CALLS]->(g {name:'save'}) \
         RETURN f.name, f.file. An empty query lists the labels, edges and properties.";
    const LENIENCY: Leniency = Leniency {
        aliases: &[("limit", "max_rows")],
        harmless: &[PROJECT, ("graph", Some("code"))],
    };

    fn run(self, served: &Served) -> Result<String, ToolError> {
        if self.query.trim().is_empty() {
            return self.format.show(&query::schema());
        }
        let page = reply::page(self.max_rows, 100, self.offset);
        let options = CypherOptions { guesses: false, time: TIME, page };
        let mut table =
            served.with_graph(|graph, _| Ok(query::cypher(graph, &self.query, options)?))?;
        reply::fit(page, |page| {
            table.rows.truncate(page.limit);
            table.extent = Extent { shown: table.rows.len(), ..table.extent };
            Ok((self.format.show(&table)?, table.rows.len()))
        })
    }
}
