//! Chunks of a reply. Any field may be missing or null, and a whole answer is one chunk.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::complaint::Complaint;
use crate::draft::{Draft, DraftCall, MAX_PARTS};
use crate::failure::Failure;
use crate::message::Thought;
use crate::{Stop, Usage};

#[derive(Deserialize)]
struct Chunk {
    id: Option<String>,
    model: Option<String>,
    choices: Option<Vec<Choice>>,
    usage: Option<Counts>,
    error: Option<Value>,
    object: Option<String>,
}

#[derive(Deserialize)]
struct Choice {
    delta: Option<Delta>,
    message: Option<Delta>,
    finish_reason: Option<String>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Delta {
    content: Option<Value>,
    refusal: Option<String>,
    tool_calls: Option<Vec<Fragment>>,
    reasoning_content: Option<Value>,
    reasoning: Option<Value>,
    reasoning_text: Option<Value>,
    reasoning_details: Option<Vec<Map<String, Value>>>,
}

#[derive(Deserialize)]
struct Fragment {
    index: Option<u64>,
    id: Option<String>,
    function: Option<Function>,
    #[serde(flatten)]
    extras: Map<String, Value>,
}

#[derive(Default, Deserialize)]
struct Function {
    name: Option<String>,
    arguments: Option<Value>,
}

#[derive(Deserialize)]
struct Counts {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    total_tokens: Option<u64>,
    prompt_tokens_details: Option<Details>,
    completion_tokens_details: Option<Details>,
    cost: Option<Value>,
    is_byok: Option<bool>,
    cost_details: Option<Details>,
}

#[derive(Default, Deserialize)]
struct Details {
    cached_tokens: Option<u64>,
    cache_write_tokens: Option<u64>,
    reasoning_tokens: Option<u64>,
    upstream_inference_cost: Option<f64>,
}

#[derive(Default)]
pub(crate) struct Decoder {
    /// With the name of its field, under which it goes back.
    reasoning: Option<(&'static str, String)>,
    details: Vec<Map<String, Value>>,
    has_refused: bool,
}

impl Decoder {
    pub fn event(&mut self, json: &str, draft: &mut Draft) -> Result<(), Failure> {
        let chunk: Chunk = serde_json::from_str(json).map_err(|e| Failure::unreadable(json, &e))?;
        if chunk.error.is_some() || chunk.object.as_deref() == Some("error") {
            return Err(Complaint::in_stream(json).into());
        }
        draft.id = draft.id.take().or(chunk.id.filter(|id| !id.is_empty()));
        draft.model = draft.model.take().or(chunk.model.filter(|name| !name.is_empty()));
        if let Some(counts) = chunk.usage {
            count(counts, draft);
        }
        let Some(choice) = chunk.choices.into_iter().flatten().next() else { return Ok(()) };
        if choice.error.is_some() || choice.finish_reason.as_deref() == Some("error") {
            let error = choice.error.unwrap_or_else(|| "the reply ended in an error".into());
            return Err(Complaint::in_stream(&error.to_string()).into());
        }
        let is_whole = choice.delta.is_none();
        if let Some(mut delta) = choice.delta.or(choice.message) {
            self.think(&mut delta, draft)?;
            self.say(delta, is_whole, draft);
        }
        if let Some(reason) = choice.finish_reason.filter(|reason| !reason.is_empty()) {
            draft.stop =
                Some(if self.has_refused { Stop::Refusal } else { Stop::from_wire(&reason) });
        }
        Ok(())
    }

    fn say(&mut self, delta: Delta, is_whole: bool, draft: &mut Draft) {
        match delta.content {
            Some(Value::String(text)) => draft.text += &text,
            Some(Value::Array(parts)) => {
                draft.text.extend(parts.iter().filter_map(|part| part["text"].as_str()));
            }
            _ => {}
        }
        if let Some(refusal) = delta.refusal.filter(|refusal| !refusal.is_empty()) {
            self.has_refused = true;
            draft.text += &refusal;
        }
        for fragment in delta.tool_calls.into_iter().flatten().take(MAX_PARTS + 1) {
            add(fragment, is_whole, draft);
        }
    }

    fn think(&mut self, delta: &mut Delta, draft: &mut Draft) -> Result<(), Failure> {
        // Some servers send the same text under two names.
        let texts = [
            ("reasoning_content", &delta.reasoning_content),
            ("reasoning", &delta.reasoning),
            ("reasoning_text", &delta.reasoning_text),
        ];
        let mut texts = texts.iter().filter_map(|(name, it)| Some((*name, it.as_ref()?.as_str()?)));
        let text = texts.find(|(_, text)| !text.is_empty());
        if let Some((name, text)) = text {
            self.reasoning.get_or_insert((name, String::new())).1 += text;
        }
        let mut detail_bytes = 0;
        for detail in delta.reasoning_details.take().into_iter().flatten() {
            let is_joined = self.details.last_mut().is_some_and(|last| join(last, &detail));
            let words = WORDS.iter().filter_map(|key| detail.get(*key)?.as_str()).map(str::len);
            detail_bytes += if is_joined { words.sum() } else { size(&detail) };
            self.details.extend((!is_joined).then_some(detail));
        }
        draft.other_bytes += detail_bytes.max(text.map_or(0, |(_, text)| text.len()));
        if self.details.len() > MAX_PARTS { Err(Failure::Oversized) } else { Ok(()) }
    }

