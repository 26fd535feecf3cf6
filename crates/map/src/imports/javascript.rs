use baba_repo::{Snapshot, path};
use serde_json::Value;

use super::Imports;
use crate::sources::{self, FileId};

/// Packages known by name, even in the repository that holds their source.
const LIBRARIES: &[&str] =
    &["express", "hono", "fastify", "koa", "zod", "drizzle-orm", "typeorm", "mongoose", "@nestjs"];
const EXTENSIONS: &[&str] = &["ts", "js", "tsx", "jsx", "mts", "mjs", "cts", "cjs"];
/// Aliases for a project's source folder, which bundlers often set outside tsconfig.json.
const USUAL_ALIASES: &[(&str, &str)] =
    &[("@/", ""), ("~/", ""), ("#", ""), ("src/", ""), ("$lib/", "lib")];
const MAX_EXTENDS: usize = 8;

/// What a tsconfig.json says about imports.
#[derive(Default)]
pub struct Aliases {
    base: Option<String>,
    /// Patterns, longest first, and their replacements from the root.
    paths: Vec<(String, String)>,
}

impl<'a> Imports<'a> {
    pub(super) fn javascript(&mut self, from: &'a str, module: &str) -> Option<FileId> {
        let dir = path::parent(from);
        if module.starts_with('.') {
            return self.script_at(&path::resolve(dir, module)?);
        }
        if LIBRARIES.iter().any(|library| path::strip(module, library).is_some()) {
            return None;
        }
        let mut stems = self.configured(dir, module);
        stems.extend(by_usual_alias(self.sources.project_of(from), module));
        let named = self.projects.starting(module, from);
        stems.extend(named.flat_map(|(project, rest)| in_project(&project.dir, rest)));
        stems.iter().find_map(|stem| self.script_at(stem))
    }

    /// Where the nearest tsconfig.json says that `module` may be.
    fn configured(&mut self, dir: &'a str, module: &str) -> Vec<String> {
        let snapshot = self.sources.snapshot;
        for dir in path::ancestors(dir) {
            let read = || Aliases::of(snapshot, dir);
            if let Some(aliases) = self.aliases.entry(dir).or_insert_with(read) {
                return aliases.apply(module);
            }
        }
        Vec::new()
    }

    fn script_at(&self, stem: &str) -> Option<FileId> {
        script_at(stem, |file| self.sources.find(file))
    }
}

/// The file that an import of `stem` means, of those that `find` knows.
pub fn script_at<T>(stem: &str, find: impl Fn(&str) -> Option<T>) -> Option<T> {
    let with_extension =
        |stem: &str| EXTENSIONS.iter().find_map(|extension| find(&format!("{stem}.{extension}")));
    // TypeScript imports `a.ts` as `a.js`.
    let compiled = stem.rsplit_once('.').filter(|(_, it)| EXTENSIONS.contains(it));
    compiled
        .and_then(|(bare, _)| find(stem).or_else(|| with_extension(bare)))
        .or_else(|| with_extension(stem))
        .or_else(|| with_extension(&path::join(stem, "index")))
}

/// Where `module` may be if it starts with a usual alias for the source folder of `project`.
pub fn by_usual_alias(project: &str, module: &str) -> Vec<String> {
    let replace =
        |(alias, folder): &(&str, &str)| Some(path::join(folder, module.strip_prefix(alias)?));
    USUAL_ALIASES.iter().filter_map(replace).flat_map(|rest| in_project(project, &rest)).collect()
}

fn in_project(dir: &str, rest: &str) -> [String; 2] {
    [path::join(&path::join(dir, "src"), rest), path::join(dir, rest)]
}

impl Aliases {
    /// `None` if the folder has no tsconfig.json or jsconfig.json.
    pub fn of(snapshot: &Snapshot, dir: &str) -> Option<Self> {
        let names = ["tsconfig.json", "jsconfig.json"].map(|name| path::join(dir, name));
        let mut next = Some(names.into_iter().find(|file| snapshot.has(file))?);
        let mut aliases = Self::default();
        for _ in 0..MAX_EXTENDS {
            let Some(file) = next else { break };
            next = aliases.add(snapshot, &file);
        }
        aliases.paths.sort_by_key(|(pattern, _)| std::cmp::Reverse(pattern.len()));
        Some(aliases)
    }

    /// Takes what is not yet set from `file`, and returns the file that it extends.
    fn add(&mut self, snapshot: &Snapshot, file: &str) -> Option<String> {
        let text = sources::read(snapshot, file).ok()?;
        let config: Value = jsonc_parser::parse_to_serde_value(&text, &Default::default()).ok()?;
        let (dir, options) = (path::parent(file), &config["compilerOptions"]);
        if self.base.is_none() {
            self.base = options["baseUrl"].as_str().and_then(|base| path::resolve(dir, base));
        }
        if self.paths.is_empty() {
            let base = self.base.as_deref().unwrap_or(dir);
            for (pattern, targets) in options["paths"].as_object().into_iter().flatten() {
                let targets = targets.as_array().into_iter().flatten();
                let targets = targets.filter_map(|target| path::resolve(base, target.as_str()?));
                self.paths.extend(targets.map(|target| (pattern.clone(), target)));
            }
        }
        let parent = path::resolve(dir, config["extends"].as_str()?)?;
        Some(format!("{}.json", parent.trim_end_matches(".json")))
    }

    /// Where `module` may be, from the root and without an extension.
    pub fn apply(&self, module: &str) -> Vec<String> {
        let replace = |(pattern, target): &(String, String)| match pattern.split_once('*') {
            Some((start, end)) => {
                Some(target.replacen('*', module.strip_prefix(start)?.strip_suffix(end)?, 1))
            }
            None => (pattern == module).then(|| target.clone()),
        };
        let from_base = self.base.iter().map(|base| path::join(base, module));
        self.paths.iter().filter_map(replace).chain(from_base).collect()
    }
}
