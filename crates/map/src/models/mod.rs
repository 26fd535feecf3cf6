//! Models, and the controllers that are known by what they inherit.

mod python;

use baba_syntax::Language;

use crate::machine::Machine;

/// Whether `path` leads into a library that models inherit from.
pub fn is_library(path: &str) -> bool {
    matches!(path.split('.').next(), Some("pydantic" | "sqlmodel" | "sqlalchemy"))
}

pub fn collect(machine: &mut Machine<'_>) {
    for file in machine.followed_files() {
        machine.module(file);
    }
    // Looking up a base can bring more classes.
    let mut next = 0;
    while let Some(&class) = machine.classes.get(next) {
        next += 1;
        if machine.language_of(class) == Language::Python {
            python::classify(machine, class);
        }
    }
}
