//! `audit_agents`.

use baba_harness::audit::{Options, Report};
use baba_harness::wrap::Skipped;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Row;
use crate::arguments::Leniency;
use crate::served::{Reach, Repository};
use crate::tool::Call;
use crate::{Served, ToolError, reply};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AuditAgents {
    /// A file or folder
    path: Option<String>,
    max_tokens: Option<usize>,
    offset: Option<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    tokens: usize,
    score: u32,
    passed: bool,
    passed_strict: bool,
    files: usize,
    findings: Vec<Row<'a>>,
    skipped: &'a [Skipped],
}

impl Call for AuditAgents {
    const NAME: &str = "audit_agents";
    const DESCRIPTION: &str =
        "Lint AGENTS.md, rules and skills: dead paths and commands, hedges, cost, hidden files.";
    const LENIENCY: Leniency = Leniency { aliases: &[], harmless: &[("strict", None)] };

    fn run(self, served: &Served) -> Result<String, ToolError> {
        let path = Some(served.inside(self.path.as_deref())?).filter(|path| !path.is_empty());
        let Repository { snapshot, settings } = &served.open(None, Reach::WhatGitCarries)?;
        let options = Options { max_tokens: self.max_tokens, paths: Vec::from_iter(path) };
        let report = Report::of(snapshot, settings, &options);
        let document = Document {
            tokens: report.tokens,
            score: report.score(),
            passed: report.passed(),
            passed_strict: report.passed_strict(),
            files: report.files.len(),
            findings: report.findings.iter().map(Row::of).collect(),
            skipped: &report.skipped,
        };
        reply::paged_json(&document, &["findings", "skipped"], reply::page(None, 0, self.offset))
    }
}
