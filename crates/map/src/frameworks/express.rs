//! Express, and the frameworks that share its `router.get(path, handler)`: Hono, Koa and Fastify.

use super::{Framework, Joining};
use crate::Method;
use crate::code::Expr;
use crate::machine::{Call, Machine, Value};
use crate::routers::RouterId;

pub(super) static EXPRESS: Framework = Framework {
    id: "express",
    packages: &["express", "express-promise-router"],
    router_types: &["Express", "Application", "Router", "IRouter"],
    joining: Joining::Trimmed,
    function: |machine, path, _| {
        matches!(path, "" | "Router").then(|| Value::Router(machine.router(&EXPRESS, "")))
    },
    method: |machine, router, name, call| match name {
        "route" => {
            let path = machine.text(&call.arg(0))?;
            let route = machine.router(&EXPRESS_ROUTE, "");
            machine.mount(router, &path, route);
            Some(Value::Router(route))
        }
        _ => verb_or_use(machine, router, name, call),
    },
};

/// What `router.route(path)` gives: its methods take only handlers.
static EXPRESS_ROUTE: Framework = Framework {
    method: |machine, route, name, call| {
        let handler = machine.last_handler(call);
        // Here `.all()` runs middleware before the methods that follow.
        let endpoints = &mut machine.routers[route].endpoints;
        endpoints.pop_if(|endpoint| endpoint.method == Method::Any);
        if name != "all" || endpoints.is_empty() {
            machine.route(route, &[Method::named(name)?], "", handler, call);
        }
        Some(Value::Router(route))
    },
    ..EXPRESS
};

pub(super) static HONO: Framework = Framework {
    id: "hono",
    packages: &["hono", "hono/tiny", "hono/quick", "hono/factory", "@hono/zod-openapi"],
    router_types: &["Hono", "OpenAPIHono"],
    joining: Joining::Trimmed,
    function: |machine, path, call| match path {
        "Hono" | "OpenAPIHono" | "createFactory().createApp" => {
            Some(Value::Router(machine.router(&HONO, "")))
        }
        "createRoute" => Some(call.arg(0)),
        _ => None,
    },
    method: hono_method,
};

pub(super) static KOA: Framework = Framework {
    id: "koa",
    packages: &["koa-router", "@koa/router"],
    router_types: &["", "Router"],
    joining: Joining::Trimmed,
    function: |machine, path, call| {
        KOA.router_types.contains(&path).then(|| {
            let prefix = prefix_option(machine, &call.arg(0));
            Value::Router(machine.router(&KOA, &prefix))
        })
    },
    method: |machine, router, name, call| match name {
        "routes" | "middleware" => Some(Value::Router(router)),
        "prefix" => {
            machine.routers[router].prefix = machine.prefix(Some(call.arg(0))).to_string();
            Some(Value::Router(router))
        }
        "del" => verb_or_use(machine, router, "delete", call),
        _ => verb_or_use(machine, router, name, call),
    },
};

pub(super) static FASTIFY: Framework = Framework {
    id: "fastify",
    packages: &["fastify"],
    router_types: &["FastifyInstance"],
    joining: Joining::Trimmed,
    function: |machine, path, _| {
        matches!(path, "" | "fastify" | "Fastify")
            .then(|| Value::Router(machine.router(&FASTIFY, "")))
    },
    method: |machine, router, name, call| {
        match name {
            "register" => {
                let prefix = prefix_option(machine, &call.arg(1));
                let group = machine.group(router, &prefix);
                let plugin = match machine.force(&call.arg(0)) {
                    module @ Value::Module(_) => machine.member(&module, "default"),
                    plugin => plugin,
                };
                machine.call_back(&plugin, Value::Router(group));
            }
            "route" => {
                let handler =
                    machine.field(&call.arg(0), "handler").and_then(|it| machine.controller(&it));
                described(machine, router, "url", handler, call);
            }
            "withTypeProvider" | "addHook" => {}
            _ => return verb_or_use(machine, router, name, call),
        }
        Some(Value::Router(router))
    },
};

fn prefix_option(machine: &mut Machine<'_>, options: &Value) -> std::rc::Rc<str> {
    let prefix = machine.field(options, "prefix");
    machine.prefix(prefix)
}

fn verb_or_use<'a>(
    machine: &mut Machine<'a>,
    router: RouterId,
    name: &str,
    call: &Call<'a>,
) -> Option<Value> {
    if name == "use" {
        let mut prefixes = machine.texts(&call.arg(0));
        if prefixes.is_empty() {
            prefixes.push("".into());
        }
        for prefix in prefixes {
            for arg in &call.args {
                machine.mount_all(router, &prefix, arg, call);
            }
        }
    } else if let Some(method) = Method::named(name) {
        // With one argument, `app.get` reads a setting.
        call.args.get(1)?;
        let handler = machine.last_handler(call);
        for path in machine.texts(&call.arg(0)) {
            machine.route(router, &[method], &path, handler.clone(), call);
        }
    } else if !matches!(name, "set" | "disable" | "enable") {
        return None;
    }
    Some(Value::Router(router))
}

/// A route given as a record, with its `method` and a path under `path_key`.
fn described<'a>(
    machine: &mut Machine<'a>,
    router: RouterId,
    path_key: &str,
    handler: Option<String>,
    call: &Call<'a>,
) -> Option<()> {
    let (methods, path) =
        (machine.field(&call.arg(0), "method")?, machine.field(&call.arg(0), path_key)?);
    let (methods, path) = (machine.methods(&methods), machine.text(&path)?);
    machine.route(router, &methods, &path, handler, call);
    Some(())
}

fn hono_method<'a>(
    machine: &mut Machine<'a>,
    router: RouterId,
    name: &str,
    call: &Call<'a>,
) -> Option<Value> {
    match name {
        "route" => {
            let prefix = machine.prefix(Some(call.arg(0)));
            machine.mount_all(router, &prefix, &call.arg(1), call);
        }
        "basePath" => {
            let prefix = machine.prefix(Some(call.arg(0)));
            let own = &mut machine.routers[router];
            // Only in `new Hono().basePath(…)` is there no other way to reach the first router.
            let is_fresh = matches!(&call.site.callee, Expr::Member(object, _) if matches!(**object, Expr::Call(_)));
            if !is_fresh
                || !own.endpoints.is_empty()
                || !own.mounts.is_empty()
                || !own.prefix.is_empty()
            {
                return Some(Value::Router(machine.group(router, &prefix)));
            }
            own.prefix = prefix.to_string();
        }
        "on" => {
            let (methods, handler) = (machine.methods(&call.arg(0)), machine.last_handler(call));
            for path in machine.texts(&call.arg(1)) {
                machine.route(router, &methods, &path, handler.clone(), call);
            }
        }
        "openapi" => {
            let handler = machine.handler(call, 1);
            described(machine, router, "path", handler, call);
        }
        // Without a path, a method continues the route before it.
        _ if let Some(method) = Method::named(name)
            && machine.as_function(&call.arg(0)).is_some() =>
        {
            let previous = machine.routers[router].endpoints.last().map(|it| it.path.clone());
            let handler = machine.last_handler(call);
            machine.route(router, &[method], &previous.unwrap_or_default(), handler, call);
        }
        _ if Method::named(name).is_some() => return verb_or_use(machine, router, name, call),
        "fetch" | "request" => return None,
        _ => {}
    }
    Some(Value::Router(router))
}
