//! From the path in an import to the module that it means, by each language's rules.

mod go;
mod python;
mod rust;
mod script;

use std::sync::{Arc, OnceLock};

use baba_map::Packages;
use baba_repo::path;

use super::Resolver;
use super::value::{Place, Value};
use crate::extract::program::TOP;
use crate::languages::Family;
use crate::resolve::shared::Shared;
use crate::{FileId, Graph};

/// What the manifests and the layout say. Each part is read when it is first needed.
#[derive(Default)]
pub(super) struct Layout {
    /// By the name of a top-level module or package: the projects that have one.
    python_projects: OnceLock<Packages<()>>,
    scripts: script::Layout,
    go_modules: OnceLock<go::Modules>,
    /// Each library with its root.
    crates: OnceLock<Packages<FileId>>,
    /// By the name of a Rust module: the files that may be it, and what declares each.
    declarations: Shared<String, Arc<[(FileId, Place)]>>,
    /// By file: the Rust module that declares it.
    parents: Vec<OnceLock<Option<Place>>>,
}

impl Layout {
    pub fn new(files: usize) -> Self {
        Self { parents: (0..files).map(|_| OnceLock::new()).collect(), ..Self::default() }
    }
}

fn module<'g>(file: FileId) -> Value<'g> {
    Value::Module(Place { file, index: TOP })
}

/// The folder and the text of each manifest with a name.
fn manifests<'g>(graph: &'g Graph<'g>, name: &'g str) -> impl Iterator<Item = (&'g str, String)> {
    let files = graph.snapshot.files().filter(move |file| file.name() == name);
    files.filter_map(|file| Some((path::parent(&file.path), graph.snapshot.read(&file.path).ok()?)))
}

/// `dir` as a part of the graph's own paths, if it holds any source.
fn folder<'g>(graph: &'g Graph<'g>, dir: &str) -> Option<&'g str> {
    graph.path(files_under(graph, dir).next()?).get(..dir.len())
}

fn files_under(graph: &Graph<'_>, dir: &str) -> impl Iterator<Item = FileId> + use<> {
    graph.files_from(&if dir.is_empty() { String::new() } else { format!("{dir}/") })
}

/// The Go files directly in a folder that may define a name.
pub(super) fn defining_in<'g>(
    graph: &'g Graph<'g>,
    dir: &'g str,
    name: &str,
) -> impl Iterator<Item = FileId> + use<'g> {
    let is_here = move |file: &FileId| {
        path::parent(graph.path(*file)) == dir && graph.family(*file) == Family::Go
    };
    graph.files_defining_from(dir, name).filter(is_here)
}

impl<'g> Resolver<'g> {
    fn layout(&self) -> &'g Layout {
        &self.graph.memory.typed.layout
    }

    pub(super) fn import(&mut self, from: FileId, specifier: &'g str) -> Value<'g> {
        let found = match self.family {
            Family::Python => self.python_import(from, specifier),
            Family::Go => self.go_import(from, specifier).map(Value::Folder),
            Family::Rust => {
                return rust::child(self.graph, from, specifier).map(module).unwrap_or_default();
            }
            _ => self.layout().scripts.resolve(self.graph, from, specifier).map(module),
        };
        found.unwrap_or_else(|| Value::outside(specifier, []))
    }

    /// The files that importing a module brings in.
    pub(super) fn files_of(&self, imported: &Value<'g>) -> Vec<FileId> {
        match imported {
            Value::Module(place) => vec![place.file],
            Value::Folder(dir) if self.family == Family::Go => {
                let is_part = |file: &FileId| {
                    let name = self.graph.path(*file);
                    path::parent(name) == *dir
                        && name.ends_with(".go")
                        && !name.ends_with("_test.go")
                };
                files_under(self.graph, dir).filter(is_part).collect()
            }
            _ => Vec::new(),
        }
    }
}
