//! A query's result, and the schema.

use std::collections::BTreeMap;
use std::fmt;

use baba_cypher::{Aggregate, EdgeType, Function, Label, Property};
use serde::Serialize;

use super::value::{Node, Value};
use super::view::View;
use crate::Confidence;
use crate::query::{Extent, mark};

/// The text form shows no more of one list.
const MAX_SHOWN_ITEMS: usize = 50;

#[derive(Debug, Serialize)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    #[serde(flatten)]
    pub extent: Extent,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Cell {
    Null,
    Bool(bool),
    Integer(i64),
    Float(f64),
    Text(String),
    List(Vec<Cell>),
    Map(BTreeMap<&'static str, Cell>),
    Node { name: String, label: &'static str, file: String, line: u32 },
    Edge { r#type: &'static str, line: Option<u32>, confidence: Confidence },
}

impl Cell {
    pub(super) fn of(view: &View<'_>, value: &Value) -> Self {
        let graph = view.graph;
        match value {
            Value::Null => Self::Null,
            Value::Bool(truth) => Self::Bool(*truth),
            Value::Integer(number) => Self::Integer(*number),
            Value::Float(number) => Self::Float(*number),
            Value::Text(text) => Self::Text(text.to_string()),
            Value::List(items) => {
                Self::List(items.iter().map(|item| Self::of(view, item)).collect())
            }
            Value::Map(of) => Self::Map(
                view.properties(of)
                    .iter()
                    .map(|(key, value)| (*key, Self::of(view, value)))
                    .collect(),
            ),
            Value::Node(node) => {
                let (name, file, line) = match *node {
                    Node::Symbol(id) => {
                        (graph.qualified_name(id), graph.path(id.file), graph.symbol(id).line)
                    }
                    Node::Route(index) => {
                        let route = &graph.routes()[index];
                        (
                            format!("{} {}", route.method, route.path),
                            route.file.as_str(),
                            route.line,
                        )
                    }
                };
                let label = view.labels(*node).next().map_or("", Label::name);
                Self::Node { name, label, file: file.to_owned(), line }
            }
            Value::Edge(edge) => Self::Edge {
                r#type: edge.kind.name(),
                line: edge.site.map(|(line, _)| line),
                confidence: edge.confidence,
            },
        }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(truth) => write!(f, "{truth}"),
            Self::Integer(number) => write!(f, "{number}"),
            Self::Float(number) => write!(f, "{number:?}"),
            Self::Text(text) => f.write_str(&text.replace('\n', "\\n").replace('\t', "\\t")),
            Self::List(items) => {
                let mut shown: Vec<_> =
                    items.iter().take(MAX_SHOWN_ITEMS).map(Self::to_string).collect();
                shown.extend(
                    (items.len() > shown.len()).then(|| format!("… {} in all", items.len())),
                );
                write!(f, "[{}]", shown.join(", "))
            }
            Self::Map(pairs) => {
                let pairs: Vec<_> =
                    pairs.iter().map(|(key, value)| format!("{key}: {value}")).collect();
                write!(f, "{{{}}}", pairs.join(", "))
            }
            Self::Node { name, file, .. } if name == file => f.write_str(file),
            Self::Node { name, file, line, .. } => write!(f, "{name} ({file}:{line})"),
            Self::Edge { r#type, confidence, .. } => write!(f, "{type}{}", mark(*confidence)),
        }
    }
}

/// Tabs part the columns.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.extent.total == 0 {
            return writeln!(f, "no rows");
        }
        writeln!(f, "{}", self.columns.join("\t"))?;
        for row in &self.rows {
            writeln!(f, "{}", row.iter().map(Cell::to_string).collect::<Vec<_>>().join("\t"))?;
        }
        write!(f, "{}", self.extent)
    }
}

#[derive(Debug, Serialize)]
pub struct Schema {
    pub labels: &'static [&'static str],
    pub edges: Vec<EdgeSchema>,
    pub properties: &'static [&'static str],
    pub functions: Vec<&'static str>,
}

#[derive(Debug, Serialize)]
pub struct EdgeSchema {
    pub name: &'static str,
    pub meaning: &'static str,
}

pub fn schema() -> Schema {
    let describe = |edge: &EdgeType| {
        let meaning = match edge {
            EdgeType::Calls => "caller -> callee, one for each call site, with its line",
            EdgeType::Defines => "File -> each definition in it",
            EdgeType::DefinesMethod => "type -> Method",
            EdgeType::Imports => "File -> File",
            EdgeType::Inherits => "type -> its base",
            EdgeType::Implements => "type -> Interface",
            EdgeType::Handles => "handler -> Route",
            EdgeType::Tests => "Test -> product code that it calls",
        };
        EdgeSchema { name: edge.name(), meaning }
    };
    Schema {
        labels: Label::NAMES,
        edges: EdgeType::ALL.iter().map(describe).collect(),
        properties: Property::NAMES,
        functions: [Aggregate::NAMES, Function::NAMES].concat(),
    }
}

impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "labels: {}\nedges, each with a confidence:", self.labels.join(", "))?;
        for EdgeSchema { name, meaning } in &self.edges {
            writeln!(f, "  {name}: {meaning}")?;
        }
        writeln!(
            f,
            "properties: {}\nfunctions: {}",
            self.properties.join(", "),
            self.functions.join(", ")
        )
    }
}
