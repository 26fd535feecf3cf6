//! The functions that a change adds although the repository has them.

use std::collections::BTreeSet;
use std::ops::Range;

use baba_repo::Role;
use baba_repo::git::Changed;
use rayon::prelude::*;

use super::shape::Shape;
use super::{are_variants, is_handwritten, shapes, shapes_in};
use crate::query::version::Side;
use crate::query::{Definition, family};
use crate::{Graph, Kind, Language};

/// Stricter than a search, since nobody asked.
const ALIKE: f64 = 0.9;
/// A function this like one that the change removes is that one, moved or renamed.
const MOVED: f64 = 0.6;

/// What a change does to the product's functions. Working it out needs no graph.
#[derive(Default)]
pub struct Additions {
    added: Vec<Function>,
    /// In the changed files, those that were there before too.
    kept: Vec<Function>,
    changed_files: BTreeSet<String>,
}

struct Function {
    definition: Definition,
    name: String,
    /// Of its name.
    range: Range<usize>,
    language: Language,
    shape: Shape,
}

#[derive(Debug)]
pub struct Duplicate {
    pub added: Definition,
    /// Of its name, in the new text.
    pub range: Range<usize>,
    pub existing: Definition,
    pub similarity: f64,
}

/// Those whose names the other side has too, and the rest.
fn functions(side: &Side<'_>, other: &Side<'_>) -> (Vec<Function>, Vec<Function>) {
    let function = |(index, shape): (u32, Shape)| {
        let (symbol, name) = (&side.symbols[index as usize], side.names[index as usize].clone());
        let lines = side.text.split_inclusive('\n').take(symbol.line.saturating_sub(1) as usize);
        let line = lines.map(str::len).sum::<usize>();
        let own = side.text[line..].lines().next().unwrap_or_default();
        let range = own.find(&symbol.name).map_or(0..0, |at| at..at + symbol.name.len());
        let file = side.path.to_owned();
        Function {
            definition: Definition { name, kind: symbol.kind, file, line: symbol.line },
            name: symbol.name.clone(),
            range: line + range.start..line + range.end,
            language: side.language,
            shape,
        }
    };
    let names: BTreeSet<_> = other.names.iter().collect();
    let all = shapes(&side.symbols, side.text, side.language, false).map(function);
    all.partition(|function| names.contains(&function.definition.name))
}

impl Additions {
    pub fn of(changes: &[Changed]) -> Self {
        let sort = |change: &Changed| {
            let role = Role::of(&change.path);
            (role == Role::Source).then_some(())?;
            let before = Side::of(&change.path, &change.before)?;
            let after = Side::of(&change.path, &change.after)?;
            let is_written = is_handwritten(&change.path, role, after.text);
            is_written.then(|| (functions(&after, &before), functions(&before, &after).1))
        };
        let changed_files = changes.iter().map(|change| change.path.clone()).collect();
        let (mut all, mut removed) = (Self { changed_files, ..Self::default() }, Vec::new());
        for ((kept, added), gone) in changes.par_iter().filter_map(sort).collect::<Vec<_>>() {
            all.kept.extend(kept);
            all.added.extend(added);
            removed.extend(gone);
        }
        let is_moved = |new: &Function| {
            removed.iter().any(|old| {
                old.definition.name == new.definition.name
                    || old.shape.likeness(&new.shape, MOVED).is_some()
            })
        };
        let (moved, added): (Vec<_>, _) = all.added.into_par_iter().partition(is_moved);
        all.kept.extend(moved);
        Self { added, ..all }
    }

    /// Whether there is nothing to look for in the graph.
    pub fn is_empty(&self) -> bool {
        self.added.is_empty()
    }

    pub fn duplicates(&self, graph: &Graph<'_>) -> Vec<Duplicate> {
        let is_wanted = |file: &crate::FileId| {
            !self.changed_files.contains(graph.path(*file))
                && self.added.iter().any(|new| new.language.row().family == graph.family(*file))
        };
        let files: Vec<_> = graph.files().filter(is_wanted).collect();
        let untouched: Vec<_> = files
            .into_par_iter()
            .flat_map_iter(|file| shapes_in(graph, file, false))
            .filter(|(_, old)| {
                self.added.iter().any(|new| new.shape.likeness(old, ALIKE).is_some())
            })
            .map(|(id, shape)| Function {
                definition: Definition::of(graph, id),
                name: graph.symbol(id).name.clone(),
                range: 0..0,
                language: graph.language(id.file),
                shape,
            })
            .collect();
        let duplicate = |new: &Function| {
            let alike = untouched.iter().chain(&self.kept).filter_map(|old| {
                let likeness = new.shape.likeness(&old.shape, ALIKE)?;
                (!is_excused(graph, new, old)).then_some((old, likeness))
            });
            let (old, similarity) = alike.min_by(|a, b| b.1.total_cmp(&a.1))?;
            let (added, existing) = (new.definition.clone(), old.definition.clone());
            Some(Duplicate { added, range: new.range.clone(), existing, similarity })
        };
        self.added.par_iter().filter_map(duplicate).collect()
    }
}

fn is_excused(graph: &Graph<'_>, new: &Function, old: &Function) -> bool {
    let (a, b) = (&new.definition, &old.definition);
    let is_override = || {
        let named = graph.named(&new.name).into_iter();
        let mut own =
            named.filter(|id| graph.path(id.file) == a.file && graph.qualified_name(*id) == a.name);
        own.any(|id| !family::overridden(graph, id).is_empty())
    };
    // The same method on another type most often serves an interface, which may be a library's.
    let are_methods = a.kind == Kind::Method && b.kind == Kind::Method;
    new.language.row().family != old.language.row().family
        || new.name == old.name && (are_methods || are_variants(&a.file, &b.file))
        || is_override()
}
