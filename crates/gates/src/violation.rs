//! What a gate found, by offset, before it is suppressed or becomes a `Finding`.

use std::ops::Range;

use baba_repo::Severity;

use crate::Rule;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Violation {
    pub rule: &'static Rule,
    pub severity: Severity,
    /// What is underlined. Its start is the reported line.
    pub range: Range<usize>,
    /// The kind of the syntax node.
    pub node_type: &'static str,
    /// One short clause in lower case. It may name a test or a variable, but never quotes a literal.
    pub message: String,
    /// What to write instead, in this language and library.
    pub remedy: String,
    /// Other places that belong to it, such as where a query is built. A suppression counts there too.
    pub related: Vec<Range<usize>>,
    /// Text that tells it from the file's other violations, and stays when lines move. Only its hash is kept.
    pub identity: String,
}
