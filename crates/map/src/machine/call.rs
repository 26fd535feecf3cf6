//! Calls: into a framework, into the repository's own functions, or nowhere.

use std::rc::Rc;

use baba_syntax::Language;

use super::value::{Closure, Deferred};
use super::{Call, Machine, TableId, Value};
use crate::code::{self, Expr, FIELDS};
use crate::{frameworks, models};

const CONSTRUCTORS: [&str; 2] = ["constructor", "__init__"];
/// How many methods of one name a call on an interface may reach.
const MAX_IMPLEMENTATIONS: usize = 256;

impl<'a> Machine<'a> {
    pub(super) fn call(
        &mut self,
        site: &'a code::Call,
        scope: TableId,
        subject: Option<Value>,
    ) -> Value {
        // For a method, this is its object.
        let head = match &site.callee {
            Expr::Member(object, _) => self.eval(object, scope),
            callee => self.eval(callee, scope),
        };
        let call = Call { subject, ..self.arguments(site, scope) };
        let is_router = |value: &Value| matches!(value, Value::Router(_));
        if self.is_routing(scope) || is_router(&head) || call.args.iter().any(is_router) {
            self.dispatch(&head, &call, false)
        } else {
            self.defer(Deferred::Call(head, Rc::new(call)), scope)
        }
    }

