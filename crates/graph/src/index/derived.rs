//! What was worked out from the whole tree, kept until any file in it changes.

use std::time::SystemTime;

use baba_repo::{File, Snapshot};
use camino::Utf8Path;
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Index;
use super::stamp::Stamp;
use crate::Graph;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Topic {
    Edges,
    Imports,
    Routes,
    Ranking,
}

impl Topic {
    pub(super) const ALL: [Self; 4] = [Self::Edges, Self::Imports, Self::Routes, Self::Ranking];

    pub(super) fn extension(self) -> &'static str {
        match self {
            Self::Edges => "edges",
            Self::Imports => "imports",
            Self::Routes => "routes",
            Self::Ranking => "ranking",
        }
    }
}

/// Stands for every listed file and for this program, which are all that an answer can depend on.
/// `None` if a file was written too lately for its stamp to tell.
fn fingerprint(snapshot: &Snapshot, index: &Index) -> Option<u64> {
    let stamp = |path: &str| match index.position(path) {
        Some(place) => index.files[place].entry.stamp,
        // As of the opening, so that a file that was read before a later write has no stamp.
        None => Stamp::of(&snapshot.root().join(path), index.opened),
    };
    let describe = |file: &File| {
        let facts = (&file.path, file.role as u8, file.ignored, file.linked, stamp(&file.path)?);
        Some(xxh3_64(&postcard::to_stdvec(&facts).ok()?))
    };
    let files: Option<Vec<_>> = snapshot.all_files().par_iter().map(describe).collect();
    let program = std::env::current_exe().ok()?;
    let program = Stamp::of(Utf8Path::from_path(&program)?, SystemTime::now())?;
    Some(xxh3_64(&postcard::to_stdvec(&(super::pack::SIGNATURE, program, files?)).ok()?))
}

impl Graph<'_> {
    fn fingerprint(&self) -> Option<u64> {
        self.index.cache.as_ref()?;
        *crate::graph::cached(&self.index.fingerprint, || fingerprint(self.snapshot, &self.index))
    }

    /// What `compute` gave when the tree was as it is now, or else what it gives.
    pub(crate) fn derived<T>(&self, topic: Topic, compute: impl FnOnce() -> T) -> T
    where
        T: Serialize + DeserializeOwned,
    {
        let Some((cache, fingerprint)) = self.index.cache.as_ref().zip(self.fingerprint()) else {
            return compute();
        };
        // One sum shows both damage and another state of the tree.
        let seal = |bytes: &[u8]| xxh3_64_with_seed(bytes, fingerprint).to_le_bytes();
        let stored = cache.load_derived(topic).and_then(|stored| {
            let (bytes, sum) = stored.split_last_chunk()?;
            (seal(bytes) == *sum).then(|| postcard::from_bytes(bytes).ok())?
        });
        stored.unwrap_or_else(|| {
            let value = compute();
            if let Ok(mut bytes) = postcard::to_stdvec(&value) {
                bytes.extend(seal(&bytes));
                cache.store_derived(topic, &bytes);
            }
            value
        })
    }
}
