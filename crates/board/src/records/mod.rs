//! The board's records as we read them. A field of an unexpected type never stops a file opening.

mod plans;
mod task;
mod verification;

use serde::{Deserialize, Deserializer};
use serde_json::Value;

pub use self::plans::{Decision, Requirement};
pub use self::task::{Status, Task};
pub use self::verification::Verification;

fn text_of(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Null => String::new(),
        Value::Array(lines) => lines.into_iter().map(text_of).collect::<Vec<_>>().join("\n"),
        other => other.to_string(),
    }
}

pub(crate) fn text<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    Value::deserialize(input).map(text_of)
}

pub(crate) fn list<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    let items = match Value::deserialize(input)? {
        Value::Array(items) => items,
        one => vec![one],
    };
    Ok(items.into_iter().map(text_of).filter(|item| !item.is_empty()).collect())
}

fn flag<'de, D: Deserializer<'de>>(input: D) -> Result<bool, D::Error> {
    text(input).map(|word| ["true", "yes", "1"].contains(&word.to_lowercase().as_str()))
}

fn number<'de, D: Deserializer<'de>>(input: D) -> Result<Option<i64>, D::Error> {
    Value::deserialize(input).map(|value| value.as_i64())
}

fn is_false(flag: &bool) -> bool {
    !flag
}

/// The time as the other writers give it.
pub fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}
