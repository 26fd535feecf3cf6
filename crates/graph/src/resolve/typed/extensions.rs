//! Members that are defined away from their type: Go methods, prototypes, and Rust's `impl`s with
//! the traits and `Deref`s that they bring.

use std::rc::Rc;

use baba_repo::path;
use rustc_hash::FxHashSet;

use super::Resolver;
use super::builtins::is_pointer;
use super::value::{Outside, Place, Value};
use crate::extract::program::{Space, TOP};
use crate::languages::Family;
use crate::{FileId, Kind};

impl<'g> Resolver<'g> {
    /// The extensions under a name that could be for a type of `home`. Some are for a namesake.
    fn filed_under(&mut self, owner: &'g str, home: FileId) -> Rc<[Place]> {
        let (graph, family) = (self.graph, self.family);
        let within = match family {
            Family::Go => path::parent(graph.path(home)),
            _ => graph.path(home),
        };
        let find = || {
            let files: Vec<_> = match family {
                Family::Script => vec![home],
                Family::Go => super::modules::defining_in(graph, within, owner).collect(),
                _ => return super::impls::for_type(graph, owner, home).into(),
            };
            let in_file = |file| {
                let program = &graph.body(file).program;
                let is_ours = move |name| family == Family::Script || program.name(name) == owner;
                let all = program.extensions.iter().filter(move |(name, _)| is_ours(*name));
                all.map(move |(_, index)| Place { file, index: *index })
            };
            files.into_iter().flat_map(in_file).collect()
        };
        Rc::clone(self.extensions.entry((owner, within)).or_insert_with(find))
    }

    /// Those of a value's type that `is_wanted` picks, each with what its parameters stand for.
    pub(super) fn extensions_of(
        &mut self,
        of: &Value<'g>,
        is_wanted: impl Fn(&Self, Place) -> bool,
    ) -> Vec<(Place, Vec<(Place, Value<'g>)>)> {
        let candidates = match of {
            _ if self.family == Family::Python => return Vec::new(),
            Value::Outside(outside) => self.filed_under(outside.name, self.here()),
            Value::Instance(place, _) | Value::Object(place, _) | Value::Function(place, _) => {
                let symbol = self.symbol_of(*place).filter(|_| self.family != Family::Script);
                self.filed_under(symbol.map_or("", |id| &self.graph.symbol(id).name), place.file)
            }
            _ => return Vec::new(),
        };
        let mut found = Vec::new();
        for extension in candidates.iter().copied() {
            if is_wanted(self, extension) {
                let target = self.eval(extension.file, self.scope(extension).result);
                let target = self.instance(&target);
                if let Some(target) = target.options().iter().find(|target| fits(target, of, 2)) {
                    let mut env = Vec::new();
                    self.unify(target, of, &mut env);
                    found.push((extension, env));
                }
            }
        }
        found
    }

    fn has(&self, scope: Place, name: &str) -> bool {
        !self.program(scope.file).bindings(scope.index, name).is_empty()
    }

    pub(super) fn is_trait_impl(&self, extension: Place) -> bool {
        self.scope(extension).inputs.length > 0
    }

    pub(super) fn extension_member(
        &mut self,
        of: &Value<'g>,
        name: &'g str,
        space: Space,
    ) -> Option<Value<'g>> {
        if space == Space::Field {
            return None;
        }
        let mut all = self.extensions_of(of, |it, extension| it.has(extension, name));
        if all.iter().any(|(extension, _)| !self.is_trait_impl(*extension)) {
            all.retain(|(extension, _)| !self.is_trait_impl(*extension));
        }
        // Of twins for different platforms, a file means its own.
        if self.family == Family::Go && all.iter().any(|(it, _)| it.file == self.here()) {
            all.retain(|(extension, _)| extension.file == self.here());
        }
        let member = |(extension, env): &(Place, Vec<_>)| {
            Some(self.defined_in(*extension, name, space)?.0.substitute(env))
        };
        let found: Vec<_> = all.iter().filter_map(member).collect();
        (!found.is_empty()).then(|| Value::union(found))
    }

