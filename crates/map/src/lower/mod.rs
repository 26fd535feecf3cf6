//! Syntax trees to [`code`](crate::code), one file per language.

mod go;
mod java;
mod javascript;
mod javascript_modules;
mod php;
mod python;
mod ruby;
mod rust;

use std::collections::HashMap;

use baba_syntax::node::{self, children};
use baba_syntax::{Language, Node};

use crate::Method;
use crate::code::{Call, Expr, Function, Program, UNKNOWN_TEXT};

/// Deeper code is left out, which bounds every later recursion. A chained call takes two levels.
pub const MAX_DEPTH: usize = 1000;
/// Names and strings get copied, so longer ones count as unknown.
const MAX_TOKEN_BYTES: usize = 1024;

/// Callees, beside the HTTP verbs, that show a function to be worth following.
const ROUTING_WORDS: &[&str] = &[
    "route",
    "routes",
    "router",
    "apirouter",
    "newrouter",
    "newservemux",
    "fastapi",
    "flask",
    "blueprint",
    "express",
    "hono",
    "fastify",
    "use",
    "mount",
    "group",
    "nest",
    "merge",
    "service",
    "configure",
    "scope",
    "handle",
    "handlefunc",
    "method",
    "methodfunc",
    "match",
    "on",
    "register",
    "include_router",
    "register_blueprint",
    "add_url_rule",
    "add_api_route",
    "api_route",
    "add_resource",
    "add_namespace",
    "websocket",
    "setglobalprefix",
    "enableversioning",
    "basepath",
    "pathprefix",
    "openapi",
    "define",
    "model",
    "default",
    "init",
];

/// The program, and whether some of it was too deep to keep.
pub fn lower(language: Language, root: Node<'_>, source: &str) -> (Program, bool) {
    let rule = match language {
        Language::Python => python::lower,
        Language::JavaScript | Language::TypeScript | Language::Tsx => javascript::lower,
        Language::Go => go::lower,
        Language::Rust => rust::lower,
        Language::Ruby => ruby::lower,
        Language::Php => php::lower,
        Language::Java => java::lower,
    };
    let mut cx = Lowering {
        source,
        rule,
        program: Program { bytes: source.len(), ..Program::default() },
        namespace: String::new(),
        aliases: HashMap::new(),
        depth: 0,
        is_cut: false,
        may_route: false,
    };
    cx.program.body = match cx.expr(root) {
        Expr::Sequence(body) | Expr::Block(body) => body,
        other => vec![other],
    };
    (cx.program, cx.is_cut)
}

struct Lowering<'s> {
    source: &'s str,
    rule: fn(&mut Lowering<'_>, Node<'_>) -> Expr,
    program: Program,
    /// What qualifies the names of classes, in Ruby and PHP.
    namespace: String,
    /// PHP's `use` clauses.
    aliases: HashMap<String, String>,
    depth: usize,
    is_cut: bool,
    may_route: bool,
}

impl<'s> Lowering<'s> {
    fn expr(&mut self, node: Node<'_>) -> Expr {
        self.nested(|cx| (cx.rule)(cx, node))
    }

