//! The expressions, statements and patterns of JavaScript and TypeScript.

mod definitions;
mod modules;
mod types;

use baba_syntax::{Node, node};

use super::{Lowering, Rules, field, first, has_keyword, parts};
use crate::extract::program::{Expr, ExprId, Origin, ScopeKind, Space, Step, UNKNOWN};
use crate::languages::Family;

pub(super) static RULES: Rules = Rules { file, expr, ty: types::ty, pattern };

fn file(cx: &mut Lowering<'_>, root: Node<'_>) {
    // The second scope is that of the exports.
    cx.open(ScopeKind::Module, None);
    cx.walk(root);
}

fn is_function(kind: &str) -> bool {
    matches!(kind, "arrow_function" | "function_expression" | "generator_function")
}

/// A value that a declaration, a property or an assignment gives a name.
fn named(
    cx: &mut Lowering<'_>,
    value: Option<Node<'_>>,
    name: Option<Node<'_>>,
    expected: ExprId,
) -> ExprId {
    cx.deeper(|cx| match value {
        Some(node) if is_function(node.kind()) => definitions::function(cx, node, name, expected),
        Some(node) if node.kind() == "class" => definitions::class(cx, node, name),
        _ => cx.expr_as(value, expected),
    })
}

fn expr(cx: &mut Lowering<'_>, node: Node<'_>) -> ExprId {
    let expected = cx.expected_of(node);
    match node.kind() {
        "identifier" | "shorthand_property_identifier" => cx.name_at(node, Space::Value),
        "this" => cx.this,
        "super" => cx.class.map_or(UNKNOWN, |class| cx.push(Expr::Super(class))),
        "member_expression" => {
            let of = cx.expr_of(node, "object");
            cx.member_at(of, field(node, "property"), Space::Value)
        }
        "subscript_expression" => {
            let (of, _) = (cx.expr_of(node, "object"), cx.expr_of(node, "index"));
            match cx.text_of(node, "index") {
                key if key.starts_with(['"', '\'']) => cx.member(of, unquoted(key), Space::Value),
                key => cx.step(of, key.parse().map_or(Step::Index, Step::Item)),
            }
        }
        "call_expression" | "new_expression" => call(cx, node, expected),
        "parenthesized_expression" | "non_null_expression" => cx.expr_as(first(node), expected),
        "sequence_expression" => cx.exprs(node).pop().unwrap_or_default(),
        "as_expression" | "satisfies_expression" | "type_assertion" => cast(cx, node),
        "await_expression" => {
            let of = cx.expr(first(node));
            cx.step(of, Step::Await)
        }
        "spread_element" => {
            let of = cx.expr(first(node));
            cx.step(of, Step::Element)
        }
        "string" | "regex" | "template_string" => {
            cx.walk(node);
            cx.builtin("string", &[])
        }
        "array" => {
            let items = cx.exprs(node);
            cx.collection("Array", &items)
        }
        "object" => definitions::object(cx, node, expected),
        "ternary_expression" => {
            cx.expr_of(node, "condition");
            let options = [("consequence", true), ("alternative", false)].map(|(name, holds)| {
                cx.branch(|cx| {
                    narrow(cx, field(node, "condition"), holds);
                    cx.expr_as(field(node, name), expected)
                })
            });
            cx.union(&options)
        }
        "binary_expression" => operator(cx, node),
        "assignment_expression" | "augmented_assignment_expression" => modules::assign(cx, node),
        "class" => definitions::class(cx, node, None),
        kind if is_function(kind) => definitions::function(cx, node, None, expected),
        _ => {
            statement(cx, node);
            UNKNOWN
        }
    }
}

