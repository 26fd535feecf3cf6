//! The one place that chooses between the dialects.

use crate::draft::Draft;
use crate::failure::Failure;
use crate::history::Outgoing;
use crate::{Dialect, anthropic, chat, responses};

pub(crate) fn encode(outgoing: &Outgoing<'_>) -> Vec<u8> {
    let json = match outgoing.dialect() {
        Dialect::Chat => serde_json::to_vec(&chat::Body::new(outgoing)),
        Dialect::Messages => serde_json::to_vec(&anthropic::Body::new(outgoing)),
        Dialect::Responses => serde_json::to_vec(&responses::Body::new(outgoing)),
    };
    // Only a map with keys that are not strings can fail, and there is none.
    json.unwrap_or_default()
}

pub(crate) enum Decoder {
    Chat(chat::Decoder),
    Messages(anthropic::Decoder),
    Responses(responses::Decoder),
}

impl Decoder {
    pub fn new(dialect: Dialect) -> Self {
        match dialect {
            Dialect::Chat => Self::Chat(chat::Decoder::default()),
            Dialect::Messages => Self::Messages(anthropic::Decoder::default()),
            Dialect::Responses => Self::Responses(responses::Decoder::default()),
        }
    }

    pub fn event(&mut self, data: &str, draft: &mut Draft) -> Result<(), Failure> {
        match self {
            _ if data == "[DONE]" => {
                draft.is_done = true;
                Ok(())
            }
            Self::Chat(decoder) => decoder.event(data, draft),
            Self::Messages(decoder) => decoder.event(data, draft),
            Self::Responses(decoder) => decoder.event(data, draft),
        }
    }

    /// An answer that was not streamed.
    pub fn whole(&mut self, json: &str, draft: &mut Draft) -> Result<(), Failure> {
        match self {
            Self::Chat(decoder) => decoder.event(json, draft)?,
            Self::Messages(decoder) => decoder.whole(json, draft)?,
            Self::Responses(decoder) => decoder.whole(json, draft)?,
        }
        draft.is_done = true;
        if draft.stop.is_none() && draft.is_empty() {
            return Err(Failure::Foreign("its answer holds no message"));
        }
        Ok(())
    }

    /// Fails if the reply did not reach its end.
    pub fn close(self, draft: &mut Draft) -> Result<(), Failure> {
        // Chat servers leave out either of their two marks, but not both.
        let is_whole = match self {
            Self::Chat(_) => draft.stop.is_some() || draft.is_done && !draft.is_empty(),
            Self::Messages(_) => draft.is_done && (draft.stop.is_some() || !draft.is_empty()),
            Self::Responses(_) => draft.stop.is_some(),
        };
        draft.thought = match self {
            Self::Chat(decoder) => decoder.thought(),
            Self::Messages(decoder) => decoder.thought(),
            Self::Responses(decoder) => decoder.thought(),
        };
        if is_whole { Ok(()) } else { Err(Failure::Cut) }
    }
}
