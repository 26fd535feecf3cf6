//! Resolution by scopes, imports and types, for the languages that `extract` lowers.

mod aliases;
mod builtins;
mod calls;
mod eval;
mod extensions;
mod library;
mod links;
mod members;
mod modules;
mod names;
mod slots;
mod value;

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;

pub(super) use self::aliases::names_of;
pub(super) use self::eval::Resolver;
pub(crate) use self::slots::{Finder, Meaning, Miss, Slot};
use crate::SymbolId;
use crate::languages::Family;

/// What all threads share. None of it depends on which question came first.
#[derive(Default)]
pub(super) struct Memory {
    layout: modules::Layout,
    /// By name: the other names that bindings give to a definition of that name.
    renames: Shared<String, Arc<[(SymbolId, String)]>>,
    names: Shared<SymbolId, Arc<[String]>>,
    /// By name: what a call on an unknown receiver might mean.
    methods: Shared<String, Arc<[SymbolId]>>,
}

impl Memory {
    pub fn new(files: usize) -> Self {
        Self { layout: modules::Layout::new(files), ..Self::default() }
    }
}

/// A cache that holds no lock while it computes, so two threads may both do so.
struct Shared<K, V>(RwLock<FxHashMap<K, V>>);

impl<K, V> Default for Shared<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Hash + Eq, V: Clone> Shared<K, V> {
    fn get<Q>(&self, key: &Q, compute: impl FnOnce() -> V) -> V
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

/// The method that runs when a class is called.
fn constructor_name(family: Family) -> Option<&'static str> {
    match family {
        Family::Python => Some("__init__"),
        Family::Script => Some("constructor"),
        _ => None,
    }
}
