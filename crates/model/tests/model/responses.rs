//! The Responses dialect, behind a server that refuses tools in Chat Completions.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use baba_model::Provider::{Compatible, OpenAi, OpenRouter};
use baba_model::*;
use serde_json::{Value, json};

use crate::mock::{Answer, Mock};
use crate::talk::*;

fn refusal(status: u16, message: &str) -> Answer {
    Answer::new(status, json!({"error": {"type": "invalid_request_error", "message": message}}))
}

/// One answer for each request in this dialect; the last is repeated.
fn server(answers: impl IntoIterator<Item = Answer>) -> Arc<Mock> {
    let (answers, next) = (Vec::from_iter(answers), AtomicUsize::new(0));
    Mock::new(move |asked| match asked.path.as_str() {
        "/v1/responses" => answers[next.fetch_add(1, SeqCst).min(answers.len() - 1)].clone(),
        _ => refusal(400, "Tools with reasoning_effort are not supported. Use /v1/responses."),
    })
}

fn items() -> [Value; 3] {
    let text = json!({"type": "output_text", "text": "Voilà", "annotations": []});
    [
        json!({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "blob"}),
        json!({"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "phase": "commentary", "content": [text]}),
        json!({"type": "function_call", "id": "fc_1", "status": "completed", "call_id": "a", "name": "read_file", "arguments": "{\"path\":\"x\"}"}),
    ]
}

fn response() -> Value {
    let cache = json!({"cached_tokens": 60, "cache_write_tokens": 20});
    let usage = json!({"input_tokens": 100, "input_tokens_details": cache, "output_tokens": 9, "output_tokens_details": {"reasoning_tokens": 4}});
    json!({"id": "r1", "model": "tiny-1", "status": "completed", "error": null, "output": items(), "usage": usage})
}

fn done(item: &Value) -> Value {
    json!({"type": "response.output_item.done", "item": item})
}

fn stream() -> Vec<Value> {
    let [reasoning, message, call] = items();
    vec![
        json!({"type": "response.created", "response": {"id": "r1", "status": "in_progress"}}),
        json!({"type": "response.output_item.added", "item": {"type": "reasoning", "encrypted_content": "bl"}}),
        done(&reasoning),
        json!({"type": "response.output_text.delta", "delta": "Voi"}),
        json!({"type": "response.output_text.delta", "delta": "là"}),
        done(&message),
        json!({"type": "response.function_call_arguments.delta", "delta": "{\"path\":"}),
        done(&call),
        json!({"type": "response.completed", "response": response()}),
    ]
}

fn reply_of(answer: Answer) -> Reply {
    ask(&connect(&server([answer]), OpenAi), &[user("A")])
}

#[test]
fn a_server_that_asks_for_it_gets_it_from_then_on() {
    for provider in [OpenAi, Compatible] {
        let mock = server([Answer::events(&stream())]);
        let model = connect(&mock, provider);
        let reply = ask(&model, &[user("A")]);
        ask(
            &model,
            &[user("A"), stored(&reply), result("a", ""), called("b", "y"), result("b", "z")],
        );
        let [chat, first, second] = &mock.posts()[..] else { panic!("{:?}", mock.posts()) };
        assert!(chat["messages"].is_array());
        let hello = json!({"type": "message", "role": "user", "content": "A"});
        let tool = json!({"type": "function", "name": "read_file", "description": "Read a file.", "parameters": tools()[0].schema, "strict": false});
        let expected = json!({
            "model": "tiny", "stream": true, "store": false, "include": ["reasoning.encrypted_content"],
            "max_output_tokens": 64, "prompt_cache_key": "run-1", "instructions": "Be brief.",
            "tools": [tool], "input": [hello],
        });
        assert_eq!(*first, expected);
        let output =
            |id, text| json!({"type": "function_call_output", "call_id": id, "output": text});
        let foreign = json!({"type": "function_call", "status": "completed", "call_id": "b", "name": "read_file", "arguments": "{\"path\":\"y\"}"});
        let [reasoning, message, call] = items();
        let (first, last) = (output("a", "(no output)"), output("b", "z"));
        assert_eq!(second["input"], json!([hello, reasoning, message, call, first, foreign, last]));
        assert_eq!(mock.last().headers["authorization"], format!("Bearer {KEY}"));
    }
}

#[test]
fn it_is_tried_once_and_only_where_it_may_exist() {
    for (provider, paths) in [(OpenAi, "/v1/responses"), (OpenRouter, "/api/v1/chat/completions")] {
        let mock = Mock::script([refusal(404, "This is only supported in v1/responses")]);
        let error = hear_hello(&connect(&mock, provider)).outcome.unwrap_err();
        assert!(error.to_string().contains(&format!("{paths} is not")), "{error}");
        assert_eq!(mock.posts().len(), if provider == OpenAi { 2 } else { 1 });
    }
}

#[test]
fn a_stream_and_a_plain_answer_give_the_same_reply() {
    let (streamed, plain) =
        (reply_of(Answer::events(&stream())), reply_of(Answer::new(200, response())));
    assert_eq!(streamed.turn, plain.turn);
    assert_eq!((&*plain.turn.text, &plain.turn.calls[0].arguments["path"]), ("Voilà", &json!("x")));
    let usage = Usage { input: 100, output: 9, cache_read: 60, cache_write: 20, reasoning: 4 };
    assert_eq!((streamed.stop, streamed.usage), (Stop::ToolCalls, Some(usage)));
    assert_eq!((streamed.id, streamed.model), (Some("r1".into()), Some("tiny-1".into())));
}

#[test]
fn a_write_to_the_cache_costs_a_quarter_more() {
    let mock = server([Answer::events(&stream())]);
    let price = Price { input: 1e6, output: 0.0, cache_read: Some(0.0), cache_write: None };
    let model = connect_with(&Choice { price: Some(price), ..choice(&mock.url, OpenAi) }, &[]);
    assert_eq!(ask(&model.unwrap(), &[user("A")]).cost, Some(20.0 + 20.0 * 1.25));
}

#[test]
fn retries_every_cut() {
    let (events, whole) = (stream(), reply_of(Answer::events(&stream())));
    for count in 0..events.len() {
        let mock = server([Answer::events(&events[..count]), Answer::events(&events)]);
        let heard = hear_hello(&connect(&mock, OpenAi));
        assert_eq!((heard.retries.len(), &heard.outcome.unwrap().turn), (1, &whole.turn));
    }
}

#[test]
fn no_call_of_an_incomplete_reply_is_run() {
    for (reason, stop) in [
        ("max_output_tokens", Stop::Length),
        ("max_messages", Stop::Length),
        ("content_filter", Stop::Refusal),
    ] {
        let response = json!({"status": "incomplete", "incomplete_details": {"reason": reason}});
        let end = json!({"type": "response.incomplete", "response": response});
        let reply = reply_of(Answer::events(&[done(&items()[2]), end]));
        assert_eq!((reply.stop, reply.turn.calls[0].fault.is_some()), (stop, true));
    }
    let message = json!({"type": "message", "id": "m", "content": [{"refusal": "No."}]});
    let reply = reply_of(Answer::new(200, json!({"status": "completed", "output": [message]})));
    assert_eq!((&*reply.turn.text, reply.stop), ("No.", Stop::Refusal));
}

#[test]
fn an_error_in_the_stream_is_retried_only_if_it_may_pass() {
    let failed = |code: &str| {
        let error = json!({"code": code, "message": "No"});
        let response =
            json!({"status": "failed", "instructions": "prompt is too long", "error": error});
        json!({"type": "response.failed", "response": response})
    };
    let error = |code: &str| json!({"type": "error", "code": code, "message": "No"});
    for (event, expected) in [
        (failed("server_error"), Ok(1)),
        (error("rate_limit_exceeded"), Ok(1)),
        (failed("invalid_prompt"), Err("rejected")),
        (failed("bio_policy"), Err("rejected")),
        (error("context_length_exceeded"), Err("context_overflow")),
    ] {
        let mock = server([Answer::events(&[event]), Answer::events(&stream())]);
        let Heard { outcome, retries, .. } = hear_hello(&connect(&mock, OpenAi));
        assert_eq!(outcome.map(|_| retries.len()).map_err(|error| error.kind()), expected);
    }
}

#[test]
fn reasoning_that_cannot_go_back_takes_the_ids_with_it() {
    let is_bare = |mock: &Mock| {
        let input = mock.last().body["input"].as_array().unwrap().clone();
        input.len() == 4 && input.iter().all(|item| item["id"].is_null())
    };
    let mut unsealed = response();
    unsealed["output"][0]["encrypted_content"] = Value::Null;
    let (fine, stale) =
        (Answer::events(&stream()), refusal(400, "The encrypted content could not be verified."));
    for answers in [vec![Answer::new(200, unsealed)], vec![fine.clone(), stale, fine]] {
        let mock = server(answers);
        let model = connect(&mock, OpenAi);
        let reply = ask(&model, &[user("A")]);
        ask(&model, &[user("A"), stored(&reply), result("a", "x")]);
        assert!(is_bare(&mock), "{}", mock.last().body);
    }
}
