//! The languages that go by scope and name, each on its fixture.
//!
//! A fixture is several files, each after a line `--- path`. A line may end in `<=` and the symbols
//! that it defines (`< Base` lists their bases), and in `=>` and all that it calls. `path:` before a
//! callee says in which file, and a trailing ` ~` that it is among the guesses.

use baba_graph::{Call, Confidence, FileId, Graph, SymbolId};

use crate::tree::Tree;

fn listed<'l>(line: &'l str, sign: &str) -> Vec<&'l str> {
    let Some((_, notes)) = line.split_once("  <= ").or(line.split_once("  => ")) else {
        return Vec::new();
    };
    let notes = &line[line.len() - notes.len() - 4..];
    let list = notes.split_once(sign).map(|(_, rest)| rest.split(" => ").next().unwrap());
    list.into_iter().flat_map(|list| list.split(", ")).collect()
}

fn describe(graph: &Graph<'_>, id: SymbolId) -> String {
    let symbol = graph.symbol(id);
    let bases: String =
        graph.bases(id).iter().map(|base| format!(" {}", graph.qualified_name(base.to))).collect();
    let kind = if symbol.is_test { "test" } else { symbol.kind.name() };
    format!(
        "{kind} {}{}{bases}",
        graph.qualified_name(id),
        if bases.is_empty() { "" } else { " <" }
    )
}

fn faults_in(graph: &Graph<'_>, file: FileId, number: u32, line: &str) -> Option<String> {
    let defined = graph.symbols_in(file).skip(1).filter(|(_, symbol)| symbol.line == number);
    let defined: Vec<_> = defined.map(|(id, _)| describe(graph, id)).collect();
    let (guessed, mut called): (Vec<_>, Vec<_>) = graph
        .calls_in(file)
        .into_iter()
        .filter(|call| call.line == number)
        .partition(|c| c.confidence == Confidence::Guess);
    called.sort();
    let is = |call: &Call, wanted: &str| {
        let name = graph.qualified_name(call.callee);
        (wanted == name || wanted == format!("{}:{name}", graph.path(call.callee.file)))
            && graph.callers(call.callee).contains(call)
    };
    let (guesses, calls): (Vec<_>, Vec<_>) =
        listed(line, " => ").into_iter().partition(|name| name.ends_with(" ~"));
    let holds = defined == listed(line, " <= ")
        && calls.len() == called.len()
        && called.iter().zip(calls).all(|(call, wanted)| is(call, wanted))
        && guesses
            .iter()
            .all(|wanted| guessed.iter().any(|call| is(call, wanted.trim_end_matches(" ~"))));
    let called: Vec<_> = called.iter().map(|call| graph.qualified_name(call.callee)).collect();
    (!holds).then(|| {
        format!("{line}\n    defines {defined:?}, calls {called:?}, {} guesses", guessed.len())
    })
}

fn check(fixture: &str) {
    let files: Vec<_> = fixture.split("--- ").filter_map(|file| file.split_once('\n')).collect();
    let code = |line: &str| {
        format!("{}\n", line.split("  <= ").next().unwrap().split("  => ").next().unwrap())
    };
    let sources: Vec<String> =
        files.iter().map(|(_, text)| text.lines().map(code).collect()).collect();
    let tree = Tree::with(
        &files
            .iter()
            .zip(&sources)
            .map(|((path, _), code)| (*path, code.as_str()))
            .collect::<Vec<_>>(),
    );
    let graph = tree.graph();
    assert_eq!(graph.skipped().next(), None);
    let mut faults = Vec::new();
    for (path, text) in files {
        let file = graph.file(path).unwrap();
        faults.extend(
            (1..)
                .zip(text.lines())
                .filter_map(|(number, line)| faults_in(&graph, file, number, line)),
        );
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

macro_rules! fixtures {
    ($($language:ident)+) => {
        $(#[test]
        fn $language() {
            check(include_str!(concat!(stringify!($language), ".txt")));
        })+
    };
}

fixtures!(bash c cpp csharp dart elixir java kotlin lua php ruby scala swift);

#[test]
fn an_endless_chain_is_cut_and_the_rest_of_its_file_is_indexed() {
    let source = format!("it('a \\'b\\'', () => {{}})\nnew A(){}\n", ".m()".repeat(20_000));
    let tree = Tree::with(&[("a.test.js", &source)]);
    let graph = tree.graph();
    assert!((100..1000).contains(&graph.counts().calls));
    assert_eq!(graph.named("a \\'b\\'").len(), 1);
}
