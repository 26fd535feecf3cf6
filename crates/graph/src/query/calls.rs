//! `callers` and `callees`: a row for each call site.

use std::cmp::Reverse;
use std::fmt;

use serde::Serialize;

use super::{Definition, Extent, Page, Standing, Target, counted, family, is_fact, mark};
use crate::{Call, Confidence, Graph, SymbolId};

#[derive(Debug, Clone, Copy)]
pub struct CallOptions {
    /// List the calls that only the name ties to it.
    pub guesses: bool,
    pub page: Page,
}

#[derive(Debug, Serialize)]
pub struct Callers {
    pub target: Definition,
    pub callers: Vec<Caller>,
    #[serde(flatten)]
    pub extent: Extent,
    /// How many there are, listed or not.
    pub guesses: usize,
    /// Calls of what it overrides, or of the class that it constructs.
    pub indirect: Vec<Indirect>,
    #[serde(skip)]
    lists_guesses: bool,
}

#[derive(Debug, Serialize)]
pub struct Caller {
    /// The definition that makes the call.
    pub name: String,
    pub file: String,
    pub line: u32,
    pub confidence: Confidence,
}

#[derive(Debug, Serialize)]
pub struct Indirect {
    pub through: Definition,
    pub calls: Vec<Caller>,
    #[serde(flatten)]
    pub extent: Extent,
}

#[derive(Debug, Serialize)]
pub struct Callees {
    pub target: Definition,
    pub callees: Vec<Callee>,
    #[serde(flatten)]
    pub extent: Extent,
    pub guesses: usize,
    #[serde(skip)]
    lists_guesses: bool,
}

#[derive(Debug, Serialize)]
pub struct Callee {
    #[serde(flatten)]
    pub definition: Definition,
    /// In the caller's file.
    pub call_line: u32,
    pub confidence: Confidence,
}

/// Each site once, at its best confidence.
pub(super) fn calls_of(graph: &Graph<'_>, target: &Target) -> Vec<Call> {
    let name = &graph.symbol(target.id).name;
    let constructors = family::constructors(graph, target.id);
    let namesakes = constructors.iter().filter(|id| graph.symbol(**id).name == *name);
    let all = target.members.iter().chain(namesakes).flat_map(|id| graph.callers(*id));
    let mut calls: Vec<_> = all.collect();
    calls.sort_by_key(|call| (call.file, call.line, call.site, Reverse(call.confidence)));
    calls.dedup_by_key(|call| (call.file, call.site));
    calls
}

/// A class makes the calls of its constructors. Each callee is a [`Target::id`].
pub(super) fn calls_by(graph: &Graph<'_>, target: &Target) -> Vec<Call> {
    let constructors = family::constructors(graph, target.id);
    let all = target.members.iter().chain(&constructors).flat_map(|id| graph.callees(*id));
    let mut calls: Vec<_> =
        all.map(|call| Call { callee: Target::of(graph, call.callee).id, ..call }).collect();
    calls.sort_by_key(|c| (c.file, c.line, c.site, c.callee, Reverse(c.confidence)));
    calls.dedup_by_key(|call| (call.file, call.site, call.callee));
    calls
}

/// The calls that may run a definition without naming it, by what they do name.
pub(super) fn indirect_calls(graph: &Graph<'_>, id: SymbolId) -> Vec<(SymbolId, Vec<Call>)> {
    let mut entrances: Vec<_> =
        family::entrances(graph, id).into_iter().map(|id| Target::of(graph, id)).collect();
    entrances.dedup();
    let calls = |entrance: Target| {
        let mut calls = calls_of(graph, &entrance);
        calls.retain(|call| {
            is_fact(call.confidence) && call.callee != id && !family::is_super_call(graph, call)
        });
        (entrance.id, calls)
    };
    entrances.into_iter().map(calls).filter(|(_, calls)| !calls.is_empty()).collect()
}

/// Facts first. Returns how many guesses there were.
fn sift(calls: &mut Vec<Call>, keeps_guesses: bool) -> usize {
    calls.sort_by_key(|call| !is_fact(call.confidence));
    let facts = calls.partition_point(|call| is_fact(call.confidence));
    let guesses = calls.len() - facts;
    if !keeps_guesses {
        calls.truncate(facts);
    }
    guesses
}

pub fn callers(graph: &Graph<'_>, target: &Target, options: CallOptions) -> Callers {
    let product_first = |mut calls: Vec<Call>| {
        calls.sort_by_cached_key(|call| Standing::of(graph, call.caller));
        calls
    };
    let rows = |calls: Vec<Call>| {
        let (calls, extent) = options.page.cut(calls);
        let row = |call: Call| Caller {
            name: graph.qualified_name(call.caller),
            file: graph.path(call.file).to_owned(),
            line: call.line,
            confidence: call.confidence,
        };
        (calls.into_iter().map(row).collect(), extent)
    };
    let mut calls = product_first(calls_of(graph, target));
    let guesses = sift(&mut calls, options.guesses);
    let (callers, extent) = rows(calls);
    let indirect = indirect_calls(graph, target.id).into_iter().map(|(through, calls)| {
        let (calls, extent) = rows(product_first(calls));
        Indirect { through: Definition::of(graph, through), calls, extent }
    });
    Callers {
        target: Definition::of(graph, target.id),
        callers,
        extent,
        guesses,
        indirect: indirect.collect(),
        lists_guesses: options.guesses,
    }
}

pub fn callees(graph: &Graph<'_>, target: &Target, options: CallOptions) -> Callees {
    let mut calls = calls_by(graph, target);
    let guesses = sift(&mut calls, options.guesses);
    let (calls, extent) = options.page.cut(calls);
    let row = |call: Call| Callee {
        definition: Definition::of(graph, call.callee),
        call_line: call.line,
        confidence: call.confidence,
    };
    Callees {
        target: Definition::of(graph, target.id),
        callees: calls.into_iter().map(row).collect(),
        extent,
        guesses,
        lists_guesses: options.guesses,
    }
}

fn tally(total: usize, guesses: usize, lists_guesses: bool) -> String {
    let facts = counted(if lists_guesses { total - guesses } else { total }, "call");
    match (guesses, lists_guesses) {
        (0, _) => facts,
        (_, true) => format!("{facts}, and {} by name alone", counted(guesses, "guess")),
        (_, false) => {
            format!("{facts}, and {} by name alone, not listed", counted(guesses, "guess"))
        }
    }
}

fn write_callers(f: &mut fmt::Formatter<'_>, callers: &[Caller], extent: Extent) -> fmt::Result {
    for Caller { name, file, line, confidence } in callers {
        let name = if name == file { "(top level)" } else { name };
        writeln!(f, "  {file}:{line}  {name}{}", mark(*confidence))?;
    }
    write!(f, "{extent}")
}

impl fmt::Display for Callers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tally = tally(self.extent.total, self.guesses, self.lists_guesses);
        writeln!(f, "{}: {tally}", self.target)?;
        write_callers(f, &self.callers, self.extent)?;
        for Indirect { through, calls, extent } in &self.indirect {
            writeln!(f, "{} may reach it through {through}", counted(extent.total, "call"))?;
            write_callers(f, calls, *extent)?;
        }
        Ok(())
    }
}

impl fmt::Display for Callees {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tally = tally(self.extent.total, self.guesses, self.lists_guesses);
        writeln!(f, "{} makes, within this repository, {tally}", self.target)?;
        for Callee { definition, call_line, confidence } in &self.callees {
            writeln!(f, "  {call_line}: {definition}{}", mark(*confidence))?;
        }
        write!(f, "{}", self.extent)
    }
}
