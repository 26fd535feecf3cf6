//! The ids of a trace and of its spans.

use std::hash::{BuildHasher, RandomState};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

/// In hex: 32 digits for the trace, and 16 for its root span.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ids {
    pub trace: String,
    pub root: String,
}

impl Ids {
    pub fn random() -> Self {
        let trace = TraceId::from(random()) << 64 | TraceId::from(random());
        Self { trace: format!("{trace:032x}"), root: format!("{:016x}", random()) }
    }

    /// The same trace under a new root span, since the old one may have been sent.
    pub fn resumed(&self) -> Self {
        Self { trace: self.trace.clone(), ..Self::random() }
    }

    /// A damaged id is replaced, since a server would refuse every span that bears it.
    pub(crate) fn numbers(&self) -> (TraceId, SpanId) {
        let trace = TraceId::from_str_radix(&self.trace, 16).ok().filter(|id| *id != 0);
        let root = SpanId::from_str_radix(&self.root, 16).ok().filter(|id| *id != 0);
        (trace.unwrap_or_else(|| random().into()), root.unwrap_or_else(random))
    }
}

pub(crate) type TraceId = u128;
pub(crate) type SpanId = u64;

/// Never zero, which stands for no id.
pub(crate) fn random() -> SpanId {
    getrandom::u64().unwrap_or_else(|_| RandomState::new().hash_one(SystemTime::now())).max(1)
}
