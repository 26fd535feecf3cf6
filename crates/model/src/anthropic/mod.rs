//! Anthropic's Messages.

mod reply;
mod request;

pub(crate) use reply::Decoder;
pub(crate) use request::{Body, CacheControl};
