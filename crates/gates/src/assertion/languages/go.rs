//! The `testing` package, testify and gomega.

use baba_syntax::{Node, node};

use crate::assertion::names;
use crate::assertion::reader::Reader;
use crate::assertion::suite::{FILE, Kind, Skip};

const FAILURES: [&str; 6] = ["Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow"];
/// What a testify suite has besides assertions.
const SUITE_METHODS: [&str; 4] = ["T", "Run", "SetT", "SetS"];

pub(super) fn visit<'t>(reader: &mut Reader<'_, '_, 't>, node: Node<'t>) {
    match node.kind() {
        "function_declaration" | "method_declaration" => definition(reader, node),
        "var_spec" if reader.scope().kind == Kind::Group => {
            if let Some(name) = node.child_by_field_name("name") {
                reader.handles.clear();
                reader.asserters.clear();
                reader.open(Kind::Function, reader.text(name), name.byte_range(), node);
            }
        }
        "parameter_declaration" if is_handle_type(reader.field(node, "type")) => {
            let names: Vec<_> = node::fields(node, "name").map(|name| reader.text(name)).collect();
            reader.handles.extend(names);
        }
        "parameter_declaration" if reader.field(node, "type").ends_with(".Assertions") => {
            reader.asserters.insert(reader.field(node, "name"));
        }
        "call_expression" => call(reader, node),
        "if_statement" => reader.branch(node),
        "for_statement" => reader.scope().repeats = true,
        "identifier" => match reader.parent_kind() {
            // Kept in a struct or under another name, the handle can fail the test from anywhere.
            "literal_element" | "expression_list" if reader.handles.contains(reader.text(node)) => {
                let is_discarded = reader
                    .ancestors()
                    .nth(1)
                    .is_some_and(|outer| reader.field(outer, "left") == "_");
                if !is_discarded {
                    reader.may_fail(node.byte_range());
                }
            }
            "argument_list" | "literal_element" | "range_clause" => reader.refer(node),
            _ => {}
        },
        "comment" if reader.text(node).starts_with("//go:build ignore") => {
            reader.suite.scopes[FILE].mark(Skip::Always, node.byte_range());
        }
        _ => {}
    }
}

fn is_handle_type(name: &str) -> bool {
    matches!(name.rsplit(['.', '*']).next(), Some("T" | "TB" | "B" | "F" | "TestingT"))
        && name.len() > 1
}

fn definition(reader: &mut Reader<'_, '_, '_>, node: Node<'_>) {
    let Some(name_node) = node.child_by_field_name("name") else { return };
    let name = reader.text(name_node);
    let list = |field| node.child_by_field_name(field).into_iter().flat_map(node::children);
    let types: Vec<_> =
        list("parameters").map(|parameter| reader.field(parameter, "type")).collect();
    let suite =
        list("receiver").find(|receiver| reader.field(*receiver, "type").ends_with("Suite"));
    let has_signature = match (node.kind(), &types[..]) {
        ("function_declaration", [only]) => only.ends_with(".T") || *only == "*T",
        (_, []) => suite.is_some(),
        _ => false,
    };
    let is_test =
        has_signature && name.starts_with("Test") && names::starts_with_word(name, "Test");
    let kind = if is_test { Kind::Test } else { Kind::Function };
    reader.handles.clear();
    reader.asserters.clear();
    reader.handles.extend(
        suite.map(|suite| node::text(suite.named_child(0).unwrap_or(suite), reader.source)),
    );
    reader.open(kind, name, node.start_byte()..name_node.end_byte(), node);
    if let Some(body) = node.child_by_field_name("body").filter(|_| is_test) {
        reader.early_returns(body);
    }
}

fn call(reader: &mut Reader<'_, '_, '_>, node: Node<'_>) {
    let Some(callee) = node.child_by_field_name("function") else { return };
    let Some(arguments) = node.child_by_field_name("arguments") else { return };
    let path = reader.text(callee);
    let (owner, name) = match callee.kind() {
        "selector_expression" => (reader.field(callee, "operand"), reader.field(callee, "field")),
        "index_expression" => ("", reader.field(callee, "operand")),
        "identifier" => ("", path),
        _ => return,
    };
    let is_handle = |text: &str| {
        text.len() < 64 && (reader.handles.contains(text) || reader.asserters.contains(text))
            || [".t", ".T", ".tb", ".T()"].iter().any(|field| text.ends_with(field))
    };
    let is_on_handle = is_handle(owner);
    let passes_handle = node::children(arguments).any(|argument| is_handle(reader.text(argument)));
    let has_arguments = arguments.named_child_count() > 0;
    let is_library = matches!(owner, "assert" | "require")
        || owner.len() < 64 && reader.asserters.contains(owner)
        || owner.ends_with(".Require()")
        || owner.ends_with(".Assert()");
    let range = node.byte_range();
    match name {
        "Skip" | "Skipf" | "SkipNow" if is_on_handle => reader.skip_call(node, false),
        _ if is_on_handle && FAILURES.contains(&name) && (has_arguments || name != "Error") => {
            reader.assert(condition_start(reader).unwrap_or(range.start)..range.end, true);
        }
        "New" if is_library => {
            let binding = reader.ancestors().nth(1);
            match binding.map_or("", |binding| reader.field(binding, "left")) {
                "" => reader.may_fail(range),
                variable => drop(reader.asserters.insert(variable)),
            }
        }
        _ if is_library => {
            reader.assert_call(name, range, arguments.start_byte(), usize::from(passes_handle));
        }
        "To" | "ToNot" | "NotTo" | "Should" | "ShouldNot" if has_arguments => {
            reader.assert(range, true)
        }
        // Without a matcher it checks nothing.
        "Expect" if reader.parent_kind() == "expression_statement" && owner.is_empty() => {
            reader.assert(range, false);
        }
        "panic" | "Fatal" | "Fatalf" | "Fatalln" | "Panicf" => reader.may_fail(range),
        _ if is_on_handle && is_suite_assertion(reader, name) => reader.assert(range, true),
        _ => reader.call(path, name, range, passes_handle && owner != "fmt"),
    }
}

/// In a testify suite, the receiver's exported methods are assertions.
fn is_suite_assertion(reader: &mut Reader<'_, '_, '_>, name: &str) -> bool {
    let header = reader.scope().header.clone();
    reader.source.get(header).is_some_and(|header| header.contains("Suite)"))
        && name.starts_with(char::is_uppercase)
        && !SUITE_METHODS.contains(&name)
        && !matches!(name, "Require" | "Assert")
}

/// What `t.Error` asserts is in the `if` around it.
fn condition_start(reader: &Reader<'_, '_, '_>) -> Option<usize> {
    let branch = reader.ancestors().take(4).find(|outer| outer.kind() == "if_statement")?;
    Some(branch.start_byte())
}