    /// Every recursion passes through here.
    fn nested<T: Default>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_DEPTH {
            self.is_cut = true;
            return T::default();
        }
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        lowered
    }

    fn text(&self, node: Node<'_>) -> &'s str {
        Some(node::text(node, self.source))
            .filter(|text| text.len() <= MAX_TOKEN_BYTES)
            .unwrap_or(UNKNOWN_TEXT)
    }

    fn field_text(&self, node: Node<'_>, field: &str) -> &'s str {
        node.child_by_field_name(field).map_or("", |child| self.text(child))
    }

    fn field(&mut self, node: Node<'_>, field: &str) -> Expr {
        node.child_by_field_name(field).map_or(Expr::Unknown, |child| self.expr(child))
    }

    fn first(&mut self, node: Node<'_>) -> Expr {
        children(node).next().map_or(Expr::Unknown, |child| self.expr(child))
    }

    fn all(&mut self, node: Node<'_>) -> Vec<Expr> {
        children(node).map(|child| self.expr(child)).collect()
    }

    /// The children that can have an effect.
    fn statements(&mut self, node: Node<'_>) -> Vec<Expr> {
        let has_effect = |expr: &Expr| {
            !matches!(expr, Expr::Unknown | Expr::Bool(_) | Expr::Text(_) | Expr::Name(_))
        };
        children(node).map(|child| self.expr(child)).filter(has_effect).collect()
    }

    /// A construct with no meaning here, which may hold some that have.
    fn other(&mut self, node: Node<'_>) -> Expr {
        let mut parts = self.statements(node);
        if parts.is_empty() {
            return Expr::Unknown;
        }
        parts.push(Expr::Unknown);
        Expr::Sequence(parts)
    }

    /// `left + right` is a concatenation, and `left or right` a choice.
    fn binary(&mut self, node: Node<'_>, plus: &str) -> Expr {
        let combine = match self.field_text(node, "operator") {
            operator if operator == plus => Expr::Concat,
            "or" | "||" | "??" => Expr::Either,
            _ => return self.other(node),
        };
        combine(vec![self.field(node, "left"), self.field(node, "right")])
    }

    /// A string literal, whose children of the kind `hole` are expressions.
    fn template(&mut self, node: Node<'_>, hole: &str) -> Expr {
        let mut parts = Vec::new();
        for child in children(node) {
            match (child.kind(), parts.last_mut()) {
                ("string_start" | "string_end", _) => {}
                (kind, _) if kind == hole => parts.push(self.first(child)),
                (_, Some(Expr::Text(text))) => text.push_str(self.text(child)),
                _ => parts.push(Expr::text(self.text(child))),
            }
        }
        match parts.as_mut_slice() {
            [] => Expr::text(""),
            [text @ Expr::Text(_)] => std::mem::take(text),
            _ => Expr::Concat(parts),
        }
    }

    /// A list literal, whose children of the kind `spread` add all their items.
    fn list(&mut self, node: Node<'_>, spread: &str) -> Expr {
        if node::child_of_kind(node, spread).is_none() {
            return Expr::List(self.all(node));
        }
        let part = |child: Node<'_>| {
            if child.kind() == spread {
                self.first(child)
            } else {
                Expr::List(vec![self.expr(child)])
            }
        };
        Expr::Concat(
            std::iter::once(Expr::List(Vec::new())).chain(children(node).map(part)).collect(),
        )
    }

    fn call(&mut self, call: Call) -> Expr {
        let name = call.name();
        self.may_route = self.may_route
            || Method::named(name).is_some()
            || ROUTING_WORDS.iter().any(|word| word.eq_ignore_ascii_case(name));
        Expr::Call(Box::new(call))
    }

    /// A function with the name, line and body of `node`.
    fn function(&mut self, node: Node<'_>, params: Vec<(String, Expr)>) -> Function {
        let outer = std::mem::take(&mut self.may_route);
        let body = self.field(node, "body");
        let may_route = self.may_route;
        self.may_route |= outer;
        let name = self.field_text(node, "name").to_owned();
        Function { name, line: name_line(node), params, body, may_route, ..Function::default() }
    }

    fn import(&mut self, module: &str) -> Expr {
        self.program.imports.insert(module.to_owned());
        Expr::Import(module.to_owned())
    }
}

/// The line of a declaration's name, which its decorators may precede.
fn name_line(node: Node<'_>) -> usize {
    field_line(node, "name")
}

fn field_line(node: Node<'_>, field: &str) -> usize {
    node::line(node.child_by_field_name(field).unwrap_or(node))
}

/// The line on which `node` ends.
fn last_line(node: Node<'_>) -> usize {
    node.end_position().row + 1
}

/// A decorator without parentheses counts as a call with no arguments.
fn decorator(expr: Expr, line: usize) -> Call {
    match expr {
        Expr::Call(call) => *call,
        callee => Call { callee, line, ..Call::default() },
    }
}

fn declare_function(function: Function) -> Expr {
    let name = match &function.owner {
        Some(owner) => format!("{owner}.{}", function.name),
        None => function.name.clone(),
    };
    let line = function.line;
    Expr::declare(&name, Expr::Function(Box::new(function)), line)
}

fn declare_class(class: crate::code::Class) -> Expr {
    let (name, line) = (class.name.clone(), class.line);
    Expr::declare(&name, Expr::Class(Box::new(class)), line)
}

/// Lifts the parts of sequences into the list that holds them.
fn flatten(statements: Vec<Expr>) -> Vec<Expr> {
    let mut flat = Vec::with_capacity(statements.len());
    for statement in statements {
        match statement {
            Expr::Sequence(parts) => flat.extend(parts),
            other => flat.push(other),
        }
    }
    flat
}

/// Moves imports and plain functions to the front, since they can be used before they appear.
fn hoist(statements: Vec<Expr>) -> Vec<Expr> {
    fn is_import(expr: &Expr) -> bool {
        match expr {
            Expr::Member(object, _) => is_import(object),
            other => matches!(other, Expr::Import(_)),
        }
    }
    let mut statements = flatten(statements);
    statements.sort_by_key(|statement| match statement {
        Expr::Declare(binding) => match &binding.value {
            Expr::Function(function) => !function.decorators.is_empty(),
            value => !is_import(value),
        },
        other => !matches!(other, Expr::ImportAll(_)),
    });
    statements
}

/// Fills each `hole` of a format string with the next argument.
fn format(template: &str, hole: &str, args: impl IntoIterator<Item = Expr>) -> Expr {
    let mut args = args.into_iter();
    let mut parts = Vec::new();
    for (index, text) in template.split(hole).enumerate() {
        if index > 0 {
            parts.push(args.next().unwrap_or_default());
        }
        parts.push(Expr::text(text));
    }
    Expr::Concat(parts)
}
