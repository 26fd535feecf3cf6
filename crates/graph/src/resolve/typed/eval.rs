//! Evaluates expressions, within bounds and with the same result in any order.
//!
//! A value is remembered only if no cycle was met on the way to it, and along with how deep that
//! way went. A question that goes too deep or round too many cycles is abandoned as a whole, so
//! what happens to be remembered never changes an answer.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::slots::Watch;
use super::value::{Env, Place, Value};
use crate::extract::program::{
    Expr, ExprId, List, Program, Scope, ScopeKind, Space, Step, UNKNOWN,
};
use crate::languages::Family;
use crate::{Confidence, FileId, Graph};

const MAX_DEPTH: u32 = 200;
/// Of one question: the values that are computed without being remembered.
const MAX_CYCLIC: u32 = 2000;
/// Of one expression: the steps between types that it takes by itself.
const MAX_STEPS: u32 = 1000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Expr(Place),
    Ancestors(Place),
}

enum Entry<'g> {
    Open,
    Done { value: Value<'g>, height: u32, is_inferred: bool },
}

/// What has happened while one value was computed.
#[derive(Clone, Copy)]
struct Trace {
    file: FileId,
    deepest: u32,
    steps: u32,
    is_cyclic: bool,
    is_inferred: bool,
}

/// Answers questions about the files of one family, on one thread.
pub(in crate::resolve) struct Resolver<'g> {
    pub(super) graph: &'g Graph<'g>,
    pub family: Family,
    /// The extensions that are filed under a name, by the file or Go package of the type.
    pub(super) extensions: FxHashMap<(&'g str, &'g str), Rc<[Place]>>,
    /// The traits that declare a method.
    pub(super) traits: FxHashMap<&'g str, Rc<[&'g str]>>,
    pub(super) no_env: Env<'g>,
    /// While it is set, the scopes in which a lookup finds the watched name are noted.
    pub(super) watch: Option<Watch<'g>>,
    memo: FxHashMap<Key, Entry<'g>>,
    trace: Trace,
    depth: u32,
    cyclic: u32,
    is_abandoned: bool,
}

impl Trace {
    fn new(file: FileId, deepest: u32) -> Self {
        Self { file, deepest, steps: 0, is_cyclic: false, is_inferred: false }
    }
}

impl<'g> Resolver<'g> {
    /// `None` if the file's language goes by name.
    pub fn new(graph: &'g Graph<'g>, file: FileId) -> Option<Self> {
        let family = graph.family(file);
        matches!(family, Family::Python | Family::Script | Family::Go | Family::Rust).then(|| {
            Self {
                graph,
                family,
                extensions: FxHashMap::default(),
                traits: FxHashMap::default(),
                no_env: Rc::new([]),
                watch: None,
                memo: FxHashMap::default(),
                trace: Trace::new(file, 0),
                depth: 0,
                cyclic: 0,
                is_abandoned: false,
            }
        })
    }

    /// Answers one question about a file, and tells how far the answer can be trusted.
    pub(super) fn ask<T: Default>(
        &mut self,
        file: FileId,
        question: impl FnOnce(&mut Self) -> T,
    ) -> (T, Confidence) {
        (self.trace, self.cyclic, self.is_abandoned) = (Trace::new(file, 0), 0, false);
        let answer = question(self);
        let confidence =
            if self.trace.is_inferred { Confidence::Likely } else { Confidence::Exact };
        (if self.is_abandoned { T::default() } else { answer }, confidence)
    }

    /// Marks the answer as one that a program can defy.
    pub(super) fn infer(&mut self) {
        self.trace.is_inferred = true;
    }

    /// The file of the expression that is being evaluated.
    pub(super) fn here(&self) -> FileId {
        self.trace.file
    }

    fn reach(&mut self, depth: u32) {
        self.trace.deepest = self.trace.deepest.max(depth);
        self.is_abandoned |= depth > MAX_DEPTH;
    }

    /// Every recursion goes through here.
    pub(super) fn nested<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.reach(self.depth + 1);
        self.trace.steps += 1;
        if self.is_abandoned || self.trace.steps > MAX_STEPS {
            return T::default();
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    pub(super) fn remembered(
        &mut self,
        key: Key,
        compute: impl FnOnce(&mut Self) -> Value<'g>,
    ) -> Value<'g> {
        match self.memo.get(&key) {
            Some(Entry::Open) => {
                self.trace.is_cyclic = true;
                return Value::Unknown;
            }
            Some(Entry::Done { value, height, is_inferred }) => {
                let (value, height) = (value.clone(), *height);
                self.trace.is_inferred |= is_inferred;
                self.reach(self.depth + height);
                return value;
            }
            None => self.memo.insert(key, Entry::Open),
        };
        let (Key::Expr(place) | Key::Ancestors(place)) = key;
        let outer = std::mem::replace(&mut self.trace, Trace::new(place.file, self.depth));
        // What a binding's value names is not what the lookup of that binding found.
        let watch = self.watch.take();
        let value = self.nested(compute);
        self.watch = watch;
        let Trace { deepest, is_cyclic, is_inferred, .. } =
            std::mem::replace(&mut self.trace, outer);
        self.trace.is_cyclic |= is_cyclic;
        self.trace.is_inferred |= is_inferred;
        self.reach(deepest);
        if is_cyclic || self.is_abandoned {
            self.memo.remove(&key);
            self.cyclic += 1;
            self.is_abandoned |= self.cyclic > MAX_CYCLIC;
        } else {
            let height = deepest - self.depth;
            self.memo.insert(key, Entry::Done { value: value.clone(), height, is_inferred });
        }
        value
    }

