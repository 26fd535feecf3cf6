//! JSON as text that can be edited in one place while every other byte stays.

mod lenient;
mod piece;
mod sequence;
mod style;
#[cfg(test)]
mod tests;

pub(crate) use self::lenient::{CONFLICT, Fault, check, minify, read};
pub(crate) use self::piece::Piece;
pub(crate) use self::sequence::{Item, Sequence};
pub(crate) use self::style::Style;
