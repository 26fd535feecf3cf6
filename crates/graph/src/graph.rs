//! The files and symbols of a repository as it is now. `resolve` adds the edges.

use std::ops::Range;
use std::sync::OnceLock;

use baba_repo::{Role, Snapshot};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::facts::{self, Body, Facts, Kind, Symbol};
use crate::index::{self, Entry, Index, Options, Part};
use crate::languages::{Family, Language};
use crate::names::Names;
use crate::resolve::Memory;
use crate::{FileId, Route, SymbolId};

/// It may be shared between threads. A file's facts are decoded when they are first needed.
pub struct Graph<'s> {
    pub(crate) snapshot: &'s Snapshot,
    pub(crate) index: Index,
    files: Vec<File>,
    pub(crate) names: Names,
    pub(crate) memory: Memory,
    pub(crate) routes: OnceLock<Vec<Route>>,
}

struct File {
    language: Language,
    role: Role,
    symbols: OnceLock<Vec<Symbol>>,
    body: OnceLock<Body>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub files: usize,
    /// Definitions; the files themselves are not counted.
    pub symbols: usize,
    /// Call sites, resolved or not.
    pub calls: usize,
}

impl<'s> Graph<'s> {
    /// Parses the files that the stored index lacks or has in another version, and stores it again.
    pub fn open(snapshot: &'s Snapshot, options: Options<'_>) -> Self {
        Self::of(snapshot, Index::open(snapshot, options))
    }

    pub(crate) fn of(snapshot: &'s Snapshot, index: Index) -> Self {
        let file = |packed: &index::Packed| File {
            language: Language::of_file(&packed.entry.path).unwrap_or(Language::Bash),
            role: snapshot.get(&packed.entry.path).map_or(Role::Source, |file| file.role),
            symbols: OnceLock::new(),
            body: OnceLock::new(),
        };
        let files: Vec<_> = index.files.iter().map(file).collect();
        let (names, memory) = (Names::new(files.len()), Memory::new(files.len()));
        Self { snapshot, index, files, names, memory, routes: OnceLock::new() }
    }

