//! Django's URL configuration. Each `path()` is a fragment, and each `urlpatterns` a router.

use std::collections::BTreeMap;

use baba_repo::path;
use baba_syntax::Language;

use super::{Framework, Joining, last_segment, rest_framework};
use crate::Method;
use crate::code::{Expr, UNKNOWN_TEXT};
use crate::machine::{Call, Machine, Value};
use crate::routers::RouterId;
use crate::sources::FileId;

pub const SETTINGS: &str = "django.conf.settings";

pub(super) static DJANGO: Framework = Framework {
    id: "django",
    packages: &["django"],
    router_types: &[],
    joining: Joining::Verbatim,
    function,
    method: |_, _, _, _| None,
};

#[derive(Default)]
pub(super) struct Notes {
    /// The router of each module's `urlpatterns`.
    modules: BTreeMap<FileId, RouterId>,
    settings: Option<Vec<FileId>>,
}

fn function<'a>(machine: &mut Machine<'a>, path: &str, call: &Call<'a>) -> Option<Value> {
    if !path.starts_with("urls.") && !path.starts_with("conf.urls.") {
        return None;
    }
    match last_segment(path) {
        "path" => pattern(machine, call, false),
        "re_path" | "url" => pattern(machine, call, true),
        "i18n_patterns" => Some(machine.list(call.args.clone(), call.scope)),
        "include" => Some(Value::Router(include(machine, call))),
        _ => None,
    }
}

fn pattern<'a>(machine: &mut Machine<'a>, call: &Call<'a>, is_regex: bool) -> Option<Value> {
    let route = match (call.site.args.first(), machine.text(&call.param(0, "route"))) {
        (_, Some(route)) => route.to_string(),
        // A translated path, as in `_("about/")`.
        (Some(Expr::Call(inner)), None) if let [Expr::Text(text)] = &*inner.args => text.clone(),
        _ => UNKNOWN_TEXT.to_owned(),
    };
    let route = if is_regex { from_regex(&route) } else { route };
    let fragment = machine.fragment(&DJANGO);
    let view = call.site.args.get(1);
    let is_included = match view {
        Some(Expr::Call(inner)) => inner.name() == "include",
        Some(Expr::Member(_, name)) => name == "urls",
        other => matches!(other, Some(Expr::List(_))),
    };
    if !is_included || !machine.mount_all(fragment, &route, &call.arg(1), call) {
        let methods = view.map(|view| methods_of(machine, view, call)).unwrap_or_default();
        let methods = if methods.is_empty() { vec![Method::Any] } else { methods };
        let handler = machine.handler(call, 1);
        machine.route(fragment, &methods, &route, handler, call);
    }
    Some(Value::Router(fragment))
}

/// The methods that a view is limited to; none if it takes any.
fn methods_of<'a>(machine: &mut Machine<'a>, view: &'a Expr, call: &Call<'a>) -> Vec<Method> {
    match view {
        Expr::Call(inner) => match (&inner.callee, inner.args.first()) {
            (_, Some(Expr::Record(actions))) if inner.name() == "as_view" => {
                actions.iter().filter_map(|(verb, _)| Method::verb(verb)).collect()
            }
            (Expr::Member(class, name), _) if name == "as_view" => {
                let class = machine.eval(class, call.scope);
                rest_framework::view_methods(machine, &class)
            }
            _ => Vec::new(),
        },
        _ => {
            let decorators = machine.as_function(&call.arg(1)).map(|view| &view.decorators);
            let limits = decorators.into_iter().flatten().flat_map(|it| {
                match (it.name(), it.args.first()) {
                    ("api_view" | "require_http_methods", Some(list)) => list
                        .items()
                        .iter()
                        .filter_map(|verb| Method::verb(verb.as_text()?))
                        .collect(),
                    ("api_view" | "require_GET", _) => vec![Method::Get],
                    ("require_POST", _) => vec![Method::Post],
                    _ => Vec::new(),
                }
            });
            limits.collect()
        }
    }
}

fn include<'a>(machine: &mut Machine<'a>, call: &Call<'a>) -> RouterId {
    let mut target = machine.force(&call.param(0, "arg"));
    // `include((patterns, "namespace"))`
    if let [patterns, namespace] = &*machine.items(&target)
        && machine.text(namespace).is_some()
    {
        target = machine.force(patterns);
    }
    if let Value::Text(module) = &target {
        target = machine.import(machine.file_of(call.scope), module);
    }
    if let Value::Module(file) = target {
        return module_router(machine, file);
    }
    let fragment = machine.fragment(&DJANGO);
    machine.mount_all(fragment, "", &target, call);
    fragment
}

fn module_router(machine: &mut Machine<'_>, file: FileId) -> RouterId {
    if let Some(&router) = machine.notes.django.modules.get(&file) {
        return router;
    }
    let router = machine.router(&DJANGO, "");
    machine.notes.django.modules.insert(file, router);
    let patterns = machine.member(&Value::Module(file), "urlpatterns");
    for item in machine.items(&patterns) {
        if let Some(child) = machine.as_router(&item) {
            machine.mount(router, "", child);
        }
    }
    router
}

/// Lists the `urlpatterns` that no `include("module")` names.
pub(super) fn finish(machine: &mut Machine<'_>) {
    let mut is_mounted = vec![false; machine.routers.len()];
    for mount in machine.routers.iter().flat_map(|router| &router.mounts) {
        is_mounted[mount.child] = true;
    }
    for file in machine.followed_files() {
        let source = &machine.sources.files[file];
        if source.language != Language::Python || !source.outline.may_route {
            continue;
        }
        let scope = machine.module(file);
        let Some(patterns) = machine.entry(scope, "urlpatterns") else { continue };
        let root = machine.router(&DJANGO, "");
        for item in machine.items(&patterns) {
            match machine.as_router(&item) {
                Some(child) if is_mounted.get(child) != Some(&true) => {
                    machine.mount(root, "", child)
                }
                _ => {}
            }
        }
    }
}

/// The value of `settings.NAME`, from the first settings module that has it.
pub fn setting(machine: &mut Machine<'_>, name: &str) -> Value {
    let sources = machine.sources;
    let is_settings = |&file: &FileId| {
        let file = sources.files[file].path;
        let is_in_package = path::name(path::parent(file)) == "settings" && file.ends_with(".py");
        is_in_package || path::name(file) == "settings.py"
    };
    let find = || (0..sources.files.len()).filter(is_settings).take(16).collect();
    let files = machine.notes.django.settings.get_or_insert_with(find).clone();
    let declared = |file| {
        let scope = machine.module(file);
        machine.entry(scope, name)
    };
    files.into_iter().find_map(declared).unwrap_or_default()
}

/// Spells `^books/(?P<pk>\d+)/$` as `books/<pk>/`.
pub(super) fn from_regex(regex: &str) -> String {
    let mut path = String::new();
    let mut characters = regex.trim_start_matches('^').trim_end_matches('$').char_indices();
    let rest = characters.as_str();
    let mut depth = 0_usize;
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => path
                .extend(characters.next().map(|(_, it)| it).filter(|it| depth == 0 && *it != 'Z')),
            '(' => {
                if depth == 0 {
                    let name = rest[at..].strip_prefix("(?P<").and_then(|it| it.split('>').next());
                    path.extend(["<", name.unwrap_or("arg"), ">"]);
                }
                depth += 1;
            }
            ')' => depth = depth.saturating_sub(1),
            '?' => {}
            _ if depth == 0 => path.push(character),
            _ => {}
        }
    }
    path
}
