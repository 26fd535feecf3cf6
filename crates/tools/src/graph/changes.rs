//! `detect_changes`.

use baba_graph::query::{self, Impact, ImpactOptions};
use baba_harness::{Depth, Survey};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Format, PROJECT};
use crate::arguments::Leniency;
use crate::served::Reach;
use crate::tool::Call;
use crate::{Served, ToolError, reply};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DetectChanges {
    /// Git ref to compare with. Default: uncommitted work
    since: String,
    /// As since
    base_branch: String,
    #[schemars(extend("unlisted" = true))]
    scope: Scope,
    /// Default 2
    depth: Option<usize>,
    limit: Option<usize>,
    offset: Option<usize>,
    #[schemars(extend("unlisted" = true))]
    format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Scope {
    #[default]
    Impact,
    Files,
}

impl Call for DetectChanges {
    const NAME: &str = "detect_changes";
    const DESCRIPTION: &str =
        "What a change touches, what depends on it, and the command that runs the affected tests.";
    const LENIENCY: Leniency =
        Leniency { aliases: &[], harmless: &[PROJECT, ("direction", Some("inbound"))] };

    fn run(self, served: &Served) -> Result<String, ToolError> {
        let since = [&self.since, &self.base_branch].into_iter().find(|name| !name.is_empty());
        let since = since.map(String::as_str);
        let page = reply::page(self.limit, 30, self.offset);
        if self.scope == Scope::Files {
            let snapshot = served.open(None, Reach::WhatGitCarries)?.snapshot;
            let files: Vec<_> =
                query::changes(&snapshot, since)?.into_iter().map(|c| c.path).collect();
            return reply::paged_json(&serde_json::json!({ "files": files }), &["files"], page);
        }
        served.with_graph(|graph, repository| {
            let changes = query::changes(graph.snapshot(), since)?;
            let profile = Survey::of(graph.snapshot(), &repository.settings, Depth::Stack).profile;
            reply::fit(page, |page| {
                let options = ImpactOptions { depth: Some(self.depth.unwrap_or(2)), page };
                let impact = query::impact(graph, &profile, &changes, options);
                Ok((self.format.show(&impact)?, longest_list(&impact)))
            })
        })
    }
}

fn longest_list(impact: &Impact) -> usize {
    let Impact { files, changed, broken, dependents, routes, tests, .. } = impact;
    let extents = [
        files.extent,
        changed.extent,
        broken.extent,
        dependents.extent,
        routes.extent,
        tests.extent,
    ];
    extents.iter().map(|extent| extent.shown).max().unwrap_or(0)
}
