//! One command, and what came of it.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::capture::Capture;

#[derive(Debug, Clone, Copy)]
pub struct Job<'a> {
    pub command: &'a str,
    pub timeout: Duration,
    /// The host's network, for set-up commands. The view of the files stays the same.
    pub network: bool,
    pub stdin: Option<&'a [u8]>,
    pub variables: &'a [(&'a str, &'a str)],
    pub split_stderr: bool,
}

impl<'a> Job<'a> {
    pub fn new(command: &'a str, timeout: Duration) -> Self {
        Self { command, timeout, network: false, stdin: None, variables: &[], split_stderr: false }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    Exit(i32),
    Signal(i32),
    Timeout,
    Cancelled,
}

#[derive(Debug, Clone)]
pub struct Ran {
    pub ending: Ending,
    /// The head and tail of both streams as they were written, or of stdout with `split_stderr`.
    pub output: String,
    /// Empty without `split_stderr`.
    pub stderr: String,
    /// Of both streams, with what was left out.
    pub total_bytes: u64,
    pub duration: Duration,
}

impl Ran {
    pub(crate) fn new(ending: Ending, output: &Capture, errors: &Capture, start: Instant) -> Self {
        Self {
            ending,
            output: output.text(),
            stderr: errors.text(),
            total_bytes: output.total + errors.total,
            duration: start.elapsed(),
        }
    }
}
