//! The loop's part of the board's handoff. What people wrote there stays.

use std::time::{Duration, Instant};

use baba_board::handoff::{Checkpoint, Work};
use baba_board::projection::State;
use baba_board::{Board, Status, clip, excerpt};
use baba_harness::board::Desk;

use super::account::{Account, short};
use super::{Fate, summary};
use crate::Error;

pub(super) const MARK: &str = "[loop]";
const MOST_ITEMS: usize = 5;

/// `notes` are the worker's own, from the middle of a slice.
pub(super) fn write(desk: &Desk, account: &Account, notes: Option<&str>) -> Result<(), Error> {
    let work = Work::of(desk.root(), Instant::now() + Duration::from_secs(5));
    Ok(Board::edit(desk.root(), |draft| {
        let checkpoint = checkpoint(draft, account, notes)?;
        draft.checkpoint(&checkpoint, &work)?;
        draft.render(|page| page.exists && page.state == State::Drifted).map(drop)
    })?)
}

fn checkpoint(
    board: &Board,
    account: &Account,
    notes: Option<&str>,
) -> baba_board::Result<Checkpoint> {
    let (old, tasks, outcomes) = (board.handoff()?, board.tasks()?, account.outcomes());
    let mut context = vec![summary::progress(account)];
    context.extend(
        account.halt.iter().map(|halt| format!("It stopped: {}.", clip(&halt.reason, 200))),
    );
    if let Some(open) = &account.open {
        let notes = notes.map(|notes| format!(": {}", excerpt(notes, 1200))).unwrap_or_default();
        context.push(format!("{} is under way{notes}", open.begun.task));
    }

    let mut waiting = account.delivered();
    waiting.retain(|id| tasks.get(id).is_some_and(baba_board::Task::is_waiting));
    waiting.dedup();
    let mut actions = Vec::new();
    if !waiting.is_empty() {
        let place = account.branch.as_ref().map_or("the loop's patches", String::as_str);
        actions.push(format!(
            "Review and merge {place}, then close {}",
            clip(&waiting.join(" "), 200)
        ));
    }
    let next = account.open.as_ref().map(|open| &open.begun.task);
    let next = next.or(account.slices.last().and_then(|slice| slice.settlement.next.as_ref()));
    let next = next.filter(|id| tasks.get(id).is_some());
    actions.extend(next.map(|id| format!("Work on {id}")));

    let is_blocked = |id: &str| tasks.get(id).is_some_and(|task| task.status == Status::Blocked);
    let blocked = outcomes.iter().filter(|slice| is_blocked(&slice.begun.task)).map(|slice| {
        let cause = match slice.settlement.fate {
            Fate::Blocked => slice.verdict.failure.as_deref().unwrap_or_default(),
            _ => "later work has broken it",
        };
        format!("{}: {}", slice.begun.task, clip(cause, 140))
    });
    let assumed =
        outcomes.iter().filter(|slice| waiting.contains(&slice.begun.task)).flat_map(|slice| {
            slice
                .work
                .words
                .assumptions
                .iter()
                .map(|it| format!("{} assumed: {}", slice.begun.task, clip(it, 140)))
        });
    let commits =
        account.slices.iter().rev().filter(|_| account.branch.is_some()).filter_map(|slice| {
            Some(format!("{} {}", short(slice.commit()?), clip(&slice.begun.description, 60)))
        });
    let commits: Vec<_> = commits.take(3).collect();
    let lines: Vec<_> = old.context.lines().map(str::to_owned).collect();
    Ok(Checkpoint {
        context: Some(merged(&lines, [context.join(" ")]).join("\n")),
        next_actions: Some(merged(&old.next_actions, actions)),
        blockers: Some(merged(&old.blockers, blocked)),
        open_questions: Some(merged(&old.open_questions, assumed)),
        tasks: next.cloned().into_iter().collect(),
        validation: Some(
            account.slices.iter().rev().take(3).map(super::account::Slice::line).collect(),
        ),
        commits: Some(commits).filter(|commits| !commits.is_empty()),
        ..Checkpoint::default()
    })
}

fn merged(old: &[String], own: impl IntoIterator<Item = String>) -> Vec<String> {
    let theirs = old.iter().filter(|item| !item.starts_with(MARK)).cloned();
    theirs.chain(own.into_iter().take(MOST_ITEMS).map(|item| format!("{MARK} {item}"))).collect()
}