    /// The traits that a value is known to implement, with their supertraits.
    fn traits_of(&mut self, of: &Value<'g>) -> Vec<Value<'g>> {
        let mut direct = match of {
            Value::Generic(generic) => self.bound(*generic).options().to_vec(),
            _ => vec![of.clone()],
        };
        for (extension, env) in self.extensions_of(of, Self::is_trait_impl) {
            let implemented = self.eval_all(extension.file, self.scope(extension).inputs);
            direct.extend(implemented.iter().map(|it| it.substitute(&env)));
        }
        let mut all = direct.clone();
        for one in &direct {
            if let Value::Instance(place, env) = one {
                all.extend(self.ancestors(*place).iter().map(|it| it.substitute(env)));
            }
        }
        all
    }

    /// The names of the repository's traits that declare a method.
    pub(super) fn traits_declaring(&mut self, method: &'g str) -> Rc<[&'g str]> {
        let graph = self.graph;
        let in_file = |file| {
            let symbols = graph.symbols(file);
            let named = symbols.iter().filter(|symbol| symbol.name == method);
            let parents = named.filter_map(|symbol| symbols.get(symbol.parent? as usize));
            parents.filter(|it| it.kind == Kind::Interface).map(|it| it.name.as_str())
        };
        let files = || graph.files_defining(method).filter(|it| graph.family(*it) == Family::Rust);
        let mut seen = FxHashSet::default();
        let find = || files().flat_map(in_file).filter(|name| seen.insert(*name)).collect();
        Rc::clone(self.traits.entry(method).or_insert_with(find))
    }

    /// A member of a type parameter. What its bounds declare comes before all else.
    pub(super) fn bounded_member(
        &mut self,
        generic: Place,
        this: &Value<'g>,
        name: &'g str,
        space: Space,
    ) -> Option<Value<'g>> {
        let (of, bound) = (Value::Generic(generic), self.bound(generic));
        let declared =
            self.traits_of(&of).iter().find_map(|it| self.own_member(it, this, name, space));
        if let Some((found, _)) = declared {
            return Some(found);
        }
        let constrained =
            (space == Space::Value).then(|| self.constrained_member(&of, name)).flatten();
        constrained.or_else(|| match bound {
            Value::Unknown => self.blanket_member(&of, name, space),
            _ => self.member_for(&bound, this, name, space),
        })
    }

