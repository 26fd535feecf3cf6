//! The definitions of one name, arranged so that a call need not look at them all.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::View;
use super::members::{holds_members, last_part};
use crate::languages::Family;
use crate::resolve::shared::Shared;
use crate::{FileId, SymbolId};

/// By name, and then by who asks: the family, and whether it is product code.
pub(super) type Known = Shared<String, Arc<Shared<(Family, bool), Arc<Namesakes>>>>;

/// Those that other files can see. Each list is in order.
#[derive(Default)]
pub(super) struct Namesakes {
    all: Vec<SymbolId>,
    free: Vec<SymbolId>,
    types: Vec<SymbolId>,
    /// By the last name of what they are in.
    inside: FxHashMap<String, Vec<SymbolId>>,
    /// By the name of the type that they were added to from outside.
    added: FxHashMap<String, Vec<SymbolId>>,
    /// By qualified name and package: the parts of each type that may span files.
    parts: OnceLock<FxHashMap<Whole, Vec<SymbolId>>>,
}

type Whole = (String, Option<String>);

/// The definitions of a name that code at one place could mean.
pub(super) struct Named<'g, 's> {
    view: View<'g, 's>,
    /// A file sees all of its own.
    pub own: Vec<SymbolId>,
    visible: Arc<Namesakes>,
    /// Whether tests and constructors are left out, as for a call with no receiver.
    only_callable: bool,
}

/// The part of an ordered list that is in one file.
fn span(all: &[SymbolId], file: FileId) -> std::ops::Range<usize> {
    all.partition_point(|id| id.file < file)..all.partition_point(|id| id.file <= file)
}

pub(super) fn in_file(all: &[SymbolId], file: FileId) -> &[SymbolId] {
    &all[span(all, file)]
}

impl<'g, 's> View<'g, 's> {
    /// Product code never means a test's definition.
    pub(super) fn named(self, name: &str) -> Named<'g, 's> {
        let graph = self.graph;
        let is_product =
            graph.role(self.from.file) == baba_repo::Role::Source && !graph.is_test_code(self.from);
        let askers = self.memory().named.get(name, Arc::default);
        let visible = askers.get(&(self.family, is_product), || {
            let is_hidden =
                |id: SymbolId| graph.symbol(id).is_private || is_product && graph.is_test_code(id);
            let mut all = graph.named(name);
            all.retain(|id| graph.family(id.file) == self.family && !is_hidden(*id));
            Arc::new(self.arrange(all))
        });
        let own = graph.named_in(self.from.file, name);
        Named { view: self, own, visible, only_callable: false }
    }

    fn arrange(self, all: Vec<SymbolId>) -> Namesakes {
        let mut arranged = Namesakes::default();
        for &id in &all {
            let symbol = self.graph.symbol(id);
            arranged.free.extend(self.is_free(id).then_some(id));
            arranged.types.extend(holds_members(symbol.kind).then_some(id));
            if let Some(holder) = self.holder_name(id) {
                let is_added = symbol.owner.is_some();
                let table = if is_added { &mut arranged.added } else { &mut arranged.inside };
                table.entry(holder.to_owned()).or_default().push(id);
            }
        }
        Namesakes { all, ..arranged }
    }
}

impl<'g, 's> Named<'g, 's> {
    /// Without tests, and without constructors, for which the class stands.
    pub fn callable(mut self) -> Self {
        self.only_callable = true;
        self.own = self.own.iter().copied().filter(|id| self.admits(*id)).collect();
        self
    }

    fn admits(&self, id: SymbolId) -> bool {
        !self.only_callable || {
            let symbol = self.view.graph.symbol(id);
            !symbol.is_test && self.view.holder_name(id) != Some(&symbol.name)
        }
    }

