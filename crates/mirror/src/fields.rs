//! What is compared: named texts, and short marks by which an earlier text is recognised.

use std::collections::BTreeMap;

use baba_board::Status;

/// By name. One that is absent equals one that is empty.
pub type Fields = BTreeMap<String, String>;
/// A fingerprint of each field, by its name.
pub type Marks = BTreeMap<String, String>;

/// The field that becomes a task's description.
pub const TITLE: &str = "title";
/// The field that holds the name of a [`State`].
pub const STATE: &str = "state";
pub(crate) const BODY: &str = "body";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Open,
    Done,
    Dropped,
}

impl State {
    pub fn of(status: Status) -> Self {
        match status {
            Status::Completed => Self::Done,
            Status::Cancelled => Self::Dropped,
            _ => Self::Open,
        }
    }

    /// The state that `fields` name. Any other word counts as open.
    pub fn given(fields: &Fields) -> Self {
        let mut closed = [Self::Done, Self::Dropped].into_iter();
        closed.find(|state| state.name() == value(fields, STATE)).unwrap_or(Self::Open)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Done => "done",
            Self::Dropped => "dropped",
        }
    }

    /// The two fields that most mirrors have.
    pub fn with_title(self, title: &str) -> Fields {
        Fields::from([(TITLE.into(), title.into()), (STATE.into(), self.name().into())])
    }
}

pub(crate) fn value<'f>(fields: &'f Fields, name: &str) -> &'f str {
    fields.get(name).map_or("", String::as_str)
}

pub(crate) fn hash(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

pub(crate) fn mark(text: &str) -> String {
    format!("{:010x}", hash(text) >> 24)
}

pub fn marks(fields: &Fields) -> Marks {
    fields.iter().map(|(name, text)| (name.clone(), mark(text))).collect()
}
