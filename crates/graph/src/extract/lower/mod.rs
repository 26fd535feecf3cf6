//! From a syntax tree to a [`Program`]. This file has the tools, and each language has its rules.

mod finish;
mod go;
mod python;
mod rust;
mod script;

use baba_syntax::{Node, Tree, node};
use rustc_hash::FxHashMap;

use super::program::{
    Binding, Expr, ExprId, List, NameId, Origin, Program, Scope, ScopeId, ScopeKind, Space, Step,
    TOP, UNKNOWN,
};
use crate::facts::Facts;
use crate::languages::Family;

/// Code nested deeper than this is not lowered, so its calls stay unresolved.
const MAX_DEPTH: u32 = 150;
/// More alternatives or arguments than this say nothing more about a type.
const MAX_LIST: usize = 24;

/// What the query found, by the byte at which each name starts.
#[derive(Default)]
pub(super) struct Places {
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
}

/// Adds the program to `facts`, if the language is one that has its types followed.
pub(super) fn lower(
    (file, family): (&str, Family),
    text: &str,
    tree: &Tree,
    places: &Places,
    facts: &mut Facts,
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
    node.into_iter().flat_map(node::children)
}

/// Whether one of the first few children is this keyword.
fn has_keyword(node: Node<'_>, keyword: &str) -> bool {
    (0..4).map_while(|index| node.child(index)).any(|child| child.kind() == keyword)
}

/// Walking the tree.
impl<'a> Lowering<'a> {
    fn text(&self, node: Node<'_>) -> &'a str {
        node::text(node, self.text)
    }

    fn text_of(&self, node: Node<'_>, name: &str) -> &'a str {
        field(node, name).map_or("", |child| self.text(child))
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
        node.into().map_or(UNKNOWN, |node| self.deeper(|cx| (cx.rules.expr)(cx, node)))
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
        node.into().map_or(UNKNOWN, |node| self.deeper(|cx| (cx.rules.ty)(cx, node)))
    }

    /// A value of the type that a node spells.
    fn typed<'t>(&mut self, node: impl Into<Option<Node<'t>>>) -> ExprId {
        let ty = self.ty(node);
        self.step(ty, Step::Instance)
    }

    fn pattern<'t>(&mut self, node: impl Into<Option<Node<'t>>>, value: ExprId, origin: Origin) {
        if let Some(node) = node.into() {
            self.deeper(|cx| (cx.rules.pattern)(cx, node, value, origin));
        }
    }

    /// Looks inside a node whose own value does not matter.
    fn walk(&mut self, node: Node<'_>) -> ExprId {
        if node.named_child_count() > 0 {
            for child in node::children(node).filter(|child| child.child_count() > 0) {
                self.expr(child);
            }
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

/// Making expressions.
impl Lowering<'_> {
    fn now(&self) -> ExprId {
        self.program.exprs.len() as ExprId
    }

    fn push(&mut self, expr: Expr) -> ExprId {
        self.program.exprs.push(expr);
        self.now() - 1
    }

    fn intern(&mut self, name: &str) -> NameId {
        if let Some(id) = self.names.get(name) {
            return *id;
        }
        let id = self.program.name_ends.len() as NameId;
        self.program.spelling.push_str(name);
        self.program.name_ends.push(self.program.spelling.len() as u32);
        self.names.insert(name.to_owned(), id);
        id
    }

    fn list(&mut self, items: &[ExprId]) -> List {
        let (start, items) = (self.program.lists.len() as u32, &items[..items.len().min(MAX_LIST)]);
        self.program.lists.extend(items);
        List { start: if items.is_empty() { 0 } else { start }, length: items.len() as u32 }
    }

    /// If the query marked a call at this name, `callee` is what it calls.
    fn at_site(&mut self, name: Node<'_>, callee: ExprId) -> ExprId {
        if let Some(site) = self.places.sites.get(&name.start_byte()) {
            self.facts.body.sites[*site as usize].callee = callee;
        }
        callee
    }

    fn name(&mut self, name: &str, space: Space) -> ExprId {
        let name = self.intern(name);
        self.push(Expr::Name { name, scope: self.scope, space })
    }

    fn name_at(&mut self, node: Node<'_>, space: Space) -> ExprId {
        let name = self.name(self.text(node), space);
        self.at_site(node, name)
    }

    fn member(&mut self, of: ExprId, name: &str, space: Space) -> ExprId {
        let name = self.intern(name);
        self.push(Expr::Member { of, name, space })
    }

    fn member_at(&mut self, of: ExprId, node: Option<Node<'_>>, space: Space) -> ExprId {
        let Some(node) = node else { return UNKNOWN };
        let member = self.member(of, self.text(node), space);
        self.at_site(node, member)
    }

    fn step(&mut self, of: ExprId, step: Step) -> ExprId {
        if of == UNKNOWN { UNKNOWN } else { self.push(Expr::Step { of, step }) }
    }

    fn nth(&mut self, of: ExprId, place: usize, step: fn(u8) -> Step) -> ExprId {
        u8::try_from(place).map_or(UNKNOWN, |place| self.step(of, step(place)))
    }

    fn import(&mut self, specifier: &str) -> ExprId {
        let specifier = self.intern(specifier);
        self.push(Expr::Import(specifier))
    }

    fn builtin(&mut self, name: &str, holds: &[ExprId]) -> ExprId {
        let (name, arguments) = (self.intern(name), self.list(holds));
        self.push(Expr::Builtin { name, arguments })
    }

    fn apply(&mut self, of: ExprId, types: &[ExprId]) -> ExprId {
        if types.is_empty() {
            return of;
        }
        let arguments = self.list(types);
        self.push(Expr::Apply { of, arguments })
    }

    fn tuple(&mut self, items: &[ExprId]) -> ExprId {
        let items = self.list(items);
        self.push(Expr::Tuple(items))
    }

    fn union(&mut self, options: &[ExprId]) -> ExprId {
        let known: Vec<_> = options.iter().copied().filter(|id| *id != UNKNOWN).collect();
        match known[..] {
            [] => UNKNOWN,
            [only] => only,
            _ => {
                let options = self.list(&known);
                self.push(Expr::Union(options))
            }
        }
    }

    fn exprs(&mut self, node: Node<'_>) -> Vec<ExprId> {
        node::children(node).map(|child| self.expr(child)).collect()
    }

    fn types(&mut self, list: Option<Node<'_>>) -> Vec<ExprId> {
        parts(list).map(|child| self.ty(child)).collect()
    }

    /// A literal collection. Its first few items stand for all.
    fn collection(&mut self, name: &str, items: &[ExprId]) -> ExprId {
        let item = self.union(&items[..items.len().min(4)]);
        self.builtin(name, &[item])
    }
}

/// Scopes and bindings.
impl Lowering<'_> {
    fn scope_mut(&mut self, id: ScopeId) -> &mut Scope {
        &mut self.program.scopes[id as usize]
    }

    /// `name` ties the scope to a symbol, if the query found one there.
    fn open(&mut self, kind: ScopeKind, name: Option<Node<'_>>) -> ScopeId {
        let symbol = name.and_then(|name| self.places.symbols.get(&name.start_byte())).copied();
        self.program.scopes.push(Scope { symbol, ..Scope::new(kind, self.scope) });
        self.program.scopes.len() as ScopeId - 1
    }

    fn inside<T>(&mut self, scope: ScopeId, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = work(self);
        self.scope = outer;
        result
    }

    fn block<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.open(ScopeKind::Block, None);
        self.inside(scope, work)
    }