fn statement(cx: &mut Lowering<'_>, node: Node<'_>) {
    match node.kind() {
        "statement_block" | "for_statement" | "switch_body" => _ = cx.block(|cx| cx.walk(node)),
        "switch_case" | "while_statement" => _ = cx.branch(|cx| cx.walk(node)),
        "lexical_declaration" | "variable_declaration" => {
            node::children(node)
                .for_each(|it| variable(cx, it, node.kind() == "variable_declaration"));
        }
        "return_statement" => {
            let value = cx.expr_as(first(node), cx.frame.result);
            cx.frame.returns.push(value);
        }
        "yield_expression" => {
            let value = cx.expr(first(node));
            cx.frame.yields.push(value);
        }
        "if_statement" => conditional(cx, node),
        "for_in_statement" => cx.block(|cx| {
            let all = cx.expr_of(node, "right");
            let item = match cx.text_of(node, "operator") {
                "of" => cx.step(all, Step::Element),
                _ => cx.builtin("string", &[]),
            };
            cx.pattern(field(node, "left"), item, Origin::Assigned);
            cx.branch(|cx| cx.expr_of(node, "body"));
        }),
        "catch_clause" => cx.block(|cx| {
            cx.pattern(field(node, "parameter"), UNKNOWN, Origin::Assigned);
            cx.branch(|cx| cx.expr_of(node, "body"));
        }),
        "jsx_opening_element" | "jsx_self_closing_element" => {
            cx.expr_of(node, "name");
            node::fields(node, "attribute").for_each(|attribute| _ = cx.walk(attribute));
        }
        "import_statement" => modules::import(cx, node),
        "export_statement" => modules::export(cx, node),
        _ => definitions::declaration(cx, node),
    }
}

fn unquoted(text: &str) -> &str {
    text.trim_matches(['"', '\'', '`'])
}

fn call(cx: &mut Lowering<'_>, node: Node<'_>, expected: ExprId) -> ExprId {
    let is_new = node.kind() == "new_expression";
    let Some(function) = field(node, if is_new { "constructor" } else { "function" }) else {
        return cx.walk(node);
    };
    let list = field(node, "arguments");
    let callee = match cx.text(function) {
        "require" | "import"
            if let Some(path) = list.and_then(first).filter(|it| it.kind() == "string") =>
        {
            let module = cx.import(unquoted(cx.text(path)));
            let is_awaited = function.kind() == "import";
            return if is_awaited { cx.builtin("Promise", &[module]) } else { module };
        }
        "super" => {
            let bases = cx.class.map(|class| cx.program.list(cx.program.scope(class).inputs));
            let base =
                cx.step(bases.and_then(<[_]>::first).copied().unwrap_or_default(), Step::TypeOf);
            let name = cx.intern("super");
            cx.rename(base, name, Family::Script);
            cx.at_site(function, base)
        }
        _ => cx.expr(function),
    };
    let types = cx.types(field(node, "type_arguments"));
    let callee = cx.apply(callee, &types);
    let arguments =
        cx.arguments(callee, list, expected, |kind| is_function(kind) || kind == "object");
    cx.push(if is_new { Expr::New { callee, arguments } } else { Expr::Call { callee, arguments } })
}

fn cast(cx: &mut Lowering<'_>, node: Node<'_>) -> ExprId {
    let (mut value, mut ty) = (first(node), node::children(node).nth(1));
    if node.kind() == "type_assertion" {
        (value, ty) = (ty, value.and_then(first));
    }
    let declared = cx.typed(ty);
    let own = cx.expr_as(value, declared);
    if ty.is_none() || node.kind() == "satisfies_expression" { own } else { declared }
}

fn operator(cx: &mut Lowering<'_>, node: Node<'_>) -> ExprId {
    let (left, operator) = (cx.expr_of(node, "left"), cx.text_of(node, "operator"));
    let right = cx.branch(|cx| {
        if matches!(operator, "&&" | "||") {
            narrow(cx, field(node, "left"), operator == "&&");
        }
        cx.expr_of(node, "right")
    });
    match operator {
        "||" | "??" => cx.union(&[left, right]),
        "&&" => right,
        _ => cx.builtin("string", &[]),
    }
}

