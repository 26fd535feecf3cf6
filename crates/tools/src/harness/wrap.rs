//! `wrap_context`.

use baba_gates::BASELINE_FILE;
use baba_harness::wrap::{Request, Skipped, Wrap};
use baba_repo::Severity;
use baba_repo::git::Comparison;
use baba_score::Config;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Row;
use crate::arguments::Leniency;
use crate::served::{Reach, Repository};
use crate::tool::Call;
use crate::{Served, ToolError, reply};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct WrapContext {
    /// A file or folder
    path: Option<String>,
    /// Git ref; HEAD for uncommitted work
    since: Option<String>,
    include_tests: bool,
    /// Lowest passing score
    threshold: Option<u32>,
    offset: Option<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    status: &'static str,
    composite_score: u32,
    threshold: Option<u32>,
    passed_threshold: bool,
    has_critical_violations: bool,
    passed_strict: bool,
    total_files_analyzed: usize,
    total_findings: usize,
    findings: Vec<Row<'a>>,
    skipped: &'a [Skipped],
}

impl Call for WrapContext {
    const NAME: &str = "wrap_context";
    const DESCRIPTION: &str = "Find interpolated SQL, pasted secrets, and empty or weakened \
                               tests, worst first, with remedies.";
    const LENIENCY: Leniency = Leniency { aliases: &[], harmless: &[("strict", None)] };

    fn run(self, served: &Served) -> Result<String, ToolError> {
        if self.threshold.is_some_and(|least| least > 100) {
            return Err(ToolError::new("`threshold` must be from 0 to 100."));
        }
        let paths = vec![served.inside(self.path.as_deref())?];
        let Repository { snapshot, settings } = &served.open(None, Reach::IgnoredToo)?;
        let gates = baba_gates::Options {
            include_tests: self.include_tests || settings.wrap.include_tests,
            assertion_names: settings.wrap.assertions.clone(),
            ..Default::default()
        };
        let since = self.since.filter(|revision| !revision.is_empty());
        let request = Request { paths, comparison: since.map(Comparison::Since), gates };
        let known = baba_harness::wrap::baseline(snapshot).map_err(|cause| {
            ToolError::with_remedy(format!("{BASELINE_FILE}: {cause}"), "Restore it from git.")
        })?;
        let wrap = Wrap::run_with(snapshot, &request, &known, served.index())?;
        let score = wrap.scores(&baba_score::score(snapshot, &Config::load(snapshot)?)).composite;
        let threshold = self.threshold.or(settings.wrap.threshold);
        let passed_threshold = threshold.is_none_or(|least| score >= least);
        let passed_strict = passed_threshold && !wrap.has_serious_findings();
        let document = Document {
            status: if passed_strict { "success" } else { "remediation_needed" },
            composite_score: score,
            threshold,
            passed_threshold,
            has_critical_violations: wrap.findings.iter().any(|f| f.severity == Severity::Critical),
            passed_strict,
            total_files_analyzed: wrap.files.len(),
            total_findings: wrap.findings.len(),
            findings: wrap.findings.iter().map(Row::of).collect(),
            skipped: &wrap.skipped,
        };
        reply::paged_json(&document, &["findings", "skipped"], reply::page(None, 0, self.offset))
    }
}
