//! `outline` and `snippet`: a file's definitions, and one definition's text.

use std::fmt;

use baba_repo::text::shorten;
use serde::Serialize;

use super::{Definition, Extent, Page, QueryError, Target, counted, source};
use crate::{FileId, Graph, Kind, Symbol, SymbolId};

const MAX_LINE_CHARS: usize = 1000;

#[derive(Debug, Serialize)]
pub struct Outline {
    pub file: String,
    pub language: &'static str,
    pub symbols: Vec<Entry>,
    #[serde(flatten)]
    pub extent: Extent,
}

#[derive(Debug, Serialize)]
pub struct Entry {
    pub name: String,
    pub kind: Kind,
    pub line: u32,
    pub start_line: u32,
    pub end_line: u32,
    /// How many definitions it stands in.
    pub depth: usize,
    pub signature: String,
    pub is_test: bool,
}

#[derive(Debug, Serialize)]
pub struct Snippet {
    #[serde(flatten)]
    pub definition: Definition,
    /// Of the lines in `source`.
    pub start_line: u32,
    pub end_line: u32,
    pub source: String,
    /// In lines.
    #[serde(flatten)]
    pub extent: Extent,
    /// Its other overloads and declarations.
    pub overloads: Vec<Definition>,
}

pub fn outline(graph: &Graph<'_>, file: FileId, page: Page) -> Result<Outline, QueryError> {
    let (path, text) = (graph.path(file), source::read(graph, file)?);
    let (symbols, extent) = page.cut(graph.symbols_in(file).skip(1).collect());
    let entry = |(id, symbol): (SymbolId, &Symbol)| Entry {
        name: graph.qualified_name(id),
        kind: symbol.kind,
        line: symbol.line,
        start_line: symbol.first_line,
        end_line: symbol.last_line,
        depth: graph.ancestry(id).count().saturating_sub(2),
        signature: source::owned_signature(path, &text, symbol),
        is_test: symbol.is_test,
    };
    let symbols = symbols.into_iter().map(entry).collect();
    Ok(Outline { file: path.to_owned(), language: graph.language(file).name(), symbols, extent })
}

/// With the comments and decorators above it. The page is one of lines.
pub fn snippet(graph: &Graph<'_>, target: &Target, page: Page) -> Result<Snippet, QueryError> {
    let (file, symbol) = (target.id.file, graph.symbol(target.id));
    let text = baba_gates::mask_source(graph.path(file), &source::read(graph, file)?);
    let lines: Vec<_> = text.lines().collect();
    let first = source::lead_start(&lines, symbol).max(1);
    let own = lines.into_iter().take(symbol.last_line as usize).skip(first as usize - 1);
    let (shown, extent) = page.cut(own.collect());
    let start_line = first + page.offset.min(extent.total) as u32;
    let others = target.members.iter().filter(|id| **id != target.id);
    Ok(Snippet {
        definition: Definition::of(graph, target.id),
        start_line,
        end_line: start_line + shown.len() as u32 - 1,
        source: shown.iter().map(|line| shorten(line, MAX_LINE_CHARS) + "\n").collect(),
        extent,
        overloads: others.map(|id| Definition::of(graph, *id)).collect(),
    })
}

impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}", self.file, counted(self.extent.total, "definition"))?;
        for Entry { start_line, end_line, depth, signature, .. } in &self.symbols {
            writeln!(f, "{}{start_line}-{end_line} {signature}", "  ".repeat(*depth))?;
        }
        write!(f, "{}", self.extent)
    }
}

impl fmt::Display for Snippet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Definition { name, file, .. } = &self.definition;
        if self.extent.shown > 0 {
            writeln!(f, "{file}:{}-{}  {name}", self.start_line, self.end_line)?;
        }
        write!(f, "{}{}", self.source, self.extent)?;
        let places: Vec<_> =
            self.overloads.iter().map(|other| format!("{}:{}", other.file, other.line)).collect();
        if !places.is_empty() {
            writeln!(f, "[also declared at {}]", places.join(", "))?;
        }
        Ok(())
    }
}
