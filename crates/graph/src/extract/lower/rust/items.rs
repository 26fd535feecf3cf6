//! Rust's items: modules, imports, types, traits, `impl`s and functions.

use baba_repo::path;
use baba_syntax::{Node, node};

use super::types;
use crate::extract::lower::{Lowering, field, first, parts};
use crate::extract::program::{
    Expr, ExprId, GLOB, Origin, ScopeId, ScopeKind, Space, Step, TOP, UNKNOWN,
};

const BOTH: [Space; 2] = [Space::Type, Space::Value];

pub(super) fn list(cx: &mut Lowering<'_>, node: Node<'_>) {
    sequence(cx, node);
}

/// Lowers items and statements, and gives the value of the last.
pub(super) fn sequence(cx: &mut Lowering<'_>, node: Node<'_>) -> ExprId {
    let (mut last, mut paths) = (UNKNOWN, Vec::new());
    for child in node::children(node) {
        match child.kind() {
            "attribute_item" => {
                let value = cx.text(child).split_once("path = \"").map(|(_, rest)| rest);
                paths.extend(value.and_then(|rest| rest.split('"').next()));
                continue;
            }
            "mod_item" => cx.deeper(|cx| module(cx, child, &paths)),
            _ => last = cx.expr(child),
        }
        paths.clear();
    }
    last
}

/// A module in another file is imported as `a/b` below this module's folder, or as `./a/b.rs`
/// from this file's.
fn module(cx: &mut Lowering<'_>, node: Node<'_>, paths: &[&str]) {
    let name = cx.text_of(node, "name");
    if let Some(body) = field(node, "body") {
        let scope = cx.open(ScopeKind::Module, field(node, "name"));
        let definition = cx.push(Expr::Define(scope));
        cx.bind(name, Space::Type, definition, Origin::Item);
        return cx.inside(scope, |cx| list(cx, body));
    }
    let around =
        cx.program.outwards(cx.scope).filter(|id| *id != TOP).map(|id| cx.program.scope(id));
    let around = around.filter(|it| it.kind == ScopeKind::Module).filter_map(|it| it.symbol);
    let inline = around.fold(String::new(), |inner, symbol| {
        format!("{}/{inner}", cx.facts.symbols[symbol as usize].name)
    });
    let mut specifiers: Vec<_> = paths.iter().map(|file| format!("./{inline}{file}")).collect();
    if paths.is_empty() {
        specifiers.push(format!("{inline}{}", name.trim_start_matches("r#")));
    }
    for specifier in specifiers {
        cx.publish(path::name(specifier.trim_end_matches(".rs").trim_end_matches("/mod")));
        let value = cx.import(&specifier);
        cx.bind(name, Space::Type, value, Origin::Item);
    }
}

pub(super) fn item(cx: &mut Lowering<'_>, node: Node<'_>) {
    let name = || cx.text_of(node, "name");
    match node.kind() {
        "function_item" | "function_signature_item" => {
            let (name, value) = (name(), function(cx, node));
            cx.bind(name, Space::Value, value, Origin::Item);
        }
        "struct_item" | "union_item" | "enum_item" | "trait_item" => {
            let (name, value) = (name(), cx.block(|cx| named_type(cx, node)));
            BOTH.into_iter().for_each(|space| cx.bind(name, space, value, Origin::Item));
        }
        "type_item" => {
            let (name, value) = (name(), cx.block(|cx| alias(cx, node)));
            cx.bind(name, Space::Type, value, Origin::Item);
        }
        "associated_type" => {
            let generic = cx.declare_generic(name(), Space::Type);
            let bound = cx.typed(field(node, "bounds"));
            cx.add_bound(generic, bound);
        }
        "const_item" | "static_item" => {
            let (name, value) = (name(), cx.typed(field(node, "type")));
            cx.expr_of(node, "value");
            cx.bind(name, Space::Value, value, Origin::Item);
        }
        "impl_item" => cx.block(|cx| implementation(cx, node)),
        "use_declaration" => import(cx, field(node, "argument"), None),
        "extern_crate_declaration" if field(node, "alias").is_some() => {
            let value = cx.name(if name() == "self" { "crate" } else { name() }, Space::Type);
            cx.bind(cx.text_of(node, "alias"), Space::Type, value, Origin::Item);
        }
        "macro_definition" | "attribute_item" | "inner_attribute_item" | "token_tree" => {}
        "ERROR" => list(cx, node),
        _ => _ = cx.walk(node),
    }
}

/// `prefix` is the path before the braces that the node is in.
fn import(cx: &mut Lowering<'_>, node: Option<Node<'_>>, prefix: Option<ExprId>) {
    let Some(node) = node else { return };
    let follow = |cx: &mut Lowering<'_>, path: &str, space| {
        let mut names = path.split("::").map(str::trim).filter(|it| !it.is_empty()).peekable();
        let mut value = prefix;
        while let Some(name) = names.next() {
            let space = if names.peek().is_some() { Space::Type } else { space };
            value = Some(match value {
                Some(of) if name == "self" => of,
                Some(of) => cx.member(of, name, space),
                None => cx.name(name, space),
            });
        }
        value
    };
    match node.kind() {
        "use_list" => parts(Some(node)).for_each(|it| cx.deeper(|cx| import(cx, Some(it), prefix))),
        "scoped_use_list" => {
            let prefix = follow(cx, cx.text_of(node, "path"), Space::Type);
            import(cx, field(node, "list"), prefix);
        }
        "use_wildcard" => {
            let module = follow(cx, first(node).map_or("", |path| cx.text(path)), Space::Type);
            cx.bind(GLOB, Space::Value, module.unwrap_or_default(), Origin::Item);
        }
        _ => {
            let alias = field(node, "alias").map(|alias| cx.text(alias));
            let path = if alias.is_some() { cx.text_of(node, "path") } else { cx.text(node) };
            let own = match (path, prefix.map(|prefix| cx.program.expr(prefix))) {
                ("self", Some(Expr::Name { name, .. } | Expr::Member { name, .. })) => {
                    cx.program.name(name).to_owned()
                }
                _ => path.rsplit("::").next().unwrap_or(path).trim().to_owned(),
            };
            // `use name;` brings in a crate or a macro, under the name that it already has.
            if alias.is_none() && prefix.is_none() && own == path {
                return;
            }
            for space in BOTH.into_iter().take(if path == "self" { 1 } else { 2 }) {
                let value = follow(cx, path, space).unwrap_or_default();
                let name = alias.filter(|alias| *alias != "_").unwrap_or(&own);
                cx.bind(name, space, value, Origin::Item);
            }
        }
    }
}

