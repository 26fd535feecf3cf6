//! The `shadowed` rule: what the clients in use never read, where that looks like a mistake.

use std::collections::BTreeMap;

use baba_repo::{Finding, Snapshot};

use super::loader::Loader;
use super::report::{Cause, Hidden};
use super::table::{LEFTOVER, READERS};
use super::tree::{Files, Tree};

pub const SHADOWED: &str = "shadowed";

/// The files that a client in use will never read, or never read to the end.
pub fn shadowed(snapshot: &Snapshot) -> Vec<Finding> {
    let tree = Tree::new(snapshot, Files::Shared);
    let has_leftover = snapshot.has(LEFTOVER);
    // One finding for each file and remedy, however many clients it concerns.
    let mut lost: BTreeMap<_, (Hidden, Vec<&str>)> = BTreeMap::new();
    for reader in READERS.iter().filter(|reader| has_leftover || reader.is_in_use(&tree)) {
        let context = Loader::run(reader, &tree);

        for hidden in with_skills_as_one(context.hidden.into_iter().filter(|hidden| hidden.mistake))
        {
            // The finding goes where a person can open the file, and a comment can silence it.
            let file = match tree.read(&hidden.file) {
                Some(document) if !snapshot.has(&hidden.file) => document.real.clone(),
                _ => hidden.file.clone(),
            };
            let key = (file, hidden.reason.clone());
            lost.entry(key).or_insert_with(|| (hidden, Vec::new())).1.push(reader.name);
        }
    }
    let finding = |((file, _), (hidden, clients)): ((String, String), (Hidden, Vec<&str>))| {
        Finding::warning(SHADOWED, &file, &message(&hidden, &clients), &hidden.remedy)
            .at_line(hidden.line)
    };
    lost.into_iter().map(finding).collect()
}

/// A whole folder of skills that is out of a client's reach is one problem.
fn with_skills_as_one(hidden: impl Iterator<Item = Hidden>) -> Vec<Hidden> {
    let (skills, mut others): (Vec<_>, Vec<_>) =
        hidden.partition(|hidden| hidden.cause == Cause::UnlistedSkill);
    let count = skills.len();
    others.extend(skills.into_iter().next().map(|first| match count {
        1 => first,
        _ => Hidden { reason: format!("{}, and so misses {count} skills", first.reason), ..first },
    }));
    others
}

fn message(hidden: &Hidden, clients: &[&str]) -> String {
    let what = if hidden.line.is_some() { "this file from here on" } else { "this file" };
    let also = match clients.get(1..).unwrap_or_default() {
        [] => String::new(),
        others => format!(" (so does {})", others.join(", and ")),
    };
    let first = clients.first().unwrap_or(&"A client");
    format!("{first} never reads {what}: {}{also}", hidden.reason)
}
