//! Go's routers: net/http, gin, echo, fiber, chi and gorilla/mux.

use super::{Framework, Joining};
use crate::Method;
use crate::code::UNKNOWN_TEXT;
use crate::machine::{Call, Machine, Value};
use crate::routers::RouterId;

pub(super) static NET_HTTP: Framework = Framework {
    id: "net/http",
    packages: &["net/http"],
    router_types: &["ServeMux"],
    joining: Joining::Slashed,
    function: |machine, path, call| match path {
        "NewServeMux" => create(machine, &NET_HTTP),
        "Handle" | "HandleFunc" | "DefaultServeMux.Handle" | "DefaultServeMux.HandleFunc" => {
            let default = machine.router(&NET_HTTP, "");
            handle(machine, default, call)
        }
        "StripPrefix" => {
            let (inner, prefix) =
                (machine.as_router(&call.arg(1))?, machine.prefix(Some(call.arg(0))));
            let outer = machine.router(&NET_HTTP, "");
            machine.mount(outer, &prefix, inner);
            Some(Value::Router(outer))
        }
        _ => None,
    },
    method: |machine, router, name, call| {
        name.starts_with("Handle").then(|| handle(machine, router, call))?
    },
};

pub(super) static GIN: Framework = Framework {
    id: "gin",
    packages: &["github.com/gin-gonic/gin"],
    router_types: &["Engine", "RouterGroup", "IRouter", "IRoutes"],
    joining: Joining::Slashed,
    function: |machine, path, _| {
        matches!(path, "New" | "Default").then(|| create(machine, &GIN))?
    },
    method: |machine, router, name, call| match name {
        "Handle" | "Match" => with_methods(machine, router, call),
        _ => grouped(machine, router, name, call),
    },
};

pub(super) static ECHO: Framework = Framework {
    id: "echo",
    packages: &["github.com/labstack/echo"],
    router_types: &["Echo", "Group"],
    joining: Joining::Slashed,
    function: |machine, path, _| (path == "New").then(|| create(machine, &ECHO))?,
    method: |machine, router, name, call| match (name, Method::named(name)) {
        ("Add" | "Match", _) => with_methods(machine, router, call),
        // Middleware follows the handler here.
        (_, Some(method)) => {
            let (path, handler) = (machine.text(&call.arg(0))?, machine.handler(call, 1));
            machine.route(router, &[method], &path, handler, call);
            None
        }
        _ => grouped(machine, router, name, call),
    },
};

pub(super) static FIBER: Framework = Framework {
    id: "fiber",
    packages: &["github.com/gofiber/fiber"],
    router_types: &["App", "Router"],
    joining: Joining::Trimmed,
    function: |machine, path, _| (path == "New").then(|| create(machine, &FIBER))?,
    method: |machine, router, name, call| match name {
        "Add" => with_methods(machine, router, call),
        _ => grouped(machine, router, name, call),
    },
};

pub(super) static CHI: Framework = Framework {
    id: "chi",
    packages: &["github.com/go-chi/chi"],
    router_types: &["Router", "Mux"],
    joining: Joining::Trimmed,
    function: |machine, path, _| {
        matches!(path, "NewRouter" | "NewMux").then(|| create(machine, &CHI))?
    },
    method: |machine, router, name, call| match name {
        "Method" | "MethodFunc" => with_methods(machine, router, call),
        "Handle" | "HandleFunc" => handle(machine, router, call),
        "Group" => {
            machine.call_back(&call.arg(0), Value::Router(router));
            Some(Value::Router(router))
        }
        _ => grouped(machine, router, name, call),
    },
};

pub(super) static GORILLA: Framework = Framework {
    id: "gorilla",
    packages: &["github.com/gorilla/mux"],
    router_types: &["Router"],
    joining: Joining::Slashed,
    function: |machine, path, _| (path == "NewRouter").then(|| create(machine, &GORILLA))?,
    method: |machine, router, name, call| {
        if matches!(name, "StrictSlash" | "SkipClean" | "UseEncodedPath") {
            return Some(Value::Router(router));
        }
        let route = machine.router(&GORILLA_ROUTE, "");
        machine.mount(router, "", route);
        gorilla_route(machine, route, name, call)
    },
};

