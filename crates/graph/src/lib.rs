//! Symbols and calls. The index holds only what each file says by itself; calls are resolved when a
//! query asks for them, so an edit to one file can leave nothing stale in another. What is worked
//! out from the whole tree is kept only until any file changes.

mod edge;
mod extract;
mod facts;
mod graph;
mod index;
mod languages;
mod names;
pub mod query;
pub mod rename;
mod resolve;
mod routes;

pub use crate::edge::{Call, Confidence, FileId, Link, SymbolId};
pub use crate::facts::{Kind, Symbol};
pub use crate::graph::{Counts, Graph};
pub use crate::index::{ImportError, Options, Progress, share_index};
pub use crate::languages::Language;
pub use crate::routes::Route;
