//! What is wrong with a board. An error stops work; a warning is an oddity that we read past.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use crate::board::HANDOFF_FILE;
use crate::handoff::LARGE_CHARS;
use crate::projection::State;
use crate::store::shown;
use crate::{
    Board, BoardError, Decision, Record, Requirement, Result, Status, Table, Task, Verification,
    cycles,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Weight {
    Error,
    Warning,
}

#[derive(Debug, Clone, Serialize)]
pub struct Problem {
    pub rule: &'static str,
    pub severity: Weight,
    pub file: String,
    pub line: Option<usize>,
    pub message: String,
    pub remediation: String,
}

#[derive(Default)]
struct Problems(Vec<Problem>);

impl Problems {
    fn add(
        &mut self,
        severity: Weight,
        rule: &'static str,
        file: String,
        message: String,
        remedy: &str,
    ) {
        self.0.push(Problem {
            rule,
            severity,
            file,
            line: None,
            message,
            remediation: remedy.into(),
        });
    }

    fn failure(&mut self, error: &BoardError) {
        let (file, line, message) = match error {
            BoardError::Damaged { file, line, cause } => (file.clone(), Some(*line), cause.clone()),
            BoardError::Io { file, cause } => (file.clone(), None, cause.to_string()),
            other => (shown(""), None, other.to_string()),
        };
        if !self.0.iter().any(|known| known.file == file && known.message == message) {
            let (rule, remediation) = (error.reason(), error.remedy().into());
            self.0.push(Problem {
                rule,
                severity: Weight::Error,
                file,
                line,
                message,
                remediation,
            });
        }
    }

    fn ids<R: Record>(&mut self, table: &Table<R>) {
        table.flaw().iter().for_each(|flaw| self.failure(flaw));
        let mut seen = HashSet::new();
        for (at, record) in table.all().iter().enumerate() {
            if record.id().is_empty() {
                let message = format!("{} number {} has no id", R::NOUN, at + 1);
                self.add(Weight::Warning, "missing-id", shown(R::FILE), message, "give it one");
            } else if !seen.insert(record.id()) {
                let weight = if R::FILE == Task::FILE { Weight::Error } else { Weight::Warning };
                let message = format!("two {}s have the id {}", R::NOUN, record.id());
                self.add(
                    weight,
                    "duplicate-id",
                    shown(R::FILE),
                    message,
                    "rename the second, which no command can reach",
                );
            }
        }
    }
}

type Check = fn(&Board, &mut Problems) -> Result<()>;

impl Board {
    /// Errors first. A damaged file hides only the checks that need it.
    pub fn validate(&self) -> Vec<Problem> {
        let checks: [Check; 10] = [
            |board, problems| board.tasks().map(|table| problems.ids(table)),
            |board, problems| board.verifications().map(|table| problems.ids(table)),
            |board, problems| board.decisions().map(|table| problems.ids(table)),
            |board, problems| board.requirements().map(|table| problems.ids(table)),
            tasks,
            evidence,
            links,
            handoff,
            projections,
            overwritten,
        ];
        let mut problems = Problems::default();
        for check in checks {
            if let Err(error) = check(self, &mut problems) {
                problems.failure(&error);
            }
        }
        problems.0.sort_by_key(|problem| (problem.severity, problem.rule));
        problems.0
    }
}

fn tasks(board: &Board, problems: &mut Problems) -> Result<()> {
    let (tasks, archive) = (board.tasks()?, board.archived_tasks()?);
    let mut add = |weight, rule, message, remedy| {
        problems.add(weight, rule, shown(Task::FILE), message, remedy)
    };
    let mut claims: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for task in tasks.all().iter().filter(|task| !task.id.is_empty()) {
        let id = &task.id;
        if task.status == Status::Unknown {
            add(
                Weight::Warning,
                "unknown-status",
                format!("{id} has no status that we know"),
                "`baba board update ID --status planned`",
            );
        }
        if archive.get(id).is_some_and(|old| old.description != task.description) {
            add(
                Weight::Warning,
                "reused-id",
                format!("{id} is also another task's id in the archive"),
                "none is needed: the one on the board counts",
            );
        }
        if task.status == Status::InProgress && !task.owner.is_empty() && !task.is_waiting() {
            claims.entry(&task.owner).or_default().push(id);
        }
        let drop_it = "`baba board update ID --drop-dependency OTHER`";
        for other in &task.depends_on {
            match board.task(other)?.map(|other| other.status) {
                None => {
                    let weight =
                        if task.status.is_closed() { Weight::Warning } else { Weight::Error };
                    add(
                        weight,
                        "missing-dependency",
                        format!("{id} depends on {other}, which does not exist"),
                        drop_it,
                    );
                }
                Some(Status::Cancelled) if !task.status.is_closed() => {
                    add(
                        Weight::Warning,
                        "cancelled-dependency",
                        format!("{id} waits for {other}, which is cancelled"),
                        drop_it,
                    );
                }
                Some(_) => {}
            }
        }
    }
    for cycle in cycles::find(tasks, tasks.all().iter().filter(|task| !task.status.is_closed())) {
        add(
            Weight::Error,
            "dependency-cycle",
            format!("these wait for each other: {cycle}"),
            "`baba board update ID --drop-dependency OTHER`",
        );
    }
    for (owner, ids) in claims.into_iter().filter(|(_, ids)| ids.len() > 1) {
        add(
            Weight::Warning,
            "owner-busy",
            format!("{owner} has {} in progress", ids.join(", ")),
            "`baba board update ID --status planned` frees one",
        );
    }
    Ok(())
}

fn evidence(board: &Board, problems: &mut Problems) -> Result<()> {
    let (live, archive) = (board.verifications()?, board.archived_verifications()?);
    for task in board.tasks()?.all().iter().filter(|task| task.status == Status::Completed) {
        let fault = match live.get(&task.verification).or(archive.get(&task.verification)) {
            None => format!("names no record of {}", Verification::FILE),
            Some(record) if record.target != task.id => {
                format!("rests on {}, which is for another task", record.id)
            }
            Some(record) if !record.has_passed() => {
                format!("rests on {}, which did not pass", record.id)
            }
            Some(record) if crate::evidence::is_of_another_gate(record, task) => {
                format!("rests on {}, a run of another gate", record.id)
            }
            Some(_) => continue,
        };
        let (message, remedy) =
            (format!("{} is completed, but {fault}", task.id), "open it again if it needs proof");
        problems.add(Weight::Warning, "weak-evidence", shown(Task::FILE), message, remedy);
    }
    Ok(())
}

fn links(board: &Board, problems: &mut Problems) -> Result<()> {
    let decisions = board.decisions()?.all().iter().map(|d| (Decision::FILE, &d.id, &d.task));
    let requirements = board.requirements()?.all().iter();
    let requirements =
        requirements.flat_map(|r| r.traces_to.iter().map(|task| (Requirement::FILE, &r.id, task)));
    for (file, id, task) in decisions.chain(requirements).filter(|(.., task)| !task.is_empty()) {
        if board.task(task)?.is_none() {
            let message = format!("{id} names {task}, which does not exist");
            problems.add(
                Weight::Warning,
                "dead-link",
                shown(file),
                message,
                "link it to a task that does, or restore the archive",
            );
        }
    }
    Ok(())
}

fn handoff(board: &Board, problems: &mut Problems) -> Result<()> {
    let handoff = board.handoff()?;
    let mut add = |rule, message| {
        problems.add(
            Weight::Warning,
            rule,
            shown(HANDOFF_FILE),
            message,
            "`baba board checkpoint TEXT` writes a new one",
        )
    };
    for (id, fate) in board.stale_focus(&handoff)? {
        add("stale-focus", format!("its focus {id} is {fate}"));
    }
    if handoff.size() > LARGE_CHARS {
        add("large-handoff", format!("it has {} characters, over {LARGE_CHARS}", handoff.size()));
    }
    Ok(())
}

fn projections(board: &Board, problems: &mut Problems) -> Result<()> {
    for projection in board.projections()?.iter().filter(|p| p.state == State::Drifted) {
        problems.add(
            Weight::Warning,
            "drift",
            projection.file.into(),
            "it no longer says what the board does".into(),
            "`baba board render`",
        );
    }
    Ok(())
}

fn overwritten(board: &Board, problems: &mut Problems) -> Result<()> {
    for lost in board.lost()? {
        let message = format!("our last write of {} has been undone", lost.id);
        problems.add(
            Weight::Warning,
            "lost-write",
            shown(&lost.file),
            message,
            "`baba board recover --apply` puts it back, and `--forget` accepts it",
        );
    }
    Ok(())
}
