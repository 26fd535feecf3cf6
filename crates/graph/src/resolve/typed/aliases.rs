//! The names by which a definition can be called. A call by any other name is never linked to it,
//! so looking at the sites with these names finds all of its callers.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Resolver, constructor_name};
use crate::{Graph, SymbolId};

/// Each definition that a binding takes from `name`, with the name that it gets there. Sorted.
fn renames(graph: &Graph<'_>, name: &str) -> Arc<[(SymbolId, String)]> {
    graph.memory.typed.renames.get(name, || {
        let (mut found, mut shared) = (Vec::new(), None::<Resolver<'_>>);
        for file in graph.files_using(name) {
            shared = shared
                .filter(|it| it.family == graph.family(file))
                .or_else(|| Resolver::new(graph, file));
            let Some(resolver) = &mut shared else { continue };
            let program = resolver.program(file);
            for rename in program.renames.iter().filter(|it| program.name(it.from) == name) {
                let (targets, _) = resolver.ask(file, |it| it.callees(file, rename.value));
                found
                    .extend(targets.into_iter().map(|id| (id, program.name(rename.to).to_owned())));
            }
        }
        found.sort_unstable();
        found.dedup();
        found.into()
    })
}

/// The symbol's name, or for a constructor that and its class's.
pub(super) fn own_names<'g>(graph: &'g Graph<'_>, id: SymbolId) -> impl Iterator<Item = &'g str> {
    let symbol = graph.symbol(id);
    let is_constructor = constructor_name(graph.family(id.file)) == Some(&symbol.name);
    let class = symbol.parent.filter(|_| is_constructor).map(|it| graph.symbol(id.file.symbol(it)));
    [symbol].into_iter().chain(class).map(|symbol| symbol.name.as_str())
}

/// Its own, and those that imports, assignments and subclasses give it. Sorted.
pub(in crate::resolve) fn names_of(graph: &Graph<'_>, id: SymbolId) -> Arc<[String]> {
    graph.memory.typed.names.get(&id, || {
        let mut open: Vec<_> = own_names(graph, id).map(str::to_owned).collect();
        let mut names = BTreeSet::new();
        while let Some(name) = open.pop() {
            if names.insert(name.clone()) {
                let all = renames(graph, &name);
                let ours = all[all.partition_point(|(it, _)| *it < id)..].iter();
                open.extend(ours.take_while(|(it, _)| *it == id).map(|(_, to)| to.clone()));
            }
        }
        names.into_iter().collect()
    })
}
