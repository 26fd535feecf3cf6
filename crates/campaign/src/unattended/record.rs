//! The entries of a loop's journal.

use baba_repo::git::FileStat;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Delivery;
use super::scope::Skipped;
use super::worker::Words;
use crate::Spent;

pub(super) const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Line {
    pub at: Timestamp,
    /// How long the loop has been running.
    pub milliseconds: u64,
    #[serde(flatten)]
    pub entry: Entry,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "entry", rename_all = "snake_case")]
pub(super) enum Entry {
    Started(Origin),
    Resumed,
    Branched {
        name: String,
    },
    Heard {
        text: String,
    },
    Begun(Begun),
    /// On the open slice, so far.
    Spent(Spent),
    /// The worker could not work, so the slice stays open.
    Faulted {
        cause: String,
        until: Timestamp,
    },
    Worked(Work),
    Judged(Verdict),
    Settled(Settlement),
    /// The open slice is given up, and counts as no try.
    Dropped {
        patch: Option<String>,
    },
    /// Later work has broken its gate.
    Regressed {
        task: String,
    },
    Halted(Halt),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Origin {
    pub version: u32,
    pub id: String,
    /// Names its flags in the user's own folder, so that a record from elsewhere is never resumed.
    pub key: String,
    /// The user's own commit, below all that loops have added.
    pub base: String,
    pub start: String,
    pub delivery: Delivery,
    /// The tasks of earlier loops whose work `start` holds.
    pub inherited: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Begun {
    /// Counts dropped slices too.
    pub serial: u32,
    pub task: String,
    pub description: String,
    /// By a person.
    pub is_chosen: bool,
    pub since: Timestamp,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Work {
    pub tree: String,
    /// Why the worker did not get to its end.
    pub unfinished: Option<String>,
    pub words: Words,
    /// Our own agent's.
    pub run: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Verdict {
    /// `None` if it passed.
    pub failure: Option<String>,
    pub commit: Option<String>,
    /// The board's record of the gate's run, if it ran.
    pub evidence: Option<Evidence>,
    pub promoted: Vec<FileStat>,
    pub skipped: Vec<Skipped>,
    /// Why passing tests say little about it. Completes "it …".
    pub sensitive: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Evidence {
    pub id: String,
    pub summary: String,
    pub tree_hash: String,
    /// The end of a failed gate's.
    pub output: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Settlement {
    pub fate: Fate,
    pub next: Option<String>,
    /// The promoted work, with `patch-artifact`.
    pub patch: Option<String>,
    /// The work that was not promoted.
    pub left: Option<String>,
}

/// What a slice made of its task.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    Candidate,
    Closed,
    /// It passed, with `report-only`.
    Reported,
    Retry,
    Blocked,
    /// Someone changed the task meanwhile.
    Withdrawn,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Halt {
    pub stop: Stop,
    pub reason: String,
    pub passed_over: Vec<PassedOver>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PassedOver {
    pub task: String,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    /// No task is ready.
    Done,
    MaxSlices,
    MaxTime,
    MaxCost,
    NoProgress,
    Disk,
    /// It resets only after the loop's time is over.
    Quota,
    RetryExhausted,
    WorkerFailing,
    Stopped,
    Paused,
    Interrupted,
    Error,
}

impl Stop {
    pub fn is_resumable(self) -> bool {
        matches!(self, Self::Paused | Self::Interrupted | Self::Error)
    }

    /// Neither the board, a cap nor the user has ended it.
    pub fn is_trouble(self) -> bool {
        !matches!(
            self,
            Self::Done | Self::MaxSlices | Self::MaxTime | Self::MaxCost | Self::Stopped
        )
    }

    pub(super) fn since(self, reason: impl Into<String>) -> Halt {
        Halt { stop: self, reason: reason.into(), passed_over: Vec::new() }
    }
}

impl Fate {
    pub fn has_passed(self) -> bool {
        matches!(self, Self::Candidate | Self::Closed | Self::Reported)
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Candidate => "waits for a person to close it",
            Self::Closed => "is closed on its evidence",
            Self::Reported => "would pass; nothing is delivered",
            Self::Retry => "is not done yet",
            Self::Blocked => "is blocked",
            Self::Withdrawn => "was changed meanwhile, so nothing is delivered",
        }
    }
}

const MOST_LINES: u64 = 400;
const MOST_FILES: usize = 15;

impl Verdict {
    /// Its size in words, if it is too large to review at a sitting.
    pub fn oversize(&self) -> Option<String> {
        let lines: u64 = self.promoted.iter().map(|file| file.added + file.removed).sum();
        let files = self.promoted.len();
        (lines > MOST_LINES || files > MOST_FILES).then(|| {
            format!("oversized: lines {lines}, files {files}; the aim is at most {MOST_LINES} and {MOST_FILES}")
        })
    }
}
