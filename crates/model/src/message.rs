//! A conversation, free of any dialect, as a transcript stores it.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Usage;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Request<'a> {
    pub system: &'a str,
    /// If there are none, the calls and results in `messages` are sent as text.
    pub tools: &'a [ToolSpec],
    /// Each call must be followed by exactly one result, before any other message.
    pub messages: &'a [Message],
    /// Lowered to the model's own limit, where that is known.
    pub max_output_tokens: u64,
    /// The same for a whole run, so that a provider routes it to one cache.
    pub session: &'a str,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    pub schema: Map<String, Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "lowercase")]
pub enum Message {
    User { text: String },
    Assistant(Turn),
    Tool { call_id: String, text: String, is_error: bool },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    /// Valid only while everything before it is unchanged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<Reasoning>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    pub arguments: Map<String, Value>,
    /// Why the call must not be run, in a sentence for the model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extras: Option<Extras>,
}

/// Fields of a call that only its model understands, such as Gemini's signature.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Extras {
    pub(crate) model: String,
    pub(crate) fields: Map<String, Value>,
}

/// Opaque, and sent back only to the model that made it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reasoning {
    pub(crate) model: String,
    pub(crate) thought: Thought,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Thought {
    /// Fields of an assistant's chat message.
    Fields(Map<String, Value>),
    /// Anthropic's thinking blocks.
    Blocks(Vec<PlacedBlock>),
    /// The items of an OpenAI response, in their order.
    Items(Vec<OutputItem>),
}

/// What the turn does not hold of an item.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum OutputItem {
    Reasoning(Map<String, Value>),
    /// The next `bytes` of the turn's text.
    Message {
        id: String,
        phase: Option<String>,
        bytes: usize,
    },
    /// The turn's next call.
    Call {
        id: Option<String>,
    },
}

/// Thinking can come between texts and calls, and has to go back in the same place.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct PlacedBlock {
    pub text_before: usize,
    pub calls_before: usize,
    pub block: Map<String, Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub turn: Turn,
    pub stop: Stop,
    pub usage: Option<Usage>,
    /// In dollars: as the provider reports it, or else from the price.
    pub cost: Option<f64>,
    pub id: Option<String>,
    /// The model that answered, as the server names it.
    pub model: Option<String>,
    /// From the start of the attempt that succeeded.
    pub first_chunk: Duration,
    /// Each is one sentence for the user, with its remedy.
    pub warnings: Vec<String>,
    /// The text holds a call that the server did not recognise as one.
    pub wrote_call_as_text: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    End,
    ToolCalls,
    Length,
    Refusal,
    Other(String),
}

impl Stop {
    pub fn name(&self) -> &str {
        match self {
            Self::End => "end",
            Self::ToolCalls => "tool_calls",
            Self::Length => "length",
            Self::Refusal => "refusal",
            Self::Other(name) => name,
        }
    }

    /// One table for Chat and Messages, since gateways let the other's words through.
    pub(crate) fn from_wire(reason: &str) -> Self {
        match reason {
            "stop" | "end_turn" | "stop_sequence" | "eos" => Self::End,
            "tool_calls" | "tool_use" | "function_call" => Self::ToolCalls,
            "length" | "max_tokens" | "model_context_window_exceeded" => Self::Length,
            "content_filter" | "refusal" => Self::Refusal,
            other => Self::Other(other.chars().filter(|c| !c.is_control()).take(64).collect()),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Progress<'a> {
    Text(&'a str),
    /// Comes before the wait. The text so far is void.
    Retry {
        /// From 1.
        attempt: u32,
        wait: Duration,
        cause: &'a str,
        /// The size of the output so far, if the attempt got a 200 and so may be billed.
        streamed_bytes: Option<u64>,
    },
}
