//! The chat dialect.

use baba_model::Provider::*;
use baba_model::*;
use serde_json::{Value, json};

use crate::mock::{Answer, Mock};
use crate::talk::*;

fn call(index: Option<u32>, id: Option<&str>, name: Option<&str>, arguments: &str) -> Value {
    let function = json!({"name": name, "arguments": arguments});
    delta(json!({"tool_calls": [{"index": index, "id": id, "function": function}]}))
}

fn stream() -> Vec<Value> {
    let usage = json!({
        "prompt_tokens": 100, "completion_tokens": 30,
        "prompt_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 10},
        "completion_tokens_details": {"reasoning_tokens": 5},
    });
    vec![
        delta(
            json!({"role": "assistant", "content": null, "reasoning_content": "Hm", "reasoning": "Hm"}),
        ),
        delta(json!({"content": "Voilà 🪆"})),
        call(Some(0), Some("a"), Some("read_file"), "{\"pa"),
        call(Some(1), Some("b"), Some("read_file"), ""),
        call(Some(0), None, None, "th\":\"é\"}"),
        finish("tool_calls"),
        json!({"choices": [], "usage": usage}),
        json!("[DONE]"),
    ]
}

fn calls_of(mut events: Vec<Value>, reason: &str) -> Vec<ToolCall> {
    events.push(finish(reason));
    reply_to(Compatible, Answer::events(&events)).turn.calls
}

#[test]
fn reads_text_calls_and_the_usage_after_the_finish() {
    let mock = Mock::script([Answer::events(&stream())]);
    let price = Price { input: 2.0, output: 10.0, cache_read: Some(0.5), cache_write: Some(3.0) };
    let choice = Choice { price: Some(price), ..choice(&mock.url, Compatible) };
    let reply = ask(&connect_with(&choice, &[]).unwrap(), &[user("Hello")]);
    assert_eq!((reply.turn.text.as_str(), &reply.stop), ("Voilà 🪆", &Stop::ToolCalls));
    assert_eq!(
        json!(reply.turn.calls),
        json!([
            {"id": "a", "name": "read_file", "arguments": {"path": "é"}},
            {"id": "b", "name": "read_file", "arguments": {}},
        ])
    );
    let usage = Usage { input: 100, output: 30, cache_read: 60, cache_write: 10, reasoning: 5 };
    assert_eq!((reply.usage, reply.cost), (Some(usage), Some(420.0 / 1e6)));
    assert_eq!((reply.id.as_deref(), reply.model.as_deref()), (Some("r1"), Some("tiny-1")));
    assert_eq!(price.dearest_input(), 3.0);
}

#[test]
fn survives_every_split() {
    check_every_split(Compatible, &stream());
}

#[test]
fn retries_every_cut_before_the_finish() {
    check_every_cut(Compatible, &stream(), 6);
}

