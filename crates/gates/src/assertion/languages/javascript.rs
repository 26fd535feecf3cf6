//! The tests, groups and helpers of Jest, Vitest, Mocha, node:test, Playwright, AVA and Bun.

use baba_syntax::{Node, node};

use super::matchers::{self, Chain};
use crate::assertion::reader::{Reader, statements};
use crate::assertion::suite::{Kind, Skip};

/// What may stand between `it` or `describe` and its arguments, besides skips, tables and `only`.
const MODIFIERS: [&str; 6] =
    ["concurrent", "serial", "sequential", "parallel", "shuffle", "describe"];
const ASSERTION_MODULES: [&str; 6] =
    ["assert", "assert/strict", "chai", "tsd", "expect-type", "should"];

pub(super) fn visit<'t>(reader: &mut Reader<'_, '_, 't>, node: Node<'t>) {
    match node.kind() {
        "call_expression" => {
            let chain = Chain::of(reader, node);
            if declaration(reader, node, &chain).is_none() {
                matchers::call(reader, node, &chain);
            }
        }
        "member_expression" => matchers::property(reader, node),
        "function_declaration" | "generator_function_declaration" | "method_definition" => {
            helper(reader, node, node.child_by_field_name("name"));
        }
        "variable_declarator" | "pair" | "public_field_definition" | "assignment_expression" => {
            binding(reader, node);
        }
        "import_statement" => {
            let clause = node::child_of_kind(node, "import_clause");
            import(reader, clause, reader.field(node, "source"));
        }
        "throw_statement" | "satisfies_expression" => reader.may_fail(node.byte_range()),
        "comment" if reader.text(node).contains("@ts-expect-error") => {
            reader.may_fail(node.byte_range())
        }
        "if_statement" => reader.branch(node),
        "try_statement" => swallowed(reader, node),
        "for_statement" | "for_in_statement" => reader.scope().repeats = true,
        "identifier" if reader.parent_kind() == "arguments" => reader.refer(node),
        _ => {}
    }
}

fn is_function(node: Node<'_>) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression" | "generator_function")
}

fn helper(reader: &mut Reader<'_, '_, '_>, node: Node<'_>, name: Option<Node<'_>>) {
    if let Some(name) = name.filter(|_| !reader.is_inside(Kind::Test)) {
        let name = name.child_by_field_name("property").unwrap_or(name);
        reader.open(Kind::Function, reader.text(name), name.byte_range(), node);
    }
}

fn binding(reader: &mut Reader<'_, '_, '_>, node: Node<'_>) {
    let field = |names: &[&str]| names.iter().find_map(|name| node.child_by_field_name(name));
    let (name, Some(value)) = (field(&["name", "key", "left"]), field(&["value", "right"])) else {
        return;
    };
    let arguments = || value.child_by_field_name("arguments").into_iter().flat_map(node::children);
    if reader.field(value, "function") == "require" {
        import(reader, name, arguments().next().map_or("", |module| reader.text(module)));
    } else if is_function(value) || reader.field(value, "function") == "test.macro" {
        helper(reader, node, name);
    }
}

fn import(reader: &mut Reader<'_, '_, '_>, names: Option<Node<'_>>, module: &str) {
    let module = module.trim_matches(['"', '\'']);
    let last = module.rsplit(['/', ':', '-']).next().unwrap_or_default();
    let is_assertion_module = ASSERTION_MODULES.contains(&module.trim_start_matches("node:"))
        || matches!(last, "assert" | "asserts" | "assertions");
    for part in names.filter(|_| is_assertion_module).into_iter().flat_map(node::descendants) {
        let (local, original) = match part.kind() {
            "import_specifier" => (reader.field(part, "alias"), reader.field(part, "name")),
            "shorthand_property_identifier_pattern" | "identifier" => {
                (reader.text(part), reader.text(part))
            }
            _ => continue,
        };
        if !matches!(original, "use" | "config" | "should") && local != "chai" {
            reader.suite.imported_assertions.entry(local).or_insert(original);
        }
    }
}

