//! `decision` and `requirement`.

use std::collections::BTreeMap;

use baba_board::{Board, Decision, Record, Requirement, Table};
use baba_harness::board::Desk;
use serde::Serialize;

use super::view::fitted;
use crate::Outcome;
use crate::failure::Failure;
use crate::ui::{CODE, DIM, Ui, paint, plain};

#[derive(clap::Subcommand)]
pub enum Decisions {
    /// Record a decision
    Add {
        /// What was decided
        text: String,
        /// Why
        #[arg(long, value_name = "TEXT")]
        rationale: String,
        /// The task that it bears on
        #[arg(long, value_name = "ID")]
        task: Option<String>,
        /// The situation that it was made in
        #[arg(long, value_name = "TEXT")]
        context: Option<String>,
        /// How firm it is
        #[arg(long, default_value = "decided", value_parser = Decision::STATUSES)]
        status: String,
    },
    /// List the decisions
    List {
        /// Only those on this task
        #[arg(long, value_name = "ID")]
        task: Option<String>,
    },
    /// Change a decision's status, or its task
    #[command(arg_required_else_help = true)]
    Update {
        /// The decision's id, or a part that only it has
        id: String,
        /// How firm it is
        #[arg(long, value_parser = Decision::STATUSES, required_unless_present = "task")]
        status: Option<String>,
        /// The task that it bears on
        #[arg(long, value_name = "ID")]
        task: Option<String>,
    },
}

#[derive(clap::Subcommand)]
pub enum Requirements {
    /// Record a requirement
    Add {
        /// What must hold
        text: String,
        /// A task that meets it (repeatable)
        #[arg(long = "task", value_name = "ID", value_delimiter = ',')]
        tasks: Vec<String>,
        /// An acceptance criterion (repeatable)
        #[arg(long = "accept", value_name = "TEXT")]
        criteria: Vec<String>,
        /// What sort it is
        #[arg(long = "type", value_name = "TYPE", default_value = "functional", value_parser = Requirement::KINDS)]
        kind: String,
        /// How much it matters
        #[arg(long, default_value = "must", value_parser = Requirement::PRIORITIES)]
        priority: String,
        /// How far it has come
        #[arg(long, default_value = "accepted", value_parser = Requirement::STATUSES)]
        status: String,
    },
    /// List the requirements
    List {
        /// Only those that this task meets
        #[arg(long, value_name = "ID")]
        task: Option<String>,
    },
    /// Change a requirement's status, or link more tasks to it
    Update {
        /// The requirement's id, or a part that only it has
        id: String,
        /// How far it has come
        #[arg(long, value_parser = Requirement::STATUSES, required_unless_present = "tasks")]
        status: Option<String>,
        /// Another task that meets it (repeatable)
        #[arg(long = "task", value_name = "ID", value_delimiter = ',')]
        tasks: Vec<String>,
    },
}

trait Line: Record + Serialize {
    /// Its status, its text and its tasks.
    fn parts(&self) -> (&str, &str, String);

    fn line(&self) -> String {
        let (status, text, tasks) = self.parts();
        let tasks = if tasks.is_empty() { tasks } else { format!("  {}", fitted(&tasks, 30)) };
        let room = 65_usize.saturating_sub(self.id().len() + tasks.len()).max(20);
        let status = format!("{:11}", fitted(status, 11));
        format!(
            "{}  {}  {}{}\n",
            paint(CODE, self.id()),
            paint(DIM, status),
            plain(fitted(text, room)),
            paint(DIM, tasks)
        )
    }
}

impl Line for Decision {
    fn parts(&self) -> (&str, &str, String) {
        (&self.status, &self.decision, self.task.clone())
    }
}

impl Line for Requirement {
    fn parts(&self) -> (&str, &str, String) {
        (&self.status, &self.description, self.traces_to.join(", "))
    }
}

fn one(record: &impl Line, ui: &Ui) -> Result<Outcome, Failure> {
    if ui.wants_json() { ui.json(record) } else { ui.print(&record.line()) }?;
    Ok(Outcome::Fine)
}

/// All of `table`, unless some are `chosen`.
fn many<R: Line>(table: &Table<R>, chosen: Option<Vec<&R>>, ui: &Ui) -> Result<Outcome, Failure> {
    let records = chosen.unwrap_or_else(|| table.all().iter().collect());
    if ui.wants_json() {
        let fields: Vec<_> = records.iter().filter_map(|record| table.fields(record)).collect();
        ui.json(&BTreeMap::from([(R::KEY, fields)]))?;
    } else if records.is_empty() {
        ui.print(&format!("There is no {} yet.\n", R::NOUN))?;
    } else {
        ui.print(&records.iter().map(|record| record.line()).collect::<String>())?;
    }
    Ok(Outcome::Fine)
}

pub fn decisions(command: Decisions, desk: &Desk, ui: &Ui) -> Result<Outcome, Failure> {
    match command {
        Decisions::Add { text, rationale, task, context, status } => {
            let (task, context) = (task.unwrap_or_default(), context.unwrap_or_default());
            let decision =
                Decision { id: String::new(), decision: text, rationale, status, context, task };
            one(&Board::edit(desk.root(), |draft| draft.add_decision(&decision))?, ui)
        }
        Decisions::Update { id, status, task } => {
            let change = Board::edit(desk.root(), |draft| {
                draft.update_decision(&id, status.as_deref(), task.as_deref())
            });
            one(&change?, ui)
        }
        Decisions::List { task } => {
            let board = desk.board();
            let chosen = task.map(|task| board.decisions_on(&board.find(&task)?.id)).transpose()?;
            many(board.decisions()?, chosen, ui)
        }
    }
}

pub fn requirements(command: Requirements, desk: &Desk, ui: &Ui) -> Result<Outcome, Failure> {
    match command {
        Requirements::Add { text, tasks, criteria, kind, priority, status } => {
            let requirement = Requirement {
                id: String::new(),
                description: text,
                kind,
                status,
                priority,
                acceptance_criteria: criteria,
                traces_to: tasks,
            };
            one(&Board::edit(desk.root(), |draft| draft.add_requirement(&requirement))?, ui)
        }
        Requirements::Update { id, status, tasks } => one(
            &Board::edit(desk.root(), |draft| {
                draft.update_requirement(&id, status.as_deref(), &tasks)
            })?,
            ui,
        ),
        Requirements::List { task } => {
            let board = desk.board();
            let chosen =
                task.map(|task| board.requirements_of(&board.find(&task)?.id)).transpose()?;
            many(board.requirements()?, chosen, ui)
        }
    }
}
