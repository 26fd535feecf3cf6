//! Puts the bindings in order for searching, and notes which of them give something a new name.

use rustc_hash::FxHashSet;

use super::Lowering;
use crate::extract::program::{
    DEFAULT, Expr, ExprId, GLOB, List, NameId, Origin, Rename, ScopeKind, Space, Step,
};
use crate::languages::Family;

/// How far into an expression its names are looked for.
const MAX_WRAPPERS: usize = 12;

impl Lowering<'_> {
    /// The names under which the definitions that `value` may be are known. With
    /// `is_type`, an instance stands for its type.
    fn last_names(&mut self, value: ExprId, family: Family, mut is_type: bool) -> Vec<NameId> {
        let (mut names, mut open) = (Vec::new(), vec![value]);
        for _ in 0..MAX_WRAPPERS {
            let Some(next) = open.pop() else { break };
            match self.program.expr(next) {
                Expr::Name { name, .. } | Expr::Member { name, .. } => names.push(name),
                Expr::Apply { of, .. } | Expr::Step { of, step: Step::Assumed } => open.push(of),
                Expr::Step { of, step: Step::Instance } if is_type => open.push(of),
                Expr::Generic { bound: of } | Expr::Step { of, step: Step::TypeOf } => {
                    is_type = true;
                    open.push(of);
                }
                Expr::Union(options) => open.extend(self.program.list(options)),
                Expr::Import(_) if family == Family::Script => names.push(self.intern(DEFAULT)),
                Expr::Define(scope) => {
                    if let Some(symbol) = self.program.scope(scope).symbol {
                        let name = self.facts.symbols[symbol as usize].name.clone();
                        names.push(self.intern(&name));
                    }
                }
                _ => {}
            }
        }
        names
    }

    /// Notes that the definition which `value` names may be reached by calling `to`.
    pub(super) fn rename(&mut self, value: ExprId, to: NameId, family: Family) {
        for from in self.last_names(value, family, false).into_iter().filter(|from| *from != to) {
            self.program.renames.push(Rename { from, to, value });
        }
    }

    fn note_renames(&mut self, family: Family) {
        let called = self.facts.body.sites.iter().filter_map(|site| self.names.get(&site.name));
        let called: FxHashSet<NameId> = called.copied().collect();
        for index in 0..self.bindings.len() {
            let (scope, binding) = self.bindings[index];
            let kind = self.program.scope(scope).kind;
            let is_local = matches!(kind, ScopeKind::Block | ScopeKind::Function);
            let is_callable = matches!(binding.space, Space::Value | Space::Type)
                && binding.origin != Origin::Narrowed
                && self.program.name(binding.name) != GLOB;
            if is_callable && (!is_local || called.contains(&binding.name)) {
                self.rename(binding.value, binding.name, family);
            }
        }
        // A class stands for the constructor that it inherits.
        for id in 0..self.program.scopes.len() as u32 {
            let scope = self.program.scope(id).clone();
            if !matches!(scope.kind, ScopeKind::Type | ScopeKind::Extension) {
                continue;
            }
            for base in self.program.list(scope.inputs).to_vec() {
                let name =
                    scope.symbol.map(|index| self.facts.symbols[index as usize].name.clone());
                let to = self.intern(&name.unwrap_or_default());
                let class = self.push(Expr::Define(id));
                for from in self.last_names(base, family, true) {
                    self.program.renames.push(Rename { from, to, value: class });
                }
            }
        }
    }

    pub(super) fn finish(mut self, family: Family) {
        self.note_renames(family);
        let Self { mut program, mut bindings, facts, .. } = self;
        bindings.sort_by(|(ours, a), (theirs, b)| {
            let by_name = || program.name(a.name).cmp(program.name(b.name));
            ours.cmp(theirs).then_with(by_name).then(a.from.cmp(&b.from))
        });
        for run in bindings.chunk_by(|a, b| a.0 == b.0) {
            let list = List { start: program.bindings.len() as u32, length: run.len() as u32 };
            program.scopes[run[0].0 as usize].bindings = list;
            program.bindings.extend(run.iter().map(|(_, binding)| *binding));
        }
        facts.body.program = program;
    }
}
