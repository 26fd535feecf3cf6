//! axum. `get(list).post(create)` is a fragment, which `route` mounts at a path.

use super::{Framework, Joining, last_segment};
use crate::Method;
use crate::machine::{Call, Machine, Value};
use crate::routers::RouterId;

pub(super) static AXUM: Framework = Framework {
    id: "axum",
    packages: &["axum"],
    router_types: &["Router"],
    joining: Joining::Trimmed,
    function,
    method,
};

fn function<'a>(machine: &mut Machine<'a>, path: &str, call: &Call<'a>) -> Option<Value> {
    if path.ends_with("Router.new") || path.ends_with("Router.default") {
        return Some(Value::Router(machine.router(&AXUM, "")));
    }
    let name = last_segment(path);
    (verb(name).is_some() || name == "on").then(|| {
        let fragment = machine.fragment(&AXUM);
        method(machine, fragment, name, call)
    })?
}

fn verb(name: &str) -> Option<Method> {
    Method::named(name.trim_end_matches("_service"))
}

fn method<'a>(
    machine: &mut Machine<'a>,
    router: RouterId,
    name: &str,
    call: &Call<'a>,
) -> Option<Value> {
    match name {
        "route" | "route_service" | "nest" | "nest_service" => {
            let path = machine.prefix(Some(call.arg(0)));
            if !machine.mount_all(router, &path, &call.arg(1), call) && name.starts_with("route") {
                machine.route(router, &[Method::Any], &path, None, call);
            }
        }
        "merge" => {
            machine.mount_all(router, "", &call.arg(0), call);
        }
        // Other methods, such as `layer` and `with_state`, give the same routes back.
        _ => {
            let methods = if name == "on" {
                machine.methods(&call.arg(0))
            } else {
                Vec::from_iter(verb(name))
            };
            if !methods.is_empty() {
                let handler = machine.last_handler(call);
                machine.route(router, &methods, "", handler, call);
            }
        }
    }
    Some(Value::Router(router))
}
