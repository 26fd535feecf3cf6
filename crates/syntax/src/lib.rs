//! Source text to syntax trees, within limits that hold for any input.

mod language;
pub mod node;
mod parse;

pub use language::Language;
pub use parse::{Limits, ParseError, parse};
pub use tree_sitter::{Node, Tree};
