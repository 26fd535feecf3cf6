//! The parts of a run's transcript and trace that figures are made from.

use baba_agent::{Status, Verdict};
use baba_model::Usage;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Entry {
    Started {
        version: u32,
        started: Timestamp,
        task: String,
    },
    Opened {
        model: String,
    },
    Heard {
        text: String,
    },
    Replied {
        turn: Turn,
        usage: Usage,
        cost: Option<f64>,
    },
    Spent {
        usage: Usage,
        cost: Option<f64>,
        is_turn: bool,
        model: Option<String>,
    },
    Called {
        id: String,
        is_error: bool,
    },
    Checked {
        checks: Vec<Check>,
    },
    Ended {
        status: Status,
        reason: Option<String>,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub(crate) struct Turn {
    #[serde(default)]
    pub calls: Vec<Call>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Call {
    pub id: String,
    pub name: String,
    pub arguments: Map<String, Value>,
}

#[derive(Deserialize)]
pub(crate) struct Check {
    pub name: String,
    pub verdict: Verdict,
}

/// A line of the trace.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Export {
    resource_spans: Vec<Resource>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Resource {
    scope_spans: Vec<Scope>,
}

#[derive(Deserialize)]
struct Scope {
    spans: Vec<Span>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Span {
    /// An operation, a blank, and the model or tool.
    pub name: String,
    start_time_unix_nano: String,
    end_time_unix_nano: String,
    status: Option<SpanStatus>,
}

#[derive(Deserialize)]
struct SpanStatus {
    message: String,
}

impl Export {
    pub fn spans(&self) -> impl Iterator<Item = &Span> {
        let scopes = self.resource_spans.iter().flat_map(|resource| &resource.scope_spans);
        scopes.flat_map(|scope| &scope.spans)
    }
}

impl Span {
    pub fn milliseconds(&self) -> u64 {
        let times =
            self.start_time_unix_nano.parse().ok().zip(self.end_time_unix_nano.parse().ok());
        times.map_or(0, |(start, end): (u64, u64)| end.saturating_sub(start) / 1_000_000)
    }

    pub fn error(&self) -> Option<&str> {
        self.status.as_ref().map(|status| status.message.as_str())
    }
}
