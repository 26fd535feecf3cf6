//! The gates, on source text.
#![allow(clippy::unwrap_used)]

mod credential;
