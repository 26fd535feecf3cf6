//! `map`: the most central definitions, within a budget of tokens.

use std::collections::BTreeMap;
use std::fmt;

use rayon::prelude::*;
use serde::Serialize;

use super::{Standing, Target, family, is_fact, source};
use crate::index::Topic;
use crate::resolve::Resolvers;
use crate::{FileId, Graph, Kind, SymbolId};

const DAMPING: f64 = 0.85;
const ROUNDS: usize = 25;
/// No entry takes fewer, which bounds how many are tried.
const LEAST_TOKENS: usize = 4;

#[derive(Debug, Serialize)]
pub struct RepositoryMap {
    /// By their most central definition.
    pub files: Vec<MappedFile>,
    pub shown: usize,
    pub total: usize,
    /// Of the text form.
    pub tokens: usize,
}

#[derive(Debug, Serialize)]
pub struct MappedFile {
    pub file: String,
    /// In the order of the text.
    pub symbols: Vec<Mapped>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Mapped {
    pub name: String,
    pub kind: Kind,
    pub line: u32,
    pub depth: usize,
    pub signature: String,
}

/// Each dependency of a file's symbols, with its weight.
fn edges(
    graph: &Graph<'_>,
    resolvers: &mut Resolvers<'_>,
    file: FileId,
) -> Vec<(SymbolId, SymbolId, f64)> {
    if Standing::of(graph, file.module()) == Standing::Foreign {
        return Vec::new();
    }
    let calls = resolvers.calls_in(file).into_iter().filter(|call| is_fact(call.confidence));
    let mut pairs: Vec<_> = calls.map(|call| (call.caller, call.callee)).collect();
    for (id, symbol) in graph.symbols_in(file) {
        if symbol.kind.is_type() {
            let bases = resolvers.bases(id).into_iter().filter(|base| is_fact(base.confidence));
            pairs.extend(bases.map(|base| (id, base.to)));
        } else if symbol.kind == Kind::Method {
            pairs.extend(family::owner(graph, id).map(|owner| (id, owner)));
        }
    }
    pairs.sort_unstable();
    pairs.dedup();
    // What other files use says more about a repository than a file's own helpers do.
    let weigh =
        |(from, to): (SymbolId, SymbolId)| (from, to, if to.file == file { 0.25 } else { 1.0 });
    pairs.into_iter().filter(|(from, to)| from != to).map(weigh).collect()
}

/// PageRank. Tests and examples have a small say, and vendored code none.
fn ranked(graph: &Graph<'_>) -> Vec<SymbolId> {
    let files: Vec<_> = graph.files().collect();
    let with_standing =
        |file: &FileId| graph.symbols_in(*file).map(|(id, _)| (id, Standing::of(graph, id)));
    let nodes: Vec<_> = files.par_iter().flat_map_iter(with_standing).collect();
    let first = |file: &FileId| nodes.partition_point(|(id, _)| id.file < *file);
    let firsts: Vec<_> = files.iter().map(first).collect();
    let place = |id: SymbolId| firsts[id.file.0 as usize] + id.index as usize;
    let links = graph.resolve_all(|resolvers, file| {
        let placed = |(from, to, weight)| (place(from), place(to), weight);
        edges(graph, resolvers, file).into_iter().map(placed).collect()
    });
    let seed = |(_, standing): &(_, _)| if *standing == Standing::Product { 1.0 } else { 0.1 };
    let seeds: Vec<f64> = nodes.iter().map(seed).collect();
    // The extra share keeps a helper from inheriting all the rank of its only caller.
    let mut shares = vec![1.0; nodes.len()];
    links.iter().for_each(|(from, _, weight)| shares[*from] += weight);
    let mut ranks = seeds.clone();
    for _ in 0..ROUNDS {
        let mut next = seeds.clone();
        for (from, to, weight) in &links {
            next[*to] += DAMPING * ranks[*from] * weight / shares[*from];
        }
        ranks = next;
    }
    let is_listed = |id: SymbolId| {
        graph.symbol(id).kind != Kind::Module
            && !graph.ancestry(id).skip(1).any(|outer| graph.symbol(outer).kind.is_function())
    };
    let mut order: Vec<_> =
        nodes.into_par_iter().zip(ranks).filter(|((id, _), _)| is_listed(*id)).collect();
    order.par_sort_by(|((_, a), x), ((_, b), y)| a.cmp(b).then(y.total_cmp(x)));
    order.into_iter().map(|((id, _), _)| id).collect()
}

pub fn map(graph: &Graph<'_>, budget: usize) -> RepositoryMap {
    let order = graph.derived(Topic::Ranking, || ranked(graph));
    let mut texts = BTreeMap::new();
    let mut entries: Vec<(SymbolId, Mapped)> = Vec::new();
    let mut listed = std::collections::BTreeSet::new();
    let mut spent = 0;
    for id in order.iter().take(budget / LEAST_TOKENS).map(|id| Target::of(graph, *id).id) {
        // A method comes with its class.
        let mut chain: Vec<_> = graph.ancestry(id).filter(|id| id.index != 0).collect();
        chain.reverse();
        for (depth, id) in chain.into_iter().enumerate().filter(|(_, id)| listed.insert(*id)) {
            let text = texts.entry(id.file).or_insert_with(|| graph.source(id.file));
            let (symbol, text) = (graph.symbol(id), text.as_deref().unwrap_or_default());
            let signature = source::owned_signature(graph.path(id.file), text, symbol);
            spent += baba_tokens::count(&signature);
            let (name, kind, line) = (graph.qualified_name(id), symbol.kind, symbol.line);
            entries.push((id, Mapped { name, kind, line, depth, signature }));
        }
        if spent > budget {
            break;
        }
    }

    let first = |shown: usize| {
        let mut by_file = BTreeMap::<_, (usize, Vec<_>)>::new();
        for (rank, (id, entry)) in entries.iter().take(shown).enumerate() {
            by_file.entry(id.file).or_insert((rank, Vec::new())).1.push(entry.clone());
        }
        let mut files: Vec<_> = by_file.into_iter().collect();
        files.sort_by_key(|(_, (rank, _))| *rank);
        let files = files.into_iter().map(|(file, (_, mut symbols))| {
            symbols.sort_by_key(|symbol| symbol.line);
            MappedFile { file: graph.path(file).to_owned(), symbols }
        });
        let total = order.len().max(shown);
        let map = RepositoryMap { files: files.collect(), shown, total, tokens: 0 };
        RepositoryMap { tokens: baba_tokens::count(&map.to_string()), ..map }
    };
    let (mut best, mut too_many) = (first(0), entries.len() + 1);
    while best.shown + 1 < too_many {
        match first(best.shown.midpoint(too_many)) {
            map if map.tokens <= budget => best = map,
            map => too_many = map.shown,
        }
    }
    best
}

impl fmt::Display for RepositoryMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for MappedFile { file, symbols } in &self.files {
            writeln!(f, "{file}")?;
            for Mapped { line, depth, signature, .. } in symbols {
                writeln!(f, "{}{line} {signature}", " ".repeat(depth + 1))?;
            }
        }
        // With no room for one definition, there may be none for this.
        if (1..self.total).contains(&self.shown) {
            writeln!(f, "[{} of {} definitions]", self.shown, self.total)?;
        }
        Ok(())
    }
}
