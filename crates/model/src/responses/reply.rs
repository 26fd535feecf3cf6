//! Events of a reply. Text is shown as it comes, and all else is taken from finished items.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::complaint::Complaint;
use crate::draft::{Draft, DraftCall, MAX_PARTS};
use crate::failure::Failure;
use crate::message::{OutputItem, Thought};
use crate::{Stop, Usage};

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Event {
    #[serde(rename = "response.output_text.delta", alias = "response.refusal.delta")]
    Text { delta: String },
    #[serde(rename = "response.function_call_arguments.delta")]
    Arguments { delta: String },
    #[serde(rename = "response.output_item.done")]
    Item { item: Item },
    #[serde(
        rename = "response.completed",
        alias = "response.incomplete",
        alias = "response.failed"
    )]
    End { response: Box<Response> },
    #[serde(rename = "error")]
    Error,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Response {
    id: Option<String>,
    model: Option<String>,
    status: Option<String>,
    output: Option<Vec<Item>>,
    usage: Option<Counts>,
    incomplete_details: Option<Shortfall>,
    error: Option<Value>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item {
    Message {
        id: String,
        phase: Option<String>,
        content: Vec<Part>,
    },
    FunctionCall {
        id: Option<String>,
        call_id: String,
        name: String,
        arguments: String,
    },
    Reasoning(Map<String, Value>),
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Part {
    text: Option<String>,
    refusal: Option<String>,
}

#[derive(Deserialize)]
struct Shortfall {
    reason: Option<String>,
}

#[derive(Deserialize)]
struct Counts {
    input_tokens: u64,
    output_tokens: u64,
    input_tokens_details: Option<Details>,
    output_tokens_details: Option<Details>,
}

#[derive(Default, Deserialize)]
struct Details {
    cached_tokens: Option<u64>,
    cache_write_tokens: Option<u64>,
    reasoning_tokens: Option<u64>,
}

#[derive(Default)]
pub(crate) struct Decoder {
    outline: Vec<OutputItem>,
    /// How much of the text belongs to finished messages.
    text_done: usize,
    /// Of the arguments of a call that is not finished, which are counted already.
    counted: usize,
    has_refused: bool,
}

impl Decoder {
    pub fn event(&mut self, json: &str, draft: &mut Draft) -> Result<(), Failure> {
        match serde_json::from_str(json).map_err(|cause| Failure::unreadable(json, &cause))? {
            Event::Text { delta } => draft.text += &delta,
            Event::Arguments { delta } => {
                self.counted += delta.len();
                draft.other_bytes += delta.len();
            }
            Event::Item { item } => self.take(item, draft)?,
            Event::End { response } => self.end(*response, draft)?,
            Event::Error => return Err(Complaint::in_stream(json).into()),
            Event::Other => {}
        }
        Ok(())
    }

    pub fn whole(&mut self, json: &str, draft: &mut Draft) -> Result<(), Failure> {
        let response = serde_json::from_str(json).map_err(|e| Failure::unreadable(json, &e))?;
        self.end(response, draft)
    }

    /// Reasoning is refused if nothing follows it, or if it has only an id to go by.
    pub fn thought(mut self) -> Option<Thought> {
        while let Some(OutputItem::Reasoning(_)) = self.outline.last() {
            self.outline.pop();
        }
        let can_go_back = |item: &OutputItem| match item {
            OutputItem::Reasoning(fields) => {
                fields.get("encrypted_content").is_some_and(Value::is_string)
            }
            _ => true,
        };
        let is_sound = !self.outline.is_empty() && self.outline.iter().all(can_go_back);
        is_sound.then_some(Thought::Items(self.outline))
    }

    fn take(&mut self, item: Item, draft: &mut Draft) -> Result<(), Failure> {
        let item = match item {
            Item::Message { id, phase, content } => {
                self.has_refused |= content.iter().any(|part| part.refusal.is_some());
                if draft.text.len() == self.text_done {
                    draft.text.extend(content.into_iter().filter_map(|it| it.text.or(it.refusal)));
                }
                let start = std::mem::replace(&mut self.text_done, draft.text.len());
                draft.other_bytes += id.len() + phase.as_ref().map_or(0, String::len);
                OutputItem::Message { id, phase, bytes: self.text_done - start }
            }
            Item::FunctionCall { id, call_id, name, arguments } => {
                let names = id.as_ref().map_or(0, String::len) + call_id.len() + name.len();
                let counted = std::mem::take(&mut self.counted);
                draft.other_bytes += names + arguments.len().saturating_sub(counted);
                draft.calls.push(DraftCall { id: call_id, name, arguments, ..Default::default() });
                OutputItem::Call { id }
            }
            Item::Reasoning(fields) => {
                draft.other_bytes += fields.values().map(|it| it.to_string().len()).sum::<usize>();
                OutputItem::Reasoning(fields)
            }
            Item::Other => return Ok(()),
        };
        self.outline.push(item);
        if self.outline.len() > MAX_PARTS { Err(Failure::Oversized) } else { Ok(()) }
    }

    fn end(&mut self, response: Response, draft: &mut Draft) -> Result<(), Failure> {
        let Response { id, model, status, output, usage, incomplete_details, error } = response;
        if error.is_some() || status.as_deref() == Some("failed") {
            // The error alone: the rest repeats the request, whose words could pass for signs.
            let error = error.unwrap_or_else(|| "the reply ended in an error".into());
            return Err(Complaint::in_stream(&error.to_string()).into());
        }
        if self.outline.is_empty() {
            output.into_iter().flatten().try_for_each(|item| self.take(item, draft))?;
        }
        let reason = incomplete_details.and_then(|details| details.reason);
        draft.stop = status.map(|status| match status.as_str() {
            _ if self.has_refused || reason.as_deref() == Some("content_filter") => Stop::Refusal,
            "completed" => Stop::End,
            // Whatever cut it short, its last call may be half of one.
            _ => Stop::Length,
        });
        (draft.id, draft.model, draft.usage) = (id, model, usage.map(Counts::usage));
        draft.is_done = true;
        Ok(())
    }
}

impl Counts {
    fn usage(self) -> Usage {
        let prompt = self.input_tokens_details.unwrap_or_default();
        Usage {
            input: self.input_tokens,
            output: self.output_tokens,
            cache_read: prompt.cached_tokens.unwrap_or(0),
            cache_write: prompt.cache_write_tokens.unwrap_or(0),
            reasoning: self.output_tokens_details.and_then(|it| it.reasoning_tokens).unwrap_or(0),
        }
    }
}
