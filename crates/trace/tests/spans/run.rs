//! A made-up run, in a folder of its own.

use std::time::{Duration, SystemTime};

use baba_trace::{Agent, Chat, Exporter, Ids, Tokens, Tool, Tracer};
use camino::Utf8PathBuf;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::KeyValue;
use opentelemetry_proto::tonic::common::v1::any_value::Value;

pub const ENDPOINT: &str = "OTEL_EXPORTER_OTLP_ENDPOINT";
pub const CONTENT: (&str, &str) = ("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "true");
const TOKENS: Tokens =
    Tokens { input: 1000, output: 200, cache_read: 600, cache_write: 100, reasoning: 50 };

pub type Variables<'a> = &'a [(&'a str, &'a str)];

pub struct Run {
    pub file: Utf8PathBuf,
    pub ids: Ids,
    _folder: tempfile::TempDir,
}

impl Run {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("trace.jsonl").try_into().unwrap();
        Self { file, ids: Ids::random(), _folder: folder }
    }

    pub fn open(&self, variables: Variables<'_>) -> Tracer {
        let exporters = Exporter::from_env(&env(variables)).unwrap();
        Tracer::open(&self.file, self.ids.clone(), "run-1", exporters, &env(variables)).unwrap()
    }

    /// A chat, a tool that fails, and the root. Returns the warnings.
    pub fn play(&self, variables: Variables<'_>) -> Vec<String> {
        let tracer = self.open(variables);
        tracer.chat(chat());
        tracer.tool(Tool { error: Some("timeout"), ..tool() });
        tracer.finish(agent())
    }

    pub fn text(&self) -> String {
        std::fs::read_to_string(&self.file).unwrap()
    }

    pub fn lines(&self) -> Vec<ExportTraceServiceRequest> {
        self.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

pub fn env(variables: Variables<'_>) -> impl Fn(&str) -> Option<String> {
    |name| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string())
}

pub fn value(attributes: &[KeyValue], key: &str) -> Option<Value> {
    attributes.iter().find(|attribute| attribute.key == key)?.value.clone()?.value
}

pub fn text(attributes: &[KeyValue], key: &str) -> String {
    match value(attributes, key) {
        Some(Value::StringValue(text)) => text,
        other => panic!("{key} is {other:?}"),
    }
}

pub fn chat() -> Chat<'static> {
    Chat {
        started: SystemTime::now(),
        provider: "anthropic",
        model: "small",
        max_tokens: 4096,
        response_model: Some("small-1"),
        response_id: Some("reply-1"),
        finish_reason: Some("tool_use"),
        first_chunk: Some(Duration::from_millis(250)),
        tokens: Some(TOKENS),
        cost: Some(0.125),
        purpose: "turn",
        error: None,
        input: Some("private: what is \"execute_tool\"?\n"),
        output: Some("private: ünïcode"),
    }
}

pub fn tool() -> Tool<'static> {
    Tool {
        started: SystemTime::now(),
        name: "run_shell",
        call_id: "call-1",
        error: None,
        arguments: Some(r#"{"command":"ls private"}"#),
        result: Some("private.rs"),
    }
}

pub fn agent() -> Agent<'static> {
    Agent {
        started: SystemTime::now(),
        provider: "anthropic",
        model: "small",
        status: "done",
        error: None,
        turns: 1,
        tokens: TOKENS,
        cost: Some(0.125),
    }
}
