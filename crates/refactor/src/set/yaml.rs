//! YAML. The text is spliced and read again, and kept only if just that one value differs.

use std::ops::Range;

use serde_saphyr::granit_parser::ScalarKind;

use super::Fault;
use super::steps::{self, Step};
use super::value::{Given, Value};
use super::yaml_tree::{self, Node, Shape, past_indicator};

/// YAML 1.1's words are among them, since many readers still follow it.
const NOT_STRINGS: [&str; 10] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n", "~"];
const INDENT: usize = 2;

/// Ways to make the change, the best first.
type Splices = Vec<(Range<usize>, String)>;

pub(super) fn set(
    text: &str,
    steps: &[Step],
    given: &Given<'_>,
    document: Option<usize>,
) -> Result<String, Fault> {
    let mut documents = yaml_tree::parse(text)?;
    if documents.is_empty() {
        documents.push(Node::of(Shape::Empty, Vec::new()));
    }
    let count = documents.len();
    let chosen = document.or((count == 1).then_some(1)).and_then(|it| it.checked_sub(1));
    let top = chosen.and_then(|index| documents.get_mut(index)).ok_or_else(|| Fault::Other {
        cause: format!("it holds {count} document{}", if count == 1 { "" } else { "s" }),
        remedy: "say which document, counting from 1",
    })?;
    let splices = if top.shape == Shape::Empty {
        let value = given.nested(steps, 0)?;
        *top = expected(&value);
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        vec![(text.len()..text.len(), format!("{gap}{}\n", block(&value, 0).trim_start()))]
    } else {
        change(text, top, steps, given)?
    };
    let spliced = |(bytes, new): (Range<usize>, String)| {
        Some([text.get(..bytes.start)?, &new, text.get(bytes.end..)?].concat())
    };
    let is_right = |edited: &String| {
        yaml_tree::parse(edited).is_ok_and(|read| yaml_tree::all_mean(&read, &documents))
    };
    splices.into_iter().filter_map(spliced).find(is_right).ok_or_else(|| Fault::Other {
        cause: "that value cannot be set without changing others".into(),
        remedy: "change it with an anchored edit",
    })
}

/// Makes the change in the tree, and tells how to make it in the text.
fn change(
    text: &str,
    mut node: &mut Node,
    steps: &[Step],
    given: &Given<'_>,
) -> Result<Splices, Fault> {
    // Where the node's `:` or `-` ends, and the column of its key or dash.
    let (mut opening, mut column, mut is_in_flow) = (0, 0, false);
    for (depth, step) in steps.iter().enumerate() {
        let (place, key) = match node.shape {
            Shape::Map => {
                let key = step.key(depth)?;
                let is_it = |at: &usize| matches!(&node.children[*at].shape, Shape::Scalar(name, _) if name == key);
                match (0..node.children.len()).step_by(2).filter(is_it).collect::<Vec<_>>()[..] {
                    [] => (node.children.len(), Some(key)),
                    [at] => (at + 1, Some(key)),
                    _ => return Err(steps::twice(depth, key)),
                }
            }
            Shape::List => (step.place(node.children.len(), depth)?, None),
            Shape::Empty => {
                let value = given.nested(steps, depth)?;
                return Ok(replace(text, node, &value, (opening, column), is_in_flow));
            }
            Shape::Alias => {
                return Err(Fault::Path(depth, "is an alias; set the value at its anchor".into()));
            }
            Shape::Scalar(..) => return Err(steps::single_value(depth)),
        };
        is_in_flow |= node.is_flow;
        let start = match (key, node.children.first()) {
            (Some(_), Some(first)) => first.bytes.start,
            (None, Some(first)) => dash_before(text, first.bytes.start),
            _ => node.bytes.start,
        };
        column = start - text[..start].rfind('\n').map_or(0, |end| end + 1);
        if place == node.children.len() {
            return Ok(add(text, node, key, &given.nested(steps, depth + 1)?, column));
        }
        let earlier = place.checked_sub(1).map_or(start, |at| node.children[at].bytes.end);
        opening = past_indicator(text, earlier);
        node = &mut node.children[place];
    }
    let is_string = matches!(&node.shape,
        Shape::Scalar(value, style) if *style != ScalarKind::Plain || reads_as_string(value));
    let is_typed = matches!(node.shape, Shape::Scalar(..)) && !is_string;
    let value = match given.bare_word().filter(|word| is_typed && !reads_as_string(word)) {
        // A date in place of a date, or `no` in place of `yes`, is written as it was typed.
        Some(word) => Value::Number(word.to_owned()),
        None => given.in_place_of(is_string),
    };
    Ok(replace(text, node, &value, (opening, column), is_in_flow))
}

fn dash_before(text: &str, at: usize) -> usize {
    let stands_alone = |dash: &usize| {
        text[..*dash].chars().next_back().is_none_or(char::is_whitespace)
            && text[dash + 1..].chars().next().is_none_or(char::is_whitespace)
    };
    text[..at].rmatch_indices('-').map(|(dash, _)| dash).find(stands_alone).unwrap_or(at)
}

fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |length| at + length)
}

