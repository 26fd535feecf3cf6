//! Both dialects against a real llama.cpp. Its model is tiny, so only shapes are asserted.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};

use baba_model::*;

use crate::talk::*;

fn models() -> [Model; 2] {
    let url = std::env::var("TEST_LLAMA_URL").expect("`.ci/llama` sets TEST_LLAMA_URL");
    [Provider::LlamaCpp, Provider::Anthropic]
        .map(|it| connect_with(&choice(&url, it), &[]).unwrap())
}

fn briefly(model: &Model, messages: &[Message]) -> Heard {
    hear(model, &Request { max_output_tokens: 4, ..request(&[], messages) })
}

#[test]
#[ignore = "needs llama.cpp: run .ci/llama"]
fn streams_text_and_usage_up_to_the_limit() {
    let inputs = models().map(|model| {
        let heard = briefly(&model, &[user("Count from 1 to 50.")]);
        let reply = heard.outcome.unwrap();
        assert!(!heard.text.is_empty() && heard.text == reply.turn.text);
        assert_eq!(reply.stop, Stop::Length);
        assert!(reply.usage.is_some_and(|usage| usage.input > 10 && usage.output == 4));
        reply.usage.unwrap().input
    });
    assert_eq!(inputs[0], inputs[1], "both dialects make the same prompt");
}

#[test]
#[ignore = "needs llama.cpp: run .ci/llama"]
fn calls_a_tool_and_finds_the_longer_prompt_cached() {
    for model in models() {
        // The model calls a tool only after an example.
        let mut history =
            vec![user("Read a.txt"), called("c1", "a.txt"), result("c1", "ok"), user("Read b.txt")];
        let first = ask(&model, &history);
        assert_eq!(first.stop, Stop::ToolCalls, "{first:?}");
        let call = &first.turn.calls[0];
        assert!(
            call.name == "read_file" && call.fault.is_none() && call.arguments["path"].is_string()
        );

        history.push(stored(&first));
        history.extend(first.turn.calls.iter().map(|call| result(&call.id, "ok")));
        let second = hear(&model, &Request { max_output_tokens: 2, ..request(&tools(), &history) });
        let (before, after) = (first.usage.unwrap(), second.outcome.unwrap().usage.unwrap());
        assert!(after.input > before.input && after.cache_read >= before.input - 1, "{after:?}");
    }
}

#[test]
#[ignore = "needs llama.cpp: run .ci/llama"]
fn overflows_the_window_that_it_reported() {
    for model in models() {
        let outcome = briefly(&model, &[user(&"one two ".repeat(3000))]).outcome;
        assert_eq!(model.window(), Some(4096));
        assert_eq!(outcome, Err(ModelError::Overflow { window: model.window() }));
    }
}

#[test]
#[ignore = "needs llama.cpp: run .ci/llama"]
fn answers_again_after_a_cancel() {
    for model in models() {
        let (history, cancel) = ([user("Count from 1 to 500.")], AtomicBool::new(false));
        let long = Request { max_output_tokens: 1500, ..request(&[], &history) };
        let outcome = model.complete(&long, &cancel, &mut |_| {
            cancel.store(true, Ordering::Relaxed);
            ControlFlow::Continue(())
        });
        assert_eq!(outcome, Err(ModelError::Cancelled));
        briefly(&model, &history).outcome.unwrap();
    }
}
