//! Rust's tree of modules, which is found from a file upwards so that no crate is read whole.

use std::sync::Arc;

use baba_map::{Package, Packages};
use baba_repo::path;
use rustc_hash::FxHashSet;
use toml_edit::DocumentMut;

use super::{Layout, manifests, module};
use crate::extract::program::{Expr, ScopeKind, Space, TOP};
use crate::languages::Family;
use crate::resolve::typed::Resolver;
use crate::resolve::typed::value::{Place, Value};
use crate::{FileId, Graph};

/// Files that declare each other would go round for ever.
const MAX_NESTING: usize = 64;

/// The file of a `mod` item. `extract` says how its specifier is spelled.
pub(super) fn child(graph: &Graph<'_>, from: FileId, specifier: &str) -> Option<FileId> {
    let file = graph.path(from);
    let dir = path::parent(file);
    if specifier.starts_with("./") {
        return graph.file(&path::resolve(dir, specifier)?);
    }
    // A crate's root may have any name, and has its modules beside it.
    let found = [file.trim_end_matches(".rs"), dir].into_iter().find_map(|dir| {
        let stem = path::join(dir, specifier);
        graph.file(&format!("{stem}.rs")).or_else(|| graph.file(&format!("{stem}/mod.rs")))
    });
    found.filter(|found| *found != from)
}

/// Each file that is declared where something has this name, with the module that does so. Sorted.
fn declarations(graph: &Graph<'_>, name: &str) -> Arc<[(FileId, Place)]> {
    let mut all = Vec::new();
    for file in graph.files_defining(name).filter(|it| graph.family(*it) == Family::Rust) {
        let program = &graph.body(file).program;
        for index in 0..program.scopes.len() as u32 {
            let declared =
                program.bindings_in(index).iter().filter_map(|it| match program.expr(it.value) {
                    Expr::Import(specifier) => child(graph, file, program.name(specifier)),
                    _ => None,
                });
            all.extend(declared.filter(|it| *it != file).map(|it| (it, Place { file, index })));
        }
    }
    all.sort_by_key(|(file, _)| *file);
    all.into()
}

/// The module that declares a file, the nearest if there are several. `None` for a crate's root.
fn find_parent(graph: &Graph<'_>, layout: &Layout, file: FileId) -> Option<Place> {
    let own = graph.path(file);
    let stem = own.trim_end_matches(".rs").trim_end_matches("/mod");
    let all = layout.declarations.get(path::name(stem), || declarations(graph, path::name(stem)));
    let ours = all[all.partition_point(|(it, _)| *it < file)..].iter();
    let distance = |parent: &Place| {
        path::ancestors(own).position(|dir| path::strip(graph.path(parent.file), dir).is_some())
    };
    let declared = ours.take_while(|(it, _)| *it == file).map(|(_, by)| *by).min_by_key(distance);
    // The declaration may be in a macro's definition.
    declared.or_else(|| {
        let dir =
            Some(path::parent(stem)).filter(|_| !matches!(path::name(stem), "lib" | "main"))?;
        let usual = [format!("{dir}.rs"), path::join(dir, "mod.rs"), path::join(dir, "lib.rs")];
        Some(Place { file: usual.iter().find_map(|it| graph.file(it))?, index: TOP })
    })
}

fn libraries(graph: &Graph<'_>) -> Packages<FileId> {
    let package = |name: &str, dir: &str, root| {
        (name.replace('-', "_"), Package { dir: dir.to_owned(), detail: root })
    };
    let library = |(dir, text): (&str, String)| {
        let manifest: DocumentMut = text.parse().ok()?;
        let setting = |table: &str, key: &str| manifest.get(table)?.get(key)?.as_str();
        let name = setting("lib", "name").or_else(|| setting("package", "name"))?;
        let root = path::resolve(dir, setting("lib", "path").unwrap_or("src/lib.rs"))?;
        Some(package(name, dir, graph.file(&root)?))
    };
    let mut all: Vec<_> = manifests(graph, "Cargo.toml").filter_map(library).collect();
    let declared: FxHashSet<_> = all.iter().map(|(_, library)| library.detail).collect();
    // Without a manifest, a crate has the name of its folder.
    for file in graph.files() {
        if let Some(dir) = graph.path(file).strip_suffix("/src/lib.rs")
            && !declared.contains(&file)
        {
            all.push(package(path::name(dir), dir, file));
        }
    }
    all.into_iter().collect()
}

impl<'g> Resolver<'g> {
    fn module_around(&self, scope: Place) -> Place {
        let program = self.program(scope.file);
        let found =
            program.outwards(scope.index).find(|id| program.scope(*id).kind == ScopeKind::Module);
        scope.with(found.unwrap_or(TOP))
    }

    fn declarer(&self, file: FileId) -> Option<Place> {
        *self
            .layout()
            .parents
            .get(file.0 as usize)?
            .get_or_init(|| find_parent(self.graph, self.layout(), file))
    }

    pub(in crate::resolve::typed) fn crate_root(&self, file: FileId) -> FileId {
        let upwards = std::iter::successors(Some(file), |file| Some(self.declarer(*file)?.file));
        upwards.take(MAX_NESTING).last().unwrap_or(file)
    }

    pub(in crate::resolve::typed) fn rust_parent(&self, of: Place) -> Value<'g> {
        let around = match of.index {
            TOP => self.declarer(of.file),
            _ => Some(of.with(self.scope(of).parent)),
        };
        around.map_or(Value::Unknown, |scope| Value::Module(self.module_around(scope)))
    }

    pub(in crate::resolve::typed) fn rust_keyword(
        &self,
        from: Place,
        name: &str,
    ) -> Option<Value<'g>> {
        match name {
            "self" => Some(Value::Module(self.module_around(from))),
            "super" => Some(self.rust_parent(self.module_around(from))),
            "crate" => Some(module(self.crate_root(from.file))),
            _ => None,
        }
    }

    pub(in crate::resolve::typed) fn rust_crate(
        &self,
        from: FileId,
        name: &str,
        space: Space,
    ) -> Option<Value<'g>> {
        (space == Space::Type && name.starts_with(char::is_lowercase)).then_some(())?;
        let crates = self.layout().crates.get_or_init(|| libraries(self.graph));
        crates.named(name, self.graph.path(from)).first().map(|library| module(library.detail))
    }
}
