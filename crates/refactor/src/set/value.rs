//! The value as it was typed, and what it is taken for. A number keeps its digits.

use jsonc_parser::ast;
pub(super) use jsonc_parser::cst::CstInputValue as Value;

use super::Fault;
use super::steps::Step;
use crate::RefactorError;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Reading {
    /// As JSON if it is that, but a number or `true` that replaces a string is a string.
    #[default]
    Fitting,
    String,
    Json,
}

pub(super) struct Given<'a> {
    text: &'a str,
    reading: Reading,
    json: Option<Value>,
}

fn of_ast(value: ast::Value<'_>) -> Value {
    match value {
        ast::Value::StringLit(it) => Value::String(it.value.into_owned()),
        ast::Value::NumberLit(it) => Value::Number(it.value.to_owned()),
        ast::Value::BooleanLit(it) => Value::Bool(it.value),
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::Array(it) => Value::Array(it.elements.into_iter().map(of_ast).collect()),
        ast::Value::Object(it) => Value::Object(
            it.properties.into_iter().map(|it| (it.name.into_string(), of_ast(it.value))).collect(),
        ),
    }
}

impl<'a> Given<'a> {
    pub fn new(text: &'a str, reading: Reading) -> Result<Self, RefactorError> {
        // The strict reader decides, and bounds the depth. The other keeps a number's digits.
        let strict = serde_json::from_str::<serde_json::Value>(text);
        let read = || jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
        let json = strict.as_ref().ok().and_then(|_| read().ok()?.value).map(of_ast);
        let is_meant_as_json = match reading {
            Reading::Fitting => ["{\"", "[\"", "[{"].iter().any(|start| text.starts_with(start)),
            other => other == Reading::Json,
        };
        match strict {
            Err(error) if is_meant_as_json => Err(RefactorError::Input {
                cause: format!("the value is not JSON: {error}"),
                remedy: "mend it, or have it read as a string",
            }),
            _ => Ok(Self { text, reading, json }),
        }
    }

    /// The text, if neither JSON nor the user has said what it is.
    pub fn bare_word(&self) -> Option<&str> {
        (self.reading == Reading::Fitting && self.json.is_none()).then_some(self.text)
    }

    pub fn in_place_of(&self, is_string: bool) -> Value {
        match (self.reading, &self.json) {
            (Reading::Fitting, Some(Value::Number(_) | Value::Bool(_))) if is_string => None,
            (Reading::String, _) => None,
            (_, json) => json.clone(),
        }
        .unwrap_or_else(|| Value::String(self.text.to_owned()))
    }

    /// The value inside the tables and lists that `steps[depth..]` still call for.
    pub fn nested(&self, steps: &[Step], depth: usize) -> Result<Value, Fault> {
        let mut missing = steps.iter().enumerate().skip(depth).rev();
        missing.try_fold(self.in_place_of(false), |value, (depth, step)| match step {
            Step::Key(key) if key != "-" => Ok(Value::Object(vec![(key.clone(), value)])),
            step => step.place(0, depth).map(|_| Value::Array(vec![value])),
        })
    }
}
