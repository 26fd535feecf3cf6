//! Models, and the controllers that are known by what they inherit.

mod javascript;
mod prisma;
mod python;
mod qualified;
mod tagged;

use baba_syntax::Language;

pub use self::javascript::call;
use crate::machine::Machine;

/// Whether `path` leads into a library that models inherit from.
pub fn is_library(path: &str) -> bool {
    matches!(path.split('.').next(), Some("pydantic" | "sqlmodel" | "sqlalchemy"))
}

fn is_migration(file: &str) -> bool {
    let is_folder =
        |name: &str| name.ends_with("migrate") || name.ends_with("migrations") || name == "alembic";
    baba_repo::path::parent(file).split('/').any(is_folder)
}

pub fn collect(machine: &mut Machine<'_>) {
    for file in machine.followed_files() {
        let scope = machine.module(file);
        match machine.language_of(scope) {
            Language::JavaScript | Language::TypeScript | Language::Tsx => {
                javascript::schemas(machine, scope)
            }
            _ => tagged::stored_types(machine, scope),
        }
    }
    // Looking up a base can bring more classes.
    let mut next = 0;
    while let Some(&class) = machine.classes.get(next) {
        next += 1;
        match machine.language_of(class) {
            Language::Python => python::classify(machine, class),
            Language::JavaScript | Language::TypeScript | Language::Tsx => {
                javascript::classify(machine, class)
            }
            _ => tagged::classify(machine, class),
        };
    }
    tagged::drop_embedded_bases(machine);
    qualified::collect(machine.sources, &mut machine.map);
    prisma::collect(machine.sources.snapshot, &mut machine.map);
    // A migration's own copy of a model is not one.
    machine.map.models.retain(|model| !is_migration(&model.file));
}
