//! A loop as its user sees it.

use baba_board::clip;
use baba_repo::git::FileStat;
use jiff::Timestamp;
use serde::Serialize;

use super::account::{Account, Slice};
use super::config::in_words;
use super::record::PassedOver;
use super::scope::Skipped;
use super::{Delivery, Fate, Loops, Stop, report};
use crate::{Error, Spent};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Running,
    /// Until a retry is due.
    Sleeping,
    Paused,
    /// Its process is gone, and it can go on.
    Interrupted,
    Ended,
}

#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    /// `None` if there was nothing to do.
    pub id: Option<String>,
    pub state: State,
    pub stopped: Option<Stop>,
    pub reason: Option<String>,
    pub delivery: Option<Delivery>,
    pub branch: Option<String>,
    /// The task of the open slice.
    pub current: Option<String>,
    pub slices: Vec<SliceSummary>,
    /// Tasks that passed, and whose gates later work has broken.
    pub regressed: Vec<String>,
    pub passed_over: Vec<PassedOver>,
    /// The patches of slices that were cut short.
    pub unfinished: Vec<String>,
    pub queued_messages: usize,
    #[serde(flatten)]
    pub spent: Spent,
    pub seconds: u64,
    pub report: Option<String>,
    #[serde(skip)]
    pub progress: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct SliceSummary {
    pub slice: usize,
    pub task: String,
    pub description: String,
    pub passed: bool,
    pub commit: Option<String>,
    pub fate: Fate,
    pub failure: Option<String>,
    /// The id of the gate's run on the board.
    pub evidence: Option<String>,
    pub promoted: Vec<FileStat>,
    pub skipped: Vec<Skipped>,
    pub assumptions: Vec<String>,
    pub oversized: bool,
    pub patch: Option<String>,
    /// A patch of what was not promoted.
    pub left: Option<String>,
    pub run: Option<String>,
    #[serde(flatten)]
    pub spent: Spent,
    pub line: String,
}

impl Loops {
    /// Of the loop with this id, or else of the latest.
    pub fn summary(&self, id: Option<&str>) -> Result<Option<Summary>, Error> {
        let is_live = self.is_live();
        Ok(self.find(id)?.map(|account| Summary::of(self, &account, is_live)))
    }
}

impl Summary {
    pub(super) fn of(loops: &Loops, account: &Account, is_live: bool) -> Self {
        let (halt, id) = (account.halt.as_ref(), &account.origin.id);
        let fault = account.open.as_ref().and_then(|open| open.fault.as_ref());
        let sleep = fault.and_then(|(cause, until)| {
            let left = until.duration_since(Timestamp::now()).try_into().ok()?;
            Some(format!("trying again in {}: {cause}", in_words(left)))
        });
        let state = match halt.map(|halt| halt.stop) {
            Some(Stop::Paused) => State::Paused,
            _ if account.is_over() => State::Ended,
            None if is_live && sleep.is_some() => State::Sleeping,
            None if is_live => State::Running,
            _ => State::Interrupted,
        };
        let slices: Vec<_> = account.slices.iter().map(SliceSummary::of).collect();
        Self {
            id: Some(id.clone()),
            state,
            stopped: halt.map(|halt| halt.stop),
            reason: halt.map(|halt| halt.reason.clone()).or(sleep.filter(|_| is_live)),
            delivery: Some(account.origin.delivery),
            branch: account.branch.clone(),
            current: account.open.as_ref().map(|open| open.begun.task.clone()),
            regressed: account.regressed.clone(),
            passed_over: halt.map(|halt| halt.passed_over.clone()).unwrap_or_default(),
            unfinished: account.unfinished.clone(),
            queued_messages: loops.messages().len(),
            spent: account.spent(),
            seconds: account.elapsed.as_secs(),
            report: (halt.is_some() || !slices.is_empty()).then(|| Loops::shown(id, report::FILE)),
            progress: progress(account),
            slices,
        }
    }

    pub fn of_nothing(reason: &str, passed_over: Vec<PassedOver>) -> Self {
        Self {
            id: None,
            state: State::Ended,
            stopped: Some(Stop::Done),
            reason: Some(reason.to_owned()),
            delivery: None,
            branch: None,
            current: None,
            slices: Vec::new(),
            regressed: Vec::new(),
            passed_over,
            unfinished: Vec::new(),
            queued_messages: 0,
            spent: Spent::default(),
            seconds: 0,
            report: None,
            progress: String::new(),
        }
    }

    /// Whether a person must look into something, beyond reviewing the work.
    pub fn has_trouble(&self) -> bool {
        self.stopped.is_some_and(Stop::is_trouble)
            || !self.regressed.is_empty()
            || self.slices.iter().any(|slice| slice.fate == Fate::Blocked)
    }

    /// Where it stands, in a sentence.
    pub fn standing(&self) -> String {
        let state = match self.state {
            State::Running => "Running",
            State::Sleeping => "Sleeping",
            State::Paused => "Paused",
            State::Interrupted => "Unfinished",
            State::Ended if self.id.is_none() => "Nothing ran",
            State::Ended => "Ended",
        };
        let at = self.current.as_ref().map(|task| format!(" at {task}")).unwrap_or_default();
        let reason =
            self.reason.as_ref().map(|it| format!(": {}", clip(it, 500).trim_end_matches('.')));
        format!("{state}{at}{}.", reason.unwrap_or_default())
    }

    /// Short enough for a phone.
    pub(super) fn headline(&self) -> String {
        format!("{} {}", self.standing(), self.progress).trim_end().to_owned()
    }
}

impl SliceSummary {
    fn of(slice: &Slice) -> Self {
        let Slice { begun, work, verdict, settlement, .. } = slice.clone();
        Self {
            slice: slice.number,
            task: begun.task,
            description: begun.description,
            passed: slice.has_passed(),
            commit: slice.commit().map(str::to_owned),
            fate: settlement.fate,
            oversized: verdict.oversize().is_some(),
            failure: verdict.failure,
            evidence: verdict.evidence.map(|evidence| evidence.id),
            promoted: if slice.has_passed() { verdict.promoted } else { Vec::new() },
            skipped: verdict.skipped,
            assumptions: work.words.assumptions,
            patch: settlement.patch,
            left: settlement.left,
            run: work.run,
            spent: slice.spent,
            line: slice.line(),
        }
    }
}

pub(super) fn progress(account: &Account) -> String {
    let passed = account.slices.iter().filter(|slice| slice.has_passed()).count();
    let blocked =
        account.slices.iter().filter(|slice| slice.settlement.fate == Fate::Blocked).count();
    let mut text =
        format!("Loop {}: {passed} of {} slices passed", account.origin.id, account.slices.len());
    for (count, what) in [(blocked, "blocked"), (account.regressed.len(), "broken by later work")] {
        text.extend(
            (count > 0)
                .then(|| format!(", {count} {} {what}", if count == 1 { "task" } else { "tasks" })),
        );
    }
    let cost = account.spent().cost.map_or("cost unknown".into(), |cost| format!("${cost:.2}"));
    format!("{text}; {}, {cost}.", in_words(account.elapsed))
}
