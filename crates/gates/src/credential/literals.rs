//! Random literals in source, and the names that they are given.

use std::ops::Range;

use baba_syntax::{Node, Source, node};

use super::{Named, names, random};

/// A name further back than this from its literal is not looked for.
const MAX_NAME_DISTANCE: usize = 300;
const MAX_WRAPPERS: usize = 8;

const STRINGS: &[&str] = &[
    "string",
    "template_string",
    "interpreted_string_literal",
    "raw_string_literal",
    "string_literal",
];
/// What an `Authorization` header puts before the secret.
pub(super) const SCHEMES: [&str; 3] = ["Bearer ", "Basic ", "Token "];

/// Nodes whose value is, or may be, that of a part.
const TRANSPARENT: &[&str] = &[
    "parenthesized_expression",
    "boolean_operator",
    "conditional_expression",
    "ternary_expression",
    "as_expression",
    "satisfies_expression",
    "type_conversion_expression",
    "reference_expression",
    "unary_expression",
    "literal_element",
    "jsx_expression",
    "closure_expression",
    "expression_list",
    "argument_list",
    "arguments",
];
/// Calls whose result is their argument or receiver in another type, or falls back on it.
const WRAPPERS: &[&str] = &[
    "from",
    "new",
    "string",
    "str",
    "bytes",
    "byte",
    "some",
    "to_string",
    "to_owned",
    "into",
    "as_bytes",
    "to_vec",
    "encode",
    "secretstr",
    "field",
    "unwrap_or",
    "unwrap_or_else",
    "get",
    "getenv",
    "env",
    "config",
    "from_static",
];
const NAME_FIELDS: [&str; 6] = ["name", "left", "key", "pattern", "property", "field"];

pub(super) fn named(source: &Source<'_>) -> Vec<Named> {
    let roots: Vec<_> = match source.is_whole() {
        true => source.root(0).into_iter().collect(),
        false => source.roots_at(suspects(source.text)).collect(),
    };
    let mut found = Vec::new();
    for root in roots {
        let mut cursor = root.walk();
        let mut ancestors = Vec::new();
        'walk: loop {
            let node = cursor.node();
            if node.is_named() && STRINGS.contains(&node.kind()) {
                found.extend(judge(source.text, node, &ancestors));
            }
            if cursor.goto_first_child() {
                ancestors.push(node);
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    break 'walk;
                }
                ancestors.pop();
            }
        }
    }
    // A class's header is in the tree of each of its methods.
    found.sort_by_key(|named: &Named| named.value.start);
    found.dedup_by_key(|named| named.value.start);
    found
}

/// Where a random value stands between quotes, soon after a word that may be a secret's name.
fn suspects(text: &str) -> impl Iterator<Item = usize> {
    let mut previous = None;
    memchr::memchr3_iter(b'"', b'\'', b'`', text.as_bytes()).filter_map(move |end| {
        let start = previous.replace(end)? + 1;
        let value =
            without_scheme(text, Some(start..end).filter(|run| run.len() >= random::MIN_LENGTH)?);
        let before = &text.as_bytes()[start.saturating_sub(MAX_NAME_DISTANCE)..start];
        let is_unbroken = || text[value.clone()].bytes().all(|byte| byte.is_ascii_graphic());
        let is_suspect = is_unbroken() && names::may_hold_secret(before);
        (is_suspect && random::is_random(&text[value])).then_some(start)
    })
}

fn without_scheme(text: &str, content: Range<usize>) -> Range<usize> {
    let scheme = SCHEMES.iter().find(|scheme| text[content.clone()].starts_with(**scheme));
    content.start + scheme.map_or(0, |scheme| scheme.len())..content.end
}

/// What is between a literal's quotes, if that is all it holds.
fn content(text: &str, literal: Node<'_>) -> Option<Range<usize>> {
    let is_quote = |c| matches!(c, '"' | '\'' | '`');
    let whole = node::text(literal, text);
    let from_quote = &whole[whole.find(is_quote)?..];
    let inside = from_quote.trim_start_matches(is_quote);
    let start = literal.end_byte() - inside.len();
    let inside = inside.trim_end_matches('#').strip_suffix(is_quote)?.trim_end_matches(is_quote);
    node::child_of_kind(literal, "interpolation").is_none().then_some(start..start + inside.len())
}

