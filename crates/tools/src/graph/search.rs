//! `search_graph`.

use baba_graph::query::{self, Found, Page, QueryError, Search, SearchKind};
use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Format, PROJECT};
use crate::arguments::Leniency;
use crate::tool::Call;
use crate::{Served, ToolError, reply};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SearchGraph {
    /// Words of a name, or a route's path
    query: String,
    /// Regex on the name
    name_pattern: String,
    /// Function, Method, Class, Test, Route…
    label: String,
    /// Glob or folder
    file_pattern: String,
    limit: Option<usize>,
    offset: Option<usize>,
    #[schemars(extend("unlisted" = true))]
    format: Format,
}

impl Call for SearchGraph {
    const NAME: &str = "search_graph";
    const DESCRIPTION: &str = "Find definitions and routes, as FILE:LINE. Cheaper than grep.";
    const LENIENCY: Leniency = Leniency {
        aliases: &[("qn_pattern", "name_pattern")],
        harmless: &[
            PROJECT,
            ("detail", None),
            ("fields", None),
            ("include_connected", None),
            ("exclude_entry_points", Some("false")),
        ],
    };

    fn run(self, served: &Served) -> Result<String, ToolError> {
        let kinds = self.kinds()?;
        let is_regex = self.query.is_empty() && !self.name_pattern.is_empty();
        let filter =
            (!is_regex && !self.name_pattern.is_empty()).then(|| self.regex()).transpose()?;
        let page = reply::page(self.limit, 50, self.offset);
        let search = Search {
            text: if is_regex { &self.name_pattern } else { &self.query },
            is_regex,
            kinds: &kinds,
            file: Some(self.file_pattern.as_str()).filter(|pattern| !pattern.is_empty()),
            page: Page::ALL,
        };
        served.with_graph(|graph, _| {
            reply::fit(page, |page| {
                let found = match &filter {
                    None => query::search(graph, &Search { page, ..search })?,
                    Some(regex) => matching(query::search(graph, &search)?, regex, page),
                };
                Ok((self.format.show(&found)?, found.extent.shown))
            })
        })
    }
}

fn matching(mut found: Found, regex: &Regex, page: Page) -> Found {
    let is_match = |name: &str| regex.is_match(name.rsplit(['.', ':']).next().unwrap_or(name));
    found.results.retain(|hit| is_match(&hit.name) || regex.is_match(&hit.name));
    let (results, extent) = page.cut(found.results);
    Found { results, extent, ..found }
}

impl SearchGraph {
    fn regex(&self) -> Result<Regex, QueryError> {
        Regex::new(&self.name_pattern).map_err(|error| QueryError::BadPattern {
            pattern: self.name_pattern.clone(),
            what: "regex",
            cause: error.to_string(),
        })
    }

    fn kinds(&self) -> Result<Vec<SearchKind>, ToolError> {
        let labels = self.label.split(['|', ',']).map(|label| label.trim().to_lowercase());
        let kind = |label: String| {
            let name = if label == "file" { "module" } else { &label };
            SearchKind::all().find(|kind| kind.name() == name).ok_or_else(|| {
                let names: Vec<_> = SearchKind::all().map(SearchKind::name).collect();
                ToolError::new(format!("`label` must be one of {}.", names.join(", ")))
            })
        };
        labels.filter(|label| !label.is_empty()).map(kind).collect()
    }
}
