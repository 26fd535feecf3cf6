//! The record of one applied plan, in `.matryoshka/undo/<number>/`.
//!
//! `journal.json` is written after the old contents and before any edit. `done` follows the last edit.

use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::{Node, PlanError, io_error, platform};
use crate::snapshot::read_limited;
use crate::state::{self, StateDir, write_synced};

const VERSION: u32 = 1;
const RUNS_KEPT: usize = 20;
const MAX_RECORD_BYTES: u64 = 64 << 20;
const RECORD: &str = "journal.json";
const DONE: &str = "done";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(super) enum Fingerprint {
    Absent,
    File { xxh3: String },
    Link { target: String },
}

impl Fingerprint {
    pub(super) fn of(node: &Node) -> Self {
        match node {
            Node::Absent => Self::Absent,
            Node::Link(target) => Self::Link { target: target.clone() },
            Node::File { bytes, .. } => {
                Self::File { xxh3: format!("{:032x}", xxhash_rust::xxh3::xxh3_128(bytes)) }
            }
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Entry {
    pub path: String,
    pub before: Fingerprint,
    pub mode: Option<u32>,
    pub after: Fingerprint,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Record {
    version: u32,
    pub entries: Vec<Entry>,
    /// Outermost first.
    pub created_dirs: Vec<String>,
}

pub(super) struct Journal {
    pub dir: Utf8PathBuf,
    pub record: Record,
}

impl Journal {
    pub(super) fn begin(
        state: &StateDir,
        edits: &[(&str, &Node, &Node)],
        created_dirs: Vec<String>,
    ) -> Result<Self, PlanError> {
        let number = runs(state.path()).last().map_or(1, |(number, _)| number.saturating_add(1));
        let dir = state.path().join(format!("undo/{number:06}"));
        let entries = edits.iter().map(|(path, before, after)| Entry {
            path: (*path).to_owned(),
            before: Fingerprint::of(before),
            mode: before.mode(),
            after: Fingerprint::of(after),
        });
        let record = Record { version: VERSION, entries: entries.collect(), created_dirs };
        let save = || -> io::Result<()> {
            fs::create_dir_all(&dir)?;
            // Old contents may be private.
            platform::set_mode(&dir, 0o700)?;
            for (index, (_, before, _)) in edits.iter().enumerate() {
                if let Node::File { bytes, .. } = before {
                    write_synced(&dir.join(format!("before-{index}")), bytes)?;
                }
            }
            write_synced(&dir.join("journal.new"), &serde_json::to_vec_pretty(&record)?)?;
            fs::rename(dir.join("journal.new"), dir.join(RECORD))
        };
        save().map_err(io_error(state::DIR))?;
        Ok(Self { dir, record })
    }

    /// The runs that got as far as recording their plan, newest first.
    pub(super) fn all(root: &Utf8Path) -> impl Iterator<Item = Result<Self, PlanError>> {
        let dirs = runs(&root.join(state::DIR)).into_iter().rev().map(|(_, dir)| dir);
        dirs.filter(|dir| dir.join(RECORD).exists()).map(Self::load)
    }

    pub(super) fn latest(root: &Utf8Path) -> Result<Option<Self>, PlanError> {
        Self::all(root).next().transpose()
    }

    fn load(dir: Utf8PathBuf) -> Result<Self, PlanError> {
        let bytes = read_limited(&dir.join(RECORD), MAX_RECORD_BYTES)
            .map_err(|error| damaged(&dir, error))?;
        let record: Record =
            serde_json::from_slice(&bytes).map_err(|error| damaged(&dir, error))?;
        if record.version > VERSION {
            return Err(damaged(&dir, "a newer release wrote it"));
        }
        Ok(Self { dir, record })
    }

    /// What stood at the path of entry `index` before the run.
    pub(super) fn before(&self, index: usize, entry: &Entry) -> Result<Node, PlanError> {
        let node = match &entry.before {
            Fingerprint::Absent => Node::Absent,
            Fingerprint::Link { target } => Node::Link(target.clone()),
            Fingerprint::File { .. } => {
                let saved = fs::read(self.dir.join(format!("before-{index}")));
                Node::File { bytes: saved.map_err(|e| damaged(&self.dir, e))?, mode: entry.mode }
            }
        };
        if Fingerprint::of(&node) != entry.before {
            return Err(damaged(&self.dir, format!("its copy of {} is damaged", entry.path)));
        }
        Ok(node)
    }

    pub(super) fn is_done(&self) -> bool {
        self.dir.join(DONE).exists()
    }

    /// Marks the run as under way again, so that a killed undo is finished like a killed run.
    pub(super) fn reopen(&self) -> Result<(), PlanError> {
        if !self.is_done() {
            return Ok(());
        }
        fs::remove_file(self.dir.join(DONE)).map_err(io_error(state::DIR))
    }

    pub(super) fn finish(&self, state: &StateDir) -> Result<(), PlanError> {
        write_synced(&self.dir.join(DONE), b"").map_err(io_error(state::DIR))?;
        for (_, old) in runs(state.path()).iter().rev().skip(RUNS_KEPT) {
            // A leftover only takes space, and the next run tries again.
            let _ = discard(old);
        }
        Ok(())
    }

    pub(super) fn discard(&self) -> Result<(), PlanError> {
        discard(&self.dir).map_err(io_error(state::DIR))
    }
}

/// The record goes first, so that a half-removed run is not mistaken for a damaged one.
fn discard(dir: &Utf8Path) -> io::Result<()> {
    if dir.join(RECORD).exists() {
        fs::remove_file(dir.join(RECORD))?;
    }
    fs::remove_dir_all(dir)
}

/// Oldest first.
fn runs(state: &Utf8Path) -> Vec<(u64, Utf8PathBuf)> {
    let dirs = state.join("undo").read_dir_utf8().into_iter().flatten().flatten();
    let mut runs: Vec<_> =
        dirs.filter_map(|dir| Some((dir.file_name().parse().ok()?, dir.into_path()))).collect();
    runs.sort();
    runs
}

fn damaged(dir: &Utf8Path, cause: impl ToString) -> PlanError {
    let path = format!("{}/undo/{}", state::DIR, dir.file_name().unwrap_or_default());
    PlanError::Journal { path, cause: cause.to_string() }
}