    /// Evaluates the arguments of a call without making it.
    pub fn arguments(&mut self, site: &'a code::Call, scope: TableId) -> Call<'a> {
        let args = self.all(&site.args, scope);
        let named = site.named.iter().map(|(key, value)| (key.as_str(), self.eval(value, scope)));
        Call { site, scope, args, named: named.collect(), subject: None }
    }

    /// Makes a call whose result is needed.
    pub(super) fn apply(&mut self, head: &Value, call: &Call<'a>) -> Value {
        self.dispatch(head, call, true)
    }

    fn dispatch(&mut self, head: &Value, call: &Call<'a>, is_needed: bool) -> Value {
        let head = self.force(head);
        let callee = match &call.site.callee {
            Expr::Member(_, name) => match self.method(&head, name, call) {
                Some(result) => return result,
                None => self.member(&head, name),
            },
            _ => head.clone(),
        };
        let callee = self.namesake(&callee);
        let result = match self.force(&callee) {
            Value::Library(path) if let Some(router) = self.embedded_router(&head, &path) => {
                return self.dispatch(&router, call, is_needed);
            }
            Value::Library(path) => {
                models::call(self, &path, call);
                let result = frameworks::call(self, &path, call);
                let result = result.or_else(|| passed_through(&path, call));
                result.unwrap_or_else(|| Self::library(&path, "()"))
            }
            Value::Class(class) => self.construct(class, call),
            Value::Closure(id) => {
                let function = self.closures[id].function;
                let is_followed = is_needed
                    || function.may_route
                    || CONSTRUCTORS.contains(&function.name.as_str());
                if !is_followed && self.router_among(call).is_none() {
                    return self.defer(Deferred::Call(head, Rc::new(call.clone())), call.scope);
                }
                self.invoke(id, &call.args, &call.named)
            }
            _ => self.call_unknown(call),
        };
        // In Go, middleware takes a handler and gives one back.
        let is_opaque = matches!(result, Value::Unknown | Value::Library(_) | Value::Closure(_));
        let is_go = self.language_of(call.scope) == Language::Go;
        let wrapped = call.args.iter().find(|arg| matches!(arg, Value::Router(_)));
        wrapped.filter(|_| is_go && is_opaque).cloned().unwrap_or(result)
    }

    /// The router that a Go struct embeds, if `method` is one that it gets from there.
    fn embedded_router(&mut self, object: &Value, method: &str) -> Option<Value> {
        self.class_of(object)?;
        let (kind, _) = method.rsplit_once('.')?;
        frameworks::of_router_type(kind)?;
        let field = self.member(object, kind.rsplit('.').next()?);
        self.as_router(&field).map(Value::Router)
    }

    /// The methods of routers, lists and strings.
    fn method(&mut self, object: &Value, name: &str, call: &Call<'a>) -> Option<Value> {
        match (object, name) {
            (&Value::Router(router), _) => {
                let result = (self.routers[router].framework.method)(self, router, name, call);
                Some(result.unwrap_or_default())
            }
            (&Value::List(list), "append" | "push" | "insert" | "extend") => {
                let last = call.args.last()?;
                let added = if name == "extend" { self.items(last) } else { vec![last.clone()] };
                self.lists[list].0.extend(added);
                Some(Value::Unknown)
            }
            (Value::List(_), "forEach" | "map") => {
                let items = self.items(object).into_iter();
                let results = items.map(|item| self.call_back(&call.arg(0), item)).collect();
                Some(self.list(results, call.scope))
            }
            (
                Value::Text(_),
                "as_str" | "to_string" | "to_owned" | "into" | "clone" | "toString",
            ) => Some(object.clone()),
            (Value::Closure(_), "bind") => Some(object.clone()),
            (Value::Unknown, "freeze") => Some(call.arg(0)),
            _ => None,
        }
    }

    /// A router handed to an interface reaches every method that could be meant.
    fn call_unknown(&mut self, call: &Call<'a>) -> Value {
        if let Expr::Member(_, name) = &call.site.callee
            && let Some(methods) = self.routing_methods.get(name.as_str())
            && let methods = methods.iter().take(MAX_IMPLEMENTATIONS).copied().collect::<Vec<_>>()
            && let Some(router) = self.router_among(call)
        {
            let project = self.sources.project_of(self.path_of(call.scope));
            for id in methods {
                let Closure { function, scope, .. } = self.closures[id];
                let is_near = self.sources.project_of(self.path_of(scope)) == project;
                let takes_root = function.params.iter().any(|(_, kind)| matches!(kind, Expr::Typed(kind) if matches!(kind.last_name(), Some("Engine" | "Echo"))));
                let fits = function.params.len() == call.args.len()
                    && !(takes_root && self.routers[router].is_group);
                if is_near && fits {
                    self.invoke(id, &call.args, &call.named);
                }
            }
        }
        Value::Unknown
    }

    fn router_among(&mut self, call: &Call<'a>) -> Option<usize> {
        let mut args = call.args.iter().chain(call.named.iter().map(|(_, value)| value));
        args.find_map(|arg| match self.resolve(arg, false) {
            Value::Router(router) => Some(router),
            _ => None,
        })
    }

    fn construct(&mut self, class: TableId, call: &Call<'a>) -> Value {
        let lineage = self.lineage(class);
        // A subclass of a router is a router.
        for ancestor in &lineage {
            if let Value::Library(path) = ancestor
                && let Some(router @ Value::Router(_)) = frameworks::call(self, path, call)
            {
                return router;
            }
        }
        let object = Value::Object(self.object(Some(class), call.scope));
        let own =
            |name| lineage.iter().filter_map(|it| self.entry(self.class_of(it)?, name)).collect();
        let fields: Vec<_> = own(FIELDS);
        let constructor = CONSTRUCTORS.into_iter().flat_map(own).next();
        for method in fields.into_iter().rev().chain(constructor) {
            if let Value::Closure(id) = method {
                let bound = Closure { this: Some(object.clone()), ..self.closures[id].clone() };
                self.closures.push(bound);
                self.invoke(self.closures.len() - 1, &call.args, &call.named);
            }
        }
        object
    }

    /// Calls `function` with one argument, as a framework calls a group's body or a plugin.
    pub fn call_back(&mut self, function: &Value, arg: Value) -> Value {
        let function = self.namesake(function);
        match self.force(&function) {
            Value::Closure(id) => self.invoke(id, &[arg], &[]),
            _ => Value::Unknown,
        }
    }

    fn invoke(&mut self, id: usize, args: &[Value], named: &[(&'a str, Value)]) -> Value {
        let function = self.closures[id].function;
        if self.stack.iter().any(|(open, _)| std::ptr::eq(*open, function)) {
            return Value::Unknown;
        }
        self.reached.insert(function);
        self.enter(id, args, named)
    }

    pub(super) fn enter(&mut self, id: usize, args: &[Value], named: &[(&'a str, Value)]) -> Value {
        let Closure { function, scope, class, this } = self.closures[id].clone();
        if !self.spend(scope, 1 + function.params.len()) {
            return Value::Unknown;
        }
        let inner = self.scope_in(scope);
        let owner = match &function.owner {
            Some(owner) => self.variable(owner, scope),
            None => class.map(Value::Class).unwrap_or_default(),
        };
        if function.owner.is_some() {
            self.tables[inner].entries.insert("Self", owner.clone());
        }
        if let Some(receiver) = &function.receiver {
            let this = this.unwrap_or_else(|| self.force(&owner));
            if let Some(parent) =
                class.and_then(|class| self.parent_constructor(class, function, &this))
            {
                self.tables[inner].entries.insert("super", parent);
            }
            self.tables[inner].entries.insert(receiver, this);
        }
        for (index, (name, fallback)) in function.params.iter().enumerate() {
            let by_name = || named.iter().find(|(key, _)| key == name).map(|(_, value)| value);
            let given = args.get(index).or_else(by_name).map(|arg| self.settled(arg.clone()));
            let value = match (given, fallback) {
                (Some(given), Expr::Typed(_))
                    if matches!(given, Value::Deferred(_) | Value::Library(_)) =>
                {
                    let typed = self.eval(fallback, scope);
                    self.defer(Deferred::Either(vec![given, typed]), scope)
                }
                (None | Some(Value::Unknown), _) => self.eval(fallback, scope),
                (Some(given), _) => given,
            };
            self.tables[inner].entries.insert(name, value);
        }
        self.stack.push((function, Value::Unknown));
        self.eval(&function.body, inner);
        self.stack.pop().map(|(_, returned)| returned).unwrap_or_default()
    }

    /// What `super(…)` calls in a constructor.
    fn parent_constructor(
        &mut self,
        class: TableId,
        from: &code::Function,
        this: &Value,
    ) -> Option<Value> {
        if from.name != "constructor" {
            return None;
        }
        let lineage = self.lineage(class);
        let found =
            lineage.iter().skip(1).find_map(|it| self.entry(self.class_of(it)?, &from.name));
        let Value::Closure(id) = found? else { return None };
        Some(self.closure(Closure { this: Some(this.clone()), ..self.closures[id].clone() }))
    }
}

/// Library calls that stand for one of their arguments, as `os.getenv("PREFIX", "/api")` does.
fn passed_through(path: &str, call: &Call<'_>) -> Option<Value> {
    match path {
        "os.getenv" | "os.environ.get" | "decouple.config" => Some(call.param(1, "default")),
        "fastify-plugin" => Some(call.arg(0)),
        "pydantic.Field" => Some(call.param(0, "default")),
        _ => None,
    }
}
