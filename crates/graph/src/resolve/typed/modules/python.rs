//! Python's search path is written nowhere, so the folders that are likely on it are tried.

use baba_map::{Package, Packages};
use baba_repo::path;

use super::{files_under, folder, module};
use crate::FileId;
use crate::resolve::typed::Resolver;
use crate::resolve::typed::value::Value;

impl<'g> Resolver<'g> {
    /// The module or package at a path without an extension.
    pub(in crate::resolve::typed) fn python_module(&self, stem: &str) -> Option<Value<'g>> {
        self.graph.files_from(stem).next()?;
        let package = path::join(stem, "__init__");
        let forms = [(&*package, "py"), (stem, "py"), (&package, "pyi"), (stem, "pyi")];
        let file = forms.iter().find_map(|(stem, end)| self.graph.file(&format!("{stem}.{end}")));
        file.map(module).or_else(|| folder(self.graph, stem).map(Value::Folder))
    }

    /// The folders of the repository's projects that may hold a module whose path starts so.
    fn python_projects(&self, first_name: &str, from: FileId) -> Vec<&'g Package<()>> {
        let graph = self.graph;
        let by_name = self.layout().python_projects.get_or_init(|| {
            let files = graph.snapshot.files();
            let manifests =
                files.filter(|it| matches!(it.name(), "pyproject.toml" | "setup.py" | "manage.py"));
            let mut projects: Vec<_> = manifests.map(|it| path::parent(&it.path)).collect();
            projects.dedup();
            let under = |dir: &str| files_under(graph, dir).map(|file| graph.path(file));
            Packages::of_python(projects.into_iter(), under)
        });
        by_name.named(first_name, graph.path(from))
    }

    pub(super) fn python_import(&self, from: FileId, specifier: &str) -> Option<Value<'g>> {
        let (name, dir) = (specifier.trim_start_matches('.'), path::parent(self.graph.path(from)));
        let relative = name.replace('.', "/");
        if let Some(levels_up) = (specifier.len() - name.len()).checked_sub(1) {
            return self
                .python_module(&path::join(path::ancestors(dir).nth(levels_up)?, &relative));
        }
        let is_package = |dir: &str| self.graph.file(&path::join(dir, "__init__.py")).is_some();
        // A folder inside a package is not on the path, even if it has no `__init__.py` itself.
        let is_root = |dir: &&str| {
            dir.is_empty()
                || !is_package(dir)
                    && (path::parent(dir).is_empty() || !is_package(path::parent(dir)))
        };
        // Looked up only if no folder above has it: every project has its own `tests`.
        let projects = name.split('.').take(1).flat_map(|first| self.python_projects(first, from));
        let projects = projects.map(|project| project.dir.as_str());
        let roots = path::ancestors(dir).filter(is_root).chain(projects);
        let mut namespace = None;
        for root in roots {
            for stem in
                [path::join(root, &relative), path::join(&path::join(root, "src"), &relative)]
            {
                match self.python_module(&stem) {
                    // `import celery` in `celery.py` means the library.
                    Some(Value::Module(found)) if found.file == from && !is_package(&stem) => {}
                    found @ Some(Value::Module(_)) => return found,
                    found => namespace = namespace.or(found),
                }
            }
        }
        namespace
    }
}
