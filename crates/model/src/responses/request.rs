//! The body of a request, borrowed from the history.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::chat::as_string;
use crate::history::{Outgoing, is_blank, result_text};
use crate::message::{OutputItem, Thought};
use crate::{Message, ToolCall, Turn};

/// A lower limit is refused.
const LEAST_OUTPUT_TOKENS: u64 = 16;
/// A call that comes back without it counts as changed, and the reasoning after it is dropped.
const COMPLETED: &str = "completed";

type Object = Map<String, Value>;

#[derive(Serialize)]
pub(crate) struct Body<'a> {
    model: &'a str,
    stream: bool,
    store: bool,
    include: [&'static str; 1],
    max_output_tokens: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt_cache_key: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instructions: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    input: Vec<Item<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    parameters: &'a Object,
    /// Strict schemas have no optional arguments.
    strict: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item<'a> {
    Message {
        role: &'static str,
        content: &'a str,
    },
    /// A message as the server gave it.
    #[serde(rename = "message")]
    OwnMessage {
        role: &'static str,
        id: &'a str,
        status: &'static str,
        #[serde(skip_serializing_if = "Option::is_none")]
        phase: Option<&'a str>,
        content: [Text<'a>; 1],
    },
    FunctionCall {
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<&'a str>,
        status: &'static str,
        call_id: &'a str,
        name: &'a str,
        #[serde(serialize_with = "as_string")]
        arguments: &'a Object,
    },
    FunctionCallOutput {
        call_id: &'a str,
        output: &'a str,
    },
    Reasoning(&'a Object),
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "output_text")]
struct Text<'a> {
    text: &'a str,
    annotations: [(); 0],
}

impl<'a> Body<'a> {
    pub fn new(outgoing: &Outgoing<'a>) -> Self {
        let request = outgoing.request;
        let tools = request.tools.iter().map(|spec| Tool {
            name: &spec.name,
            description: &spec.description,
            parameters: &spec.schema,
            strict: false,
        });
        let mut input = Vec::new();
        for message in request.messages {
            match message {
                Message::User { text } => input.extend(plain("user", text)),
                Message::Assistant(turn) => input.extend(said(turn, outgoing.thought(turn))),
                Message::Tool { call_id, text, .. } => {
                    input.push(Item::FunctionCallOutput { call_id, output: result_text(text) });
                }
            }
        }
        Self {
            model: outgoing.model,
            stream: true,
            store: false,
            include: ["reasoning.encrypted_content"],
            max_output_tokens: request.max_output_tokens.max(LEAST_OUTPUT_TOKENS),
            prompt_cache_key: outgoing.session(),
            instructions: Some(request.system).filter(|system| !is_blank(system)),
            tools: tools.collect(),
            input,
        }
    }
}

fn plain<'a>(role: &'static str, content: &'a str) -> Option<Item<'a>> {
    (!is_blank(content)).then_some(Item::Message { role, content })
}

/// An item's id is refused without the reasoning before it, so both are sent or neither.
fn said<'a>(turn: &'a Turn, thought: Option<&'a Thought>) -> Vec<Item<'a>> {
    let outline = match thought {
        _ if is_blank(&turn.text) && turn.calls.is_empty() => return Vec::new(),
        Some(Thought::Items(outline)) => outline.as_slice(),
        _ => &[],
    };
    let (mut items, mut rest, mut calls) = (Vec::new(), turn.text.as_str(), turn.calls.iter());
    for item in outline {
        items.extend(match item {
            OutputItem::Reasoning(fields) => Some(Item::Reasoning(fields)),
            OutputItem::Call { id } => calls.next().map(|it| call(it, id.as_deref())),
            OutputItem::Message { id, phase, bytes } => {
                // The caller may have shortened the turn since.
                let text;
                (text, rest) = rest.split_at(rest.floor_char_boundary(*bytes));
                let (phase, content) = (phase.as_deref(), [Text { text, annotations: [] }]);
                Some(Item::OwnMessage { role: "assistant", id, status: COMPLETED, phase, content })
            }
        });
    }
    items.extend(plain("assistant", rest));
    items.extend(calls.map(|it| call(it, None)));
    items
}

fn call<'a>(call: &'a ToolCall, id: Option<&'a str>) -> Item<'a> {
    let ToolCall { id: call_id, name, arguments, .. } = call;
    Item::FunctionCall { id, status: COMPLETED, call_id, name, arguments }
}
