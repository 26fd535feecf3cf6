//! From a syntax tree to a [`Program`]. This file has the walk, and each language has its rules.

mod exprs;
mod finish;
mod go;
mod python;
mod rust;
mod scopes;
mod script;

use baba_syntax::{Node, Tree, node};
use rustc_hash::FxHashMap;

use super::program::{
    Binding, Expr, ExprId, List, NameId, Origin, Program, Scope, ScopeId, ScopeKind, Step, TOP,
    UNKNOWN,
};
use super::trail::Trail;
use crate::facts::Facts;
use crate::languages::Family;

/// Code nested deeper than this is not lowered, so its calls stay unresolved.
const MAX_DEPTH: u32 = 150;

/// What the query found, by the byte at which each name starts.
#[derive(Default)]
pub(crate) struct Places {
    pub symbols: FxHashMap<usize, u32>,
    pub sites: FxHashMap<usize, u32>,
    /// The parsed arguments of macros.
    pub embedded: FxHashMap<usize, Tree>,
}

struct Rules {
    file: fn(&mut Lowering<'_>, Node<'_>),
    expr: fn(&mut Lowering<'_>, Node<'_>) -> ExprId,
    /// Gives the type itself, not a value of it.
    ty: fn(&mut Lowering<'_>, Node<'_>) -> ExprId,
    /// Binds the names in a pattern to the parts of a value.
    pattern: fn(&mut Lowering<'_>, Node<'_>, ExprId, Origin),
}

/// What belongs to the innermost function.
#[derive(Default)]
struct Frame {
    returns: Vec<ExprId>,
    yields: Vec<ExprId>,
    /// Its declared result, which gives a returned closure its parameters.
    result: ExprId,
}

struct Lowering<'a> {
    file: &'a str,
    text: &'a str,
    rules: &'static Rules,
    places: &'a Places,
    facts: &'a mut Facts,
    program: Program,
    names: FxHashMap<String, NameId>,
    bindings: Vec<(ScopeId, Binding)>,
    /// The first of [`Self::bindings`] for each name of a scope.
    first_bindings: FxHashMap<(ScopeId, NameId), usize>,
    scope: ScopeId,
    depth: u32,
    frame: Frame,
    /// The type whose body the text is in.
    class: Option<ScopeId>,
    /// The value of a script's `this`.
    this: ExprId,
    /// The node that its context gives a type, and a value of that type.
    expected: (usize, ExprId),
    trail: Option<&'a mut Trail>,
}

/// Adds the program to `facts`, if the language is one that has its types followed.
pub(super) fn lower(
    (file, family): (&str, Family),
    text: &str,
    tree: &Tree,
    places: &Places,
    facts: &mut Facts,
    trail: Option<&mut Trail>,
) {
    let rules = match family {
        Family::Python => &python::RULES,
        Family::Script => &script::RULES,
        Family::Go => &go::RULES,
        Family::Rust => &rust::RULES,
        _ => return,
    };
    let top = Scope { symbol: Some(0), ..Scope::new(ScopeKind::Module, TOP) };
    let mut cx = Lowering {
        file,
        text,
        rules,
        places,
        facts,
        program: Program { exprs: vec![Expr::Unknown], scopes: vec![top], ..Program::default() },
        names: FxHashMap::default(),
        bindings: Vec::new(),
        first_bindings: FxHashMap::default(),
        scope: TOP,
        depth: 0,
        frame: Frame::default(),
        class: None,
        this: UNKNOWN,
        expected: (0, UNKNOWN),
        trail,
    };
    (rules.file)(&mut cx, tree.root_node());
    cx.finish(family);
}

fn field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    node.child_by_field_name(name)
}