    pub fn thought(self) -> Option<Thought> {
        let (name, value) = if self.details.is_empty() {
            self.reasoning.map(|(name, text)| (name, text.into()))?
        } else {
            ("reasoning_details", self.details.into())
        };
        Some(Thought::Fields(Map::from_iter([(name.to_owned(), value)])))
    }
}

/// The fields of a reasoning detail that arrive in pieces.
const WORDS: [&str; 3] = ["text", "summary", "signature"];

/// A signature is over the whole text, so the pieces of one detail go back as one.
fn join(last: &mut Map<String, Value>, next: &Map<String, Value>) -> bool {
    let kind = next.get("type").and_then(Value::as_str);
    let has = |detail: &Map<String, Value>, key: &str| {
        detail.get(key).and_then(Value::as_str).is_some_and(|text| !text.is_empty())
    };
    let is_same = |key| match (last.get(key), next.get(key)) {
        (Some(a), Some(b)) => a == b || a.is_null() || b.is_null(),
        _ => true,
    };
    if !matches!(kind, Some("reasoning.text" | "reasoning.summary"))
        || !["type", "index", "id"].into_iter().all(is_same)
        || has(last, "signature") && (has(next, "text") || has(next, "signature"))
    {
        return false;
    }
    for key in WORDS.into_iter().chain(["id", "format"]) {
        match (last.get_mut(key), next.get(key)) {
            (Some(Value::String(old)), Some(Value::String(new))) if WORDS.contains(&key) => {
                *old += new;
            }
            (None | Some(Value::Null), Some(new)) => drop(last.insert(key.into(), new.clone())),
            _ => {}
        }
    }
    true
}

fn size(object: &Map<String, Value>) -> usize {
    object.iter().map(|(key, value)| key.len() + value.to_string().len()).sum()
}

fn add(fragment: Fragment, is_whole: bool, draft: &mut Draft) {
    let Fragment { index, id, function, mut extras } = fragment;
    let (id, function) = (id.unwrap_or_default(), function.unwrap_or_default());
    let name = function.name.unwrap_or_default();
    let arguments = match function.arguments {
        Some(Value::String(text)) => text,
        Some(object) => object.to_string(),
        None => String::new(),
    };
    extras.retain(|key, value| key != "type" && !value.is_null());
    draft.other_bytes += id.len() + name.len() + arguments.len() + size(&extras);
    let is_its = |call: &&mut DraftCall| match index {
        Some(_) => call.index == index,
        None => id.is_empty() || call.id == id,
    };
    // Servers omit the index or reuse it, and omit or repeat the id. So a call is also new
    // if it has another id, or brings a name and an object when the last one is complete.
    let goes_on = |call: &&mut DraftCall| {
        let is_renamed = !id.is_empty() && !call.id.is_empty() && call.id != id;
        let is_next = || {
            (arguments.trim_start().starts_with('{') || call.name != name)
                && serde_json::from_str::<serde::de::IgnoredAny>(&call.arguments).is_ok()
        };
        !is_whole && (name.is_empty() || call.name.is_empty() || !is_renamed && !is_next())
    };
    match draft.calls.iter_mut().rfind(is_its).filter(goes_on) {
        Some(call) => {
            for (old, new) in [(&mut call.id, id), (&mut call.name, name)] {
                if old.is_empty() {
                    *old = new;
                }
            }
            call.arguments += &arguments;
            call.extras.extend(extras);
        }
        None => draft.calls.push(DraftCall { index, id, name, arguments, extras }),
    }
}

fn count(counts: Counts, draft: &mut Draft) {
    let input = counts.prompt_tokens.unwrap_or(0);
    // Gemini counts its thinking in the total only.
    let beyond_input = counts.total_tokens.unwrap_or(0).saturating_sub(input);
    let prompt = counts.prompt_tokens_details.unwrap_or_default();
    let usage = Usage {
        input,
        output: counts.completion_tokens.unwrap_or(0).max(beyond_input),
        cache_read: prompt.cached_tokens.unwrap_or(0),
        cache_write: prompt.cache_write_tokens.unwrap_or(0),
        reasoning: counts.completion_tokens_details.and_then(|it| it.reasoning_tokens).unwrap_or(0),
    };
    // No prompt is empty: zeros come from a server that does not count.
    draft.usage = Some(usage).filter(|usage| usage.input > 0).or(draft.usage);
    // With the user's own key behind OpenRouter, `cost` is only its fee.
    let upstream = counts.cost_details.filter(|_| counts.is_byok == Some(true));
    let upstream = upstream.and_then(|details| details.upstream_inference_cost).unwrap_or(0.0);
    let cost = counts.cost.as_ref().and_then(Value::as_f64).map(|cost| cost + upstream);
    draft.cost = cost.filter(|cost| cost.is_finite() && *cost >= 0.0).or(draft.cost);
}
