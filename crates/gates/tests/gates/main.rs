//! The gates, on source text.
#![allow(clippy::unwrap_used)]

mod assertion;
mod assertion_limits;
mod credential;
mod sql;
mod sql_embedded;
mod sql_equality;
mod sql_hostile;
mod sql_languages;
mod tampering;
