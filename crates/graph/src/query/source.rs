//! Source text as answers show it: masked, and cut to size.

use baba_repo::text::shorten;

use super::QueryError;
use crate::{FileId, Graph, Symbol};

const MAX_SIGNATURE_CHARS: usize = 160;

pub(super) fn read(graph: &Graph<'_>, file: FileId) -> Result<String, QueryError> {
    let unreadable = |cause| QueryError::Unreadable { file: graph.path(file).to_owned(), cause };
    graph.source(file).map_err(unreadable)
}

pub(super) fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    ["//", "/*", "* ", "*/", "# ", "##", "-- ", "---"].iter().any(|start| line.starts_with(start))
        || matches!(line, "#" | "*" | "--")
}

/// The first line of the decorators, attributes and comments that stand right above a definition.
pub(super) fn lead_start(lines: &[&str], symbol: &Symbol) -> u32 {
    let above = lines.iter().take(symbol.first_line.saturating_sub(1) as usize).rev();
    let belongs = |line: &&&str| {
        is_comment(line) || ["@", "#["].iter().any(|start| line.trim_start().starts_with(start))
    };
    symbol.first_line - above.take_while(belongs).count() as u32
}

/// On one line, from the line of its name to its body.
fn signature(file: &str, text: &str, symbol: &Symbol) -> String {
    let (start, end) = (symbol.bytes.start as usize, symbol.body_start as usize);
    let head = text.get(start..end.max(start)).unwrap_or_default();
    let lines = head.lines().skip(symbol.line.saturating_sub(symbol.first_line) as usize);
    let mut joined = String::new();
    let mut depth = 0;
    for line in lines.take(40).filter(|line| !is_comment(line)) {
        let code = line.split("  # ").next().and_then(|line| line.split(" // ").next());
        let code = code.unwrap_or(line).trim();
        if code.starts_with([')', ']']) {
            joined.truncate(joined.trim_end_matches(',').len());
        } else if !joined.is_empty() && !joined.ends_with(['(', '[']) {
            joined.push(' ');
        }
        joined += code;
        depth += code.matches('(').count() as isize - code.matches(')').count() as isize;
        // Where the grammar names no body, the head would run on through it.
        if depth <= 0 && code.ends_with('{') {
            break;
        }
    }
    let joined = joined.trim_end_matches([':', '{', ';', '=', ' ']);
    let joined = &joined[..joined.floor_char_boundary(4000)];
    let whole = match joined {
        _ if joined.contains(&symbol.name) => joined.to_owned(),
        "" => format!("{} {}", symbol.kind.name(), symbol.name),
        _ => format!("{} {joined}", symbol.name),
    };
    let has_literal = whole.contains(['"', '\'', '`']);
    let masked = if has_literal { baba_gates::mask_source(file, &whole) } else { whole };
    shorten(&masked, MAX_SIGNATURE_CHARS)
}

/// With the type that it belongs to, unless the text shows that.
pub(super) fn owned_signature(file: &str, text: &str, symbol: &Symbol) -> String {
    let signature = signature(file, text, symbol);
    let head = signature.split(&symbol.name).next().unwrap_or_default();
    match &symbol.owner {
        Some(owner) if !head.contains(owner) => format!("{owner}: {signature}"),
        _ => signature,
    }
}
