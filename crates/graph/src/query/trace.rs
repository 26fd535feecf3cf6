//! `trace`: calls followed outwards from one definition, or from one to another.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Write};

use rayon::prelude::*;
use serde::Serialize;

use super::calls::{calls_by, calls_of, indirect_calls};
use super::{Definition, Extent, Page, Standing, Target, counted, family, is_fact, mark};
use crate::{Call, Confidence, Graph, SymbolId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Inbound,
    Outbound,
    Both,
}

#[derive(Debug, Clone, Copy)]
pub struct TraceOptions {
    pub direction: Direction,
    pub depth: usize,
    /// Follow guesses too.
    pub guesses: bool,
    pub page: Page,
}

#[derive(Debug, Serialize)]
pub struct Trace {
    pub target: Definition,
    /// Where a path was to end. Without `edges`, there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<Definition>,
    /// The nearest first.
    pub edges: Vec<Edge>,
    #[serde(flatten)]
    pub extent: Extent,
    /// Guessed calls that were met and not followed.
    pub guesses: usize,
}

/// The first call between two definitions.
#[derive(Debug, Clone, Serialize)]
pub struct Edge {
    pub direction: Direction,
    pub depth: usize,
    pub caller: Definition,
    pub callee: Definition,
    /// In the caller's file.
    pub line: u32,
    pub confidence: Confidence,
    /// It leads to a definition that was met before, as a cycle does.
    pub seen: bool,
}

#[derive(Clone, Copy)]
struct Step {
    direction: Direction,
    depth: usize,
    call: Call,
    seen: bool,
}

impl Step {
    /// The end that the walk came from, and the one that it reached.
    fn ends(&self) -> (SymbolId, SymbolId) {
        let Call { caller, callee, .. } = self.call;
        if self.direction == Direction::Inbound { (callee, caller) } else { (caller, callee) }
    }
}

struct Walk<'g, 's> {
    graph: &'g Graph<'s>,
    follows_guesses: bool,
    steps: Vec<Step>,
    guesses: usize,
}

impl Walk<'_, '_> {
    /// Both ends of each are a [`Target::id`].
    fn calls(&self, id: SymbolId, direction: Direction) -> Vec<Call> {
        let (graph, target) = (self.graph, Target::of(self.graph, id));
        if direction == Direction::Outbound {
            return calls_by(graph, &target).iter().map(|c| Call { caller: id, ..*c }).collect();
        }
        // A call of a base's method may run another override.
        let sure =
            if family::is_constructor(graph, id) { Confidence::Exact } else { Confidence::Likely };
        let direct = calls_of(graph, &target);
        let indirect = indirect_calls(graph, id, &direct).into_iter().flat_map(|(_, calls)| calls);
        let indirect = indirect.map(|call| Call { confidence: call.confidence.min(sure), ..call });
        let all = direct.into_iter().chain(indirect);
        let mut calls: Vec<_> = all
            .map(|call| Call { caller: Target::of(graph, call.caller).id, callee: id, ..call })
            .collect();
        calls.sort_by_cached_key(|call| Standing::of(graph, call.caller));
        calls
    }

    /// Breadth first, to the end of the level on which `goal` is met.
    fn spread(&mut self, start: SymbolId, direction: Direction, depth: usize, goal: &[SymbolId]) {
        let (mut level, mut met) = (vec![start], BTreeSet::from([start]));
        for depth in 1..=depth {
            let calls = level.par_iter().flat_map_iter(|id| self.calls(*id, direction));
            let mut calls: Vec<_> = calls.collect();
            calls.sort_by_key(|call| !is_fact(call.confidence));
            let mut pairs = BTreeSet::new();
            level.clear();
            for call in calls.into_iter().filter(|c| pairs.insert((c.caller, c.callee))) {
                if !is_fact(call.confidence) && !self.follows_guesses {
                    self.guesses += 1;
                    continue;
                }
                let step = Step { direction, depth, call, seen: false };
                let is_new = met.insert(step.ends().1);
                level.extend(is_new.then_some(step.ends().1));
                self.steps.push(Step { seen: !is_new, ..step });
            }
            if level.is_empty() || level.iter().any(|id| goal.contains(id)) {
                break;
            }
        }
    }

    fn finish(self, target: &Target, to: Option<&Target>, page: Page) -> Trace {
        let name = |id| Definition::of(self.graph, id);
        let edge = |Step { direction, depth, call, seen }| Edge {
            direction,
            depth,
            caller: name(call.caller),
            callee: name(call.callee),
            line: call.line,
            confidence: call.confidence,
            seen,
        };
        let (steps, extent) = page.cut(self.steps);
        Trace {
            target: name(target.id),
            to: to.map(|to| name(to.id)),
            edges: steps.into_iter().map(edge).collect(),
            extent,
            guesses: self.guesses,
        }
    }
}

