//! A model that follows a script, in the format of Chat Completions.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::loopback::{self, reply};

pub const SUMMARY: &str = "Some notes, which name neither the task nor the plan.";
pub const OUTPUT_TOKENS: u64 = 50;

#[derive(Clone)]
pub enum Step {
    Call(&'static str, Value),
    Say(&'static str),
    /// An error's status.
    Fail(u16),
}

pub fn shell(command: &str) -> Step {
    Step::Call("run_shell", json!({ "command": command }))
}

pub fn edit(path: &str, old: &str, new: &str) -> Step {
    Step::Call("edit_file", json!({ "path": path, "old": old, "new": new }))
}

pub fn read(path: &str) -> Step {
    Step::Call("read_file", json!({ "path": path }))
}

pub fn git(action: &str) -> Step {
    Step::Call("git", json!({ "action": action, "message": "Save a step" }))
}

pub fn plan(items: &[(&str, &str)]) -> Step {
    let item = |(text, status): &(&str, &str)| json!({ "text": text, "status": status });
    Step::Call("todo_write", json!({ "items": items.iter().map(item).collect::<Vec<_>>() }))
}

pub struct Model {
    pub url: String,
    requests: Arc<Mutex<Vec<Value>>>,
}

impl Model {
    /// After the last step it only ever says "Done." A request with no tools gets a summary.
    pub fn start(steps: Vec<Step>) -> Self {
        let steps = Mutex::new(steps.into_iter());
        Self::answering(move |_| steps.lock().unwrap().next().unwrap_or(Step::Say("Done.")))
    }

    pub fn answering(next: impl Fn(&Value) -> Step + Send + Sync + 'static) -> Self {
        let requests = Arc::new(Mutex::new(Vec::new()));
        let heard = Arc::clone(&requests);
        let url = loopback::serve(move |request| {
            if !request.line.starts_with("POST /v1/chat/completions") {
                return reply(404, "", "");
            }
            let body = request.json();
            let number = {
                let mut heard = heard.lock().unwrap();
                heard.push(body.clone());
                heard.len()
            };
            let step = if body["tools"][0].is_null() { Step::Say(SUMMARY) } else { next(&body) };
            answer(&step, number, request.body.len() / 4)
        });
        Self { url: format!("{url}/v1"), requests }
    }

    pub fn requests(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }

    /// The texts of one role in the last request.
    pub fn heard(&self, role: &str) -> Vec<String> {
        texts(self.requests().last().unwrap(), role)
    }
}

pub fn texts(request: &Value, role: &str) -> Vec<String> {
    let messages = request["messages"].as_array().unwrap().iter();
    let own = messages.filter(|message| message["role"] == role);
    own.map(|message| message["content"].as_str().unwrap_or_default().to_owned()).collect()
}

fn answer(step: &Step, number: usize, input_tokens: usize) -> String {
    let (delta, reason) = match step {
        Step::Fail(status) => return reply(*status, "", r#"{"error":{"message":"Not now"}}"#),
        Step::Say(text) => (json!({ "content": text }), "stop"),
        Step::Call(name, arguments) => {
            let function = json!({ "name": name, "arguments": arguments.to_string() });
            let call = json!({ "index": 0, "id": format!("call_{number}"), "function": function });
            (json!({ "tool_calls": [call] }), "tool_calls")
        }
    };
    let chunk = json!({
        "choices": [{ "index": 0, "delta": delta, "finish_reason": reason }],
        "usage": { "prompt_tokens": input_tokens, "completion_tokens": OUTPUT_TOKENS },
    });
    reply(200, "content-type: text/event-stream\r\n", &format!("data: {chunk}\n\ndata: [DONE]\n\n"))
}
