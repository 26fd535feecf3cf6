//! What each client loads on every turn and on demand, and what it never sees.

mod document;
mod front_matter;
mod guides;
mod loader;
mod reader;
mod report;
mod rules;
mod said;
mod settings;
mod shadowed;
mod skills;
mod table;
mod tree;

use baba_repo::{Finding, Snapshot};

use self::loader::Loader;
pub use self::reader::Reader;
pub use self::report::{Cause, Context, Hidden, Item, Kind, Load, Part};
pub use self::shadowed::{SHADOWED, shadowed};
pub use self::table::{AS_OF, READERS};
pub use self::tree::Files;
use self::tree::Tree;

#[derive(Debug)]
pub struct Contexts {
    /// In the order of the readers.
    pub clients: Vec<Context>,
    /// The files that could not be read or understood.
    pub problems: Vec<Finding>,
}

/// What each of `readers` loads when it is started in the repository's root.
pub fn contexts(snapshot: &Snapshot, files: Files<'_>, readers: &[&Reader]) -> Contexts {
    let tree = Tree::new(snapshot, files);
    let clients = readers.iter().map(|reader| Loader::run(reader, &tree)).collect();
    Contexts { clients, problems: tree.into_problems() }
}
