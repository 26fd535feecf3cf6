//! The read-only Cypher that the code graph answers. It has no dependencies, so that it fuzzes fast.

pub mod ast;
mod check;
mod error;
mod lexer;
mod parser;
mod words;

pub use crate::error::Error;
pub use crate::words::{Aggregate, EdgeType, Function, Label, Property};

pub const MAX_BYTES: usize = 20_000;
/// Of expressions in one another.
pub const MAX_NESTING: usize = 32;
/// Clauses and the nodes of patterns, together.
pub const MAX_PARTS: usize = 64;
/// In a written range. An open one goes on until it meets no new node.
pub const MAX_HOPS: usize = 32;

/// Every name in the result is known, and every variable is bound where it is used.
pub fn parse(text: &str) -> Result<ast::Query, Error> {
    if text.len() > MAX_BYTES {
        return Err(Error::new(0, format!("a query may have {MAX_BYTES} bytes at most")));
    }
    let mut query = parser::query(text)?;
    check::query(&mut query)?;
    Ok(query)
}
