//! `#[test]` and its relatives. Calls are read from tokens, since a macro's arguments have no tree.

use std::ops::Range;

use baba_syntax::{Node, is_word_byte};

use crate::assertion::names;
use crate::assertion::reader::{Reader, statements};
use crate::assertion::suite::{Kind, Skip};

const FAILING_MACROS: [&str; 6] =
    ["panic", "unreachable", "unimplemented", "todo", "bail", "ensure"];
const FAILING_METHODS: [&str; 6] =
    ["unwrap", "expect", "unwrap_err", "expect_err", "compile_fail", "resume_unwind"];

pub(super) fn visit<'t>(reader: &mut Reader<'_, '_, 't>, node: Node<'t>) {
    let is_token = reader.parent_kind() == "token_tree";
    match node.kind() {
        "attribute_item" => reader.attributes.push(node.byte_range()),
        "inner_attribute_item" => {
            if let Some(skip) = skip_of(reader.text(node)) {
                reader.scope().mark(skip, node.byte_range());
            }
        }
        "function_item" | "mod_item" | "macro_definition" => item(reader, node),
        "token_tree" if is_token => token_tree(reader, node),
        "fn" if is_token => {
            let rest = reader.rest(node.end_byte());
            let name = rest.trim_ascii_start();
            let length = name.bytes().take_while(|byte| is_word_byte(*byte)).count();
            let end = node.end_byte() + rest.len() - name.len() + length;
            reader.unopened = (length > 0).then(|| (node.start_byte()..end, reader.depth()));
        }
        "identifier" | "field_identifier" => name(reader, node),
        "?" if (is_token || reader.parent_kind() == "try_expression")
            && reader.is_inside(Kind::Test) =>
        {
            reader.may_fail(node.byte_range())
        }
        "if_expression" => reader.branch(node),
        "for" => reader.scope().repeats = true,
        ";" | "}" if !is_in_attribute(reader, node) => reader.attributes.clear(),
        _ => {}
    }
}

fn is_in_attribute(reader: &Reader<'_, '_, '_>, node: Node<'_>) -> bool {
    reader.attributes.last().is_some_and(|attribute| attribute.contains(&node.start_byte()))
}

/// The last name of an attribute's path, and what follows it.
fn split_attribute(attribute: &str) -> (&str, &str) {
    let inner = attribute.trim_start_matches(['#', '!', '[', ' ']);
    let (path, rest) = inner.split_at(inner.find(['(', '=', ']']).unwrap_or(inner.len()));
    (path.rsplit(':').next().unwrap_or_default().trim(), rest)
}

pub(in crate::assertion) fn marks_test(attribute: &str) -> bool {
    let (name, rest) = split_attribute(attribute);
    matches!(name, "test" | "rstest" | "test_case" | "test_matrix")
        || name.ends_with("_test")
        || name == "cfg_attr" && (rest.ends_with(" test)]") || rest.ends_with("::test)]"))
}

fn skip_of(attribute: &str) -> Option<Skip> {
    match split_attribute(attribute) {
        ("ignore", _)
        | ("cfg", "(any())]" | "(false)]" | "(FALSE)]" | "(ignore)]" | "(never)]") => {
            Some(Skip::Always)
        }
        ("cfg_attr", rest) if rest.contains("ignore") => Some(Skip::Conditional),
        _ => None,
    }
}

fn item(reader: &mut Reader<'_, '_, '_>, node: Node<'_>) {
    let Some(name) = node.child_by_field_name("name") else { return };
    let kind = if node.kind() == "mod_item" { Kind::Group } else { Kind::Function };
    let kind = open(reader, kind, reader.text(name), node.start_byte()..name.end_byte(), node);
    let Some(body) = node.child_by_field_name("body").filter(|_| kind != Kind::Group) else {
        return;
    };
    let last = statements(body).last();
    if kind == Kind::Test {
        reader.early_returns(body);
        // The runner fails a test that returns an error.
        let returns = node.child_by_field_name("return_type").is_some();
        if let Some(last) = last.filter(|last| returns && reader.text(*last) != "Ok(())") {
            reader.may_fail(last.byte_range());
        }
    } else if last.is_none() && has_bounds(reader, node) {
        // `fn is_send<T: Send>() {}` is checked by the compiler.
        reader.may_fail(node.byte_range());
    }
}

