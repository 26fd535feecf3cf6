//! pytest, unittest and Django.

use baba_syntax::{Node, node};

use crate::assertion::reader::{Reader, statements};
use crate::assertion::suite::{Kind, Skip};
use crate::assertion::{claim, names};

/// Assertions whose names do not start with `assert`.
const ASSERTIONS: [&str; 7] = [
    "raises",
    "warns",
    "fail",
    "deprecated_call",
    "RaisesGroup",
    "fnmatch_lines",
    "re_match_lines",
];
/// Words in the name or bases of a derived class that holds tests.
const TEST_CLASS_WORDS: [&str; 5] = ["Test", "Case", "Base", "Mixin", "Suite"];
/// Decorators of functions that are not tests, whatever they are called.
#[rustfmt::skip]
const OTHER_ROLES: [&str; 13] = [
    "fixture", "yield_fixture", "property", "abstractmethod", "contextmanager", "route", "get", "post",
    "put", "delete", "command", "task", "nottest",
];

const VERDICTS: [&str; 7] = [
    "true",
    "false",
    "none",
    "identifier",
    "comparison_operator",
    "boolean_operator",
    "not_operator",
];

pub(super) fn visit<'t>(reader: &mut Reader<'_, '_, 't>, node: Node<'t>) {
    match node.kind() {
        "decorator" => reader.attributes.push(node.byte_range()),
        "function_definition" | "class_definition" => definition(reader, node),
        "assert_statement" => {
            let rest = reader.rest(node.start_byte() + "assert".len());
            reader.assert(node.byte_range(), claim::statement_can_fail(rest));
        }
        "call" => call(reader, node),
        "raise_statement" => raise(reader, node),
        "assignment" => assignment(reader, node),
        "if_statement" => reader.branch(node),
        "try_statement" => swallowed(reader, node),
        "for_statement" | "for_in_clause" => reader.scope().repeats = true,
        "identifier" if reader.parent_kind() == "argument_list" => reader.refer(node),
        "attribute" if reader.parent_kind() != "call" => method_value(reader, node),
        _ => {}
    }
}

/// The last name of a decorator's dotted path.
fn decorator_name(decorator: &str) -> &str {
    let path = decorator.split(['(', '#']).next().unwrap_or_default();
    path.rsplit(['.', '@']).next().unwrap_or_default().trim()
}

fn skip_of(mark: &str) -> Option<Skip> {
    match decorator_name(mark) {
        "skip" => Some(Skip::Always),
        "xfail" | "expectedFailure" => Some(Skip::ExpectedFailure),
        "skipif" | "skipIf" if mark.contains("(True") => Some(Skip::Always),
        name => name.starts_with("skip").then_some(Skip::Conditional),
    }
}

fn definition(reader: &mut Reader<'_, '_, '_>, node: Node<'_>) {
    let Some(name_node) = node.child_by_field_name("name") else { return };
    let (name, source) = (reader.text(name_node), reader.source);
    let decorators = reader.attributes.clone();
    let mut decorator_names = decorators.iter().map(|range| decorator_name(&source[range.clone()]));
    let kind = if node.kind() == "class_definition" {
        Kind::Group
    } else if name.starts_with("test")
        && is_collected_here(reader)
        && !decorator_names.any(|name| OTHER_ROLES.contains(&name))
    {
        Kind::Test
    } else {
        Kind::Function
    };
    reader.open(kind, name, node.start_byte()..name_node.end_byte(), node);
    for range in decorators {
        let decorator = &source[range.clone()];
        let name = decorator_name(decorator);
        reader.scope().repeats |=
            matches!(name, "parametrize" | "expand" | "parameterized" | "data");
        if let Some(skip) = skip_of(decorator) {
            reader.scope().mark(skip, range);
        } else if kind != Kind::Group {
            // A decorator may wrap the test in assertions.
            reader.call(name, name, range, false);
        }
    }
    if let Some(body) = node.child_by_field_name("body").filter(|_| kind == Kind::Test) {
        reader.early_returns(body);
        let last = statements(body).last().filter(|last| last.kind() == "return_statement");
        let value = last.and_then(|last| last.named_child(0));
        // `return True` is a verdict, which the runner ignores. Django's views ask `test_func` for one.
        reader.scope().returns_value =
            value.is_some_and(|value| name == "test_func" || !VERDICTS.contains(&value.kind()));
        // pytest-benchmark measures, and has nothing to assert.
        if reader.field(node, "parameters").contains("benchmark") {
            reader.may_fail(name_node.byte_range());
        }
    }
}

fn is_collected_here(reader: &Reader<'_, '_, '_>) -> bool {
    if reader.is_inside(Kind::Function) || reader.is_inside(Kind::Test) {
        return false;
    }
    let class = reader.ancestors().take(8).find(|outer| outer.kind() == "class_definition");
    class.is_none_or(|class| {
        let name = reader.field(class, "name");
        match reader.field(class, "superclasses") {
            "" | "()" | "(object)" => {
                name.starts_with("Test")
                    || name.ends_with("Tests")
                    || name.contains("Mixin")
                    || name.contains("Base")
            }
            bases => {
                let bases = &bases[..bases.floor_char_boundary(256)];
                TEST_CLASS_WORDS.iter().any(|word| name.contains(word) || bases.contains(word))
            }
        }
    })
}

