//! What we wrote lately. Another program may put back a copy that it read before our write, which
//! no lock prevents; the journal shows that, and holds what is needed to mend it.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Folder, PRIVATE_DIR};
use crate::json;

const FILE: &str = "journal.jsonl";
const VERSION: u32 = 1;
const KEPT_SECONDS: i64 = 24 * 3600;
const MAX_BYTES: u64 = 8 << 20;

/// One write of one record.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Entry {
    version: u32,
    pub file: String,
    pub id: String,
    before: Option<String>,
    text: String,
    /// What git last did to the work tree. After its next checkout or merge, any board may be there.
    epoch: String,
    at: i64,
}

/// A record that went back to an earlier form.
pub(crate) struct Setback<'e> {
    /// That form; `None` if the record vanished.
    pub to: Option<&'e str>,
    pub from: &'e str,
}

impl Entry {
    pub fn new(file: &str, id: &str, before: Option<&str>, text: &str) -> Self {
        let (file, id, text) = (file.into(), id.into(), text.into());
        Self { version: VERSION, file, id, before: before.map(Into::into), text, ..Self::default() }
    }
}

/// `writes` are those of one record, in order, and `now` is its text today. What each next write
/// found there shows a setback that has been written over since.
pub(crate) fn setbacks<'e>(writes: &'e [Entry], now: Option<&'e str>) -> Vec<Setback<'e>> {
    let plain = |text: Option<&str>| {
        text.map(|t| json::read::<Value>(t).map_or_else(|_| t.into(), |v| v.to_string()))
    };
    let found = writes.iter().skip(1).map(|next| next.before.as_deref()).chain([now]);
    let mut earlier = std::collections::HashSet::from([None]);
    let setbacks = writes.iter().zip(found).filter_map(|(write, found)| {
        earlier.insert(plain(write.before.as_deref()));
        let form = plain(found);
        let is_undone = earlier.contains(&form) && form != plain(Some(&write.text));
        is_undone.then_some(Setback { to: found, from: &write.text })
    });
    setbacks.collect()
}

fn epoch(folder: &Folder) -> String {
    baba_repo::git::last_move(&folder.dir).unwrap_or_default()
}

fn lines(entries: impl Iterator<Item = Entry>) -> String {
    // A line end comes first, in case a crash cut the last line short.
    entries.filter_map(|entry| Some(format!("\n{}", serde_json::to_string(&entry).ok()?))).collect()
}

/// The write has succeeded, so a failure here is not the caller's.
pub(crate) fn append(folder: &Folder, entries: Vec<Entry>) {
    let Ok(file) = folder.private(FILE) else { return };
    let (epoch, at) = (epoch(folder), jiff::Timestamp::now().as_second());
    let lines = lines(entries.into_iter().map(|entry| Entry { epoch: epoch.clone(), at, ..entry }));
    if file.metadata().is_ok_and(|file| file.len() > MAX_BYTES) {
        let old = fs::read(&file).unwrap_or_default();
        let _ = fs::write(&file, &old[old.len() / 2..]);
    }
    let opened = fs::File::options().create(true).append(true).open(file);
    let _ = opened.and_then(|mut file| file.write_all(lines.as_bytes()));
}

/// The writes of each record within a day, and since git last replaced files.
pub(crate) fn recent(folder: &Folder) -> Vec<Vec<Entry>> {
    let text = folder.read(&format!("{PRIVATE_DIR}/{FILE}")).ok().flatten().unwrap_or_default();
    let (epoch, since) = (epoch(folder), jiff::Timestamp::now().as_second() - KEPT_SECONDS);
    let entries = text.content.lines().filter_map(|line| serde_json::from_str::<Entry>(line).ok());
    let (mut records, mut places) = (Vec::<Vec<Entry>>::new(), BTreeMap::new());
    for entry in entries.filter(|e| e.version == VERSION && e.epoch == epoch && e.at >= since) {
        let place = *places.entry((entry.file.clone(), entry.id.clone())).or_insert(records.len());
        match records.get_mut(place) {
            Some(writes) => writes.push(entry),
            None => records.push(vec![entry]),
        }
    }
    records
}

pub(crate) fn forget(folder: &Folder, goes: impl Fn(&Entry) -> bool) {
    let kept = lines(recent(folder).into_iter().flatten().filter(|entry| !goes(entry)));
    let _ = folder.private(FILE).map(|file| fs::write(file, kept));
}
