//! Dependencies that only the text shows: on a name that is gone, and on a route's path.

use std::collections::BTreeSet;

use baba_repo::path;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::query::tokens::{Class, tokens};
use crate::query::{Definition, is_fact};
use crate::{FileId, Graph, Kind, Language, Route, SymbolId};

/// A definition that a change deleted or renamed.
pub(super) struct Gone {
    pub definition: Definition,
    pub name: String,
    pub language: Language,
}

impl Gone {
    /// Whether a file can have meant this definition by its name.
    fn is_in_view(
        &self,
        graph: &Graph<'_>,
        file: FileId,
        words: &BTreeSet<&str>,
        text: &str,
    ) -> bool {
        use Language::{JavaScript, Python, Rust, Tsx, TypeScript};
        let (home, other) = (self.definition.file.as_str(), graph.path(file));
        let stem = path::name(home).split('.').next().unwrap_or_default();
        let folder = path::name(path::parent(home));
        let needs_import = matches!(self.language, Python | JavaScript | TypeScript | Tsx | Rust);
        let is_package = !needs_import || matches!(stem, "__init__" | "index" | "mod" | "lib");
        let is_named = |module: &str| {
            words.contains(module) || !module.is_empty() && text.contains(&format!("/{module}"))
        };
        let imports = || graph.imports(file).iter().any(|link| graph.path(link.to.file) == home);
        home == other
            || !needs_import && path::parent(home) == path::parent(other)
            || self.definition.name.rsplit('.').nth(1).is_some_and(|owner| words.contains(owner))
            || is_named(stem)
            || (is_package || self.definition.kind != Kind::Method) && is_named(folder)
            || imports()
    }
}

/// The lines that still use a name that is gone, where it means nothing else now.
pub(super) fn of_gone(graph: &Graph<'_>, gone: &[Gone]) -> Vec<(FileId, u32, usize)> {
    let in_file = |file: FileId| {
        let is_kin = |(_, gone): &(usize, &Gone)| gone.language.row().family == graph.family(file);
        let mut wanted: Vec<_> = gone.iter().enumerate().filter(is_kin).collect();
        let text = if wanted.is_empty() { None } else { graph.source(file).ok() }?;
        wanted.retain(|(_, gone)| text.contains(&gone.name));
        wanted.first()?;
        let all: Vec<_> = tokens(&text, graph.language(file)).collect();
        let words = all.iter().filter(|t| t.class == Class::Word).map(|t| t.text).collect();
        wanted.retain(|(_, gone)| gone.is_in_view(graph, file, &words, &text));
        wanted.first()?;
        let calls = graph.calls_in(file).into_iter().filter(|call| is_fact(call.confidence));
        let mut settled: BTreeSet<_> =
            calls.map(|call| (call.line, graph.symbol(call.callee).name.as_str())).collect();
        settled
            .extend(graph.symbols(file).iter().map(|symbol| (symbol.line, symbol.name.as_str())));
        let lines: Vec<_> = text.lines().collect();
        let mut found = Vec::new();
        for (at, token) in all.iter().enumerate() {
            let Some((index, gone)) = wanted.iter().find(|(_, gone)| gone.name == token.text)
            else {
                continue;
            };
            let is_called =
                all.get(at + 1).is_some_and(|next| matches!(next.text, "(" | "!" | "<"));
            let line = lines.get(token.line as usize - 1).copied().unwrap_or_default();
            // Inside a function, a lower-case word that is not called is most often a variable.
            let is_use = is_called
                || gone.definition.kind.is_type()
                || gone.language == Language::Ruby
                || gone.definition.kind != Kind::Method
                    && (graph.enclosing(file, token.line).index == 0 || line.contains("import "));
            let means =
                || graph.lookup(file, token.line, token.text).filter(|l| is_fact(l.confidence));
            if is_use && !settled.contains(&(token.line, token.text)) && means().is_none() {
                found.push((file, token.line, *index));
            }
        }
        found.dedup();
        Some(found)
    };
    let files: Vec<_> = graph.files().filter(|_| !gone.is_empty()).collect();
    files.into_par_iter().filter_map(in_file).flatten_iter().collect()
}

/// The test code that spells a route's last fixed segment, as a test that requests it does.
pub(super) fn of_routes<'r>(graph: &Graph<'_>, routes: &[&'r Route]) -> Vec<SymbolId> {
    let segment = |route: &&'r Route| {
        let is_fixed = |part: &&str| !part.is_empty() && part.chars().all(is_in_segment);
        route.path.rsplit('/').find(is_fixed)
    };
    let segments: FxHashSet<_> = routes.iter().filter_map(segment).collect();
    let in_file = |file: FileId| {
        graph.symbols(file).iter().find(|symbol| symbol.is_test)?;
        let text = graph.source(file).ok().filter(|text| spells_any(text, &segments))?;
        let requests = tokens(&text, graph.language(file)).filter(|token| {
            let is_import = token.text.get(1..).is_some_and(|path| path.starts_with(['.', '@']));
            token.class == Class::Text && !is_import && spells_any(token.text, &segments)
        });
        let holders = requests.map(|token| graph.enclosing(file, token.line));
        Some(holders.filter(|id| graph.is_test_code(*id)).collect::<Vec<_>>())
    };
    let files: Vec<_> = graph.files().filter(|_| !segments.is_empty()).collect();
    files.into_par_iter().filter_map(in_file).flatten_iter().collect()
}

fn is_in_segment(c: char) -> bool {
    c.is_alphanumeric() || "-_.".contains(c)
}

/// Whether one of `segments` follows a slash, and ends a word.
fn spells_any(text: &str, segments: &FxHashSet<&str>) -> bool {
    /// Bounds the ends that are tried in one word.
    const MAX_PARTS: usize = 16;
    text.split('/').skip(1).any(|rest| {
        let word = &rest[..rest.find(|c| !is_in_segment(c)).unwrap_or(rest.len())];
        let ends = word.match_indices(['_', '.']).take(MAX_PARTS).map(|(at, _)| at);
        ends.chain([word.len()]).any(|end| segments.contains(&word[..end]))
    })
}
