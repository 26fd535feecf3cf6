//! Credentials written out in an MCP configuration.

use serde_json::Value;

use crate::pattern::{is_identifier, is_space};

const CREDENTIAL_WORDS: &[&str] =
    &["token", "key", "secret", "password", "passwd", "auth", "apikey"];

/// The first key, at any depth, that is named like a credential and holds a literal value.
pub fn literal_credential(value: &Value) -> Option<&str> {
    match value {
        Value::Array(items) => items.iter().find_map(literal_credential),
        Value::Object(fields) => fields.iter().find_map(|(key, value)| {
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            if names_credential(key) && values.iter().any(is_literal) {
                Some(key.as_str())
            } else {
                literal_credential(value)
            }
        }),
        _ => None,
    }
}

fn is_literal(value: &Value) -> bool {
    match value {
        Value::String(text) => {
            let mut braced = text.split("${").skip(1).filter_map(|rest| rest.split_once('}'));
            !braced.any(|(name, _)| is_identifier(name))
        }
        Value::Number(_) | Value::Bool(_) => true,
        _ => false,
    }
}

/// By whole parts, so that `apiKeys` does and `keyword` does not.
fn names_credential(key: &str) -> bool {
    let words = key_words(key);
    words.iter().any(|word| CREDENTIAL_WORDS.contains(&word.strip_suffix('s').unwrap_or(word)))
}

/// The parts of a setting's name, in lower case.
pub fn key_words(key: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in key.chars() {
        if after_lower && c.is_ascii_uppercase() {
            spaced.push(' ');
        }
        spaced.push(c.to_ascii_lowercase());
        after_lower = c.is_ascii_lowercase() || c.is_ascii_digit();
    }
    spaced.split(|c| c == '_' || c == '-' || is_space(c)).map(str::to_owned).collect()
}