/// Reads `it(…)`, `describe(…)` and their variants. `None` for any other call.
fn declaration(
    reader: &mut Reader<'_, '_, '_>,
    node: Node<'_>,
    chain: &Chain<'_, '_>,
) -> Option<()> {
    let (mut skip, mut is_focused, mut repeats) = (None, false, false);
    let mut kind = match chain.root {
        "it" | "test" | "specify" | "xit" | "xtest" | "xspecify" | "fit" => Kind::Test,
        "describe" | "context" | "suite" | "xdescribe" | "xcontext" | "fdescribe" => Kind::Group,
        "Deno" if chain.links.first()?.name == "test" => Kind::Test,
        _ => return None,
    };
    for name in [&chain.root[..1]].into_iter().chain(chain.links.iter().map(|link| link.name)) {
        match name {
            "x" | "skip" | "todo" | "fixme" | "ignore" => skip = Some(Skip::Always),
            "skipIf" | "runIf" | "if" | "todoIf" => skip = skip.or(Some(Skip::Conditional)),
            "failing" | "fails" | "fail" => skip = skip.or(Some(Skip::ExpectedFailure)),
            "f" | "only" => is_focused = true,
            "each" | "for" => repeats = true,
            "describe" => kind = Kind::Group,
            _ if name.len() == 1 || name == "test" || MODIFIERS.contains(&name) => {}
            _ => return None,
        }
    }
    let is_callee =
        reader.ancestors().next().and_then(|outer| outer.child_by_field_name("function"));
    if is_callee == Some(node) {
        return Some(());
    }
    let arguments: Vec<_> = node::children(node.child_by_field_name("arguments")?).collect();
    let title = arguments.first().filter(|first| !is_function(**first));
    let has_title = title.is_some_and(|title| matches!(title.kind(), "string" | "template_string"));
    let callback = arguments.iter().find(|argument| is_function(**argument));
    if skip.is_some() && !has_title && (callback.is_none() || title.is_none()) {
        // Playwright's `test.skip(condition)` is about the test or group that it stands in.
        reader.skip_call(
            node,
            title.is_some_and(|title| reader.text(*title) != "true") || callback.is_some(),
        );
        return Some(());
    }
    let title = *title.filter(|_| has_title || callback.is_some())?;
    let body =
        arguments[1..].iter().find(|argument| !matches!(argument.kind(), "object" | "number"));
    let name = reader.text(title);
    let name = name.get(1..name.len().saturating_sub(1)).filter(|_| has_title).unwrap_or(name);
    let first_line = reader.source[node.start_byte()..title.end_byte()].find('\n');
    let header =
        node.start_byte()..first_line.map_or(title.end_byte(), |end| node.start_byte() + end);
    let is_in_loop = reader.ancestors().take(6).any(|outer| {
        outer.kind().starts_with("for_") || reader.field(outer, "function").ends_with(".forEach")
    });
    reader.open(kind, name, header.clone(), node);

    let options = arguments.iter().filter(|argument| argument.kind() == "object");
    for option in options.flat_map(|options| node::children(*options)) {
        match (reader.field(option, "key"), reader.field(option, "value")) {
            (_, "false") => {}
            ("skip" | "todo", "true") => skip = Some(Skip::Always),
            ("skip" | "todo", _) => skip = skip.or(Some(Skip::Conditional)),
            ("only", _) => is_focused = true,
            _ => {}
        }
    }
    let scope = reader.scope();
    scope.repeats |= repeats || is_in_loop;
    scope.focus = is_focused.then(|| header.clone());
    if let Some(skip) = skip.or(body.is_none().then_some(Skip::Always)) {
        scope.mark(skip, header);
    }
    if kind == Kind::Test {
        test_body(reader, *callback.or(body)?, repeats);
    }
    Some(())
}

fn test_body(reader: &mut Reader<'_, '_, '_>, callback: Node<'_>, takes_row: bool) {
    let Some(body) = callback.child_by_field_name("body") else {
        // The body is a function with a name, or the result of a call.
        let name = reader.text(callback.child_by_field_name("function").unwrap_or(callback));
        let name = &name[..name.floor_char_boundary(256)];
        // A wrapper such as `fakeAsync` hides nothing: its callback is read.
        let mut arguments =
            callback.child_by_field_name("arguments").into_iter().flat_map(node::children);
        let is_unseen = !arguments.any(is_function);
        return reader.call(
            name,
            name.rsplit('.').next().unwrap_or(name),
            callback.byte_range(),
            is_unseen,
        );
    };
    reader.early_returns(body);
    let first = callback
        .child_by_field_name("parameter")
        .or_else(|| callback.child_by_field_name("parameters")?.named_child(0));
    reader.handles.clear();
    if let Some(first) = first.filter(|_| !takes_row) {
        reader.handles.insert(reader.text(first.child_by_field_name("pattern").unwrap_or(first)));
    }
}

/// Mutes a `try` whose `catch` does nothing about a failed assertion.
fn swallowed(reader: &mut Reader<'_, '_, '_>, node: Node<'_>) {
    let handler =
        node.child_by_field_name("handler").and_then(|handler| handler.child_by_field_name("body"));
    let is_inert = |statement| reader.field(statement, "function").starts_with("console.");
    if handler.is_some_and(|handler| statements(handler).all(is_inert))
        && let Some(body) = node.child_by_field_name("body")
    {
        reader.mute(body.byte_range());
    }
}
