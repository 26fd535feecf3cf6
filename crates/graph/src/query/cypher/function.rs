//! The scalar functions.

use baba_cypher::{Error, Function};

use super::Run;
use super::expression::{MAX_VALUE_BYTES, bounded, too_large};
use super::value::{Node, Value};

/// A string, a number or a boolean as text.
pub(super) fn spelt(value: &Value) -> Option<String> {
    match value {
        Value::Text(text) => Some(text.to_string()),
        Value::Bool(truth) => Some(truth.to_string()),
        Value::Integer(number) => Some(number.to_string()),
        Value::Float(number) => Some(format!("{number:?}")),
        _ => None,
    }
}

fn part(text: &str, start: i64, length: i64) -> Value {
    Value::text(&text.chars().skip(start as usize).take(length as usize).collect::<String>())
}

fn float(value: &Value) -> Option<f64> {
    match value {
        Value::Text(text) => text.trim().parse().ok().filter(|number: &f64| number.is_finite()),
        _ => value.number(),
    }
}

impl Run<'_> {
    pub(super) fn call(
        &self,
        function: Function,
        arguments: &[Value],
        at: usize,
    ) -> Result<Value, Error> {
        use Function::*;
        use Value::{Bool, Edge, Float, Integer, List, Map, Null, Text};
        let value = match (function, arguments) {
            (Coalesce, _) => {
                arguments.iter().find(|value| !value.is_null()).cloned().unwrap_or(Null)
            }
            _ if arguments.iter().any(Value::is_null) => Null,
            (Labels, [Value::Node(node)]) => {
                List(self.view.labels(*node).map(|l| Value::text(l.name())).collect())
            }
            (Type, [Edge(edge)]) => Value::text(edge.kind.name()),
            (Id, [Value::Node(Node::Symbol(id))]) => {
                Integer(i64::from(id.file.0) << 24 | i64::from(id.index))
            }
            (Id, [Value::Node(Node::Route(index))]) => Integer(-1 - *index as i64),
            (Id, [Edge(edge)]) => {
                Integer((xxhash_rust::xxh3::xxh3_64(format!("{edge:?}").as_bytes()) >> 11) as i64)
            }
            (Keys, [of @ (Value::Node(_) | Edge(_) | Map(_))]) => {
                List(self.view.properties(of).iter().map(|(key, _)| Value::text(key)).collect())
            }
            (Properties, [of @ (Value::Node(_) | Edge(_))]) => Map(of.clone().into()),
            (Size | Length, [Text(text)]) => Integer(text.chars().count() as i64),
            (Size | Length, [List(items)]) => Integer(items.len() as i64),
            (Substring, [Text(text), Integer(start @ 0..)]) => {
                part(text, *start, text.len() as i64)
            }
            (Substring, [Text(text), Integer(start @ 0..), Integer(length @ 0..)]) => {
                part(text, *start, *length)
            }
            (Left, [Text(text), Integer(length @ 0..)]) => part(text, 0, *length),
            (Right, [Text(text), Integer(length @ 0..)]) => {
                part(text, (text.chars().count() as i64 - length).max(0), *length)
            }
            (Replace, [Text(text), Text(old), Text(new)]) => {
                if text.matches(&**old).count().saturating_mul(new.len()) > MAX_VALUE_BYTES {
                    return Err(too_large(at));
                }
                Value::text(&text.replace(&**old, new))
            }
            (Reverse, [Text(text)]) => Value::text(&text.chars().rev().collect::<String>()),
            (Reverse, [List(items)]) => List(items.iter().rev().cloned().collect()),
            (Trim, [Text(text)]) => Value::text(text.trim()),
            (Ltrim, [Text(text)]) => Value::text(text.trim_start()),
            (Rtrim, [Text(text)]) => Value::text(text.trim_end()),
            (ToLower, [Text(text)]) => Value::text(&text.to_lowercase()),
            (ToUpper, [Text(text)]) => Value::text(&text.to_uppercase()),
            (ToString, [value]) if let Some(text) = spelt(value) => Value::text(&text),
            (ToInteger, [Integer(number)]) => Integer(*number),
            (ToInteger, [Bool(truth)]) => Integer((*truth).into()),
            (ToInteger, [Text(text)]) if let Ok(number) = text.trim().parse() => Integer(number),
            (ToInteger, [value @ (Text(_) | Float(_))]) => {
                float(value).map_or(Null, |n| Integer(n as i64))
            }
            (ToFloat, [value @ (Text(_) | Float(_) | Integer(_))]) => {
                float(value).map_or(Null, Float)
            }
            (ToBoolean, [Bool(truth)]) => Bool(*truth),
            (ToBoolean, [Integer(number)]) => Bool(*number != 0),
            (ToBoolean, [Text(text)]) => text.trim().to_lowercase().parse().map_or(Null, Bool),
            _ => {
                let describe = |value: &Value| match value {
                    Integer(..0) => "a negative number",
                    Float(_) => "a fraction",
                    _ => value.class().1,
                };
                let given: Vec<_> = arguments.iter().map(describe).collect();
                return Err(Error::new(
                    at,
                    format!("{} can't take {}", function.name(), given.join(" and ")),
                ));
            }
        };
        bounded(value, at)
    }
}
