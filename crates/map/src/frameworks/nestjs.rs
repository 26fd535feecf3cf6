//! NestJS controllers, under the application's global prefix, version and module paths.

use std::collections::BTreeMap;
use std::rc::Rc;

use baba_syntax::Language;

use super::{Framework, Joining};
use crate::Method;
use crate::code;
use crate::machine::{Call, Machine, TableId, Value};
use crate::routers::{RouterId, join, trimmed};

pub(super) static NESTJS: Framework = Framework {
    id: "nestjs",
    packages: &[
        "@nestjs/core",
        "@nestjs/common",
        "@nestjs/platform-express",
        "@nestjs/platform-fastify",
    ],
    router_types: &["INestApplication", "NestExpressApplication", "NestFastifyApplication"],
    joining: Joining::Trimmed,
    function,
    method,
};

/// How many entries of one `RouterModule.register` are read, children included.
const MAX_MODULE_PATHS: usize = 1024;

#[derive(Default)]
pub(super) struct Notes {
    /// By project folder.
    applications: BTreeMap<String, Application>,
    /// By the class of a module, and then of each of its controllers.
    module_paths: BTreeMap<TableId, String>,
}

#[derive(Default, Clone)]
struct Application {
    prefix: String,
    unprefixed: Vec<String>,
    /// What precedes a version in the path, if versions are in the path.
    version_prefix: Option<Rc<str>>,
    default_versions: Vec<Rc<str>>,
}

fn function<'a>(machine: &mut Machine<'a>, path: &str, call: &Call<'a>) -> Option<Value> {
    if path == "RouterModule.register" {
        let mut pending: Vec<_> =
            machine.items(&call.arg(0)).into_iter().map(|it| (String::new(), it)).collect();
        for _ in 0..MAX_MODULE_PATHS {
            let (outer, entry) = pending.pop()?;
            let own = machine.field(&entry, "path");
            let path = join(&outer, &machine.prefix(own));
            let module = machine.field(&entry, "module").unwrap_or(entry.clone());
            if let Value::Class(module) = machine.force(&module) {
                machine.notes.nestjs.module_paths.insert(module, path.clone());
            }
            let children = machine.field(&entry, "children").unwrap_or_default();
            pending.extend(machine.items(&children).into_iter().map(|child| (path.clone(), child)));
        }
    }
    (path == "NestFactory.create").then(|| Value::Router(machine.router(&NESTJS, "")))
}

fn method<'a>(
    machine: &mut Machine<'a>,
    router: RouterId,
    name: &str,
    call: &Call<'a>,
) -> Option<Value> {
    let project = machine.sources.project_of(machine.path_of(call.scope));
    let mut application = machine.notes.nestjs.applications.remove(project).unwrap_or_default();
    if name == "setGlobalPrefix" {
        application.prefix = machine.prefix(Some(call.arg(0))).to_string();
        let excluded = machine.field(&call.arg(1), "exclude").unwrap_or_default();
        for entry in machine.items(&excluded) {
            let path = machine.field(&entry, "path").unwrap_or(entry);
            application.unprefixed.extend(machine.text(&path).map(|path| trimmed(&path)));
        }
    } else if name == "enableVersioning" {
        let kind = machine.field(&call.arg(0), "type").and_then(|kind| machine.library_path(&kind));
        if kind.is_none_or(|kind| kind.ends_with(".URI")) {
            let prefix = machine.field(&call.arg(0), "prefix");
            application.version_prefix =
                Some(prefix.map_or("v".into(), |it| machine.text(&it).unwrap_or_default()));
            let default = machine.field(&call.arg(0), "defaultVersion").unwrap_or_default();
            application.default_versions = machine.texts(&default);
        }
    }
    machine.notes.nestjs.applications.insert(project.to_owned(), application);
    Some(Value::Router(router))
}

/// The name in `@nestjs/common` that a decorator has, whatever it is imported as.
fn decorator_name<'a>(
    machine: &mut Machine<'a>,
    decorator: &'a code::Call,
    scope: TableId,
) -> Option<String> {
    if !machine.sources.program(machine.file_of(scope)).imports_from("@nestjs/common") {
        return None;
    }
    let callee = machine.eval(&decorator.callee, scope);
    let Value::Library(path) = callee else { return None };
    path.strip_prefix("@nestjs/common.").map(str::to_owned)
}

