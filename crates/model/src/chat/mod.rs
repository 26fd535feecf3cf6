//! OpenAI's Chat Completions, as its many servers speak it.

mod reply;
mod request;

pub(crate) use reply::Decoder;
pub(crate) use request::{Body, as_string};
