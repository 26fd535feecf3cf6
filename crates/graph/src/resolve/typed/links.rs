//! From values to the graph's edges.

use std::sync::Arc;

use super::Resolver;
use super::aliases::{names_of, own_names};
use super::library::is_commonplace;
use super::names::LATE;
use super::value::{Place, Value};
use crate::extract::program::{Expr, ExprId, ScopeKind, Space, Step, TOP};
use crate::facts::Site;
use crate::languages::Family;
use crate::{Confidence, FileId, Kind, Link, SymbolId};

/// A name that more methods have says too little for a guess.
const MAX_GUESSES: usize = 8;
/// Nor are so many files read to count them.
const MAX_GUESSED_FILES: usize = 40;

fn links(mut targets: Vec<SymbolId>, confidence: Confidence) -> Vec<Link> {
    targets.sort_unstable();
    targets.dedup();
    targets.into_iter().map(|to| Link { to, confidence }).collect()
}

impl<'g> Resolver<'g> {
    pub(super) fn symbol_of(&self, scope: Place) -> Option<SymbolId> {
        Some(scope.file.symbol(self.scope(scope).symbol?))
    }

    /// The definitions that calling an expression calls.
    pub(super) fn callees(&mut self, file: FileId, callee: ExprId) -> Vec<SymbolId> {
        let (value, mut found) = (self.eval(file, callee), Vec::new());
        self.add_callees(&value, &mut found);
        found
    }

    fn add_callees(&mut self, value: &Value<'g>, found: &mut Vec<SymbolId>) {
        for option in value.options() {
            let before = found.len();
            match option {
                Value::Function(place, _) => found.extend(self.symbol_of(*place)),
                Value::Module(_) => {
                    let whole = self.as_function(option);
                    self.nested(|it| it.add_callees(&whole, found));
                }
                Value::Type(inner) => match &**inner {
                    Value::Generic(generic) => {
                        let bound = self.bound(*generic).type_of();
                        self.nested(|it| it.add_callees(&bound, found));
                    }
                    Value::Instance(place, _) => {
                        found.extend(self.symbol_of(*place));
                        for constructor in self.constructor(inner).unwrap_or_default().options() {
                            if let Value::Function(place, _) = constructor {
                                found.extend(self.symbol_of(*place));
                            }
                        }
                    }
                    _ => {}
                },
                _ => {}
            }
            // One of several may be meant. The signatures of one function are not several.
            if before > 0 && found.len() > before && found.first() != found.last() {
                self.infer();
            }
        }
    }

    pub fn targets(&mut self, file: FileId, site: &Site) -> Vec<Link> {
        let (graph, callee) = (self.graph, self.program(file).expr(site.callee));
        if let Expr::Macro(_) = callee {
            return self.macros(file, site);
        }
        let (mut found, confidence) = self.ask(file, |it| it.callees(file, site.callee));
        if found.is_empty()
            && let Expr::Member { of, .. } = callee
            && self.ask(file, |it| !it.eval(file, of).is_known()).0
        {
            return self.guesses(file, site);
        }
        found.retain(|id| {
            own_names(graph, *id).any(|name| name == site.name)
                || names_of(graph, *id).binary_search(&site.name).is_ok()
        });
        links(found, confidence)
    }

    /// The definitions of a name that can be reached by the name alone, unless they are many.
    fn namesakes(&self, file: FileId, site: &Site, kind: Kind) -> Vec<SymbolId> {
        let graph = self.graph;
        let all = graph.memory.typed.methods.get(&site.name, || {
            match graph.files_defining(&site.name).nth(MAX_GUESSED_FILES) {
                Some(_) => Arc::from([]),
                None => graph.named(&site.name).into(),
            }
        });
        let fits =
            |id: &SymbolId| graph.symbol(*id).kind == kind && graph.family(id.file) == self.family;
        let mut found: Vec<_> = all.iter().copied().filter(fits).collect();
        if !found.is_empty() && !graph.is_test_code(file.symbol(site.caller)) {
            found.retain(|id| !graph.is_test_code(*id));
        }
        found
    }

    fn guesses(&self, file: FileId, site: &Site) -> Vec<Link> {
        if is_commonplace(self.family, &site.name) {
            return Vec::new();
        }
        let found = self.namesakes(file, site, Kind::Method);
        if found.len() > MAX_GUESSES { Vec::new() } else { links(found, Confidence::Guess) }
    }

    /// Macros are in scope by the order of the text, so the nearest of that name is taken.
    fn macros(&self, file: FileId, site: &Site) -> Vec<Link> {
        let mut found = self.namesakes(file, site, Kind::Macro);
        let earlier = |id: &&SymbolId| id.file == file && self.graph.symbol(**id).line <= site.line;
        if let Some(own) = found.iter().rfind(earlier) {
            return links(vec![*own], Confidence::Exact);
        }
        let is_ours = |id: &SymbolId| self.crate_root(id.file) == self.crate_root(file);
        if found.iter().any(is_ours) {
            found.retain(is_ours);
        }
        found.truncate(MAX_GUESSES);
        let is_alone = found.iter().all(|id| Some(id.file) == found.first().map(|it| it.file));
        links(found, if is_alone { Confidence::Likely } else { Confidence::Guess })
    }