pub fn trace(graph: &Graph<'_>, target: &Target, options: TraceOptions) -> Trace {
    let mut walk = Walk { graph, follows_guesses: options.guesses, steps: Vec::new(), guesses: 0 };
    for direction in [Direction::Inbound, Direction::Outbound] {
        if [direction, Direction::Both].contains(&options.direction) {
            walk.spread(Target::of(graph, target.id).id, direction, options.depth, &[]);
        }
    }
    walk.steps.sort_by_key(|step| step.depth);
    walk.finish(target, None, options.page)
}

/// A shortest chain of calls, of at most `options.depth`.
pub fn path_between(graph: &Graph<'_>, from: &Target, to: &Target, options: TraceOptions) -> Trace {
    let mut walk = Walk { graph, follows_guesses: options.guesses, steps: Vec::new(), guesses: 0 };
    let [first, last] = [from, to].map(|end| Target::of(graph, end.id).id);
    // Only the inbound walk passes through overrides, and only the outbound one into constructors.
    for (direction, start, goal) in
        [(Direction::Outbound, first, last), (Direction::Inbound, last, first)]
    {
        walk.guesses = 0;
        walk.spread(start, direction, options.depth, &[goal]);
        let mut ways = BTreeMap::new();
        for step in walk.steps.drain(..) {
            ways.entry(step.ends().1).or_insert(step);
        }
        let back = |step: &Step| ways.get(&step.ends().0).filter(|_| step.depth > 1).copied();
        walk.steps = std::iter::successors(ways.get(&goal).copied(), back).collect();
        if direction == Direction::Outbound {
            walk.steps.reverse();
        }
        if !walk.steps.is_empty() {
            walk.guesses = 0;
            break;
        }
    }
    for (depth, step) in (1..).zip(&mut walk.steps) {
        *step = Step { direction: Direction::Outbound, depth, seen: false, ..*step };
    }
    walk.finish(from, Some(to), options.page)
}

impl Trace {
    /// A flowchart. What is less than exact is dotted.
    pub fn mermaid(&self) -> String {
        let mut nodes = vec![&self.target];
        let mut arrows = String::new();
        let mut drawn = BTreeSet::new();
        for edge in &self.edges {
            let [caller, callee] = [&edge.caller, &edge.callee].map(|end| {
                nodes.iter().position(|node| *node == end).unwrap_or_else(|| {
                    nodes.push(end);
                    nodes.len() - 1
                })
            });
            let arrow = match edge.confidence {
                Confidence::Exact => "-->".to_owned(),
                other => format!("-. {} .->", other.name()),
            };
            if drawn.insert((caller, callee)) {
                let _ = writeln!(arrows, "  n{caller} {arrow} n{callee}");
            }
        }
        let escape = |c: char| match c {
            _ if c.is_alphanumeric() || " ._/-".contains(c) => c.to_string(),
            _ => format!("#{};", u32::from(c)),
        };
        let mut chart = "flowchart LR\n".to_owned();
        for (index, node) in nodes.iter().enumerate() {
            let label: String = node.name.chars().map(escape).collect();
            let _ = writeln!(chart, "  n{index}[\"{label}\"]");
        }
        let cut = self.extent.to_string();
        chart + &arrows + &if cut.is_empty() { cut } else { format!("  %% {cut}") }
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let calls = counted(self.extent.total, "call");
        match &self.to {
            Some(to) if self.extent.total == 0 => {
                writeln!(f, "no known chain of calls leads from {} to {to}", self.target)?;
            }
            Some(to) => writeln!(f, "{} reaches {to} in {calls}", self.target)?,
            None => writeln!(f, "{}: {calls}", self.target)?,
        }
        for (direction, title) in
            [(Direction::Inbound, "inbound"), (Direction::Outbound, "outbound")]
        {
            let mut edges = self.edges.iter().filter(|edge| edge.direction == direction).peekable();
            if edges.peek().is_some() && self.to.is_none() {
                writeln!(f, "{title}, by depth:")?;
            }
            for Edge { depth, caller, callee, line, confidence, seen, .. } in edges {
                let notes = format!("{}{}", mark(*confidence), if *seen { " (seen)" } else { "" });
                let (from, file) = (&caller.name, &caller.file);
                match direction == Direction::Outbound && self.to.is_none() {
                    true => writeln!(f, "  {depth} {from} -> {callee}{notes}")?,
                    false => {
                        writeln!(f, "  {depth} {from} ({file}:{line}) -> {}{notes}", callee.name)?
                    }
                }
            }
        }
        if self.guesses > 0 {
            writeln!(f, "[{} by name alone not followed]", counted(self.guesses, "guess"))?;
        }
        write!(f, "{}", self.extent)
    }
}