/// One route, which a chain of calls describes in any order.
static GORILLA_ROUTE: Framework = Framework { method: gorilla_route, ..GORILLA };

fn create(machine: &mut Machine<'_>, framework: &'static Framework) -> Option<Value> {
    Some(Value::Router(machine.router(framework, "")))
}

/// `Handle("GET host/path", handler)`, where the handler may be another router.
fn handle<'a>(machine: &mut Machine<'a>, router: RouterId, call: &Call<'a>) -> Option<Value> {
    let pattern = machine.text(&call.arg(0))?;
    if machine.mount_all(router, "", &call.arg(1), call) {
        return None;
    }
    let (method, place) = match pattern.split_once(' ') {
        Some((verb, place)) => (Method::verb(verb)?, place.trim_start()),
        None => (Method::Any, &*pattern),
    };
    let start = if place.starts_with(UNKNOWN_TEXT) { 0 } else { place.find('/')? };
    let handler = machine.handler(call, 1);
    machine.route(router, &[method], place[start..].trim_end_matches("{$}"), handler, call);
    None
}

/// `Add(method, path, handler)`
fn with_methods<'a>(machine: &mut Machine<'a>, router: RouterId, call: &Call<'a>) -> Option<Value> {
    let (methods, path) = (machine.methods(&call.arg(0)), machine.text(&call.arg(1))?);
    let handler = machine.last_handler(call);
    machine.route(router, &methods, &path, handler, call);
    Some(Value::Router(router))
}

/// The methods that most of these routers share.
fn grouped<'a>(
    machine: &mut Machine<'a>,
    router: RouterId,
    name: &str,
    call: &Call<'a>,
) -> Option<Value> {
    match name {
        "Use" | "With" => {}
        "Group" | "Route" => {
            let prefix = machine.prefix(Some(call.arg(0)));
            let group = Value::Router(machine.group(router, &prefix));
            if name == "Route" {
                machine.call_back(&call.arg(1), group.clone());
            }
            return Some(group);
        }
        "Mount" => {
            let prefix = machine.prefix(Some(call.arg(0)));
            machine.mount_all(router, &prefix, &call.arg(1), call);
        }
        _ => {
            let (method, path) = (Method::named(name)?, machine.text(&call.arg(0))?);
            let handler = machine.last_handler(call);
            machine.route(router, &[method], &path, handler, call);
        }
    }
    Some(Value::Router(router))
}

fn gorilla_route<'a>(
    machine: &mut Machine<'a>,
    route: RouterId,
    name: &str,
    call: &Call<'a>,
) -> Option<Value> {
    if matches!(name, "Handle" | "HandleFunc" | "Path" | "PathPrefix") {
        machine.routers[route].prefix = machine.prefix(Some(call.arg(0))).to_string();
    }
    match name {
        "Handle" | "HandleFunc" | "Handler" | "HandlerFunc" => {
            let handler = machine.last_handler(call);
            if machine.routers[route].endpoints.is_empty() {
                machine.route(route, &[Method::Any], "", None, call);
            }
            machine.routers[route]
                .endpoints
                .iter_mut()
                .for_each(|it| it.handler.clone_from(&handler));
        }
        "Methods" => {
            let methods: Vec<_> = call.args.iter().flat_map(|arg| machine.methods(arg)).collect();
            let earlier = std::mem::take(&mut machine.routers[route].endpoints).pop();
            machine.route(route, &methods, "", earlier.and_then(|it| it.handler), call);
        }
        "Subrouter" => {
            machine.routers[route].endpoints.clear();
            machine.routers[route].framework = &GORILLA;
        }
        _ => {}
    }
    Some(Value::Router(route))
}
