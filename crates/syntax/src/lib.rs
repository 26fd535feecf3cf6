//! Source text to syntax trees, within limits that hold for any input.

mod language;
mod lex;
pub mod node;
mod parse;
mod recover;
mod source;
mod units;

pub use language::Language;
pub use lex::{Lexed, Span, SpanKind, is_word_byte, lex};
pub use parse::{Limits, ParseError, parse, parse_with};
pub use recover::without_unclosed;
pub use source::Source;
pub use tree_sitter::{Node, Tree};
pub use units::Unit;
