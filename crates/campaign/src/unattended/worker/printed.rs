//! What a worker has printed: the JSON of Claude Code or Codex, or else plain text.

use baba_model::Usage;
use serde::Deserialize;

use crate::Spent;

#[derive(Default)]
pub(super) struct Printed {
    pub said: Vec<String>,
    pub error: Option<String>,
    /// It has reached its limit on turns or money.
    pub is_at_limit: bool,
    pub spent: Spent,
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Line {
    #[serde(rename = "result")]
    Result {
        #[serde(default)]
        subtype: String,
        #[serde(default)]
        is_error: bool,
        result: Option<String>,
        num_turns: Option<u32>,
        total_cost_usd: Option<f64>,
        usage: Option<Tokens>,
    },
    #[serde(rename = "item.completed")]
    Item { item: Item },
    #[serde(rename = "turn.completed")]
    Completed { usage: Option<Tokens> },
    #[serde(rename = "turn.failed")]
    Failed { error: Failure },
}

#[derive(Deserialize)]
struct Item {
    r#type: String,
    text: Option<String>,
}

#[derive(Deserialize)]
struct Failure {
    message: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens {
    input_tokens: u64,
    output_tokens: u64,
    /// Codex counts these in `input_tokens`, and Claude Code does not count the next two.
    cached_input_tokens: u64,
    cache_read_input_tokens: u64,
    cache_creation_input_tokens: u64,
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        let (read, written) = (tokens.cache_read_input_tokens, tokens.cache_creation_input_tokens);
        Self {
            input: tokens.input_tokens.saturating_add(read).saturating_add(written),
            output: tokens.output_tokens,
            cache_read: read.saturating_add(tokens.cached_input_tokens),
            cache_write: written,
            reasoning: 0,
        }
    }
}

impl Printed {
    pub fn of(output: &str) -> Self {
        let lines: Vec<Line> =
            output.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        if lines.is_empty() {
            return Self { said: vec![output.to_owned()], ..Self::default() };
        }
        let mut printed = Self::default();
        for line in lines {
            match line {
                Line::Result { subtype, is_error, result, num_turns, total_cost_usd, usage } => {
                    let cost = total_cost_usd.filter(|cost| *cost >= 0.0);
                    printed.spent = printed.spent.and(Spent {
                        turns: num_turns,
                        tokens: usage.map(Usage::from),
                        cost,
                    });
                    printed.is_at_limit = subtype.starts_with("error_max_");
                    match is_error || subtype.starts_with("error") {
                        true => printed.error = result.or(Some(subtype)),
                        false => printed.said.extend(result),
                    }
                }
                Line::Item { item } => {
                    printed.said.extend(item.text.filter(|_| item.r#type == "agent_message"))
                }
                Line::Completed { usage } => {
                    printed.spent = printed
                        .spent
                        .and(Spent { tokens: usage.map(Usage::from), ..Spent::default() });
                }
                Line::Failed { error } => printed.error = Some(error.message),
            }
        }
        printed
    }
}
