//! Rust's expressions and patterns. References are looked through as if they were not there.

mod items;
mod types;

use baba_syntax::{Node, node};

use super::{Lowering, Rules, field, first, parts};
use crate::extract::program::{Expr, ExprId, Origin, ScopeKind, Space, Step, UNKNOWN};

pub(super) static RULES: Rules = Rules { file: items::list, expr, ty: types::ty, pattern };

fn expr(cx: &mut Lowering<'_>, node: Node<'_>) -> ExprId {
    let stepped = |cx: &mut Lowering<'_>, step| {
        let of = cx.exprs(node).first().copied().unwrap_or_default();
        cx.step(of, step)
    };
    match node.kind() {
        "identifier" | "self" | "scoped_identifier" => types::path(cx, node, Space::Value),
        "field_expression" => {
            let of = cx.expr_of(node, "value");
            cx.member_at(of, field(node, "field"), Space::Field)
        }
        "call_expression" => {
            let callee = callee(cx, field(node, "function"));
            let is_open = |kind: &str| kind == "closure_expression";
            let arguments = cx.arguments(callee, field(node, "arguments"), UNKNOWN, is_open);
            cx.push(Expr::Call { callee, arguments })
        }
        "generic_function" => callee(cx, Some(node)),
        "reference_expression" => cx.expr_of(node, "value"),
        "parenthesized_expression" | "unary_expression" | "else_clause" | "unsafe_block" => {
            cx.expr(first(node))
        }
        "try_expression" => stepped(cx, Step::Try),
        "await_expression" => stepped(cx, Step::Await),
        "index_expression" => match cx.exprs(node)[..] {
            [of, _] if node::child_of_kind(node, "range_expression").is_some() => of,
            [of, _] => cx.step(of, Step::Index),
            _ => UNKNOWN,
        },
        "binary_expression" => {
            let (left, _) = (cx.expr_of(node, "left"), cx.expr_of(node, "right"));
            match cx.text_of(node, "operator") {
                "+" | "-" | "*" | "/" | "|" | "&" | "^" => cx.step(left, Step::Assumed),
                _ => cx.builtin("bool", &[]),
            }
        }
        "type_cast_expression" => {
            cx.expr_of(node, "value");
            cx.typed(field(node, "type"))
        }
        "struct_expression" => {
            cx.expr_of(node, "body");
            cx.typed(field(node, "name"))
        }
        "tuple_expression" => {
            let items = cx.exprs(node);
            cx.tuple(&items)
        }
        "array_expression" => {
            let items = cx.exprs(node);
            cx.collection("Vec", &items[..items.len().min(1)])
        }
        "string_literal" | "raw_string_literal" => cx.builtin("str", &[]),
        "block" => cx.block(|cx| items::sequence(cx, node)),
        "async_block" => {
            let output = cx.expr(first(node));
            cx.builtin("Future", &[output])
        }
        "closure_expression" => closure(cx, node),
        "macro_invocation" => invocation(cx, node),
        _ => control(cx, node),
    }
}

fn control(cx: &mut Lowering<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "expression_statement" => {
            let value = cx.expr(first(node));
            return if cx.text(node).ends_with(';') { UNKNOWN } else { value };
        }
        "if_expression" => {
            let chosen = cx.block(|cx| {
                cx.expr_of(node, "condition");
                cx.expr_of(node, "consequence")
            });
            let other = cx.expr_of(node, "alternative");
            return cx.union(&[chosen, other]);
        }
        "match_expression" => {
            let subject = cx.expr_of(node, "value");
            let arm = |cx: &mut Lowering<'_>, arm: Node<'_>| {
                let guarded = field(arm, "pattern");
                cx.pattern(guarded, subject, Origin::Assigned);
                cx.expr(guarded.and_then(|pattern| field(pattern, "condition")));
                cx.expr_of(arm, "value")
            };
            let arms: Vec<_> =
                parts(field(node, "body")).map(|it| cx.block(|cx| arm(cx, it))).collect();
            return cx.union(&arms);
        }
        "let_declaration" | "let_condition" => {
            let declared = cx.typed(field(node, "type"));
            let given = cx.expr_as(field(node, "value"), declared);
            cx.expr_of(node, "alternative");
            let value = match cx.text_of(node, "type").contains("<_") {
                true => cx.union(&[given, declared]),
                false if declared == UNKNOWN => given,
                false => declared,
            };
            cx.pattern(field(node, "pattern"), value, Origin::Assigned);
        }
        // `let x;` takes its type from the first assignment.
        "assignment_expression" => {
            let (name, value) = (cx.text_of(node, "left"), cx.expr_of(node, "right"));
            match cx.declaration(name).filter(|(_, first)| first.value == UNKNOWN) {
                Some((scope, _)) => cx.bind_in(scope, name, Space::Value, value, Origin::Assigned),
                None => _ = cx.expr_of(node, "left"),
            }
        }
        "for_expression" => cx.block(|cx| {
            let all = cx.expr_of(node, "value");
            let item = cx.step(all, Step::Element);
            cx.pattern(field(node, "pattern"), item, Origin::Assigned);
            cx.expr_of(node, "body");
        }),
        "while_expression" => _ = cx.block(|cx| cx.walk(node)),
        _ => items::item(cx, node),
    }
    UNKNOWN
}

