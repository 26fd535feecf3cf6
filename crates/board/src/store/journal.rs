//! What we wrote lately. Another program may put back a copy that it read before our write, which
//! no lock prevents; the journal shows that, and holds what is needed to mend it.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;

use serde::{Deserialize, Serialize};

use super::{Folder, PRIVATE_DIR};
use crate::json;

const FILE: &str = "journal.jsonl";
const VERSION: u32 = 1;
const KEPT_SECONDS: i64 = 24 * 3600;
const MAX_BYTES: u64 = 4 << 20;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Entry {
    version: u32,
    pub file: String,
    pub id: String,
    /// The marks of the record's earlier forms.
    earlier: Vec<u64>,
    pub text: String,
    /// Another branch has another board.
    branch: String,
    at: i64,
}

/// The same however the record is laid out.
fn mark(text: &str) -> u64 {
    let plain =
        json::read::<serde_json::Value>(text).map_or_else(|_| text.into(), |v| v.to_string());
    xxhash_rust::xxh3::xxh3_64(plain.as_bytes())
}

impl Entry {
    pub fn new(file: &str, id: &str, before: Option<&str>, text: &str) -> Self {
        let earlier = before.into_iter().map(mark).collect();
        Self {
            version: VERSION,
            file: file.into(),
            id: id.into(),
            earlier,
            text: text.into(),
            ..Self::default()
        }
    }

    /// Whether the record is gone, or is again as it was before we changed it.
    pub fn is_undone(&self, now: Option<&str>) -> bool {
        now.map(mark).is_none_or(|now| now != mark(&self.text) && self.earlier.contains(&now))
    }
}

fn branch(folder: &Folder) -> String {
    baba_repo::git::head_name(&folder.dir).unwrap_or_default()
}

/// The write has succeeded, so a failure here is not the caller's.
pub(crate) fn append(folder: &Folder, entries: Vec<Entry>) {
    let Ok(file) = folder.private(FILE) else { return };
    let (branch, at) = (branch(folder), jiff::Timestamp::now().as_second());
    let stamped = entries.into_iter().map(|entry| Entry { branch: branch.clone(), at, ..entry });
    // A line end comes first, in case a crash cut the last line short.
    let lines: String = stamped
        .filter_map(|entry| Some(format!("\n{}", serde_json::to_string(&entry).ok()?)))
        .collect();
    if file.metadata().is_ok_and(|file| file.len() > MAX_BYTES) {
        let old = fs::read(&file).unwrap_or_default();
        let _ = fs::write(&file, &old[old.len() / 2..]);
    }
    let opened = fs::File::options().create(true).append(true).open(file);
    let _ = opened.and_then(|mut file| file.write_all(lines.as_bytes()));
}

/// The last form of each record that was written on this branch within a day, in order.
pub(crate) fn recent(folder: &Folder) -> Vec<Entry> {
    let text = folder.read(&format!("{PRIVATE_DIR}/{FILE}")).ok().flatten().unwrap_or_default();
    let (branch, since) = (branch(folder), jiff::Timestamp::now().as_second() - KEPT_SECONDS);
    let entries = text.content.lines().filter_map(|line| serde_json::from_str::<Entry>(line).ok());
    let (mut latest, mut places) = (Vec::<Entry>::new(), BTreeMap::new());
    for entry in entries.filter(|e| e.version == VERSION && e.branch == branch && e.at >= since) {
        let place = *places.entry((entry.file.clone(), entry.id.clone())).or_insert(latest.len());
        match latest.get_mut(place) {
            Some(known) => {
                known.earlier.extend(entry.earlier);
                known.text = entry.text;
            }
            None => latest.push(entry),
        }
    }
    latest
}

pub(crate) fn forget(folder: &Folder) {
    let _ = folder.private(FILE).map(fs::remove_file);
}