    pub fn snapshot(&self) -> &'s Snapshot {
        self.snapshot
    }

    pub fn counts(&self) -> Counts {
        let entries = || self.index.files.iter().map(|packed| &packed.entry);
        Counts {
            files: entries().filter(|entry| entry.skipped.is_none()).count(),
            symbols: entries().map(|entry| entry.symbols.saturating_sub(1) as usize).sum(),
            calls: entries().map(|entry| entry.calls as usize).sum(),
        }
    }

    /// How many files had to be parsed on opening.
    pub fn parsed(&self) -> usize {
        self.index.parsed
    }

    /// The source files that could not be indexed, and why.
    pub fn skipped(&self) -> impl Iterator<Item = (&str, &str)> {
        self.index
            .files
            .iter()
            .filter_map(|packed| Some((&*packed.entry.path, packed.entry.skipped.as_deref()?)))
    }

    /// Why the index could not be stored, so that the next query will be as slow.
    pub fn unsaved(&self) -> Option<&str> {
        self.index.unsaved.as_deref()
    }

    pub fn files(&self) -> impl ExactSizeIterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    pub fn file(&self, path: &str) -> Option<FileId> {
        self.index.position(path).map(|place| FileId(place as u32))
    }

    /// The files whose paths start with `prefix`.
    pub fn files_from(&self, prefix: &str) -> impl Iterator<Item = FileId> + use<> {
        self.span_of(prefix).map(FileId)
    }

    pub(crate) fn span_of(&self, prefix: &str) -> Range<u32> {
        let first = self.index.files.partition_point(|packed| packed.entry.path.as_str() < prefix);
        let rest = &self.index.files[first..];
        let is_inside = |packed: &index::Packed| packed.entry.path.starts_with(prefix);
        // Most prefixes that an import is tried under have no file at all.
        let count =
            if rest.first().is_some_and(is_inside) { rest.partition_point(is_inside) } else { 0 };
        first as u32..(first + count) as u32
    }

    pub(crate) fn entry(&self, file: FileId) -> &Entry {
        &self.index.files[file.0 as usize].entry
    }

    pub fn path(&self, file: FileId) -> &str {
        &self.entry(file).path
    }

    pub fn language(&self, file: FileId) -> Language {
        self.files[file.0 as usize].language
    }

    pub(crate) fn family(&self, file: FileId) -> Family {
        self.language(file).row().family
    }

    pub fn role(&self, file: FileId) -> Role {
        self.files[file.0 as usize].role
    }

    /// With `\n` line ends. It is read now, so a symbol's bytes may no longer fit it.
    pub fn source(&self, file: FileId) -> Result<String, String> {
        index::read_source(self.snapshot, self.path(file))
    }

    fn decode<T: DeserializeOwned>(&self, file: FileId, part: Part) -> Option<T> {
        postcard::from_bytes(&self.index.files[file.0 as usize].bytes(part)?).ok()
    }

    /// Damage that shows in the middle of a query is made good from the source.
    fn recover(&self, file: FileId) -> Facts {
        self.index.cache.as_ref().inspect(|cache| cache.discard());
        index::facts_of(self.path(file), self.source(file).as_deref().map_err(Clone::clone)).0
    }

    /// In the order of the text. The first stands for the file itself.
    pub fn symbols(&self, file: FileId) -> &[Symbol] {
        self.files[file.0 as usize].symbols.get_or_init(|| {
            let stored =
                self.decode::<Vec<_>>(file, Part::Symbols).filter(|all| facts::are_sound(all));
            stored.unwrap_or_else(|| self.recover(file).symbols)
        })
    }

    pub(crate) fn body(&self, file: FileId) -> &Body {
        self.files[file.0 as usize].body.get_or_init(|| {
            let is_sound = |body: &Body| body.is_sound(self.symbols(file).len());
            let stored = self.decode(file, Part::Body).filter(is_sound);
            stored.or_else(|| Some(self.recover(file).body).filter(is_sound)).unwrap_or_default()
        })
    }

    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.symbols(id.file)[id.index as usize]
    }

    pub fn symbols_in(&self, file: FileId) -> impl Iterator<Item = (SymbolId, &Symbol)> {
        (0..).map(move |index| file.symbol(index)).zip(self.symbols(file))
    }

    /// The symbol, and those around it up to the file's own.
    pub fn ancestry(&self, id: SymbolId) -> impl Iterator<Item = SymbolId> {
        std::iter::successors(Some(id), |id| Some(id.file.symbol(self.symbol(*id).parent?)))
    }

    /// The symbol, and all that are inside it.
    pub(crate) fn subtree(&self, id: SymbolId) -> impl Iterator<Item = SymbolId> {
        let later =
            (id.index..self.symbols(id.file).len() as u32).map(move |at| id.file.symbol(at));
        later.take_while(move |inner| self.ancestry(*inner).any(|outer| outer == id))
    }

    /// Within its file: `Cart.total`. For the file's own symbol, its path.
    pub fn qualified_name(&self, id: SymbolId) -> String {
        let mut names = Vec::new();
        for symbol in self.ancestry(id).filter(|id| id.index != 0).map(|id| self.symbol(id)) {
            names.push(symbol.name.as_str());
            names.extend(symbol.owner.as_deref());
        }
        names.reverse();
        if names.is_empty() { self.path(id.file).to_owned() } else { names.join(".") }
    }

    /// The innermost symbol whose text holds a line.
    pub fn enclosing(&self, file: FileId, line: u32) -> SymbolId {
        let holds = |symbol: &Symbol| (symbol.first_line..=symbol.last_line).contains(&line);
        let inner = self.symbols_in(file).filter(|(_, symbol)| holds(symbol)).last();
        inner.map_or(file.module(), |(id, _)| id)
    }

    /// Whether it is a test, a test's helper, or in a file or module of tests.
    pub fn is_test_code(&self, id: SymbolId) -> bool {
        let is_tests = |symbol: &Symbol| {
            symbol.is_test || symbol.kind == Kind::Module && symbol.name == "tests"
        };
        matches!(self.role(id.file), Role::Test | Role::Fixture)
            || self.ancestry(id).any(|id| is_tests(self.symbol(id)))
    }
}

/// Like `get_or_init`, for parallel work: a thread that waits for a cell may be handed a job that
/// asks for the same one. So two threads may both compute.
pub(crate) fn cached<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = compute();
        cell.get_or_init(|| value)
    })
}