/// Before `(`, a name after a dot is a method and not a field.
fn callee(cx: &mut Lowering<'_>, node: Option<Node<'_>>) -> ExprId {
    let Some(node) = node else { return UNKNOWN };
    match node.kind() {
        "field_expression" => {
            let of = cx.expr_of(node, "value");
            cx.member_at(of, field(node, "field"), Space::Value)
        }
        "generic_function" => {
            let of = callee(cx, field(node, "function"));
            let arguments = types::arguments(cx, node);
            cx.apply(of, &arguments)
        }
        _ => cx.expr(node),
    }
}

fn closure(cx: &mut Lowering<'_>, node: Node<'_>) -> ExprId {
    let (expected, scope) = (cx.expected_of(node), cx.open(ScopeKind::Function, None));
    cx.scope_mut(scope).result = cx.inside(scope, |cx| {
        let list = field(node, "parameters");
        let all = list.into_iter().flat_map(types::with_wildcards);
        for (place, parameter) in all.enumerate() {
            let (name, value) = match parameter.kind() {
                "parameter" => (field(parameter, "pattern"), cx.typed(field(parameter, "type"))),
                _ => (Some(parameter), cx.nth(expected, place, Step::Parameter)),
            };
            cx.pattern(name, value, Origin::Assigned);
        }
        let (declared, found) = (cx.typed(field(node, "return_type")), cx.expr_of(node, "body"));
        if declared == UNKNOWN { found } else { declared }
    });
    cx.push(Expr::Define(scope))
}

fn invocation(cx: &mut Lowering<'_>, node: Node<'_>) -> ExprId {
    let Some(path) = field(node, "macro") else { return UNKNOWN };
    let name = field(path, "name").unwrap_or(path);
    let id = cx.intern(cx.text(name));
    let callee = cx.push(Expr::Macro(id));
    cx.at_site(name, callee);

    let (places, tokens) = (cx.places, node::child_of_kind(node, "token_tree"));
    let mut value = UNKNOWN;
    if let Some(tree) = tokens.and_then(|tokens| places.embedded.get(&tokens.start_byte())) {
        for part in node::children(tree.root_node()) {
            let inner = first(part).filter(|_| part.kind() == "expression_statement");
            match inner.unwrap_or(part) {
                // Items in a macro's braces belong to the scope around it.
                block if block.kind() == "block" => items::list(cx, block),
                other => value = cx.expr(other),
            }
        }
    }
    match cx.text(name) {
        "vec" | "dbg" => value,
        "pin" => cx.builtin("Pin", &[value]),
        "ready" => cx.step(value, Step::Try),
        "format" => cx.builtin("String", &[]),
        _ => UNKNOWN,
    }
}

fn pattern(cx: &mut Lowering<'_>, node: Node<'_>, value: ExprId, origin: Origin) {
    let payload = |cx: &mut Lowering<'_>, variant, name: &str| {
        let field = cx.intern(name);
        cx.push(Expr::Payload { of: value, variant, field })
    };
    match node.kind() {
        "identifier" | "self" if !cx.text(node).starts_with(char::is_uppercase) => {
            cx.bind(cx.text(node), Space::Value, value, origin);
        }
        "match_pattern" | "or_pattern" => cx.pattern(first(node), value, origin),
        "ref_pattern" | "mut_pattern" | "reference_pattern" | "captured_pattern" => {
            node::children(node).for_each(|inner| cx.pattern(inner, value, origin));
        }
        "tuple_pattern" | "slice_pattern" => {
            for (place, part) in types::with_wildcards(node).enumerate() {
                let item = cx.nth(value, place, Step::Item);
                cx.pattern(part, item, origin);
            }
        }
        "tuple_struct_pattern" => {
            let variant = cx.ty(field(node, "type"));
            for (place, part) in types::with_wildcards(node).skip(1).enumerate() {
                let item = payload(cx, variant, &place.to_string());
                cx.pattern(part, item, origin);
            }
        }
        "struct_pattern" => {
            let variant = cx.ty(field(node, "type"));
            for part in node::children(node).filter(|part| part.kind() == "field_pattern") {
                let name = cx.text_of(part, "name");
                let item = payload(cx, variant, name);
                match field(part, "pattern") {
                    Some(inner) => cx.pattern(inner, item, origin),
                    None => cx.bind(name, Space::Value, item, origin),
                }
            }
        }
        _ => {}
    }
}
