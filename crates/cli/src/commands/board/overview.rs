//! `status`: the board at a glance.

use std::collections::{BTreeMap, HashSet};

use baba_board::{Board, Filter, Status, Task, clip, query};
use baba_harness::board::Desk;
use serde::Serialize;

use super::view::{self, fitted};
use crate::Outcome;
use crate::failure::Failure;
use crate::findings::counted;
use crate::page::Page;
use crate::ui::{BAD, BOLD, CODE, DIM, GOOD, Ui, WARN, paint, plain};

pub const NO_BOARD: &str = "There is no board here yet. `baba board add TEXT` starts one.";
const MAX_ROWS: usize = 6;
const BAR_COLUMNS: usize = 20;

#[derive(Default, Serialize)]
struct Progress {
    completed: usize,
    /// Without the cancelled.
    total: usize,
}

/// Tasks by their ids.
#[derive(Serialize)]
struct Document<'a> {
    counts: BTreeMap<Status, usize>,
    in_progress: Vec<&'a str>,
    waiting_for_a_person: Vec<&'a str>,
    blocked: Vec<&'a str>,
    ready: Vec<&'a str>,
    waiting_for_others: Vec<&'a str>,
    milestones: &'a BTreeMap<&'a str, Progress>,
    stale_focus: Vec<&'a str>,
    lost_writes: usize,
}

fn bar(Progress { completed, total }: &Progress) -> String {
    let full = completed * BAR_COLUMNS / total.max(&1);
    paint(GOOD, "█".repeat(full)) + &paint(DIM, "░".repeat(BAR_COLUMNS - full))
}

fn ids<'t>(tasks: &[&'t Task]) -> Vec<&'t str> {
    tasks.iter().map(|task| task.id.as_str()).collect()
}

pub fn run(desk: &Desk, ui: &Ui) -> Result<Outcome, Failure> {
    let board = desk.board();
    view::warn_of_oddities(&board, ui)?;
    let (live, handoff) = (board.tasks()?, board.handoff()?);
    let (mut counts, mut whole, mut milestones) =
        (BTreeMap::new(), Progress::default(), BTreeMap::<&str, Progress>::new());
    let archived = board.archived_tasks()?.all().iter().filter(|task| live.get(&task.id).is_none());
    for task in live.all().iter().chain(archived) {
        *counts.entry(task.status).or_default() += 1;
        let own =
            (!task.milestone.is_empty()).then(|| milestones.entry(&task.milestone).or_default());
        for progress in own.into_iter().chain([&mut whole]) {
            progress.completed += usize::from(task.status == Status::Completed);
            progress.total += usize::from(task.status != Status::Cancelled);
        }
    }
    milestones.retain(|_, progress| progress.completed < progress.total);
    let those = |holds: &dyn Fn(&Task) -> bool| {
        let mut tasks: Vec<_> = live.all().iter().filter(|task| holds(task)).collect();
        query::sort(&mut tasks);
        tasks
    };
    let ready = board.ready(&Filter::default())?;
    let is_ready: HashSet<_> = ids(&ready).into_iter().collect();
    let working = those(&|task| task.status == Status::InProgress && !task.is_waiting());
    let (candidates, blocked) =
        (those(&Task::is_waiting), those(&|task| task.status == Status::Blocked));
    let held =
        those(&|task| task.status == Status::Planned && !is_ready.contains(task.id.as_str()));
    let (stale, lost) = (board.stale_focus(&handoff)?, board.lost()?.len());
    if lost > 0 {
        ui.warn(&format!(
            "{} of ours no longer on the board. See `baba board recover`.",
            counted(lost, "write")
        ));
    }
    if ui.wants_json() {
        ui.json(&Document {
            counts,
            in_progress: ids(&working),
            waiting_for_a_person: ids(&candidates),
            blocked: ids(&blocked),
            ready: ids(&ready),
            waiting_for_others: ids(&held),
            milestones: &milestones,
            stale_focus: stale.iter().map(|(id, _)| *id).collect(),
            lost_writes: lost,
        })?;
        return Ok(Outcome::Fine);
    }
    if !Board::exists(desk.root()) {
        ui.print(&format!("{NO_BOARD}\n"))?;
        return Ok(Outcome::Fine);
    }

    let mut page = Page::titled(desk.root());
    page.line(&format!(
        "{}  {} of {} done",
        bar(&whole),
        whole.completed,
        counted(whole.total, "task")
    ));
    let first_unmet =
        |task: &Task| board.waits_for(task).ok()?.first().map(|id| format!("after {id}"));
    for (title, style, tasks) in [
        ("Waiting for you", WARN, &candidates),
        ("In progress", WARN, &working),
        ("Blocked", BAD, &blocked),
        ("Ready", GOOD, &ready),
        ("Waiting for other tasks", DIM, &held),
    ] {
        if tasks.is_empty() {
            continue;
        }
        page.heading(style.bold(), &format!("{title} ({})", tasks.len()));
        let shown = &tasks[..tasks.len().min(MAX_ROWS)];
        view::rows(&mut page, 2, shown, |task| {
            let owner = Some(clip(&task.owner, 16))
                .filter(|name| task.status == Status::InProgress && !name.is_empty());
            Some((
                DIM,
                owner.or_else(|| first_unmet(task).filter(|_| task.status == Status::Planned))?,
            ))
        });
        page.more(tasks.len() - shown.len(), "`baba board list`");
    }
    if !milestones.is_empty() {
        page.heading(BOLD, "Milestones");
        for (name, progress) in milestones.iter().take(MAX_ROWS) {
            let count = format!("{}/{}", progress.completed, progress.total);
            page.line(&format!("  {}  {count:>7}  {}", bar(progress), plain(fitted(name, 45))));
        }
        page.more(milestones.len().saturating_sub(MAX_ROWS), "--json");
    }
    if !handoff.context.is_empty() {
        let remark = if stale.is_empty() { "" } else { ", and its focus is stale" };
        page.heading(
            BOLD,
            &format!(
                "Handoff, of {}{remark}",
                clip(handoff.timestamp.split('T').next().unwrap_or_default(), 20)
            ),
        );
        page.paragraph(2, DIM, &clip(&handoff.context, 230));
    }
    let next = [
        ("complete --verify", &candidates),
        ("show", &working),
        ("start", &ready),
        ("show", &blocked),
    ];
    if let Some((verb, task)) =
        next.into_iter().find_map(|(verb, tasks)| Some((verb, tasks.first()?)))
    {
        page.blank();
        page.labelled(CODE.bold(), "Next:", &format!("baba board {verb} {}", task.id));
    }
    ui.print(&page.finish())?;
    Ok(Outcome::Fine)
}
