//! Events of a reply.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::complaint::Complaint;
use crate::draft::{Draft, DraftCall, MAX_PARTS};
use crate::failure::Failure;
use crate::message::{PlacedBlock, Thought};
use crate::{Stop, Usage};

type Block = Map<String, Value>;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event {
    MessageStart {
        message: Answer,
    },
    ContentBlockStart {
        index: u64,
        content_block: Block,
    },
    ContentBlockDelta {
        index: u64,
        delta: Delta,
    },
    MessageDelta {
        delta: Option<Ending>,
        usage: Option<Counts>,
    },
    MessageStop,
    Error,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Answer {
    id: Option<String>,
    model: Option<String>,
    content: Option<Vec<Block>>,
    stop_reason: Option<String>,
    usage: Option<Counts>,
    error: Option<Value>,
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Delta {
    #[serde(rename = "text_delta")]
    Text { text: String },
    #[serde(rename = "input_json_delta")]
    Input { partial_json: String },
    #[serde(rename = "thinking_delta")]
    Thinking { thinking: String },
    #[serde(rename = "signature_delta")]
    Signature { signature: String },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Ending {
    stop_reason: Option<String>,
}

#[derive(Deserialize)]
struct Counts {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    output_tokens_details: Option<OutputDetails>,
}

#[derive(Deserialize)]
struct OutputDetails {
    thinking_tokens: Option<u64>,
}

#[derive(Default)]
pub(crate) struct Decoder {
    /// By the index of the block.
    thinking: Vec<(u64, PlacedBlock)>,
    /// The server's `input_tokens`, which leave out the cache.
    fresh_input: u64,
}

impl Decoder {
    pub fn event(&mut self, json: &str, draft: &mut Draft) -> Result<(), Failure> {
        match serde_json::from_str(json).map_err(|cause| Failure::unreadable(json, &cause))? {
            Event::MessageStart { message } => self.begin(message, draft)?,
            Event::ContentBlockStart { index, content_block } => {
                self.open(index, content_block, draft)?;
            }
            Event::ContentBlockDelta { index, delta } => self.extend(index, delta, draft),
            Event::MessageDelta { delta, usage } => {
                self.update(delta.and_then(|ending| ending.stop_reason), usage, draft);
            }
            Event::MessageStop => draft.is_done = true,
            Event::Error => return Err(Complaint::in_stream(json).into()),
            Event::Other => {}
        }
        Ok(())
    }

    pub fn whole(&mut self, json: &str, draft: &mut Draft) -> Result<(), Failure> {
        match serde_json::from_str(json).map_err(|cause| Failure::unreadable(json, &cause))? {
            Answer { error: Some(_), .. } => Err(Complaint::in_stream(json).into()),
            answer => self.begin(answer, draft),
        }
    }

    pub fn thought(self) -> Option<Thought> {
        let blocks: Vec<_> = self.thinking.into_iter().map(|(_, block)| block).collect();
        (!blocks.is_empty()).then_some(Thought::Blocks(blocks))
    }

    fn begin(&mut self, answer: Answer, draft: &mut Draft) -> Result<(), Failure> {
        (draft.id, draft.model) = (answer.id, answer.model);
        self.update(answer.stop_reason, answer.usage, draft);
        let mut blocks = (0..).zip(answer.content.into_iter().flatten());
        blocks.try_for_each(|(index, block)| self.open(index, block, draft))
    }

    fn open(&mut self, index: u64, block: Block, draft: &mut Draft) -> Result<(), Failure> {
        let text = |key: &str| block.get(key).and_then(Value::as_str).unwrap_or_default();
        match text("type") {
            "text" => draft.text += text("text"),
            "tool_use" => {
                // In a stream, an empty object stands in for the fragments to come.
                let input = block.get("input").filter(|it| **it != Value::Object(Map::new()));
                let arguments = input.filter(|it| !it.is_null()).map(Value::to_string);
                let (id, name) = (text("id").to_owned(), text("name").to_owned());
                let (index, arguments) = (Some(index), arguments.unwrap_or_default());
                draft.other_bytes += id.len() + name.len() + arguments.len();
                draft.calls.push(DraftCall { index, id, name, arguments, extras: Map::new() });
            }
            "thinking" | "redacted_thinking" => {
                draft.other_bytes += block.values().map(|it| it.to_string().len()).sum::<usize>();
                let (text_before, calls_before) = (draft.text.len(), draft.calls.len());
                self.thinking.push((index, PlacedBlock { text_before, calls_before, block }));
            }
            _ => {}
        }
        if self.thinking.len() > MAX_PARTS { Err(Failure::Oversized) } else { Ok(()) }
    }

    fn extend(&mut self, index: u64, delta: Delta, draft: &mut Draft) {
        let (field, more) = match delta {
            Delta::Text { text } => return draft.text += &text,
            Delta::Input { partial_json } => {
                if let Some(call) = draft.calls.iter_mut().rfind(|it| it.index == Some(index)) {
                    call.arguments += &partial_json;
                }
                return draft.other_bytes += partial_json.len();
            }
            Delta::Thinking { thinking } => ("thinking", thinking),
            Delta::Signature { signature } => ("signature", signature),
            Delta::Other => return,
        };
        draft.other_bytes += more.len();
        if let Some((_, placed)) = self.thinking.iter_mut().rfind(|(at, _)| *at == index) {
            match placed.block.entry(field).or_insert(Value::Null) {
                Value::String(text) => *text += &more,
                other => *other = more.into(),
            }
        }
    }

    /// Counts are running totals, and each event has only some of them.
    fn update(&mut self, stop: Option<String>, counts: Option<Counts>, draft: &mut Draft) {
        draft.stop = stop.as_deref().map(Stop::from_wire).or(draft.stop.take());
        let Some(counts) = counts else { return };
        let old = draft.usage.unwrap_or_default();
        self.fresh_input = counts.input_tokens.unwrap_or(self.fresh_input);
        let cache_read = counts.cache_read_input_tokens.unwrap_or(old.cache_read);
        let cache_write = counts.cache_creation_input_tokens.unwrap_or(old.cache_write);
        let thinking = counts.output_tokens_details.and_then(|details| details.thinking_tokens);
        draft.usage = Some(Usage {
            input: self.fresh_input.saturating_add(cache_read).saturating_add(cache_write),
            output: counts.output_tokens.unwrap_or(old.output),
            cache_read,
            cache_write,
            reasoning: thinking.unwrap_or(old.reasoning),
        });
    }
}