fn judge(text: &str, literal: Node<'_>, ancestors: &[Node<'_>]) -> Option<Named> {
    let content = content(text, literal)?;
    let value = without_scheme(text, content.clone());
    if !random::is_random(&text[value.clone()]) {
        return None;
    }
    let mut inner = literal;
    for outer in ancestors.iter().rev().take(MAX_WRAPPERS) {
        let (name, goes_on) = step(text, inner, *outer, literal);
        let near = name.filter(|name| {
            name.start < content.start && content.start - name.start <= MAX_NAME_DISTANCE
        });
        if let Some(name) = near.map(|name| &text[name]).filter(|name| names::is_secret(name)) {
            let node_type = STRINGS.iter().find(|kind| **kind == literal.kind())?;
            return Some(Named { name: name.to_owned(), value, node_type });
        }
        if !goes_on {
            break;
        }
        inner = *outer;
    }
    None
}

/// The name that `outer` gives to its part `inner`, and whether `outer` passes the value on.
fn step(
    text: &str,
    inner: Node<'_>,
    outer: Node<'_>,
    literal: Node<'_>,
) -> (Option<Range<usize>>, bool) {
    let name_of = |node: Option<Node<'_>>| node.and_then(|node| last_name(text, node.byte_range()));
    let field = |name| outer.child_by_field_name(name);
    // The nearest earlier sibling that is no comment, without the cost of asking the tree for it.
    let before = || last_name(text, outer.start_byte()..inner.start_byte());
    let gap = |name: &Range<usize>| {
        text[name.end..inner.start_byte()].split_whitespace().collect::<String>()
    };
    match outer.kind() {
        // `getenv("TOKEN", value)`, `headers.set("Authorization", value)`.
        "argument_list" | "arguments" => {
            (before().filter(|name| matches!(&*gap(name), "\"," | "'," | "\",default=")), true)
        }
        "call" | "call_expression" | "new_expression" => {
            let callee = name_of(field("function").or(field("constructor")));
            let lower =
                callee.clone().map(|name| text[name].to_ascii_lowercase()).unwrap_or_default();
            let is_setter =
                ["set", "with", "bearer_auth", "password", "api_key", "apikey", "token"]
                    .iter()
                    .any(|start| lower.starts_with(start));
            let is_wrapper = WRAPPERS.contains(&lower.as_str()) || lower.starts_with("getenv");
            (callee.filter(|_| is_setter && inner.named_child_count() == 1), is_wrapper)
        }
        "attribute" | "member_expression" | "field_expression" => (None, true),
        "binary_expression" | "comparison_operator" => {
            let operator = field("operator").or(field("operators")).map(|operator| operator.kind());
            (
                before().filter(|_| matches!(operator, Some("==" | "===" | "!=" | "!=="))),
                matches!(operator, Some("||" | "??")),
            )
        }
        // Inside a macro there are only tokens.
        "token_tree" | "jsx_attribute" => {
            (before().filter(|name| matches!(&*gap(name), "=" | ":" | "\":" | "\"=>")), false)
        }
        kind if TRANSPARENT.contains(&kind) => (None, true),
        kind if field("value").or(field("right")) == Some(inner)
            && !kind.contains("binary")
            && !kind.starts_with("for") =>
        {
            let mut name = NAME_FIELDS.into_iter().find_map(field);
            // In `a, b = x, y` a value has the name in its own position.
            if inner.kind() == "expression_list" && inner.named_child_count() > 1 {
                let position = node::children(inner)
                    .take(MAX_WRAPPERS)
                    .position(|value| value.end_byte() >= literal.end_byte());
                name = position.and_then(|position| {
                    match name.filter(|list| list.kind().ends_with("_list")) {
                        Some(list) => node::children(list).nth(position),
                        None => node::fields(outer, "name").nth(position),
                    }
                });
            }
            let name = name_of(name);
            let is_default = kind == "keyword_argument"
                && name.clone().is_some_and(|name| &text[name] == "default");
            (name, is_default)
        }
        _ => (None, false),
    }
}

/// The last word in `range`: `key` of `self.key`, and `X-Token` of `headers["X-Token"]`.
fn last_name(text: &str, range: Range<usize>) -> Option<Range<usize>> {
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let start = range.start.max(range.end.saturating_sub(MAX_NAME_DISTANCE));
    let bytes = &text.as_bytes()[start..range.end];
    let end = bytes.iter().rposition(is_name)? + 1;
    let length = bytes[..end].iter().rev().take_while(|byte| is_name(byte)).count();
    Some(start + end - length..start + end)
}
