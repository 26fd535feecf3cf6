//! A value's members: its type's own, and those of the type's ancestors.

use std::rc::Rc;

use super::Resolver;
use super::eval::Key;
use super::names::MAX_BINDINGS;
use super::value::{Env, Place, Projection, Value};
use crate::extract::program::{Origin, ScopeKind, Space, UNKNOWN};
use crate::languages::Family;

const MAX_ANCESTORS: usize = 48;
/// An attribute is known by the first few values that methods give it.
const MAX_ATTRIBUTES: usize = 4;

impl<'g> Resolver<'g> {
    /// `None` if the value is known to have no such member.
    pub(super) fn member(
        &mut self,
        of: &Value<'g>,
        name: &'g str,
        space: Space,
    ) -> Option<Value<'g>> {
        let found = self.member_for(of, of, name, space);
        match self.family {
            // Derived and blanket methods of the standard library.
            Family::Rust if space == Space::Value && !matches!(of, Value::Module(_)) => {
                found.or_else(|| Some(of.outside_member(name)))
            }
            Family::Rust
                if let Value::Type(inner) = of
                    && matches!(**inner, Value::Generic(_) | Value::Projection(_)) =>
            {
                let declared = self.instance(&found.unwrap_or_default());
                let projection = Projection { of: Value::clone(inner), name, declared };
                Some(Value::Projection(Rc::new(projection)).type_of())
            }
            Family::Python if name == "__class__" => Some(of.clone().type_of()),
            _ => found,
        }
    }

    /// Looks in `of`, on behalf of the value that `self` will be.
    pub(super) fn member_for(
        &mut self,
        of: &Value<'g>,
        this: &Value<'g>,
        name: &'g str,
        space: Space,
    ) -> Option<Value<'g>> {
        self.nested(|it| match of {
            Value::Unknown => Some(Value::Unknown),
            Value::Union(options) => {
                let is_receiver = std::ptr::eq(of, this);
                let member =
                    |one| it.member_for(one, if is_receiver { one } else { this }, name, space);
                let found: Vec<_> = options.iter().filter_map(member).collect();
                (!found.is_empty()).then(|| Value::union(found))
            }
            Value::Module(module) => it.module_member(*module, name, space),
            Value::Folder(dir) if it.family == Family::Go => it.go_exported(dir, name),
            Value::Folder(dir) => it.python_module(&baba_repo::path::join(dir, name)),
            Value::Type(_) if name == "prototype" => Some(it.instance(of)),
            Value::Type(_) => {
                let instance = it.instance(of);
                it.member_for(&instance, &instance, name, space)
            }
            Value::Generic(generic) if it.family == Family::Rust => {
                it.bounded_member(*generic, this, name, space)
            }
            Value::Generic(generic) => {
                let bound = it.bound(*generic);
                it.member_for(&bound, this, name, space)
            }
            Value::Projection(projection) => {
                let actual = it.project(projection);
                it.member_for(&actual, &actual, name, space)
            }
            Value::Super(class) => {
                let own = it.eval(class.file, it.scope(*class).this);
                let (this, env) = (it.instance(&own), Rc::clone(&it.no_env));
                it.inherited((*class, &env), &this, name, space, None)
            }
            Value::Instance(place, env) | Value::Object(place, env) => {
                it.instance_member(of, (*place, env), this, name, space)
            }
            Value::Function(..) if it.family == Family::Script => {
                let own = it.extension_member(of, name, space);
                own.or_else(|| Some(of.outside_member(name)))
            }
            Value::Tuple(items) if let Ok(place) = name.parse::<usize>() => {
                items.get(place).cloned()
            }
            Value::Outside(outside) if it.family == Family::Rust => {
                it.rust_outside_member(of, outside, name, space)
            }
            Value::Outside(_) | Value::Tuple(_) | Value::Function(..) => {
                Some(of.outside_member(name))
            }
        })
    }

    fn instance_member(
        &mut self,
        of: &Value<'g>,
        (place, env): (Place, &Env<'g>),
        this: &Value<'g>,
        name: &'g str,
        space: Space,
    ) -> Option<Value<'g>> {
        let found = match self.own_member(of, this, name, space) {
            Some((value, origin)) if origin != Origin::Attribute && value.is_known() => {
                return Some(value);
            }
            own => self.inherited((place, env), this, name, space, own.map(|(value, _)| value)),
        };
        match self.family {
            Family::Rust if matches!(found, None | Some(Value::Outside(_))) => {
                self.rust_provided_member(of, this, name, space).or(found)
            }
            Family::Go if found.is_none() && self.scope(place).result != UNKNOWN => {
                let underlying = self.eval(place.file, self.scope(place).result).substitute(env);
                self.member_for(&underlying, this, name, space)
            }
            _ => found,
        }
    }

    /// `assigned` is what a subclass's methods set it to. A type declared further up overrules it.
    fn inherited(
        &mut self,
        (class, env): (Place, &Env<'g>),
        this: &Value<'g>,
        name: &'g str,
        space: Space,
        mut assigned: Option<Value<'g>>,
    ) -> Option<Value<'g>> {
        let mut outside = None;
        for ancestor in self.ancestors(class).iter() {
            let ancestor = ancestor.substitute(env);
            if let Value::Outside(_) = ancestor {
                outside = outside.or(Some(ancestor));
            } else if let Some((value, origin)) = self.own_member(&ancestor, this, name, space) {
                let is_open = assigned.as_ref().is_none_or(|assigned| !assigned.is_known());
                let is_firm = origin == Origin::Declared || is_open && origin != Origin::Attribute;
                if is_firm && value.is_known() {
                    return Some(value);
                } else if is_open {
                    assigned = Some(value);
                }
            }
        }
        assigned.or_else(|| Some(outside?.outside_member(name)).filter(|_| space == Space::Value))
    }

    /// A member that the type of an instance defines itself, and how.
    pub(super) fn own_member(
        &mut self,
        of: &Value<'g>,
        this: &Value<'g>,
        name: &'g str,
        space: Space,
    ) -> Option<(Value<'g>, Origin)> {
        let (Value::Instance(place, env) | Value::Object(place, env)) = of else { return None };
        let Some((value, origin)) = self.defined_in(*place, name, space) else {
            return Some((self.extension_member(of, name, space)?, Origin::Item));
        };
        if !value.is_open() {
            return Some((value, origin));
        }
        let mut env = env.to_vec();
        env.push((place.with(self.scope(*place).this), this.clone()));
        Some((value.substitute(&env), origin))
    }

    pub(super) fn defined_in(
        &mut self,
        scope: Place,
        name: &str,
        space: Space,
    ) -> Option<(Value<'g>, Origin)> {
        let all = self.program(scope.file).bindings(scope.index, name);
        let bindings = || all.iter().take(MAX_BINDINGS).filter(|binding| binding.space == space);
        bindings().next()?;
        self.land(scope, all, space);
        if let Some(declared) = bindings().find(|binding| binding.origin == Origin::Declared) {
            return Some((self.eval(scope.file, declared.value), Origin::Declared));
        }
        let in_body = self.bound_in(scope, name, space);
        if !self.is_dynamic() || matches!(in_body, Some(Value::Function(..))) {
            return Some((in_body?, Origin::Item));
        }
        if bindings().any(|binding| binding.origin != Origin::Item) {
            self.infer();
        }
        let origin = if in_body.is_some() { Origin::Assigned } else { Origin::Attribute };
        let set = bindings().filter(|it| it.origin == Origin::Attribute && it.value != UNKNOWN);
        let mut values = Vec::from_iter(in_body);
        for binding in set.take(MAX_ATTRIBUTES) {
            values.push(self.eval(scope.file, binding.value));
        }
        Some((Value::union(values), origin))
    }

    /// In the order in which members are looked for, in terms of the type's own parameters.
    pub(super) fn ancestors(&mut self, class: Place) -> Rc<[Value<'g>]> {
        let scope = self.scope(class);
        let has_bases = scope.inputs.length > 0 && scope.kind == ScopeKind::Type;
        match has_bases.then(|| self.remembered(Key::Ancestors(class), |it| it.linearise(class))) {
            Some(Value::Tuple(all)) => all,
            _ => Rc::new([]),
        }
    }

    fn linearise(&mut self, class: Place) -> Value<'g> {
        let place = |value: &Value<'g>| match value {
            Value::Instance(place, _) | Value::Object(place, _) => Some(*place),
            _ => None,
        };
        let direct = self.eval_all(class.file, self.scope(class).inputs);
        let direct: Vec<_> = direct.iter().flat_map(Value::options).cloned().collect();
        // In Go the shallowest comes first.
        let mut all = if self.family == Family::Go { direct.clone() } else { Vec::new() };
        for base in direct {
            let mut line = vec![base.clone()];
            if let Value::Instance(base, env) | Value::Object(base, env) = &base {
                line.extend(self.ancestors(*base).iter().map(|further| further.substitute(env)));
            }
            // In Python a shared base comes after all that derive from it.
            for next in line.into_iter().filter(|next| place(next) != Some(class)) {
                match all.iter().position(|had| place(had).is_some() && place(had) == place(&next))
                {
                    Some(at) if self.family == Family::Python => _ = all.remove(at),
                    Some(_) => continue,
                    None => {}
                }
                all.push(next);
            }
        }
        all.truncate(MAX_ANCESTORS);
        Value::Tuple(all.into())
    }
}