fn replace(
    text: &str,
    node: &mut Node,
    value: &Value,
    (opening, column): (usize, usize),
    is_in_flow: bool,
) -> Splices {
    let old = std::mem::replace(node, expected(value));
    let (own, whole) = (old.bytes.clone(), opening..old.bytes.end.max(opening));
    let inline = match (&old.shape, value) {
        (Shape::Scalar(_, ScalarKind::DoubleQuoted), Value::String(it)) => quoted(it),
        (Shape::Scalar(_, ScalarKind::SingleQuoted), Value::String(it))
            if !it.contains(char::is_control) =>
        {
            format!("'{}'", it.replace('\'', "''"))
        }
        _ => flow(value, is_in_flow),
    };
    let is_token = match old.shape {
        Shape::Scalar(_, style) => !matches!(style, ScalarKind::Literal | ScalarKind::Folded),
        _ => old.is_flow || old.shape == Shape::Alias,
    };
    let mut splices = Vec::new();
    let lines = block(value, column + INDENT);
    if lines.contains('\n') && !is_in_flow && !old.is_flow {
        // A comment after the key, or after a value on its line, stays there.
        let is_on_one_line = !text[whole.clone()].contains('\n');
        let from = if is_on_one_line { whole.end } else { opening };
        let comment = Some(&text[from..line_end(text, from)]);
        let comment = comment.filter(|it| it.trim_start().starts_with('#')).unwrap_or_default();
        let end = if is_on_one_line { line_end(text, whole.end) } else { whole.end };
        splices.push((opening..end, lines.replacen('\n', &format!("{comment}\n"), 1)));
    }
    splices.extend(is_token.then(|| (own, inline.clone())));
    splices.push((whole, format!(" {inline}")));
    splices
}

fn add(text: &str, holder: &mut Node, key: Option<&str>, value: &Value, column: usize) -> Splices {
    let last = holder.children.last().map(|last| last.bytes.end);
    holder.children.extend(key.map(|key| expected(&Value::String(key.into()))));
    holder.children.push(expected(value));
    let label = key.map(|key| format!("{}:", scalar(key, holder.is_flow)));
    if holder.is_flow {
        let at = last.unwrap_or(holder.bytes.start + 1);
        let comma = if last.is_some() { ", " } else { "" };
        let label = label.map(|label| label + " ").unwrap_or_default();
        return vec![(at..at, format!("{comma}{label}{}", flow(value, true)))];
    }
    let at = line_end(text, holder.bytes.end);
    let lines = match &label {
        Some(_) => block(value, column + INDENT),
        None => item(value, column),
    };
    let head = format!("\n{:column$}{}", "", label.as_deref().unwrap_or("-"));
    vec![(at..at, format!("{head}{lines}")), (at..at, format!("{head} {}", flow(value, false)))]
}

fn expected(value: &Value) -> Node {
    let scalar = |text: &str| Node::of(Shape::Scalar(text.into(), ScalarKind::Plain), Vec::new());
    match value {
        Value::String(it) => scalar(it),
        Value::Array(items) => Node::of(Shape::List, items.iter().map(expected).collect()),
        Value::Object(pairs) => Node::of(
            Shape::Map,
            pairs.iter().flat_map(|(key, value)| [scalar(key), expected(value)]).collect(),
        ),
        other => scalar(&flow(other, false)),
    }
}

/// Whether no reader takes these bare words for a number, a date, a truth value or null.
fn reads_as_string(text: &str) -> bool {
    let digits = text.trim_start_matches(['+', '-']).to_ascii_lowercase();
    let is_numeric = |c: char| c.is_ascii_digit() || "._:-+e".contains(c);
    let is_number = digits.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        && (digits.chars().all(is_numeric) && digits.matches('.').count() < 2
            || ["0x", "0o", "0b", ".inf", ".nan"].iter().any(|start| digits.starts_with(start))
            || digits.get(4..5) == Some("-") && digits.get(7..8) == Some("-"));
    !is_number && !NOT_STRINGS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn scalar(text: &str, is_in_flow: bool) -> String {
    let ends_early = is_in_flow && text.contains([',', '[', ']', '{', '}']);
    let is_bare = text.starts_with(|c: char| c.is_alphanumeric() || "_./$^(".contains(c))
        && !text.ends_with([' ', ':'])
        && !text.contains(char::is_control)
        && ![": ", " #"].iter().any(|sign| text.contains(sign))
        && !ends_early
        && reads_as_string(text);
    if is_bare { text.to_owned() } else { quoted(text) }
}

/// On one line.
fn flow(value: &Value, is_in_flow: bool) -> String {
    match value {
        Value::Null => "null".into(),
        Value::Bool(it) => it.to_string(),
        Value::Number(digits) => digits.clone(),
        Value::String(it) => scalar(it, is_in_flow),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(|it| flow(it, true)).collect::<Vec<_>>().join(", "))
        }
        Value::Object(pairs) => {
            let pair =
                |(key, it): &(String, Value)| format!("{}: {}", scalar(key, true), flow(it, true));
            format!("{{{}}}", pairs.iter().map(pair).collect::<Vec<_>>().join(", "))
        }
    }
}

/// What follows a `:`. Its own lines start at `column`.
fn block(value: &Value, column: usize) -> String {
    let line = |rest: String| format!("\n{:column$}{rest}", "");
    match value {
        Value::Array(items) if !items.is_empty() => {
            items.iter().map(|it| line(format!("-{}", item(it, column)))).collect()
        }
        Value::Object(pairs) if !pairs.is_empty() => {
            let pair = |(key, it): &(String, Value)| {
                line(format!("{}:{}", scalar(key, false), block(it, column + INDENT)))
            };
            pairs.iter().map(pair).collect()
        }
        Value::String(text) if text.trim_end().contains('\n') => {
            let row = |row: &str| if row.is_empty() { "\n".into() } else { line(row.to_owned()) };
            let rows: String = text.lines().map(row).collect();
            format!(" |{}{rows}", if text.ends_with('\n') { "" } else { "-" })
        }
        other => format!(" {}", flow(other, false)),
    }
}

/// What follows a `-` at `column`.
fn item(value: &Value, column: usize) -> String {
    format!(" {}", block(value, column + INDENT).trim_start())
}
