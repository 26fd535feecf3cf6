//! OpenAI's Responses, with no state on the server.

mod reply;
mod request;

pub(crate) use reply::Decoder;
pub(crate) use request::Body;
