//! Places in the graph, and the edges between them. Ids hold for one [`crate::Graph`] only.

use serde::{Deserialize, Serialize};

/// In path order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FileId(pub(crate) u32);

/// In the order of files, and of places within a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SymbolId {
    pub file: FileId,
    pub index: u32,
}

impl FileId {
    /// The symbol that stands for the file, and makes the calls outside any definition.
    pub fn module(self) -> SymbolId {
        self.symbol(0)
    }

    pub fn symbol(self, index: u32) -> SymbolId {
        SymbolId { file: self, index }
    }
}

/// The weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// Only the name fits. It is never shown as a fact.
    Guess,
    /// It rests on an inference that a program can defy.
    Likely,
    /// Scopes, imports and types lead to it.
    Exact,
}

impl Confidence {
    pub fn name(self) -> &'static str {
        match self {
            Self::Guess => "guess",
            Self::Likely => "likely",
            Self::Exact => "exact",
        }
    }
}

/// One call site and one of its targets. Sorts by place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Call {
    pub file: FileId,
    /// Where the callee's name stands.
    pub line: u32,
    /// Its place among the file's call sites.
    pub site: u32,
    pub caller: SymbolId,
    pub callee: SymbolId,
    pub confidence: Confidence,
}

/// Where a name leads: to a callee, a base type or an imported module.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Link {
    pub to: SymbolId,
    pub confidence: Confidence,
}
