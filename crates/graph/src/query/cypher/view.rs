//! The code graph as labelled nodes and typed edges, worked out only as far as a query looks.

use std::cell::Cell;

use baba_cypher::{EdgeType, Label, Property};
use baba_repo::path;
use rayon::prelude::*;

use super::value::{Edge, Node, Value};
use crate::query::{family, is_fact};
use crate::resolve::Questions;
use crate::{Call, Confidence, FileId, Graph, Kind, Link, SymbolId};

pub(super) struct View<'g> {
    pub graph: &'g Graph<'g>,
    has_guesses: bool,
    asked: Cell<Questions>,
}

impl<'g> View<'g> {
    pub fn new(graph: &'g Graph<'g>, has_guesses: bool) -> Self {
        Self { graph, has_guesses, asked: Cell::default() }
    }

    pub fn symbols(&self) -> Vec<Node> {
        let graph = self.graph;
        let files: Vec<_> = graph.files().collect();
        files
            .into_par_iter()
            .flat_map_iter(|file| graph.symbols_in(file).map(|(id, _)| Node::Symbol(id)))
            .collect()
    }

    pub fn routes(&self) -> impl Iterator<Item = Node> + use<> {
        (0..self.graph.routes().len()).map(Node::Route)
    }

    /// Every symbol that has this value of `name`, `qualified_name` or `file`, and maybe others.
    pub fn seek(&self, property: Property, value: &str) -> Vec<Node> {
        let graph = self.graph;
        let modules = |fits: &dyn Fn(&str) -> bool| {
            graph
                .files()
                .filter(|file| fits(graph.path(*file)))
                .map(FileId::module)
                .collect::<Vec<_>>()
        };
        let found = match property {
            Property::Name => {
                [graph.named(value), modules(&|file| path::name(file) == value)].concat()
            }
            Property::QualifiedName => {
                let starts = [0].into_iter().chain(value.match_indices('.').map(|(at, _)| at + 1));
                let named = starts.take(64).flat_map(|at| graph.named(&value[at..]));
                named.chain(graph.file(value).map(FileId::module)).collect()
            }
            _ => graph
                .file(value)
                .iter()
                .flat_map(|file| graph.symbols_in(*file))
                .map(|(id, _)| id)
                .collect(),
        };
        found.into_iter().map(Node::Symbol).collect()
    }

    pub fn labels(&self, node: Node) -> impl Iterator<Item = Label> + use<> {
        let Node::Symbol(id) = node else {
            return [Some(Label::Route), None].into_iter().flatten();
        };
        let symbol = self.graph.symbol(id);
        let label = match symbol.kind {
            Kind::Module => Label::Module,
            Kind::Class => Label::Class,
            Kind::Interface => Label::Interface,
            Kind::Enum => Label::Enum,
            Kind::Type => Label::Type,
            Kind::Function => Label::Function,
            Kind::Method => Label::Method,
            Kind::Macro => Label::Macro,
        };
        match id.index {
            0 => [Some(Label::File), Some(label)],
            _ => [Some(label), symbol.is_test.then_some(Label::Test)],
        }
        .into_iter()
        .flatten()
    }

    pub fn has_labels(&self, node: Node, groups: &[Vec<Label>]) -> bool {
        groups.iter().all(|group| self.labels(node).any(|label| group.contains(&label)))
    }

    /// `None` for what can have no properties.
    pub fn property(&self, of: &Value, property: Property) -> Option<Value> {
        let (graph, number) = (self.graph, |number: u32| Value::Integer(number.into()));
        Some(match (of, property) {
            (Value::Map(inner), _) => return self.property(inner, property),
            (Value::Edge(edge), Property::Line) => {
                edge.site.map_or(Value::Null, |(line, _)| number(line))
            }
            (Value::Edge(edge), Property::Confidence) => Value::text(edge.confidence.name()),
            (Value::Edge(_) | Value::Null, _) => Value::Null,
            (Value::Node(Node::Route(index)), _) => {
                let route = &graph.routes()[*index];
                match property {
                    Property::Name | Property::QualifiedName => {
                        Value::text(&format!("{} {}", route.method, route.path))
                    }
                    Property::Kind => Value::text("route"),
                    Property::Method => Value::text(route.method),
                    Property::Path => Value::text(&route.path),
                    Property::File | Property::FilePath => Value::text(&route.file),
                    Property::Line | Property::StartLine => number(route.line),
                    _ => Value::Null,
                }
            }
            (Value::Node(Node::Symbol(id)), _) => {
                let (symbol, file) = (graph.symbol(*id), graph.path(id.file));
                match property {
                    Property::Name => {
                        Value::text(if id.index == 0 { path::name(file) } else { &symbol.name })
                    }
                    Property::QualifiedName => Value::text(&graph.qualified_name(*id)),
                    Property::Kind => {
                        Value::text(if id.index == 0 { "file" } else { symbol.kind.name() })
                    }
                    Property::File | Property::FilePath => Value::text(file),
                    Property::Path if id.index == 0 => Value::text(file),
                    Property::Line => number(symbol.line),
                    Property::StartLine => number(symbol.first_line),
                    Property::EndLine => number(symbol.last_line),
                    Property::Lines => {
                        number(symbol.last_line.saturating_sub(symbol.first_line) + 1)
                    }
                    Property::Language => Value::text(graph.language(id.file).name()),
                    Property::IsTest => Value::Bool(symbol.is_test),
                    Property::InTests => Value::Bool(graph.is_test_code(*id)),
                    Property::Method | Property::Path | Property::Confidence => Value::Null,
                }
            }
            _ => return None,
        })
    }

