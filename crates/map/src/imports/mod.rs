//! From the name in an import to the file that it means.

pub mod javascript;
pub mod packages;
mod python;
mod rust;

use std::cell::OnceCell;
use std::collections::HashMap;

use baba_repo::path;
use baba_syntax::Language;

use self::packages::{Package, Packages};
use crate::sources::{FileId, Sources};

#[derive(Debug, Clone)]
pub enum Target {
    File(FileId),
    /// A Go package, or a Python package with no `__init__.py`.
    Folder(String),
    /// Something outside the repository, by its dotted name.
    Library(String),
}

pub struct Imports<'a> {
    sources: &'a Sources<'a>,
    /// By the name in their manifests, and by the name that Rust gives it.
    projects: Packages<()>,
    python_projects: OnceCell<Packages<()>>,
    /// By folder and name.
    go_declarations: HashMap<(&'a str, &'a str), FileId>,
    /// By file name without its extension.
    java_classes: HashMap<&'a str, Vec<FileId>>,
    /// By folder.
    aliases: HashMap<&'a str, Option<javascript::Aliases>>,
}

impl<'a> Imports<'a> {
    pub fn new(sources: &'a Sources<'a>) -> Self {
        let mut go_declarations = HashMap::new();
        let mut java_classes: HashMap<_, Vec<_>> = HashMap::new();
        for (file, source) in sources.files.iter().enumerate() {
            for name in &source.outline.declared {
                go_declarations.entry((path::parent(source.path), name.as_str())).or_insert(file);
            }
            if let Some(class) = path::name(source.path).strip_suffix(".java") {
                java_classes.entry(class).or_default().push(file);
            }
        }
        let named = sources.apps.iter().filter_map(|app| Some((app.name.as_ref()?, app)));
        let projects = named.flat_map(|(name, app)| {
            let names = [Some(name.clone()), name.contains('-').then(|| name.replace('-', "_"))];
            let package = || Package { dir: app.dir.clone(), detail: () };
            names.into_iter().flatten().map(move |name| (name, package()))
        });
        Self {
            sources,
            projects: projects.collect(),
            python_projects: OnceCell::new(),
            go_declarations,
            java_classes,
            aliases: HashMap::new(),
        }
    }

    pub fn resolve(&mut self, from: FileId, module: &str) -> Target {
        let source = &self.sources.files[from];
        let found = match source.language {
            Language::Python => {
                python::resolve(self.sources, self.python_projects(), source.path, module)
            }
            Language::Go => return self.go_package(source.path, module),
            Language::Rust => rust::resolve(self.sources, &self.projects, from, module),
            Language::Java => self.java_class(module),
            Language::Ruby | Language::Php => None,
            Language::JavaScript | Language::TypeScript | Language::Tsx => {
                self.javascript(source.path, module).map(Target::File)
            }
        };
        found.unwrap_or_else(|| Target::Library(module.to_owned()))
    }

    /// The module called `name` inside the module of `file`.
    pub fn submodule(&self, file: FileId, name: &str) -> Option<Target> {
        let source = &self.sources.files[file];
        match source.language {
            Language::Python if path::name(source.path) == "__init__.py" => {
                self.python_module(path::parent(source.path), name)
            }
            Language::Rust => rust::child(self.sources, source.path, name).map(Target::File),
            _ => None,
        }
    }

    pub fn python_module(&self, dir: &str, name: &str) -> Option<Target> {
        python::module_at(self.sources, &path::join(dir, name))
    }

    /// The file that declares `name` in the Go package of `dir`.
    pub fn go_declaration(&self, dir: &str, name: &str) -> Option<FileId> {
        self.go_declarations.get(&(dir, name)).copied()
    }

    fn python_projects(&self) -> &Packages<()> {
        let sources = self.sources;
        let under = |dir: &str| sources.files[sources.under(dir)].iter().map(|source| source.path);
        let dirs = sources.apps.iter().map(|app| app.dir.as_str());
        self.python_projects.get_or_init(|| Packages::of_python(dirs, under))
    }

    fn go_package(&self, from: &str, module: &str) -> Target {
        let is_module = |dir: &str| self.sources.snapshot.has(&path::join(dir, "go.mod"));
        match self.projects.starting(module, from).find(|(project, _)| is_module(&project.dir)) {
            Some((project, rest)) => Target::Folder(path::join(&project.dir, rest)),
            None => Target::Library(without_go_version(module).to_owned()),
        }
    }

    fn java_class(&self, qualified: &str) -> Option<Target> {
        let files = self.java_classes.get(qualified.rsplit('.').next()?)?;
        let ending = format!("{}.java", qualified.replace('.', "/"));
        let file = files.iter().find(|&&file| self.sources.files[file].path.ends_with(&ending))?;
        Some(Target::File(*file))
    }
}

/// `chi/v5` is `chi`.
pub fn without_go_version(module: &str) -> &str {
    match module.rsplit_once("/v") {
        Some((rest, version)) if version.parse::<u8>().is_ok_and(|major| major > 1) => rest,
        _ => module,
    }
}
