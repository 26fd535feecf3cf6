//! Parsing with a bound on size and time.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState, Parser, Range, Tree};

use crate::Language;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// A tree takes some tens of times the memory of its text.
    pub bytes: usize,
    /// Error recovery can take far longer than the size of a file suggests.
    pub time: Duration,
    /// Error recovery among unclosed brackets can take a gigabyte before the time is up.
    pub open_brackets: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { bytes: 1 << 20, time: Duration::from_secs(2), open_brackets: 10_000 }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    #[error("it is larger than {} KiB", limit / 1024)]
    TooLarge { limit: usize },
    #[error("parsing it takes longer than {} ms", limit.as_millis())]
    TooSlow { limit: Duration },
    #[error("it has more than {limit} brackets open at once")]
    TooDeep { limit: usize },
    #[error("the {} grammar does not fit this parser", .0.name())]
    Grammar(Language),
}

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

/// Broken code still gives a tree, with error nodes in it. The tree may be of any depth.
pub fn parse(language: Language, text: &str, limits: Limits) -> Result<Tree, ParseError> {
    parse_ranges(language, text, &[], limits)
}

/// Parses only `ranges` of the text, or with none all of it.
pub(crate) fn parse_ranges(
    language: Language,
    text: &str,
    ranges: &[Range],
    limits: Limits,
) -> Result<Tree, ParseError> {
    parse_with(&language.grammar(), text, ranges, limits)?.ok_or(ParseError::Grammar(language))
}

/// The same with any grammar. `None` if the parser refuses the grammar or the ranges.
pub fn parse_with(
    grammar: &tree_sitter::Language,
    text: &str,
    ranges: &[Range],
    limits: Limits,
) -> Result<Option<Tree>, ParseError> {
    if text.len() > limits.bytes {
        return Err(ParseError::TooLarge { limit: limits.bytes });
    }
    // Small parses never reach the parser's own check of the time.
    if limits.time.is_zero() && !ranges.is_empty() {
        return Err(ParseError::TooSlow { limit: limits.time });
    }
    let pieces =
        ranges.iter().map(|range| most_open_brackets(&text[range.start_byte..range.end_byte]));
    if pieces.max().unwrap_or_else(|| most_open_brackets(text)) > limits.open_brackets {
        return Err(ParseError::TooDeep { limit: limits.open_brackets });
    }
    PARSER.with_borrow_mut(|parser| {
        // This also resets the parser, which would otherwise resume an abandoned parse.
        if parser.set_language(grammar).is_err() || parser.set_included_ranges(ranges).is_err() {
            return Ok(None);
        }
        let started = Instant::now();
        let mut check = |_: &ParseState| {
            if started.elapsed() > limits.time {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let options = ParseOptions::new().progress_callback(&mut check);
        let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
        let tree = parser.parse_with_options(&mut read, None, Some(options));
        tree.map(Some).ok_or(ParseError::TooSlow { limit: limits.time })
    })
}

/// Brackets in strings and comments count too, which is close enough for so high a limit.
fn most_open_brackets(text: &str) -> usize {
    let open = text.bytes().scan(0_usize, |open, byte| {
        match byte {
            b'(' | b'[' | b'{' => *open += 1,
            b')' | b']' | b'}' => *open = open.saturating_sub(1),
            _ => {}
        }
        Some(*open)
    });
    open.max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_text_is_refused() {
        let limits = Limits { bytes: 4, ..Limits::default() };
        let error = parse(Language::Python, "x = 1", limits).unwrap_err();
        assert_eq!(error, ParseError::TooLarge { limit: 4 });
    }

    #[test]
    fn only_brackets_that_are_open_together_count() {
        let limits = Limits { open_brackets: 2, ..Limits::default() };
        assert!(parse(Language::Python, "f([1], [2], [3])", limits).is_ok());
        assert_eq!(
            parse(Language::Python, "f([{", limits).unwrap_err(),
            ParseError::TooDeep { limit: 2 }
        );
    }

    #[test]
    fn an_abandoned_parse_leaves_no_trace_in_the_next() {
        let limits = Limits { time: Duration::ZERO, ..Limits::default() };
        let error = parse(Language::Python, &"x = 1\n".repeat(10_000), limits).unwrap_err();
        assert_eq!(error, ParseError::TooSlow { limit: Duration::ZERO });
        let tree = parse(Language::Python, "y = 2\n", Limits::default()).unwrap();
        assert_eq!(tree.root_node().named_child_count(), 1);
    }
}
