//! All that must keep the same name as one definition: its imports and exports, its twins, and the
//! methods that override it, that it overrides, or that an interface ties to it.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::occurrence::{Key, Member};
use super::search::Read;
use crate::languages::Family;
use crate::resolve::Finder;
use crate::{Confidence, FileId, Graph, Kind, Link, SymbolId};

pub(super) struct Kin {
    keys: FxHashSet<Key>,
    /// In order.
    pub symbols: Vec<SymbolId>,
    pub is_member: bool,
    /// Whether some type has a member of this name that is not ours.
    pub has_member_namesake: bool,
    /// Where members are defined that only their shape may tie to ours.
    pub lookalikes: FxHashSet<(FileId, usize)>,
    /// A trait from outside the repository that dictates the name.
    pub outside_trait: Option<String>,
    /// Bases from outside, which may call a method by its name.
    pub outside_bases: BTreeSet<String>,
}

/// `start`, and all that `next` leads to from there.
fn closure(start: SymbolId, next: impl Fn(SymbolId) -> Vec<Link>) -> BTreeSet<SymbolId> {
    let (mut seen, mut open) = (BTreeSet::from([start]), vec![start]);
    while let Some(id) = open.pop() {
        let facts = next(id).into_iter().filter(|link| link.confidence > Confidence::Guess);
        open.extend(facts.map(|link| link.to).filter(|id| seen.insert(*id)));
    }
    seen
}

impl Kin {
    pub fn has(&self, key: Key) -> bool {
        self.keys.contains(&key)
    }

    pub fn of(graph: &Graph<'_>, target: SymbolId, files: &[Read]) -> Self {
        let (symbol, family) = (graph.symbol(target), graph.family(target.file));
        let mut ties = FxHashMap::<_, Vec<_>>::default();
        for (a, b) in files.iter().flat_map(|read| &read.found.ties) {
            ties.entry(*a).or_default().push(*b);
            ties.entry(*b).or_default().push(*a);
        }
        let members = files.iter().flat_map(|it| it.found.members.iter().map(|m| (it.file, *m)));
        let members: Vec<_> = members.collect();
        let mut finder = Finder::new(graph, target.file, &symbol.name);
        let mut covered = BTreeSet::new();
        let (mut keys, mut open) = (FxHashSet::default(), vec![Key::Symbol(target)]);
        while let Some(key) = open.pop() {
            if !keys.insert(key) {
                continue;
            }
            open.extend(ties.get(&key).into_iter().flatten());
            let Some((_, member)) = members.iter().find(|(_, it)| it.key == key) else { continue };
            let others = members.iter().map(|(_, it)| it).filter(|it| !keys.contains(&it.key));
            match (family, &mut finder, member.owner) {
                (Family::Go, Some(finder), _) => {
                    let mut fit = |a: &Member, b: &Member| match (a.key, b.key) {
                        (Key::Slot(method), Key::Slot(interface)) if b.is_structural => {
                            finder.satisfies(method, interface)
                        }
                        _ => false,
                    };
                    let tied = others.filter(|other| fit(member, other) || fit(other, member));
                    open.extend(tied.map(|other| other.key));
                }
                // An `impl` is tied to its trait already, and nothing else overrides.
                (Family::Rust, ..) | (_, _, None) => {}
                // A subclass ties together the methods of all its bases, as with a mixin.
                (_, _, Some(owner)) if !covered.contains(&owner) => {
                    let mut below = closure(owner, |id| graph.subtypes(id));
                    below.retain(|id| covered.insert(*id));
                    let above = below.into_iter().flat_map(|id| closure(id, |id| graph.bases(id)));
                    let above: BTreeSet<_> = above.collect();
                    let tied = others.filter(|it| it.owner.is_some_and(|id| above.contains(&id)));
                    open.extend(tied.map(|other| other.key));
                }
                _ => {}
            }
        }

        let (ours, theirs): (Vec<_>, Vec<_>) =
            members.into_iter().partition(|(_, member)| keys.contains(&member.key));
        let is_by_shape = ours.iter().any(|(_, member)| member.is_structural);
        let may_be_ours = |member: &Member| {
            matches!(family, Family::Python | Family::Script)
                && symbol.kind == Kind::Method
                && !ours.is_empty()
                && (is_by_shape || member.is_structural)
        };
        let lookalikes = theirs.iter().filter(|(_, member)| may_be_ours(member));
        let lookalikes = lookalikes.map(|(file, member)| (*file, member.at)).collect();
        let (mut outside_trait, mut outside_bases) = (None, BTreeSet::new());
        for (_, member) in &ours {
            if let (Key::Slot(slot), Some(finder)) = (member.key, &mut finder) {
                outside_trait = outside_trait.or_else(|| finder.outside_trait(slot));
                outside_bases.extend(finder.outside_base(slot));
            }
        }
        let as_symbol = |key: &Key| if let Key::Symbol(id) = key { Some(*id) } else { None };
        let symbols: BTreeSet<_> = keys.iter().filter_map(as_symbol).collect();
        Self {
            keys,
            symbols: symbols.into_iter().collect(),
            is_member: !ours.is_empty(),
            has_member_namesake: !theirs.is_empty(),
            lookalikes,
            outside_trait,
            outside_bases,
        }
    }
}
