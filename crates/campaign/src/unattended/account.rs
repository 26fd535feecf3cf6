//! A loop as its journal leaves it. What to do next follows from this alone.

use std::time::Duration;

use jiff::Timestamp;

use super::record::{Begun, Entry, Fate, Halt, Line, Origin, Settlement, Verdict, Work};
use super::scope::Skipped;
use crate::Spent;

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
