use baba_trace::Tool;
use base64::prelude::{BASE64_STANDARD, Engine};
use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTracePartialSuccess, ExportTraceServiceResponse,
};
use prost::Message;

use crate::collector::{Answer, Collector, spans};
use crate::run::{CONTENT, ENDPOINT, Run, agent, text, tool};

#[test]
fn both_encodings_say_what_the_file_says() {
    for (protocol, media_type) in [("", "x-protobuf"), ("http/json", "json")] {
        let (run, collector) = (Run::new(), Collector::start(vec![]));
        let warnings = run.play(&[
            (ENDPOINT, &collector.url),
            ("OTEL_EXPORTER_OTLP_PROTOCOL", protocol),
            ("OTEL_EXPORTER_OTLP_HEADERS", "Authorization=Bearer%20a=, x-team = b"),
            ("OTEL_RESOURCE_ATTRIBUTES", "team=a%2Cb,service.name=loses"),
            ("OTEL_SERVICE_NAME", "wins"),
            CONTENT,
        ]);
        assert_eq!(warnings, [""; 0]);
        let (received, lines) = (collector.rest(), run.lines());
        assert_eq!(spans(received.iter().map(|one| &one.request)), spans(&lines));
        let (first, headers) = (&received[0].request.resource_spans[0], &received[0].headers);
        assert_eq!(received[0].path, "/v1/traces");
        assert_eq!(headers["content-type"], format!("application/{media_type}"));
        assert_eq!([&headers["authorization"], &headers["x-team"]], ["Bearer a=", "b"]);
        assert_eq!(first.scope_spans[0].scope, lines[0].resource_spans[0].scope_spans[0].scope);
        let resource = &first.resource.as_ref().unwrap().attributes;
        assert_eq!([text(resource, "service.name"), text(resource, "team")], ["wins", "a,b"]);
    }
}

#[test]
fn each_server_gets_its_own_keys_only() {
    let (langfuse, other) = (Collector::start(vec![]), Collector::start(vec![]));
    Run::new().play(&[
        (ENDPOINT, &other.url),
        ("OTEL_EXPORTER_OTLP_HEADERS", "x-key=a"),
        ("LANGFUSE_HOST", &langfuse.url),
        ("LANGFUSE_PUBLIC_KEY", "public"),
        ("LANGFUSE_SECRET_KEY", "secret"),
    ]);
    let (langfuse, other) = (langfuse.next(), other.next());
    assert_eq!(langfuse.path, "/api/public/otel/v1/traces");
    let keys = BASE64_STANDARD.encode("public:secret");
    assert_eq!(langfuse.headers["authorization"], format!("Basic {keys}"));
    assert_eq!(langfuse.headers["x-langfuse-ingestion-version"], "4");
    assert!(
        !langfuse.headers.contains_key("x-key") && !other.headers.contains_key("authorization")
    );
}

#[test]
fn a_busy_server_is_asked_again_during_the_run() {
    let busy = ["429 Busy\r\nretry-after: 0", "502 Busy", "503 Busy\r\nretry-after: 0"];
    let (run, collector) = (Run::new(), Collector::start(busy.map(Answer::Head).into()));
    let tracer = run.open(&[(ENDPOINT, &collector.url)]);
    tracer.tool(tool());
    for _ in 0..=busy.len() {
        assert_eq!(collector.next().request, run.lines()[0]);
    }
    assert_eq!(tracer.finish(agent()), [""; 0]);
}

#[test]
fn what_does_not_arrive_is_one_warning_without_the_key() {
    let partial_success = Some(ExportTracePartialSuccess { rejected_spans: 300, ..<_>::default() });
    let partial = ExportTraceServiceResponse { partial_success }.encode_to_vec();
    for (answer, cause) in [
        (Answer::Head("401 hidden"), "it answered 401 Unauthorized"),
        (Answer::Head("500 hidden"), "it answered 500 Internal Server Error"),
        (Answer::Head("307 Moved\r\nlocation: /other"), "it answered 307 Temporary Redirect"),
        (Answer::Head("429 Busy\r\nretry-after: 50"), "it answered 429 Too Many Requests"),
        (Answer::Body(partial), "it rejected them"),
        (Answer::Body(br#"{"partialSuccess":{"rejectedSpans":"1"}}"#.into()), "it rejected them"),
        (Answer::Silence, "it did not answer in time"),
    ] {
        let (run, collector) = (Run::new(), Collector::start(vec![answer]));
        let tracer = run.open(&[(ENDPOINT, &format!("{}/?key=hidden", collector.url))]);
        let warning = format!("1 of 1 spans did not reach {}/v1/traces: {cause}", collector.url);
        assert_eq!(tracer.finish(agent()), [warning]);
        assert_eq!(collector.next().path, "/v1/traces?key=hidden");
        assert_eq!((collector.rest().len(), run.lines().len()), (0, 1));
    }
}

#[test]
fn a_stalled_server_costs_spans_and_not_memory() {
    let (run, collector) = (Run::new(), Collector::start(vec![Answer::Silence]));
    let tracer =
        run.open(&[(ENDPOINT, &collector.url), ("OTEL_EXPORTER_OTLP_TIMEOUT", "0"), CONTENT]);
    let result = "x".repeat(60_000);
    (0..100).for_each(|_| tracer.tool(Tool { result: Some(&result), ..tool() }));
    let warnings = tracer.finish(agent());
    assert!(warnings[0].ends_with("it did not keep up"), "{warnings:?}");
    assert_eq!(run.lines().len(), 101);
}
