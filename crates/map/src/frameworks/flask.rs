//! Flask's applications and blueprints, and the resources of its REST extensions.

use super::{Framework, Joining, last_segment};
use crate::Method;
use crate::code::Expr;
use crate::machine::{Call, Machine, Value};
use crate::routers::{Mount, RouterId};

pub(super) static FLASK: Framework = Framework {
    id: "flask",
    packages: &["flask", "flask_restful", "flask_restx", "flask_restplus", "flask_smorest"],
    router_types: &["Flask", "Blueprint"],
    joining: Joining::Slashed,
    function,
    method,
};

fn function<'a>(machine: &mut Machine<'a>, path: &str, call: &Call<'a>) -> Option<Value> {
    let prefix = match last_segment(path) {
        "Flask" => "".into(),
        "Blueprint" => machine.prefix(call.option("url_prefix")),
        "Namespace" => machine.prefix(Some(call.option("path").unwrap_or(call.param(0, "name")))),
        "Api" => {
            let prefix = machine.prefix(call.option("prefix"));
            let api = machine.router(&FLASK, &prefix);
            return method(machine, api, "init_app", call).or(Some(Value::Router(api)));
        }
        _ => return None,
    };
    Some(Value::Router(machine.router(&FLASK, &prefix)))
}

fn method<'a>(
    machine: &mut Machine<'a>,
    router: RouterId,
    name: &str,
    call: &Call<'a>,
) -> Option<Value> {
    match name {
        "register_blueprint" | "add_namespace" => {
            let child = machine.as_router(&call.param(0, "blueprint"))?;
            let given =
                call.option("url_prefix").or(call.option("path")).or(call.args.get(1).cloned());
            let (overrides, prefix) = (given.is_some(), machine.prefix(given).to_string());
            machine.routers[router].mounts.push(Mount { prefix, child, overrides });
        }
        "init_app" => {
            let app = machine.as_router(&call.param(0, "app"))?;
            machine.mount(app, "", router);
        }
        "namespace" => {
            let prefix = machine.prefix(Some(call.option("path").unwrap_or(call.arg(0))));
            return Some(Value::Router(machine.group(router, &prefix)));
        }
        "add_resource" => {
            for path in call.args.iter().skip(1) {
                add(machine, router, path, &call.arg(0), None, call);
            }
        }
        "add_url_rule" => {
            let view = match call.site.option("view_func").or(call.site.args.get(2))? {
                Expr::Call(wrapper) if let Expr::Member(class, _) = &wrapper.callee => {
                    machine.eval(class, call.scope)
                }
                _ => call.param(2, "view_func"),
            };
            add(machine, router, &call.param(0, "rule"), &view, None, call);
        }
        "route" => add(machine, router, &call.param(0, "rule"), call.subject.as_ref()?, None, call),
        verb => {
            let verb = Some(Method::verb(verb)?);
            add(machine, router, &call.param(0, "rule"), call.subject.as_ref()?, verb, call);
        }
    }
    None
}

fn add<'a>(
    machine: &mut Machine<'a>,
    router: RouterId,
    path: &Value,
    view: &Value,
    verb: Option<Method>,
    call: &Call<'a>,
) {
    let Some(path) = machine.text(path) else { return };
    let handler = machine.controller(view);
    let mut methods = match (call.option("methods"), machine.force(view)) {
        (Some(methods), _) => machine.methods(&methods),
        (None, Value::Class(class)) => machine
            .inherited_methods(class)
            .iter()
            .filter_map(|(_, it)| Method::verb(&it.name))
            .collect(),
        _ => Vec::new(),
    };
    if methods.is_empty() {
        methods.push(verb.unwrap_or(Method::Get));
    }
    machine.route(router, &methods, &path, handler, call);
}
