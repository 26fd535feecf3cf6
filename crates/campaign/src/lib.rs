//! Many tasks, one agent after another.

pub mod eval;
mod lines;

pub use baba_agent::AgentError as Error;

pub use crate::lines::own_file;
