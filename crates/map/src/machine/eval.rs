//! The value of an expression, and the effect of a statement.

use std::collections::BTreeMap;

use baba_syntax::Language;

use super::value::{Closure, Deferred, Table};
use super::{Machine, TableId, Value};
use crate::code::{Class, Expr, Function, Loop, UNKNOWN_TEXT};
use crate::frameworks;
use crate::routers::MAX_PATH_BYTES;

impl<'a> Machine<'a> {
    pub fn eval(&mut self, expr: &'a Expr, scope: TableId) -> Value {
        self.nested(scope, |machine| machine.step(expr, scope))
    }

    fn step(&mut self, expr: &'a Expr, scope: TableId) -> Value {
        match expr {
            Expr::Unknown => Value::Unknown,
            Expr::Bool(value) => Value::Bool(*value),
            Expr::Text(text) if text.len() > MAX_PATH_BYTES => Value::Unknown,
            Expr::Text(text) => Value::Text(text.as_str().into()),
            Expr::Name(name) => self.variable(name, scope),
            Expr::Member(object, name) => {
                let object = self.eval(object, scope);
                self.member_later(object, name, scope)
            }
            Expr::Call(site) => self.call(site, scope, None),
            Expr::Concat(parts) => {
                let parts = self.all(parts, scope);
                // Joining lists at once keeps a long run of `+=` from nesting.
                match parts.first() {
                    Some(Value::List(_)) if self.is_routing(scope) => self.concat(&parts, scope),
                    _ => self.defer(Deferred::Concat(parts), scope),
                }
            }
            Expr::Either(parts) => {
                let parts = self.all(parts, scope);
                self.defer(Deferred::Either(parts), scope)
            }
            Expr::List(items) => {
                let items = self.all(items, scope);
                self.list(items, scope)
            }
            Expr::Record(fields) => self.build(None, fields, scope),
            Expr::Build(kind, fields) => self.build(Some(kind), fields, scope),
            Expr::Typed(kind) => self.defer(Deferred::Typed(kind), scope),
            Expr::Function(function) => self.function(function, scope),
            Expr::Class(class) => self.class(class, scope),
            Expr::Import(module) => self.import(self.file_of(scope), module),
            Expr::ImportAll(module) => {
                let module = self.eval(module, scope);
                self.tables[scope].globs.push(module);
                Value::Unknown
            }
            Expr::Module(body) => {
                let inner = self.scope_in(scope);
                self.sequence(body, inner);
                Value::Object(inner)
            }
            Expr::Declare(binding) => {
                let value = self.eval(&binding.value, scope);
                self.tables[scope].entries.insert(&binding.name, value.clone());
                value
            }
            Expr::Assign(target, value) => self.assign(target, value, scope),
            Expr::Return(value) => {
                let value = self.eval(value, scope);
                // Early returns are mostly failures, so the last known value counts.
                if let Some((_, returned)) = self.stack.last_mut()
                    && value != Value::Unknown
                    && !matches!(returned, Value::Router(_))
                {
                    *returned = value;
                }
                Value::Unknown
            }
            Expr::Loop(each) => self.repeat(each, scope),
            Expr::Sequence(parts) => self.sequence(parts, scope),
            Expr::Block(parts) => {
                let inner = self.scope_in(scope);
                self.sequence(parts, inner)
            }
        }
    }

    pub(super) fn all(&mut self, exprs: &'a [Expr], scope: TableId) -> Vec<Value> {
        exprs.iter().map(|expr| self.eval(expr, scope)).collect()
    }

    pub(super) fn sequence(&mut self, parts: &'a [Expr], scope: TableId) -> Value {
        parts.iter().fold(Value::Unknown, |_, part| self.eval(part, scope))
    }

    pub(super) fn concat(&mut self, parts: &[Value], scope: TableId) -> Value {
        let parts: Vec<_> = parts.iter().map(|part| self.force(part)).collect();
        if parts.iter().any(|part| matches!(part, Value::List(_) | Value::Router(_))) {
            let mut items = Vec::new();
            for part in &parts {
                items.extend(self.items(part));
            }
            return self.list(items, scope);
        }
        let mut text = String::new();
        for part in &parts {
            text.push_str(if let Value::Text(part) = part { part } else { UNKNOWN_TEXT });
            if text.len() > MAX_PATH_BYTES {
                return Value::Unknown;
            }
        }
        let is_known = parts.iter().any(|part| matches!(part, Value::Text(_)));
        if is_known { Value::Text(text.into()) } else { Value::Unknown }
    }

    fn repeat(&mut self, each: &'a Loop, scope: TableId) -> Value {
        let mut items = self.eval(&each.items, scope);
        if self.is_routing(scope) {
            items = self.force(&items);
        }
        let items = if let Value::List(_) = items { self.items(&items) } else { Vec::new() };
        for item in if items.is_empty() { vec![Value::Unknown] } else { items } {
            if !self.spend(scope, each.names.len()) {
                break;
            }
            let parts = if each.names.len() == 1 { vec![item] } else { self.items(&item) };
            let parts = parts.into_iter().chain(std::iter::repeat(Value::Unknown));
            self.tables[scope].entries.extend(each.names.iter().map(String::as_str).zip(parts));
            self.eval(&each.body, scope);
        }
        Value::Unknown
    }

