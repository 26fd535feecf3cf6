//! The part of OTLP's data model that we use, apart from its two encodings.

use std::time::SystemTime;

use crate::ids::{SpanId, TraceId};

pub(crate) const SCOPE: &str = "matryoshka";
pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");
pub(crate) const STATUS_ERROR: u64 = 2;

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Internal = 1,
    Client = 3,
}

pub(crate) enum Value {
    Text(String),
    Integer(i64),
    Double(f64),
    List(Vec<Value>),
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<u64> for Value {
    fn from(count: u64) -> Self {
        Self::Integer(count.try_into().unwrap_or(i64::MAX))
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Double(number)
    }
}

#[derive(Default)]
pub(crate) struct Attributes(pub Vec<(String, Value)>);

impl Attributes {
    /// Keys are unique, so the last value wins.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.0.retain(|(other, _)| other != key);
        self.0.push((key.to_owned(), value.into()));
    }

    pub fn set_some(&mut self, key: &str, value: Option<impl Into<Value>>) {
        if let Some(value) = value {
            self.set(key, value);
        }
    }
}

/// What a span says, whichever trace it is in.
pub(crate) struct Operation {
    pub name: String,
    pub kind: Kind,
    pub started: SystemTime,
    pub attributes: Attributes,
    pub error: Option<String>,
}

pub(crate) struct Span {
    pub trace: TraceId,
    pub id: SpanId,
    pub parent: Option<SpanId>,
    pub ended: SystemTime,
    pub operation: Operation,
}

impl Span {
    /// In nanoseconds since 1970, and in order even if the clock was set back.
    pub fn times(&self) -> (u64, u64) {
        let nanoseconds = |time: SystemTime| {
            let since = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
            u64::try_from(since.as_nanos()).unwrap_or(u64::MAX)
        };
        let start = nanoseconds(self.operation.started);
        (start, nanoseconds(self.ended).max(start))
    }
}
