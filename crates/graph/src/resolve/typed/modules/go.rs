//! A Go package is a folder, less the files that name another package.

use baba_map::{Package, Packages};
use baba_repo::path;
use rustc_hash::FxHashSet;

use super::{defining_in, folder, manifests};
use crate::extract::program::{Space, TOP};
use crate::resolve::typed::Resolver;
use crate::resolve::typed::value::{Place, Value};
use crate::{FileId, Graph};

const SYSTEMS: &[&str] = &[
    "aix",
    "android",
    "darwin",
    "dragonfly",
    "freebsd",
    "illumos",
    "ios",
    "js",
    "linux",
    "netbsd",
    "openbsd",
    "plan9",
    "solaris",
    "wasip1",
    "windows",
];

/// The commonest of the language's own names, for which no import need be read.
const PREDECLARED: &[&str] = &[
    "any", "append", "bool", "byte", "cap", "close", "copy", "delete", "error", "float64", "int",
    "int32", "int64", "len", "make", "new", "panic", "rune", "string", "uint", "uint8", "uint16",
    "uint32", "uint64", "uintptr",
];

/// The system that a file's name ties it to.
fn system(file: &str) -> Option<&str> {
    path::name(file).split(['_', '.']).skip(1).find(|word| SYSTEMS.contains(word))
}

pub(super) struct Modules {
    by_path: Packages<()>,
    folders: FxHashSet<String>,
}

impl Modules {
    fn read(graph: &Graph<'_>) -> Self {
        let declared = |(dir, text): (&str, String)| {
            let line = text.lines().find_map(|line| line.trim().strip_prefix("module"))?;
            let name = line.split_whitespace().next()?.trim_matches('"').to_owned();
            Some((name, Package { dir: dir.to_owned(), detail: () }))
        };
        let all: Vec<_> = manifests(graph, "go.mod").filter_map(declared).collect();
        let folders = all.iter().map(|(_, module)| module.dir.clone()).collect();
        Self { by_path: all.into_iter().collect(), folders }
    }
}

impl<'g> Resolver<'g> {
    pub(super) fn go_import(&self, from: FileId, specifier: &str) -> Option<&'g str> {
        let (graph, file) = (self.graph, self.graph.path(from));
        let modules = self.layout().go_modules.get_or_init(|| Modules::read(graph));
        let around =
            || path::ancestors(path::parent(file)).filter(|it| modules.folders.contains(*it));
        if around().next().is_some() {
            // The standard library's packages have no prefix.
            let standard = modules.by_path.named("std", file).into_iter().map(|it| (it, specifier));
            let mut named: Vec<_> =
                modules.by_path.starting(specifier, file).chain(standard).collect();
            named.sort_by_key(|(module, _)| path::strip(file, &module.dir).is_none());
            let own = named.iter().map(|(module, rest)| path::join(&module.dir, rest));
            let vendored = around().map(|dir| path::join(dir, &format!("vendor/{specifier}")));
            return own.chain(vendored).find_map(|dir| folder(graph, &dir));
        }
        // With no go.mod, the longest end of the path that is a folder here.
        let ends = specifier.match_indices('/').map(|(at, _)| &specifier[at + 1..]);
        let has_host = specifier.split('/').next().is_some_and(|first| first.contains('.'));
        [specifier].into_iter().chain(ends.filter(|_| has_host)).find_map(|end| folder(graph, end))
    }

    fn package_name(&self, file: FileId) -> &'g str {
        let program = self.program(file);
        program.package.map_or("", |name| program.name(name))
    }

    /// Several files define a name only if they are built for different platforms.
    fn package_member(
        &mut self,
        dir: &'g str,
        name: &str,
        is_part: impl Fn(&Self, FileId) -> bool,
    ) -> Option<Value<'g>> {
        let (graph, here) = (self.graph, self.here());
        let mut files: Vec<_> = defining_in(graph, dir, name).collect();
        files.retain(|it| {
            is_part(self, *it)
                && self.program(*it).bindings(TOP, name).iter().any(|it| it.space == Space::Value)
        });
        let ours = system(graph.path(here));
        if files.contains(&here) {
            files = vec![here];
        } else if ours.is_some() && files.iter().any(|it| system(graph.path(*it)) == ours) {
            files.retain(|it| system(graph.path(*it)) == ours);
        }
        let value =
            |file: &FileId| self.bound_in(Place { file: *file, index: TOP }, name, Space::Value);
        let values: Vec<_> = files.iter().filter_map(value).collect();
        (!values.is_empty()).then(|| Value::union(values))
    }

    /// What another package sees. A package's tests add to it for the tests beside them.
    pub(in crate::resolve::typed) fn go_exported(
        &mut self,
        dir: &'g str,
        name: &str,
    ) -> Option<Value<'g>> {
        let is_beside = path::parent(self.graph.path(self.here())) == dir;
        self.package_member(dir, name, |it, file| {
            let package = it.package_name(file);
            package != "main"
                && !package.ends_with("_test")
                && (is_beside || !it.graph.path(file).ends_with("_test.go"))
        })
    }

    /// An imported package whose name is not that of its folder.
    fn unusual_import(&mut self, file: FileId, name: &str) -> Option<Value<'g>> {
        let imports =
            self.program(file).bindings_in(TOP).iter().filter(|it| it.space == Space::Type);
        for import in imports.filter(|_| !PREDECLARED.contains(&name)) {
            let package = self.eval(file, import.value);
            if self.files_of(&package).first().is_some_and(|it| self.package_name(*it) == name) {
                return Some(package);
            }
        }
        None
    }

    /// A name that no function around it binds.
    pub(in crate::resolve::typed) fn go_global(&mut self, from: Place, name: &'g str) -> Value<'g> {
        let (top, package) = (from.with(TOP), self.package_name(from.file));
        if let Some(imported) = self.bound_in(top, name, Space::Type) {
            return imported;
        }
        let dir = path::parent(self.graph.path(from.file));
        let own = self.package_member(dir, name, |it, file| it.package_name(file) == package);
        own.or_else(|| match name.starts_with(char::is_uppercase) {
            true => self.through_globs(top, name, Space::Value, &mut Vec::new()),
            false => self.unusual_import(from.file, name),
        })
        .unwrap_or_else(|| Value::outside(name, []))
    }
}
