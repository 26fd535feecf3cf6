//! Making scopes and bindings.

use baba_syntax::Node;

use super::{Frame, Lowering};
use crate::extract::program::{
    Binding, Expr, ExprId, Origin, Scope, ScopeId, ScopeKind, Space, Step, UNKNOWN,
};

impl Lowering<'_> {
    pub(super) fn scope_mut(&mut self, id: ScopeId) -> &mut Scope {
        &mut self.program.scopes[id as usize]
    }

    /// `name` ties the scope to a symbol, if the query found one there.
    pub(super) fn open(&mut self, kind: ScopeKind, name: Option<Node<'_>>) -> ScopeId {
        let symbol = name.and_then(|name| self.places.symbols.get(&name.start_byte())).copied();
        self.program.scopes.push(Scope { symbol, ..Scope::new(kind, self.scope) });
        self.program.scopes.len() as ScopeId - 1
    }

    pub(super) fn inside<T>(&mut self, scope: ScopeId, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = work(self);
        self.scope = outer;
        result
    }

    pub(super) fn block<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.open(ScopeKind::Block, None);
        self.inside(scope, work)
    }

    /// Lowers a function's body, and tells what it returns and yields.
    pub(super) fn body(&mut self, result: ExprId, work: impl FnOnce(&mut Self)) -> Frame {
        let outer = std::mem::replace(&mut self.frame, Frame { result, ..Frame::default() });
        self.branch(work);
        std::mem::replace(&mut self.frame, outer)
    }

    pub(super) fn set_signature(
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
    pub(super) fn define_class(&mut self, class: ScopeId) -> ExprId {
        let definition = self.push(Expr::Define(class));
        let bound = self.step(definition, Step::Instance);
        self.scope_mut(class).this = self.push(Expr::Generic { bound });
        definition
    }

    /// The type of `self` in the class that the text is in.
    pub(super) fn self_type(&self) -> ExprId {
        self.class.map_or(UNKNOWN, |class| self.program.scope(class).this)
    }

    pub(super) fn declare_generic(&mut self, name: &str, space: Space) -> ExprId {
        let generic = self.push(Expr::Generic { bound: UNKNOWN });
        self.bind(name, space, generic, Origin::Item);
        generic
    }

    pub(super) fn add_bound(&mut self, generic: ExprId, added: ExprId) {
        if let Expr::Generic { bound } = self.program.expr(generic) {
            let bound = self.union(&[bound, added]);
            self.program.exprs[generic as usize] = Expr::Generic { bound };
        }
    }

    pub(super) fn extension(&mut self, owner: &str, target: ExprId) -> ScopeId {
        let (owner, scope) = (self.intern(owner), self.open(ScopeKind::Extension, None));
        self.scope_mut(scope).result = target;
        self.program.extensions.push((owner, scope));
        scope
    }

    pub(super) fn publish(&mut self, name: &str) {
        let name = self.intern(name);
        self.program.published.push(name);
    }

    pub(super) fn bind(&mut self, name: &str, space: Space, value: ExprId, origin: Origin) {
        self.bind_in(self.scope, name, space, value, origin);
    }

    pub(super) fn bind_in(
        &mut self,
        scope: ScopeId,
        name: &str,
        space: Space,
        value: ExprId,
        origin: Origin,
    ) {
        if let Some(trail) = &mut self.trail {
            trail.note_binding(self.text, name, (scope, space), value);
        }
        let name = self.intern(name);
        if origin != Origin::Narrowed {
            self.first_bindings.entry((scope, name)).or_insert(self.bindings.len());
        }
        let from = if origin == Origin::Item { 0 } else { self.now() };
        self.bindings.push((scope, Binding { name, space, origin, value, from, until: None }));
    }

    /// The nearest scope that has bound a name so far, and how it first did.
    pub(super) fn declaration(&self, name: &str) -> Option<(ScopeId, Binding)> {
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
