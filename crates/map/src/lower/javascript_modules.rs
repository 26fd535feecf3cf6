//! Imports and exports, in both of JavaScript's module systems. An export is a declaration.

use baba_syntax::Node;
use baba_syntax::node::{child_of_kind, children, line};

use super::javascript::decorators;
use super::{Lowering, flatten};
use crate::code::{COMMON_EXPORTS, Expr};

fn source(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<Expr> {
    let module = cx.text(node.child_by_field_name("source")?);
    Some(cx.import(module.trim_matches(['"', '\''])))
}

/// The two names in `a as b`.
fn renaming<'s>(cx: &Lowering<'s>, specifier: Node<'_>) -> (&'s str, &'s str) {
    match (cx.field_text(specifier, "name"), cx.field_text(specifier, "alias")) {
        (name, "") => (name, name),
        names => names,
    }
}

pub(super) fn import(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let at = line(node);
    if let Some(clause) = child_of_kind(node, "import_require_clause") {
        let name = children(clause).next().map_or("", |name| cx.text(name));
        return Expr::declare(
            name,
            source(cx, clause).unwrap_or_default().member(COMMON_EXPORTS),
            at,
        );
    }
    let Some(module) = source(cx, node) else { return Expr::Unknown };
    let mut declarations = Vec::new();
    for clause in child_of_kind(node, "import_clause").into_iter().flat_map(children) {
        match clause.kind() {
            "named_imports" => declarations.extend(children(clause).map(|specifier| {
                let (name, alias) = renaming(cx, specifier);
                Expr::declare(alias, module.clone().member(name), at)
            })),
            "namespace_import" => {
                let name = children(clause).next().map_or("", |name| cx.text(name));
                declarations.push(Expr::declare(name, module.clone(), at));
            }
            _ => declarations.push(Expr::declare(
                cx.text(clause),
                module.clone().member("default"),
                at,
            )),
        }
    }
    Expr::Sequence(declarations)
}

pub(super) fn export(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let at = line(node);
    let module = source(cx, node);
    let mut statements = if let Some(clause) = child_of_kind(node, "export_clause") {
        let declare = |specifier| {
            let (name, alias) = renaming(cx, specifier);
            let value = module.clone().map_or(Expr::name(name), |module| module.member(name));
            Expr::declare(alias, value, line(specifier))
        };
        children(clause).map(declare).collect()
    } else if let Some(module) = module {
        match child_of_kind(node, "namespace_export").and_then(|it| children(it).next()) {
            Some(name) => vec![Expr::declare(cx.text(name), module, at)],
            None => vec![Expr::ImportAll(Box::new(module))],
        }
    } else if let Some(declaration) = node.child_by_field_name("declaration") {
        flatten(vec![cx.expr(declaration)])
    } else {
        let value = children(node).last().map(|value| cx.expr(value)).unwrap_or_default();
        vec![unnamed("default", value, at)]
    };

    let mut cursor = node.walk();
    let is_default = node.children(&mut cursor).any(|child| child.kind() == "default");
    if let Some(Expr::Declare(binding)) = statements.first_mut() {
        if let Expr::Class(class) = &mut binding.value {
            class.decorators.extend(decorators(cx, node));
        }
        if is_default && binding.name != "default" {
            let alias = Expr::declare("default", Expr::name(&binding.name), at);
            statements.push(alias);
        }
    }
    for statement in &statements {
        if let Expr::Declare(binding) = statement {
            cx.program.exports.push((binding.name.clone(), binding.line));
        }
    }
    Expr::Sequence(statements)
}

pub(super) fn assignment(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let (target, value) = (cx.field(node, "left"), cx.field(node, "right"));
    let dotted = target.dotted().unwrap_or_default();
    match dotted.strip_prefix("module.").unwrap_or(&dotted).split_once('.') {
        None if dotted == "module.exports" => unnamed(COMMON_EXPORTS, value, line(node)),
        Some(("exports", name)) if !name.contains('.') => Expr::declare(name, value, line(node)),
        _ => Expr::assign(target, value),
    }
}

/// Declares a module's main export, which gives a function no name worth showing.
fn unnamed(name: &str, value: Expr, line: usize) -> Expr {
    Expr::Declare(Box::new(crate::code::Binding { name: name.to_owned(), value, line }))
}