fn variable(cx: &mut Lowering<'_>, node: Node<'_>, is_hoisted: bool) {
    let (name, given) = (field(node, "name"), field(node, "value"));
    let declared = cx.typed(field(node, "type"));
    let value = named(cx, given, name, declared);
    let is_function_scope = |id: &u32| cx.program.scope(*id).kind != ScopeKind::Block;
    let home = cx.program.outwards(cx.scope).find(|id| !is_hoisted || is_function_scope(id));
    let is_definition = given.is_some_and(|it| is_function(it.kind()) || it.kind() == "class");
    cx.inside(home.unwrap_or(cx.scope), |cx| match field(node, "type") {
        Some(_) if !is_definition => cx.pattern(name, declared, Origin::Declared),
        _ => cx.pattern(name, value, Origin::Assigned),
    });
}

fn conditional(cx: &mut Lowering<'_>, node: Node<'_>) {
    let (condition, body) = (field(node, "condition"), field(node, "consequence"));
    cx.expr(condition);
    cx.branch(|cx| {
        narrow(cx, condition, true);
        cx.expr(body)
    });
    let last = body.filter(|it| it.kind() != "statement_block").or_else(|| parts(body).last());
    let leaves = last.is_some_and(|last| {
        matches!(last.kind(), "return_statement" | "throw_statement" | "continue_statement")
    });
    let otherwise = |cx: &mut Lowering<'_>| {
        narrow(cx, condition, false);
        cx.expr_of(node, "alternative");
    };
    if leaves { otherwise(cx) } else { cx.branch(otherwise) }
}

/// Binds what follows about types if a condition `holds`, or does not.
fn narrow(cx: &mut Lowering<'_>, condition: Option<Node<'_>>, holds: bool) {
    let Some(node) = condition else { return };
    let is_name = |node: &Node<'_>| node.kind() == "identifier";
    cx.deeper(|cx| match (node.kind(), cx.text_of(node, "operator"), holds) {
        ("parenthesized_expression", ..) => narrow(cx, first(node), holds),
        ("unary_expression", "!", _) => narrow(cx, field(node, "argument"), !holds),
        ("binary_expression", "&&", true) | ("binary_expression", "||", false) => {
            narrow(cx, field(node, "left"), holds);
            narrow(cx, field(node, "right"), holds);
        }
        ("binary_expression", "instanceof", true) => {
            if let Some(name) = field(node, "left").filter(is_name) {
                let value = cx.typed(field(node, "right"));
                cx.bind(cx.text(name), Space::Value, value, Origin::Narrowed);
            }
        }
        ("call_expression", _, true) => {
            let subject = field(node, "arguments").and_then(first).filter(is_name);
            if let (Some(name), Some(test)) = (subject, field(node, "function").filter(is_name)) {
                let test = cx.name(cx.text(test), Space::Value);
                let value = cx.step(test, Step::Guarded);
                cx.bind(cx.text(name), Space::Value, value, Origin::Narrowed);
            }
        }
        _ => {}
    });
}

fn pattern(cx: &mut Lowering<'_>, node: Node<'_>, value: ExprId, origin: Origin) {
    match node.kind() {
        "identifier" | "shorthand_property_identifier_pattern" => {
            cx.bind(cx.text(node), Space::Value, value, origin);
        }
        "assignment_pattern" | "object_assignment_pattern" => {
            let default = cx.expr_of(node, "right");
            let value = if value == UNKNOWN { cx.step(default, Step::Assumed) } else { value };
            cx.pattern(field(node, "left"), value, origin);
        }
        "rest_pattern" => cx.pattern(first(node), value, origin),
        "array_pattern" => {
            let mut place = 0;
            for part in node.children(&mut node.walk()) {
                place += usize::from(part.kind() == ",");
                if part.is_named() {
                    let item = if has_keyword(part, "...") {
                        value
                    } else {
                        cx.nth(value, place, Step::Item)
                    };
                    cx.pattern(part, item, origin);
                }
            }
        }
        "object_pattern" => {
            for part in node::children(node) {
                let key = field(part, "key").or_else(|| field(part, "left")).unwrap_or(part);
                let member = match part.kind() {
                    "rest_pattern" => value,
                    _ => cx.member(value, unquoted(cx.text(key)), Space::Value),
                };
                cx.pattern(field(part, "value").unwrap_or(part), member, origin);
            }
        }
        _ => _ = cx.walk(node),
    }
}
