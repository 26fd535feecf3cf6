//! A cache that all threads share.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{PoisonError, RwLock};

use rustc_hash::FxHashMap;

/// It holds no lock while it computes, so two threads may both do so.
pub(super) struct Shared<K, V>(RwLock<FxHashMap<K, V>>);

impl<K, V> Default for Shared<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Hash + Eq, V: Clone> Shared<K, V> {
    pub fn get<Q>(&self, key: &Q, compute: impl FnOnce() -> V) -> V
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
    {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner).get(key).cloned();
        known.unwrap_or_else(|| {
            let value = compute();
            self.0
                .write()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(key.to_owned(), value.clone());
            value
        })
    }
}
