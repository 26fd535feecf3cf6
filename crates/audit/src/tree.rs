//! What a repository holds, as a guide may name it.

use std::cell::{Cell, OnceCell};
use std::collections::HashSet;

use baba_repo::{Snapshot, path};

/// How many names may be compared in one audit, to suggest living ones.
const MAX_COMPARISONS: usize = 5_000_000;

pub struct Tree<'a> {
    pub snapshot: &'a Snapshot,
    index: OnceCell<Index<'a>>,
    submodules: Vec<String>,
    comparisons: Cell<usize>,
}

#[derive(Default)]
struct Index<'a> {
    /// Files and folders, sorted.
    entries: Vec<&'a str>,
    /// Each entry from every folder above it, with and without its extension.
    endings: HashSet<&'a str>,
}

/// The name that `name` most likely meant.
pub fn nearest<'n>(name: &str, names: impl IntoIterator<Item = &'n str>) -> Option<&'n str> {
    let name = name.to_lowercase();
    let scored = names.into_iter().map(|other| (likeness(&name, &other.to_lowercase()), other));
    let close = scored.filter(|(likeness, _)| *likeness >= 0.6);
    close.min_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1))).map(|(_, other)| other)
}

/// From 0 to 1. An abbreviation, such as `fmt` for `format`, is close though few letters are shared.
fn likeness(a: &str, b: &str) -> f64 {
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    if long.len() > 100 {
        return 0.0;
    }
    let mut letters = long.chars();
    let abbreviates = short.len() > 1
        && short.chars().next() == long.chars().next()
        && short.len() * 4 >= long.len()
        && short.chars().all(|c| letters.any(|other| other == c));
    let is_part = long.split([':', '-', '_']).any(|part| part == short);
    let spelling = strsim::normalized_damerau_levenshtein(a, b);
    if abbreviates || is_part { 0.6 + 0.4 * spelling } else { spelling }
}

pub fn stem(file: &str) -> &str {
    match path::extension(file) {
        "" => file,
        extension => &file[..file.len() - extension.len() - 1],
    }
}

impl<'a> Tree<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let modules = snapshot.read(".gitmodules").unwrap_or_default();
        let paths = modules.lines().filter_map(|line| line.trim().strip_prefix("path = "));
        let submodules = paths.map(str::to_owned).collect();
        Self { snapshot, index: OnceCell::new(), submodules, comparisons: Cell::new(0) }
    }

    fn index(&self) -> &Index<'a> {
        self.index.get_or_init(|| {
            let mut entries = HashSet::new();
            for file in self.snapshot.all_files() {
                for entry in path::ancestors(&file.path) {
                    if entry.is_empty() || !entries.insert(entry) {
                        break;
                    }
                }
            }
            let mut index = Index { entries: entries.into_iter().collect(), ..Index::default() };
            index.entries.sort_unstable();
            for entry in &index.entries {
                for start in entry.match_indices('/').map(|(at, _)| at + 1).chain([0]) {
                    index.endings.extend([&entry[start..], stem(&entry[start..])]);
                }
            }
            index
        })
    }

    fn lists(&self, entry: &str) -> bool {
        entry.is_empty() || self.snapshot.get(entry).is_some() || self.snapshot.has_dir(entry)
    }

    /// Whether there is a file or folder at `entry`, or may be where the walk does not look.
    pub fn holds(&self, entry: &str) -> bool {
        if self.lists(entry) || self.submodules.iter().any(|dir| path::strip(entry, dir).is_some())
        {
            return true;
        }
        // The walk lists nothing below a link to a folder, and no empty folder.
        let ends = entry.match_indices('/').map(|(at, _)| at).chain([entry.len()]);
        for end in ends {
            let (above, below) = (&entry[..end], entry[end..].trim_start_matches('/'));
            match self.snapshot.root().join(above).symlink_metadata() {
                Ok(found) if found.is_symlink() => {
                    let real = self.snapshot.real_path(above);
                    return real.is_none_or(|real| self.lists(&path::join(&real, below)));
                }
                Ok(found) if found.is_dir() => {}
                _ => return false,
            }
        }
        true
    }

    /// Whether git ignores it or the user hid it, so that its absence says nothing.
    pub fn is_unseen(&self, entry: &str) -> bool {
        let inside = path::join(entry, "x");
        let is_hidden =
            |file: &str| self.snapshot.is_ignored(file) || self.snapshot.is_excluded(file);
        is_hidden(entry) || is_hidden(&inside)
    }

    /// Whether `relative` leads to something from any folder at all.
    pub fn holds_anywhere(&self, relative: &str) -> bool {
        self.index().endings.contains(relative)
    }

    /// The files with one of these names, in any letter case.
    pub fn named(&self, names: &[&str]) -> Vec<&'a str> {
        let is_named =
            |file: &&str| names.iter().any(|name| path::name(file).eq_ignore_ascii_case(name));
        self.snapshot.files().map(|file| file.path.as_str()).filter(is_named).collect()
    }

    /// Takes `count` from what may still be compared.
    pub fn may_compare(&self, count: usize) -> bool {
        self.comparisons.set(self.comparisons.get() + count);
        self.comparisons.get() <= MAX_COMPARISONS
    }

    /// The living path that `dead` most likely became: moved, or else renamed.
    pub fn nearest(&self, dead: &str) -> Option<&'a str> {
        let entries = &self.index().entries;
        self.may_compare(entries.len()).then_some(())?;
        let (name, dir) = (path::name(dead), path::parent(dead));
        let moved = entries.iter().filter(|entry| path::name(entry).eq_ignore_ascii_case(name));
        let closest = moved.take(200).min_by_key(|entry| strsim::levenshtein(entry, dead));
        let is_like =
            |entry: &&&str| path::extension(entry).is_empty() == path::extension(dead).is_empty();
        let beside = entries.iter().filter(|entry| path::parent(entry) == dir).filter(is_like);
        let beside: Vec<_> = beside.take(2000).copied().collect();
        self.may_compare(beside.len() * 20).then_some(())?;
        let renamed = nearest(stem(name), beside.iter().map(|entry| stem(path::name(entry))));
        let renamed = beside.iter().find(|entry| Some(stem(path::name(entry))) == renamed);
        closest.or(renamed).copied()
    }
}
