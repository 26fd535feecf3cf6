//! A method's type, a type's constructors, and the methods that one overrides.

use std::collections::BTreeSet;

use super::is_fact;
use crate::{Graph, Language, SymbolId};

const CONSTRUCTORS: [&str; 7] =
    ["__init__", "__new__", "__post_init__", "constructor", "initialize", "__construct", "init"];

/// The type that a function is a member of.
pub(crate) fn owner(graph: &Graph<'_>, id: SymbolId) -> Option<SymbolId> {
    let symbol = graph.symbol(id);
    let is_type = |id: &SymbolId| graph.symbol(*id).kind.is_type();
    let Some(name) = &symbol.owner else {
        return graph.ancestry(id).nth(1).filter(is_type);
    };
    let found = graph.lookup(id.file, symbol.line, name).filter(|link| is_fact(link.confidence));
    found.map(|link| link.to).filter(is_type)
}

/// Those in the type's own file.
pub(super) fn members(graph: &Graph<'_>, of: SymbolId) -> Vec<SymbolId> {
    graph.symbols_in(of.file).map(|(id, _)| id).filter(|id| is_member(graph, *id, of)).collect()
}

fn is_member(graph: &Graph<'_>, id: SymbolId, of: SymbolId) -> bool {
    let symbol = graph.symbol(id);
    symbol.parent == Some(of.index) || symbol.owner.as_ref() == Some(&graph.symbol(of).name)
}

pub(crate) fn is_constructor(graph: &Graph<'_>, id: SymbolId) -> bool {
    let symbol = graph.symbol(id);
    let parent = graph.ancestry(id).nth(1).map(|parent| graph.symbol(parent));
    let Some(class) = parent.filter(|parent| parent.kind.is_type()) else { return false };
    symbol.kind.is_function()
        && match symbol.name.as_str() {
            "init" => graph.language(id.file) == Language::Swift,
            "initialize" => graph.language(id.file) == Language::Ruby,
            name => CONSTRUCTORS.contains(&name) || name == class.name,
        }
}

pub(super) fn constructors(graph: &Graph<'_>, of: SymbolId) -> Vec<SymbolId> {
    if !graph.symbol(of).kind.is_type() {
        return Vec::new();
    }
    graph.subtree(of).filter(|id| is_member(graph, *id, of) && is_constructor(graph, *id)).collect()
}

/// The methods of the same name in every base type and interface above this one's type.
pub(super) fn overridden(graph: &Graph<'_>, id: SymbolId) -> Vec<SymbolId> {
    let symbol = graph.symbol(id);
    if !symbol.kind.is_function() || is_constructor(graph, id) {
        return Vec::new();
    }
    let mut pending: Vec<_> = owner(graph, id).into_iter().collect();
    let mut seen = BTreeSet::from_iter(pending.clone());
    let mut found = Vec::new();
    while let Some(class) = pending.pop() {
        for base in graph.bases(class) {
            if is_fact(base.confidence) && seen.insert(base.to) {
                let same = graph.named_in(base.to.file, &symbol.name).into_iter();
                found.extend(same.filter(|other| is_member(graph, *other, base.to)));
                pending.push(base.to);
            }
        }
    }
    found.sort();
    found
}

/// What else a caller may name and still run this: what it overrides, or a constructor's class.
pub(super) fn entrances(graph: &Graph<'_>, id: SymbolId) -> Vec<SymbolId> {
    match is_constructor(graph, id) {
        true => owner(graph, id).into_iter().collect(),
        false => overridden(graph, id),
    }
}

/// An override that calls its base's method does not thereby call its siblings.
pub(super) fn is_super_call(graph: &Graph<'_>, call: &crate::Call) -> bool {
    graph.symbol(call.caller).name == graph.symbol(call.callee).name
        && overridden(graph, call.caller).contains(&call.callee)
}