    /// From a trait that some `where` clause of the file demands of the type.
    fn constrained_member(&mut self, of: &Value<'g>, name: &'g str) -> Option<Value<'g>> {
        let file = self.here();
        if self.traits_declaring(name).is_empty() {
            return None;
        }
        for (subject, bound) in &self.program(file).constraints {
            let is_about_it = match (self.eval(file, *subject), of) {
                (Value::Generic(ours), Value::Generic(theirs)) => ours == *theirs,
                (Value::Projection(ours), Value::Generic(theirs)) => {
                    matches!(ours.declared, Value::Generic(it) if it == *theirs)
                }
                (subject, _) => fits(&subject, of, 1),
            };
            if !is_about_it {
                continue;
            }
            for bound in self.eval(file, *bound).options() {
                if let Some((found, _)) = self
                    .traits_of(bound)
                    .iter()
                    .find_map(|it| self.own_member(it, of, name, Space::Value))
                {
                    self.infer();
                    return Some(found);
                }
            }
        }
        None
    }

    /// A trait's default method, one from a blanket `impl`, or a member of what it derefs to.
    pub(super) fn rust_provided_member(
        &mut self,
        of: &Value<'g>,
        this: &Value<'g>,
        name: &'g str,
        space: Space,
    ) -> Option<Value<'g>> {
        if space == Space::Value && !self.traits_declaring(name).is_empty() {
            for implemented in self.traits_of(of).iter().skip(1) {
                if let Some((found, _)) = self.own_member(implemented, this, name, space) {
                    return Some(found);
                }
            }
            let constrained = self.constrained_member(of, name);
            if let Some(found) = constrained.or_else(|| self.blanket_member(this, name, space)) {
                return Some(found);
            }
        }
        let target = self.deref(of).filter(|_| space != Space::Type && name != "clone")?;
        self.member_for(&target, &target, name, space)
    }

    pub(super) fn deref(&mut self, of: &Value<'g>) -> Option<Value<'g>> {
        let (extension, env) = self.extensions_of(of, |it, scope| it.has(scope, "deref")).pop()?;
        let target = self.bound_in(extension, "Target", Space::Type)?;
        Some(self.instance(&target).substitute(&env))
    }

    /// From an `impl<T: Bounds> Trait for T`.
    fn blanket_member(&mut self, of: &Value<'g>, name: &'g str, space: Space) -> Option<Value<'g>> {
        for owner in self.traits_declaring(name).iter().filter(|_| space == Space::Value) {
            for extension in self.filed_under(owner, self.here()).iter().copied() {
                let Value::Generic(generic) =
                    self.eval(extension.file, self.scope(extension).result)
                else {
                    continue;
                };
                let (bounds, traits) = (self.bound(generic), self.traits_of(of));
                let ours =
                    || bounds.options().iter().filter(|it| matches!(it, Value::Instance(..)));
                let is_met = ours().all(|bound| traits.iter().any(|it| fits(bound, it, 0)));
                let is_imported = self.has(Place { file: self.here(), index: TOP }, owner);
                // A type from outside has methods of its own that are not known here.
                let applies = match of {
                    _ if is_met && ours().next().is_some() => true,
                    Value::Outside(_) => is_met && is_imported,
                    _ => is_met || is_imported,
                };
                if applies {
                    let implemented = self.eval_all(extension.file, self.scope(extension).inputs);
                    if let Some((found, _)) =
                        implemented.first().and_then(|it| self.own_member(it, of, name, space))
                    {
                        self.infer();
                        return Some(found);
                    }
                }
            }
        }
        None
    }

    pub(super) fn rust_outside_member(
        &mut self,
        of: &Value<'g>,
        outside: &Outside<'g>,
        name: &'g str,
        space: Space,
    ) -> Option<Value<'g>> {
        let is_own = matches!(name, "clone" | "as_ref" | "as_mut")
            || outside.name == "Pin"
                && matches!(name, "get_mut" | "get_ref" | "set" | "get_unchecked_mut")
            || outside.name == "NonNull" && matches!(name, "as_ptr" | "cast")
            || outside.name == "Guard"
                && matches!(name, "unwrap" | "expect" | "unwrap_or_else" | "map_err");
        if is_pointer(outside.name) && !outside.holds.is_empty() && !is_own && space != Space::Type
        {
            let inner = outside.held(0);
            let found = self.member_for(&inner, &inner, name, space);
            return found.or_else(|| Some(inner).filter(|_| name == "0"));
        }
        // Only a trait of ours can add to a type that is not.
        if space == Space::Value && !self.traits_declaring(name).is_empty() {
            let found = self.extension_member(of, name, space);
            if let Some(found) = found.or_else(|| self.rust_provided_member(of, of, name, space)) {
                self.infer();
                return Some(found);
            }
        }
        Some(of.outside_member(name))
    }
}

/// Whether an extension of `target` is for `actual`, as far as their arguments are known.
pub(super) fn fits(target: &Value<'_>, actual: &Value<'_>, depth: u8) -> bool {
    let allows = |ours: &Value<'_>, theirs: &Value<'_>| {
        let is_concrete = |it: &Value<'_>| matches!(it, Value::Instance(..) | Value::Outside(_));
        depth == 0 || !is_concrete(ours) || !is_concrete(theirs) || fits(ours, theirs, depth - 1)
    };
    match (target, actual) {
        (Value::Outside(a), Value::Outside(b)) => {
            a.name == b.name && a.holds.iter().zip(&b.holds).all(|(a, b)| allows(a, b))
        }
        (Value::Instance(a, ours), Value::Instance(b, theirs)) => {
            a == b && ours.iter().zip(theirs.iter()).all(|(a, b)| a.0 != b.0 || allows(&a.1, &b.1))
        }
        (Value::Object(a, _), Value::Object(b, _))
        | (Value::Function(a, _), Value::Function(b, _) | Value::Instance(b, _)) => a == b,
        _ => false,
    }
}
