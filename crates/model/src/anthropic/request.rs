//! The body of a request, borrowed from the history.

use std::borrow::Cow;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::draft::is_name_char;
use crate::history::{Outgoing, is_blank, result_text};
use crate::message::Thought;
use crate::{Message, ToolCall, Turn};

#[derive(Serialize)]
pub(crate) struct Body<'a> {
    model: &'a str,
    stream: bool,
    max_tokens: u64,
    /// This mark moves to the last block by itself.
    cache_control: CacheControl,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system: Option<[System<'a>; 1]>,
    messages: Vec<Item<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(crate) enum CacheControl {
    Ephemeral,
}

#[derive(Serialize)]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a Map<String, Value>,
}

/// It has a mark of its own, so that it and the tools stay cached through a compaction.
#[derive(Serialize)]
#[serde(tag = "type", rename = "text")]
struct System<'a> {
    text: &'a str,
    cache_control: CacheControl,
}

#[derive(Serialize)]
struct Item<'a> {
    role: &'static str,
    #[serde(serialize_with = "plainly")]
    content: Vec<Block<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block<'a> {
    Text {
        text: &'a str,
    },
    ToolUse {
        id: Cow<'a, str>,
        name: &'a str,
        input: &'a Map<String, Value>,
    },
    ToolResult {
        tool_use_id: Cow<'a, str>,
        content: &'a str,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        is_error: bool,
    },
    #[serde(untagged)]
    Thinking(&'a Map<String, Value>),
}

impl<'a> Body<'a> {
    pub fn new(outgoing: &Outgoing<'a>) -> Self {
        let request = outgoing.request;
        let tools = request.tools.iter().map(|spec| Tool {
            name: &spec.name,
            description: &spec.description,
            input_schema: &spec.schema,
        });
        let system = System { text: request.system, cache_control: CacheControl::Ephemeral };
        // The results of a turn share a message. A user's words get their own, which the
        // server joins to it: joining them here would change a message that was already sent.
        let is_result = |message: &Message| matches!(message, Message::Tool { .. });
        let groups = request.messages.chunk_by(|a, b| is_result(a) && is_result(b));
        let items = groups.map(|group| match group {
            [Message::Assistant(turn)] => {
                Item { role: "assistant", content: said(turn, outgoing.thought(turn)) }
            }
            _ => Item { role: "user", content: group.iter().filter_map(told).collect() },
        });
        Self {
            model: outgoing.model,
            stream: true,
            max_tokens: request.max_output_tokens,
            cache_control: CacheControl::Ephemeral,
            tools: tools.collect(),
            system: (!is_blank(request.system)).then_some([system]),
            messages: items.filter(|item| !item.content.is_empty()).collect(),
        }
    }
}

/// llama.cpp drops a list of text blocks under some templates, but never a string.
fn plainly<S: Serializer>(blocks: &[Block<'_>], serializer: S) -> Result<S::Ok, S::Error> {
    match blocks {
        [Block::Text { text }] => text.serialize(serializer),
        blocks => blocks.serialize(serializer),
    }
}

fn told(message: &Message) -> Option<Block<'_>> {
    match message {
        Message::User { text } => text_block(text),
        Message::Tool { call_id, text, is_error } => Some(Block::ToolResult {
            tool_use_id: id(call_id),
            content: result_text(text),
            is_error: *is_error,
        }),
        Message::Assistant(_) => None,
    }
}

fn said<'a>(turn: &'a Turn, thought: Option<&'a Thought>) -> Vec<Block<'a>> {
    let thinking = match thought {
        _ if is_blank(&turn.text) && turn.calls.is_empty() => return Vec::new(),
        Some(Thought::Blocks(blocks)) => blocks.as_slice(),
        _ => &[],
    };
    let places = thinking.iter().map(|it| (it.text_before, it.calls_before, Some(&it.block)));
    let (mut blocks, mut text_from, mut calls_from) = (Vec::new(), 0, 0);
    for (text_to, calls_to, thinking) in places.chain([(usize::MAX, usize::MAX, None)]) {
        // The caller may have shortened the turn since.
        let text_to = turn.text.floor_char_boundary(text_to).max(text_from);
        let calls_to = calls_to.min(turn.calls.len()).max(calls_from);
        blocks.extend(text_block(&turn.text[text_from..text_to]));
        blocks.extend(turn.calls[calls_from..calls_to].iter().map(tool_use));
        blocks.extend(thinking.map(Block::Thinking));
        (text_from, calls_from) = (text_to, calls_to);
    }
    blocks
}

fn text_block(text: &str) -> Option<Block<'_>> {
    (!is_blank(text)).then_some(Block::Text { text })
}

fn tool_use(call: &ToolCall) -> Block<'_> {
    Block::ToolUse { id: id(&call.id), name: &call.name, input: &call.arguments }
}

/// An id from another provider may hold characters that this one refuses.
fn id(id: &str) -> Cow<'_, str> {
    if id.chars().all(is_name_char) {
        return id.into();
    }
    let escape = |c| if is_name_char(c) { String::from(c) } else { format!("_{:x}", u32::from(c)) };
    id.chars().map(escape).collect()
}