fn function(cx: &mut Lowering<'_>, node: Node<'_>) -> ExprId {
    let scope = cx.open(ScopeKind::Function, field(node, "name"));
    cx.inside(scope, |cx| {
        let (generics, mut inputs) = (types::generics(cx, node), Vec::new());
        for parameter in parts(field(node, "parameters")) {
            if parameter.kind() == "self_parameter" {
                let own = cx.name("Self", Space::Type);
                let value = cx.step(own, Step::Instance);
                cx.bind("self", Space::Value, value, Origin::Assigned);
            } else if let Some(name) = field(parameter, "pattern") {
                let value = cx.typed(field(parameter, "type"));
                cx.pattern(name, value, Origin::Assigned);
                inputs.extend(Some(value).filter(|_| name.kind() != "self"));
            }
        }
        let mut result = cx.typed(field(node, "return_type"));
        let modifiers = node::child_of_kind(node, "function_modifiers");
        if modifiers.is_some_and(|modifiers| cx.text(modifiers).contains("async")) {
            result = cx.builtin("Future", &[result]);
        }
        cx.set_signature(scope, &generics, &inputs, result);
        field(node, "body").into_iter().for_each(|body| list(cx, body));
    });
    cx.push(Expr::Define(scope))
}

fn alias(cx: &mut Lowering<'_>, node: Node<'_>) -> ExprId {
    let (generics, target) = (types::generics(cx, node), cx.typed(field(node, "type")));
    let scope = cx.open(ScopeKind::Alias, field(node, "name"));
    cx.set_signature(scope, &generics, &[], target);
    cx.push(Expr::Define(scope))
}

fn named_type(cx: &mut Lowering<'_>, node: Node<'_>) -> ExprId {
    let (scope, body) = (cx.open(ScopeKind::Type, field(node, "name")), field(node, "body"));
    let definition = cx.define_class(scope);
    cx.bind("Self", Space::Type, cx.program.scope(scope).this, Origin::Item);
    let generics = types::generics(cx, node);
    let bases: Vec<_> = parts(field(node, "bounds")).map(|base| cx.typed(base)).collect();
    cx.set_signature(scope, &generics, &bases, UNKNOWN);
    match node.kind() {
        "trait_item" => cx.inside(scope, |cx| body.into_iter().for_each(|body| list(cx, body))),
        "enum_item" => {
            let whole = cx.step(definition, Step::Instance);
            for variant in parts(body).filter(|it| it.kind() == "enum_variant") {
                let own = cx.open(ScopeKind::Alias, None);
                cx.set_signature(own, &generics, &[], whole);
                fields(cx, field(variant, "body"), own);
                let (name, value) = (cx.text_of(variant, "name"), cx.push(Expr::Define(own)));
                BOTH.into_iter().for_each(|it| cx.bind_in(scope, name, it, value, Origin::Item));
            }
        }
        _ => fields(cx, body, scope),
    }
    definition
}

fn fields(cx: &mut Lowering<'_>, list: Option<Node<'_>>, scope: ScopeId) {
    let Some(list) = list else { return };
    for (place, ty) in node::fields(list, "type").enumerate() {
        let value = cx.typed(ty);
        cx.bind_in(scope, &place.to_string(), Space::Field, value, Origin::Item);
    }
    for named in node::children(list).filter(|it| it.kind() == "field_declaration") {
        let value = cx.typed(field(named, "type"));
        cx.bind_in(scope, cx.text_of(named, "name"), Space::Field, value, Origin::Item);
    }
}

/// An `impl` for any type that meets some bounds is filed under its trait's name.
fn implementation(cx: &mut Lowering<'_>, node: Node<'_>) {
    // Names are looked up later, so the type may mention parameters that are not yet bound.
    let (own, implemented) = (cx.ty(field(node, "type")), cx.ty(field(node, "trait")));
    cx.bind("Self", Space::Type, own, Origin::Item);
    let generics = types::generics(cx, node);
    let last_name = |cx: &Lowering<'_>, ty| {
        let bare = if let Expr::Apply { of, .. } = cx.program.expr(ty) { of } else { ty };
        match cx.program.expr(bare) {
            Expr::Name { name, .. } | Expr::Member { name, .. } | Expr::Builtin { name, .. } => {
                cx.program.name(name).to_owned()
            }
            _ => String::new(),
        }
    };
    let name = last_name(cx, own);
    let is_blanket = cx.declaration(&name).is_some_and(|(_, it)| generics.contains(&it.value));
    let owner = if is_blanket { last_name(cx, implemented) } else { name };
    let (target, base) = (cx.step(own, Step::Instance), cx.step(implemented, Step::Instance));
    let scope = cx.extension(&owner, target);
    cx.set_signature(scope, &generics, &[base][..usize::from(base != UNKNOWN)], target);
    cx.inside(scope, |cx| field(node, "body").into_iter().for_each(|body| list(cx, body)));
}
