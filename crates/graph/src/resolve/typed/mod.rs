//! Resolution by scopes, imports and types, for the languages that `extract` lowers.

mod aliases;
mod builtins;
mod calls;
mod eval;
mod extensions;
mod impls;
mod library;
mod links;
mod members;
mod modules;
mod names;
mod slots;
mod value;

use std::sync::Arc;

pub(super) use self::aliases::names_of;
pub(super) use self::eval::Resolver;
pub(crate) use self::slots::{Finder, Meaning, Miss, Slot};
use super::shared::Shared;
use crate::SymbolId;
use crate::languages::Family;

/// What all threads share. None of it depends on which question came first.
#[derive(Default)]
pub(super) struct Memory {
    layout: modules::Layout,
    /// By name: the other names that bindings give to a definition of that name.
    renames: Shared<String, Arc<[(SymbolId, String)]>>,
    impls: Shared<String, Arc<impls::Impls>>,
    names: Shared<SymbolId, Arc<[String]>>,
    /// By name: what a call on an unknown receiver might mean.
    methods: Shared<String, Arc<[SymbolId]>>,
}

impl Memory {
    pub fn new(files: usize) -> Self {
        Self { layout: modules::Layout::new(files), ..Self::default() }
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
