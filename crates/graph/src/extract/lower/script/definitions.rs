//! A script's functions, classes, interfaces, objects and namespaces.

use baba_syntax::{Node, node};

use super::{is_function, named, types, unquoted};
use crate::extract::lower::{Lowering, field, first, has_keyword, parts};
use crate::extract::program::{
    CALL, CONSTRUCT, Expr, ExprId, INDEX, Origin, ScopeId, ScopeKind, Space, Step, UNKNOWN,
};

pub(super) fn declaration(cx: &mut Lowering<'_>, node: Node<'_>) {
    let name = || field(node, "name");
    let (value, spaces): (_, &[Space]) = match node.kind() {
        "function_declaration" | "generator_function_declaration" | "function_signature" => {
            (function(cx, node, name(), UNKNOWN), &[Space::Value])
        }
        "class_declaration" | "abstract_class_declaration" | "enum_declaration" => {
            (class(cx, node, name()), &[Space::Value, Space::Type])
        }
        "interface_declaration" => (class(cx, node, name()), &[Space::Type]),
        "type_alias_declaration" => (cx.block(|cx| alias(cx, node)), &[Space::Type]),
        "internal_module" | "module" => {
            let scope = cx.open(ScopeKind::Module, name());
            cx.inside(scope, |cx| field(node, "body").map(|body| cx.walk(body)));
            (cx.push(Expr::Define(scope)), &[Space::Value, Space::Type])
        }
        _ => {
            cx.walk(node);
            return;
        }
    };
    for space in spaces {
        cx.bind(cx.text_of(node, "name"), *space, value, Origin::Item);
    }
}

fn alias(cx: &mut Lowering<'_>, node: Node<'_>) -> ExprId {
    let (generics, target) = (types::generics(cx, node), cx.typed(field(node, "value")));
    let scope = cx.open(ScopeKind::Alias, field(node, "name"));
    cx.set_signature(scope, &generics, &[], target);
    cx.push(Expr::Define(scope))
}

/// A function that has a `this` of its own.
pub(super) fn function(
    cx: &mut Lowering<'_>,
    node: Node<'_>,
    name: Option<Node<'_>>,
    expected: ExprId,
) -> ExprId {
    let this = if node.kind() == "arrow_function" { cx.this } else { UNKNOWN };
    method(cx, node, name, expected, this)
}

/// Any function, signature or function type. `expected` gives its parameters their types.
pub(super) fn method(
    cx: &mut Lowering<'_>,
    node: Node<'_>,
    name: Option<Node<'_>>,
    expected: ExprId,
    this: ExprId,
) -> ExprId {
    let scope = cx.open(ScopeKind::Function, name);
    let definition = cx.push(Expr::Define(scope));
    let outer = std::mem::replace(&mut cx.this, this);
    cx.inside(scope, |cx| {
        if let Some(own) = field(node, "name").filter(|_| is_function(node.kind())) {
            cx.bind(cx.text(own), Space::Value, definition, Origin::Item);
        }
        let (generics, inputs) = (types::generics(cx, node), parameters(cx, node, expected));
        let annotation = field(node, "return_type").or_else(|| field(node, "type"));
        let mut result = cx.typed(annotation);
        let wanted = if annotation.is_some() { result } else { cx.step(expected, Step::Result) };
        let frame = cx.body(wanted, |cx| match field(node, "body") {
            Some(body) if body.kind() == "statement_block" => _ = cx.walk(body),
            body => {
                let value = cx.expr_as(body, wanted);
                cx.frame.returns.push(value);
            }
        });
        if annotation.is_none() {
            result = cx.union(&frame.returns);
            if !frame.yields.is_empty() {
                result = cx.collection("Generator", &frame.yields);
            } else if has_keyword(node, "async") {
                let settled = cx.step(result, Step::Await);
                result = cx.builtin("Promise", &[settled]);
            }
        }
        cx.set_signature(scope, &generics, &inputs, result);
    });
    cx.this = outer;
    definition
}

fn parameters(cx: &mut Lowering<'_>, function: Node<'_>, expected: ExprId) -> Vec<ExprId> {
    let mut inputs = Vec::new();
    for parameter in
        field(function, "parameter").into_iter().chain(parts(field(function, "parameters")))
    {
        node::fields(parameter, "decorator").for_each(|decorator| _ = cx.walk(decorator));
        let name = field(parameter, "pattern").unwrap_or(parameter);
        let default = cx.expr_of(parameter, "value");
        let (value, origin) = match field(parameter, "type") {
            Some(annotation) => (cx.typed(annotation), Origin::Declared),
            None if default != UNKNOWN => (default, Origin::Assigned),
            None => (cx.nth(expected, inputs.len(), Step::Parameter), Origin::Assigned),
        };
        if name.kind() == "this" {
            cx.this = value;
            continue;
        }
        if field(function, "body").is_some() {
            cx.pattern(name, value, origin);
        }
        let is_property =
            ["accessibility_modifier", "readonly"].iter().any(|it| has_keyword(parameter, it));
        if let Some(class) = cx.class.filter(|_| is_property) {
            cx.bind_in(class, cx.text(name), Space::Value, value, Origin::Declared);
        }
        inputs.push(if name.kind() == "rest_pattern" {
            cx.step(value, Step::Element)
        } else {
            value
        });
    }
    inputs
}

