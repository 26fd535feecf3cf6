//! The limits, held by reserving the worst that a request can cost before it is sent.

use baba_model::{Message, Model, Price, ToolSpec};

use crate::agent::Halt;
use crate::{Limits, Spend};

/// A reply with less room than this is not worth asking for.
const LEAST_OUTPUT: u64 = 256;
/// What a provider's template adds to each message, at most.
const FRAMING: u64 = 16;

pub(crate) struct Budget {
    /// `context` is no more than the model's window.
    pub limits: Limits,
}

/// Generous: other vendors' tokenizers make up to half as many tokens again as the one that we have.
pub(crate) fn tokens(text: &str) -> u64 {
    (baba_tokens::count(text) * 3 / 2).max(text.len() / 3) as u64
}

pub(crate) fn tokens_of_tools(tools: &[ToolSpec]) -> u64 {
    tokens(&serde_json::to_string(tools).unwrap_or_default())
}

pub(crate) fn tokens_of(messages: &[Message]) -> u64 {
    let of = |message: &Message| match message {
        Message::User { text } | Message::Tool { text, .. } => tokens(text),
        Message::Assistant(turn) => tokens(&serde_json::to_string(turn).unwrap_or_default()),
    };
    messages.iter().map(|message| of(message) + FRAMING).sum()
}

impl Budget {
    pub fn new(mut limits: Limits, model: &Model) -> Self {
        limits.context = limits.context.min(model.window().unwrap_or(u64::MAX));
        Self { limits }
    }

    pub fn compacts_at(&self) -> u64 {
        self.limits.context / 4 * 3
    }

    /// In a small window, a result of the usual size would be compacted before the model saw it.
    pub fn result_tokens(&self) -> usize {
        (self.limits.context / 8).clamp(200, baba_tools::MAX_TOKENS as u64) as usize
    }

    pub fn allow_turn(&self, spend: &Spend) -> Result<(), Halt> {
        match self.limits.turns {
            most if spend.turns >= most => Err(Halt::Budget(format!(
                "the limit on turns, {most}, is reached; a higher --max-turns goes on"
            ))),
            _ => Ok(()),
        }
    }

    /// The most that the model may write in reply to `input` tokens.
    pub fn allow_output(&self, model: &Model, input: u64, spend: &Spend) -> Result<u64, Halt> {
        let Limits { cost, tokens, context, turn_tokens, .. } = self.limits;
        let window = context.min(model.window().unwrap_or(u64::MAX));
        let wanted = turn_tokens.min(model.max_output().unwrap_or(u64::MAX));
        let least = LEAST_OUTPUT.min(wanted);
        let room = window.saturating_sub(input);
        if room < least {
            return Err(Halt::Failed(format!("{}; {WIDEN}", too_small(window, input))));
        }
        let used = spend.tokens.input + spend.tokens.output;
        let left = tokens.map_or(u64::MAX, |most| most.saturating_sub(used + input));
        if left < least {
            let most = tokens.unwrap_or_default();
            return Err(Halt::Budget(format!(
                "the next request could pass the limit of {most} tokens; a higher --max-tokens goes on"
            )));
        }
        let affordable = price(model, spend).map_or(u64::MAX, |price| {
            let money =
                (cost - spend.cost.unwrap_or(0.0)) * 1e6 - input as f64 * price.dearest_input();
            match money {
                money if money < 0.0 => 0,
                money if price.output > 0.0 => (money / price.output) as u64,
                _ => u64::MAX,
            }
        });
        if affordable < least {
            return Err(Halt::Budget(format!(
                "the next request could pass the limit of ${cost}; a higher --max-cost goes on"
            )));
        }
        Ok(wanted.min(room).min(left).min(affordable))
    }
}

/// A provider that names no price may still bill each reply, which gives a mean one.
pub(crate) fn price(model: &Model, spend: &Spend) -> Option<Price> {
    model.price().or_else(|| {
        let mean = spend.cost? * 1e6 / (spend.tokens.input + spend.tokens.output).max(1) as f64;
        Some(Price { input: mean, output: mean, cache_read: None, cache_write: None })
    })
}

pub(crate) const WIDEN: &str =
    "raise --max-context or the server's context length, or choose another model";

pub(crate) fn too_small(window: u64, needed: u64) -> String {
    format!("a window of {window} tokens is too small for a prompt of up to {needed}")
}
