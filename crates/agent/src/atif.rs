//! A run in Harbor's Agent Trajectory Interchange Format.

use baba_gates::mask_tokens;
use baba_model::{Turn, Usage};
use serde::Serialize;
use serde_json::Value;

use crate::transcript::Entry;
use crate::{AgentError, Report, Runs};

#[derive(Serialize)]
pub struct Trajectory {
    schema_version: &'static str,
    session_id: String,
    agent: Author,
    steps: Vec<Step>,
    final_metrics: Totals,
}

#[derive(Serialize)]
struct Author {
    name: &'static str,
    version: &'static str,
    model_name: String,
}

#[derive(Default, Serialize)]
struct Step {
    step_id: usize,
    source: &'static str,
    message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Call>,
    #[serde(skip_serializing_if = "Option::is_none")]
    observation: Option<Observation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    metrics: Option<Metrics>,
}

#[derive(Serialize)]
struct Call {
    tool_call_id: String,
    function_name: String,
    arguments: Value,
}

#[derive(Default, Serialize)]
struct Observation {
    results: Vec<Observed>,
}

#[derive(Serialize)]
struct Observed {
    source_call_id: String,
    content: String,
}

#[derive(Serialize)]
struct Metrics {
    prompt_tokens: u64,
    completion_tokens: u64,
    cached_tokens: u64,
    cost_usd: Option<f64>,
}

/// With summaries and reviews, which are no steps.
#[derive(Serialize)]
struct Totals {
    total_prompt_tokens: u64,
    total_completion_tokens: u64,
    total_cached_tokens: u64,
    total_cost_usd: Option<f64>,
    total_steps: usize,
}

impl Runs {
    pub fn trajectory(&self, report: &Report) -> Result<Trajectory, AgentError> {
        let mut steps: Vec<Step> = Vec::new();
        self.entries(&report.id, |entry| {
            let said =
                |source, text: &str| Step { source, message: mask_tokens(text), ..Step::default() };
            let step = match entry {
                Entry::Heard { text } => said("user", text),
                Entry::Prepared { system: text, .. }
                | Entry::Told { text }
                | Entry::Compacted { opening: text, .. } => said("system", text),
                Entry::Replied { turn, usage, cost } => Step {
                    tool_calls: calls(turn),
                    metrics: Some(metrics(usage, *cost)),
                    ..said("agent", &turn.text)
                },
                Entry::Called { id, text, .. } => {
                    let observed = Observed { source_call_id: id.clone(), content: text.clone() };
                    if let Some(step) = steps.last_mut() {
                        step.observation.get_or_insert_default().results.push(observed);
                    }
                    return;
                }
                _ => return,
            };
            steps.push(Step { step_id: steps.len() + 1, ..step });
        })?;
        let tokens = report.spend.tokens;
        Ok(Trajectory {
            schema_version: "ATIF-v1.8",
            session_id: report.id.clone(),
            agent: Author {
                name: "matryoshka",
                version: env!("CARGO_PKG_VERSION"),
                model_name: report.model.clone(),
            },
            final_metrics: Totals {
                total_prompt_tokens: tokens.input,
                total_completion_tokens: tokens.output,
                total_cached_tokens: tokens.cache_read,
                total_cost_usd: report.spend.cost,
                total_steps: steps.len(),
            },
            steps,
        })
    }
}

fn calls(turn: &Turn) -> Vec<Call> {
    let masked = |(name, value): (&String, &Value)| {
        (
            name.clone(),
            value.as_str().map_or_else(|| value.clone(), |text| mask_tokens(text).into()),
        )
    };
    let call = |call: &baba_model::ToolCall| Call {
        tool_call_id: call.id.clone(),
        function_name: call.name.clone(),
        arguments: Value::Object(call.arguments.iter().map(masked).collect()),
    };
    turn.calls.iter().map(call).collect()
}

fn metrics(usage: &Usage, cost_usd: Option<f64>) -> Metrics {
    Metrics {
        prompt_tokens: usage.input,
        completion_tokens: usage.output,
        cached_tokens: usage.cache_read,
        cost_usd,
    }
}
