//! TOML. A value is replaced in the text, and only a new one goes through the document.

use baba_repo::text::line_at;
use toml_edit::{Array, Document, Item, Table};

use super::Fault;
use super::steps::{self, Step};
use super::value::{Given, Value};

pub(super) fn set(text: &str, steps: &[Step], given: &Given<'_>) -> Result<String, Fault> {
    let document = Document::parse(text).map_err(|error| Fault::Syntax {
        line: line_at(text, error.span().map_or(0, |span| span.start)),
        cause: error.message().trim().to_owned(),
    })?;
    let (mut item, mut way) = (document.as_item(), Vec::new());
    for (depth, step) in steps.iter().enumerate() {
        let length = item.as_array().map(Array::len);
        let (inner, step) = match length.or(item.as_array_of_tables().map(|all| all.len())) {
            Some(length) => step.place(length, depth).map(|at| (item.get(at), Step::Index(at)))?,
            None if item.is_table_like() => (item.get(step.key(depth)?), step.clone()),
            None => return Err(steps::single_value(depth)),
        };
        let Some(inner) = inner else {
            return add(text, &way, &step, &given.nested(steps, depth + 1)?);
        };
        item = inner;
        way.push(step);
    }
    let is_dotted = item.as_inline_table().is_some_and(|table| table.is_dotted());
    let Some((old, span)) = item.as_value().zip(item.span()).filter(|_| !is_dotted) else {
        return Err(Fault::Path(steps.len(), "is a table; set its keys one at a time".into()));
    };
    let new = match given.in_place_of(old.is_str()) {
        Value::String(it) if old.is_datetime() && it.parse::<toml_edit::Datetime>().is_ok() => it,
        Value::String(it) if old.as_str() == Some(&it) => return Ok(text.to_owned()),
        Value::String(it)
            if text[span.clone()].starts_with('\'')
                && !it.contains(|c: char| c == '\'' || c.is_control()) =>
        {
            format!("'{it}'")
        }
        other => convert(&other)?.to_string(),
    };
    Ok([&text[..span.start], &new, &text[span.end..]].concat())
}

fn convert(value: &Value) -> Result<toml_edit::Value, Fault> {
    let unfit = |what: &str| Fault::Other {
        cause: format!("TOML cannot hold {what}"),
        remedy: "give another value, or have it read as a string",
    };
    Ok(match value {
        Value::Null => return Err(unfit("null")),
        Value::Bool(it) => (*it).into(),
        Value::Number(digits) => digits.parse().map_err(|_| unfit(digits))?,
        Value::String(it) => it.into(),
        Value::Array(items) => items.iter().map(convert).collect::<Result<_, _>>()?,
        Value::Object(pairs) => {
            let pair = |(key, value): &(String, Value)| Ok((key.clone(), convert(value)?));
            pairs.iter().map(pair).collect::<Result<_, _>>()?
        }
    })
}

/// An object becomes a section, and one that holds only sections needs no header.
fn section(pairs: &[(String, Value)]) -> Result<Table, Fault> {
    let mut table = Table::new();
    table.set_implicit(!pairs.is_empty());
    for (key, value) in pairs {
        let item = match value {
            Value::Object(inner) => Item::Table(section(inner)?),
            other => Item::Value(convert(other)?),
        };
        table.insert(key, item);
    }
    Ok(table)
}

/// Adds `value` at `last`, in the table or list that `way` leads to.
fn add(text: &str, way: &[Step], last: &Step, value: &Value) -> Result<String, Fault> {
    let unkept = || Fault::Other {
        cause: "a new key would move others, since the dotted keys of a table are not together"
            .into(),
        remedy: "add it with an anchored edit",
    };
    let mut document: toml_edit::DocumentMut = text.parse().map_err(|_| unkept())?;
    if document.to_string().trim_end() != text.trim_end() {
        return Err(unkept());
    }
    // Comments with no key below them would end up last.
    let header = if document.is_empty() { text.trim_end() } else { "" };
    if !header.is_empty() {
        document.set_trailing("");
    }
    let holder = way.iter().try_fold(document.as_item_mut(), |item, step| match step {
        Step::Key(key) => item.get_mut(key),
        Step::Index(index) => item.get_mut(*index),
        Step::Append => None,
    });
    let holder = holder.ok_or_else(unkept)?;
    // Among values such as Cargo's dependencies, a table is written on one line.
    let has_inline = |table: &Table| table.iter().any(|(_, item)| item.is_inline_table());
    match (holder, last, value) {
        (Item::ArrayOfTables(all), _, Value::Object(pairs)) => all.push(section(pairs)?),
        (Item::Value(toml_edit::Value::Array(list)), ..) => push(list, convert(value)?),
        (Item::Table(table), Step::Key(key), Value::Object(pairs))
            if !table.is_dotted() && !has_inline(table) =>
        {
            table.insert(key, Item::Table(section(pairs)?));
        }
        (Item::Table(table), Step::Key(key), _) => {
            _ = table.insert(key, Item::Value(convert(value)?))
        }
        (Item::Value(toml_edit::Value::InlineTable(table)), Step::Key(key), _) => {
            let mut value = convert(value)?;
            if let Some((_, earlier)) = table.iter_mut().last() {
                let end = earlier.decor().suffix().cloned();
                earlier.decor_mut().set_suffix("");
                end.into_iter().for_each(|end| value.decor_mut().set_suffix(end));
            }
            table.insert(key, value);
        }
        _ => return Err(Fault::Path(way.len(), "holds tables, so the value must be one".into())),
    }
    Ok(format!("{header}{}{document}", if header.is_empty() { "" } else { "\n" }))
}

/// In a list with a line for each item, the new one gets a line too.
fn push(list: &mut Array, mut value: toml_edit::Value) {
    let raw = |text: Option<&toml_edit::RawString>| {
        text.and_then(|text| text.as_str()).unwrap_or_default().to_owned()
    };
    let lead = raw(list.iter().last().and_then(|last| last.decor().prefix()));
    let Some((_, indent)) = lead.rsplit_once('\n') else { return list.push(value) };
    let mut end = raw(Some(list.trailing()));
    if let Some(last) = list.iter_mut().last() {
        end.insert_str(0, &raw(last.decor().suffix()));
        last.decor_mut().set_suffix("");
    }
    // A comment after the last item is that item's.
    let (comments, closing) = end.split_at(end.rfind('\n').unwrap_or(0));
    value.decor_mut().set_prefix(format!("{comments}\n{indent}"));
    value.decor_mut().set_suffix("");
    list.push_formatted(value);
    list.set_trailing(closing);
}
