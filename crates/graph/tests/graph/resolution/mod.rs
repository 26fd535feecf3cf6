//! The languages that are resolved by imports and types.

mod bounds;
mod crowds;
mod go;
mod python;
mod rust;
mod script;
mod twins;

use baba_graph::{Call, Confidence, Graph, Link, SymbolId};

use crate::tree::Tree;

/// Files in one text. Each starts at a line `--- path`.
fn tree(fixture: &str) -> Tree {
    let files: Vec<_> = fixture.split("\n--- ").filter_map(|file| file.split_once('\n')).collect();
    Tree::with(&files)
}

/// The qualified name, with `~` before a likely target and `?` before a guess.
fn label(graph: &Graph<'_>, link: Link) -> String {
    let mark = match link.confidence {
        Confidence::Exact => "",
        Confidence::Likely => "~",
        Confidence::Guess => "?",
    };
    format!("{mark}{}", graph.qualified_name(link.to))
}

fn labels(graph: &Graph<'_>, links: Vec<Link>) -> Vec<String> {
    links.into_iter().map(|link| label(graph, link)).collect()
}

fn only(graph: &Graph<'_>, name: &str) -> SymbolId {
    let found = graph.named(name);
    assert_eq!(found.len(), 1, "definitions of {name}");
    found[0]
}

/// Each line calls just what its trailing `#>` or `//>` comment lists. A target may name its file
/// after an `@`.
#[track_caller]
fn check(fixture: &str) {
    let tree = tree(fixture);
    let graph = tree.graph();
    let all: Vec<Call> = graph.files().flat_map(|file| graph.calls_in(file)).collect();
    let mut wrong = Vec::new();
    for file in graph.files() {
        for (line, text) in (1..).zip(graph.source(file).unwrap().lines()) {
            let comment = text.split_once("#>").or(text.split_once("//>")).map_or("", |it| it.1);
            let describe = |call: &Call| {
                let name = label(&graph, Link { to: call.callee, confidence: call.confidence });
                let placed = format!("{name}@{}", graph.path(call.callee.file));
                if comment.contains(&placed) { placed } else { name }
            };
            let calls = all.iter().filter(|call| (call.file, call.line) == (file, line));
            let found: Vec<_> = calls.map(describe).collect();
            if found != comment.split_whitespace().collect::<Vec<_>>() {
                wrong.push(format!(
                    "{}:{line}: {}\n  found {found:?}",
                    graph.path(file),
                    text.trim()
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));

    // A second graph is asked in another order, and one symbol at a time.
    let other = tree.graph();
    let symbols: Vec<_> = graph.files().flat_map(|file| graph.symbols_in(file)).collect();
    for (id, symbol) in symbols.into_iter().rev() {
        let expected: Vec<_> = all.iter().copied().filter(|call| call.callee == id).collect();
        assert_eq!(other.callers(id), expected, "callers of {}", symbol.name);
    }
}

/// A file's definitions, as `kind name first-last`, with `test` after a test.
fn outline(path: &str, text: &str) -> Vec<String> {
    let tree = Tree::with(&[(path, text)]);
    let graph = tree.graph();
    let describe = |(id, symbol): (SymbolId, &baba_graph::Symbol)| {
        let (kind, name) = (symbol.kind.name(), graph.qualified_name(id));
        let test = if symbol.is_test { " test" } else { "" };
        format!("{kind} {name} {}-{}{test}", symbol.first_line, symbol.last_line)
    };
    graph.symbols_in(graph.file(path).unwrap()).skip(1).map(describe).collect()
}
