//! Settles the marked conflicts for one side. `git checkout --ours` would drop all else that the
//! other side did.

use super::Side;
use crate::board::HANDOFF_FILE;
use crate::store::{damaged, shown};
use crate::{Decision, Draft, Record, Requirement, Result, Task, Verification, archive, json};

/// `None` if there are no markers.
pub(super) fn choose(text: &str, side: Side) -> Option<String> {
    let (mut is_kept, mut has_markers) = (true, false);
    let lines = text.split_inclusive('\n').filter(|line| {
        is_kept = match line.get(..7) {
            Some("<<<<<<<") => side == Side::Ours,
            Some("|||||||") => false,
            Some("=======") => side == Side::Theirs,
            Some(">>>>>>>") => true,
            _ => return is_kept,
        };
        has_markers = true;
        false
    });
    let chosen: String = lines.collect();
    has_markers.then_some(chosen)
}

impl Draft {
    /// Gives the files that it changed. If one would not parse, none is written.
    pub fn resolve(&mut self, side: Side) -> Result<Vec<String>> {
        let own = [Verification::FILE, Task::FILE, Decision::FILE, Requirement::FILE, HANDOFF_FILE];
        let names = archive::files(&self.folder)?.into_iter().chain(own.map(str::to_owned));
        let mut settled = Vec::new();
        for name in names {
            let file = self.folder.read(&name)?.unwrap_or_default();
            let Some(chosen) = choose(&file.content, side) else { continue };
            if name.ends_with(".json") {
                json::check(&chosen).map_err(|fault| damaged(&name, fault))?;
            }
            settled.push((name, file.encode(&chosen)));
        }
        settled
            .iter()
            .map(|(name, bytes)| self.folder.replace(name, bytes).map(|()| shown(name)))
            .collect()
    }
}
