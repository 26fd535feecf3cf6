//! What a file's imports say: of files in some languages, and of dotted names in the others.

use baba_repo::path;

use super::namesakes::Named;
use super::{Found, View};
use crate::languages::{Family, Language};
use crate::{FileId, Graph, SymbolId};

/// A file's own package is captured as an import under its keyword.
const PACKAGE: [&str; 2] = ["package", "namespace"];

struct Import {
    /// With `.` between the names. Empty for a file.
    path: String,
    alias: Option<String>,
    file: Option<FileId>,
}

pub(super) struct Imports {
    package: Option<String>,
    all: Vec<Import>,
}

fn names_files(family: Family) -> bool {
    matches!(family, Family::C | Family::Ruby | Family::Lua | Family::Dart | Family::Bash)
}

fn dotted(path: &str) -> String {
    path.trim_start_matches('\\').replace('\\', ".")
}

/// Scala's `a.b.{C, D => E}`, which its grammar does not keep in one piece.
fn selectors(list: &str) -> Vec<Import> {
    let (stem, names) = list.split_once('{').unwrap_or(("", list));
    let import = |selector: &str| {
        let mut words = selector.split_whitespace();
        let path = format!("{}{}", stem.trim(), words.next()?);
        let path = path.strip_suffix("._").or(path.strip_suffix(".*")).unwrap_or(&path).to_owned();
        Some(Import { path, alias: words.last().map(str::to_owned), file: None })
    };
    names.trim_end().trim_end_matches('}').split(',').filter_map(import).collect()
}

/// The file that ends as `wanted` does: beside the importer if there is one, else the only one.
fn find_file(graph: &Graph<'_>, from: FileId, wanted: &str) -> Option<FileId> {
    let family = graph.family(from);
    let wanted = match family {
        Family::Lua => wanted.replace('.', "/"),
        Family::Dart if let Some(rest) = wanted.strip_prefix("package:") => {
            format!("lib/{}", rest.split_once('/')?.1)
        }
        // What comes before the last variable is only known when it runs.
        Family::Bash if let Some(at) = wanted.rfind(['$', ')', '}']) => {
            wanted[at..].split_once('/')?.1.to_owned()
        }
        _ => wanted.to_owned(),
    };
    let endings: &[&str] = match family {
        Family::Lua => &[".lua", "/init.lua"],
        Family::Ruby => &[".rb", ""],
        _ => &[""],
    };
    endings.iter().find_map(|ending| {
        let wanted = format!("{wanted}{ending}");
        let beside = path::resolve(path::parent(graph.path(from)), &wanted)
            .and_then(|path| graph.file(&path));
        beside.filter(|file| *file != from).or_else(|| {
            let name = path::name(&wanted);
            let tail = wanted.trim_start_matches(['.', '/']);
            let ends_so = |file: &FileId| {
                graph
                    .path(*file)
                    .strip_suffix(tail)
                    .is_some_and(|head| head.is_empty() || head.ends_with('/'))
            };
            let mut all = graph.files_defining(name.rsplit_once('.')?.0).filter(ends_so);
            all.next().filter(|_| all.next().is_none())
        })
    })
}

impl Imports {
    fn read(graph: &Graph<'_>, file: FileId) -> Self {
        let mut imports = Self { package: None, all: Vec::new() };
        for mention in &graph.body(file).imports {
            let (name, alias) = (&mention.name, mention.detail.clone());
            if names_files(graph.family(file)) {
                imports.all.push(Import {
                    path: String::new(),
                    alias,
                    file: find_file(graph, file, name),
                });
            } else if alias.as_deref().is_some_and(|word| PACKAGE.contains(&word)) {
                imports.package.get_or_insert_with(|| dotted(name));
            } else if let Some(list) = name.strip_prefix("import ") {
                imports.all.extend(selectors(list));
            } else {
                imports.all.push(Import { path: dotted(name), alias, file: None });
            }
        }
        imports
    }

    fn named(&self) -> impl Iterator<Item = (&Import, &str)> {
        let with_path = self.all.iter().filter(|import| !import.path.is_empty());
        with_path.map(|import| (import, import.path.rsplit('.').next().unwrap_or_default()))
    }

