//! `verify`, `complete` and `trust`.

use std::time::Duration;

use baba_board::evidence::rationale;
use baba_board::{Board, BoardError, Draft, Objection, Packet, Task, Verification};
use baba_harness::board::{Attendant, Closing, Completion, Desk, GATE_TIME};
use serde::Serialize;

use super::attendant::Terminal;
use super::view;
use crate::Outcome;
use crate::failure::Failure;
use crate::ui::{CODE, Ui, paint, plain};

#[derive(clap::Args)]
pub struct Rationale {
    /// Why a refactoring or a changed test is right
    #[arg(long = "rationale", value_name = "TEXT")]
    why: Option<String>,
    /// What it explains
    #[arg(long, value_name = "KIND", value_parser = rationale::KINDS, requires = "why")]
    rationale_kind: Option<String>,
}

impl Rationale {
    pub fn given(&self) -> Option<(Option<String>, String)> {
        Some((self.rationale_kind.clone(), self.why.clone()?))
    }

    pub fn record(&self, id: &str, draft: &mut Draft) -> baba_board::Result<()> {
        self.why
            .iter()
            .try_for_each(|text| draft.explain(id, self.rationale_kind.as_deref(), text).map(drop))
    }
}

#[derive(clap::Args)]
pub struct Limit {
    /// Stop a gate after so long
    #[arg(long, value_name = "SECONDS", default_value_t = GATE_TIME.as_secs(), value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
}

#[derive(clap::Args)]
pub struct Verify {
    /// The task's id, or a part that only it has
    id: String,
    /// Record what you saw yourself, and run nothing. It needs a person at a terminal
    #[arg(long, value_name = "TEXT", conflicts_with = "program")]
    inspect: Option<String>,
    #[command(flatten)]
    rationale: Rationale,
    #[command(flatten)]
    limit: Limit,
    /// Run this instead. It is recorded, but only the task's own gate completes it
    #[arg(last = true, value_name = "PROGRAM")]
    program: Vec<String>,
}

#[derive(clap::Args)]
pub struct Complete {
    /// The tasks' ids, or parts that only they have
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    /// First run each gate that has not passed on this tree
    #[arg(long)]
    verify: bool,
    #[command(flatten)]
    rationale: Rationale,
    #[command(flatten)]
    limit: Limit,
}

#[derive(clap::Args)]
pub struct Trust {
    /// The tasks whose gates to approve [default: all that are open]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
}

pub fn verify(args: &Verify, desk: &Desk, ui: &Ui) -> Result<Outcome, Failure> {
    let terminal = Terminal { desk, ui };
    let mut task = desk.board().find_live(&args.id)?;
    if args.rationale.why.is_some() {
        task = Board::edit(desk.root(), |draft| {
            args.rationale.record(&task.id, draft)?;
            draft.find_live(&task.id)
        })?;
    }
    let record = match &args.inspect {
        Some(seen) => inspect(&task, seen, &terminal)?,
        None => {
            let command = command(&args.program, &task, &terminal)?;
            terminal.running(&command);
            desk.verify(&[&task.id], &command, Duration::from_secs(args.limit.timeout))?.remove(0)
        }
    };
    if ui.wants_json() {
        ui.json(&record)?;
    } else {
        let output = Some(&record.evidence).filter(|text| !record.has_passed() && !text.is_empty());
        ui.print(&plain(
            output
                .into_iter()
                .chain([&record.summary()])
                .map(|text| format!("{text}\n"))
                .collect::<String>(),
        ))?;
    }
    if !record.has_passed() {
        return Ok(Outcome::Failed);
    }
    if !record.changed_meanwhile.is_empty() {
        let files = record.changed_meanwhile.join(", ");
        ui.warn(&format!("{files} changed while it ran, so it does not prove the tree as it stands. Run it again."));
    }
    if let Some(found) =
        rationale::found(&task, desk.root()).filter(|_| rationale::given(&task).next().is_none())
    {
        ui.warn(&format!(
            "{} {}, so completing it also needs --rationale TEXT.",
            task.id, found.cause
        ));
    }
    Ok(Outcome::Fine)
}

/// The typed words, which stay words; or the task's gate, also where they spell it.
fn command(program: &[String], task: &Task, terminal: &Terminal<'_>) -> Result<String, Failure> {
    if program.is_empty() {
        return Ok(terminal.desk.permitted_gate(task, terminal)?);
    }
    let typed = program.iter().map(|word| baba_profile::quote(word)).collect::<Vec<_>>().join(" ");
    let is_plain = |gate: &str| {
        !gate.contains(['$', '`', '*', '?', '~', '\n', ';', '&', '|', '<', '>', '#', '(', '[', '{'])
    };
    match terminal.desk.gate_of(task).map(|gate| gate.command) {
        Ok(gate)
            if gate == typed
                || is_plain(&gate) && shlex::split(&gate).as_deref() == Some(program) =>
        {
            Ok(gate)
        }
        _ => {
            terminal.ui.warn(&format!(
                "this is not the gate of {}, so it is recorded but cannot complete it.",
                task.id
            ));
            Ok(typed)
        }
    }
}

