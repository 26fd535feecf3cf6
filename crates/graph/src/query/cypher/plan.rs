//! The order in which a pattern is matched: from its most selective node, testing each condition
//! as soon as its variables are bound.

use baba_cypher::ast::{Edge, Expr, Kind, Match, Node, Operator};
use baba_cypher::{EdgeType, Label, Property};

pub(super) enum Step<'q> {
    /// Binds a node, or tests one that is bound.
    Start {
        node: &'q Node,
        seek: Option<Seek<'q>>,
        may_be_route: bool,
    },
    Follow {
        edge: &'q Edge,
        from: &'q Node,
        to: &'q Node,
        is_forward: bool,
    },
    Test(&'q Expr),
}

/// An indexed property, and its value or a list of them.
#[derive(Clone, Copy)]
pub(super) struct Seek<'q> {
    pub property: Property,
    pub value: &'q Expr,
}

struct Planner<'q> {
    pattern: &'q Match,
    unbound: Vec<&'q str>,
}

impl<'q> Planner<'q> {
    fn is_ready(&self, value: &Expr) -> bool {
        !value.variables().iter().any(|name| self.unbound.contains(name))
    }

    fn seek(&self, node: &Node) -> Option<Seek<'q>> {
        let indexed = [Property::Name, Property::QualifiedName, Property::File, Property::FilePath];
        let seek = |key: &Expr, value: &'q Expr| match &key.kind {
            Kind::Property(of, property) if indexed.contains(property) && self.is_ready(value) => {
                let is_own = matches!(&of.kind, Kind::Variable(name) if *name == node.variable);
                is_own.then_some(Seek { property: *property, value })
            }
            _ => None,
        };
        let seeks = self.pattern.conditions.iter().filter_map(|condition| match &condition.kind {
            Kind::Binary(Operator::Equal, sides) => {
                seek(&sides[0], &sides[1]).or(seek(&sides[1], &sides[0]))
            }
            Kind::Binary(Operator::In, sides) => seek(&sides[0], &sides[1]),
            _ => None,
        });
        seeks.min_by_key(|seek| seek.property)
    }

    /// The lower, the fewer nodes it is likely to match.
    fn breadth(&self, node: &Node) -> u8 {
        let is_own = |condition: &Expr| {
            let names = condition.variables();
            !names.is_empty() && names.iter().all(|name| *name == node.variable)
        };
        match self.seek(node) {
            _ if !self.unbound.contains(&node.variable.as_str()) => 0,
            Some(Seek { property: Property::Name | Property::QualifiedName, .. }) => 1,
            Some(_) => 2,
            None if node.labels.iter().any(|group| group == &[Label::Route]) => 3,
            None if self.pattern.conditions.iter().any(is_own) => 4,
            None => 5 + u8::from(node.labels.is_empty()),
        }
    }

    /// Mapping the routes is dear, so it is avoided where none could match.
    fn may_be_route(&self, place: usize) -> bool {
        let mut edges =
            self.pattern.edges.iter().filter(|edge| edge.from == place || edge.to == place);
        self.pattern.nodes[place].labels.iter().all(|group| group.contains(&Label::Route))
            && edges.all(|edge| {
                edge.types.contains(&EdgeType::Handles)
                    || edge.hops.as_ref().is_some_and(|hops| hops.contains(&0))
            })
    }
}

pub(super) fn plan<'q>(pattern: &'q Match, is_bound: impl Fn(&str) -> bool) -> Vec<Step<'q>> {
    let unbound = pattern.variables().filter(|name| !is_bound(name)).collect();
    let mut planner = Planner { pattern, unbound };
    let mut conditions: Vec<_> = pattern.conditions.iter().collect();
    let mut edges: Vec<_> = pattern.edges.iter().collect();
    let mut waiting: Vec<_> = (0..pattern.nodes.len()).collect();
    let mut steps = Vec::new();
    loop {
        let mut ready: Vec<_> = conditions.extract_if(.., |test| planner.is_ready(test)).collect();
        // A pattern in a condition resolves calls, which the cheap tests may spare.
        ready.sort_by_key(|test| test.variables().len());
        steps.extend(ready.into_iter().map(Step::Test));
        let is_open = |edge: &&Edge| !waiting.contains(&edge.from) || !waiting.contains(&edge.to);
        let place = if let Some(next) = edges.iter().position(is_open) {
            let edge = edges.remove(next);
            let is_forward = !waiting.contains(&edge.from);
            let (from, to) = if is_forward { (edge.from, edge.to) } else { (edge.to, edge.from) };
            steps.push(Step::Follow {
                edge,
                from: &pattern.nodes[from],
                to: &pattern.nodes[to],
                is_forward,
            });
            planner.unbound.retain(|name| *name != edge.variable);
            to
        } else if let Some(&place) =
            waiting.iter().min_by_key(|at| planner.breadth(&pattern.nodes[**at]))
        {
            let node = &pattern.nodes[place];
            steps.push(Step::Start {
                node,
                seek: planner.seek(node),
                may_be_route: planner.may_be_route(place),
            });
            place
        } else {
            return steps;
        };
        waiting.retain(|other| *other != place);
        planner.unbound.retain(|name| *name != pattern.nodes[place].variable);
    }
}
