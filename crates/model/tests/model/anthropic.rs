//! The Messages dialect, against a mock that is as strict as the documented API.

use std::hash::{DefaultHasher, Hash, Hasher};

use baba_model::Provider::Anthropic;
use baba_model::*;
use serde_json::{Value, json};

use crate::mock::{Answer, Asked, Mock};
use crate::talk::*;

fn stream(signature: &str) -> Vec<Value> {
    let start = |index: u32, block| json!({"type": "content_block_start", "index": index, "content_block": block});
    let more =
        |index: u32, delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let usage = json!({"input_tokens": 3, "cache_read_input_tokens": 90, "cache_creation_input_tokens": 7, "output_tokens": 1});
    let total = json!({"output_tokens": 20, "output_tokens_details": {"thinking_tokens": 4}});
    vec![
        json!({"type": "message_start", "message": {"id": "m", "content": [], "usage": usage}}),
        start(0, json!({"type": "thinking", "thinking": ""})),
        more(0, json!({"type": "signature_delta", "signature": signature})),
        json!({"type": "ping"}),
        start(1, json!({"type": "text", "text": ""})),
        more(1, json!({"type": "text_delta", "text": "Voilà"})),
        start(2, json!({"type": "tool_use", "id": "a", "name": "read_file", "input": {}})),
        more(2, json!({"type": "input_json_delta", "partial_json": "{\"path\":"})),
        more(2, json!({"type": "input_json_delta", "partial_json": "\"é\"}"})),
        json!({"type": "content_block_stop", "index": 2}),
        start(3, json!({"type": "redacted_thinking", "data": "blob"})),
        start(4, json!({"type": "tool_use", "id": "b", "name": "read_file"})),
        json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": total}),
        json!({"type": "message_stop"}),
    ]
}

fn seal(body: &Value, before: &[Value]) -> String {
    let mut hasher = DefaultHasher::new();
    json!([body["system"], body["tools"], before]).to_string().hash(&mut hasher);
    hasher.finish().to_string()
}

fn objection(body: &Value, messages: &[Value]) -> Option<&'static str> {
    let mut open: Vec<Value> = Vec::new();
    for (at, message) in messages.iter().enumerate() {
        let lone = vec![json!({"type": "text", "text": message["content"]})];
        let blocks = message["content"].as_array().unwrap_or(&lone);
        let of = |kind: &'static str| blocks.iter().filter(move |block| block["type"] == kind);
        let leading = blocks.iter().take(open.len()).map(|block| &block["tool_use_id"]);
        if of("tool_result").count() != open.len() || !leading.eq(&open) {
            return Some("the results must open the next message");
        }
        open = of("tool_use").map(|block| block["id"].clone()).collect();
        if open.iter().any(|id| id.as_str().unwrap().contains(['.', ':'])) {
            return Some("an id has a character that is not allowed");
        }
        if blocks.is_empty() || of("text").any(|it| it["text"].as_str().unwrap().trim().is_empty())
        {
            return Some("content must not be empty");
        }
        if of("thinking").any(|block| block["signature"] != seal(body, &messages[..at])) {
            return Some("this block is bound to a different conversation");
        }
    }
    (!open.is_empty()).then_some("a call has no result")
}

fn strict(asked: &Asked) -> Answer {
    let Some(messages) = asked.body["messages"].as_array() else { return Answer::new(404, "") };
    match objection(&asked.body, messages) {
        None => Answer::events(&stream(&seal(&asked.body, messages))),
        Some(message) => Answer::new(
            400,
            json!({"error": {"type": "invalid_request_error", "message": message}}),
        ),
    }
}

fn step(model: &Model, history: &mut Vec<Message>) {
    let reply = ask(model, history);
    history.push(stored(&reply));
    history.extend(reply.turn.calls.iter().map(|call| result(&call.id, "")));
}

#[test]
fn reads_blocks_and_counts_the_cache_as_input() {
    let reply = reply_to(Anthropic, Answer::events(&stream("s")));
    assert_eq!((reply.turn.text.as_str(), reply.stop), ("Voilà", Stop::ToolCalls));
    let arguments = Vec::from_iter(reply.turn.calls.iter().map(|call| &call.arguments));
    assert_eq!(json!(arguments), json!([{"path": "é"}, {}]));
    let usage = Usage { input: 100, output: 20, cache_read: 90, cache_write: 7, reasoning: 4 };
    assert_eq!(reply.usage, Some(usage));
}

#[test]
fn survives_every_split() {
    check_every_split(Anthropic, &stream("s"));
}

#[test]
fn retries_every_cut() {
    check_every_cut(Anthropic, &stream("s"), stream("s").len());
}

#[test]
fn reads_a_plain_answer() {
    let call = json!({"type": "tool_use", "id": "a", "name": "read_file", "input": {"path": "x"}});
    let answer =
        json!({"content": [{"type": "text", "text": "Hi"}, call], "stop_reason": "pause_turn"});
    let reply = reply_to(Anthropic, Answer::new(200, answer));
    assert_eq!((reply.turn.text.as_str(), reply.stop.name()), ("Hi", "pause_turn"));
    assert_eq!(reply.turn.calls[0].arguments["path"], "x");
}

#[test]
fn each_request_is_valid_and_extends_the_last() {
    let mock = Mock::new(strict);
    let model = connect(&mock, Anthropic);
    let mut history = vec![user("A"), user("B"), called("f.x:0", "x"), result("f.x:0", "y")];
    for _ in 0..3 {
        step(&model, &mut history);
        ask(&model, &history);
        history.extend([user("C"), Message::Assistant(Turn::default()), user("\n"), user("D")]);
    }
    let posts = mock.posts();
    let sent = Vec::from_iter(posts.iter().map(|post| post["messages"].as_array().unwrap()));
    assert!(sent.len() == 6 && sent.windows(2).all(|pair| pair[1].starts_with(pair[0])));
    let kinds =
        Vec::from_iter(sent[1][4]["content"].as_array().unwrap().iter().map(|it| &it["type"]));
    assert_eq!(kinds, ["thinking", "text", "tool_use", "redacted_thinking", "tool_use"]);
    let Asked { path, headers, body } = mock.last();
    assert_eq!((&*path, &*headers["x-api-key"]), ("/v1/messages", KEY));
    assert_eq!(headers["anthropic-version"], "2023-06-01");
    assert_eq!(body["cache_control"], json!({"type": "ephemeral"}));
    assert_eq!(body["system"][0]["cache_control"], body["cache_control"]);
}

#[test]
fn stale_thinking_is_dropped_once_and_new_thinking_kept() {
    let mock = Mock::new(strict);
    let (model, mut history) = (connect(&mock, Anthropic), vec![user("A")]);
    step(&model, &mut history);
    history[0] = user("A summary");
    step(&model, &mut history);
    step(&model, &mut history);
    let thoughts = |post: &Value| post.to_string().matches("signature").count();
    assert_eq!(Vec::from_iter(mock.posts().iter().map(thoughts)), [0, 1, 0, 1]);
}

#[test]
fn an_error_event_is_retried_only_if_it_may_pass() {
    let failing = |kind: &str| {
        let error = json!({"type": "error", "error": {"type": kind, "message": "No"}});
        let answers =
            [Answer::events(&[stream("s").remove(0), error]), Answer::events(&stream("s"))];
        hear_hello(&connect(&Mock::script(answers), Anthropic))
    };
    for kind in ["overloaded_error", "api_error", "rate_limit_error", "timeout_error"] {
        assert_eq!(failing(kind).retries.len(), 1);
    }
    assert_eq!(failing("invalid_request_error").outcome.unwrap_err().kind(), "rejected");
}
