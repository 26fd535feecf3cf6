//! `.gitignore`, `.babaignore` and `--exclude`, and which of them wins.

use std::sync::Arc;

use camino::Utf8Path;
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::WalkError;
use crate::path;
use crate::snapshot::{ReadError, read_unlisted_text};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    Kept,
    /// Git ignores it: listed, and marked.
    Ignored,
    /// The user hid it from us: not listed.
    Excluded,
}

/// One ignore file, linked to those of the same kind further up.
#[derive(Debug)]
struct Layer {
    matcher: Gitignore,
    /// The file's folder, if it is inside the root.
    dir: String,
    /// The way from the file's folder down to the root, if it is above it.
    way_to_root: String,
    outer: Chain,
}

type Chain = Option<Arc<Layer>>;

/// `Some(true)` if the innermost rule that matches ignores the path, `Some(false)` for a `!` rule.
fn decide(chain: &Chain, entry: &str, is_dir: bool) -> Option<bool> {
    std::iter::successors(chain.as_deref(), |layer| layer.outer.as_deref()).find_map(|layer| {
        let below = path::strip(entry, &layer.dir)?;
        let found = if layer.way_to_root.is_empty() {
            layer.matcher.matched(below, is_dir)
        } else {
            layer.matcher.matched(path::join(&layer.way_to_root, below), is_dir)
        };
        match found {
            Match::None => None,
            found => Some(found.is_ignore()),
        }
    })
}

/// Each takes some kilobytes once it is compiled. Plain names take none.
const MAX_WILDCARD_RULES: usize = 20_000;

/// An ignore file over a limit, which holds for nothing.
struct TooLarge;

/// Like git, passes over a file that it cannot read and a line that it cannot parse.
fn compile(root: &Utf8Path, file: &str) -> Result<Option<Gitignore>, TooLarge> {
    match read_unlisted_text(root, file) {
        Ok(Some(text)) => parse(&text.content).map(Some),
        Err(ReadError::TooLarge { .. }) => Err(TooLarge),
        _ => Ok(None),
    }
}

fn parse(rules: &str) -> Result<Gitignore, TooLarge> {
    let lines = rules.split(['\n', '\r']);
    let has_wildcard = |line: &&str| !line.starts_with('#') && line.contains(['*', '?', '[', '{']);
    if lines.clone().filter(has_wildcard).count() > MAX_WILDCARD_RULES {
        return Err(TooLarge);
    }
    let mut builder = GitignoreBuilder::new(".");
    for line in lines {
        let _ = builder.add_line(None, line);
    }
    builder.build().map_err(|_| TooLarge)
}

/// Whether the text of one ignore file says anything about `file`, for or against.
pub fn rules_mention(rules: &str, file: &str) -> bool {
    parse(rules).is_ok_and(|matcher| !matcher.matched(file, false).is_none())
}

/// Whether patterns in `.gitignore` syntax cover `file`, or a folder above it.
pub fn rules_match(patterns: &[String], file: &str) -> bool {
    parse(&patterns.join("\n"))
        .is_ok_and(|matcher| matcher.matched_path_or_any_parents(file, false).is_ignore())
}

fn push(chain: &mut Chain, matcher: Option<Gitignore>, dir: &str, way_to_root: &str) {
    if let Some(matcher) = matcher.filter(|matcher| !matcher.is_empty()) {
        let (dir, way_to_root) = (dir.to_owned(), way_to_root.to_owned());
        *chain = Some(Arc::new(Layer { matcher, dir, way_to_root, outer: chain.take() }));
    }
}

/// The rules in force in one folder.
#[derive(Debug, Clone, Default)]
pub(crate) struct Ignores {
    git: Chain,
    baba: Chain,
    flags: Chain,
    /// The ignore files that are over a limit, until the walk reports them.
    pub(super) too_large: Vec<String>,
}

