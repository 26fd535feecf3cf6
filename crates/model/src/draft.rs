//! A reply while it arrives, and how it becomes a turn that is safe to run and to send back.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use serde_json::{Map, Value};

use crate::message::Thought;
use crate::{Extras, Reasoning, Stop, ToolCall, Turn, Usage};

/// A million tokens: far above any model's limit.
pub(crate) const MAX_REPLY_BYTES: usize = 4 << 20;
pub(crate) const MAX_PARTS: usize = 1024;
const MAX_ID_BYTES: usize = 40;
const MAX_NAME_CHARS: usize = 64;

#[derive(Default)]
pub(crate) struct Draft {
    pub text: String,
    pub calls: Vec<DraftCall>,
    pub thought: Option<Thought>,
    pub stop: Option<Stop>,
    pub usage: Option<Usage>,
    pub cost: Option<f64>,
    pub id: Option<String>,
    pub model: Option<String>,
    pub first_chunk: Option<Duration>,
    /// The stream's last event has come.
    pub is_done: bool,
    /// Of all that is kept besides the text.
    pub other_bytes: usize,
}

#[derive(Default)]
pub(crate) struct DraftCall {
    pub index: Option<u64>,
    pub id: String,
    pub name: String,
    pub arguments: String,
    pub extras: Map<String, Value>,
}

impl Draft {
    pub fn bytes(&self) -> usize {
        self.text.len() + self.other_bytes
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.calls.is_empty()
    }

    pub fn is_oversized(&self) -> bool {
        self.bytes() > MAX_REPLY_BYTES || self.calls.len() > MAX_PARTS
    }

    /// `ids` are those in use, and gain the new ones.
    pub fn take_turn(&mut self, model: &str, ids: &mut HashSet<String>) -> (Turn, Stop) {
        // Some servers say `stop` after calls.
        let stop = match self.stop.take().unwrap_or(Stop::End) {
            Stop::End | Stop::ToolCalls if self.calls.is_empty() => Stop::End,
            Stop::End => Stop::ToolCalls,
            stop => stop,
        };
        let calls = self.calls.drain(..).map(|call| call.finish(model, &stop, ids)).collect();
        let reasoning =
            self.thought.take().map(|thought| Reasoning { model: model.into(), thought });
        (Turn { text: std::mem::take(&mut self.text), calls, reasoning }, stop)
    }
}

impl DraftCall {
    fn finish(self, model: &str, stop: &Stop, ids: &mut HashSet<String>) -> ToolCall {
        let mut id = self.id;
        while id.is_empty() || id.len() > MAX_ID_BYTES || !ids.insert(id.clone()) {
            // Nine letters and digits are the one form that every provider takes.
            id = format!("{:09x}", RandomState::new().hash_one(&id) >> 28);
        }
        let arguments = parse(&self.arguments);
        let fault = match (stop, &arguments) {
            (Stop::Length, _) => Some(
                "The reply reached the output limit, so this call was not run; \
                 send it again, in smaller steps if it is long."
                    .into(),
            ),
            (Stop::Refusal, _) => Some("The reply was refused, so this call was not run.".into()),
            (_, Err(cause)) => Some(format!(
                "The arguments are not a valid JSON object ({cause}), so this call was not run; \
                 send it again."
            )),
            _ => None,
        };
        // A provider refuses a history that holds a name of another form.
        let name = self.name.trim().chars().take(MAX_NAME_CHARS);
        let name: String = name.map(|c| if is_name_char(c) { c } else { '_' }).collect();
        let name = if name.is_empty() { "unnamed".into() } else { name };
        let extras = Some(self.extras).filter(|fields| !fields.is_empty());
        let extras = extras.map(|fields| Extras { model: model.into(), fields });
        ToolCall { id, name, arguments: arguments.unwrap_or_default(), fault, extras }
    }
}

pub(crate) fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

fn parse(arguments: &str) -> Result<Map<String, Value>, String> {
    if arguments.trim().is_empty() {
        return Ok(Map::new());
    }
    let value = match serde_json::from_str(arguments).map_err(|cause| cause.to_string())? {
        // Some models encode the object twice.
        Value::String(inner) => serde_json::from_str(&inner).unwrap_or(Value::String(inner)),
        value => value,
    };
    match value {
        // A transcript nests it further, and must stay within what a parser reads back.
        _ if depth(&value) > 64 => Err("they nest too deeply".into()),
        Value::Object(object) => Ok(object),
        Value::Null => Ok(Map::new()),
        _ => Err("they are another kind of value".into()),
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
