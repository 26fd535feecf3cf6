//! YAML's documents as trees, with the bytes that each node takes.

use std::ops::Range;

use serde_saphyr::granit_parser::{Event, Parser, ScalarKind, StructureStyle};

use super::Fault;

const MAX_DEPTH: usize = 200;

#[derive(Debug, Clone)]
pub(super) struct Node {
    pub bytes: Range<usize>,
    pub shape: Shape,
    /// Whether it is in brackets or braces of its own.
    pub is_flow: bool,
    pub children: Vec<Node>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Shape {
    Scalar(String, ScalarKind),
    /// Nothing is written, which means null.
    Empty,
    Alias,
    List,
    /// Its children are keys and values in turn.
    Map,
}

impl Node {
    pub fn of(shape: Shape, children: Vec<Self>) -> Self {
        Self { bytes: 0..0, shape, is_flow: false, children }
    }

    /// Whether the two say the same, however they are written.
    pub fn means(&self, other: &Self) -> bool {
        let is_alike = match (&self.shape, &other.shape) {
            (Shape::Scalar(ours, _), Shape::Scalar(theirs, _)) => ours == theirs,
            (ours, theirs) => ours == theirs,
        };
        is_alike && all_mean(&self.children, &other.children)
    }
}

pub(super) fn all_mean(ours: &[Node], theirs: &[Node]) -> bool {
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(ours, theirs)| ours.means(theirs))
}

/// Just past the `:` or `-` that follows `from`, comments aside.
pub(super) fn past_indicator(text: &str, from: usize) -> usize {
    let mut rest = text[from..].trim_start();
    while rest.starts_with('#') {
        rest = rest.split_once('\n').map_or("", |(_, rest)| rest).trim_start();
    }
    if rest.starts_with([':', '-']) { text.len() - rest.len() + 1 } else { from }
}

/// The top node of each document.
pub(super) fn parse(text: &str) -> Result<Vec<Node>, Fault> {
    let (mut open, mut documents, mut reached) = (Vec::<Node>::new(), Vec::new(), 0);
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| Fault::Syntax {
            line: error.marker().line(),
            cause: error.info().to_string(),
        })?;
        let bytes = span.byte_range().filter(|it| text.get(it.clone()).is_some());
        let bytes = bytes.unwrap_or(reached..reached);
        let leaf = |shape, bytes| Node { bytes, ..Node::of(shape, Vec::new()) };
        let node = match event {
            Event::Scalar { value, style, .. } => {
                let style = style.kind();
                let first = value.split_whitespace().next().unwrap_or_default();
                let is_written = !first.is_empty() && text[bytes.clone()].starts_with(first);
                if style == ScalarKind::Plain && !is_written {
                    let at = past_indicator(text, reached);
                    leaf(Shape::Empty, at..at)
                } else {
                    let end = text[..bytes.end].trim_end().len();
                    leaf(Shape::Scalar(value.into_owned(), style), bytes.start.min(end)..end)
                }
            }
            Event::Alias { .. } => leaf(Shape::Alias, bytes),
            Event::SequenceStart { style, .. } | Event::MappingStart { style, .. } => {
                if open.len() >= MAX_DEPTH {
                    let cause = format!("it nests more than {MAX_DEPTH} levels deep");
                    return Err(Fault::Syntax { line: span.start.line(), cause });
                }
                let is_list = matches!(event, Event::SequenceStart { .. });
                let node = leaf(if is_list { Shape::List } else { Shape::Map }, bytes.clone());
                reached = bytes.start;
                open.push(Node { is_flow: style == StructureStyle::Flow, ..node });
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(mut node) = open.pop() else { continue };
                let closer = text[bytes.clone()].find([']', '}']).filter(|_| node.is_flow);
                node.bytes.end = closer.map_or(reached, |at| bytes.start + at + 1);
                node
            }
            _ => continue,
        };
        reached = node.bytes.end;
        open.last_mut().map_or(&mut documents, |parent| &mut parent.children).push(node);
    }
    Ok(documents)
}
