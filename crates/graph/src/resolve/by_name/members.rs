//! Types and modules, and what they hold or inherit.

use super::namesakes::{Named, in_file};
use super::{Found, View};
use crate::languages::Family;
use crate::{Kind, SymbolId};

/// Ends a cycle of bases.
const MAX_LINEAGE: usize = 32;
/// A holder with more parts is a namespace, which may have one in every file.
const MAX_PARTS: usize = 32;

/// A type or module. A partial or reopened one has several parts, and one from outside has none.
#[derive(Clone, PartialEq)]
pub(super) struct Holder {
    pub name: String,
    pub parts: Vec<SymbolId>,
}

/// `Cart` of Elixir's `Shop.Cart`.
pub(super) fn last_part(name: &str) -> &str {
    name.rsplit(['.', ':']).next().unwrap_or(name)
}

pub(super) fn holds_members(kind: Kind) -> bool {
    kind.is_type() || kind == Kind::Module
}

impl<'g> View<'g, '_> {
    pub(super) fn holder_name(self, member: SymbolId) -> Option<&'g str> {
        let symbol = self.graph.symbol(member);
        let parent = symbol
            .parent
            .filter(|parent| *parent != 0)
            .map(|parent| self.graph.symbol(member.file.symbol(parent)));
        symbol.owner.as_deref().or(parent.map(|parent| last_part(&parent.name)))
    }

    /// The type or module that a scope is, or extends from outside.
    pub(super) fn holder_at(self, scope: SymbolId) -> Option<Holder> {
        let symbol = self.graph.symbol(scope);
        if let Some(owner) = &symbol.owner {
            return Some(Holder {
                name: owner.clone(),
                parts: self.types_named(owner).unwrap_or_default(),
            });
        }
        (scope.index != 0 && holds_members(symbol.kind)).then(|| {
            let parts = self.named(&symbol.name).parts_of(scope);
            Holder { name: last_part(&symbol.name).to_owned(), parts }
        })
    }

    /// `None` if it is one of several, and no import says which.
    fn types_named(self, name: &str) -> Option<Vec<SymbolId>> {
        match self.nearest_type(self.imports().original(name)) {
            Found::These(parts) => Some(parts),
            Found::Nothing => Some(Vec::new()),
            Found::Unknown => None,
        }
    }

    /// What a receiver's or a type's name means. `members` are those that it is wanted for.
    pub(super) fn holder_named(self, name: &str, members: &Named<'_, '_>) -> Option<Holder> {
        let original = self.imports().original(name);
        let parts = match self.family {
            // A module's name is its whole path, so it is found through what it holds.
            Family::Elixir => {
                let module = |id| self.graph.ancestry(id).nth(1);
                let mut modules: Vec<_> = members.inside(original).filter_map(module).collect();
                modules.dedup();
                match self.nearest(original, modules) {
                    Found::These(parts) => parts,
                    Found::Nothing => Vec::new(),
                    Found::Unknown => return None,
                }
            }
            _ => self.types_named(name)?,
        };
        // A name in lower case that is no type of ours is a value of a type that we do not know.
        let is_type = original.starts_with(char::is_uppercase) && self.family != Family::Lua
            || original == "std";
        let is_owner = || !self.owned(original, members).is_empty();
        (!parts.is_empty() || is_type || is_owner())
            .then(|| Holder { name: original.to_owned(), parts })
    }

    /// `Class(…).name(…)`. If that is no type of ours, it may be a function that returns anything.
    pub(super) fn on_new(self, class: &str, name: &str) -> Found {
        let Some(parts) = self.types_named(class).filter(|parts| !parts.is_empty()) else {
            return Found::Unknown;
        };
        let holder = Holder { name: self.imports().original(class).to_owned(), parts };
        Some(self.member(&holder, &self.named(name)))
            .filter(|all| !all.is_empty())
            .map_or(Found::Unknown, Found::These)
    }

    /// Those that were added to the type of that name from outside. Lua's tables are local.
    fn owned(self, name: &str, members: &Named<'_, '_>) -> Vec<SymbolId> {
        let is_seen = move |id: &SymbolId| self.family != Family::Lua || id.file == self.from.file;
        members.added_to(name).filter(is_seen).collect()
    }

    /// The parts whose variables code here can mean: of a namespace, those that it imports.
    pub(super) fn parts_in_sight(self, parts: Vec<SymbolId>) -> Vec<SymbolId> {
        if parts.len() <= MAX_PARTS {
            return parts;
        }
        let files = [self.from.file].into_iter().chain(self.imports().files());
        files.flat_map(|file| in_file(&parts, file)).copied().collect()
    }

    /// The parts of each direct base of the symbol that this view is from.
    pub(super) fn bases(self) -> Vec<Vec<SymbolId>> {
        let all = &self.graph.body(self.from.file).bases;
        let own = all.iter().filter(|base| base.symbol == self.from.index);
        let parts = |name: &str| {
            let name = self.imports().original(name);
            let found = if name == self.graph.symbol(self.from).name {
                // In `class Base < Other::Base`, the name is not the class itself.
                let is_other = |id: &SymbolId| !self.are_one(*id, self.from);
                self.nearest(name, self.named(name).types().filter(is_other).collect())
            } else {
                self.nearest_type(name)
            };
            match found {
                Found::These(parts) => Some(parts),
                Found::Nothing | Found::Unknown => None,
            }
        };
        own.filter_map(|base| parts(&base.name)).collect()
    }

    /// The holder and all its bases, the nearest first.
    pub(super) fn lineage(self, holder: &Holder) -> Vec<Holder> {
        let (mut all, mut next) = (vec![holder.clone()], 0);
        while next < all.len() && all.len() < MAX_LINEAGE {
            let has_bases = |part: &&SymbolId| {
                self.family == Family::Ruby || self.graph.symbol(**part).kind.is_type()
            };
            let parts = all[next].parts.iter().take(MAX_PARTS).filter(has_bases);
            let bases: Vec<_> =
                parts.flat_map(|part| View::new(self.graph, *part).bases()).collect();
            for parts in bases {
                let base = Holder { name: self.graph.symbol(parts[0]).name.clone(), parts };
                if !all.contains(&base) {
                    all.push(base);
                }
            }
            next += 1;
        }
        all
    }

    fn first_held(self, holders: &[Holder], members: &Named<'_, '_>) -> Vec<SymbolId> {
        let held = |holder: &Holder| {
            let mut held = members.inside_of(&holder.name, &holder.parts);
            held.extend(self.owned(&holder.name, members));
            held.sort_unstable();
            if held.iter().any(|id| id.file == self.from.file) {
                held.retain(|id| id.file == self.from.file);
            }
            held
        };
        holders.iter().map(held).find(|held| !held.is_empty()).unwrap_or_default()
    }

    /// Those of `members` that a holder has or inherits.
    pub(super) fn member(self, holder: &Holder, members: &Named<'_, '_>) -> Vec<SymbolId> {
        Some(self.first_held(std::slice::from_ref(holder), members))
            .filter(|own| !own.is_empty())
            .unwrap_or_else(|| self.inherited(holder, members))
    }

    pub(super) fn inherited(self, holder: &Holder, members: &Named<'_, '_>) -> Vec<SymbolId> {
        self.first_held(&self.lineage(holder)[1..], members)
    }
}
