//! `dead-path` for the patterns that attach a rule to files.

use baba_repo::path;
use globset::GlobBuilder;

use super::{Context, Found, Problem, suggest};
use crate::guide::Guide;
use crate::rule::DEAD_PATH;
use crate::tree::Tree;

const MAX_GLOBS: usize = 100;
const MAX_GLOB_BYTES: usize = 500;

/// The folder before a pattern's first wildcard.
pub fn fixed_dir(glob: &str) -> &str {
    path::parent(&glob[..glob.find(['*', '?', '[', '{']).unwrap_or(glob.len())])
}

/// As loosely as any client matches: at any depth, and a folder stands for its files.
fn matches_something(tree: &Tree<'_>, glob: &str) -> bool {
    let glob = glob.trim_start_matches("./").trim_matches('/');
    // Brackets are also how some frameworks name their folders.
    let literal = glob.replace('[', "\0").replace(']', "[]]").replace('\0', "[[]");
    let mut set = globset::GlobSetBuilder::new();
    for pattern in
        [glob, &literal].iter().flat_map(|it| [format!("**/{it}"), format!("**/{it}/**")])
    {
        match GlobBuilder::new(&pattern).empty_alternates(true).build() {
            Ok(pattern) => drop(set.add(pattern)),
            Err(_) => return true,
        }
    }
    let files = tree.snapshot.all_files();
    set.build().ok().is_none_or(|set| files.iter().any(|file| set.is_match(&file.path)))
        || tree.is_unseen(&glob.replace('*', "x"))
}

pub fn check(cx: &Context<'_>, guide: &Guide, found: &mut Found) {
    let front = guide.front_matter();
    let mut globs = front.globs();
    globs.retain(|(glob, _)| !glob.starts_with('!'));
    let is_unread = |glob: &str| {
        glob.len() > MAX_GLOB_BYTES || glob.contains(['|', ' ']) || glob.contains("@(")
    };
    if front.is("alwaysApply", "true") || globs.len() > MAX_GLOBS {
        return;
    }
    let count = globs.len();
    globs.retain(|(glob, _)| !is_unread(glob) && !matches_something(&cx.tree, glob));
    let is_never_loaded = globs.len() == count;
    for (glob, range) in globs {
        let dir = fixed_dir(glob.trim_start_matches("./").trim_start_matches('/'));
        let is_gone = !dir.is_empty() && !cx.tree.holds_anywhere(dir);
        // Beside a living pattern, one more extension is foresight.
        if is_gone || is_never_loaded {
            let nearest = is_gone.then(|| cx.tree.nearest(dir)).flatten();
            let nearest = nearest.map(|living| glob.replacen(dir, living, 1));
            let effect = if is_never_loaded { ", so no file loads this rule" } else { "" };
            let message = format!("`{glob}` matches no file{effect}");
            let remedy = suggest(nearest.as_deref(), "remove it");
            found.add(range, Problem::new(&DEAD_PATH, glob, message, remedy).warning());
        }
    }
}
