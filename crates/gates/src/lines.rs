//! From offsets to lines and back.

use std::ops::Range;

pub(crate) struct Lines<'a> {
    pub text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let later = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        Self { text, starts: [0].into_iter().chain(later).collect() }
    }

    /// From 1.
    pub fn number(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start <= offset)
    }

    /// Without the line end. Empty past the last line.
    pub fn range(&self, number: usize) -> Range<usize> {
        let start = self.starts.get(number - 1).copied().unwrap_or(self.text.len());
        start..self.starts.get(number).map_or(self.text.len(), |next| next - 1)
    }

    pub fn get(&self, number: usize) -> &'a str {
        &self.text[self.range(number)]
    }
}
