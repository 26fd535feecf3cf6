//! Short ways to connect, to ask, and to write a history.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use baba_model::*;
use serde_json::{Value, json};

use crate::mock::{Answer, Ending, Mock, sse};

pub const KEY: &str = "open-sesame";

pub fn choice(url: &str, provider: Provider) -> Choice {
    let (provider, base_url) = (Some(provider), Some(url.into()));
    Choice { provider, base_url, model: "tiny".into(), ..Choice::default() }
}

pub fn connect_with(choice: &Choice, variables: &[(&str, &str)]) -> Result<Model, ModelError> {
    let env = |name: &str| {
        let mut all = variables.iter().chain(&[("BABA_RETRY_BASE_MS", "1")]);
        all.find(|(known, _)| *known == name).map(|(_, value)| value.to_string())
    };
    Model::connect(choice, &env, &AtomicBool::new(false))
}

pub fn connect(mock: &Mock, provider: Provider) -> Model {
    connect_with(&choice(&mock.url, provider), &[(provider.key_variables()[0], KEY)]).unwrap()
}

pub fn user(text: &str) -> Message {
    Message::User { text: text.into() }
}

pub fn result(id: &str, text: &str) -> Message {
    Message::Tool { call_id: id.into(), text: text.into(), is_error: false }
}

pub fn called(id: &str, path: &str) -> Message {
    let arguments = serde_json::from_value(json!({"path": path})).unwrap();
    let call =
        ToolCall { id: id.into(), name: "read_file".into(), arguments, ..Default::default() };
    Message::Assistant(Turn { calls: vec![call], ..Turn::default() })
}

/// A turn as it comes back from a transcript.
pub fn stored(reply: &Reply) -> Message {
    let json = serde_json::to_string(&Message::Assistant(reply.turn.clone())).unwrap();
    serde_json::from_str(&json).unwrap()
}

pub fn tools() -> Vec<ToolSpec> {
    let schema =
        json!({"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]});
    let schema = serde_json::from_value(schema).unwrap();
    vec![ToolSpec { name: "read_file".into(), description: "Read a file.".into(), schema }]
}

pub fn request<'a>(tools: &'a [ToolSpec], messages: &'a [Message]) -> Request<'a> {
    Request { system: "Be brief.", tools, messages, max_output_tokens: 64, session: "run-1" }
}

pub struct Heard {
    pub outcome: Result<Reply, ModelError>,
    pub text: String,
    pub retries: Vec<(Duration, String, Option<u64>)>,
}

pub fn hear(model: &Model, request: &Request<'_>) -> Heard {
    let (mut text, mut retries) = (String::new(), Vec::new());
    let outcome = model.complete(request, &AtomicBool::new(false), &mut |progress| {
        match progress {
            Progress::Text(more) => text += more,
            Progress::Retry { attempt, wait, cause, streamed_bytes } => {
                text.clear();
                retries.push((wait, cause.to_owned(), streamed_bytes));
                assert_eq!(attempt as usize, retries.len());
            }
        }
        ControlFlow::Continue(())
    });
    Heard { outcome, text, retries }
}

pub fn hear_hello(model: &Model) -> Heard {
    hear(model, &request(&tools(), &[user("Hello")]))
}

pub fn ask(model: &Model, messages: &[Message]) -> Reply {
    let heard = hear(model, &request(&tools(), messages));
    assert_eq!(heard.retries, []);
    let reply = heard.outcome.unwrap();
    assert_eq!(heard.text, reply.turn.text);
    reply
}

pub fn reply_to(provider: Provider, answer: Answer) -> Reply {
    ask(&connect(&Mock::script([answer]), provider), &[user("Hello")])
}

pub fn delta(delta: Value) -> Value {
    json!({"id": "r1", "model": "tiny-1", "choices": [{"delta": delta, "finish_reason": null}]})
}

pub fn finish(reason: &str) -> Value {
    json!({"choices": [{"delta": {}, "finish_reason": reason}]})
}

pub fn fine() -> Answer {
    Answer::events(&[delta(json!({"content": "Fine."})), finish("stop"), json!("[DONE]")])
}

/// Where a read ends, and how lines end, makes no difference.
pub fn check_every_split(provider: Provider, events: &[Value]) {
    let gist = |reply: Reply| {
        let calls = Vec::from_iter(reply.turn.calls.into_iter().map(|call| call.arguments));
        (reply.turn.text, reply.turn.reasoning, calls, reply.stop, reply.usage)
    };
    let expected = gist(reply_to(provider, Answer::events(events)));
    let plain = sse(events);
    let odd = plain.replace("data: {", ": hello\nevent: x\ndata:{\ndata: ");
    let odd = format!("\u{feff}{}", odd.replace('\n', "\r\n"));
    let mut splits = Vec::new();
    for bytes in [plain.as_bytes(), odd.as_bytes(), plain.replace('\n', "\r").as_bytes()] {
        splits.push(bytes.chunks(1).map(<[u8]>::to_vec).collect());
    }
    let odd = odd.as_bytes();
    splits.extend((1..odd.len()).map(|at| vec![odd[..at].to_vec(), odd[at..].to_vec()]));
    let count = splits.len();
    let answers = splits.into_iter().map(|pieces| Answer { pieces, ..Answer::new(200, "") });
    let model = connect(&Mock::script(answers), provider);
    for split in 0..count {
        assert_eq!(gist(ask(&model, &[user("Hello")])), expected, "split {split}");
    }
}

/// A stream with fewer than `needed` events is discarded, and asked for again.
pub fn check_every_cut(provider: Provider, events: &[Value], needed: usize) {
    let whole = reply_to(provider, Answer::events(events));
    for count in 0..events.len() {
        for (ending, stub) in
            [(Ending::Proper, ""), (Ending::HangUp, ""), (Ending::Proper, "data: {\"")]
        {
            let cut = Answer::new(200, sse(&events[..count]) + stub).then(ending);
            let heard =
                hear_hello(&connect(&Mock::script([cut, Answer::events(events)]), provider));
            assert_eq!(heard.retries.len(), usize::from(count < needed), "cut at {count}");
            assert!(heard.retries.iter().all(|(_, _, streamed)| streamed.is_some()));
            assert_eq!(
                (&heard.outcome.unwrap().turn, &heard.text),
                (&whole.turn, &whole.turn.text)
            );
        }
    }
}
