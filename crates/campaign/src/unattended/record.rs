//! A loop's journal, and the account that follows from it. What to do next follows from that alone.

use std::time::Duration;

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

#[derive(Debug, Clone)]
pub(super) struct Open {
    pub begun: Begun,
    pub spent: Spent,
    pub work: Option<Work>,
    pub verdict: Option<Verdict>,
    /// Why the worker last could not work, and when it is tried again.
    pub fault: Option<(String, Timestamp)>,
}

#[derive(Debug, Clone)]
pub(super) struct Slice {
    pub number: usize,
    pub begun: Begun,
    pub spent: Spent,
    pub work: Work,
    pub verdict: Verdict,
    pub settlement: Settlement,
}

#[derive(Debug, Clone)]
pub(super) struct Account {
    pub origin: Origin,
    /// All that has passed. The branch follows it.
    pub tip: String,
    pub branch: Option<String>,
    pub slices: Vec<Slice>,
    pub open: Option<Open>,
    pub serial: u32,
    /// On all but the open slice.
    pub spent_before: Spent,
    pub messages: Vec<(Timestamp, String)>,
    /// The patches of dropped slices.
    pub unfinished: Vec<String>,
    pub regressed: Vec<String>,
    pub halt: Option<Halt>,
    pub elapsed: Duration,
}

impl Account {
    pub fn new(origin: Origin) -> Self {
        Self {
            tip: origin.start.clone(),
            origin,
            branch: None,
            slices: Vec::new(),
            open: None,
            serial: 0,
            spent_before: Spent::default(),
            messages: Vec::new(),
            unfinished: Vec::new(),
            regressed: Vec::new(),
            halt: None,
            elapsed: Duration::ZERO,
        }
    }

    pub fn apply(&mut self, line: Line) {
        self.elapsed = Duration::from_millis(line.milliseconds);
        match (line.entry, &mut self.open) {
            (Entry::Resumed, _) => self.halt = None,
            (Entry::Branched { name }, _) => self.branch = Some(name),
            (Entry::Heard { text }, _) => self.messages.push((line.at, text)),
            (Entry::Regressed { task }, _) => self.regressed.push(task),
            (Entry::Halted(halt), _) => self.halt = Some(halt),
            (Entry::Begun(begun), _) => {
                self.serial = begun.serial;
                let spent = Spent::default();
                self.open = Some(Open { begun, spent, work: None, verdict: None, fault: None });
            }
            (Entry::Started(_), _) | (_, None) => {}
            (Entry::Spent(spent), Some(open)) => open.spent = spent,
            (Entry::Faulted { cause, until }, Some(open)) => open.fault = Some((cause, until)),
            (Entry::Worked(work), Some(open)) => (open.work, open.fault) = (Some(work), None),
            (Entry::Judged(verdict), Some(open)) => open.verdict = Some(verdict),
            (Entry::Settled(settlement), Some(_)) => self.settle(settlement),
            (Entry::Dropped { patch }, Some(_)) => {
                self.unfinished.extend(patch);
                (self.spent_before, self.open) = (self.spent(), None);
            }
        }
    }

    pub fn settle(&mut self, settlement: Settlement) {
        self.spent_before = self.spent();
        if let Some(Open { begun, spent, work: Some(work), verdict: Some(verdict), .. }) =
            self.open.take()
        {
            let number = self.slices.len() + 1;
            let slice = Slice { number, begun, spent, work, verdict, settlement };
            self.tip = slice.commit().unwrap_or(&self.tip).to_owned();
            self.slices.push(slice);
        }
    }

    pub fn spent(&self) -> Spent {
        self.open.iter().fold(self.spent_before, |sum, open| sum.and(open.spent))
    }

    pub fn is_over(&self) -> bool {
        self.halt.as_ref().is_some_and(|halt| !halt.stop.is_resumable())
    }

    /// On the board.
    pub fn owner(&self) -> String {
        format!("{OWNER}{}", self.origin.id)
    }

    /// The tasks whose work the tip holds.
    pub fn delivered(&self) -> Vec<String> {
        let own = self.slices.iter().filter(|slice| slice.has_passed());
        let all = self.origin.inherited.iter().chain(own.map(|slice| &slice.begun.task));
        all.cloned().collect()
    }

    /// The failed slices of `task` since it was last taken up, the latest first.
    pub fn tries(&self, task: &str) -> impl Iterator<Item = &Slice> {
        let own = self.slices.iter().rev().filter(move |slice| slice.begun.task == task);
        own.take_while(|slice| slice.settlement.fate == Fate::Retry)
    }

    /// The last slice of each task, in order.
    pub fn outcomes(&self) -> Vec<&Slice> {
        let mut seen = std::collections::BTreeSet::new();
        let mut last: Vec<_> =
            self.slices.iter().rev().filter(|slice| seen.insert(&slice.begun.task)).collect();
        last.reverse();
        last
    }
}

/// How the name begins under which a loop claims tasks.
pub(super) const OWNER: &str = "loop-";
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

impl Slice {
    pub fn has_passed(&self) -> bool {
        self.settlement.fate.has_passed()
    }

    pub fn commit(&self) -> Option<&str> {
        self.verdict.commit.as_deref().filter(|_| self.has_passed())
    }

    /// Whether the worker changed what was not its to change.
    pub fn has_drifted(&self) -> bool {
        self.verdict.skipped.iter().any(Skipped::is_drift)
    }

    pub fn line(&self) -> String {
        let word = |text: &str| -> String {
            let plain =
                text.chars().map(|c| if c.is_whitespace() || c.is_control() { '_' } else { c });
            plain.take(96).collect()
        };
        let gate = match (&self.verdict.evidence, &self.verdict.failure) {
            (None, _) => "not-run",
            (_, None) => "passed",
            _ => "failed",
        };
        format!(
            "slice={} focus={} gate={gate} commit={} drift={} next={}",
            self.number,
            word(&self.begun.task),
            self.commit().map_or("none", short),
            if self.has_drifted() { "yes" } else { "no" },
            word(self.settlement.next.as_deref().unwrap_or("none")),
        )
    }
}

pub(super) fn short(commit: &str) -> &str {
    commit.get(..10).unwrap_or(commit)
}
