//! Chooses among the definitions of one name in several files.

use baba_repo::path;

use super::members::holds_members;
use super::{Found, View};
use crate::SymbolId;
use crate::languages::{Family, Language};

/// The nearest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    SameFile,
    NamedByImport,
    SamePackage,
    /// Its file or package is imported.
    Imported,
    Anywhere,
}

impl View<'_, '_> {
    /// Whether it may be one part of a partial, reopened or multiplatform definition.
    pub(super) fn may_span_files(self, id: SymbolId) -> bool {
        match self.family {
            Family::Ruby | Family::CSharp => true,
            // Kotlin declares a type once, and defines it again for each platform.
            Family::Jvm if self.graph.language(id.file) == Language::Kotlin => {
                self.graph.symbol(id).kind.is_type()
            }
            Family::C => self.graph.symbol(id).kind == crate::Kind::Module,
            _ => false,
        }
    }

    /// Whether two definitions are overloads, or parts of one partial, reopened or companion type.
    pub(super) fn are_one(self, a: SymbolId, b: SymbolId) -> bool {
        let names = |id| {
            self.graph.ancestry(id).filter(|id| id.index != 0).map(|id| &self.graph.symbol(id).name)
        };
        let spans_files = || self.may_span_files(a) && self.package(a.file) == self.package(b.file);
        a == b || (a.file == b.file || spans_files()) && names(a).eq(names(b))
    }

    /// `None` if it can't be meant.
    fn reach(self, name: &str, id: SymbolId) -> Option<Reach> {
        let (imports, ours, theirs) =
            (self.imports(), self.package(self.from.file), self.package(id.file));
        if id.file == self.from.file {
            return Some(Reach::SameFile);
        }
        if let Some(path) = imports.naming(name) {
            // `import java.util.List` rules out a `List` of ours.
            return self.has_path(id, path).then_some(Reach::NamedByImport);
        }
        // In the others, a file sees more than its imports show.
        let needs_import =
            matches!(self.graph.language(self.from.file), Language::Java | Language::Kotlin);
        match (ours, theirs) {
            (Some(ours), Some(theirs)) if ours == theirs => Some(Reach::SamePackage),
            _ if imports.has_file(id.file)
                || theirs.is_some_and(|package| imports.has_path(package)) =>
            {
                Some(Reach::Imported)
            }
            _ if imports.opens(self, id) => Some(Reach::Imported),
            (_, Some(_)) if needs_import => None,
            _ => Some(Reach::Anywhere),
        }
    }

    /// As [`Self::nearest`], for types and modules. One may have a part in every file.
    pub(super) fn nearest_type(self, name: &str) -> Found {
        let named = self.named(name);
        let is_type = |id: &SymbolId| holds_members(self.graph.symbol(*id).kind);
        let own: Vec<_> = named.own.iter().copied().filter(is_type).collect();
        if !own.is_empty() {
            return match self.nearest(name, own) {
                Found::These(parts) => Found::These(named.parts_of(parts[0])),
                found => found,
            };
        }
        let Some(first) = named.types().next() else { return Found::Nothing };
        let parts = named.parts_of(first);
        if parts.len() < named.visible_types() {
            return self.nearest(name, named.types().collect());
        }
        let is_meant = parts.iter().any(|part| self.reach(name, *part).is_some());
        if is_meant { Found::These(parts) } else { Found::Nothing }
    }

    /// Among equals, the one that shares most of its scopes' names with the caller wins, then most
    /// of its folders.
    pub(super) fn nearest(self, name: &str, all: Vec<SymbolId>) -> Found {
        let graph = self.graph;
        let scopes = |id: SymbolId| {
            let around = graph.ancestry(id).filter(|id| id.index != 0);
            let mut names: Vec<_> = around.map(|id| graph.symbol(id).name.as_str()).collect();
            names.reverse();
            names
        };
        let here = scopes(self.from);
        let rank = |id: SymbolId| {
            let mut theirs = scopes(id);
            theirs.pop();
            let is_in_scope = here.starts_with(&theirs);
            let folder = |id: SymbolId| path::parent(graph.path(id.file));
            let shared = path::shared_depth(folder(id), folder(self.from));
            let depth = if is_in_scope { theirs.len() + 1 } else { 0 };
            Some((self.reach(name, id)?, std::cmp::Reverse((depth, shared))))
        };
        let ranked: Vec<_> = all.iter().filter_map(|id| Some((rank(*id)?, *id))).collect();
        let Some((best, first)) = ranked.iter().min().copied() else { return Found::Nothing };
        if ranked.iter().any(|(rank, id)| *rank == best && !self.are_one(*id, first)) {
            return Found::Unknown;
        }
        Found::These(all.into_iter().filter(|id| self.are_one(*id, first)).collect())
    }
}