    pub(super) fn program(&self, file: FileId) -> &'g Program {
        &self.graph.body(file).program
    }

    pub(super) fn scope(&self, place: Place) -> &'g Scope {
        self.program(place.file).scope(place.index)
    }

    pub(super) fn eval(&mut self, file: FileId, index: ExprId) -> Value<'g> {
        if index == UNKNOWN {
            return Value::Unknown;
        }
        let place = Place { file, index };
        self.remembered(Key::Expr(place), |it| it.compute(place))
    }

    pub(super) fn eval_all(&mut self, file: FileId, list: List) -> Vec<Value<'g>> {
        self.program(file).list(list).iter().map(|id| self.eval(file, *id)).collect()
    }

    fn compute(&mut self, at: Place) -> Value<'g> {
        let (file, program) = (at.file, self.program(at.file));
        match program.expr(at.index) {
            Expr::Unknown | Expr::Macro(_) => Value::Unknown,
            Expr::Name { name, scope, space } => {
                self.name(at.with(scope), program.name(name), space, at.index)
            }
            Expr::Member { of, name, space } => {
                let of = self.eval(file, of);
                self.member(&of, program.name(name), space).unwrap_or_default()
            }
            Expr::Call { callee, arguments } => {
                let callee = self.eval(file, callee);
                self.call(&callee, (file, program.list(arguments)))
            }
            Expr::New { callee, arguments } => self
                .eval(file, callee)
                .map(|it| self.construct(&it, (file, program.list(arguments)))),
            Expr::Settled { callee, arguments, result } => self
                .eval(file, callee)
                .map(|it| self.settled(it, (file, program.list(arguments)), result)),
            Expr::Apply { of, arguments } => {
                self.eval(file, of).map(|it| self.apply(it, (file, program.list(arguments))))
            }
            Expr::Step { of, step } => {
                let of = self.eval(file, of);
                self.step(&of, step)
            }
            Expr::Define(scope) => self.definition(at.with(scope)),
            Expr::Generic { .. } => Value::Generic(at).type_of(),
            Expr::Import(specifier) => self.import(file, program.name(specifier)),
            Expr::Builtin { name, arguments } => {
                Value::outside(program.name(name), self.eval_all(file, arguments))
            }
            Expr::Tuple(items) => Value::Tuple(self.eval_all(file, items).into()),
            Expr::Union(options) => Value::union(self.eval_all(file, options)),
            Expr::Payload { of, variant, field } => {
                let (of, variant) = (self.eval(file, of), self.eval(file, variant));
                variant.map(|variant| self.payload(&of, &variant, program.name(field)))
            }
            Expr::Super(class) => Value::Super(at.with(class)),
            Expr::Fixture { name, scope } => self.fixture(at.with(scope), program.name(name)),
        }
    }

    pub(super) fn definition(&self, place: Place) -> Value<'g> {
        let (scope, env) = (self.scope(place), Rc::clone(&self.no_env));
        match scope.kind {
            ScopeKind::Module => Value::Module(place),
            ScopeKind::Function => Value::Function(place, env),
            ScopeKind::Type if scope.symbol.is_none() => Value::Object(place, env).type_of(),
            ScopeKind::Type | ScopeKind::Alias => Value::Instance(place, env).type_of(),
            ScopeKind::Block | ScopeKind::Extension => Value::Unknown,
        }
    }

    pub(super) fn step(&mut self, of: &Value<'g>, step: Step) -> Value<'g> {
        match step {
            Step::Instance => self.instance(of),
            Step::TypeOf => of.clone().type_of(),
            Step::Super => of.map(|it| {
                if let Value::Instance(class, _) = it {
                    Value::Super(class)
                } else {
                    Value::Unknown
                }
            }),
            Step::Assumed => {
                self.infer();
                of.clone()
            }
            Step::Parameter(place) => self.parameter(of, place.into()),
            Step::Result => self.call(of, (self.here(), &[])),
            Step::Guarded => match self.step(of, Step::Result) {
                Value::Outside(it) if it.name == "TypeGuard" => it.held(0),
                _ => Value::Unknown,
            },
            _ => of.map(|one| self.nested(|it| it.unwrap(&one, step))),
        }
    }

    /// A value of a type. What is no type, such as a tuple of values, stands for itself.
    pub(super) fn instance(&mut self, of: &Value<'g>) -> Value<'g> {
        of.map(|one| match one {
            Value::Type(inner) => match &*inner {
                Value::Instance(alias, env) if self.scope(*alias).kind == ScopeKind::Alias => {
                    self.eval(alias.file, self.scope(*alias).result).substitute(env)
                }
                value => value.clone(),
            },
            Value::Outside(it) if matches!(it.name, "Any" | "object" | "any") => Value::Unknown,
            other => other,
        })
    }

    /// A value of whatever a type parameter is bound by.
    pub(super) fn bound(&mut self, generic: Place) -> Value<'g> {
        match self.program(generic.file).expr(generic.index) {
            Expr::Generic { bound } => self.eval(generic.file, bound),
            _ => Value::Unknown,
        }
    }

    fn payload(&mut self, of: &Value<'g>, variant: &Value<'g>, field: &'g str) -> Value<'g> {
        match variant {
            Value::Outside(variant) if variant.name == "Err" => self.wrapped(of, 1),
            Value::Outside(_) => self.wrapped(of, 0),
            Value::Type(inner) => match (&**inner, of.options().first()) {
                (Value::Instance(place, _), known) => {
                    let env =
                        if let Some(Value::Instance(_, env)) = known { env } else { &self.no_env };
                    let typed = Value::Instance(*place, Rc::clone(env));
                    self.member(&typed, field, Space::Field).unwrap_or_default()
                }
                (other, _) => self.member(other, field, Space::Field).unwrap_or_default(),
            },
            _ => Value::Unknown,
        }
    }
}
