use std::time::{Duration, SystemTime};

use baba_trace::{Chat, Ids, Tokens, Tool};
use opentelemetry_proto::tonic::common::v1::any_value::Value;
use opentelemetry_proto::tonic::trace::v1::span::SpanKind;
use opentelemetry_proto::tonic::trace::v1::status::StatusCode;

use crate::collector::spans;
use crate::run::{CONTENT, Run, agent, chat, text, tool, value};

#[test]
fn calls_are_children_of_the_run() {
    let run = Run::new();
    assert_eq!(run.play(&[]), [""; 0]);
    let [chat, tool, root] = &spans(&run.lines())[..] else { panic!() };
    let names = [&chat.name, &tool.name, &root.name];
    assert_eq!(names, ["chat small", "execute_tool run_shell", "invoke_agent matryoshka"]);
    assert_eq!((chat.kind(), tool.kind()), (SpanKind::Client, SpanKind::Internal));
    assert_eq!([&chat.parent_span_id, &tool.parent_span_id], [&root.span_id; 2]);
    assert!(root.parent_span_id.is_empty() && chat.status.is_none());
    assert_eq!(run.text().matches(&run.ids.trace).count(), 3);
    assert_eq!(tool.status.as_ref().unwrap().code(), StatusCode::Error);
    assert_eq!(text(&tool.attributes, "error.type"), "timeout");
    let of_chat = |key| value(&chat.attributes, key).unwrap();
    assert_eq!(of_chat("gen_ai.usage.input_tokens"), Value::IntValue(1000));
    for name in
        ["gen_ai.usage.cache_write.input_tokens", "gen_ai.usage.cache_creation.input_tokens"]
    {
        assert_eq!(of_chat(name), Value::IntValue(100));
    }
    assert_eq!(of_chat("gen_ai.response.time_to_first_chunk"), Value::DoubleValue(0.25));
}

#[test]
fn no_token_is_counted_twice() {
    let run = Run::new();
    run.play(&[]);
    let [chat, _, root] = &spans(&run.lines())[..] else { panic!() };
    let usage = text(&chat.attributes, "langfuse.observation.usage_details");
    let mut usage: std::collections::HashMap<String, u64> = serde_json::from_str(&usage).unwrap();
    assert_eq!((usage.remove("total"), usage.values().sum()), (Some(1200), 1200));
    assert!(root.attributes.iter().all(|a| !a.key.contains("usage") && !a.key.contains("details")));
}

#[test]
fn langfuse_gets_the_release_the_first_token_and_only_kinds_that_it_can_price() {
    for (provider, output) in [("anthropic", 200), ("openai", 150)] {
        let run = Run::new();
        let started = SystemTime::UNIX_EPOCH + Duration::from_secs(86_400);
        run.open(&[("LANGFUSE_RELEASE", "v7")]).chat(Chat { started, provider, ..chat() });
        let lines = run.lines();
        let resource = lines[0].resource_spans[0].resource.as_ref().unwrap();
        assert_eq!(text(&resource.attributes, "langfuse.release"), "v7");
        let of = |key| text(&spans(&lines)[0].attributes, &format!("langfuse.observation.{key}"));
        assert_eq!(of("completion_start_time"), "1970-01-02T00:00:00.250Z");
        let usage: serde_json::Value = serde_json::from_str(&of("usage_details")).unwrap();
        assert_eq!(usage["output"], output);
    }
}

#[test]
fn content_is_kept_only_on_request() {
    for (word, is_kept) in [("", false), ("NO_CONTENT", false), ("True", true), ("SPAN_ONLY", true)]
    {
        let run = Run::new();
        run.play(&[(CONTENT.0, word)]);
        assert_eq!(run.text().matches("private").count(), if is_kept { 4 } else { 0 }, "{word}");
    }
}

#[test]
fn only_the_lines_of_tools_match_their_operation() {
    let run = Run::new();
    run.play(&[CONTENT]);
    assert_eq!(run.text().lines().filter(|line| line.contains("execute_tool")).count(), 1);
    let input = text(&spans(&run.lines())[0].attributes, "gen_ai.input.messages");
    let input: serde_json::Value = serde_json::from_str(&input).unwrap();
    assert_eq!(input[0]["parts"][0]["content"], chat().input.unwrap());
}

#[test]
fn a_resumed_run_continues_after_a_torn_line() {
    let mut run = Run::new();
    run.open(&[]).tool(tool());
    std::fs::write(&run.file, run.text() + r#"{"resourceSp"#).unwrap();
    run.ids = run.ids.resumed();
    run.play(&[]);
    let lines: Vec<_> = run.text().lines().flat_map(serde_json::from_str).collect();
    let spans = spans(&lines);
    assert_eq!((spans.len(), run.text().lines().count()), (4, 5));
    assert_eq!(spans[0].trace_id, spans[3].trace_id);
    assert_ne!(spans[0].parent_span_id, spans[3].span_id);
}

#[test]
fn odd_values_still_make_valid_spans() {
    let mut run = Run::new();
    run.ids = Ids { trace: "damaged".into(), root: "0".into() };
    let (tracer, long) = (run.open(&[CONTENT]), "€".repeat(1 << 20));
    let tokens = Some(Tokens { input: u64::MAX, output: 1, reasoning: 2, ..Tokens::default() });
    let started = SystemTime::now() + Duration::from_secs(3600);
    tracer.chat(Chat { started, tokens, cost: Some(f64::NAN), ..chat() });
    tracer.tool(Tool { name: &long, error: Some(&long), result: Some(&long), ..tool() });
    tracer.finish(agent());
    assert!(run.text().len() < 100_000 && !run.text().contains("null"));
    let spans = spans(&run.lines());
    assert_eq!(text(&spans[1].attributes, "error.type"), "_OTHER");
    for span in spans {
        assert_eq!((span.trace_id.len(), span.span_id.len()), (16, 8));
        assert!(span.span_id != [0; 8] && span.start_time_unix_nano <= span.end_time_unix_nano);
    }
}

#[test]
fn threads_write_whole_lines() {
    let run = Run::new();
    let tracer = run.open(&[]);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..50).for_each(|_| tracer.tool(tool())));
        }
    });
    assert_eq!(run.lines().len(), 200);
}

#[cfg(unix)]
#[test]
fn the_file_is_private() {
    use std::os::unix::fs::MetadataExt;
    let run = Run::new();
    run.play(&[]);
    assert_eq!(run.file.metadata().unwrap().mode() & 0o777, 0o600);
}
