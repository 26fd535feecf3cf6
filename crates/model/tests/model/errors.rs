//! What the user is told.

use std::net::TcpListener;

use baba_model::Provider::{Compatible, OpenAi};
use baba_model::*;
use serde_json::json;

use crate::mock::{Answer, Mock};
use crate::talk::*;

fn error(status: u16, code: &str, message: &str) -> Answer {
    Answer::new(status, json!({"error": {"code": code, "message": message}}))
}

fn told(answer: Answer) -> String {
    let mock = Mock::script([answer]);
    let error = hear_hello(&connect(&mock, Compatible)).outcome.unwrap_err();
    assert_eq!(mock.posts().len(), 1, "{error}");
    assert!(!format!("{error:?}").contains(KEY));
    format!("{error}; {}", error.remedy()).replace(&mock.url[7..], "HOST")
}

#[test]
fn each_refusal_has_its_sentence_and_remedy() {
    #[rustfmt::skip]
    let cases = [
        (error(401, "", &format!("Bad key:\n {KEY}.")), "HOST denied access: Bad key: ****; check the key in BABA_API_KEY, and that it may use this model"),
        (Answer::new(400, json!([{"error": {"message": "API key not valid"}}])), "HOST denied access: API key not valid; check the key in BABA_API_KEY, and that it may use this model"),
        (error(402, "", "Empty"), "the account at HOST has no credit left: Empty; add credit or raise its limit, or choose another --provider"),
        (error(429, "insufficient_quota", "Empty"), "the account at HOST has no credit left: Empty; add credit or raise its limit, or choose another --provider"),
        (error(404, "", "model 'tiny' not found"), "HOST has no model named tiny; give --model a name from the provider's list"),
        (error(400, "", "tiny does not support tools"), "HOST cannot give this model tools: tiny does not support tools; choose a --model that calls tools, or turn tool calls on in the server"),
        (Answer::new(404, "<html>"), "http://HOST/v1/chat/completions is not a model's API: it answers 404 (Not Found); check --base-url and --provider"),
        (Answer::new(307, "").header("location", "/moved"), "http://HOST/v1/chat/completions is not a model's API: it answers 307 (Temporary Redirect); check --base-url and --provider"),
        (Answer::new(200, "<html>"), "http://HOST/v1/chat/completions is not a model's API: it answers with a web page; check --base-url and --provider"),
        (Answer::new(200, "{}"), "http://HOST/v1/chat/completions is not a model's API: its answer holds no message; check --base-url and --provider"),
        (error(400, "", "No thinking here"), "HOST refused the request: No thinking here; check --model and --provider against that message"),
        (error(500, "", "No").header("x-should-retry", false), "HOST refused the request: No; check --model and --provider against that message"),
        (error(429, "", "Spent").header("retry-after", 3600), "the model is not available for 60 minutes: HOST answered 429: Spent; try again in 60 minutes, or choose another --model"),
        (error(400, "", "prompt is too long: 9 tokens > 8 maximum"), "the conversation does not fit the model's context window of 8 tokens; lower --max-context, or choose a --model with a larger window"),
    ];
    for (answer, expected) in cases {
        assert_eq!(told(answer), expected);
    }
}

#[test]
fn knows_each_servers_words_for_an_overflow() {
    let llama = json!({"error": {"type": "exceed_context_size_error", "n_prompt_tokens": 900, "n_ctx": 512}});
    let late =
        json!({"error": {"code": 400, "message": "The maximum context length is 8,192 tokens"}});
    for (answer, window) in [
        (error(400, "context_length_exceeded", "Too long"), None),
        (
            error(
                400,
                "",
                "The input token count (9) exceeds the maximum number of tokens allowed (8)",
            ),
            Some(8),
        ),
        (error(400, "", "This model's maximum prompt length is 100 but"), Some(100)),
        (Answer::new(400, json!({"error": "it is greater than the context length"})), None),
        (error(400, "", "the prompt is longer than the context length available"), None),
        (error(500, "", "input (9 tokens) exceeds the maximum context length (8 tokens)"), Some(8)),
        (
            error(400, "", "request (9 tokens) exceeds the available context size (8 tokens)"),
            Some(8),
        ),
        (error(400, "", "It is longer than the model's context length (8 tokens)"), Some(8)),
        (error(400, "", "It exceeds the maximum allowed input length of 8 tokens"), Some(8)),
        (error(400, "", "Input is too long for requested model"), None),
        (error(400, "", "Please reduce the length of the messages"), None),
        (Answer::new(413, ""), None),
        (Answer::new(400, llama), Some(512)),
        (Answer::events(&[late]), Some(8192)),
    ] {
        let heard = hear_hello(&connect(&Mock::script([answer]), Compatible));
        assert_eq!((heard.outcome, heard.retries.len()), (Err(ModelError::Overflow { window }), 0));
    }
}

#[test]
fn a_limit_on_spending_is_not_taken_for_one_on_pace_or_for_a_bad_key() {
    let cap = json!({"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}});
    let budget = json!({"code": 403, "metadata": {"limit_source": "openrouter_key_limit"}});
    for answer in [
        Answer::new(429, json!({"error": cap})),
        error(400, "", "You have reached your specified workspace API usage limits."),
        error(429, "credit_balance_exhausted", ""),
        error(429, "project_spend_limit_exceeded", ""),
        error(429, "organization_usage_limit_exceeded", ""),
        Answer::new(403, json!({"error": budget})),
    ] {
        let told = told(answer);
        assert!(told.starts_with("the account at HOST has no credit left"), "{told}");
    }
}

#[test]
fn a_line_or_a_reply_without_end_is_refused() {
    let long = "x".repeat(1 << 20);
    for answer in [
        Answer::new(200, format!("data: {}", long.repeat(3))),
        Answer::new(200, format!("{{\"a\": \"{}", long.repeat(5))),
        Answer::events(&vec![delta(json!({"content": long})); 5]),
    ] {
        assert!(told(answer).starts_with("the reply of HOST is too large to keep;"));
    }
}

#[test]
fn a_local_server_that_is_not_running_is_named_at_once() {
    // The port of a connection's near end is ours, and refuses others.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let held = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let address = held.local_addr().unwrap();
    let heard =
        hear_hello(&connect_with(&choice(&format!("http://{address}"), Compatible), &[]).unwrap());
    assert_eq!(heard.retries, []);
    assert_eq!(heard.outcome.unwrap_err().to_string(), format!("nothing listens at {address}"));
}

#[test]
fn a_failed_handshake_is_not_retried() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept()?;
        std::io::Write::write_all(&mut stream, b"HTTP/1.1 400 Bad Request\r\n\r\n")?;
        std::io::copy(&mut stream, &mut std::io::sink())
    });
    let error = hear_hello(&connect_with(&choice(&url, OpenAi), &[]).unwrap()).outcome.unwrap_err();
    assert!(
        error.to_string().starts_with("there is no secure connection to 127.0.0.1:"),
        "{error}"
    );
}
