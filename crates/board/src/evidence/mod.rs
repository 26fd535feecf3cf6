//! Evidence is run, not asserted: what counts as proof, and the one way to complete a task.

pub mod rationale;
mod run;
mod tree;

use serde_json::Value;

use self::rationale::Sensitivity;
pub use self::run::Run;
pub use self::tree::Tree;
use crate::edit::{field, required};
use crate::records::now;
use crate::{Board, BoardError, Draft, Objection, Result, Status, Task, Verification, ids};

fn command_hash(command: &str) -> String {
    format!("xxh3:{:016x}", xxhash_rust::xxh3::xxh3_64(command.trim().as_bytes()))
}

pub(crate) fn is_of_another_gate(record: &Verification, task: &Task) -> bool {
    !task.gate.is_empty()
        && !record.command_hash.is_empty()
        && record.command_hash != command_hash(&task.gate)
}

/// What a task's evidence is measured against.
#[derive(Debug, Clone)]
pub struct Circumstances {
    /// The gate of tasks that name none.
    pub default_gate: Option<String>,
    /// [`Tree::hash`] as it now stands.
    pub tree_hash: String,
}

impl Circumstances {
    pub fn gate_of<'a>(&'a self, task: &'a Task) -> Option<&'a str> {
        Some(task.gate.as_str()).filter(|gate| !gate.is_empty()).or(self.default_gate.as_deref())
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Standing<'b> {
    /// The gate has never run.
    Unproven,
    Failed(&'b Verification),
    /// It passed on other content.
    Stale(&'b Verification),
    Proven(&'b Verification),
}

impl<'b> Standing<'b> {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unproven => "none",
            Self::Failed(_) => "failed",
            Self::Stale(_) => "stale",
            Self::Proven(_) => "passed",
        }
    }

    /// The record that proves `task`, or why there is none.
    pub fn proof(
        self,
        task: &Task,
        gate: Option<&str>,
    ) -> std::result::Result<&'b Verification, Objection> {
        let id = &task.id;
        let rerun = format!(
            "`baba board complete {id} --verify` runs it, and completes the task if it passes"
        );
        Err(match (self, gate) {
            (Self::Proven(record), _) => return Ok(record),
            (Self::Unproven, None) => no_gate(task),
            (Self::Unproven, Some(gate)) => {
                let gate = crate::shown_command(gate);
                Objection::new(
                    "no-evidence",
                    format!("{id} has no run of its gate, `{gate}`"),
                    rerun,
                )
            }
            (Self::Failed(record), _) => Objection::new(
                "gate-failed",
                format!("the last run of the gate of {id} failed ({})", record.id),
                format!("mend the cause; then {rerun}"),
            ),
            (Self::Stale(record), _) if !record.changed_meanwhile.is_empty() => Objection::new(
                "stale-evidence",
                format!(
                    "{} changed while the gate of {id} ran",
                    record.changed_meanwhile.join(", ")
                ),
                format!("if the gate itself writes that each time, have git ignore it; {rerun}"),
            ),
            (Self::Stale(record), _) => Objection::new(
                "stale-evidence",
                format!("the files have changed since the evidence for {id} ({})", record.id),
                rerun,
            ),
        })
    }
}

pub fn no_gate(task: &Task) -> Objection {
    Objection::new(
        "no-gate",
        format!("{} has no gate, and the project has no test command", task.id),
        format!(
            "`baba board update {} --gate COMMAND` sets one; a person can use `verify --inspect`",
            task.id
        ),
    )
}

/// Who asks for a task to be closed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Closer {
    /// A program, an agent, or anyone who could not be asked.
    Unattended,
    /// Someone who has seen the decision packet, and agreed.
    Person(String),
}

impl Board {
    /// Every record for a task, the oldest first.
    pub fn evidence_for(&self, task: &Task) -> Result<Vec<&Verification>> {
        let is_archived = self.tasks()?.get(&task.id).is_none();
        let archived = if is_archived { self.archived_verifications()?.all() } else { &[] };
        let all = archived.iter().chain(self.verifications()?.all());
        Ok(all.filter(|record| record.target == task.id).collect())
    }

