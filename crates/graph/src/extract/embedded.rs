//! A macro's arguments are only tokens to the grammar. Parsed again with their brackets, most of
//! them are a tuple, an array or a block.

use std::time::Instant;

use baba_syntax::{Limits, Node, Tree};
use rustc_hash::FxHashMap;
use tree_sitter::{Point, Range};

use super::LIMITS;
use super::marks::{self, Mark, Role};
use crate::Language;

/// Each level parses the text of those inside it once more.
const MAX_NESTING: usize = 6;

/// As in `thread_local!(static A: B = c)`, which is no tuple.
fn holds_items(tokens: &str) -> bool {
    let inside = tokens.strip_prefix('(').unwrap_or_default().trim_start();
    ["static ", "pub ", "pub(", "struct ", "#[", "/// "]
        .iter()
        .any(|start| inside.starts_with(start))
}

fn without_brackets(mut range: Range) -> Range {
    (range.start_byte, range.end_byte) = (range.start_byte + 1, range.end_byte - 1);
    range.start_point.column += 1;
    range.end_point.column = range.end_point.column.saturating_sub(1);
    range
}

/// Only arguments that may hold a call or an item are worth a parse.
fn ranges(marks: &[Mark<'_>], text: &str) -> Vec<Range> {
    let is_code = |node: &Node<'_>| {
        let tokens = text.get(node.byte_range()).unwrap_or_default();
        tokens.starts_with('{')
            || holds_items(tokens)
            || tokens.get(1..).is_some_and(|inside| inside.contains(['(', '{']))
    };
    let nodes = marks.iter().filter(|mark| mark.role == Role::Embedded).map(|mark| mark.node);
    nodes.filter(is_code).map(|node| node.range()).collect()
}

/// By the byte at which each one's bracket opens. Their places are those of `text`.
pub(super) fn parse(language: Language, text: &str, marks: &[Mark<'_>]) -> FxHashMap<usize, Tree> {
    let (mut trees, mut level) = (FxHashMap::default(), ranges(marks, text));
    if level.is_empty() {
        return trees;
    }
    // An expression needs a `;` to be a statement, so each is followed by one from past the end.
    let (ended, far) = (format!("{text};"), Point::new(text.len() + 1, 0));
    let end =
        Range { start_byte: text.len(), end_byte: ended.len(), start_point: far, end_point: far };
    let (grammar, started) = ((language.row().grammar)(), Instant::now());
    for _ in 0..MAX_NESTING {
        for range in std::mem::take(&mut level) {
            let tokens = text.get(range.start_byte..range.end_byte).unwrap_or_default();
            let code = if holds_items(tokens) && tokens.ends_with(')') {
                without_brackets(range)
            } else {
                range
            };
            let time = LIMITS.time.saturating_sub(started.elapsed());
            let limits = Limits { bytes: ended.len(), time, ..LIMITS };
            if let Ok(Some(tree)) = baba_syntax::parse_with(&grammar, &ended, &[code, end], limits)
            {
                if tokens.contains('!') {
                    level.extend(ranges(
                        &marks::find(language, &tree, text).unwrap_or_default(),
                        text,
                    ));
                }
                trees.insert(range.start_byte, tree);
            }
        }
    }
    trees
}
