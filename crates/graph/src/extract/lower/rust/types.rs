//! Rust's paths, types and generic parameters.

use baba_syntax::{Node, node};

use crate::extract::lower::{Lowering, field, first, parts};
use crate::extract::program::{Expr, ExprId, ScopeKind, Space, UNKNOWN};

/// The named children and the `_`s, which hold a place too.
pub(super) fn with_wildcards(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let all: Vec<_> = node.children(&mut node.walk()).collect();
    all.into_iter().filter(|it| it.kind() == "_" || it.is_named() && !it.is_extra())
}

/// `space` is that of the last name. All before it are types or modules.
pub(super) fn path(cx: &mut Lowering<'_>, node: Node<'_>, space: Space) -> ExprId {
    if !node.kind().starts_with("scoped_") {
        let space = if cx.text(node) == "Self" { Space::Type } else { space };
        return cx.name_at(node, space);
    }
    match (field(node, "path"), field(node, "name")) {
        (None, Some(name)) => cx.name_at(name, space),
        (before, name) => {
            let of = cx.ty(before);
            cx.member_at(of, name, space)
        }
    }
}

pub(super) fn arguments(cx: &mut Lowering<'_>, node: Node<'_>) -> Vec<ExprId> {
    let all = parts(field(node, "type_arguments")).filter(|it| it.kind() != "lifetime");
    all.map(|argument| cx.ty(argument)).collect()
}

pub(super) fn ty(cx: &mut Lowering<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "type_identifier" if cx.text(node) == "_" => UNKNOWN,
        "type_identifier"
        | "identifier"
        | "primitive_type"
        | "self"
        | "super"
        | "crate"
        | "scoped_identifier"
        | "scoped_type_identifier" => path(cx, node, Space::Type),
        "generic_type" | "generic_type_with_turbofish" => {
            let (of, arguments) = (cx.ty(field(node, "type")), arguments(cx, node));
            cx.apply(of, &arguments)
        }
        "reference_type" | "pointer_type" | "type_binding" | "higher_ranked_trait_bound" => {
            cx.ty(field(node, "type"))
        }
        "abstract_type" | "dynamic_type" => cx.ty(field(node, "trait")),
        "bracketed_type" => cx.ty(first(node)),
        // In `<T as Trait>::f`, the type's own `f` is meant if there is one.
        "qualified_type" => {
            let own = cx.ty(field(node, "type"));

            let is_generic = cx
                .text_of(node, "type")
                .split("::")
                .next()
                .and_then(|it| parameter(cx, it))
                .is_some();
            if is_generic || own == UNKNOWN { cx.ty(field(node, "alias")) } else { own }
        }
        "bounded_type" | "trait_bounds" => {
            let options = cx.types(Some(node));
            cx.union(&options)
        }
        "tuple_type" => {
            let items: Vec<_> = node::children(node).map(|item| cx.typed(item)).collect();
            cx.tuple(&items)
        }
        "array_type" => {
            let item = cx.typed(field(node, "element"));
            cx.builtin("slice", &[item])
        }
        "function_type" => {
            let inputs: Vec<_> = parts(field(node, "parameters")).map(|it| cx.typed(it)).collect();
            let result = cx.typed(field(node, "return_type"));
            let scope = cx.open(ScopeKind::Function, None);
            cx.set_signature(scope, &[], &inputs, result);
            cx.push(Expr::Define(scope))
        }
        _ => UNKNOWN,
    }
}

/// The type parameter of that name, if it is one.
fn parameter(cx: &Lowering<'_>, name: &str) -> Option<ExprId> {
    let (_, binding) = cx.declaration(name)?;
    matches!(cx.program.expr(binding.value), Expr::Generic { .. }).then_some(binding.value)
}

/// Binds an item's type parameters, with the bounds in its brackets and in its `where`.
pub(super) fn generics(cx: &mut Lowering<'_>, item: Node<'_>) -> Vec<ExprId> {
    let is_type = |it: &Node<'_>| matches!(it.kind(), "type_parameter" | "const_parameter");
    let parameters: Vec<_> = parts(field(item, "type_parameters")).filter(is_type).collect();
    let declare = |it: &Node<'_>| cx.declare_generic(cx.text_of(*it, "name"), Space::Type);
    let generics: Vec<_> = parameters.iter().map(declare).collect();
    for (parameter, generic) in parameters.iter().zip(&generics) {
        let bound = cx.typed(field(*parameter, "bounds"));
        cx.add_bound(*generic, bound);
    }
    for predicate in parts(node::child_of_kind(item, "where_clause")) {
        let bound = cx.typed(field(predicate, "bounds"));
        match parameter(cx, cx.text_of(predicate, "left")) {
            Some(generic) => cx.add_bound(generic, bound),
            None => {
                let subject = cx.typed(field(predicate, "left"));
                cx.program.constraints.push((subject, bound));
            }
        }
    }
    generics
}
