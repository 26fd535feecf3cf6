//! The edges of the whole tree at once, for a question that reaches much of it.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::Resolvers;
use crate::graph::cached;
use crate::index::Topic;
use crate::{Call, FileId, Graph, Link, SymbolId};

/// Past so many definitions, resolving every file once is cheaper than asking for each.
pub(crate) const MAX_ASKED_SINGLY: usize = 150;
/// Neighbours import the same things, so this many share what they work out.
const FILES_AT_A_TIME: usize = 48;

#[derive(Default)]
pub(super) struct Memory {
    pub by_callee: OnceLock<Vec<Call>>,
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

    /// Every call, guesses included, by callee. From now on [`Self::callers`] only looks them up.
    pub(crate) fn all_calls(&self) -> &[Call] {
        let resolve = || {
            let mut calls = self.resolve_all(|resolvers, file| resolvers.calls_in(file));
            calls.par_sort_by_key(|call| call.callee);
            calls
        };
        cached::<Vec<_>>(&self.memory.whole.by_callee, || self.derived(Topic::Calls, resolve))
    }

    /// As [`Self::callers`], from [`Self::all_calls`].
    pub(crate) fn all_calls_to(&self, callee: SymbolId) -> &[Call] {
        having(self.all_calls(), callee, |call| call.callee)
    }

    /// As [`Self::callees`], from [`Self::all_calls`].
    pub(crate) fn all_calls_from(&self, caller: SymbolId) -> &[Call] {
        let sorted = cached(&self.memory.whole.by_caller, || {
            let mut calls = self.all_calls().to_vec();
            calls.par_sort_by_key(|call| (call.caller, call.site));
            calls
        });
        having(sorted, caller, |call| call.caller)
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
