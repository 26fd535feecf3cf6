//! The client against servers on loopback.
#![allow(clippy::unwrap_used, reason = "a test's helpers may panic too")]

mod anthropic;
mod chat;
mod connect;
mod errors;
mod llama;
mod mock;
mod responses;
mod retries;
mod talk;
