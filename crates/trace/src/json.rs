//! OTLP/JSON: ids in hex, enums as numbers, and 64-bit integers as strings.

use serde_json::{Value as Json, json};

use crate::span::{Attributes, SCOPE, STATUS_ERROR, Span, VERSION, Value};

pub(crate) fn request(resource: &Attributes, spans: &[&Span]) -> String {
    let spans: Vec<Json> = spans.iter().copied().map(span).collect();
    let request = json!({ "resourceSpans": [{
        "resource": { "attributes": attributes(resource) },
        "scopeSpans": [{ "scope": { "name": SCOPE, "version": VERSION }, "spans": spans }],
    }] });
    request.to_string()
}

/// How many spans an answer of success turns down all the same.
pub(crate) fn rejected(response: &[u8]) -> Option<u64> {
    let response: Json = serde_json::from_slice(response).ok()?;
    let count = &response["partialSuccess"]["rejectedSpans"];
    count.as_u64().or_else(|| count.as_str()?.parse().ok())
}

fn span(span: &Span) -> Json {
    let (start, end) = span.times();
    let mut json = json!({
        "name": span.operation.name,
        "traceId": format!("{:032x}", span.trace),
        "spanId": format!("{:016x}", span.id),
        "kind": span.operation.kind as u8,
        "startTimeUnixNano": start.to_string(),
        "endTimeUnixNano": end.to_string(),
        "attributes": attributes(&span.operation.attributes),
    });
    if let Some(parent) = span.parent {
        json["parentSpanId"] = format!("{parent:016x}").into();
    }
    if let Some(message) = &span.operation.error {
        json["status"] = json!({ "code": STATUS_ERROR, "message": message });
    }
    json
}

fn attributes(all: &Attributes) -> Json {
    all.0.iter().map(|(key, item)| json!({ "key": key, "value": value(item) })).collect()
}

fn value(item: &Value) -> Json {
    match item {
        Value::Text(text) => json!({ "stringValue": text }),
        Value::Integer(number) => json!({ "intValue": number.to_string() }),
        Value::Double(number) => json!({ "doubleValue": number }),
        Value::List(items) => {
            json!({ "arrayValue": { "values": items.iter().map(value).collect::<Json>() } })
        }
    }
}
