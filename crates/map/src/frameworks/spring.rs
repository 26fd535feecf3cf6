//! Spring's annotated controllers.

use std::collections::HashMap;
use std::rc::Rc;

use baba_repo::path;

use super::{Framework, Joining};
use crate::machine::{Machine, TableId, Value};
use crate::routers::join;
use crate::{Method, code, sources};

static SPRING: Framework = Framework {
    id: "spring",
    packages: &[],
    router_types: &[],
    joining: Joining::Slashed,
    function: |_, _, _| None,
    method: |_, _, _, _| None,
};

pub(super) fn finish(machine: &mut Machine<'_>) {
    let mut context_paths = HashMap::new();
    for class in machine.classes.clone() {
        let is_controller = machine
            .declaration(class)
            .is_some_and(|it| it.is_decorated(&["RestController", "Controller"]));
        if is_controller
            && machine.sources.program(machine.file_of(class)).imports_from("org.springframework")
        {
            let project = machine.sources.project_of(machine.path_of(class));
            let root =
                context_paths.entry(project).or_insert_with(|| context_path(machine, project));
            controller(machine, class, root);
        }
    }
}

fn controller(machine: &mut Machine<'_>, class: TableId, context_path: &str) -> Option<()> {
    let name = machine.controller(&Value::Class(class))?;
    let mapping = machine.lineage(class).iter().find_map(|ancestor| {
        let owner = machine.class_of(ancestor)?;
        let decorators = &machine.declaration(owner)?.decorators;
        Some((decorators.iter().find(|it| it.name() == "RequestMapping")?, owner))
    });
    let prefixes =
        mapping.map_or(vec!["".into()], |(mapping, owner)| paths(machine, mapping, owner));
    let router = machine.router(&SPRING, context_path);
    for (owner, method) in machine.inherited_methods(class) {
        for site in &method.decorators {
            let verbs = match (site.name().strip_suffix("Mapping"), site.option("method")) {
                (Some("Request"), Some(verbs)) => verbs
                    .items()
                    .iter()
                    .filter_map(|verb| Method::verb(verb.last_name()?))
                    .collect(),
                (Some("Request"), None) => vec![Method::Any],
                (verb, _) if let Some(verb) = verb.and_then(Method::verb) => vec![verb],
                _ => continue,
            };
            let (own, call) = (paths(machine, site, owner), machine.arguments(site, owner));
            for (prefix, path, ()) in super::combinations(&prefixes, &own, &[()]) {
                let handler = Some(format!("{name}.{}", method.name));
                machine.route(router, &verbs, &join(prefix, path), handler, &call);
            }
        }
    }
    Some(())
}

fn paths<'a>(machine: &mut Machine<'a>, mapping: &'a code::Call, class: TableId) -> Vec<Rc<str>> {
    let given = mapping.option("value").or(mapping.option("path")).map(code::Expr::items);
    let Some(given) = given.filter(|paths| !paths.is_empty()) else { return vec!["".into()] };
    let path = |path| {
        let path = machine.eval(path, class);
        machine.prefix(Some(path))
    };
    given.iter().map(path).collect()
}

/// The prefix that the application's settings put before every route.
fn context_path(machine: &Machine<'_>, project: &str) -> String {
    let setting = |extension| {
        let file = path::join(project, &format!("src/main/resources/application.{extension}"));
        let text = sources::read(machine.sources.snapshot, &file).ok()?;
        text.lines().find_map(|line| {
            let (key, value) = line.split_once(['=', ':'])?;
            let value = value.split_whitespace().next()?.trim_matches(['"', '\'']);
            let is_it = matches!(
                key.trim(),
                "server.servlet.context-path" | "servlet.context-path" | "context-path"
            );
            (is_it && value.starts_with('/')).then(|| value.to_owned())
        })
    };
    ["properties", "yml", "yaml"].into_iter().find_map(setting).unwrap_or_default()
}
