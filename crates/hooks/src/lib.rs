//! How coding agents call us: each client's dialect, and the wiring that makes them.

mod answer;
pub mod declared;
mod fields;
pub mod install;
mod payload;
pub mod probe;
mod tools;

pub use crate::answer::{Answer, Reply};
pub use crate::payload::{Dialect, Event, Payload};
pub use crate::tools::ToolUse;
