//! The repository paths that a hook's command names.

use baba_repo::path;
use serde::Deserialize;

use crate::pattern::{is_identifier, is_space, unquote};
use crate::tree::Tree;

/// The ways to say "from the repository's root".
const PROJECT_PREFIXES: &[&str] = &[
    "${CLAUDE_PROJECT_DIR}/",
    "$CLAUDE_PROJECT_DIR/",
    "${DEVIN_PROJECT_DIR}/",
    "$DEVIN_PROJECT_DIR/",
];

#[derive(Deserialize)]
pub struct Invocation {
    command: String,
    #[serde(default)]
    args: Vec<String>,
}

impl Invocation {
    /// The words that look like a path in the repository, but are no file there.
    pub fn missing_paths(&self, tree: &Tree<'_>) -> Vec<String> {
        let words = if self.args.is_empty() {
            words(&self.command)
        } else {
            let args = self.args.iter().flat_map(|arg| words(arg));
            std::iter::once(self.command.as_str()).chain(args).collect()
        };
        let paths = words.into_iter().filter_map(repository_path);
        paths.filter(|path| !exists(tree, path)).collect()
    }
}

/// Quoted runs and runs without blanks.
fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    loop {
        text = text.trim_start_matches(is_space);
        let Some(first) = text.chars().next() else { return words };
        let closed = matches!(first, '"' | '\'').then(|| text[1..].find(first)).flatten();
        let end = closed.map(|at| at + 2).or_else(|| text.find(is_space)).unwrap_or(text.len());
        let (word, rest) = text.split_at(end);
        words.push(word);
        text = rest;
    }
}

fn repository_path(word: &str) -> Option<String> {
    let word = unquote(word);
    let value = match word.split_once('=') {
        Some((flag, value)) if flag.starts_with('-') && flag != "-" && !value.is_empty() => value,
        _ => word,
    };
    let value = unquote(value);
    let value = value.strip_suffix([',', ';']).unwrap_or(value).replace('\\', "/");
    let from_root = PROJECT_PREFIXES.iter().any(|prefix| value.starts_with(prefix));
    if !from_root && (!value.contains('/') || points_elsewhere(&value)) {
        return None;
    }
    let prefixes = ["./"].iter().chain(PROJECT_PREFIXES).chain(&["./"]);
    Some(prefixes.fold(value.as_str(), |rest, p| rest.strip_prefix(p).unwrap_or(rest)).to_owned())
}

/// An absolute path, a URL, or a path below some variable.
fn points_elsewhere(value: &str) -> bool {
    let head = value.split('/').next().unwrap_or("");
    let is_scheme = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "+.-".contains(c))
    };
    let is_drive_or_url = head.strip_suffix(':').is_some_and(|name| {
        is_scheme(name) && (name.len() == 1 || value[head.len()..].starts_with("//"))
    });
    let braced = value.strip_prefix("${").and_then(|rest| rest.split_once('}'));
    head.is_empty()
        || is_drive_or_url
        || head.strip_prefix('$').is_some_and(is_identifier)
        || braced.is_some_and(|(name, rest)| !name.is_empty() && rest.starts_with('/'))
}

fn exists(tree: &Tree<'_>, path: &str) -> bool {
    // A package manager puts these there, so nobody commits them.
    format!("/{path}").contains("/node_modules/.bin/")
        || tree.has(path)
        || path::strip(path, tree.root_name()).is_some_and(|rest| tree.has(rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_paths_in_the_repository_are_picked() {
        let command = r#"sh "$CLAUDE_PROJECT_DIR/a b.sh" --config='./c/d.toml', e\f.ps1 plain
            /usr/bin/env C:\x\y https://example.com/z $HOME/bin/x ${TOOLS}/y "unclosed/q"#;
        let paths: Vec<_> = words(command).into_iter().filter_map(repository_path).collect();
        assert_eq!(paths, ["a b.sh", "c/d.toml'", "e/f.ps1", "unclosed/q"]);
    }
}
