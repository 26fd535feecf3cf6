//! Nodes and the edges between them.

use std::ops::RangeInclusive;

use super::Parser;
use crate::ast::{Edge, Expr, Kind, Logic, Match, Node, Operator};
use crate::{EdgeType, Error, Label, MAX_HOPS, Property, lexer};

fn add_condition(condition: Expr, to: &mut Vec<Expr>) {
    match condition.kind {
        Kind::Logic(Logic::And, all) => all.into_iter().for_each(|one| add_condition(one, to)),
        _ => to.push(condition),
    }
}

impl Parser<'_> {
    /// What follows `MATCH`, its `WHERE` included.
    pub(super) fn patterns(&mut self) -> Result<Match, Error> {
        let mut pattern = Match { at: self.at(), ..Match::default() };
        while pattern.nodes.is_empty() || self.eat(",") {
            self.chain(&mut pattern)?;
        }
        if self.eat("WHERE") {
            add_condition(self.expression()?, &mut pattern.conditions);
        }
        Ok(pattern)
    }

    /// Whether the bracket that opens here is a node with an edge, and no expression.
    pub(super) fn sees_chain(&self) -> bool {
        let close = (1..self.tokens.len() - self.next)
            .find(|ahead| self.sees(*ahead, ")") || self.sees(*ahead, "("));
        close.filter(|ahead| self.sees(0, "(") && self.sees(*ahead, ")")).is_some_and(|close| {
            let dash = close + 1 + usize::from(self.sees(close + 1, "<"));
            self.sees(dash, "-")
                && (self.sees(dash + 1, "[")
                    || self.sees(dash + 1, "-")
                        && (self.sees(dash + 2, "(") || self.sees(dash + 2, ">")))
        })
    }

    pub(super) fn chain(&mut self, pattern: &mut Match) -> Result<(), Error> {
        if self.peek(0).kind == lexer::Kind::Word && (self.sees(1, "=") || self.sees(1, "(")) {
            return Err(self.error("path variables and path functions are not supported; `baba graph trace A B` finds a path"));
        }
        self.node(pattern)?;
        while self.sees(0, "-") || self.sees(0, "<") {
            self.edge(pattern)?;
            self.node(pattern)?;
        }
        Ok(())
    }

    fn variable(&mut self) -> String {
        self.name().unwrap_or_else(|| format!(" {}", self.next))
    }

    pub(super) fn labels(&mut self) -> Result<Vec<Vec<Label>>, Error> {
        let mut groups = Vec::new();
        while self.eat(":") {
            let mut group = Vec::new();
            while group.is_empty() || self.eat("| :") || self.eat("|") {
                group.push(self.known("label", Label::named, Label::NAMES)?);
            }
            groups.push(group);
        }
        Ok(groups)
    }

    fn properties(&mut self, variable: &str, pattern: &mut Match) -> Result<(), Error> {
        if self.eat("{ }") || !self.eat("{") {
            return Ok(());
        }
        loop {
            let (at, key) = (self.at(), self.known("property", Property::named, Property::NAMES)?);
            self.expect(":")?;
            let holder = Box::new(Expr { at, kind: Kind::Variable(variable.to_owned()) });
            let sides = [Expr { at, kind: Kind::Property(holder, key) }, self.expression()?];
            pattern.conditions.push(Expr { at, kind: Kind::Binary(Operator::Equal, sides.into()) });
            if !self.eat(",") {
                return self.expect("}");
            }
        }
    }

    fn node(&mut self, pattern: &mut Match) -> Result<(), Error> {
        self.count_part()?;
        self.expect("(")?;
        let node = Node { at: self.at(), variable: self.variable(), labels: self.labels()? };
        self.properties(&node.variable, pattern)?;
        pattern.nodes.push(node);
        self.expect(")")
    }

    fn edge(&mut self, pattern: &mut Match) -> Result<(), Error> {
        let (at, points_left) = (self.at(), self.eat("<"));
        self.expect("-")?;
        let (mut variable, mut types, mut hops) = (format!(" {}", self.next - 1), Vec::new(), None);
        if self.eat("[") {
            variable = self.variable();
            while if types.is_empty() { self.eat(":") } else { self.eat("| :") || self.eat("|") } {
                types.push(self.known("edge type", EdgeType::named, EdgeType::NAMES)?);
            }
            hops = self.eat("*").then(|| self.hops()).transpose()?;
            if hops.is_some() && (!variable.starts_with(' ') || self.sees(0, "{")) {
                return Err(Error::new(
                    at,
                    "a name or properties on a range of hops are not supported",
                ));
            }
            self.properties(&variable, pattern)?;
            self.expect("]")?;
        }
        self.expect("-")?;
        let is_directed = points_left != self.eat(">");
        if types.is_empty() {
            types = EdgeType::ALL.to_vec();
        }
        types.sort();
        types.dedup();
        let (left, right) = (pattern.nodes.len() - 1, pattern.nodes.len());
        let (from, to) = if points_left { (right, left) } else { (left, right) };
        pattern.edges.push(Edge { at, variable, from, to, is_directed, types, hops });
        Ok(())
    }

    fn hops(&mut self) -> Result<RangeInclusive<usize>, Error> {
        let at = self.at();
        let bound = |parser: &mut Self| {
            (parser.peek(0).kind == lexer::Kind::Number).then(|| parser.whole_number()).transpose()
        };
        let least = bound(self)?;
        let most = if self.eat("..") { bound(self)? } else { least };
        if least.max(most) > Some(MAX_HOPS) {
            return Err(Error::new(
                at,
                format!(
                    "a range may name {MAX_HOPS} hops at most; leave its end open for any number"
                ),
            ));
        }
        let hops = least.unwrap_or(1)..=most.unwrap_or(usize::MAX);
        if hops.is_empty() {
            Err(Error::new(at, "this range ends before it starts"))
        } else {
            Ok(hops)
        }
    }
}
