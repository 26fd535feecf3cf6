//! The one pass over the paths, which notes everything that a check may ask about.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use baba_repo::path;

use crate::artefact::{Artefact, Classifier, Client};
use crate::pattern::ends_path;

const PIPELINE_NAMES: &[&str] =
    &[".gitlab-ci.yml", "azure-pipelines.yml", "Jenkinsfile", "bitbucket-pipelines.yml"];
const ENV_TEMPLATES: &[&str] = &["example", "sample", "template", "dist"];

/// A sort of file of which one is enough.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Test,
    GoTest,
    RustTest,
    TsConfig,
    DotnetProject,
    HuskyHook,
}

#[derive(Default)]
pub struct Inventory<'a> {
    /// In path order; a file appears once per kind.
    pub artefacts: Vec<Artefact<'a>>,
    pub clients: BTreeSet<Client>,
    pub pipelines: Vec<&'a str>,
    pub env_files: Vec<&'a str>,
    pub composer_manifests: Vec<&'a str>,
    /// The first path with each file name.
    pub by_name: HashMap<&'a str, &'a str>,
    /// The first path with each mark.
    pub by_mark: BTreeMap<Mark, &'a str>,
}

/// What holds for every file in a folder.
#[derive(Default)]
struct Folder<'a> {
    path: &'a str,
    name: &'a str,
    is_hidden: bool,
    is_in_tests: bool,
    holds_pipelines: bool,
}

impl<'a> Folder<'a> {
    fn new(path: &'a str) -> Self {
        let mut folder = Self { path, name: path::name(path), ..Self::default() };
        for part in path.split('/') {
            folder.is_hidden |= part.starts_with('.');
            folder.is_in_tests |= matches!(part, "test" | "tests");
            folder.holds_pipelines |= part == "cloudbuild";
        }
        folder.holds_pipelines |= folder.name == "workflows"
            && matches!(path::name(path::parent(path)), ".github" | ".forgejo");
        folder
    }
}

impl<'a> Inventory<'a> {
    /// `paths` are sorted.
    pub fn take(root_name: &str, paths: &[&'a str]) -> Self {
        let classifier = Classifier::new(root_name, paths);
        let mut inventory = Self::default();
        inventory.by_name.reserve(paths.len() / 2);
        let mut folder = Folder::default();
        for &path in paths {
            let (parent, name) = path.rsplit_once('/').unwrap_or(("", path));
            if parent != folder.path {
                folder = Folder::new(parent);
            }
            let mut found =
                classifier.classify(path, name, folder.is_hidden || name == ".mcp.json");
            inventory.clients.extend(found.iter().map(|artefact| artefact.client));
            while let Some(artefact) = found.pop() {
                if found.iter().all(|preferred| preferred.kind != artefact.kind) {
                    inventory.artefacts.push(artefact);
                }
            }
            inventory.note(path, name, &folder);
        }
        inventory
    }

    fn note(&mut self, path: &'a str, name: &'a str, folder: &Folder<'_>) {
        self.by_name.entry(name).or_insert(path);
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let is_yaml = matches!(extension, "yml" | "yaml") && !stem.is_empty();
        if is_yaml && folder.holds_pipelines
            || PIPELINE_NAMES.contains(&name)
            || folder.name == ".circleci" && name == "config.yml"
        {
            self.pipelines.push(path);
        }
        if name.starts_with(".env")
            && (name == ".env" || ends_path(".env.*", name) && !ENV_TEMPLATES.contains(&extension))
        {
            self.env_files.push(path);
        }
        if name == "composer.json" {
            self.composer_manifests.push(path);
        }

        let mut mark = |mark| _ = self.by_mark.entry(mark).or_insert(path);
        if folder.is_in_tests || is_named_like_a_test(stem, extension) {
            mark(Mark::Test);
        }
        if folder.name == ".husky" {
            mark(Mark::HuskyHook);
        }
        match extension {
            "go" if stem.ends_with("_test") => mark(Mark::GoTest),
            "rs" if folder.name == "tests" && !stem.is_empty() => mark(Mark::RustTest),
            "json" if stem == "tsconfig" || ends_path("tsconfig.*", stem) => mark(Mark::TsConfig),
            "csproj" | "sln" => mark(Mark::DotnetProject),
            _ => {}
        }
    }
}

fn is_named_like_a_test(stem: &str, extension: &str) -> bool {
    match extension {
        "js" | "jsx" | "ts" | "tsx" => stem.ends_with(".test") || stem.ends_with(".spec"),
        "go" => stem.ends_with("_test"),
        "py" => {
            (stem.starts_with("test_") || stem.ends_with("_test")) && stem.len() > "test_".len()
        }
        "java" => stem.ends_with("Test"),
        "rb" => stem.ends_with("_spec"),
        _ => false,
    }
}