fn call(reader: &mut Reader<'_, '_, '_>, node: Node<'_>) {
    let Some(callee) = node.child_by_field_name("function") else { return };
    let Some(arguments) = node.child_by_field_name("arguments") else { return };
    let path = reader.text(callee);
    let (owner, name) = match callee.kind() {
        "attribute" => (reader.field(callee, "object"), reader.field(callee, "attribute")),
        "identifier" => ("", path),
        _ => return,
    };
    let range = node.byte_range();
    if !reader.attributes.is_empty() {
        return;
    }
    match (owner, name) {
        // It only records warnings.
        (_, "warns") if reader.text(arguments) == "(None)" => {}
        _ if names::is_assertion(name) || ASSERTIONS.contains(&name) => {
            reader.assert_call(name, range, arguments.start_byte(), 0);
        }
        ("pytest" | "", "skip" | "xfail") | (_, "skipTest") => skip(reader, node, false),
        (_, "importorskip") => skip(reader, node, true),
        // A test or a check that is inherited from another file.
        ("super()", _) if name.starts_with("test") || names::suggests_check(name) => {
            reader.may_fail(range);
        }
        // subprocess runs a command with these.
        (_, "check_output" | "check_call") => reader.may_fail(range),
        // From here on, a warning fails the test.
        (_, "simplefilter" | "filterwarnings")
            if reader
                .text(arguments)
                .get(2..)
                .is_some_and(|action| action.starts_with("error")) =>
        {
            reader.may_fail(range)
        }
        _ => {
            let is_test =
                name.trim_start_matches('_').starts_with("test_") && name != "test_client";
            let is_test_helper = is_test && matches!(owner, "" | "self")
                || owner == "self" && name.ends_with("_test");
            reader.call(path, name, range, is_test_helper);
        }
    }
}

/// A skip in a set-up method holds for the whole class.
fn skip(reader: &mut Reader<'_, '_, '_>, node: Node<'_>, has_condition: bool) {
    reader.skip_call(node, has_condition);
    let scope = reader.scope();
    let is_set_up = scope.name.starts_with("setUp") || scope.name.starts_with("setup");
    if let (Some((skip, range)), parent) = (scope.skip.clone().filter(|_| is_set_up), scope.parent)
    {
        reader.suite.scopes[parent].mark(skip, range);
    }
}

fn raise(reader: &mut Reader<'_, '_, '_>, node: Node<'_>) {
    let Some(raised) = node.named_child(0) else { return };
    let class = reader.text(raised.child_by_field_name("function").unwrap_or(raised));
    let scope = reader.scope();
    let may_check = scope.kind == Kind::Test || names::suggests_check(scope.name);
    if class.ends_with("SkipTest") {
        skip(reader, node, false);
    } else if class.ends_with("AssertionError") || class.ends_with("failureException") {
        reader.assert(node.byte_range(), true);
    } else if may_check {
        reader.may_fail(node.byte_range());
    }
}

fn assignment(reader: &mut Reader<'_, '_, '_>, node: Node<'_>) {
    let value = reader.field(node, "right");
    let skip = match reader.field(node, "left") {
        _ if reader.scope().kind != Kind::Group => None,
        "pytestmark" => value.split("mark.").skip(1).filter_map(mark_in_list).max(),
        "__test__" => (value == "False").then_some(Skip::Always),
        _ => None,
    };
    if let Some(skip) = skip {
        reader.scope().mark(skip, node.byte_range());
    }
}

fn mark_in_list(mark: &str) -> Option<Skip> {
    skip_of(mark.split([',', ']', ')']).next()?)
}

/// `self.assertEqual` under a shorter name, or `self.helper` as a callback.
fn method_value(reader: &mut Reader<'_, '_, '_>, node: Node<'_>) {
    let Some(name) = node.child_by_field_name("attribute") else { return };
    if reader.field(node, "object") != "self" {
        return;
    }
    if names::is_assertion(reader.text(name)) || reader.text(name) == "fail" {
        reader.may_fail(node.byte_range());
    } else if matches!(reader.parent_kind(), "argument_list" | "keyword_argument") {
        reader.refer(name);
    }
}

/// Mutes a `try` whose handler catches failed assertions and does nothing about them.
fn swallowed(reader: &mut Reader<'_, '_, '_>, node: Node<'_>) {
    let swallows = |handler: Node<'_>| {
        let caught = handler.named_child(0).filter(|caught| caught.kind() != "block");
        let caught = caught.map_or("Exception", |caught| reader.text(caught));
        let mut classes = caught.split(|letter: char| !letter.is_alphanumeric());
        let is_inert = |statement: Node<'_>| {
            matches!(statement.kind(), "pass_statement" | "ellipsis" | "return_statement")
                || reader.field(statement, "function") == "print"
        };
        classes.any(|class| matches!(class, "AssertionError" | "Exception" | "BaseException"))
            && node::child_of_kind(handler, "block")
                .is_some_and(|block| statements(block).all(is_inert))
    };
    if node::children(node).filter(|child| child.kind() == "except_clause").any(swallows)
        && node::child_of_kind(node, "else_clause").is_none()
        && let Some(body) = node.child_by_field_name("body")
        // pytest's own failures are no `Exception`.
        && !statements(body).any(|statement| reader.field(statement, "function") == "pytest.fail")
    {
        reader.mute(body.byte_range());
    }
}
