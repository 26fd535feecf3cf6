//! Which definitions differ between two versions of a file.

use std::collections::{BTreeMap, BTreeSet};

use super::Change;
use super::bindings::Bindings;
use super::lines::{Line, classify};
use crate::query::source::lead_start;
use crate::query::tokens::tokens;
use crate::query::version::Side;

pub(super) struct Difference {
    pub change: Change,
    /// Its place among the symbols of each side.
    pub before: Option<usize>,
    pub after: Option<usize>,
}

#[derive(Default)]
struct Own<'t> {
    index: usize,
    /// Its lines that no inner definition has, without comments and blanks.
    lines: Vec<&'t str>,
}

struct Parts<'t> {
    /// By qualified name, so that overloads are one.
    definitions: BTreeMap<&'t str, Own<'t>>,
    imported: Bindings,
}

const IMPORTS: [&str; 8] =
    ["import ", "from ", "use ", "pub use ", "using ", "require ", "#include", "mod "];
/// Lines that only hold definitions together.
const FRAMES: [&str; 5] = ["impl ", "impl<", "extension ", "package ", "#[cfg(test)]"];

fn parts<'t>(side: &'t Side<'t>) -> Parts<'t> {
    let lines: Vec<_> = side.text.lines().collect();
    let classes = classify(side);
    let mut owners = vec![0; lines.len()];
    let mut definitions = BTreeMap::<_, Own<'_>>::new();
    for (index, symbol) in side.symbols.iter().enumerate() {
        // Code above that only looks like a comment belongs to what is around.
        let leads = |at: &usize| {
            classes.get(*at) == Some(&Line::Inert)
                || lines.get(*at).is_some_and(|line| {
                    ["@", "#[", "//go:"].iter().any(|start| line.trim_start().starts_with(start))
                })
        };
        let own = symbol.first_line.saturating_sub(1) as usize;
        let above = lead_start(&lines, symbol).saturating_sub(1) as usize..own;
        let first = above.rev().take_while(leads).last().unwrap_or(own);
        owners.iter_mut().take(symbol.last_line as usize).skip(first).for_each(|own| *own = index);
        definitions.entry(side.names[index].as_str()).or_default().index = index;
    }
    let (mut imported, mut statement, mut open) = (Bindings::default(), String::new(), 0);
    for (at, ((&line, &owner), class)) in lines.iter().zip(&owners).zip(classes).enumerate() {
        let starts = |starts: &[&str]| {
            class == Line::Code && starts.iter().any(|start| line.starts_with(start))
        };
        // No string goes on past the edge of a definition.
        let is_gap = class == Line::Code
            && line.trim().is_empty()
            && [at.wrapping_sub(1), at + 1]
                .iter()
                .any(|near| owners.get(*near).is_none_or(|other| *other > owner));
        if class == Line::Inert || is_gap {
            continue;
        }
        if owner == 0 && (!statement.is_empty() || starts(&IMPORTS)) {
            let code = || tokens(line, side.language).map(|token| token.text);
            open += code().filter(|text| matches!(*text, "(" | "{")).count();
            open = open.saturating_sub(code().filter(|text| matches!(*text, ")" | "}")).count());
            statement.extend([line, "\n"]);
            if open == 0 && !line.ends_with('\\') {
                imported.add(&std::mem::take(&mut statement), side.language);
            }
        } else if owner != 0 || !starts(&FRAMES) && (line != "}" || class == Line::Literal) {
            let line = if class == Line::Literal { line } else { line.trim_end() };
            definitions.entry(side.names[owner].as_str()).or_default().lines.push(line);
        }
    }
    if !statement.is_empty() {
        imported.add(&statement, side.language);
    }
    Parts { definitions, imported }
}

/// Comments, blank lines and added imports of names that were not in use change nothing.
pub(super) fn differences(before: &Side<'_>, after: &Side<'_>) -> Vec<Difference> {
    let (mut old, new) = (parts(before), parts(after));
    let code = old.definitions.values().flat_map(|own| &own.lines);
    let used: BTreeSet<_> = code
        .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$'))
        .collect();
    let is_rebound = old.imported.are_changed_by(&new.imported, &used);
    let mut found = Vec::new();
    let mut added = Vec::new();
    for (name, now) in new.definitions {
        match old.definitions.remove(name) {
            Some(was) if was.lines == now.lines && !(name.is_empty() && is_rebound) => {}
            Some(was) => found.push((Change::Modified, Some(was.index), Some(now.index))),
            None => added.push(now),
        }
    }
    let nameless = |side: &Side<'_>, own: &Own<'_>| {
        (
            side.symbols[own.index].kind,
            own.lines.join("\n").replace(&side.symbols[own.index].name, ""),
        )
    };
    let mut removed = BTreeMap::<_, Vec<_>>::new();
    for was in old.definitions.values() {
        removed.entry(nameless(before, was)).or_default().push(was.index);
    }
    for now in added {
        let was = removed.get_mut(&nameless(after, &now)).and_then(Vec::pop);
        found.push((was.map_or(Change::Added, |_| Change::Renamed), was, Some(now.index)));
    }
    found.extend(removed.into_values().flatten().map(|was| (Change::Deleted, Some(was), None)));
    found.sort_by_key(|(_, before, after)| (after.is_none(), *after, *before));
    found.into_iter().map(|(change, before, after)| Difference { change, before, after }).collect()
}
