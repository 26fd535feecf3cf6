//! Which definitions differ between two versions of a file.

use std::collections::{BTreeMap, BTreeSet};

use super::Change;
use crate::query::source::{is_comment, lead_start};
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
    /// The words of the file's import statements.
    imported: BTreeSet<&'t str>,
}

const IMPORTS: [&str; 8] =
    ["import ", "from ", "use ", "pub use ", "using ", "require ", "#include", "mod "];
/// Lines that only hold definitions together.
const FRAMES: [&str; 5] = ["impl ", "impl<", "extension ", "package ", "#[cfg(test)]"];

fn parts<'t>(side: &'t Side<'t>) -> Parts<'t> {
    let lines: Vec<_> = side.text.lines().collect();
    let mut owners = vec![0; lines.len()];
    let mut definitions = BTreeMap::<_, Own<'_>>::new();
    for (index, symbol) in side.symbols.iter().enumerate() {
        let first = lead_start(&lines, symbol).saturating_sub(1) as usize;
        owners.iter_mut().take(symbol.last_line as usize).skip(first).for_each(|own| *own = index);
        definitions.entry(side.names[index].as_str()).or_default().index = index;
    }
    let (mut imported, mut open) = (BTreeSet::new(), 0);
    for (line, owner) in lines.into_iter().zip(owners) {
        let starts = |starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
        if line.trim().is_empty() || is_comment(line) {
            continue;
        }
        if owner == 0 && (open > 0 || starts(&IMPORTS)) {
            open += line.matches(['(', '{']).count();
            open = open.saturating_sub(line.matches([')', '}']).count());
            imported.extend(line.split(|c: char| !c.is_alphanumeric() && c != '_'));
        } else if owner != 0 || !starts(&FRAMES) && line != "}" {
            definitions.entry(side.names[owner].as_str()).or_default().lines.push(line.trim_end());
        }
    }
    Parts { definitions, imported }
}

/// Comments, blank lines and imports that are only added change nothing.
pub(super) fn differences(before: &Side<'_>, after: &Side<'_>) -> Vec<Difference> {
    let (mut old, new) = (parts(before), parts(after));
    let lost_import =
        old.imported.iter().any(|word| !word.is_empty() && !new.imported.contains(word));
    let mut found = Vec::new();
    let mut added = Vec::new();
    for (name, now) in new.definitions {
        match old.definitions.remove(name) {
            Some(was) if was.lines == now.lines && !(name.is_empty() && lost_import) => {}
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
