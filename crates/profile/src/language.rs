//! Which languages a repository is written in.

use std::collections::BTreeMap;

use baba_repo::{Role, Snapshot, path};

use crate::Project;

/// A language without a manifest is listed once it has this share of the source files.
const MIN_PERCENT: usize = 10;

pub fn language_of(file: &str) -> Option<&'static str> {
    Some(match path::extension(file) {
        "py" => "python",
        "ts" | "tsx" | "mts" | "cts" => "typescript",
        "js" | "jsx" | "mjs" | "cjs" => "javascript",
        "go" => "go",
        "rs" => "rust",
        "rb" => "ruby",
        "php" => "php",
        "java" => "java",
        "kt" => "kotlin",
        "scala" => "scala",
        "c" => "c",
        "cc" | "cpp" | "cxx" => "c++",
        "cs" => "c#",
        "swift" => "swift",
        "dart" => "dart",
        "ex" | "exs" => "elixir",
        "lua" => "lua",
        "zig" => "zig",
        _ => return None,
    })
}

pub(crate) fn languages(snapshot: &Snapshot, projects: &[Project]) -> Vec<&'static str> {
    let mut counts = BTreeMap::<_, usize>::new();
    let sources = snapshot.files().filter(|file| file.role == Role::Source);
    for language in sources.filter_map(|file| language_of(&file.path)) {
        *counts.entry(language).or_default() += 1;
    }
    let total: usize = counts.values().sum();
    let mut common: Vec<_> =
        counts.iter().filter(|(_, n)| *n * 100 >= total * MIN_PERCENT).collect();
    common.sort_by_key(|(_, count)| std::cmp::Reverse(**count));

    let real = projects.iter().enumerate().filter(|(index, p)| *index == 0 || !p.is_tooling);
    let mut languages = Vec::new();
    for language in real.map(|(_, p)| p.language).chain(common.iter().map(|(name, _)| **name)) {
        if !languages.contains(&language) {
            languages.push(language);
        }
    }
    languages
}
