//! What a run tells the world, and what it asks of a person.

use std::time::{Duration, SystemTime};

use baba_model::Usage;
use serde::Serialize;

use crate::trace::Trace;
use crate::{Check, Item, Limits, Spend};

/// Every text in an event is masked, and may hold control characters.
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Opened(Box<Opening>),
    /// What the run is now waiting for.
    Busy {
        with: String,
    },
    Notice {
        text: String,
    },
    /// More of a reply that is still coming. `Said` replaces these parts.
    Writing {
        text: String,
    },
    Said {
        text: String,
    },
    Replied(Box<Exchange>),
    /// A message from the user has reached the model's history.
    Heard {
        text: String,
    },
    Calling {
        tool: String,
        subject: String,
    },
    Called(Box<Outcome>),
    Planned {
        plan: Vec<Item>,
    },
    Spent(Spend),
    Checked(Check),
    Compacted {
        before: u64,
        after: u64,
    },
}

#[derive(Debug, Clone, Serialize)]
pub struct Opening {
    pub id: String,
    pub is_resumed: bool,
    pub task: String,
    pub branch: Option<String>,
    /// The short id and the subject.
    pub base: String,
    /// The files with uncommitted work, which the run does not see.
    pub left_out: Vec<String>,
    pub model: String,
    pub check: Option<String>,
    pub sandbox: String,
    pub is_confined: bool,
    pub limits: Limits,
}

/// One request to a model.
#[derive(Debug, Clone, Serialize)]
pub struct Exchange {
    /// `turn`, `compaction` or `review`.
    pub purpose: &'static str,
    pub provider: &'static str,
    pub model: String,
    pub max_tokens: u64,
    pub text: String,
    pub usage: Option<Usage>,
    pub cost: Option<f64>,
    pub stop: Option<String>,
    pub error: Option<&'static str>,
    /// How long the provider has asked us to stay away, once the retries are over.
    #[serde(skip)]
    pub retry_after: Option<Duration>,
    #[serde(skip)]
    pub(crate) wire: Wire,
}

/// What only a span needs of an exchange.
#[derive(Debug, Clone)]
pub(crate) struct Wire {
    pub started: SystemTime,
    pub first_chunk: Option<Duration>,
    pub id: Option<String>,
    pub model: Option<String>,
    pub input: Option<String>,
}

/// One tool call.
#[derive(Debug, Clone, Serialize)]
pub struct Outcome {
    pub tool: String,
    pub id: String,
    pub arguments: String,
    pub text: String,
    /// `refused` or `tool_error`.
    pub error: Option<&'static str>,
    #[serde(skip)]
    pub(crate) started: SystemTime,
}

#[derive(Debug, Clone)]
pub struct Question {
    /// What is to be done: a command, say.
    pub subject: String,
    pub reason: String,
    /// Whether it can come up again.
    pub offers_always: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Once,
    /// For the rest of the run.
    Always,
    No,
}

/// Whoever watches the run.
pub trait Person {
    fn see(&self, event: &Event);

    /// `None` if nobody is there to ask.
    fn ask(&self, _: &Question) -> Option<Answer> {
        None
    }

    /// What they have typed since the last time.
    fn messages(&self) -> Vec<String> {
        Vec::new()
    }
}

pub(crate) struct Events<'a> {
    pub person: &'a dyn Person,
    pub trace: Option<Trace>,
    /// The run's own keys, which may have no format that gives them away.
    pub keys: Vec<String>,
}

impl Events<'_> {
    pub fn emit(&self, event: Event) {
        self.trace.iter().for_each(|trace| trace.see(&event));
        self.person.see(&event);
    }

    pub fn notice(&self, text: impl AsRef<str>) {
        self.emit(Event::Notice { text: self.mask(text.as_ref()) });
    }

    pub fn busy(&self, with: impl AsRef<str>) {
        self.emit(Event::Busy { with: self.mask(with.as_ref()) });
    }

    /// For the model, which must be able to quote the code around a secret.
    pub fn mask_tokens(&self, text: &str) -> String {
        self.keys.iter().fold(baba_gates::mask_tokens(text), |text, key| text.replace(key, "****"))
    }

    /// For people.
    pub fn mask(&self, text: &str) -> String {
        baba_gates::mask_prose(&self.mask_tokens(text))
    }

    pub fn mask_command(&self, command: &str) -> String {
        baba_repo::secret::mask_command(&self.mask_tokens(command)).into_owned()
    }
}
