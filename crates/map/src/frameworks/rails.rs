//! Rails' `routes.draw` blocks.

use std::collections::HashMap;
use std::rc::Rc;

use baba_repo::path;
use baba_syntax::Language;

use super::inflect::{plural, singular};
use super::route_file::RouteFiles;
use crate::Map;
use crate::Method::{self, Delete, Get, Patch, Post, Put};
use crate::code::{BLOCK, Call, Expr, Function, UNKNOWN_TEXT};
use crate::routers::{MAX_PATH_BYTES, join};
use crate::sources::{self, FileId, Sources};

/// A resource's action, its verb, whether it is about one record, and what follows in the path.
const ACTIONS: [(&str, Method, bool, &str); 8] = [
    ("index", Get, false, ""),
    ("create", Post, false, ""),
    ("new", Get, false, "new"),
    ("edit", Get, true, "edit"),
    ("show", Get, true, ""),
    ("update", Patch, true, ""),
    ("update", Put, true, ""),
    ("destroy", Delete, true, ""),
];

/// How much of one option or interpolated string is read.
const MAX_PARTS: usize = 32;

#[derive(Clone, Default)]
struct Scope<'a> {
    /// Inside `routes.draw`.
    is_drawing: bool,
    path: String,
    /// The path without the enclosing resources, where shallow members go.
    shallow_path: String,
    is_shallow: bool,
    module: String,
    controller: Option<String>,
    resource: Option<Rc<Resource>>,
    /// Enclosing calls whose options are defaults here, the innermost last.
    defaults: Vec<&'a Call>,
}

struct Resource {
    collection: String,
    member: String,
    /// Where the routes in its block go.
    nested: String,
    is_singular: bool,
}

struct Reader<'a> {
    files: RouteFiles<'a>,
    concerns: HashMap<String, &'a Function>,
    variables: HashMap<&'a str, &'a Expr>,
    /// Where the application mounts each engine.
    engines: HashMap<&'a str, String>,
    is_api_only: bool,
}

pub(super) fn routes<'a>(sources: &'a Sources<'a>, map: &mut Map) {
    let is_routes = |&file: &FileId| {
        sources.files[file].language == Language::Ruby && sources.files[file].outline.may_route
    };
    let mut files: Vec<_> = sources.candidates().filter(is_routes).collect();
    // An application comes before the engines inside it, which it mounts.
    files.sort_by_key(|&file| sources.files[file].path.matches('/').count());
    let mut reader = Reader {
        files: RouteFiles::new(sources, "rails"),
        concerns: HashMap::new(),
        variables: HashMap::new(),
        engines: HashMap::new(),
        is_api_only: false,
    };
    for file in files {
        let settings =
            path::join(sources.project_of(sources.files[file].path), "config/application.rb");
        let settings = sources::read(sources.snapshot, &settings).unwrap_or_default();
        reader.is_api_only =
            settings.lines().any(|line| line.trim().starts_with("config.api_only = true"));
        if !reader.files.was_read(file) {
            reader.file(file, &Scope::default());
        }
    }
    reader.files.finish(map);
}

fn block(call: &Call) -> Option<&Function> {
    match call.option(BLOCK)? {
        Expr::Function(block) => Some(block),
        _ => None,
    }
}

impl<'a> Reader<'a> {
    fn file(&mut self, file: FileId, scope: &Scope<'a>) {
        if let Some(body) = self.files.open(file) {
            body.iter().for_each(|expr| self.walk(expr, scope));
            self.files.close();
        }
    }

    fn walk(&mut self, expr: &'a Expr, scope: &Scope<'a>) {
        if scope.module.len() > MAX_PATH_BYTES || !self.files.descend(&scope.path) {
            return;
        }
        match expr {
            Expr::Sequence(parts) => parts.iter().for_each(|part| self.walk(part, scope)),
            Expr::Declare(binding) => drop(self.variables.insert(&binding.name, &binding.value)),
            Expr::Call(call) => self.call(call, scope),
            _ => {}
        }
        self.files.ascend();
    }

    fn within(&mut self, call: &'a Call, scope: &Scope<'a>) {
        if let Some(block) = block(call) {
            self.walk(&block.body, scope);
        }
    }

