//! A part of a file's text that needs no copy of its own. Copies took a quarter of a large board's read.

use std::ops::{Deref, Range};
use std::sync::Arc;

#[derive(Debug, Clone, Default)]
pub(crate) struct Piece {
    whole: Arc<String>,
    range: Range<usize>,
}

impl Piece {
    pub fn part(&self, range: Range<usize>) -> Self {
        let start = self.range.start;
        Self { whole: self.whole.clone(), range: start + range.start..start + range.end }
    }
}

impl From<String> for Piece {
    fn from(text: String) -> Self {
        Self { range: 0..text.len(), whole: Arc::new(text) }
    }
}

impl Deref for Piece {
    type Target = str;

    fn deref(&self) -> &str {
        &self.whole[self.range.clone()]
    }
}
