//! FastAPI's applications and routers.

use super::{Framework, Joining, last_segment};
use crate::Method;
use crate::machine::{Call, Machine, Value};
use crate::routers::RouterId;

pub(super) static FASTAPI: Framework = Framework {
    id: "fastapi",
    packages: &["fastapi"],
    router_types: &["FastAPI", "APIRouter"],
    joining: Joining::Slashed,
    function,
    method,
};

fn function<'a>(machine: &mut Machine<'a>, path: &str, call: &Call<'a>) -> Option<Value> {
    FASTAPI.router_types.contains(&last_segment(path)).then(|| {
        let prefix = machine.prefix(call.option("prefix"));
        Value::Router(machine.router(&FASTAPI, &prefix))
    })
}

fn method<'a>(
    machine: &mut Machine<'a>,
    router: RouterId,
    name: &str,
    call: &Call<'a>,
) -> Option<Value> {
    let methods = match name {
        "include_router" => {
            let prefix = machine.prefix(call.option("prefix"));
            machine.mount_all(router, &prefix, &call.param(0, "router"), call);
            return None;
        }
        "mount" => {
            let prefix = machine.prefix(Some(call.param(0, "path")));
            machine.mount_all(router, &prefix, &call.param(1, "app"), call);
            return None;
        }
        "api_route" | "add_api_route" | "route" | "add_route" => {
            call.option("methods").map_or(vec![Method::Get], |methods| machine.methods(&methods))
        }
        // A WebSocket opens with a GET.
        "websocket" | "add_api_websocket_route" => vec![Method::Get],
        verb => vec![Method::verb(verb)?],
    };
    let path = machine.text(&call.param(0, "path"))?;
    let handler = match call.option("endpoint") {
        Some(endpoint) => machine.controller(&endpoint),
        None => machine.handler(call, 1),
    };
    machine.route(router, &methods, &path, handler, call);
    None
}
