//! What an expression can be.

use std::cmp::Ordering;
use std::rc::Rc;

use baba_cypher::EdgeType;

use crate::{Confidence, SymbolId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Node {
    /// A file is its first symbol.
    Symbol(SymbolId),
    /// Its place in [`crate::Graph::routes`].
    Route(usize),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Edge {
    pub kind: EdgeType,
    pub from: Node,
    pub to: Node,
    /// A call's line, and its place among the file's calls.
    pub site: Option<(u32, u32)>,
    pub confidence: Confidence,
}

#[derive(Debug, Clone)]
pub(super) enum Value {
    Node(Node),
    Edge(Edge),
    /// The properties of a node or an edge.
    Map(Rc<Value>),
    List(Rc<[Value]>),
    Text(Rc<str>),
    Bool(bool),
    Integer(i64),
    Float(f64),
    Null,
}

impl Value {
    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Integer(number) => Some(*number as f64),
            Self::Float(number) => Some(*number),
            _ => None,
        }
    }

    /// Its type's place in `ORDER BY`, and how an error calls it.
    pub fn class(&self) -> (u8, &'static str) {
        match self {
            Self::Map(_) => (0, "a map"),
            Self::Node(_) => (1, "a node"),
            Self::Edge(_) => (2, "an edge"),
            Self::List(_) => (3, "a list"),
            Self::Text(_) => (4, "a string"),
            Self::Bool(_) => (5, "a boolean"),
            Self::Integer(_) | Self::Float(_) => (6, "a number"),
            Self::Null => (7, "null"),
        }
    }

    /// About the bytes that it takes, as if nothing were shared.
    pub fn weight(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::List(items) => items.iter().map(Self::weight).sum(),
                Self::Text(text) => text.len(),
                // What its properties take when they are shown.
                Self::Map(_) => 1000,
                _ => 0,
            }
    }

    /// Of lists in lists.
    pub fn depth(&self) -> usize {
        match self {
            Self::List(items) => 1 + items.iter().map(Self::depth).max().unwrap_or(0),
            _ => 0,
        }
    }
}

/// Total, for sorting and grouping: here null equals null.
impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        // Past 2^53 floats are coarser than integers, so the integer part settles a tie.
        let exact = |value: &Self| match value {
            Self::Integer(number) => i128::from(*number),
            _ => value.number().unwrap_or_default() as i128,
        };
        match (self, other) {
            (Self::Node(a), Self::Node(b)) => a.cmp(b),
            (Self::Edge(a), Self::Edge(b)) => a.cmp(b),
            (Self::Map(a), Self::Map(b)) => a.cmp(b),
            (Self::List(a), Self::List(b)) => a.cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            _ => match (self.number(), other.number()) {
                (Some(a), Some(b)) => {
                    (a + 0.0).total_cmp(&(b + 0.0)).then(exact(self).cmp(&exact(other)))
                }
                _ => self.class().cmp(&other.class()),
            },
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value {}