/// What it extends comes before what it implements.
fn bases(cx: &mut Lowering<'_>, class: Node<'_>) -> Vec<ExprId> {
    let mut bases = Vec::new();
    for clause in parts(node::child_of_kind(class, "class_heritage")) {
        if clause.kind() == "implements_clause" {
            bases.extend(node::children(clause).map(|base| cx.typed(base)));
            continue;
        }
        let base =
            cx.expr(if clause.kind() == "extends_clause" { first(clause) } else { Some(clause) });
        let arguments = cx.types(field(clause, "type_arguments"));
        let base = cx.apply(base, &arguments);
        bases.push(cx.step(base, Step::Instance));
    }
    bases.extend(parts(node::child_of_kind(class, "extends_type_clause")).map(|it| cx.typed(it)));
    bases
}

/// Interfaces and enums too.
pub(super) fn class(cx: &mut Lowering<'_>, node: Node<'_>, name: Option<Node<'_>>) -> ExprId {
    node::fields(node, "decorator").for_each(|decorator| _ = cx.walk(decorator));
    cx.block(|cx| {
        let (generics, bases) = (types::generics(cx, node), bases(cx, node));
        let scope = cx.open(ScopeKind::Type, name);
        cx.set_signature(scope, &generics, &bases, UNKNOWN);
        let definition = cx.define_class(scope);
        if let Some(own) = field(node, "name").filter(|_| node.kind() == "class") {
            cx.bind(cx.text(own), Space::Value, definition, Origin::Item);
        }
        let outer = cx.class.replace(scope);
        members(cx, field(node, "body"), scope);
        cx.class = outer;
        definition
    })
}

pub(super) fn members(cx: &mut Lowering<'_>, body: Option<Node<'_>>, scope: ScopeId) {
    let own_type = cx.program.scope(scope).this;
    let (outer, instance) = (cx.this, cx.step(own_type, Step::Instance));
    for member in parts(body) {
        cx.this = if has_keyword(member, "static") { own_type } else { instance };
        add_member(cx, member, scope, UNKNOWN);
    }
    cx.this = outer;
}

/// `expected` is the type that the object as a whole should have.
fn add_member(cx: &mut Lowering<'_>, node: Node<'_>, scope: ScopeId, expected: ExprId) {
    let key = ["name", "key", "property"].iter().find_map(|name| field(node, name));
    key.filter(|key| key.kind() == "computed_property_name").map(|key| cx.walk(key));
    let mut name = unquoted(cx.text(key.unwrap_or(node)));
    let wanted =
        if expected == UNKNOWN { UNKNOWN } else { cx.member(expected, name, Space::Value) };
    let (value, origin) = match node.kind() {
        "method_definition" | "method_signature" | "abstract_method_signature" => {
            node::fields(node, "decorator").for_each(|decorator| _ = cx.walk(decorator));
            let value = method(cx, node, key, wanted, cx.this);
            match ["get", "set"].map(|keyword| has_keyword(node, keyword)) {
                [true, _] => (cx.step(value, Step::Result), Origin::Declared),
                [_, true] => return,
                _ => (value, Origin::Item),
            }
        }
        "call_signature" | "construct_signature" => {
            name = if node.kind() == "call_signature" { CALL } else { CONSTRUCT };
            (function(cx, node, None, UNKNOWN), Origin::Item)
        }
        "index_signature" => {
            name = INDEX;
            let (result, getter) =
                (cx.typed(field(node, "type")), cx.open(ScopeKind::Function, None));
            cx.scope_mut(getter).result = result;
            (cx.push(Expr::Define(getter)), Origin::Item)
        }
        "public_field_definition" | "field_definition" | "property_signature" | "pair" => {
            node::fields(node, "decorator").for_each(|decorator| _ = cx.walk(decorator));
            let (annotation, given) = (field(node, "type"), field(node, "value"));
            let declared = if annotation.is_some() { cx.typed(annotation) } else { wanted };
            let value = match given {
                Some(it) if is_function(it.kind()) && it.kind() != "arrow_function" => {
                    cx.deeper(|cx| method(cx, it, key, declared, cx.this))
                }
                _ => named(cx, given, key, declared),
            };
            match annotation {
                _ if given.is_some_and(|it| is_function(it.kind())) => (value, Origin::Declared),
                Some(_) => (declared, Origin::Declared),
                None => (value, Origin::Assigned),
            }
        }
        "shorthand_property_identifier" => (cx.expr(node), Origin::Assigned),
        _ => {
            cx.walk(node);
            return;
        }
    };
    cx.bind_in(scope, name, Space::Value, value, origin);
}

pub(super) fn object(cx: &mut Lowering<'_>, node: Node<'_>, expected: ExprId) -> ExprId {
    let scope = cx.open(ScopeKind::Type, None);
    let definition = cx.push(Expr::Define(scope));
    let (outer, instance) = (cx.this, cx.step(definition, Step::Instance));
    let mut spread = Vec::new();
    for member in node::children(node) {
        let value = field(member, "value").map_or("", |value| value.kind());
        let is_method = member.kind() == "method_definition" || value == "function_expression";
        cx.this = if is_method { instance } else { outer };
        match member.kind() {
            "spread_element" => spread.insert(0, cx.expr(first(member))),
            _ if is_method || matches!(value, "arrow_function" | "object") => {
                add_member(cx, member, scope, expected);
            }
            _ => add_member(cx, member, scope, UNKNOWN),
        }
    }
    cx.this = outer;
    cx.set_signature(scope, &[], &spread, UNKNOWN);
    instance
}
