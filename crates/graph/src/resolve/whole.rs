//! The edges of the whole tree at once, for a question that reaches much of it.

use std::sync::OnceLock;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Resolvers;
use crate::graph::cached;
use crate::index::Topic;
use crate::{Call, FileId, Graph, Link, SymbolId};

/// Past so many definitions, resolving every file once is cheaper than asking for each.
const MAX_ASKED_SINGLY: usize = 150;
/// Neighbours import the same things, so this many share what they work out.
const FILES_AT_A_TIME: usize = 48;

/// Guesses are included.
#[derive(Serialize, Deserialize)]
struct Edges {
    /// By callee.
    calls: Vec<Call>,
    /// Each base with a type that has it, sorted.
    subtypes: Vec<(SymbolId, Link)>,
}

/// What one query has asked about single definitions.
#[derive(Clone, Copy, Default)]
pub(crate) struct Questions {
    definitions: usize,
    /// That had to be looked into.
    files: usize,
}

impl Questions {
    /// Counts one more, and resolves the whole tree once that is cheaper. Not in parallel work.
    pub fn count(&mut self, graph: &Graph<'_>, about: SymbolId) {
        if graph.is_resolved_whole() {
            return;
        }
        self.definitions += 1;
        self.files += graph.files_using(&graph.symbol(about).name).len();
        let is_narrow = self.files <= graph.files().len().max(MAX_ASKED_SINGLY);
        if self.definitions > MAX_ASKED_SINGLY || !is_narrow {
            graph.edges();
        }
    }
}

#[derive(Default)]
pub(super) struct Memory {
    edges: OnceLock<Edges>,
    by_caller: OnceLock<Vec<Call>>,
    /// Each imported file with an importer, sorted.
    importers: OnceLock<Vec<(FileId, Link)>>,
}

/// The part of a list, sorted by `key`, that has this one.
fn having<T, K: Ord>(sorted: &[T], wanted: K, key: impl Fn(&T) -> K) -> &[T] {
    let rest = &sorted[sorted.partition_point(|item| key(item) < wanted)..];
    &rest[..rest.partition_point(|item| key(item) == wanted)]
}

impl Graph<'_> {
    /// What `ask` gives for each file, in order.
    pub(crate) fn resolve_all<T: Send>(
        &self,
        ask: impl Fn(&mut Resolvers<'_>, FileId) -> Vec<T> + Sync,
    ) -> Vec<T> {
        let files: Vec<_> = self.files().collect();
        let some = |files: &[FileId]| {
            let mut resolvers = Resolvers::new(self);
            files.iter().flat_map(|file| ask(&mut resolvers, *file)).collect::<Vec<_>>()
        };
        files.par_chunks(FILES_AT_A_TIME).with_max_len(1).flat_map_iter(some).collect()
    }

    /// From now on, [`Self::callers`] and [`Self::subtypes`] only look their answers up.
    fn edges(&self) -> &Edges {
        let resolve = || {
            let by_file =
                self.resolve_all(|it, file| vec![(it.calls_in(file), it.derivations(file))]);
            let (calls, subtypes): (Vec<_>, Vec<_>) = by_file.into_iter().unzip();
            let (mut calls, mut subtypes) = (calls.concat(), subtypes.concat());
            calls.par_sort_by_key(|call| call.callee);
            subtypes.sort_unstable();
            Edges { calls, subtypes }
        };
        cached(&self.memory.whole.edges, || self.derived(Topic::Edges, resolve))
    }

    pub(crate) fn is_resolved_whole(&self) -> bool {
        self.memory.whole.edges.get().is_some()
    }

    pub(super) fn all_calls_to(&self, callee: SymbolId) -> &[Call] {
        having(&self.edges().calls, callee, |call| call.callee)
    }

    /// As [`Self::callees`], from the edges of the whole tree.
    pub(crate) fn all_calls_from(&self, caller: SymbolId) -> &[Call] {
        let sorted = cached(&self.memory.whole.by_caller, || {
            let mut calls = self.edges().calls.clone();
            calls.par_sort_by_key(|call| (call.caller, call.site));
            calls
        });
        having(sorted, caller, |call| call.caller)
    }

    pub(super) fn all_subtypes_of(&self, base: SymbolId) -> impl Iterator<Item = Link> {
        having(&self.edges().subtypes, base, |(base, _)| *base).iter().map(|(_, link)| *link)
    }

    /// Outside parallel work, so that [`Self::importers`] resolves the imports only once.
    pub(crate) fn all_imports(&self) -> &[(FileId, Link)] {
        let resolve = || {
            let mut all = self.resolve_all(|resolvers, file| {
                let reversed = |link: Link| (link.to.file, Link { to: file.module(), ..link });
                resolvers.imports(file).into_iter().map(reversed).collect()
            });
            all.sort_unstable();
            all
        };
        cached::<Vec<_>>(&self.memory.whole.importers, || self.derived(Topic::Imports, resolve))
    }

    /// The files that import this one, each as its own symbol.
    pub(crate) fn importers(&self, file: FileId) -> impl Iterator<Item = Link> {
        having(self.all_imports(), file, |(imported, _)| *imported).iter().map(|(_, link)| *link)
    }
}
