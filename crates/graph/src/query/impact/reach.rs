//! Everything that depends on some definitions, the nearest first.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::Relation;
use super::values::{Values, importers};
use crate::query::{Target, family, is_fact};
use crate::resolve::Questions;
use crate::{Graph, Kind, SymbolId};

#[derive(Debug, Clone, Copy)]
pub(super) struct Reason {
    pub depth: usize,
    /// `None` for where it starts.
    pub on: Option<(Relation, SymbolId)>,
    /// Whether its own text changed or broke, or it stores an affected function.
    pub is_edited: bool,
}

pub(super) struct Reach<'g, 's> {
    graph: &'g Graph<'s>,
    pub found: BTreeMap<SymbolId, Reason>,
    /// Guessed calls that were met and not followed.
    pub guesses: usize,
    values: Values,
    asked: Questions,
}

impl<'g, 's> Reach<'g, 's> {
    pub fn new(graph: &'g Graph<'s>) -> Self {
        Self {
            graph,
            found: BTreeMap::new(),
            guesses: 0,
            values: Values::default(),
            asked: Questions::default(),
        }
    }

    /// `starts` are in order of depth.
    pub fn spread(&mut self, starts: Vec<(SymbolId, Reason)>) {
        let mut level = starts;
        loop {
            level.retain(|(id, reason)| {
                let is_new = !self.found.contains_key(id);
                let known = self.found.entry(*id).or_insert(*reason);
                // A file that was met as an importer has not yet spread to what is in it.
                let goes_further = reason.is_edited && !known.is_edited;
                known.is_edited |= reason.is_edited;
                is_new || goes_further
            });
            if level.is_empty() {
                return;
            }
            self.prepare(&level);
            let steps: Vec<_> =
                level.par_iter().map(|(id, reason)| self.dependents(*id, *reason)).collect();
            self.guesses += steps.iter().map(|(_, guesses)| guesses).sum::<usize>();
            level = steps.into_iter().flat_map(|(next, _)| next).collect();
        }
    }

    /// Outside the parallel part, where each thread would work out the same tables.
    fn prepare(&mut self, level: &[(SymbolId, Reason)]) {
        let graph = self.graph;
        level.iter().for_each(|(id, _)| self.asked.count(graph, *id));
        let is_function =
            |id: &SymbolId| graph.symbol(*id).kind.is_function() && !graph.symbol(*id).is_test;
        let homes: BTreeSet<_> =
            level.iter().map(|(id, _)| *id).filter(is_function).map(|id| id.file).collect();
        if !homes.is_empty() || level.iter().any(|(id, _)| id.index == 0) {
            graph.all_imports();
            self.values.prepare(graph, homes);
        }
    }

    /// Also how many guessed callers it has.
    fn dependents(&self, id: SymbolId, reason: Reason) -> (Vec<(SymbolId, Reason)>, usize) {
        let (graph, symbol) = (self.graph, self.graph.symbol(id));
        let (mut found, mut guesses) = (Vec::new(), 0);
        if symbol.is_test {
            return (Vec::new(), 0);
        }
        if id.index == 0 {
            found.extend(importers(graph, id.file).map(|file| (Relation::Imports, file.module())));
        } else {
            let own = Target::of(graph, id).members.into_iter().flat_map(|id| graph.callers(id));
            let others = family::entrances(graph, id).into_iter().flat_map(|id| graph.callers(id));
            let others = others.filter(|call| !family::is_super_call(graph, call));
            let own = own.map(|call| (Relation::Calls, call));
            for (relation, call) in own.chain(others.map(|call| (Relation::MayCall, call))) {
                match is_fact(call.confidence) {
                    true => found.push((relation, call.caller)),
                    false => guesses += 1,
                }
            }
        }
        if symbol.kind.is_function() {
            let holders = self.values.holders(graph, id).into_iter();
            found.extend(holders.map(|holder| (Relation::LikelyUses, holder)));
        }
        if symbol.kind.is_type() {
            let subtypes = graph.subtypes(id).into_iter().filter(|link| is_fact(link.confidence));
            found.extend(subtypes.map(|link| (Relation::Extends, link.to)));
        }
        // A constant or a field may be read by anything beside it.
        let is_scope = symbol.kind.is_type() || symbol.kind == Kind::Module;
        if is_scope && reason.is_edited {
            let inside = graph.subtree(id).skip(1);
            found.extend(
                inside.chain(family::members(graph, id)).map(|inner| (Relation::IsIn, inner)),
            );
        }
        // A closure is as often handed on as called.
        let outer =
            graph.ancestry(id).nth(1).filter(|outer| graph.symbol(*outer).kind.is_function());
        found.extend(outer.map(|outer| (Relation::Holds, outer)));
        let step = |(relation, dependent)| {
            // A table of functions outside any function may be read by anything beside it.
            let is_edited =
                relation == Relation::LikelyUses && !graph.symbol(dependent).kind.is_function();
            (dependent, Reason { depth: reason.depth + 1, on: Some((relation, id)), is_edited })
        };
        (found.into_iter().map(step).collect(), guesses)
    }
}
