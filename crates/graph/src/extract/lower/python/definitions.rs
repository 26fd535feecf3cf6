//! Python's functions, classes and imports.

use baba_repo::path;
use baba_syntax::{Node, node};

use crate::extract::lower::{Lowering, field, first, has_keyword, parts};
use crate::extract::program::{Expr, ExprId, GLOB, Origin, ScopeKind, Space, Step, UNKNOWN};

pub(super) fn decorated(cx: &mut Lowering<'_>, node: Node<'_>) {
    let mut names = Vec::new();
    for decorator in node::children(node).filter(|child| child.kind() == "decorator") {
        cx.walk(decorator);
        let path = cx.text(decorator).split(['(', '#']).next().unwrap_or_default();
        names.extend(path.trim_end().rsplit(['.', '@']).next());
    }
    if let Some(definition) = field(node, "definition") {
        define(cx, definition, &names);
    }
}

/// `decorators` has the last name of each.
pub(super) fn define(cx: &mut Lowering<'_>, node: Node<'_>, decorators: &[&str]) {
    let home = cx.scope;
    let is_method = cx.class == Some(home);
    let lower = |cx: &mut Lowering<'_>| {
        let generics = generics(cx, field(node, "type_parameters"));
        match node.kind() {
            "class_definition" => (class(cx, node, generics), UNKNOWN),
            _ => function(cx, node, decorators, &generics, is_method),
        }
    };
    let is_generic = field(node, "type_parameters").is_some();
    let (definition, given) = if is_generic { cx.block(lower) } else { lower(cx) };
    let name = cx.text_of(node, "name");
    if decorators.contains(&"fixture") {
        cx.bind_in(home, name, Space::Fixture, given, Origin::Item);
    }
    if decorators.iter().any(|it| it.ends_with("property") || *it == "declared_attr") {
        cx.bind_in(home, name, Space::Value, given, Origin::Declared);
    } else if !decorators.iter().any(|it| matches!(*it, "setter" | "deleter")) {
        cx.bind_in(home, name, Space::Value, definition, Origin::Assigned);
    }
}

fn generics(cx: &mut Lowering<'_>, list: Option<Node<'_>>) -> Vec<ExprId> {
    let declare = |parameter: Node<'_>| {
        let name = cx.text(parameter).split([':', '=']).next().unwrap_or_default();
        let generic = cx.declare_generic(name.trim(), Space::Value);
        let constrained = first(parameter).filter(|it| it.kind() == "constrained_type");
        let bound = cx.typed(parts(constrained).nth(1));
        cx.add_bound(generic, bound);
        generic
    };
    parts(list).map(declare).collect()
}

fn class(cx: &mut Lowering<'_>, node: Node<'_>, mut generics: Vec<ExprId>) -> ExprId {
    let mut bases = Vec::new();
    for base in parts(field(node, "superclasses")) {
        let ty = cx.ty(base);
        if let Expr::Apply { arguments, .. } = cx.program.expr(ty) {
            // `Generic[…]` sets the order. Without it, it is that of the other bases' arguments.
            let name = cx.text_of(base, "value");
            if name.ends_with("Generic") || name.ends_with("Protocol") {
                generics.clear();
            }
            generics.extend(cx.program.list(arguments));
        }
        bases.extend(Some(cx.step(ty, Step::Instance)).filter(|base| *base != UNKNOWN));
    }
    let scope = cx.open(ScopeKind::Type, field(node, "name"));
    cx.set_signature(scope, &generics, &bases, UNKNOWN);
    let definition = cx.define_class(scope);
    let outer = cx.class.replace(scope);
    cx.inside(scope, |cx| cx.expr_of(node, "body"));
    cx.class = outer;
    definition
}

/// A parameter's pattern, its value, and whether that is declared.
fn parameter<'t>(cx: &mut Lowering<'_>, node: Node<'t>) -> Option<(Node<'t>, ExprId, Origin)> {
    let name = match node.kind() {
        "keyword_separator" | "positional_separator" => return None,
        "typed_parameter" | "default_parameter" | "typed_default_parameter" => first(node)?,
        _ => return Some((node, UNKNOWN, Origin::Assigned)),
    };
    let default = cx.expr_of(node, "value");
    Some(match field(node, "type") {
        Some(annotation) => (name, cx.typed(annotation), Origin::Declared),
        None => (name, cx.step(default, Step::Assumed), Origin::Assigned),
    })
}