#[test]
fn tells_calls_apart_without_good_indexes_or_ids() {
    let (name, one, two) = (Some("read_file"), r#"{"n":1}"#, r#"{"n":2}"#);
    let streams = [
        vec![
            call(None, Some("a"), name, "{\"n\""),
            call(None, None, None, ":1}"),
            call(None, Some("b"), name, two),
        ],
        vec![call(Some(0), Some("a"), name, one), call(Some(0), Some("b"), name, two)],
        vec![call(Some(0), Some("a"), name, one), call(Some(1), Some("a"), name, two)],
        vec![call(None, None, name, one), call(None, Some(""), name, two)],
        vec![
            call(Some(0), Some("a"), name, "{\"n\""),
            call(Some(0), Some("a"), name, ":1}"),
            call(Some(1), None, name, two),
        ],
    ];
    for events in streams {
        let calls = calls_of(events, "stop");
        assert_eq!(
            Vec::from_iter(calls.iter().map(|call| json!(call.arguments).to_string())),
            [one, two]
        );
        assert!(calls.iter().all(|call| call.name == "read_file" && !call.id.is_empty()));
        assert_ne!(calls[0].id, calls[1].id);
    }
}

#[test]
fn an_id_is_not_used_twice() {
    let model = connect(&Mock::script([Answer::events(&stream())]), Compatible);
    let first = ask(&model, &[user("Hello"), called("a", "x"), result("a", "y")]).turn.calls;
    assert!(first[0].id != "a" && first[1].id == "b");
    assert_ne!(ask(&model, &[user("A summary")]).turn.calls[1].id, "b");
}

#[test]
fn a_broken_or_cut_call_has_a_fault_and_no_arguments() {
    let deep = format!("{}1{}", "{\"a\":".repeat(100), "}".repeat(100));
    for (arguments, reason, words) in [
        ("{\"path\": \"a", "tool_calls", "not a valid JSON object"),
        ("[1]", "tool_calls", "another kind"),
        (&deep, "tool_calls", "too deeply"),
        ("{\"path\": \"a", "length", "output limit"),
        ("", "length", "output limit"),
        ("", "content_filter", "refused"),
    ] {
        let calls = calls_of(vec![call(Some(0), Some("a"), Some("read file"), arguments)], reason);
        assert!(calls[0].arguments.is_empty() && calls[0].fault.as_ref().unwrap().contains(words));
        assert_eq!(calls[0].name, "read_file");
    }
}

#[test]
fn reads_a_plain_answer_and_the_cost_in_it() {
    let call = json!({"function": {"name": "read_file", "arguments": {"path": "a"}}});
    let answer = json!({
        "choices": [{"message": {"content": "Hi", "tool_calls": [call, call]}, "finish_reason": "stop"}],
        "usage": {
            "prompt_tokens": 5, "completion_tokens": 2, "total_tokens": 12,
            "cost": 0.25, "is_byok": true, "cost_details": {"upstream_inference_cost": 1.0},
        },
    });
    let reply = reply_to(OpenRouter, Answer::new(200, format!("\n \n{answer}")));
    assert_eq!((reply.turn.calls.len(), reply.stop, reply.cost), (2, Stop::ToolCalls, Some(1.25)));
    assert_eq!(reply.usage.unwrap().output, 7);
}

#[test]
fn a_plain_request_has_no_more_than_it_needs() {
    let mock = Mock::script([fine()]);
    let silent = Message::Assistant(Turn::default());
    let history =
        [user("A"), silent, user(" "), user("B"), called("c", "x"), result("c", ""), user("C")];
    ask(&connect(&mock, Compatible), &history);
    let function = json!({"name": "read_file", "arguments": "{\"path\":\"x\"}"});
    let tool = json!({"name": "read_file", "description": "Read a file.", "parameters": tools()[0].schema});
    let expected = json!({
        "model": "tiny", "stream": true, "stream_options": {"include_usage": true}, "max_tokens": 64,
        "tools": [{"type": "function", "function": tool}],
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "A"},
            {"role": "user", "content": "B"},
            {"role": "assistant", "content": null, "tool_calls": [{"type": "function", "id": "c", "function": function}]},
            {"role": "tool", "tool_call_id": "c", "content": "(no output)"},
            {"role": "user", "content": "C"},
        ],
    });
    let asked = mock.last();
    assert_eq!((asked.path.as_str(), asked.body), ("/v1/chat/completions", expected));
    assert_eq!(asked.headers["authorization"], format!("Bearer {KEY}"));
}

#[test]
fn each_provider_gets_only_its_own_fields() {
    for (provider, expected) in [
        (OpenRouter, "max_completion_tokens cache_control session_id"),
        (OpenAi, "stream_options max_completion_tokens prompt_cache_key"),
        (Gemini, "stream_options max_tokens"),
        (Ollama, "stream_options max_tokens"),
    ] {
        let mock = Mock::script([fine()]);
        ask(&connect(&mock, provider), &[user("Hello")]);
        let keys = Vec::from_iter(mock.posts()[0].as_object().unwrap().keys().cloned());
        assert_eq!(keys.join(" "), format!("model stream {expected} tools messages"));
    }
}

#[test]
fn calls_go_as_text_where_there_are_no_tools() {
    let mock = Mock::script([fine()]);
    let history = [user("A"), called("c", "x"), result("c", "y")];
    hear(&connect(&mock, Compatible), &request(&[], &history)).outcome.unwrap();
    let sent = mock.last().body.to_string();
    assert!(sent.contains("Called read_file") && !sent.contains("\"tool"), "{sent}");
}

