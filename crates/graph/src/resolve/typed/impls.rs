//! Rust's `impl`s by the name of their type, which many crates may each have.

use std::sync::Arc;

use super::value::Place;
use crate::extract::program::{Expr, Program, ScopeKind, Space};
use crate::languages::Family;
use crate::{FileId, Graph};

/// Each list is in the order of the files.
#[derive(Default)]
pub(super) struct Impls {
    /// Those for a type that is defined right beside them, and so for no other file's.
    beside: Vec<Place>,
    others: Vec<Place>,
}

/// The `impl`s that could be for the type `name` of the file `home`. Some are for a namesake.
pub(super) fn for_type(graph: &Graph<'_>, name: &str, home: FileId) -> Vec<Place> {
    let impls = graph.memory.typed.impls.get(name, || Arc::new(Impls::named(graph, name)));
    let own = &impls.beside[impls.beside.partition_point(|it| it.file < home)..];
    let own = own.iter().take_while(|it| it.file == home);
    let mut all: Vec<_> = impls.others.iter().chain(own).copied().collect();
    all.sort_by_key(|place| (place.file, place.index));
    all
}

impl Impls {
    fn named(graph: &Graph<'_>, name: &str) -> Self {
        let mut impls = Self::default();
        for file in graph.files_defining(name).filter(|it| graph.family(*it) == Family::Rust) {
            let program = &graph.body(file).program;
            for &(_, index) in program.extensions.iter().filter(|it| program.name(it.0) == name) {
                let is_beside = is_beside_its_type(program, index, name);
                if is_beside { &mut impls.beside } else { &mut impls.others }
                    .push(Place { file, index });
            }
        }
        impls
    }
}

fn is_beside_its_type(program: &Program, index: u32, owner: &str) -> bool {
    let Expr::Step { of: target, .. } = program.expr(program.scope(index).result) else {
        return false;
    };
    let bare = if let Expr::Apply { of, .. } = program.expr(target) { of } else { target };
    let Expr::Name { name, scope, .. } = program.expr(bare) else { return false };
    let is_type = |value| matches!(program.expr(value), Expr::Define(it) if program.scope(it).kind == ScopeKind::Type);
    for around in program.outwards(scope).filter(|_| program.name(name) == owner) {
        let mut types = program.bindings(around, owner).iter().filter(|it| it.space == Space::Type);
        match types.next() {
            Some(first) => return is_type(first.value) && types.next().is_none(),
            None if program.scope(around).kind == ScopeKind::Module => break,
            None => {}
        }
    }
    false
}
