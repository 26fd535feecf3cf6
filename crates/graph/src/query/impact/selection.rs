//! The tests among what a change reaches.

use std::collections::{BTreeMap, BTreeSet};

use baba_repo::{Role, path};

use super::reach::Reach;
use crate::query::is_fact;
use crate::{FileId, Graph, SymbolId};

#[derive(Debug, Default)]
pub(super) struct Chosen {
    pub tests: BTreeSet<SymbolId>,
    /// They are all that the file has.
    pub is_whole: bool,
}

pub(super) type Selection = BTreeMap<FileId, Chosen>;

/// An example's tests need its own set-up, so they count only when it is what was edited.
fn is_the_projects(file: &str, edited: &BTreeSet<&str>) -> bool {
    path::ancestors(path::parent(file)).all(|dir| match Role::of_dir(dir) {
        Role::Example => edited.iter().any(|other| path::strip(other, dir).is_some()),
        role => role != Role::Vendored,
    })
}

pub(super) fn select(
    graph: &Graph<'_>,
    reach: &Reach<'_, '_>,
    edited: &BTreeSet<&str>,
) -> Selection {
    let tests = |scope| graph.subtree(scope).filter(|id| graph.symbol(*id).is_test);
    let mut scopes = BTreeSet::new();
    for &id in reach.found.keys().filter(|id| graph.is_test_code(**id)) {
        let is_within = |scope: &SymbolId| tests(*scope).next().is_some();
        let is_called = || graph.callers(id).iter().any(|call| is_fact(call.confidence));
        if graph.symbol(id).is_test || is_within(&id) {
            scopes.insert(id);
        } else if path::name(graph.path(id.file)) == "conftest.py" {
            let folder = graph.path(id.file).trim_end_matches("conftest.py");
            scopes.extend(graph.files_from(folder).map(FileId::module));
        } else if !is_called() {
            // The runner calls it, as a fixture or a set-up, for the tests around it.
            scopes.extend(graph.ancestry(id).find(is_within));
        }
    }
    let mut selection = Selection::new();
    for scope in scopes.into_iter().filter(|id| is_the_projects(graph.path(id.file), edited)) {
        selection.entry(scope.file).or_default().tests.extend(tests(scope));
    }
    selection.retain(|_, chosen| !chosen.tests.is_empty());
    for (file, chosen) in &mut selection {
        chosen.is_whole = chosen.tests.len() == tests(file.module()).count();
    }
    selection
}
