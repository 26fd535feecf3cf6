//! One reader per package ecosystem. A broken manifest still gives a project, with less known.

mod go;
mod jvm;
mod node;
mod php;
mod python;
mod python_requirements;
mod ruby;
mod rust;

use baba_repo::path;

pub use self::node::LOCKFILES as NODE_LOCKFILES;
use crate::folder::Folder;
use crate::{Project, Runtime};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Ecosystem {
    Python,
    Ruby,
    Php,
    Go,
    Rust,
    Jvm,
    Node,
}

impl Ecosystem {
    /// The folder of the project that `file` declares, and its ecosystem.
    pub(crate) fn of_manifest(file: &str) -> Option<(&str, Self)> {
        let (dir, name) = (path::parent(file), path::name(file));
        let mut readers = [
            (Self::Python, python::MANIFESTS),
            (Self::Ruby, ruby::MANIFESTS),
            (Self::Php, php::MANIFESTS),
            (Self::Go, go::MANIFESTS),
            (Self::Rust, rust::MANIFESTS),
            (Self::Jvm, jvm::MANIFESTS),
            (Self::Node, node::MANIFESTS),
        ]
        .into_iter();
        if python_requirements::is_list(file) {
            let is_in_own_folder = path::name(dir) == "requirements";
            return Some((if is_in_own_folder { path::parent(dir) } else { dir }, Self::Python));
        }
        let found = readers.find(|(_, names)| names.iter().any(|n| n.eq_ignore_ascii_case(name)));
        found.map(|(ecosystem, _)| (dir, ecosystem))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Python => "python",
            Self::Ruby => "ruby",
            Self::Php => "php",
            Self::Go => "go",
            Self::Rust => "rust",
            Self::Jvm => "jvm",
            Self::Node => "node",
        }
    }

    pub fn of_language(language: &str) -> Option<Self> {
        Some(match language {
            "python" => Self::Python,
            "ruby" => Self::Ruby,
            "php" => Self::Php,
            "go" => Self::Go,
            "rust" => Self::Rust,
            "java" | "kotlin" | "scala" => Self::Jvm,
            "javascript" | "typescript" => Self::Node,
            _ => return None,
        })
    }

    pub(crate) fn read(self, folder: &mut Folder<'_>) -> Option<Project> {
        match self {
            Self::Python => python::read(folder),
            Self::Ruby => ruby::read(folder),
            Self::Php => php::read(folder),
            Self::Go => go::read(folder),
            Self::Rust => rust::read(folder),
            Self::Jvm => jvm::read(folder),
            Self::Node => node::read(folder),
        }
    }

    /// A project with what is usual for the ecosystem, for its reader to fill in.
    fn project(self, folder: &Folder<'_>, manifest: &str) -> Project {
        let (language, runtime, package_manager) = match self {
            Self::Python => ("python", "Python", "pip"),
            Self::Ruby => ("ruby", "Ruby", "bundler"),
            Self::Php => ("php", "PHP", "composer"),
            Self::Go => ("go", "Go", "go"),
            Self::Rust => ("rust", "Rust", "cargo"),
            Self::Jvm => ("java", "Java", "maven"),
            Self::Node => ("javascript", "Node.js", "npm"),
        };
        Project {
            dir: folder.dir.to_owned(),
            manifest: manifest.to_owned(),
            ecosystem: self,
            name: None,
            language,
            runtime: Runtime { name: runtime, version: None },
            package_manager,
            package_manager_version: None,
            lockfile: None,
            libraries: Vec::new(),
            commands: Default::default(),
            standard: Default::default(),
            is_member: false,
            is_tooling: false,
            undeclared_tools: Vec::new(),
            is_workspace: false,
            dependencies: Default::default(),
            majors: Default::default(),
            scripts: Default::default(),
        }
    }
}