    /// Those that are not null.
    pub fn properties(&self, of: &Value) -> Vec<(&'static str, Value)> {
        let pair =
            |key: &Property| Some((key.name(), self.property(of, *key).filter(|v| !v.is_null())?));
        Property::ALL.iter().filter_map(pair).collect()
    }

    fn count_question(&self, about: SymbolId) {
        let mut asked = self.asked.get();
        asked.count(self.graph, about);
        self.asked.set(asked);
    }

    fn calls(&self, id: SymbolId, is_outbound: bool) -> Vec<Call> {
        self.count_question(id);
        match is_outbound {
            true if self.graph.is_resolved_whole() => self.graph.all_calls_from(id).to_vec(),
            true => self.graph.callees(id),
            false => self.graph.callers(id),
        }
    }

    /// The other ends of a symbol's edges, calls and routes aside.
    fn links(&self, id: SymbolId, kind: EdgeType, is_outbound: bool) -> Vec<Link> {
        let (graph, symbol) = (self.graph, self.graph.symbol(id));
        let exact = |to| Link { to, confidence: Confidence::Exact };
        let is_interface = |id| graph.symbol(id).kind == Kind::Interface;
        let is_its_kind = |sub, base| {
            (kind == EdgeType::Implements) == (is_interface(base) && !is_interface(sub))
        };
        match (kind, is_outbound, id.index == 0) {
            (EdgeType::Defines, true, true) => {
                graph.symbols_in(id.file).skip(1).map(|(id, _)| exact(id)).collect()
            }
            (EdgeType::Defines, false, false) => vec![exact(id.file.module())],
            (EdgeType::DefinesMethod, true, _) if symbol.kind.is_type() => {
                let all =
                    graph.files_defining(&symbol.name).flat_map(|file| graph.symbols_in(file));
                let named = all.filter(|(other, method)| {
                    method.kind == Kind::Method
                        && (other.file == id.file || method.owner.as_ref() == Some(&symbol.name))
                });
                named
                    .filter(|(method, _)| family::owner(graph, *method) == Some(id))
                    .map(|(id, _)| exact(id))
                    .collect()
            }
            (EdgeType::DefinesMethod, false, _) if symbol.kind == Kind::Method => {
                family::owner(graph, id).into_iter().map(exact).collect()
            }
            (EdgeType::Imports, true, true) => graph.imports(id.file),
            (EdgeType::Imports, false, true) => graph.importers(id.file).collect(),
            (EdgeType::Inherits | EdgeType::Implements, true, _) if symbol.kind.is_type() => {
                graph.bases(id).into_iter().filter(|base| is_its_kind(id, base.to)).collect()
            }
            (EdgeType::Inherits | EdgeType::Implements, false, _) if symbol.kind.is_type() => {
                self.count_question(id);
                graph.subtypes(id).into_iter().filter(|sub| is_its_kind(sub.to, id)).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn edges(&self, node: Node, kind: EdgeType, is_outbound: bool) -> Vec<Edge> {
        let graph = self.graph;
        let edge = |other, site, confidence| {
            let (from, to) = if is_outbound { (node, other) } else { (other, node) };
            Edge { kind, from, to, site, confidence }
        };
        let other = |call: &Call| Node::Symbol(if is_outbound { call.callee } else { call.caller });
        let mut edges: Vec<_> = match (node, kind) {
            (Node::Route(index), EdgeType::Handles) if !is_outbound => {
                let handler = graph.routes()[index].handler.iter();
                handler.map(|link| edge(Node::Symbol(link.to), None, link.confidence)).collect()
            }
            (Node::Route(_), _) => Vec::new(),
            (Node::Symbol(id), EdgeType::Handles) if is_outbound => {
                let links = graph
                    .routes()
                    .iter()
                    .enumerate()
                    .filter_map(|(at, route)| Some((at, route.handler?)));
                links
                    .filter(|(_, link)| link.to == id)
                    .map(|(at, link)| edge(Node::Route(at), None, link.confidence))
                    .collect()
            }
            (Node::Symbol(id), EdgeType::Calls) => {
                let calls = self.calls(id, is_outbound).into_iter();
                calls
                    .map(|call| edge(other(&call), Some((call.line, call.site)), call.confidence))
                    .collect()
            }
            (Node::Symbol(id), EdgeType::Tests) if !is_outbound || graph.symbol(id).is_test => {
                let mut calls = self.calls(id, is_outbound);
                calls.retain(|call| {
                    graph.symbol(call.caller).is_test && !graph.is_test_code(call.callee)
                });
                calls.sort_by_key(|call| (other(call), std::cmp::Reverse(call.confidence)));
                calls.dedup_by_key(|call| other(call));
                calls.iter().map(|call| edge(other(call), None, call.confidence)).collect()
            }
            (Node::Symbol(id), _) => {
                let links = self.links(id, kind, is_outbound).into_iter();
                links.map(|link| edge(Node::Symbol(link.to), None, link.confidence)).collect()
            }
        };
        edges.retain(|edge| self.has_guesses || is_fact(edge.confidence));
        edges
    }
}
