//! The git merge driver: records are merged by id and field, and a true conflict is shown.

mod fields;
mod json;
mod resolve;
mod setup;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::io;

use baba_repo::text::{self, Text};
use camino::Utf8Path;
use similar::{DiffTag, TextDiff};

use self::json::{Merger, Versions};
pub use self::setup::set_up;
use crate::json::Style;
use crate::store::read_text;
use crate::{BoardError, Result, projection};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Ours,
    Theirs,
}

/// One record's three versions. Where both sides changed a field, ours stays.
pub(crate) fn one_record(base: Option<&str>, ours: &str, theirs: &str) -> String {
    let path = vec![String::new(); 2];
    let mut merger =
        Merger { style: Style::of(ours), favoured: Side::Ours, conflicts: Vec::new(), path };
    merger
        .merge(Versions { base, ours: Some(ours), theirs: Some(theirs) }, None)
        .unwrap_or_else(|| ours.to_owned())
}

/// Leaves the result in `ours`, and gives the places that are in conflict. `name` is the file's
/// path in the repository.
pub fn merge(
    base: &Utf8Path,
    ours: &Utf8Path,
    theirs: &Utf8Path,
    name: &str,
) -> Result<Vec<String>> {
    let read = |file: &Utf8Path| read_text(file)?.ok_or(io::Error::from(io::ErrorKind::NotFound));
    let [base, own, theirs] =
        [base, ours, theirs].map(|file| read(file).map_err(BoardError::io(name)));
    let own: Text = own?;
    let [base, mine, theirs] =
        [base?.content, own.content.clone(), theirs?.content].map(text::with_unix_newlines);
    let merged = match baba_repo::path::extension(name) {
        "json" => by_id(&base, &mine, &theirs),
        "jsonl" => Some(by_line(&base, &mine, &theirs)),
        _ => None,
    };
    let (content, conflicts) =
        merged.map_or_else(|| as_text(base, mine, theirs), Ok).map_err(BoardError::io(name))?;
    let content = content.replace('\n', text::newline(&own.content));
    std::fs::write(ours, own.encode(&content)).map_err(BoardError::io(name))?;
    Ok(conflicts)
}

/// `None` if a side does not parse.
fn by_id(base: &str, ours: &str, theirs: &str) -> Option<(String, Vec<String>)> {
    let base = Some(base).filter(|base| !base.trim().is_empty());
    base.iter()
        .chain([&ours, &theirs])
        .try_for_each(|text| crate::json::check(text).ok().map(drop))?;
    let favouring = |favoured| {
        let mut merger =
            Merger { style: Style::of(ours), favoured, conflicts: Vec::new(), path: Vec::new() };
        let merged =
            merger.merge(Versions { base, ours: Some(ours), theirs: Some(theirs) }, Some(""))?;
        Some((merged, merger.conflicts))
    };
    let (our_way, conflicts) = favouring(Side::Ours)?;
    if conflicts.is_empty() {
        return Some((our_way, conflicts));
    }
    Some((with_markers(&our_way, &favouring(Side::Theirs)?.0), conflicts))
}

/// Git's markers around each place where the two differ, so that either choice is valid JSON.
fn with_markers(ours: &str, theirs: &str) -> String {
    let whole = |lines: &[&str]| lines.iter().map(|line| format!("{line}\n")).collect::<String>();
    let (ours, theirs): (Vec<_>, Vec<_>) = (ours.lines().collect(), theirs.lines().collect());
    let diff = TextDiff::from_slices(&ours, &theirs);
    let parts = diff.ops().iter().map(|change| {
        let (own, other) = (whole(&ours[change.old_range()]), whole(&theirs[change.new_range()]));
        match change.tag() {
            DiffTag::Equal => own,
            _ => format!("<<<<<<< ours\n{own}=======\n{other}>>>>>>> theirs\n"),
        }
    });
    parts.collect()
}

/// An archive's lines are whole records, which are added and never changed.
fn by_line(base: &str, ours: &str, theirs: &str) -> (String, Vec<String>) {
    let [in_base, in_ours, in_theirs] =
        [base, ours, theirs].map(|text| text.lines().collect::<HashSet<_>>());
    let id = |line: &str| {
        Some(crate::json::read::<serde_json::Value>(line).ok()?.get("id")?.to_string())
    };
    let added = theirs.lines().filter(|line| !in_ours.contains(line) && !in_base.contains(line));
    let mut by_id: HashMap<_, _> =
        added.clone().filter_map(|line| Some((id(line)?, line))).collect();
    let (mut merged, mut conflicts, mut placed) = (String::new(), Vec::new(), HashSet::new());
    for line in ours.lines().filter(|line| in_theirs.contains(line) || !in_base.contains(line)) {
        match (!in_theirs.contains(line)).then(|| by_id.remove_entry(&id(line)?)).flatten() {
            Some((id, other)) => {
                merged += &with_markers(line, other);
                conflicts.push(format!("and archived {id}"));
                placed.insert(other);
            }
            None => merged.extend([line, "\n"]),
        }
    }
    merged.extend(added.filter(|line| !placed.contains(line)).flat_map(|line| [line, "\n"]));
    (merged, conflicts)
}

/// As git would, but a generated block is never a conflict: ours stays, until the next `render`.
fn as_text(
    mut base: String,
    ours: String,
    mut theirs: String,
) -> io::Result<(String, Vec<String>)> {
    let block = |text: &str| projection::block(text).ok().flatten();
    if let (Some(own), Some(other)) = (block(&ours), block(&theirs)) {
        if let Some(range) = block(&base) {
            if base[range.clone()] != ours[own.clone()] {
                base.replace_range(range, &ours[own.clone()]);
                theirs.replace_range(other, &ours[own]);
            }
        } else {
            theirs.replace_range(other, &ours[own]);
        }
    }
    let (merged, is_clean) =
        baba_repo::git::merge_text(&base, &ours, &theirs).map_err(io::Error::other)?;
    Ok((merged, Vec::from_iter((!is_clean).then(|| "its text".to_owned()))))
}
