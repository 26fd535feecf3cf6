//! Finds the files and the symbols that have a name, without decoding the others.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::index::{Entry, key};
use crate::{FileId, Graph, SymbolId};

/// Past so many questions, a sorted table is cheaper than a look at every file for each.
const MAX_SCANS: usize = 64;
/// A file with more symbols gets a sorted table of them.
const MAX_SCANNED_SYMBOLS: usize = 64;

/// Each name's key with a file that has it, sorted.
type Table = Vec<(u32, FileId)>;

#[derive(Default)]
pub(crate) struct Names {
    definers: OnceLock<Table>,
    users: OnceLock<Table>,
    scans: AtomicUsize,
    /// By file: its symbols in the order of their names.
    sorted: Vec<OnceLock<Vec<u32>>>,
}

impl Names {
    pub fn new(files: usize) -> Self {
        Self { sorted: (0..files).map(|_| OnceLock::new()).collect(), ..Self::default() }
    }
}

fn rows<'t>(table: &'t Table, name: &str, files: Range<u32>) -> &'t [(u32, FileId)] {
    let key = key(name);
    let place = |file| table.partition_point(|row| *row < (key, FileId(file)));
    &table[place(files.start)..place(files.end)]
}

impl<'s> Graph<'s> {
    fn table(&self, keys: fn(&Entry) -> &[u32]) -> Table {
        let in_file = |file| keys(self.entry(file)).iter().map(move |key| (*key, file));
        let mut table: Vec<_> = self.files().flat_map(in_file).collect();
        table.sort_unstable();
        table
    }

    fn definers(
        &self,
        name: &str,
        files: Range<u32>,
    ) -> impl Iterator<Item = FileId> + use<'_, 's> {
        let table = self.names.definers.get_or_init(|| self.table(|entry| &entry.defines));
        rows(table, name, files).iter().map(|(_, file)| *file)
    }

    /// The files with `name` among their [`crate::facts::Facts::defined_names`], and rarely another.
    pub(crate) fn files_defining(&self, name: &str) -> impl Iterator<Item = FileId> + use<'_, 's> {
        self.definers(name, 0..u32::MAX)
    }

    /// Those of them whose paths start with `prefix`.
    pub(crate) fn files_defining_from(
        &self,
        prefix: &str,
        name: &str,
    ) -> impl Iterator<Item = FileId> + use<'_, 's> {
        self.definers(name, self.span_of(prefix))
    }

    /// The files with `name` among their [`crate::facts::Facts::used_names`], and rarely another.
    pub(crate) fn files_using(&self, name: &str) -> Vec<FileId> {
        let Names { users, scans, .. } = &self.names;
        if users.get().is_none() && scans.fetch_add(1, Ordering::Relaxed) < MAX_SCANS {
            let key = key(name);
            let is_user = |file: &FileId| self.entry(*file).uses.binary_search(&key).is_ok();
            return self.files().filter(is_user).collect();
        }
        let table = users.get_or_init(|| self.table(|entry| &entry.uses));
        rows(table, name, 0..u32::MAX).iter().map(|(_, file)| *file).collect()
    }

    /// Every definition with exactly this name, in order. Files are not among them.
    pub fn named(&self, name: &str) -> Vec<SymbolId> {
        self.files_defining(name).flat_map(|file| self.named_in(file, name)).collect()
    }

    /// Those of one file.
    pub(crate) fn named_in(&self, file: FileId, name: &str) -> Vec<SymbolId> {
        let symbols = self.symbols(file);
        let (all, name_of) = (1..symbols.len() as u32, |at: &u32| &*symbols[*at as usize].name);
        let id = |at| file.symbol(at);
        if symbols.len() <= MAX_SCANNED_SYMBOLS {
            return all.filter(|at| name_of(at) == name).map(id).collect();
        }
        let sorted = self.names.sorted[file.0 as usize].get_or_init(|| {
            let mut sorted: Vec<_> = all.collect();
            sorted.sort_by_key(name_of);
            sorted
        });
        let rest = &sorted[sorted.partition_point(|at| name_of(at) < name)..];
        rest.iter().take_while(|at| name_of(at) == name).copied().map(id).collect()
    }
}
