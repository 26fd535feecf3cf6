//! The gates, on source text.
#![allow(clippy::unwrap_used)]

mod credential;
mod sql;
mod sql_embedded;
mod sql_equality;
mod sql_hostile;
mod sql_languages;