fn first(node: Node<'_>) -> Option<Node<'_>> {
    let child = node.named_child(0)?;
    if child.is_extra() { node::children(node).next() } else { Some(child) }
}

/// The named children of a node that may be absent.
fn parts(node: Option<Node<'_>>) -> impl Iterator<Item = Node<'_>> {
    node.into_iter().filter(|node| node.named_child_count() > 0).flat_map(node::children)
}

/// Whether one of the first few children is this keyword.
fn has_keyword(node: Node<'_>, keyword: &str) -> bool {
    (0..4).map_while(|index| node.child(index)).any(|child| child.kind() == keyword)
}

impl<'a> Lowering<'a> {
    fn text(&self, node: Node<'_>) -> &'a str {
        node::text(node, self.text)
    }

    fn text_of(&self, node: Node<'_>, name: &str) -> &'a str {
        field(node, name).map_or("", |child| self.text(child))
    }

    /// Tells the trail which scope and time the names in a node belong to.
    fn pass(&mut self, node: Node<'_>) {
        let moment = (self.scope, self.now());
        if let Some(trail) = &mut self.trail {
            trail.pass(node.byte_range(), moment);
        }
    }

    fn deeper<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_DEPTH {
            return T::default();
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn expr<'t>(&mut self, node: impl Into<Option<Node<'t>>>) -> ExprId {
        let Some(node) = node.into() else { return UNKNOWN };
        self.pass(node);
        self.deeper(|cx| (cx.rules.expr)(cx, node))
    }

    fn expr_of(&mut self, node: Node<'_>, name: &str) -> ExprId {
        self.expr(field(node, name))
    }

    /// Lowers a node that its context gives a type.
    fn expr_as(&mut self, node: Option<Node<'_>>, expected: ExprId) -> ExprId {
        self.expected = (node.map_or(0, |node| node.id()), expected);
        self.expr(node)
    }

    fn expected_of(&self, node: Node<'_>) -> ExprId {
        if self.expected.0 == node.id() { self.expected.1 } else { UNKNOWN }
    }

    fn ty<'t>(&mut self, node: impl Into<Option<Node<'t>>>) -> ExprId {
        let Some(node) = node.into() else { return UNKNOWN };
        self.pass(node);
        self.deeper(|cx| (cx.rules.ty)(cx, node))
    }

    /// A value of the type that a node spells.
    fn typed<'t>(&mut self, node: impl Into<Option<Node<'t>>>) -> ExprId {
        let ty = self.ty(node);
        self.step(ty, Step::Instance)
    }

    fn pattern<'t>(&mut self, node: impl Into<Option<Node<'t>>>, value: ExprId, origin: Origin) {
        if let Some(node) = node.into() {
            self.pass(node);
            self.deeper(|cx| (cx.rules.pattern)(cx, node, value, origin));
        }
    }

    /// Looks inside a node whose own value does not matter.
    fn walk(&mut self, node: Node<'_>) -> ExprId {
        let count = node.named_child_count();
        let visit = |child: Node<'_>| match child.child_count() {
            0 => self.pass(child),
            _ => _ = self.expr(child),
        };
        match count {
            0 => {}
            // A cursor costs an allocation.
            1 => node.named_child(0).into_iter().for_each(visit),
            _ => node::children(node).for_each(visit),
        }
        UNKNOWN
    }

    /// The values of a call's arguments. Those that `is_open` picks learn their parameter's type.
    /// `result` is a value of the type that the call should give.
    fn arguments(
        &mut self,
        callee: ExprId,
        list: Option<Node<'_>>,
        result: ExprId,
        is_open: fn(&str) -> bool,
    ) -> List {
        let mut values = Vec::new();
        for argument in parts(list) {
            let expected = match u8::try_from(values.len()) {
                Ok(place) if is_open(argument.kind()) => {
                    let arguments = self.list(&values);
                    let settled = self.push(Expr::Settled { callee, arguments, result });
                    self.step(settled, Step::Parameter(place))
                }
                _ => UNKNOWN,
            };
            values.push(self.expr_as(Some(argument), expected));
        }
        self.list(&values)
    }

    /// Code that may not run.
    fn branch<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.bindings.len();
        let result = work(self);
        let now = self.now();
        for (_, binding) in &mut self.bindings[start..] {
            binding.until.get_or_insert(now);
        }
        result
    }
}
