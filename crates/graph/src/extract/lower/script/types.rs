//! TypeScript's types.

use baba_syntax::{Node, node};

use super::{definitions, unquoted};
use crate::extract::lower::{Lowering, field, first, parts};
use crate::extract::program::{CONSTRUCT, Expr, ExprId, Origin, ScopeKind, Space, Step, UNKNOWN};

pub(super) fn ty(cx: &mut Lowering<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "type_annotation"
        | "parenthesized_type"
        | "readonly_type"
        | "constraint"
        | "optional_type"
        | "default_type"
        | "type_predicate_annotation" => cx.ty(first(node)),
        "type_identifier" | "identifier" => cx.name(cx.text(node), Space::Type),
        "nested_type_identifier" | "nested_identifier" | "member_expression" => {
            let (of, name) = (cx.ty(first(node)), node::children(node).last());
            cx.member(of, name.map_or("", |name| cx.text(name)), Space::Type)
        }
        "generic_type" => {
            let (of, arguments) =
                (cx.ty(field(node, "name")), cx.types(field(node, "type_arguments")));
            cx.apply(of, &arguments)
        }
        "predefined_type" => match cx.text(node) {
            name @ ("string" | "number" | "boolean") => cx.builtin(name, &[]),
            _ => UNKNOWN,
        },
        "this_type" | "this" => cx.self_type(),
        "union_type" | "intersection_type" => {
            let options = cx.types(Some(node));
            cx.union(&options)
        }
        "conditional_type" => {
            let options = ["consequence", "alternative"].map(|name| cx.ty(field(node, name)));
            let either = cx.union(&options);
            cx.step(either, Step::Assumed)
        }
        "array_type" => {
            let item = cx.typed(first(node));
            cx.builtin("Array", &[item])
        }
        "tuple_type" => {
            let item = |item| cx.typed(field(item, "type").unwrap_or(item));
            let items: Vec<_> = node::children(node).map(item).collect();
            cx.tuple(&items)
        }
        "type_query" => {
            let value = cx.expr(first(node));
            cx.step(value, Step::TypeOf)
        }
        "lookup_type" => {
            let of = cx.typed(first(node));
            let value = match node::children(node).nth(1).map_or("", |key| cx.text(key)) {
                key if key.starts_with(['"', '\'']) => cx.member(of, unquoted(key), Space::Value),
                key => cx.step(of, key.parse().map_or(Step::Index, Step::Item)),
            };
            cx.step(value, Step::TypeOf)
        }
        "type_predicate" => {
            let tested = cx.typed(field(node, "type"));
            cx.builtin("TypeGuard", &[tested])
        }
        "function_type" => definitions::function(cx, node, None, UNKNOWN),
        "constructor_type" | "object_type" => {
            let scope = cx.open(ScopeKind::Type, None);
            if node.kind() == "object_type" {
                definitions::members(cx, Some(node), scope);
            } else {
                let signature = definitions::function(cx, node, None, UNKNOWN);
                cx.bind_in(scope, CONSTRUCT, Space::Value, signature, Origin::Item);
            }
            cx.push(Expr::Define(scope))
        }
        _ => UNKNOWN,
    }
}

pub(super) fn generics(cx: &mut Lowering<'_>, node: Node<'_>) -> Vec<ExprId> {
    let parameters: Vec<_> = parts(field(node, "type_parameters")).collect();
    let declare = |it: &Node<'_>| cx.declare_generic(cx.text_of(*it, "name"), Space::Type);
    let generics: Vec<_> = parameters.iter().map(declare).collect();
    for (parameter, generic) in parameters.iter().zip(&generics) {
        let bound =
            cx.typed(field(*parameter, "constraint").or_else(|| field(*parameter, "value")));
        cx.add_bound(*generic, bound);
    }
    generics
}
