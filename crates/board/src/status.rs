//! Moving a task between states. The way to `completed` is in `evidence`, and nowhere else.

use serde_json::Value;

use crate::edit::{field, required};
use crate::{BoardError, Draft, Result, Status, Task};

/// Who takes a task.
#[derive(Debug, Clone)]
pub struct Claim {
    pub owner: String,
    /// The commit that the work starts from.
    pub head: Option<String>,
}

impl Draft {
    /// A task that is neither completed nor cancelled.
    pub fn find_open(&self, given: &str) -> Result<Task> {
        let task = self.find_live(given)?;
        if task.status.is_closed() {
            let remedy = format!("`baba board update {} --status planned` opens it again", task.id);
            return Err(BoardError::refused(
                "task-closed",
                format!("{} is {}", task.id, task.status),
                remedy,
            ));
        }
        Ok(task)
    }

    pub(crate) fn refuse_if_waiting(&self, task: &Task, verified: &[String]) -> Result<()> {
        let mut unmet = self.waits_for(task)?;
        unmet.retain(|id| !verified.iter().any(|other| other == id));
        if !unmet.is_empty() {
            return Err(BoardError::refused(
                "dependencies-unmet",
                format!("{} waits for {}", task.id, unmet.join(", ")),
                "complete that first, or use `baba board update ID --drop-dependency OTHER`",
            ));
        }
        Ok(())
    }

    /// A second claim fails even for the same owner, since two agents may work under one name.
    pub fn start(&mut self, given: &str, claim: &Claim) -> Result<Task> {
        self.start_after(given, claim, &[])
    }

    /// The work builds on that of the `verified` dependencies, which need not be closed yet.
    pub fn start_after(&mut self, given: &str, claim: &Claim, verified: &[String]) -> Result<Task> {
        let (task, owner) = (self.find_open(given)?, required("owner", &claim.owner)?);
        let head = claim.head.as_deref();
        let id = &task.id;
        if task.status == Status::InProgress && !task.owner.is_empty() {
            return Err(BoardError::refused(
                "task-claimed",
                format!("{id} is already in progress, by {}", task.owner),
                format!(
                    "if it is yours, go on; else take another, or free it with `baba board update {id} --status planned`"
                ),
            ));
        }
        self.refuse_if_waiting(&task, verified)?;
        let is_busy_with = |other: &&Task| {
            other.status == Status::InProgress && other.owner == owner && !other.is_waiting()
        };
        if let Some(other) = self.tasks()?.all().iter().find(is_busy_with) {
            return Err(BoardError::refused(
                "owner-busy",
                format!("{owner} already has {} in progress", other.id),
                "complete or block that first; agents that work side by side each need an --owner",
            ));
        }
        let mut fields =
            vec![("status", field(Status::InProgress.name())), ("assigned_agent", field(owner))];
        fields.extend(
            head.filter(|_| task.base_commit.is_empty()).map(|head| ("base_commit", field(head))),
        );
        self.set(id, &fields)
    }

    /// Any change of state that needs no evidence. For `completed`, or none, the task stays as it is.
    pub fn move_to(
        &mut self,
        given: &str,
        status: Option<Status>,
        claim: Option<&Claim>,
    ) -> Result<Task> {
        match (status, claim) {
            (Some(Status::Planned), _) => self.reopen(given),
            (Some(Status::InProgress), Some(claim)) => self.start(given, claim),
            (Some(status @ (Status::Blocked | Status::Cancelled)), _) => {
                self.halt(given, status, "")
            }
            _ => self.find_live(given),
        }
    }

    pub fn block(&mut self, given: &str, reason: &str) -> Result<Task> {
        self.halt(given, Status::Blocked, &required("reason", reason)?)
    }

    pub fn cancel(&mut self, given: &str, reason: &str) -> Result<Task> {
        self.halt(given, Status::Cancelled, reason)
    }

    fn halt(&mut self, given: &str, status: Status, reason: &str) -> Result<Task> {
        let id = self.find_open(given)?.id;
        if !reason.trim().is_empty() {
            self.note(&id, &format!("[{status}] {reason}"))?;
        }
        self.set(&id, &[("status", field(status.name())), ("candidate", Value::Null)])
    }

    /// Makes a task planned again, and nobody's.
    pub fn reopen(&mut self, given: &str) -> Result<Task> {
        let task = self.find_live(given)?;
        let mut fields = vec![("status", field(Status::Planned.name()))];
        fields.extend(["assigned_agent", "candidate"].map(|key| (key, Value::Null)));
        if task.status == Status::Completed {
            let proof = Some(&task.verification).filter(|id| !id.is_empty());
            let proof = proof.map(|id| format!(" on {id}")).unwrap_or_default();
            self.note(&task.id, &format!("[reopened] it was completed{proof}"))?;
            fields.extend(["verification", "base_commit"].map(|key| (key, Value::Null)));
        }
        self.set(&task.id, &fields)
    }
}
