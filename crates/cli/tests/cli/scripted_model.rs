//! A model on loopback that makes a fixed list of tool calls, in each provider's streaming format.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::loopback::{self, Request, reply};

/// A tool's name and arguments. Text for arguments is a free-form tool's input.
pub type ToolCall = (&'static str, Value);

/// The events of one reply: a call, or else the last word.
type Format = fn(usize, Option<&ToolCall>) -> Vec<Value>;

pub struct ScriptedModel {
    pub url: String,
    /// The requests that offered tools. The others ask for titles and the like.
    turns: Arc<Mutex<Vec<String>>>,
}

impl ScriptedModel {
    /// After the last call it only ever says "Done."
    pub fn start(script: Vec<ToolCall>) -> Self {
        let turns = Arc::new(Mutex::new(Vec::new()));
        let heard = Arc::clone(&turns);
        let url = loopback::serve(move |request| answer(request, &script, &heard));
        Self { url, turns }
    }

    pub fn turns(&self) -> Vec<String> {
        self.turns.lock().unwrap().clone()
    }
}

fn answer(request: &Request, script: &[ToolCall], turns: &Mutex<Vec<String>>) -> String {
    let formats: [(&str, Format); 4] = [
        ("/responses", responses),
        ("/messages?", messages),
        ("/chat/completions", chat),
        (":streamGenerateContent", gemini),
    ];
    let line = &request.line;
    let Some((_, format)) =
        formats.iter().find(|(path, _)| line.starts_with("POST /") && line.contains(path))
    else {
        return reply(404, "", "");
    };
    let mut turns = turns.lock().unwrap();
    let events = if request.json()["tools"][0].is_null() {
        format(0, None)
    } else {
        turns.push(String::from_utf8_lossy(&request.body).into_owned());
        format(turns.len(), script.get(turns.len() - 1))
    };
    let event = |event: &Value| match event["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {event}\n\n"),
        None => format!("data: {event}\n\n"),
    };
    let events: String = events.iter().map(event).collect();
    reply(200, "content-type: text/event-stream\r\n", &events)
}

fn responses(turn: usize, call: Option<&ToolCall>) -> Vec<Value> {
    let id = format!("call_{turn}");
    let item = match call {
        Some((name, Value::String(input))) => {
            json!({ "type": "custom_tool_call", "call_id": id, "name": name, "input": input })
        }
        Some((name, input)) => {
            let (namespace, name) =
                name.split_once('/').map_or((None, *name), |(a, b)| (Some(a), b));
            json!({ "type": "function_call", "call_id": id, "namespace": namespace, "name": name, "arguments": input.to_string() })
        }
        None => {
            json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": "Done." }] })
        }
    };
    vec![
        json!({ "type": "response.created", "response": { "id": id } }),
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": { "id": id } }),
    ]
}

fn messages(turn: usize, call: Option<&ToolCall>) -> Vec<Value> {
    let (block, delta, reason) = match call {
        Some((name, input)) => (
            json!({ "type": "tool_use", "id": format!("toolu_{turn}"), "name": name, "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": input.to_string() }),
            "tool_use",
        ),
        None => (
            json!({ "type": "text", "text": "" }),
            json!({ "type": "text_delta", "text": "Done." }),
            "end_turn",
        ),
    };
    let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
    let message = json!({ "id": format!("msg_{turn}"), "role": "assistant", "model": "scripted", "content": [], "usage": usage });
    vec![
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": reason }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ]
}

fn chat(turn: usize, call: Option<&ToolCall>) -> Vec<Value> {
    let id = format!("call_{turn}");
    let (delta, reason) = match call {
        Some((name, input)) => {
            let function = json!({ "name": name, "arguments": input.to_string() });
            let call = json!({ "index": 0, "id": id, "type": "function", "function": function });
            (json!({ "role": "assistant", "tool_calls": [call] }), "tool_calls")
        }
        None => (json!({ "role": "assistant", "content": "Done." }), "stop"),
    };
    let choice = json!({ "index": 0, "delta": delta, "finish_reason": reason });
    vec![
        json!({ "id": id, "object": "chat.completion.chunk", "created": 1, "model": "scripted", "choices": [choice] }),
    ]
}

fn gemini(_: usize, call: Option<&ToolCall>) -> Vec<Value> {
    let part = match call {
        Some((name, input)) => json!({ "functionCall": { "name": name, "args": input } }),
        None => json!({ "text": "Done." }),
    };
    vec![
        json!({ "candidates": [{ "content": { "role": "model", "parts": [part] }, "finishReason": "STOP" }] }),
    ]
}