    fn value(&self, expr: &'a Expr) -> &'a Expr {
        match expr {
            Expr::Name(name) => self.variables.get(name.as_str()).copied().unwrap_or(expr),
            _ => expr,
        }
    }

    fn text(&self, expr: &'a Expr) -> Option<String> {
        let text = match self.value(expr) {
            Expr::Concat(parts) => parts
                .iter()
                .take(MAX_PARTS)
                .map(|it| self.value(it).as_text().unwrap_or(UNKNOWN_TEXT))
                .collect(),
            other => other.as_text()?.to_owned(),
        };
        (text.len() <= MAX_PATH_BYTES).then_some(text)
    }

    fn texts(&self, expr: &'a Expr) -> Vec<String> {
        self.value(expr).items().iter().take(MAX_PARTS).filter_map(|item| self.text(item)).collect()
    }

    fn first(&self, call: &'a Call) -> Option<String> {
        self.text(call.args.first()?)
    }

    fn option(&self, call: &'a Call, name: &str) -> Option<String> {
        self.text(call.option(name)?)
    }

    fn call(&mut self, call: &'a Call, scope: &Scope<'a>) {
        if let Expr::Member(receiver, name) = &call.callee {
            return self.method(receiver, name, call, scope);
        }
        match call.name() {
            _ if !scope.is_drawing => self.within(call, scope),
            "resources" | "resource" => {
                for name in call.args.iter().filter_map(|arg| self.text(arg)).collect::<Vec<_>>() {
                    self.resource(&name, call, scope);
                }
            }
            "namespace" | "scope" | "controller" | "shallow" | "with_options" => {
                self.within(call, &self.scope(call, scope))
            }
            place @ ("member" | "collection" | "new") => {
                let path = scope.place(Some(place));
                self.within(call, &Scope { path, resource: None, ..scope.clone() });
            }
            "concern" => self.concerns.extend(self.first(call).zip(block(call))),
            "concerns" => call.args.iter().for_each(|names| self.concerns(names, scope)),
            "draw" => {
                let config = path::ancestors(self.files.current_path())
                    .find(|dir| path::name(dir) == "config");
                let file = config
                    .zip(self.first(call))
                    .map(|(config, name)| format!("{config}/routes/{name}.rb"));
                if let Some(file) = file.and_then(|file| self.files.sources.find(&file)) {
                    self.file(file, scope);
                }
            }
            "mount" => {
                if let (Some(Expr::Name(engine)), Some(at)) =
                    (call.args.first(), self.option(call, "at").or(self.option(call, "to")))
                {
                    self.engines.insert(engine, join(&scope.path, &at));
                }
            }
            "root" => {
                let handler =
                    self.option(call, "to").or(self.first(call)).map(|to| scope.in_module(&to));
                self.files.add(Get, &scope.path, handler, call.line);
            }
            "match" => {
                let verbs = call.option("via").map(|via| self.texts(via)).unwrap_or_default();
                verbs
                    .iter()
                    .filter_map(|verb| Method::named(verb))
                    .for_each(|verb| self.route(verb, call, scope));
            }
            name if let Some(verb) = Method::verb(name) => self.route(verb, call, scope),
            // Their blocks build URLs.
            "direct" | "resolve" => {}
            _ => self.within(call, scope),
        }
    }

    fn method(&mut self, receiver: &'a Expr, name: &str, call: &'a Call, scope: &Scope<'a>) {
        match (self.value(receiver), name, block(call)) {
            (Expr::Call(routes), "draw" | "append" | "prepend", _) if routes.name() == "routes" => {
                let engine = if let Expr::Member(owner, _) = &routes.callee {
                    owner.last_name()
                } else {
                    None
                };
                let path =
                    engine.and_then(|engine| self.engines.get(engine)).cloned().unwrap_or_default();
                self.within(
                    call,
                    &Scope {
                        is_drawing: true,
                        shallow_path: path.clone(),
                        path,
                        ..Scope::default()
                    },
                );
            }
            (Expr::List(items), "each", Some(block)) => {
                for item in items {
                    self.variables
                        .extend(block.params.first().map(|(name, _)| (name.as_str(), item)));
                    self.walk(&block.body, scope);
                    if !self.files.spend() {
                        break;
                    }
                }
            }
            _ => self.within(call, scope),
        }
    }

    fn scope(&self, call: &'a Call, outer: &Scope<'a>) -> Scope<'a> {
        let mut scope = outer.clone();
        let (first, path, module) =
            (self.first(call), self.option(call, "path"), self.option(call, "module"));
        let (path, module) = match call.name() {
            "namespace" => (path.or(first.clone()), module.or(first.clone())),
            "scope" => (path.or(first.clone()), module),
            _ => (None, None),
        };
        if let Some(path) = path {
            scope.path = join(&outer.path, &path);
            scope.shallow_path =
                join(&outer.shallow_path, &self.option(call, "shallow_path").unwrap_or(path));
            scope.resource = None;
        }
        scope.module = module.map_or(scope.module, |module| outer.in_module(&module));
        let controller =
            self.option(call, "controller").or(first.filter(|_| call.name() == "controller"));
        scope.controller = controller.map(|name| scope.in_module(&name)).or(scope.controller);
        scope.is_shallow |=
            call.name() == "shallow" || matches!(call.option("shallow"), Some(Expr::Bool(true)));
        scope.defaults.push(call);
        scope
    }