#[test]
fn reasoning_and_extras_go_back_to_their_model_only() {
    let detail = |detail: Value| delta(json!({"reasoning": "x", "reasoning_details": [detail]}));
    let sealed = json!({"type": "reasoning.encrypted", "data": "blob", "index": 1});
    let extra = json!({"google": {"thought_signature": "seal"}});
    let call = json!({"id": "a", "function": {"name": "read_file"}, "extra_content": extra});
    let mock = Mock::script([Answer::events(&[
        detail(json!({"type": "reasoning.text", "text": "Let ", "index": 0, "signature": null})),
        detail(json!({"type": "reasoning.text", "text": "me", "index": 0})),
        detail(json!({"type": "reasoning.text", "signature": "seal", "index": 0})),
        detail(sealed.clone()),
        delta(json!({"tool_calls": [call]})),
        finish("tool_calls"),
    ])]);
    let model = connect(&mock, OpenRouter);
    let history = [user("A"), stored(&ask(&model, &[user("A")])), result("a", "y")];
    ask(&model, &history);
    let sent = &mock.last().body["messages"][2];
    let text = json!({"type": "reasoning.text", "text": "Let me", "index": 0, "signature": "seal"});
    assert_eq!(sent["reasoning_details"], json!([text, sealed]));
    assert_eq!(sent["tool_calls"][0]["extra_content"], extra);

    let other = Choice { model: "other".into(), ..choice(&mock.url, OpenRouter) };
    ask(&connect_with(&other, &[]).unwrap(), &history);
    assert!(!mock.last().body.to_string().contains("seal"));
}

#[test]
fn a_field_that_the_server_refuses_is_not_sent_again() {
    let mock =
        Mock::new(|asked| match (&asked.body["max_tokens"], &asked.body["stream_options"]) {
            (Value::Null, Value::Null) => fine(),
            (Value::Null, _) => {
                Answer::new(422, json!({"detail": "stream_options is not permitted"}))
            }
            _ => {
                Answer::new(400, json!({"error": {"message": "Use max_completion_tokens instead"}}))
            }
        });
    let model = connect(&mock, Compatible);
    ask(&model, &[user("A")]);
    ask(&model, &[user("B")]);
    assert_eq!(mock.posts().len(), 4);
}

#[test]
fn notices_a_call_that_is_written_as_text() {
    for (text, is_call) in [
        ("<tool_call>\n{\"name\": \"read_file\"}", true),
        ("Now: <function=read_file>", true),
        ("```json\n{\"name\": \"read_file\", \"arguments\": {}}\n```", true),
        ("I used read_file.", false),
        ("{\"name\": \"left-pad\", \"parameters\": 2}", false),
    ] {
        let answer = Answer::events(&[delta(json!({"content": text})), finish("stop")]);
        assert_eq!(reply_to(Compatible, answer).wrote_call_as_text, is_call, "{text}");
    }
}

#[test]
fn sees_through_what_ollama_cuts_in_silence() {
    let usage = json!({"usage": {"prompt_tokens": 512, "completion_tokens": 64}});
    let answer = Answer::events(&[delta(json!({"content": "A"})), finish("stop"), usage]);
    let model = connect(&Mock::script([answer]), Ollama);
    let reply = ask(&model, &[user("Hello")]);
    assert_eq!((reply.stop, reply.warnings.len()), (Stop::Length, 0));
    let warnings = ask(&model, &[user(&"word ".repeat(2000))]).warnings;
    assert!(
        warnings[0].contains("only 512 tokens") && warnings[0].contains("OLLAMA_CONTEXT_LENGTH")
    );
}

#[test]
fn gemini_is_told_not_to_check_the_calls_of_another_model() {
    let unsigned = json!([{"error": {"message": "Function call is missing a thought_signature"}}]);
    let mock = Mock::script([Answer::new(400, unsigned), fine()]);
    ask(&connect(&mock, Provider::Gemini), &[user("A"), called("a", "x"), result("a", "y")]);
    let extra = |post: &Value| post["messages"][2]["tool_calls"][0]["extra_content"].clone();
    let waiver = json!({"google": {"thought_signature": "skip_thought_signature_validator"}});
    assert_eq!(Vec::from_iter(mock.posts().iter().map(extra)), [Value::Null, waiver]);
}
