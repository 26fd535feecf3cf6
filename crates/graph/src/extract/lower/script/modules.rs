//! ES imports and exports, and the assignments that CommonJS and prototypes use instead.

use baba_syntax::{Node, node};

use super::{definitions, is_function, named, unquoted};
use crate::extract::lower::{Lowering, field, first, parts};
use crate::extract::program::{
    Binding, DEFAULT, EXPORTS, Expr, ExprId, GLOB, Origin, ScopeId, Space, Step, TOP, UNKNOWN,
};

const BOTH: [Space; 2] = [Space::Value, Space::Type];

fn source(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<ExprId> {
    field(node, "source").map(|path| cx.import(unquoted(cx.text(path))))
}

/// Binds `alias` to what `name` is in a module, or else here.
fn forward(cx: &mut Lowering<'_>, module: Option<ExprId>, name: &str, scope: ScopeId, alias: &str) {
    for space in BOTH {
        let value = match module {
            Some(module) => cx.member(module, name, space),
            None => cx.name(name, space),
        };
        cx.bind_in(scope, alias, space, value, Origin::Item);
    }
}

fn forward_all(cx: &mut Lowering<'_>, module: Option<ExprId>, list: Node<'_>, scope: ScopeId) {
    for specifier in node::children(list) {
        let name = unquoted(cx.text_of(specifier, "name"));
        let alias = field(specifier, "alias").map_or(name, |alias| unquoted(cx.text(alias)));
        forward(cx, module, name, scope, alias);
    }
}

/// `* as name`.
fn bind_whole(cx: &mut Lowering<'_>, module: Option<ExprId>, clause: Node<'_>, scope: ScopeId) {
    let name = first(clause).map_or(DEFAULT, |name| cx.text(name));
    for space in BOTH {
        cx.bind_in(scope, name, space, module.unwrap_or_default(), Origin::Item);
    }
}

pub(super) fn import(cx: &mut Lowering<'_>, node: Node<'_>) {
    if let Some(clause) = node::child_of_kind(node, "import_require_clause") {
        let module = source(cx, clause);
        return bind_whole(cx, module, clause, cx.scope);
    }
    let module = source(cx, node);
    for part in parts(node::child_of_kind(node, "import_clause")) {
        match part.kind() {
            "named_imports" => forward_all(cx, module, part, cx.scope),
            "namespace_import" => bind_whole(cx, module, part, cx.scope),
            _ => forward(cx, module, DEFAULT, cx.scope, cx.text(part)),
        }
    }
}

pub(super) fn export(cx: &mut Lowering<'_>, node: Node<'_>) {
    // A namespace shows all that it declares.
    if cx.scope != TOP {
        cx.walk(node);
        return;
    }
    node::fields(node, "decorator").for_each(|decorator| _ = cx.walk(decorator));
    let module = source(cx, node);
    let keyword = node.children(&mut node.walk()).find(|it| matches!(it.kind(), "default" | "="));
    if let Some(declaration) = field(node, "declaration") {
        let start = cx.bindings.len();
        cx.expr(declaration);
        let declared = cx.bindings[start..].iter().filter(|(scope, _)| *scope == TOP);
        for binding in declared.map(|(_, binding)| *binding).collect::<Vec<_>>() {
            let name = cx.program.name(binding.name).to_owned();
            let value = cx.name(&name, binding.space);
            let exported = if keyword.is_some() { DEFAULT } else { &name };
            cx.bind_in(EXPORTS, exported, binding.space, value, Origin::Item);
        }
    } else if keyword.is_some() {
        match field(node, "value").or_else(|| first(node)) {
            Some(name) if name.kind() == "identifier" => {
                forward(cx, None, cx.text(name), EXPORTS, DEFAULT);
            }
            given => {
                let value = named(cx, given, keyword, UNKNOWN);
                BOTH.into_iter()
                    .for_each(|it| cx.bind_in(EXPORTS, DEFAULT, it, value, Origin::Item));
            }
        }
    } else if let Some(list) = node::child_of_kind(node, "export_clause") {
        forward_all(cx, module, list, EXPORTS);
    } else if let Some(clause) = node::child_of_kind(node, "namespace_export") {
        bind_whole(cx, module, clause, EXPORTS);
    } else if let Some(module) = module {
        cx.bind_in(EXPORTS, GLOB, Space::Value, module, Origin::Item);
    }
}

pub(super) fn assign(cx: &mut Lowering<'_>, node: Node<'_>) -> ExprId {
    let (Some(left), right) = (field(node, "left"), field(node, "right")) else {
        return cx.walk(node);
    };
    if !matches!(cx.text_of(node, "operator"), "" | "??=" | "||=") {
        return cx.walk(node);
    }
    if left.kind() == "member_expression" {
        return assign_member(cx, left, right);
    }
    let target = cx.expr(left);
    let value = cx.expr_as(right, target);
    if let Some((scope, first)) = cx.declaration(cx.text(left))
        && first.origin == Origin::Assigned
    {
        cx.bind_in(scope, cx.text(left), Space::Value, value, Origin::Assigned);
    }
    value
}

/// Whether a name holds something made here. A parameter or a typed variable has its type's members.
fn is_own(cx: &Lowering<'_>, binding: Binding) -> bool {
    let value = cx.program.expr(binding.value);
    binding.origin != Origin::Declared
        && !matches!(value, Expr::Unknown | Expr::Step { step: Step::Parameter(_), .. })
}

fn assign_member(cx: &mut Lowering<'_>, left: Node<'_>, right: Option<Node<'_>>) -> ExprId {
    let (object, key) = (cx.text_of(left, "object"), field(left, "property"));
    let (name, of) = (cx.text_of(left, "property"), cx.expr_of(left, "object"));
    let is_export = matches!(object, "exports" | "module.exports");
    let is_whole = name == "exports" && object == "module";
    let owner = object.strip_suffix(".prototype").unwrap_or(object);
    let is_extension = !is_export && cx.declaration(owner).is_some_and(|(_, it)| is_own(cx, it));
    let target = if is_extension { cx.name(owner, Space::Value) } else { UNKNOWN };
    let this = if owner == object { target } else { cx.step(target, Step::Instance) };

    let expected = if is_export || is_whole { UNKNOWN } else { cx.member(of, name, Space::Value) };
    let value = match right {
        Some(it) if is_function(it.kind()) && it.kind() != "arrow_function" => {
            definitions::method(cx, it, key, expected, this)
        }
        _ => named(cx, right, key, expected),
    };
    if is_export || is_whole {
        let exported = if is_whole { DEFAULT } else { name };
        BOTH.into_iter().for_each(|it| cx.bind_in(EXPORTS, exported, it, value, Origin::Item));
    } else if let Some(class) = cx.class.filter(|_| object == "this") {
        cx.bind_in(class, name, Space::Value, value, Origin::Attribute);
    } else if is_extension && (cx.scope == TOP || right.is_some_and(|it| is_function(it.kind()))) {
        let scope = cx.extension(owner, target);
        cx.bind_in(scope, name, Space::Value, value, Origin::Attribute);
    }
    value
}
