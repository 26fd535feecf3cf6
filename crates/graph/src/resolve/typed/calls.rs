//! What calls, constructions and type arguments give, and the type parameters that they settle.

use std::rc::Rc;

use super::Resolver;
use super::value::{Env, Place, Value};
use crate::FileId;
use crate::extract::program::{CALL, CONSTRUCT, DEFAULT, EXPORTS, ExprId, Space, Step};
use crate::languages::Family;

/// Expressions of a file, which are evaluated only if the result depends on them.
pub(super) type Arguments<'g> = (FileId, &'g [ExprId]);

impl<'g> Resolver<'g> {
    pub(super) fn argument(&mut self, (file, all): Arguments<'g>, place: usize) -> Value<'g> {
        all.get(place).map_or(Value::Unknown, |id| self.eval(file, *id))
    }

    pub(super) fn call(&mut self, callee: &Value<'g>, arguments: Arguments<'g>) -> Value<'g> {
        let callee = self.overload(callee, arguments).unwrap_or(callee);
        callee.map(|one| {
            self.nested(|it| match &one {
                Value::Function(function, env) => it.result(*function, env, arguments),
                Value::Type(_) => it.construct(&one, arguments),
                Value::Outside(outside) => it.call_outside(outside, arguments),
                _ => {
                    let function = it.as_function(&one);
                    it.call(&function, arguments)
                }
            })
        })
    }