fn decorated<'a>(
    machine: &mut Machine<'a>,
    decorators: &'a [code::Call],
    name: &str,
    class: TableId,
) -> Option<Call<'a>> {
    let scope = machine.module(machine.file_of(class));
    let site =
        decorators.iter().find(|it| decorator_name(machine, it, scope).as_deref() == Some(name))?;
    Some(machine.arguments(site, scope))
}

pub(super) fn finish(machine: &mut Machine<'_>) {
    let is_script = |&class: &TableId| {
        matches!(machine.language_of(class), Language::TypeScript | Language::JavaScript)
    };
    let classes: Vec<_> = machine.classes.iter().copied().filter(is_script).collect();
    for &class in &classes {
        if machine.sources.program(machine.file_of(class)).imports_from("@nestjs/core") {
            // Reading a module's imports is what finds `RouterModule.register`.
            controllers_of(machine, class);
        }
    }
    for (module, path) in machine.notes.nestjs.module_paths.clone() {
        for controller in controllers_of(machine, module).unwrap_or_default() {
            if let Value::Class(controller) = machine.force(&controller) {
                machine.notes.nestjs.module_paths.insert(controller, path.clone());
            }
        }
    }
    for class in classes {
        controller(machine, class);
    }
}

fn controllers_of(machine: &mut Machine<'_>, module: TableId) -> Option<Vec<Value>> {
    let call = decorated(machine, &machine.declaration(module)?.decorators, "Module", module)?;
    let controllers = machine.field(&call.arg(0), "controllers")?;
    Some(machine.items(&controllers))
}

/// The paths in a decorator's argument. With no argument, the one path is empty.
fn paths(machine: &mut Machine<'_>, given: Option<Value>) -> Vec<Rc<str>> {
    let paths = given.as_ref().map(|paths| machine.texts(paths)).unwrap_or_default();
    if paths.is_empty() { vec![machine.prefix(given)] } else { paths }
}

fn controller(machine: &mut Machine<'_>, class: TableId) -> Option<()> {
    let call = decorated(machine, &machine.declaration(class)?.decorators, "Controller", class)?;
    let name = machine.controller(&Value::Class(class))?;
    let (given, class_version) = match machine.force(&call.arg(0)) {
        options @ Value::Object(_) => {
            (machine.field(&options, "path"), machine.field(&options, "version"))
        }
        _ => (call.args.first().cloned(), None),
    };
    let module_path = machine.notes.nestjs.module_paths.get(&class).cloned().unwrap_or_default();
    let prefixes = paths(machine, given);
    let project = machine.sources.project_of(machine.path_of(class));
    let application = machine.notes.nestjs.applications.get(project).cloned().unwrap_or_default();
    let router = machine.router(&NESTJS, "");

    for (owner, method) in machine.inherited_methods(class) {
        let scope = machine.module(machine.file_of(owner));
        let version =
            decorated(machine, &method.decorators, "Version", owner).map(|call| call.arg(0));
        let version = version.or(class_version.clone());
        let versions = application.version_segments(version.map(|it| machine.texts(&it)));
        for site in &method.decorators {
            let verb = decorator_name(machine, site, scope).and_then(|name| match name.as_str() {
                "Sse" => Some(Method::Get),
                name => Method::named(name),
            });
            let Some(verb) = verb else { continue };
            let call = machine.arguments(site, scope);
            let own = paths(machine, call.args.first().cloned());
            for (prefix, path, version) in super::combinations(&prefixes, &own, &versions) {
                let path = trimmed(&join(&join(&module_path, prefix), path));
                let global =
                    if application.unprefixed.contains(&path) { "" } else { &application.prefix };
                let path = join(&join(global, version), &path);
                machine.route(
                    router,
                    &[verb],
                    &path,
                    Some(format!("{name}.{}", method.name)),
                    &call,
                );
            }
        }
    }
    Some(())
}

impl Application {
    fn version_segments(&self, own: Option<Vec<Rc<str>>>) -> Vec<String> {
        let versions = own.as_ref().unwrap_or(&self.default_versions);
        match &self.version_prefix {
            Some(prefix) if !versions.is_empty() => {
                versions.iter().map(|it| format!("{prefix}{it}")).collect()
            }
            _ => vec![String::new()],
        }
    }
}
