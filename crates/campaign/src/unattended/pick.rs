//! Which task comes next, and why the others do not.

use baba_board::{Board, BoardError, Filter, Status, Task, query};
use baba_harness::board::{Desk, Gate};

use super::account::Account;
use super::record::PassedOver;
use super::{Config, Delivery, protected};
use crate::Error;

pub(super) struct Picker<'a> {
    pub desk: &'a Desk,
    pub config: &'a Config,
    pub account: &'a Account,
    /// What a person wants done before the rest.
    pub first: &'a [String],
}

pub(super) struct Pick {
    pub next: Option<Next>,
    pub passed_over: Vec<PassedOver>,
}

pub(super) struct Next {
    pub task: Task,
    /// By a person.
    pub is_chosen: bool,
}

/// The tasks that others may build on before they are closed. One that a person has reopened is none.
pub(super) fn verified(board: &Board, account: &Account) -> Result<Vec<String>, BoardError> {
    let (tasks, mut ids) = (board.tasks()?, account.delivered());
    let is_reported = |id: &String| {
        account.origin.delivery == Delivery::ReportOnly && !account.origin.inherited.contains(id)
    };
    ids.retain(|id| is_reported(id) || tasks.get(id).is_some_and(Task::is_waiting));
    Ok(ids)
}

/// Its own, or `--check`, or the project's test command.
pub(super) fn gate(desk: &Desk, config: &Config, task: &Task) -> Result<Gate, BoardError> {
    match config.options.check.as_deref().map(str::trim) {
        Some(typed) if task.gate.is_empty() && !typed.is_empty() => {
            Ok(Gate { command: typed.to_owned(), is_approved: true, is_usual: false })
        }
        _ => desk.gate_of(task),
    }
}

impl Picker<'_> {
    pub fn pick(&self) -> Result<Pick, Error> {
        let (board, config) = (self.desk.board(), self.config);
        let verified = verified(&board, self.account)?;
        let filter = Filter { milestone: config.milestone.clone(), ..Filter::default() };
        let is_chosen =
            |task: &Task| config.tasks.contains(&task.id) || self.first.contains(&task.id);
        let mut tasks: Vec<_> = board.tasks()?.all().iter().collect();
        tasks.retain(|task| {
            let is_wanted =
                task.status == Status::Planned && config.tasks.is_empty() && filter.admits(task);
            let is_tried = self.account.slices.iter().any(|slice| slice.begun.task == task.id);
            let is_due = is_chosen(task) && (task.status == Status::Planned || !is_tried);
            (is_wanted || is_due) && !task.id.is_empty() && !verified.contains(&task.id)
        });
        query::sort(&mut tasks);
        tasks.sort_by_key(|task| !self.first.contains(&task.id));

        let mut pick = Pick { next: None, passed_over: Vec::new() };
        for task in tasks {
            let mut unmet = board.waits_for(task)?;
            unmet.retain(|id| !verified.iter().any(|other| other == id));
            let reason = match unmet.is_empty() {
                true => self.hindrance(task, is_chosen(task))?,
                false => Some(format!("it waits for {}", unmet.join(", "))),
            };
            match reason {
                Some(reason) => pick.passed_over.push(PassedOver { task: task.id.clone(), reason }),
                None if pick.next.is_some() => {}
                None => pick.next = Some(Next { task: task.clone(), is_chosen: is_chosen(task) }),
            }
        }
        Ok(pick)
    }

    fn hindrance(&self, task: &Task, is_chosen: bool) -> Result<Option<String>, Error> {
        let id = &task.id;
        if task.status != Status::Planned {
            return Ok(Some(format!(
                "it is {}; `baba board update {id} --status planned` frees it",
                task.status
            )));
        } else if !is_chosen && let Some(scope) = protected::of_task(task) {
            return Ok(Some(format!("it is protected scope ({scope}); `--task {id}` chooses it")));
        } else if !is_chosen && !task.owner.is_empty() {
            return Ok(Some(format!("it is assigned to {}", baba_board::excerpt(&task.owner, 60))));
        }
        match gate(self.desk, self.config, task) {
            Ok(gate) if !self.config.may_run(&gate) => {
                Ok(Some(format!("with no sandbox, its gate needs `baba board trust {id}`")))
            }
            Ok(_) => Ok(None),
            Err(BoardError::Refused(_)) => Ok(Some(format!(
                "it has no gate; `baba board update {id} --gate COMMAND` sets one"
            ))),
            Err(error) => Err(error.into()),
        }
    }
}