    /// Among the signatures of one function, the first that takes so many arguments.
    fn overload<'v>(
        &self,
        callee: &'v Value<'g>,
        arguments: Arguments<'g>,
    ) -> Option<&'v Value<'g>> {
        let place = |it: &Value<'g>| if let Value::Function(at, _) = it { Some(*at) } else { None };
        let Value::Union(options) = callee else { return None };
        let symbol = self.symbol_of(place(options.first()?)?)?;
        options
            .iter()
            .all(|it| place(it).and_then(|at| self.symbol_of(at)) == Some(symbol))
            .then_some(())?;
        let count =
            |it: &Value<'g>| place(it).map_or(0, |at| self.scope(at).inputs.length as usize);
        let exact = options.iter().find(|it| count(it) == arguments.1.len());
        exact.or_else(|| options.iter().find(|it| count(it) > arguments.1.len())).or(options.last())
    }

    /// The function that runs when a value that is none is called.
    pub(super) fn as_function(&mut self, value: &Value<'g>) -> Value<'g> {
        match value {
            Value::Generic(generic) => self.bound(*generic),
            Value::Module(module) if self.family == Family::Script => {
                self.bound_in(module.with(EXPORTS), DEFAULT, Space::Value).unwrap_or_default()
            }
            Value::Instance(place, env) if self.family == Family::Go => {
                self.eval(place.file, self.scope(*place).result).substitute(env)
            }
            Value::Instance(..) | Value::Object(..) if self.is_dynamic() => {
                self.member(value, CALL, Space::Value).unwrap_or_default()
            }
            _ => Value::Unknown,
        }
    }

    fn result(&mut self, function: Place, env: &Env<'g>, arguments: Arguments<'g>) -> Value<'g> {
        let result = self.eval(function.file, self.scope(function).result);
        if !result.is_open() {
            return result;
        }
        let mut env = env.to_vec();
        if result.substitute(&env).is_open() {
            self.settle(function, arguments, &mut env);
        }
        result.substitute(&env)
    }

    /// `result` is a value of the type that the call is expected to give.
    pub(super) fn settled(
        &mut self,
        callee: Value<'g>,
        arguments: Arguments<'g>,
        result: ExprId,
    ) -> Value<'g> {
        let Value::Function(function, env) = &callee else { return callee };
        if self.scope(*function).generics.length == 0 && self.family != Family::Python {
            return callee;
        }
        let mut env = env.to_vec();
        self.settle(*function, arguments, &mut env);
        let wanted = self.eval(arguments.0, result);
        if wanted.is_known() {
            let declared = self.eval(function.file, self.scope(*function).result);
            self.unify(&declared, &wanted, &mut env);
        }
        Value::Function(*function, env.into())
    }

    /// Adds to `env` what the arguments say about the type parameters in a function's inputs.
    fn settle(
        &mut self,
        function: Place,
        arguments: Arguments<'g>,
        env: &mut Vec<(Place, Value<'g>)>,
    ) {
        let inputs = self.program(function.file).list(self.scope(function).inputs);
        for (place, input) in inputs.iter().take(arguments.1.len()).enumerate() {
            let declared = self.eval(function.file, *input);
            if declared.is_open() && !matches!(declared, Value::Object(..)) {
                let given = self.argument(arguments, place);
                self.unify(&declared, &given, env);
            }
        }
    }

    pub(super) fn unify(
        &mut self,
        declared: &Value<'g>,
        given: &Value<'g>,
        env: &mut Vec<(Place, Value<'g>)>,
    ) {
        if !given.is_known() || !declared.is_open() {
            return;
        }
        self.nested(|it| match (declared, given) {
            (Value::Generic(generic), _) if env.iter().all(|(known, _)| known != generic) => {
                env.push((*generic, given.clone()));
                // `F: Fn() -> R` and `I: Iterator<Item = T>` settle further ones.
                if it.family == Family::Rust {
                    let bound = it.bound(*generic);
                    it.unify(&bound, given, env);
                }
            }
            (Value::Union(options), _) => {
                // A bare parameter would take anything, so the others have their turn first.
                let (bare, others): (Vec<_>, Vec<_>) =
                    options.iter().partition(|option| matches!(option, Value::Generic(_)));
                others.into_iter().chain(bare).for_each(|option| it.unify(option, given, env));
            }
            (Value::Type(inner), Value::Type(_)) => {
                let instance = it.instance(given);
                it.unify(inner, &instance, env);
            }
            (Value::Function(..), Value::Function(..) | Value::Type(_)) => {
                let (ours, theirs) =
                    (it.step(declared, Step::Result), it.step(given, Step::Result));
                it.unify(&ours, &theirs, env);
            }
            (Value::Outside(ours), Value::Function(..) | Value::Type(_))
                if ours.name == "Callable" =>
            {
                let result = it.step(given, Step::Result);
                it.unify(&ours.held(1), &result, env);
            }
            (Value::Outside(ours), Value::Outside(theirs)) => {
                ours.holds.iter().zip(&theirs.holds).for_each(|(a, b)| it.unify(a, b, env));
            }
            (Value::Tuple(ours), Value::Tuple(theirs)) => {
                ours.iter().zip(theirs.iter()).for_each(|(a, b)| it.unify(a, b, env));
            }
            (Value::Instance(class, ours), Value::Instance(actual, known)) if class == actual => {
                for (name, value) in ours.iter() {
                    if let Some((_, theirs)) = known.iter().find(|(other, _)| other == name) {
                        it.unify(value, theirs, env);
                    }
                }
            }
            (Value::Instance(class, _), Value::Instance(actual, known)) => {
                let is_it =
                    |base: &&Value<'g>| matches!(base, Value::Instance(at, _) if at == class);
                if let Some(base) = it.ancestors(*actual).iter().find(is_it) {
                    it.unify(declared, &base.substitute(known), env);
                }
            }
            _ => {}
        });
    }

    pub(super) fn constructor(&mut self, instance: &Value<'g>) -> Option<Value<'g>> {
        let name = super::constructor_name(self.family)?;
        self.member(instance, name, Space::Value)
    }

    pub(super) fn construct(&mut self, class: &Value<'g>, arguments: Arguments<'g>) -> Value<'g> {
        match class {
            Value::Type(_) => self.instance(class).map(|instance| match &instance {
                Value::Instance(place, env)
                    if env.is_empty() && self.scope(*place).generics.length > 0 =>
                {
                    let mut env = Vec::new();
                    if let Some(Value::Function(function, _)) = self.constructor(&instance) {
                        self.settle(function, arguments, &mut env);
                    }
                    Value::Instance(*place, env.into())
                }
                _ => instance,
            }),
            Value::Function(function, _) => Value::Instance(*function, Rc::clone(&self.no_env)),
            Value::Outside(it) if it.holds.is_empty() && matches!(it.name, "Set" | "Array") => {
                let first = self.argument(arguments, 0);
                Value::outside(it.name, [self.step(&first, Step::Element)])
            }
            Value::Outside(it) if it.holds.is_empty() => Value::outside(it.name, [Value::Unknown]),
            Value::Outside(_) => class.clone(),
            Value::Module(_) | Value::Generic(_) => self
                .as_function(class)
                .map(|inner| self.nested(|it| it.construct(&inner, arguments))),
            _ => {
                let signature = self.member(class, CONSTRUCT, Space::Value).unwrap_or_default();
                self.call(&signature, arguments)
            }
        }
    }

    /// Gives type arguments to a type or function. On any other value, the brackets index it.
    pub(super) fn apply(&mut self, of: Value<'g>, arguments: Arguments<'g>) -> Value<'g> {
        let given = |it: &mut Self| -> Vec<_> {
            let values = arguments.1.iter().map(|id| it.eval(arguments.0, *id)).collect::<Vec<_>>();
            values.iter().map(|value| it.instance(value)).collect()
        };
        match &of {
            Value::Type(inner) if let Value::Instance(place, _) = **inner => {
                let values = given(self);
                Value::Instance(place, self.paired(place, values).into()).type_of()
            }
            Value::Function(place, env) => {
                let values = given(self);
                let own = self.paired(*place, values);
                Value::Function(*place, own.into_iter().chain(env.iter().cloned()).collect())
            }
            Value::Outside(outside) if outside.holds.is_empty() => {
                let values = given(self);
                self.apply_outside(outside, values)
            }
            Value::Type(_) => of,
            _ if self.family == Family::Script => of,
            _ => self.step(&of, Step::Index),
        }
    }

    /// A scope's type parameters, each with its argument if that is known.
    fn paired(&mut self, scope: Place, values: Vec<Value<'g>>) -> Vec<(Place, Value<'g>)> {
        let mut generics = Vec::new();
        for declared in self.eval_all(scope.file, self.scope(scope).generics) {
            if let Value::Generic(generic) = self.instance(&declared)
                && !generics.contains(&generic)
            {
                generics.push(generic);
            }
        }
        generics.into_iter().zip(values).filter(|(_, value)| value.is_known()).collect()
    }

    /// A value of the type that a function declares for a parameter.
    pub(super) fn parameter(&mut self, function: &Value<'g>, place: usize) -> Value<'g> {
        function.map(|one| {
            self.nested(|it| match &one {
                Value::Function(function, env) => {
                    let inputs = it.program(function.file).list(it.scope(*function).inputs);
                    let declared = it.argument((function.file, inputs), place);
                    let callable = declared.map(|option| match option {
                        Value::Generic(generic)
                            if let bound @ (Value::Function(..) | Value::Union(_)) =
                                it.bound(generic)
                                && bound
                                    .options()
                                    .iter()
                                    .any(|it| matches!(it, Value::Function(..))) =>
                        {
                            bound
                        }
                        other => other,
                    });
                    callable.substitute(env)
                }
                Value::Outside(outside) => it.outside_parameter(outside, place),
                Value::Type(_) => {
                    let instance = it.instance(&one);
                    let constructor = it.constructor(&instance).unwrap_or_default();
                    it.parameter(&constructor, place)
                }
                _ => {
                    let function = it.as_function(&one);
                    it.parameter(&function, place)
                }
            })
        })
    }
}