    /// One of the visible lists, with those of this file that belong in it.
    fn with_own<'a>(
        &'a self,
        visible: &'a [SymbolId],
        belongs: impl Fn(SymbolId) -> bool + 'a,
    ) -> impl Iterator<Item = SymbolId> + 'a {
        let here = span(visible, self.view.from.file);
        let own = self.own.iter().filter(move |id| belongs(**id));
        let all = visible[..here.start].iter().chain(own).chain(&visible[here.end..]);
        all.copied().filter(|id| self.admits(*id))
    }

    pub fn all(&self) -> impl Iterator<Item = SymbolId> {
        self.with_own(&self.visible.all, |_| true)
    }

    pub fn is_empty(&self) -> bool {
        self.all().next().is_none()
    }

    pub fn in_file(&self, file: FileId) -> impl Iterator<Item = SymbolId> {
        let is_own = file == self.view.from.file;
        let all = if is_own { &self.own } else { in_file(&self.visible.all, file) };
        all.iter().copied().filter(|id| self.admits(*id))
    }

    /// Those that a name alone reaches.
    pub fn free(&self) -> impl Iterator<Item = SymbolId> {
        self.with_own(&self.visible.free, |id| self.view.is_free(id))
    }

    /// Types and modules.
    pub fn types(&self) -> impl Iterator<Item = SymbolId> {
        self.with_own(&self.visible.types, |id| holds_members(self.view.graph.symbol(id).kind))
    }

    fn held<'a>(&'a self, holder: &'a str, is_added: bool) -> impl Iterator<Item = SymbolId> + 'a {
        let table = if is_added { &self.visible.added } else { &self.visible.inside };
        self.with_own(table.get(holder).map_or(&[], Vec::as_slice), move |id| {
            self.view.graph.symbol(id).owner.is_some() == is_added
                && self.view.holder_name(id) == Some(holder)
        })
    }

    /// Those that were added from outside to a type of that name.
    pub fn added_to<'a>(&'a self, holder: &'a str) -> impl Iterator<Item = SymbolId> + 'a {
        self.held(holder, true)
    }

    /// Those that are written in anything of that name.
    pub fn inside<'a>(&'a self, holder: &'a str) -> impl Iterator<Item = SymbolId> + 'a {
        self.held(last_part(holder), false)
    }

    /// Those that are written in one of `parts`, which are ordered and all have that name.
    pub fn inside_of(&self, holder: &str, parts: &[SymbolId]) -> Vec<SymbolId> {
        let is_inside = |id: &SymbolId| {
            let symbol = self.view.graph.symbol(*id);
            let is_part = |parent| parts.binary_search(&id.file.symbol(parent)).is_ok();
            symbol.owner.is_none() && symbol.parent.is_some_and(is_part)
        };
        // Either list may be long: a namespace has many parts, and many a class a `Builder`.
        if self.visible.inside.get(last_part(holder)).map_or(0, Vec::len) <= parts.len() {
            return self.inside(holder).filter(is_inside).collect();
        }
        let files = parts.chunk_by(|a, b| a.file == b.file).map(|parts| parts[0].file);
        files.flat_map(|file| self.in_file(file)).filter(is_inside).collect()
    }

    /// Every part of the type or module that `part` belongs to.
    pub fn parts_of(&self, part: SymbolId) -> Vec<SymbolId> {
        let (view, graph) = (self.view, self.view.graph);
        let is_part =
            |id: &SymbolId| holds_members(graph.symbol(*id).kind) && view.are_one(*id, part);
        if !view.may_span_files(part) {
            return self.in_file(part.file).filter(is_part).collect();
        }
        let whole = |id| (graph.qualified_name(id), view.package(id.file).map(str::to_owned));
        let wholes = self.visible.parts.get_or_init(|| {
            let mut wholes = FxHashMap::<_, Vec<_>>::default();
            for &id in self.visible.types.iter().filter(|id| view.may_span_files(**id)) {
                wholes.entry(whole(id)).or_default().push(id);
            }
            wholes
        });
        let mut parts = wholes.get(&whole(part)).cloned().unwrap_or_default();
        parts.splice(span(&parts, view.from.file), self.own.iter().copied().filter(is_part));
        parts
    }

    /// How many types and modules other files can see, each part counted.
    pub fn visible_types(&self) -> usize {
        self.visible.types.len()
    }
}
