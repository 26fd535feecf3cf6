//! What the agent reports. Each span ends when it is recorded.
//!
//! An `error` of one word, such as `timeout`, is also the span's `error.type`.
//! Content is plain text, masked by the caller, and kept only if the user asked for it.

use std::time::{Duration, SystemTime};

#[derive(Debug, Clone, Copy, Default)]
pub struct Tokens {
    /// The whole prompt, `cache_read` and `cache_write` included.
    pub input: u64,
    /// `reasoning` included.
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub reasoning: u64,
}

/// One request to a model.
#[derive(Debug, Clone, Copy)]
pub struct Chat<'a> {
    pub started: SystemTime,
    pub provider: &'a str,
    pub model: &'a str,
    pub max_tokens: u64,
    pub response_model: Option<&'a str>,
    pub response_id: Option<&'a str>,
    pub finish_reason: Option<&'a str>,
    pub first_chunk: Option<Duration>,
    pub tokens: Option<Tokens>,
    /// In US dollars.
    pub cost: Option<f64>,
    /// `turn`, `compaction` or `review`.
    pub purpose: &'a str,
    pub error: Option<&'a str>,
    pub input: Option<&'a str>,
    pub output: Option<&'a str>,
}

/// One call of a tool.
#[derive(Debug, Clone, Copy)]
pub struct Tool<'a> {
    pub started: SystemTime,
    pub name: &'a str,
    pub call_id: &'a str,
    pub error: Option<&'a str>,
    pub arguments: Option<&'a str>,
    pub result: Option<&'a str>,
}

/// The run, from its start or its resumption.
#[derive(Debug, Clone, Copy)]
pub struct Agent<'a> {
    pub started: SystemTime,
    pub provider: &'a str,
    pub model: &'a str,
    pub status: &'a str,
    pub error: Option<&'a str>,
    pub turns: u32,
    pub tokens: Tokens,
    pub cost: Option<f64>,
}
