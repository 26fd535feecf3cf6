//! Rust's tree of modules, which is found from a file upwards so that no crate is read whole.

use baba_repo::path;
use toml_edit::DocumentMut;

use super::{manifests, module};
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

/// The module that declares a file. `None` for a crate's root.
fn find_parent(graph: &Graph<'_>, file: FileId) -> Option<Place> {
    let own = graph.path(file);
    let stem = own.trim_end_matches(".rs").trim_end_matches("/mod");
    let mut candidates: Vec<_> = graph.files_defining(path::name(stem)).collect();
    candidates.retain(|it| *it != file && graph.family(*it) == Family::Rust);
    candidates.sort_by_key(|it| {
        let shared = own.bytes().zip(graph.path(*it).bytes()).take_while(|(a, b)| a == b).count();
        (std::cmp::Reverse(path::parent(&own[..own.floor_char_boundary(shared)]).len()), *it)
    });
    let declared = candidates.into_iter().find_map(|parent| {
        let program = &graph.body(parent).program;
        let is_ours = |value| {
            matches!(program.expr(value), Expr::Import(it) if child(graph, parent, program.name(it)) == Some(file))
        };
        let mut scopes = 0..program.scopes.len() as u32;
        let index = scopes.find(|id| program.bindings_in(*id).iter().any(|it| is_ours(it.value)))?;
        Some(Place { file: parent, index })
    });
    // The declaration may be in a macro's definition.
    declared.or_else(|| {
        let dir =
            Some(path::parent(stem)).filter(|_| !matches!(path::name(stem), "lib" | "main"))?;
        let usual = [format!("{dir}.rs"), path::join(dir, "mod.rs"), path::join(dir, "lib.rs")];
        Some(Place { file: usual.iter().find_map(|it| graph.file(it))?, index: TOP })
    })
}

fn libraries(graph: &Graph<'_>) -> Vec<(String, FileId)> {
    let library = |(dir, text): (&str, String)| {
        let manifest: DocumentMut = text.parse().ok()?;
        let setting = |table: &str, key: &str| manifest.get(table)?.get(key)?.as_str();
        let name = setting("lib", "name").or_else(|| setting("package", "name"))?;
        let root = path::resolve(dir, setting("lib", "path").unwrap_or("src/lib.rs"))?;
        Some((name.replace('-', "_"), graph.file(&root)?))
    };
    let mut all: Vec<_> = manifests(graph, "Cargo.toml").filter_map(library).collect();
    // Without a manifest, a crate has the name of its folder.
    for file in graph.files() {
        if let Some(dir) = graph.path(file).strip_suffix("/src/lib.rs")
            && all.iter().all(|(_, root)| *root != file)
        {
            all.push((path::name(dir).replace('-', "_"), file));
        }
    }
    all
}

impl<'g> Resolver<'g> {
    fn module_around(&self, scope: Place) -> Place {
        let program = self.program(scope.file);
        let found =
            program.outwards(scope.index).find(|id| program.scope(*id).kind == ScopeKind::Module);
        scope.with(found.unwrap_or(TOP))
    }

    fn declarer(&self, file: FileId) -> Option<Place> {
        *self.layout().parents.get(file.0 as usize)?.get_or_init(|| find_parent(self.graph, file))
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
        name: &str,
        space: Space,
    ) -> Option<Value<'g>> {
        (space == Space::Type && name.starts_with(char::is_lowercase)).then_some(())?;
        let crates = self.layout().crates.get_or_init(|| libraries(self.graph));
        crates.iter().find(|(known, _)| known == name).map(|(_, root)| module(*root))
    }
}