fn has_bounds(reader: &Reader<'_, '_, '_>, function: Node<'_>) -> bool {
    function.child_by_field_name("type_parameters").is_some()
        || reader.field(function, "parameters").contains("impl ")
}

/// Among a macro's tokens, an attribute or the body of a function.
fn token_tree(reader: &mut Reader<'_, '_, '_>, node: Node<'_>) {
    let (start, depth) = (node.start_byte(), reader.depth());
    if reader.text(node).starts_with('[') && reader.source[..start].ends_with('#') {
        reader.attributes.push(start - 1..node.end_byte());
    } else if reader.text(node).starts_with('{')
        && let Some((header, _)) = reader.unopened.take_if(|(_, at)| *at == depth)
    {
        let name = reader.source[header.clone()].trim_start_matches("fn").trim_ascii_start();
        open(reader, Kind::Function, name, header, node);
    }
}

fn open<'a>(
    reader: &mut Reader<'_, 'a, '_>,
    kind: Kind,
    name: &'a str,
    header: Range<usize>,
    node: Node<'_>,
) -> Kind {
    let (attributes, source) = (reader.attributes.clone(), reader.source);
    let is_marked = attributes.iter().any(|range| marks_test(&source[range.clone()]));
    // Inside a function or a macro's definition, a test is not run as it is written.
    let is_nested = reader.is_inside(Kind::Function) || reader.is_inside(Kind::Test);
    let kind = if kind == Kind::Function && is_marked && !is_nested { Kind::Test } else { kind };
    reader.open(kind, name, header, node);
    for range in attributes {
        let attribute = &source[range.clone()];
        let (name, rest) = split_attribute(attribute);
        let scope = reader.scope();
        scope.expects_panic |=
            name == "should_panic" || name == "cfg_attr" && rest.contains("should_panic");
        scope.repeats |= matches!(name, "case" | "test_case" | "test_matrix" | "rstest");
        if let Some(skip) = skip_of(attribute) {
            scope.mark(skip, range);
        } else if name == "test_case" && rest.contains("=>") {
            reader.assert(range, true);
        }
    }
    kind
}

fn name(reader: &mut Reader<'_, '_, '_>, node: Node<'_>) {
    let (name, end) = (reader.text(node), node.end_byte());
    let is_defined_here = reader.scope().header.end == end
        || reader.unopened.as_ref().is_some_and(|(header, _)| header.end == end);
    if is_defined_here || is_in_attribute(reader, node) {
        return;
    }
    let rest = reader.rest(end);
    let is_macro = rest.starts_with('!') && !rest.starts_with("!=");
    if !is_macro && !rest.starts_with('(') && !rest.starts_with("::<") {
        if matches!(reader.parent_kind(), "arguments" | "token_tree") {
            reader.refer(node);
        }
        return;
    }
    let whole = reader.ancestors().take(3).find(|outer| {
        matches!(outer.kind(), "macro_invocation" | "call_expression" | "token_tree")
    });
    let range = match whole {
        Some(whole) if whole.kind() != "token_tree" => whole.byte_range(),
        _ => node.start_byte()..end + line_length(rest),
    };
    if is_macro && (names::is_assertion(name) || name.contains("_assert")) {
        let bracket = reader.source.len() - rest[1..].trim_ascii_start().len();
        reader.assert_call(name, range, bracket, 0);
    } else if is_macro && FAILING_MACROS.contains(&name) || names::is_assertion(name) {
        reader.assert(range, true);
    } else if FAILING_METHODS.contains(&name) || is_type_check(name, rest) {
        reader.may_fail(range);
    } else {
        let path = reader.source.get(range.start..end).unwrap_or(name);
        reader.call(path, name, range, false);
    }
}

/// `is_send::<T>()` has no value to look at: it either compiles or does not.
fn is_type_check(name: &str, rest: &str) -> bool {
    (name.starts_with("is_") || name.starts_with("require_"))
        && rest.starts_with("::<")
        && rest[..line_length(rest)].contains(">();")
}

/// Among tokens, a call is known by the rest of its line.
fn line_length(rest: &str) -> usize {
    let rest = &rest[..rest.floor_char_boundary(256)];
    rest.find('\n').unwrap_or(rest.len())
}
