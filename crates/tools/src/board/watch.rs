//! `context_watch_status` and `context_watch_checkpoint`.

use baba_board::handoff::{Checkpoint, LARGE_CHARS};
use baba_board::resume;
use baba_board::watch::{Level, THRESHOLDS, Thresholds};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::given;
use crate::arguments::Leniency;
use crate::tool::Call;
use crate::{Effect, Served, ToolError};

fn percent(given: Option<u32>) -> Option<u8> {
    given.map(|percent| percent.min(100) as u8)
}

#[derive(Deserialize, JsonSchema)]
pub struct ContextWatchStatus {
    /// How full your context is
    percent: Option<u32>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Watch {
    /// A server cannot see the model's context, so these need the caller's figure.
    percent: Option<u8>,
    level: Option<Level>,
    action: Option<&'static str>,
    thresholds: Thresholds,
    handoff_fresh: bool,
    resume: String,
}

impl Call for ContextWatchStatus {
    const NAME: &str = "context_watch_status";
    const DESCRIPTION: &str = "Where the work stands, to resume it; and whether to checkpoint.";
    const LENIENCY: Leniency =
        Leniency { aliases: &[("context_percent", "percent")], harmless: &[] };

    fn run(self, served: &Served) -> Result<String, ToolError> {
        let (desk, percent) = (served.desk(), percent(self.percent));
        let level = percent.map(Level::at);
        Ok(serde_json::to_string(&Watch {
            percent,
            level,
            action: level.map(Level::action),
            thresholds: THRESHOLDS,
            handoff_fresh: desk.board().handoff()?.is_fresh(),
            resume: desk.resume(resume::DEFAULT_TOKENS)?.text,
        })?)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ContextWatchCheckpoint {
    context: String,
    task_id: Option<String>,
    next_actions: Option<Vec<String>>,
    blockers: Option<Vec<String>>,
    #[schemars(extend("unlisted" = true))]
    validation: Option<Vec<String>>,
    #[schemars(extend("unlisted" = true))]
    commits: Option<Vec<String>>,
    #[schemars(extend("unlisted" = true))]
    context_percent: Option<u32>,
    #[schemars(extend("unlisted" = true), with = "Option<String>")]
    context_level: Option<Level>,
    #[schemars(extend("unlisted" = true))]
    recommendation: Option<String>,
}

#[derive(Serialize)]
struct Written {
    ok: bool,
    focus: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

impl Call for ContextWatchCheckpoint {
    const NAME: &str = "context_watch_checkpoint";
    const DESCRIPTION: &str = "Write the handoff for the next agent. A list left out is kept.";
    const EFFECT: Effect = Effect::Rewrites;
    const LENIENCY: Leniency = Leniency {
        aliases: &[],
        harmless: &[
            ("stop_status", None),
            ("stop_source", None),
            ("growth_decision", None),
            ("growth_score", None),
            ("growth_code", None),
        ],
    };

    fn run(self, served: &Served) -> Result<String, ToolError> {
        let advice = given(&self.recommendation).map(|advice| format!(" Recommendation: {advice}"));
        let (handoff, _) = served.desk().checkpoint(&Checkpoint {
            context: Some(self.context + &advice.unwrap_or_default()),
            next_actions: self.next_actions,
            blockers: self.blockers,
            tasks: Vec::from_iter(given(&self.task_id).map(str::to_owned)),
            validation: self.validation,
            commits: self.commits,
            percent: percent(self.context_percent),
            level: self.context_level,
            ..Checkpoint::default()
        })?;
        let notice = (handoff.size() > LARGE_CHARS)
            .then(|| format!("It is over {LARGE_CHARS} characters: put detail in notes."));
        Ok(serde_json::to_string(&Written { ok: true, focus: handoff.current_tasks, notice })?)
    }
}