    /// On one tree the latest word counts, so a failure outweighs an earlier pass.
    pub fn standing(&self, task: &Task, now: &Circumstances) -> Result<Standing<'_>> {
        let gate = now.gate_of(task).map(command_hash);
        let mut own = self.evidence_for(task)?;
        own.retain(|record| record.is_inspection() || Some(&record.command_hash) == gate.as_ref());
        // A merge lists the other side's records last, whenever they were made. A time that is
        // yet to come is from a wrong clock.
        let present = crate::records::now();
        own.sort_by_key(|record| Some(&record.timestamp).filter(|time| **time <= present));
        let is_current = |record: &Verification| {
            record.tree_hash == now.tree_hash
                && (record.changed_meanwhile.is_empty() || !record.has_passed())
        };
        Ok(match own.iter().rfind(|record| is_current(record)).or(own.last()) {
            None => Standing::Unproven,
            Some(record) if !record.has_passed() => Standing::Failed(record),
            Some(record) if is_current(record) => Standing::Proven(record),
            Some(record) => Standing::Stale(record),
        })
    }

    /// The record on which `task` may be completed.
    pub fn clearance(
        &self,
        task: &Task,
        now: &Circumstances,
        sensitivity: Option<&Sensitivity>,
    ) -> Result<&Verification> {
        let proof = self
            .standing(task, now)?
            .proof(task, now.gate_of(task))
            .map_err(BoardError::Refused)?;
        match sensitivity.filter(|_| rationale::given(task).next().is_none()) {
            Some(Sensitivity { cause, .. }) => Err(BoardError::refused(
                "rationale-required-to-complete-sensitive-task",
                format!("{} {cause}, so passing tests are not enough", task.id),
                format!(
                    "say why that is right: `baba board complete {} --rationale TEXT`",
                    task.id
                ),
            )),
            None => Ok(proof),
        }
    }
}

impl Draft {
    pub fn record(&mut self, given: &str, run: &Run) -> Result<Verification> {
        self.attest(given, run.0.clone())
    }

    /// The caller has made sure that `person` is one, and is there.
    pub fn record_inspection(
        &mut self,
        given: &str,
        person: &str,
        seen: &str,
        tree: &Tree,
    ) -> Result<Verification> {
        self.attest(
            given,
            Verification {
                status: "passed".into(),
                method: "inspect".into(),
                timestamp: now(),
                evidence: baba_gates::mask_prose(&required("account of the inspection", seen)?),
                inspected_by: required("name", person)?,
                tree_hash: tree.hash(),
                ..Verification::default()
            },
        )
    }

    fn attest(&mut self, given: &str, record: Verification) -> Result<Verification> {
        let (target, known) = (self.find_live(given)?.id, self.verifications()?);
        let id = ids::new::<Verification>(|id| known.get(id).is_some())?;
        self.verifications_mut()?
            .push(&Verification { id, target, target_type: "task".into(), ..record })
            .cloned()
    }

    /// Makes a task wait for a person, with evidence from a tree that need not be the checkout's.
    pub fn nominate(&mut self, given: &str, tree: &Circumstances) -> Result<Task> {
        let task = self.find_open(given)?;
        let proof = self.clearance(&task, tree, None)?.id.clone();
        self.await_person(&task, proof)
    }

    fn await_person(&mut self, task: &Task, proof: String) -> Result<Task> {
        if task.candidate != proof {
            self.note(
                &task.id,
                &format!("[done_candidate] {proof} passed; a person must close it"),
            )?;
        }
        self.set(
            &task.id,
            &[("status", field(Status::InProgress.name())), ("candidate", field(proof))],
        )
    }

    /// Completes a task on fresh evidence. A strategic one only becomes a candidate, unless a person asks.
    pub fn complete(
        &mut self,
        given: &str,
        now: &Circumstances,
        sensitivity: Option<&Sensitivity>,
        closer: &Closer,
    ) -> Result<Task> {
        let task = self.find_open(given)?;
        let proof = self.clearance(&task, now, sensitivity)?.id.clone();
        self.refuse_if_waiting(&task, &[])?;
        match closer {
            Closer::Unattended if task.strategic => return self.await_person(&task, proof),
            Closer::Person(name) => drop(self.note(&task.id, &format!("[closed] by {name}"))?),
            Closer::Unattended => {}
        }
        let status = field(Status::Completed.name());
        self.set(
            &task.id,
            &[("status", status), ("candidate", Value::Null), ("verification", field(proof))],
        )
    }
}
