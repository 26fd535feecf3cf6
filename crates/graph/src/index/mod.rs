//! The facts of every file, brought up to date each time they are opened.

mod cache;
mod derived;
mod pack;
mod portable;
mod stamp;

use std::sync::OnceLock;
use std::time::SystemTime;

use baba_repo::Snapshot;
use camino::Utf8Path;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

pub(crate) use self::cache::Cache;
pub use self::cache::share_index;
pub(crate) use self::derived::Topic;
pub(crate) use self::pack::{Entry, Packed, Part, key};
pub use self::portable::ImportError;
use self::stamp::Stamp;
use crate::Language;
use crate::extract::{self, LIMITS};
use crate::facts::Facts;

/// Hears of the files that have to be read.
pub trait Progress: Sync {
    fn begin(&self, files: usize);
    fn advance(&self);
}

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// Our folder in the user's cache. Without one, everything is parsed each time.
    pub cache: Option<&'a Utf8Path>,
    /// Use nothing that is stored.
    pub rebuild: bool,
    /// Test all that is stored now, and not when a query needs it.
    pub verify: bool,
    pub progress: Option<&'a dyn Progress>,
}

pub(crate) struct Index {
    /// In path order.
    pub files: Vec<Packed>,
    pub cache: Option<Cache>,
    /// How many were parsed on opening.
    pub parsed: usize,
    /// Why the index could not be stored.
    pub unsaved: Option<String>,
    opened: SystemTime,
    fingerprint: OnceLock<Option<u64>>,
}

/// A file's facts, and why they are empty if it can't be read.
pub(crate) fn facts_of(path: &str, text: Result<&str, String>) -> (Facts, Option<String>) {
    let extracted = text.and_then(|text| {
        let language = Language::of_file(path).ok_or("it is in no known language")?;
        extract::extract(path, language, text).map_err(|error| error.to_string())
    });
    extracted.map_or_else(|cause| (extract::empty(path, ""), Some(cause)), |facts| (facts, None))
}

pub(crate) fn read_source(snapshot: &Snapshot, path: &str) -> Result<String, String> {
    snapshot.read_within(path, LIMITS.bytes as u64).map_err(|error| error.to_string())
}

impl Index {
    pub fn open(snapshot: &Snapshot, options: Options<'_>) -> Self {
        let cache = options.cache.map(|folder| Cache::new(folder, snapshot.root()));
        let load = || cache.as_ref().filter(|_| !options.rebuild).and_then(Cache::load);
        let mut stored = load();
        cache.as_ref().filter(|_| options.rebuild).inspect(|cache| cache.discard_derived());
        // Of several processes that find no index, one builds it and the others wait for that.
        let _lock = cache.as_ref().filter(|_| stored.is_none()).and_then(Cache::lock);
        stored = stored.or_else(load);
        Self::update(snapshot, stored, cache, options)
    }

    /// For a planned tree, in which only the `changed` files differ. Nothing is stored.
    pub fn with_changes(&self, preview: &Snapshot, changed: &[&str]) -> Self {
        let kept = self.files.iter().filter(|old| !changed.contains(&old.entry.path.as_str()));
        let parse = |path: &&str| {
            let text = read_source(preview, path);
            let (facts, skipped) = facts_of(path, text.as_deref().map_err(Clone::clone));
            Packed::new(path, 0, &facts, skipped)
        };
        let is_source = |path: &&&str| preview.has(path) && Language::of_file(path).is_some();
        let mut files: Vec<_> = changed.par_iter().filter(is_source).map(parse).collect();
        let parsed = files.len();
        files.extend(kept.cloned());
        files.sort_by(|a, b| a.entry.path.cmp(&b.entry.path));
        let fingerprint = OnceLock::new();
        Self { files, cache: None, parsed, unsaved: None, opened: self.opened, fingerprint }
    }

    pub fn position(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by(|packed| packed.entry.path.as_str().cmp(path)).ok()
    }

    fn update(
        snapshot: &Snapshot,
        stored: Option<Vec<Packed>>,
        cache: Option<Cache>,
        options: Options<'_>,
    ) -> Self {
        let sources =
            snapshot.files().filter(|file| !file.linked && Language::of_file(&file.path).is_some());
        let mut is_changed = stored.is_none() || options.rebuild;
        let mut stored = stored.into_iter().flatten().peekable();
        let mut files: Vec<(&str, Option<Packed>)> = Vec::new();
        for file in sources {
            while stored.next_if(|old| old.entry.path < file.path).is_some() {
                is_changed = true;
            }
            files.push((&file.path, stored.next_if(|old| old.entry.path == file.path)));
        }
        is_changed |= stored.next().is_some();

        // A stamp is taken before its file is read, so a write in between is seen next time.
        let now = SystemTime::now();
        let stale = files.par_iter_mut().filter_map(|(path, old)| {
            old.take_if(|old| options.verify && !old.is_whole());
            let stamp = Stamp::of(&snapshot.root().join(&path), now);
            let is_current =
                stamp.is_some() && old.as_ref().is_some_and(|old| old.entry.stamp == stamp);
            (!is_current).then_some((*path, stamp, old))
        });
        let stale: Vec<_> = stale.collect();
        options.progress.inspect(|progress| progress.begin(stale.len()));
        let refresh = |(path, stamp, slot): (&str, Option<Stamp>, &mut Option<Packed>)| {
            let text = read_source(snapshot, path);
            let content = xxh3_64(text.as_ref().unwrap_or_else(|cause| cause).as_bytes());
            let is_parsed = slot.as_ref().is_none_or(|old| old.entry.content != content);
            slot.take_if(|_| is_parsed);
            let packed = slot.get_or_insert_with(|| {
                let (facts, skipped) = facts_of(path, text.as_deref().map_err(Clone::clone));
                Packed::new(path, content, &facts, skipped)
            });
            options.progress.inspect(|progress| progress.advance());
            (is_parsed, std::mem::replace(&mut packed.entry.stamp, stamp) != stamp)
        };
        let outcomes: Vec<_> = stale.into_par_iter().with_max_len(1).map(refresh).collect();
        is_changed |= outcomes.iter().any(|(is_parsed, is_restamped)| *is_parsed || *is_restamped);

        let files: Vec<_> = files.into_iter().filter_map(|(_, packed)| packed).collect();
        let unsaved =
            cache.as_ref().filter(|_| is_changed).and_then(|cache| cache.store(&files).err());
        Self {
            parsed: outcomes.iter().filter(|(is_parsed, _)| *is_parsed).count(),
            files,
            cache,
            unsaved,
            opened: now,
            fingerprint: OnceLock::new(),
        }
    }
}
