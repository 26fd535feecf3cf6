//! Resolution by scope and name, for the languages whose types are not followed.
//!
//! Nothing here is exact: overloads, macros and the build's own rules are not seen.

mod imports;
mod members;
mod namesakes;
mod nearest;

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use self::imports::Imports;
use self::members::Holder;
use crate::facts::{Receiver, Site};
use crate::languages::Family;
use crate::{Confidence, FileId, Graph, Kind, Link, SymbolId};

/// A name with more definitions than this says nothing by itself.
pub(crate) const MAX_GUESSES: usize = 8;
const SELF: [&str; 6] = ["this", "$this", "self", "Self", "static", "__MODULE__"];
const SUPER: [&str; 3] = ["super", "base", "parent"];
/// How a class's own code constructs it.
const OWN_CLASS: [&str; 3] = ["new", "self", "static"];

pub(super) struct Memory {
    named: namesakes::Known,
    imports: Vec<OnceLock<Imports>>,
    /// Places in each file's list of variables, by name.
    variables: Vec<OnceLock<FxHashMap<String, Vec<u32>>>>,
}

impl Memory {
    pub fn new(files: usize) -> Self {
        Self {
            named: namesakes::Known::default(),
            imports: (0..files).map(|_| OnceLock::new()).collect(),
            variables: (0..files).map(|_| OnceLock::new()).collect(),
        }
    }
}

/// The place from which names are looked up.
#[derive(Clone, Copy)]
struct View<'g, 's> {
    graph: &'g Graph<'s>,
    from: SymbolId,
    family: Family,
    sees_locals: bool,
}

/// What a lookup found.
enum Found {
    These(Vec<SymbolId>),
    /// It is a variable, or from outside the repository.
    Nothing,
    Unknown,
}

fn likely(to: SymbolId) -> Link {
    Link { to, confidence: Confidence::Likely }
}

pub(super) fn targets(graph: &Graph<'_>, file: FileId, site: &Site) -> Vec<Link> {
    let view = View::new(graph, file.symbol(site.caller));
    let found = match &site.receiver {
        Receiver::None => view.plain(&site.name),
        Receiver::Named(receiver) => view.through(receiver, &site.name),
        Receiver::Field(field) => View { sees_locals: false, ..view }.through(field, &site.name),
        Receiver::Constructed(class) => view.on_new(class, &site.name),
        Receiver::Other => Found::Unknown,
    };
    match found {
        Found::These(mut all) => {
            // Overloads and clauses in one file are one function.
            // So are the parts of a type, wherever they are.
            all.dedup_by(|a, b| a.file == b.file || graph.symbol(*a).kind.is_type());
            all.into_iter().map(likely).collect()
        }
        Found::Nothing => Vec::new(),
        Found::Unknown => view.guesses(site),
    }
}

/// The names under which a definition may be called. Sorted.
pub(super) fn names_of(graph: &Graph<'_>, target: SymbolId) -> Arc<[String]> {
    let (symbol, family) = (graph.symbol(target), graph.family(target.file));
    let mut names = vec![symbol.name.as_str()];
    if symbol.kind.is_type() && has_own_class_words(family) {
        names.extend(OWN_CLASS);
    }
    let users = graph.files_using(&symbol.name).into_iter();
    for file in users.filter(|file| graph.family(*file) == family) {
        names.extend(View::new(graph, file.module()).imports().aliases_of(&symbol.name));
    }
    names.sort_unstable();
    names.dedup();
    names.into_iter().map(str::to_owned).collect()
}

fn has_own_class_words(family: Family) -> bool {
    matches!(family, Family::Ruby | Family::Php)
}

pub(super) fn bases(graph: &Graph<'_>, of: SymbolId) -> Vec<Link> {
    View::new(graph, of)
        .bases()
        .into_iter()
        .filter_map(|parts| parts.first().copied())
        .map(likely)
        .collect()
}

pub(super) fn imports(graph: &Graph<'_>, file: FileId) -> Vec<Link> {
    View::new(graph, file.module())
        .imported_files()
        .into_iter()
        .map(|file| likely(file.module()))
        .collect()
}

pub(super) fn lookup(graph: &Graph<'_>, from: SymbolId, path: &str) -> Option<Link> {
    let mut names = path.rsplit('.');
    let (view, name) = (View::new(graph, from), names.next()?);
    match names.next().map_or_else(|| view.plain(name), |receiver| view.through(receiver, name)) {
        Found::These(all) => all.first().copied().map(likely),
        Found::Nothing | Found::Unknown => None,
    }
}

impl<'g, 's> View<'g, 's> {
    fn new(graph: &'g Graph<'s>, from: SymbolId) -> Self {
        Self { graph, from, family: graph.family(from.file), sees_locals: true }
    }