impl Ignores {
    /// The rules that hold before the root's own files are read.
    pub(super) fn above(root: &Utf8Path, exclude: &[String]) -> Result<Self, WalkError> {
        let mut builder = GitignoreBuilder::new(".");
        let bad = |error: ignore::Error| WalkError::BadPattern(error.to_string());
        for pattern in exclude {
            let anchored = pattern.strip_prefix("./").map(|rest| format!("/{rest}"));
            builder.add_line(None, anchored.as_ref().unwrap_or(pattern)).map_err(bad)?;
        }
        let mut flags = None;
        push(&mut flags, Some(builder.build().map_err(bad)?), "", "");
        Ok(Self { git: enclosing_git_rules(root), flags, ..Self::default() })
    }

    /// These rules and those of `dir`, for each ignore file that `exists` there.
    pub(super) fn enter(&self, root: &Utf8Path, dir: &str, exists: impl Fn(&str) -> bool) -> Self {
        let mut inner = self.clone();
        for (chain, name) in [(&mut inner.git, ".gitignore"), (&mut inner.baba, ".babaignore")] {
            if exists(name) {
                let file = path::join(dir, name);
                match compile(root, &file) {
                    Ok(matcher) => push(chain, matcher, dir, ""),
                    Err(TooLarge) => inner.too_large.push(file),
                }
            }
        }
        inner
    }

    pub(super) fn judge(&self, entry: &str, is_dir: bool, in_ignored_dir: bool) -> Verdict {
        match decide(&self.flags, entry, is_dir).or_else(|| decide(&self.baba, entry, is_dir)) {
            Some(true) => Verdict::Excluded,
            Some(false) => Verdict::Kept,
            None if in_ignored_dir || decide(&self.git, entry, is_dir) == Some(true) => {
                Verdict::Ignored
            }
            None => Verdict::Kept,
        }
    }

    /// The same rules with the root's own files read, as [`Self::ignores_file`] expects them.
    pub(super) fn at_root(&self, root: &Utf8Path) -> Self {
        self.enter(root, "", |_| true)
    }

    pub(crate) fn ignores_file(&self, root: &Utf8Path, file: &str) -> bool {
        self.any_step(root, file, |rules, entry, is_dir| {
            decide(&rules.git, entry, is_dir) == Some(true)
        })
    }

    pub(crate) fn excludes_file(&self, root: &Utf8Path, file: &str) -> bool {
        self.any_step(root, file, |rules, entry, is_dir| {
            rules.judge(entry, is_dir, false) == Verdict::Excluded
        })
    }

    /// Goes from the root down to `file`, picking up ignore files as the walk would.
    fn any_step(&self, root: &Utf8Path, file: &str, hit: fn(&Self, &str, bool) -> bool) -> bool {
        let mut rules = self.clone();
        for (end, _) in file.match_indices('/') {
            if hit(&rules, &file[..end], true) {
                return true;
            }
            rules = rules.enter(root, &file[..end], |_| true);
        }
        hit(&rules, file, false)
    }
}

/// `info/exclude` and the `.gitignore` files between the work tree's top and `root`.
fn enclosing_git_rules(root: &Utf8Path) -> Chain {
    let top = crate::git::top(root)?;
    let way_from =
        |dir: &Utf8Path| root.strip_prefix(dir).map(|way| way.as_str().replace('\\', "/"));
    let mut chain = None;
    push(&mut chain, compile(top, ".git/info/exclude").ok().flatten(), "", &way_from(top).ok()?);
    let between: Vec<_> = root.ancestors().skip(1).take_while(|dir| dir.starts_with(top)).collect();
    for dir in between.into_iter().rev() {
        push(&mut chain, compile(dir, ".gitignore").ok().flatten(), "", &way_from(dir).ok()?);
    }
    // A folder that its surroundings ignore, and that the user names anyway, stands alone.
    let hides_root = |layer: &Layer| {
        !layer.way_to_root.is_empty()
            && layer.matcher.matched_path_or_any_parents(&layer.way_to_root, true).is_ignore()
    };
    let mut layers = std::iter::successors(chain.as_deref(), |layer| layer.outer.as_deref());
    if layers.any(hides_root) { None } else { chain }
}
