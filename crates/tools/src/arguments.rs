//! A call's arguments: their schema, and their reading as models really write them.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::ToolError;

pub type Arguments = Map<String, Value>;

/// The arguments that other servers' callers send, which are not worth listing on every turn.
pub(crate) struct Leniency {
    /// Another name, and ours.
    pub aliases: &'static [(&'static str, &'static str)],
    /// Those that change nothing here: with any value, or only with the one given.
    pub harmless: &'static [(&'static str, Option<&'static str>)],
}

impl Leniency {
    pub const NONE: Self = Self { aliases: &[], harmless: &[] };
}

/// A field marked with this is understood, and not listed.
const UNLISTED: &str = "unlisted";

/// The schema of each field, and the names of those that are required.
fn fields<T: JsonSchema>() -> (Arguments, Option<Value>) {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let whole = settings.into_generator().into_root_schema_for::<T>();
    let fields = whole.get("properties").and_then(Value::as_object).into_iter().flatten();
    (
        fields.map(|(name, field)| (name.clone(), plain(field))).collect(),
        whole.get("required").cloned(),
    )
}

pub(crate) fn schema<T: JsonSchema>() -> Arguments {
    let (mut fields, required) = fields::<T>();
    fields.retain(|_, field| field.get(UNLISTED).is_none());
    let mut schema = Map::from_iter([("type".into(), "object".into())]);
    schema.insert("properties".into(), Value::Object(fields));
    schema.extend(required.map(|names| ("required".into(), names)));
    schema
}

/// What a model needs of a field's schema. Leaving it out already says `null`.
fn plain(field: &Value) -> Value {
    let kept = field.as_object().into_iter().flatten().filter_map(|(key, value)| {
        let value = match (key.as_str(), value) {
            ("type", Value::Array(types)) => types.iter().find(|name| *name != "null")?.clone(),
            ("enum", Value::Array(all)) => all.iter().filter(|v| !v.is_null()).cloned().collect(),
            ("items", items) => plain(items),
            ("properties", Value::Object(inner)) => {
                inner.iter().map(|(name, field)| (name.clone(), plain(field))).collect()
            }
            ("type" | "description" | "required" | UNLISTED, value) => value.clone(),
            _ => return None,
        };
        Some((key.clone(), value))
    });
    Value::Object(kept.collect())
}

/// An unknown argument is refused, since passing over a filter or a `dry_run` would mislead.
pub(crate) fn parse<T: DeserializeOwned + JsonSchema>(
    given: Arguments,
    leniency: &Leniency,
) -> Result<T, ToolError> {
    let (fields, _) = fields::<T>();
    let refuse = |cause: String| {
        let names: Vec<_> = fields.keys().map(String::as_str).collect();
        ToolError::new(format!("{cause}. The arguments are: {}.", names.join(", ")))
    };
    let mut read = Map::new();
    for (name, value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
        let alias = leniency.aliases.iter().find(|(other, _)| is_same(other, &name));
        let own = alias.map_or(name.as_str(), |(_, own)| own);
        let is_harmless = |(other, only): &(&str, Option<&str>)| {
            let is_it =
                |only: &str| value == only || only.parse().is_ok_and(|only: Value| value == only);
            *other == name && only.is_none_or(is_it)
        };
        match fields.iter().find(|(field, _)| is_same(field, own)) {
            Some((name, field)) => {
                let wrong = || ToolError::new(format!("`{name}` must be {}.", wanted(field)));
                read.insert(name.clone(), coerce(value, field).ok_or_else(wrong)?);
            }
            None if leniency.harmless.iter().any(is_harmless) => {}
            None => return Err(refuse(format!("`{name}`: {value} is not supported"))),
        }
    }
    serde_json::from_value(Value::Object(read)).map_err(|error| refuse(error.to_string()))
}

/// `dry_run` is `dryRun`.
fn is_same(one: &str, other: &str) -> bool {
    let letters = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    letters(one) == letters(other)
}

fn coerce(value: Value, field: &Value) -> Option<Value> {
    if let Some(words) = field["enum"].as_array() {
        let given = value.as_str()?;
        return words.iter().find(|word| word.as_str().is_some_and(|w| is_same(w, given))).cloned();
    }
    match (field["type"].as_str()?, value) {
        ("string", value @ Value::String(_)) | ("boolean", value @ Value::Bool(_)) => Some(value),
        ("string", Value::Number(number)) => Some(number.to_string().into()),
        ("boolean" | "integer", Value::String(text)) => {
            coerce(text.to_lowercase().parse::<Value>().ok().filter(|v| !v.is_string())?, field)
        }
        ("integer", Value::Number(number)) => {
            Some((number.as_f64().filter(|n| *n >= 0.0)? as u32).into())
        }
        ("array", Value::Array(items)) => {
            items.into_iter().map(|item| coerce(item, &field["items"])).collect()
        }
        ("object", value @ Value::Object(_)) => Some(value),
        ("array", Value::String(text)) if field["items"]["type"] == "object" => {
            coerce(text.parse::<Value>().ok().filter(Value::is_array)?, field)
        }
        ("array", one) => Some(Value::Array(vec![coerce(one, &field["items"])?])),
        _ => None,
    }
}

fn wanted(field: &Value) -> String {
    if let Some(words) = field["enum"].as_array() {
        let words: Vec<_> = words.iter().filter_map(Value::as_str).collect();
        return format!("one of {}", words.join(", "));
    }
    match field["type"].as_str() {
        Some("boolean") => "true or false".into(),
        Some("integer") => "a whole number, 0 or more".into(),
        Some("object") => "an object".into(),
        Some("array") => format!("a list, each item {}", wanted(&field["items"])),
        _ => "a string".into(),
    }
}
