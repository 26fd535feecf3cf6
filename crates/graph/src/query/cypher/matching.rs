//! Rows from `MATCH` and `UNWIND`, handed on one at a time so that a `LIMIT` ends the work.

use std::collections::BTreeSet;
use std::ops::{ControlFlow, RangeInclusive};
use std::rc::Rc;

use baba_cypher::ast::{self, Match, Source};
use baba_cypher::{Error, Property};

use super::Run;
use super::plan::{Seek, Step, plan};
use super::value::{Edge, Node, Value};

/// Variables and their values. A later one hides an earlier one.
pub(super) type Row<'q> = Vec<(&'q str, Value)>;
/// Breaks when no more rows are wanted.
pub(super) type Flow = Result<ControlFlow<()>, Error>;
type Sink<'s, 'q> = &'s mut dyn FnMut(&mut Row<'q>) -> Flow;

pub(super) const MORE: Flow = Ok(ControlFlow::Continue(()));
pub(super) const ENOUGH: Flow = Ok(ControlFlow::Break(()));

pub(super) fn get<'r>(row: &'r Row<'_>, name: &str) -> Option<&'r Value> {
    row.iter().rev().find(|(own, _)| *own == name).map(|(_, value)| value)
}

pub(super) fn each<T>(
    items: impl IntoIterator<Item = T>,
    mut visit: impl FnMut(T) -> Flow,
) -> Flow {
    for item in items {
        if visit(item)?.is_break() {
            return ENOUGH;
        }
    }
    MORE
}