    /// The name that an alias stands for, or the name itself.
    pub fn original<'a>(&'a self, name: &'a str) -> &'a str {
        self.named()
            .find(|(import, _)| import.alias.as_deref() == Some(name))
            .map_or(name, |(_, last)| last)
    }

    pub fn aliases_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.named()
            .filter(move |(_, last)| *last == name)
            .filter_map(|(import, _)| import.alias.as_deref())
    }

    /// The path of the import that ends in this name.
    pub fn naming(&self, name: &str) -> Option<&str> {
        self.named().find(|(_, last)| *last == name).map(|(import, _)| import.path.as_str())
    }

    /// The file that a variable was loaded from. `Some(None)` if it is not one of ours.
    pub fn module(&self, variable: &str) -> Option<Option<FileId>> {
        let loaded =
            |import: &&Import| import.path.is_empty() && import.alias.as_deref() == Some(variable);
        self.all.iter().find(loaded).map(|import| import.file)
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.all.iter().filter_map(|import| import.file)
    }

    pub fn has_file(&self, file: FileId) -> bool {
        self.files().any(|imported| imported == file)
    }

    pub fn has_path(&self, path: &str) -> bool {
        self.all.iter().any(|import| import.path == path)
    }

    /// Whether a member is imported by itself, or with all of its holder's.
    pub fn opens(&self, view: View<'_, '_>, member: SymbolId) -> bool {
        let holder = view.graph.ancestry(member).nth(1).filter(|holder| holder.index != 0);
        let (name, holder_name) = (&view.graph.symbol(member).name, view.holder_name(member));
        self.named().any(|(import, last)| {
            last == name && view.has_path(member, &import.path)
                || view.family != Family::Php
                    && holder.is_some_and(|holder| {
                        holder_name == Some(last) && view.has_path(holder, &import.path)
                    })
        })
    }
}

impl<'g> View<'g, '_> {
    fn imports_of(self, file: FileId) -> &'g Imports {
        self.memory().imports[file.0 as usize].get_or_init(|| Imports::read(self.graph, file))
    }

    pub(super) fn imports(self) -> &'g Imports {
        self.imports_of(self.from.file)
    }

    pub(super) fn package(self, file: FileId) -> Option<&'g str> {
        let has_packages = matches!(self.family, Family::Jvm | Family::CSharp | Family::Php);
        has_packages.then(|| self.imports_of(file).package.as_deref()).flatten()
    }

    /// Whether an import's path means this definition. Without a package, its own names must do.
    pub(super) fn has_path(self, id: SymbolId, path: &str) -> bool {
        let own = self.graph.qualified_name(id);
        let path = path.replace(".Companion.", ".");
        // Scala's imports may start anywhere in a package.
        match self.package(id.file).filter(|_| self.graph.language(id.file) != Language::Scala) {
            Some(package) => {
                path.strip_prefix(package).and_then(|rest| rest.strip_prefix('.')) == Some(&own)
            }
            None => {
                path == own || self.family != Family::Elixir && path.ends_with(&format!(".{own}"))
            }
        }
    }

    /// Those of `members` that [`Imports::opens`].
    pub(super) fn opened(self, name: &str, members: &Named<'_, '_>) -> Vec<SymbolId> {
        let (imports, mut found) = (self.imports(), Vec::new());
        for (import, last) in imports.named() {
            let holder = import.path.rsplit('.').find(|part| ![name, "Companion"].contains(part));
            for holder in holder.into_iter().chain([last]) {
                found.extend(members.inside(holder).chain(members.added_to(holder)));
            }
        }
        found.retain(|id| imports.opens(self, *id));
        found
    }

    pub(super) fn imported_files(self) -> Vec<FileId> {
        let defining = |(import, last): (&Import, &str)| {
            let (by_last, by_path) = (self.named(last), self.named(&import.path));
            let mut all: Vec<_> = by_last.all().chain(by_path.all()).collect();
            all.retain(|id| self.has_path(*id, &import.path));
            match self.nearest(last, all) {
                Found::These(parts) => parts,
                Found::Nothing | Found::Unknown => Vec::new(),
            }
        };
        let imports = self.imports();
        let by_name = imports.named().flat_map(defining).map(|id| id.file);
        let mut files: Vec<_> = by_name.chain(imports.files()).collect();
        files.retain(|file| *file != self.from.file);
        files.sort_unstable();
        files.dedup();
        files
    }
}
