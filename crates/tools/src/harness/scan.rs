//! `scan_harness`.

use baba_harness::stack::Headline;
use baba_harness::{Depth, Fix, Options, Survey};
use baba_score::{Config, Gap, Report};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::served::{Reach, Repository};
use crate::tool::Call;
use crate::{Served, ToolError, reply};

#[derive(Deserialize, JsonSchema)]
pub struct ScanHarness {
    /// A sub-project
    path: Option<String>,
    offset: Option<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    level: u8,
    level_name: &'a str,
    score: u32,
    max_score: u32,
    /// Why the score may be too low.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    provisional: Vec<String>,
    oracle_score: u32,
    oracle_level: String,
    stack: Headline,
    next_level_needs: &'a [String],
    total_gaps: usize,
    gaps: Vec<Gap<'a>>,
}

impl Call for ScanHarness {
    const NAME: &str = "scan_harness";
    const DESCRIPTION: &str = "How ready the repository is for agents (level 0-4), and each gap \
                               with its remedy. `baba fix` closes the fixable ones.";

    fn run(self, served: &Served) -> Result<String, ToolError> {
        let Repository { snapshot, settings } =
            &served.open(self.path.as_deref(), Reach::IgnoredToo)?;
        let config = Config::load(snapshot)?;
        let report = Report::new(snapshot, &config, None);
        let survey = Survey::of(snapshot, settings, Depth::Map);
        let fix = Fix::plan(&survey, &config, &Options::remembered(settings));
        let fixable = fix.as_ref().map(Fix::closed_checks).unwrap_or_default();
        let maturity = &report.maturity;
        let gaps = maturity.gaps(&fixable).into_iter();
        let gaps: Vec<_> = gaps.map(|check| check.as_gap(fixable.contains(check.id))).collect();
        let document = Document {
            level: maturity.level.index,
            level_name: maturity.level.name,
            score: maturity.score.earned,
            max_score: maturity.score.max,
            provisional: report.verdicts.maturity.reasons.iter().map(|r| r.to_string()).collect(),
            oracle_score: maturity.score.earned,
            oracle_level: format!("L{}", maturity.level.index),
            stack: Headline::of(&survey.profile),
            next_level_needs: &maturity.level.next_level_gaps,
            total_gaps: gaps.len(),
            gaps,
        };
        reply::paged_json(&document, &["gaps"], reply::page(None, 0, self.offset))
    }
}