    fn memory(self) -> &'g Memory {
        &self.graph.memory.by_name
    }

    /// `name(…)`: a variable, then each scope outwards, then what any file offers.
    fn plain(self, name: &str) -> Found {
        let (graph, family) = (self.graph, self.family);
        let shares_names_with_variables =
            !matches!(family, Family::Jvm | Family::CSharp | Family::Php);
        if shares_names_with_variables && self.variable(name).is_some() {
            return Found::Nothing;
        }
        if OWN_CLASS.contains(&name) && has_own_class_words(family) {
            let class = graph.ancestry(self.from).find(|id| graph.symbol(*id).kind.is_type());
            return class.map_or(Found::Nothing, |class| Found::These(vec![class]));
        }
        let name = self.imports().original(name);
        let all = self.named(name).callable();
        if all.is_empty() {
            return Found::Nothing;
        }
        let has_implicit_self = !matches!(family, Family::Php | Family::Lua);
        for scope in graph.ancestry(self.from) {
            let is_inside = |id: &&SymbolId| {
                let symbol = graph.symbol(**id);
                symbol.parent == Some(scope.index)
                    && symbol.owner.is_none()
                    && (has_implicit_self || symbol.kind != Kind::Method)
            };
            let inside: Vec<_> = all.own.iter().filter(is_inside).copied().collect();
            let holder = self.holder_at(scope).filter(|_| has_implicit_self && inside.is_empty());
            let found = holder.map_or(inside, |holder| self.member(&holder, &all));
            if !found.is_empty() {
                return Found::These(found);
            }
        }
        let mut offered: Vec<_> = all.free().chain(self.opened(name, &all)).collect();
        offered.sort_unstable();
        offered.dedup();
        match self.nearest(name, offered) {
            // A module that includes this one, or that a framework mixes in, may supply it.
            Found::Nothing if family == Family::Ruby => Found::Unknown,
            found => found,
        }
    }

    /// Whether a name alone reaches it from another file.
    fn is_free(self, id: SymbolId) -> bool {
        let symbol = self.graph.symbol(id);
        let parent = symbol.parent.map(|parent| id.file.symbol(parent));
        let is_in_namespace = parent.is_some_and(|parent| {
            parent.index == 0
                || self.graph.symbol(parent).kind == Kind::Module
                    && (self.family == Family::C || symbol.kind.is_type())
        });
        is_in_namespace && symbol.kind != Kind::Method
    }

    /// `receiver.name(…)`.
    fn through(self, receiver: &str, name: &str) -> Found {
        let all = self.named(name);
        if all.is_empty() {
            return Found::Nothing;
        }
        let own = || self.graph.ancestry(self.from).find_map(|scope| self.holder_at(scope));
        let members = |holder: &Holder| self.member(holder, &all);
        let found = if SELF.contains(&receiver) {
            own().map(|holder| members(&holder))
        } else if SUPER.contains(&receiver) && self.variable(receiver).is_none() {
            Some(own().map(|holder| self.inherited(&holder, &all)).unwrap_or_default())
        } else if let Some(module) = self.imports().module(receiver) {
            let mut offered: Vec<_> = module.into_iter().flat_map(|it| all.in_file(it)).collect();
            offered.retain(|id| self.graph.symbol(*id).kind == Kind::Method);
            return Some(offered)
                .filter(|found| !found.is_empty())
                .map_or(Found::Nothing, Found::These);
        } else {
            match self.variable(receiver) {
                Some((view, declared)) => {
                    declared.and_then(|name| view.holder_named(name, &all)).map(|h| members(&h))
                }
                None => self.holder_named(receiver, &all).map(|holder| members(&holder)),
            }
        };
        match found {
            Some(found) if !found.is_empty() => Found::These(found),
            // In C# it may still be an extension method.
            Some(_) if !matches!(self.family, Family::CSharp) || SUPER.contains(&receiver) => {
                Found::Nothing
            }
            _ => Found::Unknown,
        }
    }

    /// The declared type of a variable in scope, and the place where that type is named.
    fn variable(self, name: &str) -> Option<(Self, Option<&'g str>)> {
        let declared_in = |scope: SymbolId| {
            let variables = &self.graph.body(scope.file).variables;
            let places = self.memory().variables[scope.file.0 as usize].get_or_init(|| {
                let mut places = FxHashMap::<_, Vec<_>>::default();
                for (place, variable) in (0..).zip(variables) {
                    places
                        .entry(variable.name.trim_start_matches('$').to_owned())
                        .or_default()
                        .push(place);
                }
                places
                    .values_mut()
                    .for_each(|all| all.sort_by_key(|place| variables[*place as usize].symbol));
                places
            });
            let places = places.get(name.trim_start_matches('$'))?;
            // Ruby's `@name` and PHP's promoted property are set in one method, and used in others.
            let is_shared =
                name.starts_with('@') || self.family == Family::Php && !name.starts_with('$');
            let first = places
                .partition_point(|at| !is_shared && variables[*at as usize].symbol < scope.index);
            let mut all = places[first..].iter().map(|place| &variables[*place as usize]);
            let declared = all
                .next()
                .filter(|variable| is_shared || variable.symbol == scope.index)?
                .detail
                .as_deref();
            // Two blocks may each have their own.
            let mut others =
                all.take_while(|variable| is_shared || variable.symbol == scope.index).take(64);
            let is_agreed = others.all(|other| other.detail.as_deref() == declared);
            Some((Self::new(self.graph, scope), declared.filter(|_| is_agreed)))
        };
        self.graph.ancestry(self.from).find_map(|scope| {
            let is_seen = self.sees_locals || !self.graph.symbol(scope).kind.is_function();
            is_seen.then(|| declared_in(scope)).flatten().or_else(|| {
                self.lineage(&self.holder_at(scope)?)
                    .into_iter()
                    .flat_map(|holder| self.parts_in_sight(holder.parts))
                    .find_map(declared_in)
            })
        })
    }

    fn guesses(self, site: &Site) -> Vec<Link> {
        let named = self.named(&site.name);
        let is_member = |id: &SymbolId| !self.is_free(*id) || self.graph.symbol(*id).kind.is_type();
        let mut last = None;
        let is_guess = |id: &SymbolId| {
            let symbol = self.graph.symbol(*id);
            !symbol.is_test
                && (site.receiver == Receiver::None || is_member(id))
                && last.replace((id.file, symbol.parent)) != Some((id.file, symbol.parent))
        };
        let all: Vec<_> = named.all().filter(is_guess).take(MAX_GUESSES + 1).collect();
        if all.len() > MAX_GUESSES {
            return Vec::new();
        }
        all.into_iter().map(|to| Link { to, confidence: Confidence::Guess }).collect()
    }
}
