//! Actix Web. `web::get().to(handler)` is a fragment, and `#[get("/…")]` makes a router.

use super::{Framework, Joining, last_segment};
use crate::Method;
use crate::machine::{Call, Machine, Value};
use crate::routers::RouterId;

pub(super) static ACTIX: Framework = Framework {
    id: "actix",
    packages: &["actix_web"],
    router_types: &["ServiceConfig", "Scope", "App"],
    joining: Joining::Slashed,
    function,
    method,
};

fn function<'a>(machine: &mut Machine<'a>, path: &str, call: &Call<'a>) -> Option<Value> {
    let name = last_segment(path);
    if call.subject.is_some() {
        return attribute(machine, name, call);
    }
    let router = match name {
        "new" if path.ends_with("App.new") => machine.router(&ACTIX, ""),
        "scope" | "resource" => prefixed(machine, call),
        "new" if path.ends_with("Scope.new") || path.ends_with("Resource.new") => {
            prefixed(machine, call)
        }
        _ => {
            let methods = match name {
                "route" | "to" => vec![Method::Any],
                "method" => machine.methods(&call.arg(0)),
                verb => vec![Method::verb(verb).filter(|_| call.args.is_empty())?],
            };
            let fragment = machine.fragment(&ACTIX);
            machine.route(fragment, &methods, "", None, call);
            return if name == "to" {
                method(machine, fragment, name, call)
            } else {
                Some(Value::Router(fragment))
            };
        }
    };
    Some(Value::Router(router))
}

fn prefixed<'a>(machine: &mut Machine<'a>, call: &Call<'a>) -> RouterId {
    let prefix = machine.prefix(Some(call.arg(0)));
    machine.router(&ACTIX, &prefix)
}

fn attribute<'a>(machine: &mut Machine<'a>, name: &str, call: &Call<'a>) -> Option<Value> {
    let methods = match name {
        "route" => {
            let given = call.named.iter().filter(|(key, _)| *key == "method");
            given.flat_map(|(_, method)| machine.methods(method)).collect()
        }
        verb => vec![Method::verb(verb)?],
    };
    let (path, handler) = (machine.text(&call.arg(0))?, machine.handler(call, 0));
    let service = machine.router(&ACTIX, "");
    machine.route(service, &methods, &path, handler, call);
    Some(Value::Router(service))
}

fn method<'a>(
    machine: &mut Machine<'a>,
    router: RouterId,
    name: &str,
    call: &Call<'a>,
) -> Option<Value> {
    match (name, call.args.as_slice()) {
        ("service" | "route", [service]) => {
            machine.mount_all(router, "", service, call);
        }
        ("route", [path, route]) => {
            let path = machine.prefix(Some(path.clone()));
            machine.mount_all(router, &path, route, call);
        }
        ("configure", [configure]) => {
            machine.call_back(configure, Value::Router(router));
        }
        ("to", [_]) if machine.routers[router].is_fragment => {
            let handler = machine.handler(call, 0);
            machine.routers[router]
                .endpoints
                .iter_mut()
                .for_each(|it| it.handler.clone_from(&handler));
        }
        (_, [_])
            if let Some(method) = Method::verb(name).or((name == "to").then_some(Method::Any)) =>
        {
            let handler = machine.handler(call, 0);
            machine.route(router, &[method], "", handler, call);
        }
        _ => {}
    }
    Some(Value::Router(router))
}