fn inspect(task: &Task, seen: &str, terminal: &Terminal<'_>) -> Result<Verification, Failure> {
    let (desk, question) = (terminal.desk, format!("Did you check {} yourself?", task.id));
    if !terminal.agrees(&question) {
        return Err(Failure::refusal("only a person at a terminal can record an inspection").hint(
            format!(
                "run the gate with `baba board verify {}`, or ask the user to inspect it",
                task.id
            ),
        ));
    }
    let (person, tree) = (desk.person(), desk.tree()?);
    Ok(Board::edit(desk.root(), |draft| draft.record_inspection(&task.id, &person, seen, &tree))?)
}

pub fn complete(args: &Complete, desk: &Desk, ui: &Ui) -> Result<Outcome, Failure> {
    let limit = Duration::from_secs(args.limit.timeout);
    close(
        &args.ids,
        &Completion { verify: args.verify, limit, rationale: args.rationale.given() },
        desk,
        ui,
    )
}

#[derive(Default, Serialize)]
struct Closed {
    completed: Vec<Task>,
    waiting: Vec<Packet>,
    refused: Vec<Refused>,
}

#[derive(Serialize)]
struct Refused {
    id: String,
    #[serde(flatten)]
    objection: Objection,
}

pub fn close(
    ids: &[String],
    completion: &Completion,
    desk: &Desk,
    ui: &Ui,
) -> Result<Outcome, Failure> {
    let (terminal, mut closed) = (Terminal { desk, ui }, Closed::default());
    for closing in desk.complete(ids, completion, &terminal)? {
        match closing {
            Closing::Completed(task) => {
                if !ui.wants_json() {
                    view::changed("Completed", &task, ui)?;
                }
                closed.completed.push(task);
            }
            Closing::Waiting(task, packet) => {
                if !ui.wants_json() && !terminal.has_person() {
                    ui.print(&plain(&packet))?;
                }
                let hint = format!(
                    "a person closes it, with `baba board complete {}` at a terminal",
                    task.id
                );
                ui.error(&format!("{} is strategic, so it waits", task.id), Some(&hint));
                closed.waiting.push(*packet);
            }
            Closing::Refused { id, cause } => {
                ui.error(&cause.to_string(), Some(cause.remedy()));
                closed.refused.push(Refused {
                    id,
                    objection: Objection::new(cause.reason(), cause.to_string(), cause.remedy()),
                });
            }
        }
    }
    if ui.wants_json() {
        ui.json(&closed)?;
    }
    Ok(if closed.waiting.is_empty() && closed.refused.is_empty() {
        Outcome::Fine
    } else {
        Outcome::Failed
    })
}

pub fn trust(args: &Trust, desk: &Desk, ui: &Ui) -> Result<Outcome, Failure> {
    #[derive(Serialize)]
    struct Approved {
        approved: Vec<String>,
    }
    let board = desk.board();
    let mut tasks = args.ids.iter().map(|id| board.find(id)).collect::<Result<Vec<_>, _>>()?;
    if tasks.is_empty() {
        tasks.extend(board.tasks()?.all().iter().filter(|task| !task.status.is_closed()));
    }
    let (mut commands, mut seen) = (Vec::new(), std::collections::HashSet::new());
    for task in tasks.into_iter().filter(|task| seen.insert(&task.gate)) {
        match desk.gate_of(task) {
            Ok(gate) if !gate.is_approved => {
                // Whole and escaped: what is approved is exactly what is shown.
                ui.note(&format!("{}  {:?}", paint(CODE, &task.id), gate.command));
                commands.push(gate.command);
            }
            Ok(_) | Err(BoardError::Refused(_)) => {}
            Err(other) => return Err(other.into()),
        }
    }
    if !commands.is_empty() {
        if !args.yes
            && !(Terminal { desk, ui })
                .agrees("Let these run on your machine, outside any sandbox?")
        {
            return Err(Failure::refusal("nothing was approved")
                .hint("answer at a terminal, or give --yes"));
        }
        desk.approve(&commands)?;
    }
    if ui.wants_json() {
        ui.json(&Approved {
            approved: commands.iter().map(|c| baba_board::shown_command(c)).collect(),
        })?;
    } else if commands.is_empty() {
        ui.print("No gate waits for approval.\n")?;
    } else {
        ui.print("Approved for this clone. A gate that changes must be approved again.\n")?;
    }
    Ok(Outcome::Fine)
}
