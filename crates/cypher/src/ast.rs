//! A parsed query. Each `at` is a byte offset in its text.

use crate::{Aggregate, EdgeType, Function, Label, Property};

#[derive(Debug)]
pub struct Query {
    /// Joined by `UNION`. Each ends in the stage of its `RETURN`.
    pub branches: Vec<Vec<Stage>>,
    pub keeps_duplicates: bool,
}

/// Clauses that make rows, and the `WITH` or `RETURN` that takes them.
#[derive(Debug)]
pub struct Stage {
    pub at: usize,
    pub sources: Vec<Source>,
    pub is_distinct: bool,
    /// Whether it has a `*`, which checking adds to `columns`.
    pub keeps_all: bool,
    pub columns: Vec<(String, Expr)>,
    /// With whether it descends.
    pub order: Vec<(Expr, bool)>,
    pub skip: usize,
    pub limit: Option<usize>,
    pub filter: Option<Expr>,
}

#[derive(Debug)]
pub enum Source {
    Match { pattern: Match, is_optional: bool },
    Unwind { list: Expr, variable: String },
}

/// Nodes and edges with no name in the text get one that starts with a space.
#[derive(Debug, Default)]
pub struct Match {
    pub at: usize,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// All must hold: the `{key: value}` of each part, and what `WHERE` joins by `AND`.
    pub conditions: Vec<Expr>,
}

#[derive(Debug)]
pub struct Node {
    pub at: usize,
    pub variable: String,
    /// It must have one of each group.
    pub labels: Vec<Vec<Label>>,
}

#[derive(Debug)]
pub struct Edge {
    pub at: usize,
    pub variable: String,
    /// Places in [`Match::nodes`].
    pub from: usize,
    pub to: usize,
    pub is_directed: bool,
    pub types: Vec<EdgeType>,
    pub hops: Option<std::ops::RangeInclusive<usize>>,
}

#[derive(Debug)]
pub struct Expr {
    pub at: usize,
    pub kind: Kind,
}

#[derive(Debug)]
pub enum Kind {
    Null,
    Bool(bool),
    Integer(i64),
    Float(f64),
    Text(String),
    List(Vec<Expr>),
    Variable(String),
    Property(Box<Expr>, Property),
    HasLabels(Box<Expr>, Vec<Vec<Label>>),
    IsNull(Box<Expr>),
    Not(Box<Expr>),
    Logic(Logic, Vec<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    Call(Function, Vec<Expr>),
    /// `count(*)` counts a constant.
    Aggregate {
        function: Aggregate,
        is_distinct: bool,
        of: Box<Expr>,
    },
    Case {
        subject: Option<Box<Expr>>,
        arms: Vec<[Expr; 2]>,
        otherwise: Option<Box<Expr>>,
    },
    Exists(Box<Match>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Logic {
    Or,
    Xor,
    And,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    Contains,
    StartsWith,
    EndsWith,
    Matches,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Index,
}

impl Match {
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        let nodes = self.nodes.iter().map(|node| node.variable.as_str());
        nodes.chain(self.edges.iter().map(|edge| edge.variable.as_str()))
    }
}

impl Expr {
    pub fn children(&self) -> Vec<&Self> {
        match &self.kind {
            Kind::Null
            | Kind::Bool(_)
            | Kind::Integer(_)
            | Kind::Float(_)
            | Kind::Text(_)
            | Kind::Variable(_) => Vec::new(),
            Kind::List(all) | Kind::Logic(_, all) | Kind::Call(_, all) => all.iter().collect(),
            Kind::Property(of, _)
            | Kind::HasLabels(of, _)
            | Kind::IsNull(of)
            | Kind::Not(of)
            | Kind::Aggregate { of, .. } => vec![of],
            Kind::Binary(_, sides) => sides.iter().collect(),
            Kind::Case { subject, arms, otherwise } => {
                let ends = subject.iter().chain(otherwise).map(|end| &**end);
                ends.chain(arms.iter().flatten()).collect()
            }
            Kind::Exists(pattern) => pattern.conditions.iter().collect(),
        }
    }

    /// Every one that it names, those of patterns in it too.
    pub fn variables(&self) -> Vec<&str> {
        let own = match &self.kind {
            Kind::Variable(name) => vec![name.as_str()],
            Kind::Exists(pattern) => pattern.variables().collect(),
            _ => Vec::new(),
        };
        own.into_iter().chain(self.children().into_iter().flat_map(Self::variables)).collect()
    }

    /// The outermost ones.
    pub fn aggregates(&self) -> Vec<&Self> {
        match self.kind {
            Kind::Aggregate { .. } => vec![self],
            _ => self.children().into_iter().flat_map(Self::aggregates).collect(),
        }
    }
}
