//! Making expressions.

use baba_syntax::{Node, node};

use super::{Lowering, parts};
use crate::extract::program::{Expr, ExprId, List, NameId, Space, Step, UNKNOWN};

/// More alternatives or arguments than this say nothing more about a type.
const MAX_LIST: usize = 24;

impl Lowering<'_> {
    pub(super) fn now(&self) -> ExprId {
        self.program.exprs.len() as ExprId
    }

    pub(super) fn push(&mut self, expr: Expr) -> ExprId {
        self.program.exprs.push(expr);
        self.now() - 1
    }

    pub(super) fn intern(&mut self, name: &str) -> NameId {
        if let Some(id) = self.names.get(name) {
            return *id;
        }
        let id = self.program.name_ends.len() as NameId;
        self.program.spelling.push_str(name);
        self.program.name_ends.push(self.program.spelling.len() as u32);
        self.names.insert(name.to_owned(), id);
        id
    }

    pub(super) fn list(&mut self, items: &[ExprId]) -> List {
        let (start, items) = (self.program.lists.len() as u32, &items[..items.len().min(MAX_LIST)]);
        self.program.lists.extend(items);
        List { start: if items.is_empty() { 0 } else { start }, length: items.len() as u32 }
    }

    /// If the query marked a call at this name, `callee` is what it calls.
    pub(super) fn at_site(&mut self, name: Node<'_>, callee: ExprId) -> ExprId {
        if let Some(site) = self.places.sites.get(&name.start_byte()) {
            self.facts.body.sites[*site as usize].callee = callee;
        }
        callee
    }

    pub(super) fn name(&mut self, name: &str, space: Space) -> ExprId {
        let scope = self.scope;
        self.naming(name, |name| Expr::Name { name, scope, space })
    }

    /// An expression that refers to something by `name`.
    pub(super) fn naming(&mut self, name: &str, make: impl FnOnce(NameId) -> Expr) -> ExprId {
        let expr = make(self.intern(name));
        let id = self.push(expr);
        if let Some(trail) = &mut self.trail {
            trail.note_use(self.text, name, id);
        }
        id
    }

    pub(super) fn name_at(&mut self, node: Node<'_>, space: Space) -> ExprId {
        let name = self.name(self.text(node), space);
        self.at_site(node, name)
    }

    pub(super) fn member(&mut self, of: ExprId, name: &str, space: Space) -> ExprId {
        self.naming(name, |name| Expr::Member { of, name, space })
    }

    pub(super) fn member_at(&mut self, of: ExprId, node: Option<Node<'_>>, space: Space) -> ExprId {
        let Some(node) = node else { return UNKNOWN };
        let member = self.member(of, self.text(node), space);
        self.at_site(node, member)
    }

    pub(super) fn step(&mut self, of: ExprId, step: Step) -> ExprId {
        if of == UNKNOWN { UNKNOWN } else { self.push(Expr::Step { of, step }) }
    }

    pub(super) fn nth(&mut self, of: ExprId, place: usize, step: fn(u8) -> Step) -> ExprId {
        u8::try_from(place).map_or(UNKNOWN, |place| self.step(of, step(place)))
    }

    pub(super) fn import(&mut self, specifier: &str) -> ExprId {
        let specifier = self.intern(specifier);
        self.push(Expr::Import(specifier))
    }

    pub(super) fn builtin(&mut self, name: &str, holds: &[ExprId]) -> ExprId {
        let (name, arguments) = (self.intern(name), self.list(holds));
        self.push(Expr::Builtin { name, arguments })
    }

    pub(super) fn apply(&mut self, of: ExprId, types: &[ExprId]) -> ExprId {
        if types.is_empty() {
            return of;
        }
        let arguments = self.list(types);
        self.push(Expr::Apply { of, arguments })
    }

    pub(super) fn tuple(&mut self, items: &[ExprId]) -> ExprId {
        let items = self.list(items);
        self.push(Expr::Tuple(items))
    }

    pub(super) fn union(&mut self, options: &[ExprId]) -> ExprId {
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

    pub(super) fn exprs(&mut self, node: Node<'_>) -> Vec<ExprId> {
        node::children(node).map(|child| self.expr(child)).collect()
    }

    pub(super) fn types(&mut self, list: Option<Node<'_>>) -> Vec<ExprId> {
        parts(list).map(|child| self.ty(child)).collect()
    }

    /// A literal collection. Its first few items stand for all.
    pub(super) fn collection(&mut self, name: &str, items: &[ExprId]) -> ExprId {
        let item = self.union(&items[..items.len().min(4)]);
        self.builtin(name, &[item])
    }
}
