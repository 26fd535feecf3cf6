//! Model providers: one blocking call that streams a reply, in one of three dialects.
//!
//! A request is a pure function of the history, so a longer history only extends it.

mod anthropic;
mod chat;
mod complaint;
mod dialect;
mod draft;
mod endpoint;
mod error;
mod failure;
mod history;
mod lookup;
mod message;
mod model;
mod price;
mod provider;
mod responses;
mod retry;
mod sse;
mod stream;
mod symptoms;
mod transport;

pub use endpoint::Choice;
pub use error::ModelError;
pub use message::{
    Extras, Message, Progress, Reasoning, Reply, Request, Stop, ToolCall, ToolSpec, Turn,
};
pub use model::Model;
pub use price::{Price, Usage};
pub use provider::{Dialect, Provider};
pub use retry::Backoff;
