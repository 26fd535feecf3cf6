//! What a name means in a scope, and in a module as seen from outside.

use baba_repo::path;

use super::Resolver;
use super::value::{Place, Value};
use crate::extract::program::{
    Binding, DEFAULT, EXPORTS, ExprId, GLOB, Origin, ScopeKind, Space, TOP,
};
use crate::languages::Family;

/// A name that is assigned more often than this is known by its latest few values.
const MAX_ASSIGNMENTS: usize = 6;
/// Nor are more of its bindings looked at than this.
pub(super) const MAX_BINDINGS: usize = 256;
/// When a scope has run to its end.
pub(super) const LATE: ExprId = ExprId::MAX;

impl<'g> Resolver<'g> {
    /// Whether a function sees what is assigned around it after its own text.
    pub(super) fn is_dynamic(&self) -> bool {
        matches!(self.family, Family::Python | Family::Script)
    }

    pub(super) fn name(
        &mut self,
        from: Place,
        name: &'g str,
        space: Space,
        at: ExprId,
    ) -> Value<'g> {
        if self.family == Family::Rust
            && space == Space::Type
            && let Some(module) = self.rust_keyword(from, name)
        {
            return module;
        }
        let (program, mut time) = (self.program(from.file), at);
        for index in program.outwards(from.index) {
            let (place, kind) = (from.with(index), program.scope(index).kind);
            let has_members = matches!(kind, ScopeKind::Type | ScopeKind::Extension);
            if has_members && (self.family != Family::Python || place != from) {
                continue;
            }
            let bindings = program.bindings(index, name);
            if !bindings.is_empty() {
                let mut found = self.chosen(place, bindings, space, at, time);
                if found.is_none() && self.is_dynamic() && !has_members {
                    found = self.chosen(place, bindings, space, at, LATE);
                }
                // A Rust import is bound in both spaces, though it may be in only one.
                let is_import = self.family == Family::Rust
                    && bindings.iter().all(|it| it.origin == Origin::Item);
                if let Some(value) = found.filter(|value| value.is_known() || !is_import) {
                    return if index == TOP && self.family == Family::Go {
                        self.go_global(from, name)
                    } else {
                        value
                    };
                }
            }
            // The path of a glob does not go through the globs beside it, which would be circular.
            let globs = program.bindings(index, GLOB);
            let is_in_glob = || globs.iter().any(|glob| program.root(glob.value) == at);
            if !globs.is_empty()
                && self.family != Family::Go
                && !is_in_glob()
                && let Some(value) = self.through_globs(place, name, space, &mut vec![place])
            {
                return value;
            }
            match kind {
                ScopeKind::Function if self.is_dynamic() => time = LATE,
                ScopeKind::Module if self.family == Family::Rust => break,
                _ => {}
            }
        }
        match self.family {
            Family::Go => self.go_global(from, name),
            Family::Rust if let Some(root) = self.rust_crate(from.file, name, space) => root,
            _ => Value::outside(name, []),
        }
    }

    /// The value of the bindings that may be in force. `at` is where the name is written, and
    /// `time` when it is read.
    pub(super) fn chosen(
        &mut self,
        scope: Place,
        bindings: &[Binding],
        space: Space,
        at: ExprId,
        time: ExprId,
    ) -> Option<Value<'g>> {
        let holds = |binding: &Binding, time| binding.until.is_none_or(|until| time < until);
        let earlier = &bindings[..bindings.partition_point(|it| it.from <= time)];
        let earlier = &earlier[earlier.len().saturating_sub(MAX_BINDINGS)..];
        let visible =
            || earlier.iter().filter(|it| it.space == space && it.origin != Origin::Attribute);
        let declared = visible().rfind(|it| it.origin == Origin::Declared);
        let (mut values, mut is_certain) = (Vec::new(), true);
        for binding in visible().rev() {
            if binding.origin == Origin::Narrowed {
                if at != LATE
                    && binding.from <= at
                    && holds(binding, at)
                    && let Some(narrowed) = self.eval(scope.file, binding.value).known()
                {
                    values.push(narrowed);
                    break;
                }
                continue;
            }
            if time == LATE && declared.is_some_and(|declared| declared != binding) {
                continue;
            }
            values.push(self.eval(scope.file, binding.value));
            is_certain &= values.len() == 1 || binding.origin == Origin::Item;
            let is_last = binding.origin != Origin::Item && holds(binding, time);
            if is_last || binding.origin != Origin::Item && values.len() >= MAX_ASSIGNMENTS {
                break;
            }
        }
        if !is_certain {
            self.infer();
        }
        let value = match values.len() {
            0 | 1 => values.pop()?,
            _ => Value::union(values.into_iter().rev()),
        };
        self.land(scope, bindings, space);
        Some(match declared {
            Some(declared) if !value.is_known() => self.eval(scope.file, declared.value),
            _ => value,
        })
    }

    /// What a scope has bound once it has run.
    pub(super) fn bound_in(&mut self, scope: Place, name: &str, space: Space) -> Option<Value<'g>> {
        let bindings = self.program(scope.file).bindings(scope.index, name);
        if bindings.is_empty() { None } else { self.chosen(scope, bindings, space, LATE, LATE) }
    }

    /// `seen` has the modules that were searched already.
    pub(super) fn through_globs(
        &mut self,
        scope: Place,
        name: &'g str,
        space: Space,
        seen: &mut Vec<Place>,
    ) -> Option<Value<'g>> {
        let (mut ours, mut found) = (Vec::new(), None);
        for glob in self.program(scope.file).bindings(scope.index, GLOB).iter().rev() {
            for source in self.eval(scope.file, glob.value).options() {
                let value = match source {
                    Value::Module(module)
                        if !seen.contains(module) && self.is_public(*module, name) =>
                    {
                        seen.push(*module);
                        self.nested(|it| it.exported(*module, name, space, seen))
                    }
                    Value::Folder(_) | Value::Object(..) => self.member(source, name, space),
                    // An enum's variants.
                    Value::Type(inner) if let Value::Instance(place, _) = **inner => {
                        self.bound_in(place, name, space)
                    }
                    _ => None,
                };
                match value {
                    Some(Value::Outside(_) | Value::Unknown) => found = found.or(value),
                    // Rust allows the same name twice only under different `cfg`s.
                    Some(twin) if self.family == Family::Rust => ours.push(twin),
                    Some(_) => return value,
                    None => {}
                }
            }
        }
        Value::union(ours).known().or_else(|| found?.known())
    }

    fn is_public(&self, module: Place, name: &str) -> bool {
        let program = self.program(module.file);
        match (self.family, &program.public) {
            (Family::Python, Some(all)) => all.iter().any(|id| program.name(*id) == name),
            (Family::Python, None) => !name.starts_with('_'),
            (Family::Script, _) => name != DEFAULT,
            _ => true,
        }
    }

    fn exported(
        &mut self,
        module: Place,
        name: &'g str,
        space: Space,
        seen: &mut Vec<Place>,
    ) -> Option<Value<'g>> {
        let is_script = self.family == Family::Script && module.index == TOP;
        let scope = if is_script { module.with(EXPORTS) } else { module };
        let own = self.bound_in(scope, name, space);
        if own.as_ref().is_some_and(Value::is_known) {
            return own;
        }
        self.through_globs(scope, name, space, seen).or(own)
    }

    pub(super) fn module_member(
        &mut self,
        module: Place,
        name: &'g str,
        space: Space,
    ) -> Option<Value<'g>> {
        if self.family == Family::Rust && name == "super" {
            return Some(self.rust_parent(module));
        }
        let found = self.exported(module, name, space, &mut vec![module]);
        if found.as_ref().is_some_and(Value::is_known) {
            return found;
        }
        let file = self.graph.path(module.file);
        let other = match self.family {
            Family::Python if path::name(file).starts_with("__init__.") => {
                self.python_module(&path::join(path::parent(file), name))
            }
            // What CommonJS exports as a whole is its default, and holds its other exports.
            Family::Script if found.is_none() && name == DEFAULT => Some(Value::Module(module)),
            Family::Script if found.is_none() => {
                let whole = self.bound_in(module.with(EXPORTS), DEFAULT, Space::Value)?;
                self.member(&whole, name, Space::Value)
            }
            _ => None,
        };
        other.or(found)
    }

    /// The fixture of a test's class or file, or of the nearest `conftest.py`.
    pub(super) fn fixture(&mut self, from: Place, name: &'g str) -> Value<'g> {
        self.infer();
        let graph = self.graph;
        let folders = path::ancestors(path::parent(graph.path(from.file)));
        let shared = folders.filter_map(|dir| graph.file(&path::join(dir, "conftest.py")));
        let own = self.program(from.file).outwards(from.index).map(|index| from.with(index));
        let mut scopes = own.chain(shared.map(|file| Place { file, index: TOP }));
        let found = scopes.find_map(|scope| self.bound_in(scope, name, Space::Fixture)?.known());
        found.unwrap_or_default()
    }
}