    /// Lowers a function's body, and tells what it returns and yields.
    fn body(&mut self, result: ExprId, work: impl FnOnce(&mut Self)) -> Frame {
        let outer = std::mem::replace(&mut self.frame, Frame { result, ..Frame::default() });
        self.branch(work);
        std::mem::replace(&mut self.frame, outer)
    }

    fn set_signature(
        &mut self,
        id: ScopeId,
        generics: &[ExprId],
        inputs: &[ExprId],
        result: ExprId,
    ) {
        let (generics, inputs) = (self.list(generics), self.list(inputs));
        let scope = self.scope_mut(id);
        (scope.generics, scope.inputs, scope.result) = (generics, inputs, result);
    }

    /// Gives a type its `self`, and returns the type.
    fn define_class(&mut self, class: ScopeId) -> ExprId {
        let definition = self.push(Expr::Define(class));
        let bound = self.step(definition, Step::Instance);
        self.scope_mut(class).this = self.push(Expr::Generic { bound });
        definition
    }

    /// The type of `self` in the class that the text is in.
    fn self_type(&self) -> ExprId {
        self.class.map_or(UNKNOWN, |class| self.program.scope(class).this)
    }

    fn declare_generic(&mut self, name: &str, space: Space) -> ExprId {
        let generic = self.push(Expr::Generic { bound: UNKNOWN });
        self.bind(name, space, generic, Origin::Item);
        generic
    }

    fn add_bound(&mut self, generic: ExprId, added: ExprId) {
        if let Expr::Generic { bound } = self.program.expr(generic) {
            let bound = self.union(&[bound, added]);
            self.program.exprs[generic as usize] = Expr::Generic { bound };
        }
    }

    fn extension(&mut self, owner: &str, target: ExprId) -> ScopeId {
        let (owner, scope) = (self.intern(owner), self.open(ScopeKind::Extension, None));
        self.scope_mut(scope).result = target;
        self.program.extensions.push((owner, scope));
        scope
    }

    fn publish(&mut self, name: &str) {
        let name = self.intern(name);
        self.program.published.push(name);
    }

    fn bind(&mut self, name: &str, space: Space, value: ExprId, origin: Origin) {
        self.bind_in(self.scope, name, space, value, origin);
    }

    fn bind_in(&mut self, scope: ScopeId, name: &str, space: Space, value: ExprId, origin: Origin) {
        let name = self.intern(name);
        if origin != Origin::Narrowed {
            self.first_bindings.entry((scope, name)).or_insert(self.bindings.len());
        }
        let from = if origin == Origin::Item { 0 } else { self.now() };
        self.bindings.push((scope, Binding { name, space, origin, value, from, until: None }));
    }

    /// The nearest scope that has bound a name so far, and how it first did.
    fn declaration(&self, name: &str) -> Option<(ScopeId, Binding)> {
        let name = *self.names.get(name)?;
        let is_lexical = |id: &ScopeId| {
            !matches!(self.program.scope(*id).kind, ScopeKind::Type | ScopeKind::Extension)
        };
        let mut scopes = self.program.outwards(self.scope).filter(is_lexical);
        scopes
            .find_map(|scope| self.first_bindings.get(&(scope, name)))
            .map(|at| self.bindings[*at])
    }
}
