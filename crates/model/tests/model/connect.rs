//! Choosing a provider and a key, and what the server tells of the model.

use std::sync::atomic::AtomicBool;

use baba_model::Provider::*;
use baba_model::*;
use serde_json::json;

use crate::mock::{Answer, Ending, Mock};
use crate::talk::*;

/// Cancelled from the start, so that nothing is sent.
fn sentence(choice: &Choice, variables: &[(&str, &str)]) -> String {
    let env = |name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
    Model::connect(choice, &env, &AtomicBool::new(true)).unwrap_err().to_string()
}

#[test]
fn names_agree_with_their_stored_form() {
    for provider in Provider::ALL {
        assert_eq!(json!(provider), provider.name());
        assert_eq!(Provider::from_name(provider.name()), Some(provider));
    }
}

#[test]
fn a_bad_choice_is_explained() {
    let plain = Choice { model: "tiny".into(), ..Choice::default() };
    let at = |url: &str| Choice { base_url: Some(url.into()), ..plain.clone() };
    let keyed = |name: &str| Choice { key_variable: Some(name.into()), ..plain.clone() };
    let variables = [("OPENAI_API_KEY", KEY), ("SPACED", "a b"), ("SSL_CERT_FILE", "Cargo.toml")];
    for (choice, expected) in [
        (Choice::default(), "no model is chosen"),
        (plain.clone(), "there is no API key in OPENROUTER_API_KEY"),
        (at("https://api.anthropic.com"), "there is no API key in ANTHROPIC_API_KEY"),
        (keyed("MINE"), "there is no API key in MINE"),
        (keyed(KEY), "the key's variable is not given by its name"),
        (
            keyed("SPACED"),
            "the API key in SPACED holds a space or another character that no key has",
        ),
        (Choice { provider: Some(Compatible), ..plain.clone() }, "the base URL is not given"),
        (at("localhost:8080"), "the base URL does not start with http:// or https://"),
        (at("http://localhost:99999"), "the base URL has no valid host and port"),
        (
            at("http://me@localhost"),
            "the base URL holds a password or a query, which messages would show",
        ),
        (
            at("https://localhost"),
            "SSL_CERT_FILE does not name a readable file of certificates in PEM",
        ),
        (at("http://localhost"), "the request was cancelled"),
    ] {
        assert_eq!(sentence(&choice, &variables), expected);
    }
}

#[test]
fn a_providers_key_goes_to_no_other_server() {
    let mock = Mock::script([fine()]);
    let choice = Choice { provider: None, ..choice(&mock.url, Compatible) };
    let mut variables =
        vec![("OPENROUTER_API_KEY", "r"), ("ANTHROPIC_API_KEY", "a"), ("GEMINI_API_KEY", "g")];
    assert_eq!(connect_with(&choice, &variables).unwrap().key(), None);
    assert!(!mock.last().headers.contains_key("authorization"));
    for variable in [("OPENAI_API_KEY", "first-word"), ("BABA_API_KEY", "second-word")] {
        variables.push(variable);
        let model = connect_with(&choice, &variables).unwrap();
        assert_eq!((model.provider(), model.key()), (Compatible, Some(variable.1)));
        assert!(!format!("{model:?}").contains(variable.1));
    }
}

#[test]
fn takes_a_base_url_in_any_usual_form() {
    for (provider, given, used) in [
        (Compatible, "/v1/", "/v1/chat/completions"),
        (Compatible, "/x/v4/chat/completions", "/x/v4/chat/completions"),
        (Anthropic, "/v1", "/v1/messages"),
        (Anthropic, "/anthropic", "/anthropic/v1/messages"),
    ] {
        let mock = Mock::script([Answer::new(400, "")]);
        hear_hello(&connect_with(&choice(&format!("{}{given}", mock.url), provider), &[]).unwrap());
        assert_eq!(mock.last().path, used);
    }
}

#[test]
fn openrouter_tells_the_window_the_limit_and_the_dearest_price() {
    let long = json!({"min_prompt_tokens": 1000, "prompt": "0.000004"});
    let pricing = json!({"prompt": "0.000002", "completion": "0.000008", "overrides": [long]});
    let entry = json!({"id": "tiny", "context_length": 9000, "pricing": pricing, "top_provider": {"max_completion_tokens": 50}});
    for page in [
        ("/api/v1/model/tiny", json!({"data": entry})),
        ("/api/v1/models", json!({"data": [entry]})),
    ] {
        let mock = Mock::pages(&[page]);
        let model = connect(&mock, OpenRouter);
        assert_eq!((model.window(), model.max_output()), (Some(9000), Some(50)));
        assert_eq!(model.price(), Some(Price { input: 4.0, output: 8.0, ..Price::default() }));
        hear_hello(&model);
        assert_eq!(mock.last().body["max_completion_tokens"], 50);
    }
}

#[test]
fn other_servers_tell_the_window() {
    let list = |entry| ("/v1/models", json!({"data": [entry]}));
    let props = ("/props", json!({"default_generation_settings": {"n_ctx": 700}}));
    let loaded = ("/api/ps", json!({"models": [{"name": "tiny:latest", "context_length": 700}]}));
    let router = ("/props", json!({"default_generation_settings": {"n_ctx": 0}}));
    for (provider, pages) in [
        (LlamaCpp, vec![router, ("/props?model=tiny&autoload=false", props.1.clone())]),
        (Vllm, vec![list(json!({"id": "tiny", "max_model_len": 700}))]),
        (Compatible, vec![list(json!({"id": "x.gguf", "owned_by": "llamacpp"})), props]),
        (Compatible, vec![list(json!({"id": "tiny:latest", "owned_by": "library"})), loaded]),
        (Anthropic, vec![("/v1/models/tiny", json!({"id": "tiny", "max_input_tokens": 700}))]),
    ] {
        let mock = Mock::pages(&pages);
        for (window, expected) in [(None, 700), (Some(900), 700), (Some(500), 500)] {
            let choice = Choice { window, ..choice(&mock.url, provider) };
            assert_eq!(connect_with(&choice, &[]).unwrap().window(), Some(expected));
        }
    }
}

#[test]
fn only_a_whole_list_makes_a_model_unknown() {
    let names = ["huge", "maker/tiny-2", "gigantic", "tony"].map(|id| json!({"id": id}));
    let list = json!({"data": names, "has_more": false});
    let mock = Mock::pages(
        &["/v1/models", "/api/v1/models", "/v1/models?limit=1000"].map(|path| (path, list.clone())),
    );
    for provider in [OpenRouter, Anthropic, Vllm, Ollama] {
        let error = connect_with(&choice(&mock.url, provider), &[]).unwrap_err();
        assert!(error.to_string().ends_with("has no model named tiny"));
        assert!(error.remedy().starts_with("try --model maker/tiny-2 or tony"));
    }
    for provider in [Compatible, LlamaCpp, OpenAi] {
        assert_eq!(connect(&mock, provider).window(), None);
    }
    connect_with(&Choice { model: "huge:nitro".into(), ..choice(&mock.url, OpenRouter) }, &[])
        .unwrap();
}

#[test]
fn a_failed_look_up_is_no_error() {
    for answer in
        [Answer::new(500, ""), Answer::new(200, "[1"), Answer::default().then(Ending::Stall)]
    {
        assert_eq!(connect(&Mock::new(move |_| answer.clone()), Vllm).window(), None);
    }
}
