//! The steps that every framework is described in: routers, routes, mounts and handlers.

use super::value::{Closure, Deferred};
use super::{Call, Machine, TableId, Value};
use crate::code::Expr;
use crate::frameworks::Framework;
use crate::routers::{Endpoint, Mount, Router, RouterId};
use crate::{Controller, Method, Model};

/// How many layers of middleware around a handler are looked through.
const MAX_WRAPPERS: usize = 8;

impl<'a> Machine<'a> {
    pub fn router(&mut self, framework: &'static Framework, prefix: &str) -> RouterId {
        self.routers.push(Router::new(framework, prefix));
        self.routers.len() - 1
    }

    /// A router that means nothing until it is mounted.
    pub fn fragment(&mut self, framework: &'static Framework) -> RouterId {
        let router = self.router(framework, "");
        self.routers[router].is_fragment = true;
        router
    }

    pub fn mount(&mut self, parent: RouterId, prefix: &str, child: RouterId) {
        self.routers[parent].mounts.push(Mount { prefix: prefix.into(), child, overrides: false });
    }

    /// Mounts the routers that `value` is or lists. False if there are none.
    pub fn mount_all(
        &mut self,
        parent: RouterId,
        prefix: &str,
        value: &Value,
        call: &Call<'a>,
    ) -> bool {
        let items = self.items(value);
        let is_paid = self.spend(call.scope, 1 + items.len());
        let children: Vec<_> =
            items.iter().filter(|_| is_paid).filter_map(|it| self.as_router(it)).collect();
        children.iter().for_each(|&child| self.mount(parent, prefix, child));
        !children.is_empty()
    }

    /// A new router below `parent`.
    pub fn group(&mut self, parent: RouterId, prefix: &str) -> RouterId {
        let group = self.router(self.routers[parent].framework, "");
        self.routers[group].is_group = true;
        self.mount(parent, prefix, group);
        group
    }

    /// Adds a route for each method, at the line of `call`.
    pub fn route(
        &mut self,
        router: RouterId,
        methods: &[Method],
        path: &str,
        handler: Option<String>,
        call: &Call<'a>,
    ) {
        let (file, line) = (self.file_of(call.scope), call.site.line);
        // A route takes as much memory as several plain steps.
        if self.spend(call.scope, 4 * methods.len()) {
            let endpoint = |&method| Endpoint {
                method,
                path: path.into(),
                file,
                line,
                handler: handler.clone(),
            };
            self.routers[router].endpoints.extend(methods.iter().map(endpoint));
        }
    }

    /// Names the handler that `call` decorates or takes at `index`, and lists it as a controller.
    pub fn handler(&mut self, call: &Call<'a>, index: usize) -> Option<String> {
        if let Some(subject) = &call.subject {
            return self.controller(subject);
        }
        let mut expr = call.site.args.get(index)?;
        // `guarded(list)`, `View.as_view()`, `self.list.bind(self)` and `list()` all mean `list`.
        while let Expr::Call(wrapper) = expr {
            expr = match &wrapper.callee {
                Expr::Member(object, name) if name == "as_view" || name == "bind" => object,
                callee => {
                    let is_handler = |arg: &&'a Expr| {
                        matches!(arg, Expr::Call(_) | Expr::Function(_))
                            || matches!(
                                self.peek(arg, call.scope),
                                Value::Closure(_) | Value::Deferred(_)
                            )
                    };
                    wrapper.args.iter().rfind(is_handler).unwrap_or(callee)
                }
            };
        }
        if let Expr::Function(function) = expr {
            self.reached.insert(&raw const **function);
            return None;
        }
        let value = self.peek(expr, call.scope);
        self.controller(&value).or_else(|| expr.dotted())
    }

    /// The handler that ends a call's arguments, after any middleware.
    pub fn last_handler(&mut self, call: &Call<'a>) -> Option<String> {
        self.handler(call, call.args.len().checked_sub(1)?)
    }

    /// What a name refers to, with no call made.
    fn peek(&mut self, expr: &'a Expr, scope: TableId) -> Value {
        let is_name = match expr {
            Expr::Member(object, _) => {
                object.dotted().is_some() || matches!(**object, Expr::Member(..))
            }
            other => matches!(other, Expr::Name(_)),
        };
        let value = if is_name { self.eval(expr, scope) } else { Value::Unknown };
        self.resolve(&value, false)
    }

    /// Lists a function or class as a controller, and gives its name. A method lists its class.
    pub fn controller(&mut self, handler: &Value) -> Option<String> {
        let mut handler = self.namesake(handler);
        for _ in 0..MAX_WRAPPERS {
            let Value::Deferred(id) = handler else { break };
            let Deferred::Call(_, wrapper) = &self.deferred[id].0 else { break };
            handler = self.resolve(&wrapper.args.last()?.clone(), false);
        }
        let Value::Closure(id) = handler else {
            return self.list_class(self.class_of(&handler)?);
        };
        let Closure { function, scope, class, this } = self.closures[id].clone();
        self.reached.insert(function);
        if function.name.is_empty() {
            return None;
        }
        if let Some(class) = this.and_then(|this| self.class_of(&this)).or(class) {
            return Some(format!("{}.{}", self.list_class(class)?, function.name));
        }
        let (name, file) = (function.name.clone(), self.path_of(scope).to_owned());
        self.map.controllers.push(Controller { name: name.clone(), file, line: function.line });
        Some(name)
    }

    fn list_class(&mut self, class: TableId) -> Option<String> {
        let declared = self.declaration(class)?;
        let (name, file) = (declared.name.clone(), self.path_of(class).to_owned());
        self.map.controllers.push(Controller { name: name.clone(), file, line: declared.line });
        Some(name)
    }

    /// Lists a model in the file of `scope`.
    pub fn model(&mut self, name: &str, library: &'static str, scope: TableId, line: usize) {
        let file = self.path_of(scope).to_owned();
        self.map.models.push(Model { name: name.to_owned(), file, line, library });
    }
}
