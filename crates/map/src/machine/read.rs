//! Values as the plain data that frameworks ask for.

use std::rc::Rc;

use super::{Machine, TableId, Value};
use crate::Method;
use crate::code::{Class, Function, UNKNOWN_TEXT};
use crate::routers::RouterId;

/// How many paths one call may give at once. Each multiplies the call's work.
const MAX_ALTERNATIVES: usize = 32;

impl<'a> Machine<'a> {
    pub fn text(&mut self, value: &Value) -> Option<Rc<str>> {
        match self.force(value) {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// A prefix that is given but not known still takes its place in the path.
    pub fn prefix(&mut self, value: Option<Value>) -> Rc<str> {
        value.map_or("".into(), |value| self.text(&value).unwrap_or(UNKNOWN_TEXT.into()))
    }

    /// The items of a list, or the value alone if it is known.
    pub fn items(&mut self, value: &Value) -> Vec<Value> {
        match self.force(value) {
            Value::List(list) => {
                let (items, scope) = &self.lists[list];
                if self.spend(*scope, items.len() / 2) {
                    self.lists[list].0.clone()
                } else {
                    Vec::new()
                }
            }
            Value::Unknown => Vec::new(),
            other => vec![other],
        }
    }

    /// One string, or those of a list.
    pub fn texts(&mut self, value: &Value) -> Vec<Rc<str>> {
        self.items(value).iter().take(MAX_ALTERNATIVES).filter_map(|item| self.text(item)).collect()
    }

    /// Methods given as strings or as constants such as `http.MethodGet`, once each.
    pub fn methods(&mut self, value: &Value) -> Vec<Method> {
        let items = self.items(value);
        let method = |item: &Value| match self.force(item) {
            Value::Text(name) => Method::named(&name),
            Value::Library(path) => {
                Method::named(path.rsplit('.').next()?.trim_start_matches("Method"))
            }
            _ => None,
        };
        let mut methods: Vec<_> = items.iter().filter_map(method).collect();
        methods.sort();
        methods.dedup();
        methods
    }

    pub fn library_path(&mut self, value: &Value) -> Option<Rc<str>> {
        match self.force(value) {
            Value::Library(path) => Some(path),
            _ => None,
        }
    }

    pub fn as_router(&mut self, value: &Value) -> Option<RouterId> {
        let value = self.namesake(value);
        match self.force(&value) {
            Value::Router(router) => Some(router),
            _ => None,
        }
    }

    pub fn as_function(&mut self, value: &Value) -> Option<&'a Function> {
        match self.force(value) {
            Value::Closure(id) => Some(self.closures[id].function),
            _ => None,
        }
    }

    /// The declarations of a class and its ancestors, nearest first. Searching them is paid for.
    pub fn declarations(&mut self, class: TableId) -> Vec<(TableId, &'a Class)> {
        let lineage = self.lineage(class);
        let declared = |ancestor: &Value| {
            let id = self.class_of(ancestor)?;
            Some((id, self.declaration(id)?))
        };
        let found: Vec<_> = lineage.iter().filter_map(declared).collect();
        let size: usize = found.iter().map(|(_, it)| it.body.len() + it.decorators.len()).sum();
        if self.spend(class, size / 8) { found } else { Vec::new() }
    }

    /// The methods of a class and its ancestors, each with the class that declares it.
    pub fn inherited_methods(&mut self, class: TableId) -> Vec<(TableId, &'a Function)> {
        let declarations = self.declarations(class).into_iter();
        declarations
            .flat_map(|(owner, it)| it.methods().map(move |method| (owner, method)))
            .collect()
    }

    /// In Rust, a function often shares its name with its module, which a path may then find instead.
    pub(super) fn namesake(&mut self, value: &Value) -> Value {
        match self.resolve(value, false) {
            Value::Module(file)
                if let Some(stem) = self.sources.files[file].path.strip_suffix(".rs") =>
            {
                let function = self.member(
                    &Value::Module(file),
                    baba_repo::path::name(stem.trim_end_matches("/mod")),
                );
                self.resolve(&function, false)
            }
            other => other,
        }
    }

    /// A field that a record has.
    pub fn field(&mut self, record: &Value, name: &str) -> Option<Value> {
        match self.force(record) {
            Value::Object(table) => self.entry(table, name),
            _ => None,
        }
    }
}