    /// The named types among some values.
    fn types_in(&mut self, file: FileId, exprs: &[ExprId]) -> Vec<Link> {
        let mut all = Vec::new();
        for id in exprs {
            let (value, confidence) = self.ask(file, |it| it.eval(file, *id));
            for option in value.options() {
                if let Value::Instance(place, _) = option {
                    all.extend(self.symbol_of(*place).map(|to| Link { to, confidence }));
                }
            }
        }
        all
    }

    fn bases_in(&mut self, scope: Place) -> Vec<Link> {
        self.types_in(scope.file, self.program(scope.file).list(self.scope(scope).inputs))
    }

    fn scope_of(&self, id: SymbolId) -> Option<Place> {
        let index =
            self.program(id.file).scopes.iter().rposition(|it| it.symbol == Some(id.index))?;
        Some(Place { file: id.file, index: index as u32 })
    }

    pub fn bases(&mut self, of: SymbolId) -> Vec<Link> {
        let Some(own) = self.scope_of(of).filter(|it| self.scope(*it).kind == ScopeKind::Type)
        else {
            return Vec::new();
        };
        let (impls, _) = self.ask(of.file, |it| {
            let instance = it.step(&it.definition(own), Step::Instance);
            it.extensions_of(&instance, Self::is_trait_impl)
        });
        let mut all: Vec<Link> = Vec::new();
        for scope in [own].into_iter().chain(impls.into_iter().map(|(scope, _)| scope)) {
            for base in self.bases_in(scope) {
                if base.to != of && all.iter().all(|had| had.to != base.to) {
                    all.push(base);
                }
            }
        }
        all
    }

    /// Each base that a file's types and `impl`s name, with the type that has it.
    pub fn derivations(&mut self, file: FileId) -> Vec<(SymbolId, Link)> {
        let mut all = Vec::new();
        for (index, scope) in (0..).zip(&self.program(file).scopes) {
            let place = Place { file, index };
            if !matches!(scope.kind, ScopeKind::Type | ScopeKind::Extension) {
                continue;
            }
            for base in self.bases_in(place) {
                all.extend(self.symbol_of(place).map(|to| (base.to, Link { to, ..base })));
                all.extend(
                    self.types_in(file, &[scope.result]).into_iter().map(|it| (base.to, it)),
                );
            }
        }
        all.retain(|(base, link)| link.to != *base);
        all
    }

    pub fn imports(&mut self, file: FileId) -> Vec<Link> {
        let (program, mut files) = (self.program(file), Vec::new());
        let mut paths: Vec<_> = (0..)
            .zip(&program.exprs)
            .filter(|(_, it)| matches!(it, Expr::Import(_)))
            .map(|(id, _)| id)
            .collect();
        // `from a import b` may name a module, and a `use` names the file that defines its item.
        for index in (0..program.scopes.len() as u32).filter(|_| self.family != Family::Script) {
            for binding in program.bindings_in(index) {
                let is_import = match program.expr(program.root(binding.value)) {
                    Expr::Import(_) => true,
                    Expr::Name { .. } => {
                        self.family == Family::Rust
                            && binding.from == 0
                            && program.name(binding.name) != "Self"
                    }
                    _ => false,
                };
                paths.extend(Some(binding.value).filter(|_| is_import));
            }
        }
        for path in paths {
            for option in self.ask(file, |it| it.eval(file, path)).0.options() {
                files.extend(self.files_of(option));
                let defined = self.defined_at(option).filter(|_| self.family == Family::Rust);
                files.extend(defined.map(|place| place.file));
            }
        }
        links(
            files.into_iter().filter(|it| *it != file).map(FileId::module).collect(),
            Confidence::Exact,
        )
    }

    fn defined_at(&self, value: &Value<'g>) -> Option<Place> {
        match value {
            Value::Function(place, _) | Value::Module(place) => Some(*place),
            Value::Type(inner) if let Value::Instance(place, _) = **inner => Some(place),
            _ => None,
        }
    }

    pub fn lookup(&mut self, from: SymbolId, path: &'g str) -> Option<Link> {
        let scope = self.graph.ancestry(from).find_map(|id| self.scope_of(id));
        let scope = scope.unwrap_or(Place { file: from.file, index: TOP });
        let names: Vec<_> = path.split(['.', ':']).filter(|name| !name.is_empty()).collect();
        // Without a place in the text, any block of the symbol may hold the first name.
        let program = self.program(from.file);
        let is_inside = |id: &u32| program.outwards(*id).any(|outer| outer == scope.index);
        let mut blocks = (scope.index..program.scopes.len() as u32).filter(is_inside);
        let first = *names.first()?;
        let holder =
            blocks.find(|id| scope.index != TOP && !program.bindings(*id, first).is_empty());
        let starts = [Some(scope), holder.map(|index| scope.with(index))].into_iter().flatten();
        let mut ways =
            starts.flat_map(|start| [Space::Value, Space::Type].map(|space| (start, space)));
        ways.find_map(|(start, space)| {
            let (value, confidence) = self.ask(from.file, |it| {
                let mut value = it.name(start, first, space, LATE);
                for (place, name) in names.iter().enumerate().skip(1) {
                    let space = if place + 1 == names.len() { Space::Value } else { space };
                    value = it.member(&value, name, space).unwrap_or_default();
                }
                value
            });
            let to = value.options().iter().find_map(|it| self.symbol_of(self.defined_at(it)?))?;
            Some(Link { to, confidence })
        })
    }
}
