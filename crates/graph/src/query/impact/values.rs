//! Where a function is named without being called, as when it is passed as a value.

use std::collections::BTreeSet;

use baba_repo::path;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::query::is_fact;
use crate::query::tokens::{Class, Token, tokens};
use crate::{FileId, Graph, Kind, Language, SymbolId};

/// For each word, the definitions that hold it, and whether as a member of something.
type Words = FxHashMap<String, BTreeSet<(SymbolId, bool)>>;

/// Each file is read once, however many functions are asked about.
#[derive(Default)]
pub(super) struct Values {
    /// By [`unit`].
    viewers: FxHashMap<String, BTreeSet<FileId>>,
    words: FxHashMap<FileId, Words>,
}

impl Values {
    /// Reads the files that can name what `homes` define.
    pub fn prepare(&mut self, graph: &Graph<'_>, homes: BTreeSet<FileId>) {
        let mut unread = BTreeSet::new();
        for home in homes {
            self.viewers.entry(unit(graph, home).to_owned()).or_insert_with(|| {
                let viewers = viewers(graph, home);
                unread.extend(viewers.iter().filter(|file| !self.words.contains_key(*file)));
                viewers
            });
        }
        let read = |file: FileId| (file, words(graph, file));
        self.words.extend(unread.into_par_iter().map(read).collect::<Vec<_>>());
    }

    pub fn holders(&self, graph: &Graph<'_>, function: SymbolId) -> Vec<SymbolId> {
        let symbol = graph.symbol(function);
        let files = self.viewers.get(unit(graph, function.file)).into_iter().flatten();
        let uses = files.filter_map(|file| self.words.get(file)?.get(&symbol.name)).flatten();
        // A method's bare name means it only in its class's own body; elsewhere it is a variable.
        let can_mean = |(holder, is_member): &&(SymbolId, bool)| {
            *is_member
                || symbol.kind != Kind::Method
                || graph.ancestry(function).nth(1) == Some(*holder)
        };
        uses.filter(can_mean).map(|(holder, _)| *holder).collect()
    }
}

pub(super) fn importers(graph: &Graph<'_>, file: FileId) -> impl Iterator<Item = FileId> {
    graph.importers(file).filter(|link| is_fact(link.confidence)).map(|link| link.to.file)
}

/// The file's path, or in Go its folder, since all files there see each other.
fn unit<'g>(graph: &'g Graph<'_>, file: FileId) -> &'g str {
    let own = graph.path(file);
    if graph.language(file) == Language::Go { path::parent(own) } else { own }
}

fn viewers(graph: &Graph<'_>, home: FileId) -> BTreeSet<FileId> {
    let mut own = vec![home];
    if graph.language(home) == Language::Go {
        let file = graph.path(home);
        let folder = file.strip_suffix(path::name(file)).unwrap_or_default();
        own.extend(graph.files_from(folder).filter(|other| {
            graph.language(*other) == Language::Go
                && path::parent(graph.path(*other)) == path::parent(file)
        }));
    }
    own.iter().flat_map(|file| importers(graph, *file).chain([*file])).collect()
}

/// How many tokens, from the first of a line, only import or export names.
fn listing_length(rest: &[Token<'_>], language: Language) -> usize {
    let word = |at: usize| rest.get(at).map_or("", |token| token.text);
    let is_rust = language == Language::Rust;
    let is_import = match (word(0), word(1)) {
        ("import", next) => !matches!(next, "(" | "."),
        ("from", _) => language == Language::Python,
        ("use", _) | ("pub", "use") => is_rust,
        ("pub", "(") => is_rust && word(4) == "use",
        _ => false,
    };
    let is_list = matches!(
        (word(0), word(1), word(2)),
        ("export", "{" | "default", _) | ("module", ".", "exports") | ("const", "{", _)
    );
    if !is_import && !is_list {
        return 0;
    }
    let mut open = 0usize;
    for (at, token) in rest.iter().enumerate() {
        match token.text {
            "(" | "[" | ":" if !is_import => return at,
            "(" | "{" => open += 1,
            ")" | "}" => open = open.saturating_sub(1),
            _ => {}
        }
        let ends_line = rest.get(at + 1).is_none_or(|next| next.line > token.line);
        if open == 0 && (ends_line || token.text == ";") {
            return at + 1;
        }
    }
    0
}

fn words(graph: &Graph<'_>, file: FileId) -> Words {
    let (text, language) = (graph.source(file).unwrap_or_default(), graph.language(file));
    let all: Vec<_> = tokens(&text, language).collect();
    let mut owners = vec![file.module(); all.last().map_or(0, |last| last.line as usize + 1)];
    let mut declared = BTreeSet::new();
    for (id, symbol) in graph.symbols_in(file).skip(1) {
        let lines = owners.iter_mut().take(symbol.last_line as usize + 1);
        lines.skip(symbol.first_line as usize).for_each(|owner| *owner = id);
        declared.insert((symbol.line, symbol.name.as_str()));
    }
    let (mut words, mut listed_until) = (Words::default(), 0);
    for (at, token) in all.iter().enumerate() {
        let before = at.checked_sub(1).map(|at| all[at]);
        if at >= listed_until && before.is_none_or(|before| before.line < token.line) {
            listed_until = at + listing_length(&all[at..], language);
        }
        let ahead = |by: usize| all.get(at + by).map_or("", |next| next.text);
        let is_assigned = ahead(1) == "=" && ahead(2) != "=";
        let is_value = token.class == Class::Word && ahead(1) != "(" && !is_assigned;
        if is_value && at >= listed_until && !declared.contains(&(token.line, token.text)) {
            let is_member = before.is_some_and(|before| matches!(before.text, "." | ":"));
            let holder = owners[token.line as usize];
            words.entry(token.text.to_owned()).or_default().insert((holder, is_member));
        }
    }
    words
}