    fn concerns(&mut self, names: &'a Expr, scope: &Scope<'a>) {
        for name in self.texts(names) {
            if let Some(concern) = self.concerns.get(&name) {
                self.walk(&concern.body, scope);
            }
        }
    }

    fn route(&mut self, verb: Method, call: &'a Call, scope: &Scope<'a>) {
        let Some(first) = self.first(call) else { return };
        let path = self.option(call, "path").unwrap_or(first.clone());
        let controller = self
            .option(call, "controller")
            .map(|it| scope.in_module(&it))
            .or(scope.controller.clone());
        let to = call.option("to").or_else(|| scope.inherited("to"));
        let handler = match (to.map(|to| self.text(to)), controller) {
            (Some(Some(to)), _) if to.contains('#') => Some(scope.in_module(&to)),
            (Some(None), _) => None,
            (to, Some(controller)) => {
                let action = to.flatten().or(self.option(call, "action")).unwrap_or(first);
                Some(format!("{controller}#{}", action.trim_matches('/')))
            }
            (_, None) => first
                .trim_matches('/')
                .rsplit_once('/')
                .map(|(it, action)| scope.in_module(&format!("{it}#{action}"))),
        };
        let is_singular = scope.resource.as_ref().is_some_and(|resource| resource.is_singular);
        let place = self.option(call, "on").or(is_singular.then(|| "member".into()));
        self.files.add(verb, &join(&scope.place(place.as_deref()), &path), handler, call.line);
    }

    fn resource(&mut self, name: &str, call: &'a Call, outer: &Scope<'a>) {
        let is_singular = call.name() == "resource";
        let mut scope = outer.clone();
        scope.module =
            self.option(call, "module").map_or(scope.module, |module| outer.in_module(&module));
        scope.is_shallow =
            call.option("shallow").map_or(outer.is_shallow, |it| matches!(it, Expr::Bool(true)));
        let controller = self
            .option(call, "controller")
            .unwrap_or_else(|| if is_singular { plural(name) } else { name.into() });
        let controller = scope.in_module(&controller);

        let segment = self.option(call, "path").unwrap_or(name.to_owned());
        let collection = join(&outer.path, &segment);
        let (member, nested) = if is_singular {
            (collection.clone(), collection.clone())
        } else {
            let base = if scope.is_shallow {
                join(&outer.shallow_path, &segment)
            } else {
                collection.clone()
            };
            let param = self.option(call, "param").unwrap_or("id".into());
            (
                join(&base, &format!(":{param}")),
                join(&base, &format!(":{}_{param}", singular(name))),
            )
        };

        let is_limited = call.option("only").or(call.option("except")).is_some();
        let listed = |key| {
            call.option(key)
                .or_else(|| outer.inherited(key).filter(|_| !is_limited))
                .map(|it| self.texts(it))
        };
        let (only, except) = (listed("only"), listed("except").unwrap_or_default());
        for (action, verb, is_member, rest) in ACTIONS {
            let is_usual = rest.is_empty() || !self.is_api_only;
            let is_wanted =
                only.as_ref().map_or(is_usual, |only| only.iter().any(|it| it == action));
            if is_wanted
                && !except.iter().any(|it| it == action)
                && !(is_singular && action == "index")
            {
                let path = join(if is_member { &member } else { &collection }, rest);
                self.files.add(verb, &path, Some(format!("{controller}#{action}")), call.line);
            }
        }

        scope.path.clone_from(&nested);
        scope.controller = Some(controller);
        scope.resource = Some(Rc::new(Resource { collection, member, nested, is_singular }));
        if let Some(names) = call.option("concerns") {
            self.concerns(names, &scope);
        }
        self.within(call, &scope);
    }
}

impl<'a> Scope<'a> {
    /// The path for `member`, `collection` or `new` routes, or for those that name no place.
    fn place(&self, place: Option<&str>) -> String {
        match (&self.resource, place) {
            (Some(resource), Some("member")) => resource.member.clone(),
            (Some(resource), Some("collection")) => resource.collection.clone(),
            (Some(resource), Some("new")) => join(&resource.collection, "new"),
            (Some(resource), _) => resource.nested.clone(),
            (None, _) => self.path.clone(),
        }
    }

    fn in_module(&self, controller: &str) -> String {
        controller
            .strip_prefix('/')
            .map_or_else(|| path::join(&self.module, controller), str::to_owned)
    }

    fn inherited(&self, option: &str) -> Option<&'a Expr> {
        self.defaults.iter().rev().find_map(|call| call.option(option))
    }
}
