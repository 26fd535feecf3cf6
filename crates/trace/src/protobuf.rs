//! OTLP in Protocol Buffers. The field numbers are those of `opentelemetry.proto.trace.v1`.

use crate::span::{Attributes, SCOPE, STATUS_ERROR, Span, VERSION, Value};

const VARINT: u8 = 0;
const FIXED64: u8 = 1;
const DELIMITED: u8 = 2;

/// An `ExportTraceServiceRequest`.
pub(crate) fn request(resource: &Attributes, spans: &[&Span]) -> Vec<u8> {
    let scope = Message::default().bytes(1, SCOPE).bytes(2, VERSION);
    let scope_spans = Message::default().bytes(1, scope.0);
    let scope_spans = spans.iter().fold(scope_spans, |all, one| all.bytes(2, span(one).0));
    let resource = Message::default().attributes(1, resource);
    let resource_spans = Message::default().bytes(1, resource.0).bytes(2, scope_spans.0);
    Message::default().bytes(1, resource_spans.0).0
}

/// `partial_success.rejected_spans` of an `ExportTraceServiceResponse`. Both are first fields.
pub(crate) fn rejected(response: &[u8]) -> Option<u64> {
    let (_length, inner) = read_varint(response.strip_prefix(&[tag(1, DELIMITED)])?)?;
    read_varint(inner.strip_prefix(&[tag(1, VARINT)])?).map(|(count, _)| count)
}

fn span(span: &Span) -> Message {
    let (start, end) = span.times();
    let mut message =
        Message::default().bytes(1, span.trace.to_be_bytes()).bytes(2, span.id.to_be_bytes());
    if let Some(parent) = span.parent {
        message = message.bytes(4, parent.to_be_bytes());
    }
    message = message.bytes(5, &span.operation.name).number(6, span.operation.kind as u64);
    message = message.fixed(7, start).fixed(8, end).attributes(9, &span.operation.attributes);
    match &span.operation.error {
        Some(text) => {
            message.bytes(15, Message::default().bytes(2, text).number(3, STATUS_ERROR).0)
        }
        None => message,
    }
}

fn value(item: &Value) -> Message {
    let any = Message::default();
    match item {
        Value::Text(text) => any.bytes(1, text),
        Value::Integer(number) => any.number(3, number.cast_unsigned()),
        Value::Double(number) => any.fixed(4, number.to_bits()),
        Value::List(items) => {
            let list = items.iter().fold(Message::default(), |all, one| all.bytes(1, value(one).0));
            any.bytes(5, list.0)
        }
    }
}

#[derive(Default)]
struct Message(Vec<u8>);

impl Message {
    fn number(mut self, field: u8, number: u64) -> Self {
        self.0.push(tag(field, VARINT));
        self.varint(number);
        self
    }

    fn fixed(mut self, field: u8, bits: u64) -> Self {
        self.0.push(tag(field, FIXED64));
        self.0.extend(bits.to_le_bytes());
        self
    }

    fn bytes(mut self, field: u8, bytes: impl AsRef<[u8]>) -> Self {
        self.0.push(tag(field, DELIMITED));
        self.varint(bytes.as_ref().len() as u64);
        self.0.extend(bytes.as_ref());
        self
    }

    fn attributes(self, field: u8, attributes: &Attributes) -> Self {
        attributes.0.iter().fold(self, |all, (key, item)| {
            all.bytes(field, Self::default().bytes(1, key).bytes(2, value(item).0).0)
        })
    }

    fn varint(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }
}

/// One byte, since none of our fields is above 15.
const fn tag(field: u8, wire_type: u8) -> u8 {
    field << 3 | wire_type
}

fn read_varint(bytes: &[u8]) -> Option<(u64, &[u8])> {
    let last = bytes.iter().take(10).position(|byte| *byte < 0x80)?;
    let (digits, rest) = bytes.split_at(last + 1);
    Some((digits.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f)), rest))
}
