//! Whether a loop has gone well enough to be let off this machine. Nobody asserts any of it.

use baba_board::{Board, Status};
use jiff::Timestamp;
use serde::Serialize;

use super::account::Slice;
use super::{Loops, Stop};
use crate::Error;

const LEAST_SLICES: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decision {
    ContinueLocal,
    Blocked,
    ReadyForCanary,
}

#[derive(Debug, Clone, Serialize)]
pub struct Rehearsal {
    /// The loop's.
    pub id: Option<String>,
    pub decision: Decision,
    pub ready: bool,
    pub score: usize,
    pub points: Vec<Point>,
    pub blockers: Vec<String>,
    pub summary: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct Point {
    pub name: &'static str,
    pub met: bool,
    /// Why it is not.
    pub detail: Option<String>,
}

/// Of the loop with this id, or else of the latest.
pub fn rehearse(loops: &Loops, id: Option<&str>) -> Result<Rehearsal, Error> {
    let (account, board) = (loops.find(id)?, Board::open(&loops.root));
    let slices = account.as_ref().map_or(&[][..], |account| &account.slices);
    let outcomes = account.as_ref().map(|account| account.outcomes()).unwrap_or_default();
    let regressed = account.as_ref().map_or(&[][..], |account| &account.regressed);
    let first = |is_so: &dyn Fn(&Slice) -> bool, what: &str| {
        slices
            .iter()
            .find(|slice| is_so(slice))
            .map(|slice| format!("slice {} {what}", slice.number))
    };
    let red =
        outcomes.iter().find(|slice| !slice.has_passed() || regressed.contains(&slice.begun.task));
    let written = board.handoff()?.timestamp.parse::<Timestamp>().ok();
    let is_stale =
        |last: &&Slice| written.is_none_or(|at| at.as_second() < last.begun.since.as_second());
    let protected = first(
        &|slice| slice.verdict.skipped.iter().any(|file| file.protected),
        "was not chosen by a person, and went into protected scope",
    );
    let mut blockers: Vec<_> = protected.iter().map(|_| "protected-scope".to_owned()).collect();
    let faults = [
        (
            "enough-slices",
            (slices.len() < LEAST_SLICES)
                .then(|| format!("it has {} of {LEAST_SLICES}", slices.len())),
        ),
        ("focus-kept", first(&Slice::has_drifted, "changed files outside its scope")),
        ("gates-green", red.map(|slice| format!("the gate of {} does not pass", slice.begun.task))),
        ("small-commits", first(&|slice| slice.verdict.oversize().is_some(), "is oversized")),
        (
            "fresh-handoff",
            slices.last().filter(is_stale).map(|_| "it is older than the last slice".into()),
        ),
        ("no-protected-pick", protected),
    ];
    let points = faults.map(|(name, fault)| {
        let detail =
            fault.or_else(|| slices.is_empty().then(|| "there is no slice to show it".into()));
        Point { name, met: detail.is_none(), detail }
    });

    for task in outcomes.iter().map(|slice| &slice.begun.task) {
        if board.task(task)?.is_some_and(|task| task.status == Status::Blocked) {
            blockers.push(task.replace(char::is_whitespace, "_"));
        }
    }
    let stop = account.as_ref().and_then(|account| account.halt.as_ref()).map(|halt| halt.stop);
    if matches!(
        stop,
        Some(Stop::Paused | Stop::Error | Stop::WorkerFailing | Stop::RetryExhausted | Stop::Disk)
    ) {
        blockers.push("loop-halted".into());
    }
    let score = points.iter().filter(|point| point.met).count();
    let (decision, name) = match score == points.len() {
        _ if !blockers.is_empty() => (Decision::Blocked, "blocked"),
        true => (Decision::ReadyForCanary, "ready-for-canary"),
        false => (Decision::ContinueLocal, "continue-local"),
    };
    let ready = decision == Decision::ReadyForCanary;
    let summary = format!(
        "unattended-rehearsal: decision={name} ready={} score={score}/{} blockers={}",
        if ready { "yes" } else { "no" },
        points.len(),
        if blockers.is_empty() { "none".into() } else { blockers.join(",") },
    );
    let id = account.as_ref().map(|account| account.origin.id.clone());
    Ok(Rehearsal { id, decision, ready, score, points: points.into(), blockers, summary })
}
