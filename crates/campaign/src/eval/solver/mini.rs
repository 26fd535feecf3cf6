//! mini-swe-agent 2, with our model and our limits.

use baba_model::{Model, Provider, Usage};
use baba_profile::quote;
use serde::Deserialize;
use serde_json::json;

use super::command::Guest;
use super::{Order, Solution};
use crate::Error;
use crate::eval::copy::{Copy, last_words};
use crate::outside::{Spent, mask};

const PROGRAM: &str = "mini";
const TRAJECTORY: &str = "trajectory.json";
/// As our `run_shell` has.
const COMMAND_SECONDS: u64 = 120;
/// Its endings that are its own doing.
const FAIR: [&str; 5] = [
    "Submitted",
    "LimitsExceeded",
    "TimeExceeded",
    "RepeatedFormatError",
    "ContextWindowExceededError",
];
const UNATTENDED: [(&str, &str); 5] = [
    ("MSWEA_CONFIGURED", "true"),
    ("MSWEA_SILENT_STARTUP", "1"),
    ("MSWEA_COST_TRACKING", "ignore_errors"),
    ("LITELLM_LOCAL_MODEL_COST_MAP", "True"),
    ("LITELLM_TELEMETRY", "False"),
];

pub(super) fn solve(order: &Order<'_>, copy: Copy) -> Result<Solution, Error> {
    if which::which_global(PROGRAM).is_err() {
        return Err(Error::new(
            "mini-swe-agent's `mini` is not on PATH",
            "pip install mini-swe-agent",
        ));
    }
    let model = Model::connect(
        &order.arm.options.choice()?,
        &|name| std::env::var(name).ok(),
        order.lab.cancel,
    )?;
    let guest = match Guest::admit(order, copy, PROGRAM)? {
        Ok(guest) => guest,
        Err(unfit) => return Ok(Solution::unfair(unfit)),
    };
    let (route, base) = match model.provider() {
        Provider::Anthropic => ("anthropic", model.base_url().trim_end_matches("/v1")),
        Provider::OpenRouter => ("openrouter", model.base_url()),
        _ => ("openai", model.base_url()),
    };
    let (name, limits) = (format!("{route}/{}", model.name()), order.arm.options.limits());
    // It holds its cost limit by LiteLLM's prices.
    let prices = model.price().map_or(json!({}), |price| {
        let [input, output, cached] = [price.input, price.output, price.cache_read.unwrap_or(price.input)].map(|it| it / 1e6);
        json!({ &name: { "litellm_provider": route, "mode": "chat", "input_cost_per_token": input, "output_cost_per_token": output, "cache_read_input_token_cost": cached } })
    });
    let settings = json!({
        "run": { "task": order.prompt },
        "agent": { "agent_class": "default", "step_limit": limits.turns, "cost_limit": limits.cost.max(1e-9) },
        "environment": { "timeout": COMMAND_SECONDS },
        "model": {
            "model_name": name,
            "litellm_model_registry": guest.hand("prices.json", &prices.to_string())?,
            "model_kwargs": { "api_base": base, "max_tokens": limits.turn_tokens.min(model.max_output().unwrap_or(u64::MAX)) },
        },
    });
    let [settings, output] =
        [guest.hand("settings.yaml", &as_yaml(&settings))?, guest.hand(TRAJECTORY, "")?];
    let command = format!(
        "{PROGRAM} -c mini.yaml -c {} -o {} </dev/null",
        quote(settings.as_str()),
        quote(output.as_str())
    );
    let mut variables =
        Vec::from(UNATTENDED.map(|(name, value)| (name.to_owned(), value.to_owned())));
    variables.push((
        format!("{}_API_KEY", route.to_uppercase()),
        model.key().unwrap_or("none").to_owned(),
    ));
    let solution = guest.work(&command, &variables)?;

    let record = mask(&guest.take(TRAJECTORY).unwrap_or_default(), &variables);
    let is_cut = solution.status.as_ref().map_or(true, |status| status == "timeout");
    let Ok(trajectory) = serde_json::from_str::<Trajectory>(&record) else {
        let cause = format!("mini-swe-agent left no trajectory: {}", last_words(&solution.record));
        return Ok(if is_cut { solution } else { Solution { status: Err(cause), ..solution } });
    };
    let status = match trajectory.info.exit_status.clone() {
        _ if is_cut => solution.status,
        status if FAIR.contains(&&*status) => Ok(status),
        status => Err(format!("mini-swe-agent broke off with {status}")),
    };
    Ok(Solution {
        status,
        patch: solution.patch,
        spent: trajectory.spent(&model),
        record,
        record_ending: TRAJECTORY,
    })
}

/// JSON is YAML, but for some characters that YAML takes only as escapes.
fn as_yaml(value: &serde_json::Value) -> String {
    let escape = |c: char| {
        if c.is_ascii() && c != '\x7f' { c.to_string() } else { format!("\\U{:08x}", u32::from(c)) }
    };
    value.to_string().chars().map(escape).collect()
}

#[derive(Deserialize)]
struct Trajectory {
    info: Info,
    messages: Vec<Message>,
}

#[derive(Deserialize)]
struct Info {
    exit_status: String,
    model_stats: Stats,
}

#[derive(Deserialize)]
struct Stats {
    instance_cost: f64,
    api_calls: u32,
}

#[derive(Deserialize)]
struct Message {
    /// Its shape varies with the message and the provider.
    #[serde(default)]
    extra: serde_json::Value,
}

impl Trajectory {
    /// At the same prices as our own agent's.
    fn spent(&self, model: &Model) -> Spent {
        let mut tokens = Usage::default();
        for usage in self.messages.iter().map(|message| &message.extra["response"]["usage"]) {
            let count = |path| usage.pointer(path).and_then(serde_json::Value::as_u64).unwrap_or(0);
            tokens += Usage {
                input: count("/prompt_tokens"),
                output: count("/completion_tokens"),
                cache_read: count("/prompt_tokens_details/cached_tokens"),
                cache_write: count("/cache_creation_input_tokens"),
                reasoning: count("/completion_tokens_details/reasoning_tokens"),
            };
        }
        let Stats { instance_cost, api_calls } = self.info.model_stats;
        let cost = model
            .price()
            .map(|price| price.cost(&tokens))
            .or((instance_cost > 0.0).then_some(instance_cost));
        Spent { turns: Some(api_calls), tokens: Some(tokens), cost }
    }
}
