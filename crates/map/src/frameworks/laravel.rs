//! Laravel's `Route` facade, and the files that providers and `bootstrap/app.php` load.

use baba_repo::path;
use baba_syntax::Language;

use super::inflect::singular;
use super::route_file::RouteFiles;
use crate::Map;
use crate::Method::{self, Any, Delete, Get, Patch, Post, Put};
use crate::code::{Call, Expr, UNKNOWN_TEXT};
use crate::routers::{MAX_PATH_BYTES, join};
use crate::sources::{FileId, Sources};

/// A resource's action, its verb, whether it is about one record, and what follows in the path.
const ACTIONS: [(&str, Method, bool, &str); 8] = [
    ("index", Get, false, ""),
    ("store", Post, false, ""),
    ("create", Get, false, "create"),
    ("edit", Get, true, "edit"),
    ("show", Get, true, ""),
    ("update", Put, true, ""),
    ("update", Patch, true, ""),
    ("destroy", Delete, true, ""),
];

#[derive(Clone, Default)]
struct Group {
    prefix: String,
    controller: Option<String>,
}

struct Reader<'a> {
    files: RouteFiles<'a>,
}

pub(super) fn routes<'a>(sources: &'a Sources<'a>, map: &mut Map) {
    let is_routes = |&file: &FileId| {
        sources.files[file].language == Language::Php && sources.files[file].outline.may_route
    };
    let below_routes = |file: FileId| {
        let file = sources.files[file].path;
        path::strip(file, &path::join(sources.project_of(file), "routes"))
    };
    let mut files: Vec<_> = sources.candidates().filter(is_routes).collect();
    // The files that load others come first, so that none is read without its prefix.
    files
        .sort_by_key(|&file| below_routes(file).map(|name| !matches!(name, "web.php" | "api.php")));
    let mut reader = Reader { files: RouteFiles::new(sources, "laravel") };
    for file in files {
        if !reader.files.was_read(file) {
            let is_api = below_routes(file) == Some("api.php");
            reader.file(
                file,
                &Group { prefix: if is_api { "api" } else { "" }.into(), controller: None },
            );
        }
    }
    reader.files.finish(map);
}

fn text(expr: &Expr) -> String {
    match expr {
        Expr::Concat(parts) => parts.iter().map(text).collect(),
        other => other.as_text().unwrap_or(UNKNOWN_TEXT).to_owned(),
    }
}

fn field<'a>(record: Option<&'a Expr>, name: &str) -> Option<&'a Expr> {
    let Expr::Record(fields) = record? else { return None };
    fields.iter().find(|(key, _)| key == name).map(|(_, value)| value)
}

fn class_name(qualified: &str) -> &str {
    qualified.rsplit('\\').next().unwrap_or(qualified)
}

/// The calls of `a()->b()->c()` in order, and what the first is made on.
fn chain(last: &Call) -> (Vec<&Call>, Option<&str>) {
    let mut links = vec![last];
    let mut link = last;
    let root = loop {
        let Expr::Member(object, _) = &link.callee else { break None };
        let Expr::Call(previous) = &**object else { break object.last_name() };
        link = previous;
        links.push(link);
    };
    links.reverse();
    (links, root)
}

impl<'a> Reader<'a> {
    fn file(&mut self, file: FileId, group: &Group) {
        if let Some(body) = self.files.open(file) {
            body.iter().for_each(|expr| self.walk(expr, group));
            self.files.close();
        }
    }

    fn walk(&mut self, expr: &'a Expr, group: &Group) {
        if !self.files.descend(&group.prefix) {
            return;
        }
        match expr {
            Expr::Sequence(parts) => parts.iter().for_each(|part| self.walk(part, group)),
            Expr::Function(function) => self.walk(&function.body, group),
            Expr::Call(call) => match chain(call) {
                (links, Some(root)) if self.is_facade(root) => self.facade(&links, group.clone()),
                (links, _) => links.into_iter().for_each(|link| self.other_call(link, group)),
            },
            _ => {}
        }
        self.files.ascend();
    }

    fn is_facade(&self, name: &str) -> bool {
        let sources = self.files.sources;
        let is_laravel = || {
            let project = sources.project_of(self.files.current_path());
            sources.apps.iter().any(|app| app.dir == project && app.frameworks.contains(&"laravel"))
        };
        name == r"Illuminate\Support\Facades\Route"
            || (matches!(name, "Route" | "$router") && is_laravel())
    }

    fn other_call(&mut self, call: &'a Call, group: &Group) {
        match call.name() {
            "require" | "loadRoutesFrom" => {
                call.args.iter().for_each(|file| self.load(file, group))
            }
            "withRouting" => {
                let api = Group {
                    prefix: call.option("apiPrefix").map_or("api".into(), text),
                    controller: None,
                };
                for (key, value) in &call.named {
                    match key.as_str() {
                        "api" => self.load(value, &api),
                        "web" | "then" | "using" => self.load(value, group),
                        "health" => self.files.add(Get, &text(value), None, call.line),
                        _ => {}
                    }
                }
            }
            _ => call.args.iter().for_each(|arg| self.walk(arg, group)),
        }
    }

    /// Reads the routes in a closure, a file or a list of files.
    fn load(&mut self, routes: &'a Expr, group: &Group) {
        let current = self.files.current_path();
        for item in routes.items() {
            let file = match item {
                Expr::Call(call) if call.name() == "base_path" => {
                    call.args.first().and_then(|file| {
                        path::resolve(self.files.sources.project_of(current), &text(file))
                    })
                }
                // The unknown part is `__DIR__`.
                Expr::Concat(_) | Expr::Text(_) => path::resolve(
                    path::parent(current),
                    text(item).trim_start_matches(UNKNOWN_TEXT),
                ),
                _ => None,
            };
            match file.and_then(|file| self.files.sources.find(&file)) {
                Some(file) if self.files.spend() => self.file(file, group),
                _ => self.walk(item, group),
            }
        }
    }