/// The function, and what it gives as a property or a fixture.
fn function(
    cx: &mut Lowering<'_>,
    node: Node<'_>,
    decorators: &[&str],
    generics: &[ExprId],
    is_method: bool,
) -> (ExprId, ExprId) {
    let (name, list) = (cx.text_of(node, "name"), field(node, "parameters"));
    let mut parameters: Vec<_> = parts(list).filter_map(|it| parameter(cx, it)).collect();
    let mut declared = cx.typed(field(node, "return_type"));
    let takes_self = is_method
        && !decorators.contains(&"staticmethod")
        && parameters.first().is_some_and(|(name, ..)| name.kind() == "identifier");
    if takes_self {
        let takes_class =
            decorators.iter().any(|it| matches!(*it, "classmethod" | "classproperty"))
                || matches!(name, "__new__" | "__init_subclass__" | "__class_getitem__");
        let instance = cx.step(cx.self_type(), Step::Instance);
        parameters[0].1 = if takes_class { cx.self_type() } else { instance };
        // `def copy(self: T) -> T` is the older spelling of `Self`.
        let own = parts(list).next().map_or("", |it| cx.text_of(it, "type"));
        let own = own.rsplit('[').next().unwrap_or_default().trim_end_matches(']');
        if !own.is_empty() && own == cx.text_of(node, "return_type") {
            declared = instance;
        }
    }
    let takes_fixtures = name.starts_with("test") || decorators.contains(&"fixture");
    for (pattern, value, _) in parameters.iter_mut().filter(|_| takes_fixtures) {
        if *value == UNKNOWN && pattern.kind() == "identifier" {
            let scope = cx.scope;
            *value = cx.naming(cx.text(*pattern), |name| Expr::Fixture { name, scope });
        }
    }

    let scope = cx.open(ScopeKind::Function, field(node, "name"));
    let frame = cx.inside(scope, |cx| {
        cx.body(declared, |cx| {
            parameters.iter().for_each(|(name, value, origin)| cx.pattern(*name, *value, *origin));
            cx.expr_of(node, "body");
        })
    });
    let is_generator = !frame.yields.is_empty();
    let mut result = declared;
    if field(node, "return_type").is_none() {
        let found = match is_generator {
            true => cx.collection("Iterator", &frame.yields),
            false => cx.union(&frame.returns),
        };
        result = cx.step(found, Step::Assumed);
    }
    let is_unpacked = is_generator && decorators.contains(&"fixture");
    let given = if is_unpacked { cx.step(result, Step::Element) } else { result };
    if has_keyword(node, "async") && !is_generator {
        result = cx.builtin("Awaitable", &[result]);
    }
    let inputs: Vec<_> = parameters.iter().skip(usize::from(takes_self)).map(|it| it.1).collect();
    cx.set_signature(scope, generics, &inputs, result);
    (cx.push(Expr::Define(scope)), given)
}

pub(super) fn lambda(cx: &mut Lowering<'_>, node: Node<'_>) -> ExprId {
    let (expected, list) = (cx.expected_of(node), field(node, "parameters"));
    let parameters: Vec<_> = parts(list).filter_map(|it| parameter(cx, it)).collect();
    let scope = cx.open(ScopeKind::Function, None);
    let result = cx.inside(scope, |cx| {
        for (place, (name, default, origin)) in parameters.into_iter().enumerate() {
            let given = cx.nth(expected, place, Step::Parameter);
            let value = cx.union(&[default, given]);
            cx.pattern(name, value, origin);
        }
        cx.expr_of(node, "body")
    });
    cx.scope_mut(scope).result = result;
    cx.push(Expr::Define(scope))
}

pub(super) fn import(cx: &mut Lowering<'_>, node: Node<'_>) {
    let from = field(node, "module_name").map(|module| cx.text(module));
    let module = from.map(|from| cx.import(from));
    if let Some(module) = module.filter(|_| cx.text(node).ends_with('*')) {
        cx.bind(GLOB, Space::Value, module, Origin::Item);
    }
    for item in node::fields(node, "name") {
        let alias = field(item, "alias").map(|alias| cx.text(alias));
        let name = cx.text(field(item, "name").unwrap_or(item));
        let (bound, value) = match module {
            // A package that imports from itself means its submodule, not this very binding.
            Some(_) if from == Some(".") && path::name(cx.file).starts_with("__init__.") => {
                (name, cx.import(&format!(".{name}")))
            }
            Some(module) => (name, cx.member(module, name, Space::Value)),
            None => {
                let (whole, root) = (cx.import(name), name.split('.').next().unwrap_or(name));
                (root, if alias.is_some() || root == name { whole } else { cx.import(root) })
            }
        };
        cx.bind(alias.unwrap_or(bound), Space::Value, value, Origin::Assigned);
    }
}
