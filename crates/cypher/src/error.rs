//! What is wrong with a query, and where.

/// Characters of a long line that are shown on each side of the place.
const CONTEXT: usize = 60;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    /// In bytes.
    pub at: usize,
    pub message: String,
}

impl Error {
    pub fn new(at: usize, message: impl Into<String>) -> Self {
        Self { at, message: message.into() }
    }

    /// The message and its place, then the query's line with a caret under it.
    pub fn render(&self, query: &str) -> String {
        let (before, after) = query.split_at(query.floor_char_boundary(self.at));
        let lead = before.rsplit('\n').next().unwrap_or_default();
        let (line, column) = (before.matches('\n').count() + 1, lead.chars().count() + 1);
        let lead = lead.chars().skip(column.saturating_sub(CONTEXT + 1));
        let rest = after.lines().next().unwrap_or_default().chars().take(CONTEXT);
        let shown: String =
            lead.chain(rest).map(|c| if c.is_control() { ' ' } else { c }).collect();
        let indent = " ".repeat((column - 1).min(CONTEXT));
        format!("line {line}, column {column}: {}\n  {shown}\n  {indent}^", self.message)
    }
}
