//! The questions that the graph answers. Each answer serialises, and displays as short plain text.

mod calls;
mod cypher;
mod error;
pub(crate) mod family;
mod impact;
mod map;
mod outline;
mod page;
mod search;
mod similar;
mod source;
mod target;
mod tokens;
mod trace;
mod version;

use serde::Serialize;

pub use self::calls::{CallOptions, Callees, Callers, callees, callers};
pub use self::cypher::{Cell, CypherOptions, Schema, Table, cypher, schema};
pub use self::error::{Candidate, QueryError};
pub use self::impact::{Impact, ImpactOptions, changes, impact};
pub use self::map::{RepositoryMap, map};
pub use self::outline::{Outline, Snippet, outline, snippet};
pub use self::page::{Extent, Page};
pub use self::search::{Found, Search, SearchKind, search};
pub use self::similar::{Additions, Duplicate, Similar, SimilarOptions, similar, similar_to};
pub use self::target::{Target, find_file};
pub use self::trace::{Direction, Trace, TraceOptions, path_between, trace};
use crate::{Confidence, Graph, Kind, SymbolId};

/// A definition, as answers name it. `file:line` is a target for the next query.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Definition {
    /// Qualified within its file.
    pub name: String,
    pub kind: Kind,
    pub file: String,
    pub line: u32,
}

impl Definition {
    pub(crate) fn of(graph: &Graph<'_>, id: SymbolId) -> Self {
        let symbol = graph.symbol(id);
        let file = graph.path(id.file).to_owned();
        Self { name: graph.qualified_name(id), kind: symbol.kind, file, line: symbol.line }
    }
}

impl std::fmt::Display for Definition {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.name == self.file {
            return f.write_str(&self.file);
        }
        write!(f, "{} ({}:{})", self.name, self.file, self.line)
    }
}

fn is_fact(confidence: Confidence) -> bool {
    confidence > Confidence::Guess
}

/// What follows an edge that is less than exact.
fn mark(confidence: Confidence) -> &'static str {
    match confidence {
        Confidence::Exact => "",
        Confidence::Likely => " (likely)",
        Confidence::Guess => " (guess)",
    }
}

/// `1 call`, `2 calls`.
fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with(['s', 'h']) => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}

/// Whose code it is, the product's first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Product,
    Example,
    Test,
    Foreign,
}

impl Standing {
    fn of(graph: &Graph<'_>, id: SymbolId) -> Self {
        use baba_repo::Role;
        match graph.role(id.file) {
            Role::Vendored | Role::BuildOutput => Self::Foreign,
            _ if graph.is_test_code(id) => Self::Test,
            Role::Example => Self::Example,
            _ => Self::Product,
        }
    }
}
