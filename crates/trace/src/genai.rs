//! Every attribute's name: OpenTelemetry's GenAI conventions, which still change, and Langfuse's.

use std::time::SystemTime;

use serde_json::json;

use crate::span::{Attributes, Kind, Operation, SCOPE, VERSION, Value};
use crate::{Agent, Chat, Tokens, Tool};

pub(crate) const EXECUTE_TOOL: &str = "execute_tool";
const MAX_CONTENT_BYTES: usize = 64 << 10;
const MAX_LABEL_BYTES: usize = 512;
const MAX_ERROR_TYPE_BYTES: usize = 64;

/// What all spans of a run share.
pub(crate) struct Conventions {
    pub run_id: String,
    pub wants_content: bool,
}

impl Conventions {
    pub fn chat(&self, chat: &Chat<'_>) -> Operation {
        let mut span = self.operation("chat", chat.model, chat.started, chat.error);
        span.kind = Kind::Client;
        let all = &mut span.attributes;
        all.set("gen_ai.provider.name", provider(chat.provider));
        all.set("gen_ai.request.model", label(chat.model));
        all.set("gen_ai.request.max_tokens", chat.max_tokens);
        all.set_some("gen_ai.response.model", chat.response_model.map(label));
        all.set_some("gen_ai.response.id", chat.response_id.map(label));
        let reasons = chat.finish_reason.map(|reason| Value::List(vec![label(reason).into()]));
        all.set_some("gen_ai.response.finish_reasons", reasons);
        let first_chunk = chat.first_chunk.map(|wait| wait.as_secs_f64());
        all.set_some("gen_ai.response.time_to_first_chunk", first_chunk);
        all.set_some("langfuse.observation.completion_start_time", first_chunk_time(chat));
        all.set("matryoshka.purpose", chat.purpose);
        all.set("langfuse.observation.type", "generation");
        if let Some(tokens) = chat.tokens {
            usage(all, "gen_ai.usage", tokens);
            // The conventions' newer name for `cache_creation`, which not all servers know.
            all.set("gen_ai.usage.cache_write.input_tokens", tokens.cache_write);
            // Langfuse has no price for Claude's reasoning, and would count it as free.
            let reasoning = if chat.provider == "anthropic" { 0 } else { tokens.reasoning };
            let usage = disjoint_usage(Tokens { reasoning, ..tokens });
            all.set("langfuse.observation.usage_details", usage);
        }
        if let Some(cost) = chat.cost.filter(|cost| cost.is_finite()) {
            all.set("matryoshka.cost_usd", cost);
            all.set("langfuse.observation.cost_details", json!({ "total": cost }).to_string());
        }
        let parts = |text| json!([{ "type": "text", "content": text }]);
        if let Some(text) = self.content(chat.input) {
            let messages = json!([{ "role": "user", "parts": parts(text) }]);
            all.set("gen_ai.input.messages", messages.to_string());
        }
        if let Some(text) = self.content(chat.output) {
            let reason = label(chat.finish_reason.unwrap_or("error"));
            let messages =
                json!([{ "role": "assistant", "parts": parts(text), "finish_reason": reason }]);
            all.set("gen_ai.output.messages", messages.to_string());
        }
        span
    }

    pub fn tool(&self, tool: &Tool<'_>) -> Operation {
        let mut span = self.operation(EXECUTE_TOOL, tool.name, tool.started, tool.error);
        let all = &mut span.attributes;
        all.set("gen_ai.tool.name", label(tool.name));
        all.set("gen_ai.tool.call.id", label(tool.call_id));
        all.set("gen_ai.tool.type", "function");
        all.set_some("gen_ai.tool.call.arguments", self.content(tool.arguments));
        all.set_some("gen_ai.tool.call.result", self.content(tool.result));
        all.set("langfuse.observation.type", "tool");
        span
    }

    pub fn agent(&self, agent: &Agent<'_>) -> Operation {
        let mut span = self.operation("invoke_agent", SCOPE, agent.started, agent.error);
        let all = &mut span.attributes;
        all.set("gen_ai.agent.name", SCOPE);
        all.set("gen_ai.agent.version", VERSION);
        all.set("gen_ai.provider.name", provider(agent.provider));
        all.set("gen_ai.request.model", label(agent.model));
        all.set("matryoshka.run.status", agent.status);
        all.set("matryoshka.run.turns", u64::from(agent.turns));
        // Under names of our own: a server adds up the standard ones over all spans of a trace.
        usage(all, "matryoshka.run", agent.tokens);
        all.set_some("matryoshka.run.cost_usd", agent.cost.filter(|cost| cost.is_finite()));
        all.set("langfuse.observation.type", "agent");
        span
    }

    fn operation(
        &self,
        verb: &str,
        object: &str,
        started: SystemTime,
        error: Option<&str>,
    ) -> Operation {
        let mut attributes = Attributes::default();
        attributes.set("gen_ai.operation.name", verb);
        attributes.set("gen_ai.conversation.id", self.run_id.as_str());
        attributes.set("session.id", self.run_id.as_str());
        attributes.set("langfuse.trace.name", SCOPE);
        attributes.set_some("error.type", error.map(error_type));
        let (name, error) = (format!("{verb} {}", label(object)), error.map(label));
        Operation { name, kind: Kind::Internal, started, attributes, error }
    }

    fn content(&self, text: Option<&str>) -> Option<String> {
        text.filter(|_| self.wants_content).map(|text| cut(text, MAX_CONTENT_BYTES))
    }
}

/// Langfuse takes its time to the first token from this alone.
fn first_chunk_time(chat: &Chat<'_>) -> Option<String> {
    let time = chat.started.checked_add(chat.first_chunk?)?;
    Some(format!("{:.3}", jiff::Timestamp::try_from(time).ok()?))
}

fn usage(all: &mut Attributes, prefix: &str, tokens: Tokens) {
    for (name, count) in [
        ("input_tokens", tokens.input),
        ("output_tokens", tokens.output),
        ("cache_read.input_tokens", tokens.cache_read),
        ("cache_creation.input_tokens", tokens.cache_write),
        ("reasoning.output_tokens", tokens.reasoning),
    ] {
        all.set(&format!("{prefix}.{name}"), count);
    }
}

/// Langfuse adds up its kinds of tokens, so each token must be in one kind only.
fn disjoint_usage(tokens: Tokens) -> String {
    let Tokens { input, output, cache_read, cache_write, reasoning } = tokens;
    let usage = json!({
        "input": input.saturating_sub(cache_read).saturating_sub(cache_write),
        "input_cached_tokens": cache_read,
        "input_cache_creation": cache_write,
        "output": output.saturating_sub(reasoning),
        "output_reasoning_tokens": reasoning,
        "total": input.saturating_add(output),
    });
    usage.to_string()
}

fn provider(name: &str) -> &str {
    if name == "gemini" { "gcp.gemini" } else { name }
}

/// Servers group by the type, so a sentence is none.
fn error_type(error: &str) -> &str {
    let is_word = error.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
    if is_word && (1..=MAX_ERROR_TYPE_BYTES).contains(&error.len()) { error } else { "_OTHER" }
}

/// Models and servers choose names and ids, at any length.
fn label(text: &str) -> String {
    cut(text, MAX_LABEL_BYTES)
}

fn cut(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text.to_owned();
    }
    let head = &text[..text.floor_char_boundary(max_bytes / 2)];
    let tail = &text[text.ceil_char_boundary(text.len() - max_bytes / 2)..];
    format!("{head}[… {} bytes left out …]{tail}", text.len() - head.len() - tail.len())
}
