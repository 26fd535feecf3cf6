//! Relative imports, tsconfig.json's paths, and the packages of a workspace.

use std::sync::{Arc, OnceLock};

use baba_map::{Aliases, Package, Packages, by_usual_alias, script_at};
use baba_repo::path;
use serde_json::Value;

use super::manifests;
use crate::resolve::shared::Shared;
use crate::{FileId, Graph};

#[derive(Default)]
pub(super) struct Layout {
    packages: OnceLock<Packages<Value>>,
    /// By folder.
    aliases: Shared<String, Option<Arc<Aliases>>>,
}

/// With its package.json.
type Manifest = Package<Value>;

fn find(graph: &Graph<'_>, stem: &str) -> Option<FileId> {
    let declared = || {
        let bare = stem.trim_end_matches(".js");
        [format!("{bare}.d.ts"), path::join(bare, "index.d.ts")]
            .iter()
            .find_map(|it| graph.file(it))
    };
    script_at(stem, |file| graph.file(file)).or_else(declared)
}

/// The paths in an entry of `exports`, under any conditions.
fn leaves(entry: &Value) -> Vec<&str> {
    match entry {
        Value::String(file) => vec![file],
        Value::Object(conditions) => conditions
            .iter()
            .filter(|(key, _)| !key.starts_with('.'))
            .flat_map(|(_, it)| leaves(it))
            .collect(),
        _ => Vec::new(),
    }
}

fn manifest(dir: &str, text: &str) -> Option<Manifest> {
    Some(Manifest { dir: dir.to_owned(), detail: serde_json::from_str(text).ok()? })
}

/// Where `rest`, the part of an import after the package's name, may be. Sources come first.
fn places(package: &Manifest, rest: &str) -> Vec<String> {
    let exports = &package.detail["exports"];
    let mut named: Vec<String> = Vec::new();
    for (key, entry) in exports.as_object().into_iter().flatten() {
        let Some(key) = key.strip_prefix('.').map(|key| key.trim_start_matches('/')) else {
            continue;
        };
        let part = match key.split_once('*') {
            Some((start, end)) => rest.strip_prefix(start).and_then(|it| it.strip_suffix(end)),
            None => Some("").filter(|_| key == rest),
        };
        named.extend(
            part.into_iter()
                .flat_map(|part| leaves(entry).into_iter().map(|it| it.replace('*', part))),
        );
    }
    if rest.is_empty() {
        let fields = ["source", "module", "main"].map(|field| &package.detail[field]);
        named.extend([exports].into_iter().chain(fields).flat_map(leaves).map(str::to_owned));
    }
    let unbuilt = named.iter().filter_map(|file| {
        let (output, inside) = file.trim_start_matches("./").split_once('/')?;
        matches!(output, "dist" | "build" | "lib" | "out").then(|| path::join("src", inside))
    });
    let all = [path::join("src", rest)].into_iter().chain(unbuilt).chain(named.iter().cloned());
    all.chain([rest.to_owned()]).filter_map(|it| path::resolve(&package.dir, &it)).collect()
}

impl Layout {
    pub fn resolve(&self, graph: &Graph<'_>, from: FileId, specifier: &str) -> Option<FileId> {
        let dir = path::parent(graph.path(from));
        let first = |stems: Vec<String>| stems.iter().find_map(|stem| find(graph, stem));
        if specifier.starts_with('.') {
            let stem = path::resolve(dir, specifier)?;
            let package = || {
                let file = graph.snapshot.get(&path::join(&stem, "package.json"))?;
                manifest(&stem, &graph.snapshot.read(&file.path).ok()?)
            };
            return find(graph, &stem).or_else(|| first(places(&package()?, "")));
        }
        let aliases =
            |dir: &str| self.aliases.get(dir, || Aliases::of(graph.snapshot, dir).map(Arc::new));
        let configured = path::ancestors(dir).find_map(aliases);
        let in_package = || {
            let mut named = self.packages(graph).starting(specifier, graph.path(from));
            named.find_map(|(package, rest)| first(places(package, rest)))
        };
        let is_project = |dir: &&str| graph.snapshot.has(&path::join(dir, "package.json"));
        (configured.and_then(|aliases| first(aliases.apply(specifier))))
            .or_else(in_package)
            .or_else(|| {
                first(by_usual_alias(
                    path::ancestors(dir).find(is_project).unwrap_or(""),
                    specifier,
                ))
            })
    }

    fn packages(&self, graph: &Graph<'_>) -> &Packages<Value> {
        let package = |(dir, text): (&str, String)| {
            let package = manifest(dir, &text)?;
            Some((package.detail["name"].as_str()?.to_owned(), package))
        };
        self.packages.get_or_init(|| manifests(graph, "package.json").filter_map(package).collect())
    }
}
