//! Why a question has no answer.

use serde::Serialize;

use super::Definition;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Candidate {
    /// Names this one alone.
    pub target: String,
    #[serde(flatten)]
    pub definition: Definition,
}

#[derive(Debug, thiserror::Error)]
pub enum QueryError {
    #[error("{name} has {total} definitions:{}", list(candidates, *total))]
    Ambiguous { name: String, candidates: Vec<Candidate>, total: usize },
    #[error("nothing is called {name}{}", nearest(list(suggestions, 0)))]
    NoSymbol { name: String, suggestions: Vec<Candidate> },
    #[error("no definition holds line {line} of {file}")]
    NoDefinitionAt { file: String, line: u32 },
    #[error("{name} is no source file of this repository{}", nearest(lines(suggestions)))]
    NoFile { name: String, suggestions: Vec<String> },
    #[error("cannot read {file}: {cause}")]
    Unreadable { file: String, cause: String },
    #[error("{pattern} is no valid {what}: {cause}")]
    BadPattern { pattern: String, what: &'static str, cause: String },
    #[error("there is nothing to search for")]
    EmptySearch,
    /// With the line of the query, and a caret under the place.
    #[error("{0}")]
    Cypher(String),
    #[error("{0} is no function")]
    NotAFunction(Definition),
}

impl QueryError {
    /// The definitions that may have been meant.
    pub fn candidates(&self) -> &[Candidate] {
        match self {
            Self::Ambiguous { candidates, .. } => candidates,
            Self::NoSymbol { suggestions, .. } => suggestions,
            _ => &[],
        }
    }
}

fn lines(items: &[String]) -> String {
    items.iter().map(|item| format!("\n  {item}")).collect()
}

fn list(candidates: &[Candidate], total: usize) -> String {
    let row = |Candidate { target, definition }: &Candidate| {
        format!("{target}  {} {}", definition.kind.name(), definition.name)
    };
    let mut rows: Vec<_> = candidates.iter().map(row).collect();
    if total > rows.len() {
        rows.push(format!("and {} more", total - rows.len()));
    }
    lines(&rows)
}

fn nearest(list: String) -> String {
    if list.is_empty() { list } else { format!("; the nearest:{list}") }
}