    fn build(
        &mut self,
        kind: Option<&'a Expr>,
        fields: &'a [(String, Expr)],
        scope: TableId,
    ) -> Value {
        let kind = kind.map(|kind| self.eval(kind, scope)).unwrap_or_default();
        let class = match self.force(&kind) {
            Value::Class(class) => Some(class),
            Value::Library(path) => return self.instance_of_library(&path),
            _ => None,
        };
        let object = self.object(class, scope);
        let mut positions =
            class.and_then(|it| self.tables[it].class).into_iter().flat_map(Class::members);
        for (name, value) in fields {
            let name =
                if name.is_empty() { positions.next().map_or(name, |it| &it.name) } else { name };
            let value = self.eval(value, scope);
            self.set(object, name, value);
        }
        Value::Object(object)
    }

    pub(super) fn object(&mut self, class: Option<TableId>, scope: TableId) -> TableId {
        self.table(Table { parent: class, file: self.file_of(scope), ..Table::default() })
    }

    /// Some value of a type, for a parameter or field that nothing is known to fill.
    pub(super) fn instance_of(&mut self, kind: &'a Expr, scope: TableId) -> Value {
        let kind = self.eval(kind, scope);
        match self.force(&kind) {
            Value::Library(path) => self.instance_of_library(&path),
            class @ Value::Class(_) => class,
            _ => Value::Unknown,
        }
    }

    fn instance_of_library(&mut self, path: &str) -> Value {
        let Some(framework) = frameworks::of_router_type(path) else {
            return Self::library(path, "()");
        };
        let router = self.router(framework, "");
        self.routers[router].is_stand_in = true;
        Value::Router(router)
    }

    fn assign(&mut self, target: &'a Expr, value: &'a Expr, scope: TableId) -> Value {
        let value = self.eval(value, scope);
        match target {
            Expr::Name(name) => {
                let owner =
                    self.scope_with(name, scope).or_else(|| self.package_scope(name, scope));
                self.set(owner.unwrap_or(scope), name, value.clone());
            }
            Expr::Member(object, name) => {
                if let Value::Object(table) | Value::Class(table) = self.eval(object, scope) {
                    self.set(table, name, value.clone());
                }
            }
            _ => {}
        }
        value
    }

    fn set(&mut self, table: TableId, name: &'a str, value: Value) {
        let mut replaced = vec![self.tables[table].entries.insert(name, value.clone())];
        let Value::Router(router) = value else { return };
        // A method that nothing is seen to call finds the router on its class.
        if let Some(class) = self.class_of(&Value::Object(table)) {
            replaced.push(self.tables[class].entries.insert(name, value));
        }
        // Code that was followed earlier may have put routes on a stand-in.
        for old in replaced.into_iter().flatten() {
            if let Value::Router(old) = self.settled(old)
                && self.routers[old].is_stand_in
                && old != router
            {
                self.mount(router, "", old);
            }
        }
    }

    fn function(&mut self, function: &'a Function, scope: TableId) -> Value {
        // A method sees the names around its class, not those in it.
        let table = &self.tables[scope];
        let (class, around) = match (table.class, table.parent) {
            (Some(_), Some(around)) => (Some(scope), around),
            _ => (None, scope),
        };
        if function.receiver.is_some() && function.may_route && self.is_routing(scope) {
            self.routing_methods.entry(&function.name).or_default().push(self.closures.len());
        }
        let mut value = self.closure(Closure { function, scope: around, class, this: None });
        if !self.is_routing(scope)
            || (class.is_some() && self.language_of(scope) != Language::Python)
        {
            return value;
        }
        let subject = value.clone();
        for decorator in &function.decorators {
            // An attribute macro such as `#[get]` turns the function into a service.
            if let service @ Value::Router(_) = self.call(decorator, scope, Some(subject.clone())) {
                value = service;
            }
        }
        value
    }

    fn class(&mut self, class: &'a Class, scope: TableId) -> Value {
        let table = Table {
            bases: self.all(&class.bases, scope),
            class: Some(class),
            parent: Some(scope),
            file: self.file_of(scope),
            entries: BTreeMap::new(),
            globs: Vec::new(),
        };
        let id = self.table(table);
        self.classes.push(id);
        self.tables[scope].entries.insert(&class.name, Value::Class(id));
        // A Go field can share its name with the package of its type.
        let inner = if self.language_of(scope) == Language::Go { scope } else { id };
        for member in &class.body {
            if let Expr::Declare(binding) = member {
                let value = self.eval(&binding.value, inner);
                self.tables[id].entries.insert(&binding.name, value);
            } else {
                self.eval(member, inner);
            }
        }
        if self.is_routing(scope) && self.language_of(scope) == Language::Python {
            for decorator in &class.decorators {
                self.call(decorator, scope, Some(Value::Class(id)));
            }
        }
        Value::Class(id)
    }
}
