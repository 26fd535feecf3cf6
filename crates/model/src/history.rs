//! What of a history is sent, whatever the dialect.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::message::Thought;
use crate::{Dialect, Message, Provider, Request, Turn};

/// OpenAI's limit; OpenRouter's is higher.
const MAX_SESSION_BYTES: usize = 64;

pub(crate) struct Outgoing<'a> {
    pub request: Request<'a>,
    pub provider: Provider,
    pub model: &'a str,
    pub lessons: &'a Lessons,
}

/// What a server has refused, so that it is not sent again.
#[derive(Clone, Default)]
pub(crate) struct Lessons {
    /// Fingerprints. Later thoughts were made without these, and are valid only without them.
    pub stale_thoughts: HashSet<u64>,
    pub refuses_max_tokens: bool,
    pub refuses_stream_options: bool,
    pub refuses_chat: bool,
    pub refuses_unsigned_calls: bool,
}

impl<'a> Outgoing<'a> {
    pub fn dialect(&self) -> Dialect {
        if self.lessons.refuses_chat { Dialect::Responses } else { self.provider.dialect() }
    }

    pub fn session(&self) -> Option<&'a str> {
        let session = self.request.session;
        Some(&session[..session.floor_char_boundary(MAX_SESSION_BYTES)]).filter(|it| !it.is_empty())
    }

    pub fn thought(&self, turn: &'a Turn) -> Option<&'a Thought> {
        let reasoning = turn.reasoning.as_ref().filter(|it| it.model == self.model)?;
        let stale = &self.lessons.stale_thoughts;
        (stale.is_empty() || !stale.contains(&fingerprint(&reasoning.thought)))
            .then_some(&reasoning.thought)
    }

    /// Of the thoughts that are sent.
    pub fn fingerprints(&self) -> Vec<u64> {
        turns(self.request.messages).filter_map(|t| self.thought(t)).map(fingerprint).collect()
    }
}

fn fingerprint(thought: &Thought) -> u64 {
    let mut hasher = DefaultHasher::new();
    serde_json::to_vec(thought).unwrap_or_default().hash(&mut hasher);
    hasher.finish()
}

pub(crate) fn turns(messages: &[Message]) -> impl Iterator<Item = &Turn> {
    messages.iter().filter_map(|message| match message {
        Message::Assistant(turn) => Some(turn),
        _ => None,
    })
}

/// Providers refuse a message or a block with nothing in it.
pub(crate) fn is_blank(text: &str) -> bool {
    text.trim_start().is_empty()
}

pub(crate) fn result_text(text: &str) -> &str {
    if is_blank(text) { "(no output)" } else { text }
}

/// Providers refuse calls in a request without tools, such as one for a summary.
pub(crate) fn without_calls(request: &Request<'_>) -> Option<Vec<Message>> {
    if !request.tools.is_empty() || turns(request.messages).all(|turn| turn.calls.is_empty()) {
        return None;
    }
    let as_text = |message: &Message| match message {
        Message::User { .. } => message.clone(),
        Message::Tool { text, .. } => Message::User { text: format!("Result:\n{text}") },
        Message::Assistant(turn) => {
            let mut text = turn.text.clone();
            for call in &turn.calls {
                let arguments = serde_json::to_string(&call.arguments).unwrap_or_default();
                text += &format!("\nCalled {} with {arguments}", call.name);
            }
            Message::Assistant(Turn { text, ..Turn::default() })
        }
    };
    Some(request.messages.iter().map(as_text).collect())
}