    fn facade(&mut self, links: &[&'a Call], mut group: Group) {
        for (index, call) in links.iter().enumerate() {
            let arg = |index: usize| call.args.get(index);
            let (verbs, rest) = match call.name() {
                "prefix" | "controller" => {
                    group.set(call.name(), arg(0));
                    continue;
                }
                "group" => {
                    ["prefix", "controller"]
                        .into_iter()
                        .for_each(|key| group.set(key, field(arg(0), key)));
                    return call
                        .args
                        .last()
                        .into_iter()
                        .for_each(|routes| self.load(routes, &group));
                }
                "resource" | "apiResource" | "singleton" | "apiSingleton"
                    if let Some(name) = arg(0) =>
                {
                    return self.resource(&text(name), arg(1), &links[index..], &group);
                }
                "resources" | "apiResources" if let Some(Expr::Record(resources)) = arg(0) => {
                    let mut add = |(name, class): &'a (String, Expr)| {
                        self.resource(name, Some(class), &links[index..], &group)
                    };
                    return resources.iter().for_each(&mut add);
                }
                "match" if let Some((verbs, rest)) = call.args.split_first() => (
                    verbs.items().iter().filter_map(|verb| Method::verb(verb.as_text()?)).collect(),
                    rest,
                ),
                "view" | "inertia" | "livewire" => {
                    (vec![Get], call.args.get(..1).unwrap_or_default())
                }
                "redirect" | "permanentRedirect" => {
                    (vec![Any], call.args.get(..1).unwrap_or_default())
                }
                name if let Some(verb) = Method::named(name) => (vec![verb], &call.args[..]),
                _ => continue,
            };
            let Some(path) = rest.first() else { return };
            let (path, handler) =
                (join(&group.prefix, &text(path)), rest.get(1).and_then(|it| group.handler(it)));
            return verbs
                .into_iter()
                .for_each(|verb| self.files.add(verb, &path, handler.clone(), call.line));
        }
    }

    /// `links` starts with the call that declares the resource.
    fn resource(&mut self, name: &str, class: Option<&Expr>, links: &[&Call], group: &Group) {
        let Some(call) = links.first().filter(|_| name.len() <= MAX_PATH_BYTES) else { return };
        let link = |name: &str| links.iter().find(|link| link.name() == name);
        let listed = |key: &str| {
            let args = link(key)
                .map(|link| &link.args[..])
                .or(field(call.args.get(2), key).map(Expr::items))?;
            Some(args.iter().flat_map(Expr::items).map(text).collect::<Vec<_>>())
        };
        let with_parameter = |segment: &str| {
            let word = path::name(segment);
            let renamed =
                link("parameters").and_then(|link| field(link.args.first(), word)).map(text);
            format!("{segment}/{{{}}}", renamed.unwrap_or_else(|| singular(word).replace('-', "_")))
        };
        let (parents, own) = name.rsplit_once('.').unwrap_or(("", name));
        let parents = parents
            .split_terminator('.')
            .fold(group.prefix.clone(), |path, it| join(&path, &with_parameter(it)));
        let is_singleton = call.name().ends_with("ingleton");
        let collection = join(&parents, own);
        let member = match link("shallow") {
            _ if is_singleton => collection.clone(),
            Some(_) => join(&group.prefix, &with_parameter(own)),
            None => join(&parents, &with_parameter(own)),
        };
        let (only, except) = (listed("only"), listed("except").unwrap_or_default());
        for (action, verb, is_member, rest) in ACTIONS {
            let exists = match action {
                _ if !rest.is_empty() && call.name().starts_with("api") => false,
                "index" => !is_singleton,
                "store" | "create" => !is_singleton || link("creatable").is_some(),
                "destroy" => !is_singleton || link("creatable").or(link("destroyable")).is_some(),
                _ => true,
            };
            let has = |actions: &Vec<String>| actions.iter().any(|it| it == action);
            if exists && only.as_ref().is_none_or(has) && !has(&except) {
                let handler = class
                    .and_then(Expr::as_text)
                    .map(|class| format!("{}@{action}", class_name(class)));
                self.files.add(
                    verb,
                    &join(if is_member { &member } else { &collection }, rest),
                    handler,
                    call.line,
                );
            }
        }
    }
}

impl Group {
    fn set(&mut self, attribute: &str, value: Option<&Expr>) {
        match (attribute, value.map(text)) {
            ("prefix", Some(prefix)) => self.prefix = join(&self.prefix, &prefix),
            (_, Some(class)) if class.len() <= MAX_PATH_BYTES => self.controller = Some(class),
            _ => {}
        }
    }

    fn handler(&self, action: &Expr) -> Option<String> {
        let action = field(Some(action), "uses").unwrap_or(action);
        match (action.items(), &self.controller) {
            ([Expr::Text(class), Expr::Text(method)], _) => {
                Some(format!("{}@{method}", class_name(class)))
            }
            ([Expr::Text(method)], Some(class)) if !method.contains(['\\', '@']) => {
                Some(format!("{}@{method}", class_name(class)))
            }
            ([Expr::Text(class)], _) => Some(class_name(class).to_owned()),
            _ => None,
        }
    }
}
