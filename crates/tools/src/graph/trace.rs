//! `trace_path`.

use std::fmt;

use baba_graph::Graph;
use baba_graph::query::{self, Direction, Page, Trace, TraceOptions};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Format, PROJECT, target};
use crate::arguments::Leniency;
use crate::tool::Call;
use crate::{Served, ToolError, reply};

#[derive(Deserialize, JsonSchema)]
pub struct TracePath {
    /// Name, qualified name or FILE:LINE
    function_name: String,
    direction: Option<Way>,
    /// Default 3
    depth: Option<usize>,
    /// Shortest chain to this one
    to: Option<String>,
    #[serde(default)]
    include_tests: bool,
    #[serde(default)]
    guesses: bool,
    limit: Option<usize>,
    offset: Option<usize>,
    #[serde(default)]
    #[schemars(extend("unlisted" = true))]
    format: Format,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Way {
    Inbound,
    Outbound,
    Both,
}

#[derive(Serialize)]
struct Answer {
    #[serde(flatten)]
    trace: Trace,
    tests_left_out: usize,
}

impl Call for TracePath {
    const NAME: &str = "trace_path";
    const DESCRIPTION: &str = "Who calls a function (inbound), and what it calls (outbound).";
    const ALIAS: Option<&str> = Some("trace_call_path");
    const LENIENCY: Leniency = Leniency {
        aliases: &[("cursor", "offset")],
        harmless: &[
            PROJECT,
            ("risk_labels", None),
            ("include_evidence", None),
            ("mode", Some("calls")),
            ("edge_types", Some(r#"["CALLS"]"#)),
        ],
    };

    fn run(self, served: &Served) -> Result<String, ToolError> {
        let end = self.to.as_deref().filter(|name| !name.is_empty());
        let options = TraceOptions {
            direction: match self.direction {
                Some(Way::Inbound) => Direction::Inbound,
                Some(Way::Outbound) => Direction::Outbound,
                Some(Way::Both) | None => Direction::Both,
            },
            depth: self.depth.unwrap_or(if end.is_some() { usize::MAX } else { 3 }).max(1),
            guesses: self.guesses,
            page: Page::ALL,
        };
        served.with_graph(|graph, _| {
            let start = target(graph, &self.function_name)?;
            let mut trace = match end {
                Some(end) => query::path_between(graph, &start, &target(graph, end)?, options),
                None => query::trace(graph, &start, options),
            };
            let found = trace.edges.len();
            if !self.include_tests && end.is_none() && !graph.is_test_code(start.id) {
                trace.edges.retain(|edge| !is_in_test(graph, &edge.caller.file, edge.line));
            }
            let all = std::mem::take(&mut trace.edges);
            let mut answer = Answer { trace, tests_left_out: found - all.len() };
            reply::fit(reply::page(self.limit, 100, self.offset), |page| {
                let (edges, extent) = page.cut(all.iter().collect());
                answer.trace.edges = edges.into_iter().cloned().collect();
                answer.trace.extent = extent;
                Ok((self.format.show(&answer)?, extent.shown))
            })
        })
    }
}

fn is_in_test(graph: &Graph<'_>, file: &str, line: u32) -> bool {
    graph.file(file).is_some_and(|file| graph.is_test_code(graph.enclosing(file, line)))
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.trace)?;
        match self.tests_left_out {
            0 => Ok(()),
            count => writeln!(f, "[{count} more in tests: set include_tests]"),
        }
    }
}
