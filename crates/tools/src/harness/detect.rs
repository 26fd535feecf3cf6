//! `detect_stack`.

use baba_harness::stack::{Headline, Stack};
use baba_harness::{Depth, Survey};
use baba_map::Map;
use baba_repo::Finding;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::served::Reach;
use crate::tool::Call;
use crate::{Served, ToolError, reply};

#[derive(Deserialize, JsonSchema)]
pub struct DetectStack {
    /// A sub-project
    path: Option<String>,
    limit: Option<usize>,
    offset: Option<usize>,
}

#[derive(Serialize)]
struct Document<'a> {
    status: &'static str,
    stack: Headline,
    #[serde(flatten)]
    profile: Stack<'a>,
    #[serde(flatten)]
    map: &'a Map,
    warnings: Vec<Finding>,
}

impl Call for DetectStack {
    const NAME: &str = "detect_stack";
    const DESCRIPTION: &str =
        "Languages, frameworks, the exact build, test and lint commands, routes and models.";

    fn run(self, served: &Served) -> Result<String, ToolError> {
        let repository = served.open(self.path.as_deref(), Reach::WhatGitCarries)?;
        let survey = Survey::of(&repository.snapshot, &repository.settings, Depth::Map);
        let document = Document {
            status: "success",
            stack: Headline::of(&survey.profile),
            profile: Stack::of(&survey.profile),
            map: &survey.map,
            warnings: survey.findings(),
        };
        let lists = ["projects", "routes", "models", "controllers", "warnings"];
        reply::paged_json(&document, &lists, reply::page(self.limit, 20, self.offset))
    }
}