fn with<'q>(
    row: &mut Row<'q>,
    bindings: impl IntoIterator<Item = (&'q str, Value)>,
    then: impl FnOnce(&mut Row<'q>) -> Flow,
) -> Flow {
    let length = row.len();
    row.extend(bindings);
    let flow = then(row);
    row.truncate(length);
    flow
}

impl<'q> Run<'q> {
    pub(super) fn rows(
        &self,
        sources: &'q [Source],
        row: &mut Row<'q>,
        sink: Sink<'_, 'q>,
    ) -> Flow {
        let Some((source, rest)) = sources.split_first() else { return sink(row) };
        match source {
            Source::Unwind { list, variable } => {
                let items = match self.evaluate(list, row)? {
                    Value::List(items) => items,
                    Value::Null => Rc::from([]),
                    other => Rc::from([other]),
                };
                each(items.iter(), |item| {
                    self.tick(list.at)?;
                    with(row, [(variable.as_str(), item.clone())], |row| self.rows(rest, row, sink))
                })
            }
            Source::Match { pattern, is_optional } => {
                let mut has_matched = false;
                let flow = self.matches(pattern, row, &mut |row| {
                    has_matched = true;
                    self.rows(rest, row, sink)
                })?;
                if has_matched || !is_optional {
                    return Ok(flow);
                }
                let missing = pattern.variables().filter(|name| get(row, name).is_none());
                let nulls: Vec<_> = missing.map(|name| (name, Value::Null)).collect();
                with(row, nulls, |row| self.rows(rest, row, sink))
            }
        }
    }

    pub(super) fn matches(
        &self,
        pattern: &'q Match,
        row: &mut Row<'q>,
        sink: Sink<'_, 'q>,
    ) -> Flow {
        let make = || plan(pattern, |name| get(row, name).is_some()).into();
        let steps = self.plans.borrow_mut().entry(pattern.at).or_insert_with(make).clone();
        self.advance(&steps, row.len(), row, sink)
    }

    /// The pattern's own bindings start at `base` in the row.
    fn advance(
        &self,
        mut steps: &[Step<'q>],
        base: usize,
        row: &mut Row<'q>,
        sink: Sink<'_, 'q>,
    ) -> Flow {
        while let [Step::Test(condition), rest @ ..] = steps {
            if self.truth(condition, row)? != Some(true) {
                return MORE;
            }
            steps = rest;
        }
        let mut enter =
            |row: &mut Row<'q>, pattern: &'q ast::Node, node, edge: Option<(&'q str, Value)>| {
                self.tick(pattern.at)?;
                let is_free =
                    get(row, &pattern.variable).is_none_or(|bound| *bound == Value::Node(node));
                if !is_free || !self.view.has_labels(node, &pattern.labels) {
                    return MORE;
                }
                let bindings =
                    edge.into_iter().chain([(pattern.variable.as_str(), Value::Node(node))]);
                with(row, bindings, |row| self.advance(&steps[1..], base, row, sink))
            };
        match steps.first() {
            Some(&Step::Start { node: pattern, seek, may_be_route }) => {
                let nodes = self.candidates(pattern, seek, may_be_route, row)?;
                each(nodes.iter(), |node| enter(row, pattern, *node, None))
            }
            Some(&Step::Follow { edge: pattern, from, to, is_forward }) => {
                let Some(&Value::Node(start)) = get(row, &from.variable) else { return MORE };
                if let Some(hops) = &pattern.hops {
                    return each(self.within(start, pattern, is_forward, hops)?, |end| {
                        enter(row, to, end, None)
                    });
                }
                each(self.neighbours(start, pattern, is_forward), |(edge, end)| {
                    let edge = Value::Edge(edge);
                    // One pattern never uses an edge twice.
                    if row[base..].iter().any(|(_, used)| *used == edge) {
                        return MORE;
                    }
                    enter(row, to, end, Some((&pattern.variable, edge)))
                })
            }
            _ => sink(row),
        }
    }

    fn candidates(
        &self,
        pattern: &ast::Node,
        seek: Option<Seek<'q>>,
        may_be_route: bool,
        row: &mut Row<'q>,
    ) -> Result<Rc<[Node]>, Error> {
        match get(row, &pattern.variable) {
            Some(Value::Node(node)) => return Ok(Rc::from([*node])),
            Some(Value::Null) => return Ok(Rc::from([])),
            Some(other) => {
                return Err(Error::new(
                    pattern.at,
                    format!("`{}` is {}, not a node", pattern.variable, other.class().1),
                ));
            }
            None => {}
        }
        let routes = || may_be_route.then(|| self.view.routes()).into_iter().flatten();
        let Some(Seek { property, value }) = seek else {
            let all = || {
                let all = self.view.symbols().into_iter().chain(routes());
                all.filter(|node| self.view.has_labels(*node, &pattern.labels)).collect()
            };
            return Ok(self.scans.borrow_mut().entry(pattern.at).or_insert_with(all).clone());
        };
        let values = match self.evaluate(value, row)? {
            Value::List(items) => items,
            other => Rc::from([other]),
        };
        let mut nodes = BTreeSet::new();
        for item in values.iter() {
            self.tick(value.at)?;
            if let Value::Text(text) = item {
                nodes.extend(self.view.seek(property, text));
                if text.contains(' ') || matches!(property, Property::File | Property::FilePath) {
                    nodes.extend(routes());
                }
            }
        }
        Ok(nodes.into_iter().collect())
    }

    fn neighbours(&self, node: Node, pattern: &ast::Edge, is_forward: bool) -> Vec<(Edge, Node)> {
        let mut found = Vec::new();
        for is_outbound in
            [true, false].into_iter().filter(|way| !pattern.is_directed || *way == is_forward)
        {
            let edges =
                pattern.types.iter().flat_map(|kind| self.view.edges(node, *kind, is_outbound));
            // Looking both ways, a loop would be seen twice.
            let edges =
                edges.filter(|edge| pattern.is_directed || is_outbound || edge.from != edge.to);
            found.extend(edges.map(|edge| (edge, if is_outbound { edge.to } else { edge.from })));
        }
        found
    }

    /// Each node that so many hops lead to, once however many paths do.
    fn within(
        &self,
        start: Node,
        pattern: &ast::Edge,
        is_forward: bool,
        hops: &RangeInclusive<usize>,
    ) -> Result<BTreeSet<Node>, Error> {
        let (mut level, mut found) = (BTreeSet::from([start]), BTreeSet::new());
        for depth in 0..=*hops.end() {
            if hops.contains(&depth) {
                level.retain(|node| found.insert(*node));
            }
            if level.is_empty() || depth == *hops.end() {
                break;
            }
            for node in std::mem::take(&mut level) {
                self.tick(pattern.at)?;
                let ends =
                    self.neighbours(node, pattern, is_forward).into_iter().map(|(_, end)| end);
                // Without a direction, any edge would lead straight back.
                level.extend(ends.filter(|end| pattern.is_directed || *end != start));
            }
        }
        Ok(found)
    }
}
