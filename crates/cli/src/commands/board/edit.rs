//! The commands that add and change tasks.

use baba_board::{Board, Changes, Draft, Status, Task};
use baba_harness::board::Desk;

use super::attendant::Terminal;
use super::evidence::{self, Rationale};
use super::list::status;
use super::view::changed;
use crate::Outcome;
use crate::failure::Failure;
use crate::ui::Ui;

#[derive(clap::Args)]
struct Details {
    /// p0, the most urgent, to p9
    #[arg(short, long, value_name = "P")]
    priority: Option<String>,
    /// Any label that groups tasks
    #[arg(short, long, value_name = "NAME")]
    milestone: Option<String>,
    /// The command that proves it done [default: the project's test command]
    #[arg(long, value_name = "COMMAND")]
    gate: Option<String>,
    /// A task that must be completed first (repeatable)
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    depends_on: Vec<String>,
    /// A file that it is expected to touch (repeatable)
    #[arg(long = "file", alias = "files", value_name = "PATH")]
    files: Vec<String>,
    /// An acceptance criterion (repeatable)
    #[arg(long = "accept", aliases = ["acceptance", "criterion", "acceptance-criteria"], value_name = "TEXT")]
    criteria: Vec<String>,
    /// Only a person may close it
    #[arg(long)]
    strategic: bool,
    /// A note to add
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
}

#[derive(clap::Args)]
pub struct Add {
    /// What is to be done
    #[arg(allow_hyphen_values = true, value_parser = prose)]
    text: String,
    /// An id of your own [default: a short random one]
    #[arg(long)]
    id: Option<String>,
    #[command(flatten)]
    details: Details,
}

#[derive(clap::Args)]
#[command(after_help = "--file and --accept replace their lists. An empty value clears a field.")]
pub struct Update {
    /// The task's id, or a part that only it has
    id: String,
    /// What is to be done
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// planned (which frees or reopens it), in-progress, blocked, cancelled or completed
    #[arg(long, value_parser = status)]
    status: Option<Status>,
    #[command(flatten)]
    details: Details,
    /// A dependency to take away (repeatable)
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    drop_dependency: Vec<String>,
    /// Let evidence close it again. It needs a person at a terminal
    #[arg(long, conflicts_with = "strategic")]
    no_strategic: bool,
    #[command(flatten)]
    rationale: Rationale,
}

#[derive(clap::Args)]
pub struct Start {
    /// The task's id, or a part that only it has
    id: String,
    /// Who works on it [default: $BABA_OWNER, else git's user name]
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
}

#[derive(clap::Args)]
pub struct Note {
    /// The task's id, or a part that only it has
    id: String,
    /// What to record
    #[arg(allow_hyphen_values = true, value_parser = prose)]
    text: String,
}

#[derive(clap::Args)]
pub struct Cancel {
    /// The task's id, or a part that only it has
    id: String,
    /// Why
    #[arg(allow_hyphen_values = true, value_parser = prose)]
    reason: Option<String>,
}

/// Text may start with a hyphen, as a list's item does, but a mistyped flag is no text.
pub fn prose(text: &str) -> Result<String, &'static str> {
    let is_flag = text.starts_with('-') && !text.contains(char::is_whitespace);
    if is_flag { Err("there is no such flag") } else { Ok(text.to_owned()) }
}

/// An agent that can't complete a strategic task must not be rid of it by cancelling.
fn confirm_cancel(id: &str, desk: &Desk, ui: &Ui) -> Result<(), Failure> {
    let task = desk.board().find_live(id)?;
    if task.strategic && !(Terminal { desk, ui }).agrees(&format!("Cancel {}?", task.id)) {
        return Err(Failure::refusal(format!(
            "{} is strategic, so only a person at a terminal can cancel it",
            task.id
        ))
        .hint(format!("`baba board block {} TEXT` sets it aside", task.id)));
    }
    Ok(())
}

/// A gate that the user has typed needs no other approval. The task is stored by now, so a failure only warns.
fn approve_typed(gate: Option<String>, desk: &Desk, ui: &Ui) {
    if gate.as_ref().is_some_and(|gate| baba_board::shown_command(gate) != *gate) {
        ui.warn("the gate seems to hold a secret, and is stored as typed. Take that from a variable instead.");
    }
    if let Some(Err(cause)) =
        gate.filter(|gate| !gate.trim().is_empty()).map(|gate| desk.approve(&[gate]))
    {
        ui.warn(&format!("the gate was not noted as approved: {cause}"));
    }
}

pub fn add(Add { text, id, details }: Add, desk: &Desk, ui: &Ui) -> Result<Outcome, Failure> {
    let task = Task {
        id: id.unwrap_or_default(),
        description: text,
        priority: details.priority.unwrap_or_default(),
        milestone: details.milestone.unwrap_or_default(),
        gate: details.gate.clone().unwrap_or_default(),
        depends_on: details.depends_on,
        files: details.files,
        acceptance_criteria: details.criteria,
        strategic: details.strategic,
        notes: details.note.unwrap_or_default(),
        ..Task::default()
    };
    let task = Board::edit(desk.root(), |draft| draft.add(&task))?;
    approve_typed(details.gate, desk, ui);
    changed("Added", &task, ui)
}

pub fn update(args: Update, desk: &Desk, ui: &Ui) -> Result<Outcome, Failure> {
    let Update { id, details, status, .. } = args;
    let changes = Changes {
        description: args.description,
        priority: details.priority,
        milestone: details.milestone,
        gate: details.gate,
        strategic: (details.strategic || args.no_strategic).then_some(details.strategic),
        files: Some(details.files).filter(|files| !files.is_empty()),
        acceptance_criteria: Some(details.criteria).filter(|criteria| !criteria.is_empty()),
        add_dependencies: details.depends_on,
        drop_dependencies: args.drop_dependency,
    };
    if changes == Changes::default()
        && status.is_none()
        && details.note.is_none()
        && args.rationale.given().is_none()
    {
        return Err(
            Failure::input("nothing to change was given").hint("see `baba board update --help`")
        );
    }
    if args.no_strategic && !(Terminal { desk, ui }).agrees("Let this task close without a person?")
    {
        return Err(Failure::refusal(
            "only a person at a terminal can make a task no longer strategic",
        ));
    }
    if status == Some(Status::Cancelled) {
        confirm_cancel(&id, desk, ui)?;
    }
    let claim = (status == Some(Status::InProgress)).then(|| desk.claim(None));
    let task = Board::edit(desk.root(), |draft| {
        let id = draft.update(&id, &changes)?.id;
        details.note.iter().try_for_each(|note| draft.note(&id, note).map(drop))?;
        args.rationale.record(&id, draft)?;
        draft.move_to(&id, status, claim.as_ref())
    })?;
    approve_typed(changes.gate, desk, ui);
    match status {
        Some(Status::Completed) => evidence::close(&[task.id], &Default::default(), desk, ui),
        _ => changed("Updated", &task, ui),
    }
}

pub fn start(args: &Start, desk: &Desk, ui: &Ui) -> Result<Outcome, Failure> {
    let claim = desk.claim(args.owner.as_deref());
    change("Started", desk, ui, |draft| draft.start(&args.id, &claim))
}

pub fn note(args: &Note, desk: &Desk, ui: &Ui) -> Result<Outcome, Failure> {
    change("Noted on", desk, ui, |draft| draft.note(&args.id, &args.text))
}

pub fn block(args: &Note, desk: &Desk, ui: &Ui) -> Result<Outcome, Failure> {
    change("Blocked", desk, ui, |draft| draft.block(&args.id, &args.text))
}

pub fn cancel(args: &Cancel, desk: &Desk, ui: &Ui) -> Result<Outcome, Failure> {
    confirm_cancel(&args.id, desk, ui)?;
    let (task, waiting) = Board::edit(desk.root(), |draft| {
        let task = draft.cancel(&args.id, args.reason.as_deref().unwrap_or_default())?;
        let waiting: Vec<_> =
            draft.dependents(&task.id)?.iter().map(|other| other.id.clone()).collect();
        Ok((task, waiting))
    })?;
    if !waiting.is_empty() {
        let remedy = format!("`baba board update ID --drop-dependency {}` frees one", task.id);
        ui.warn(&format!("these still wait for it: {}. {remedy}.", waiting.join(", ")));
    }
    changed("Cancelled", &task, ui)
}

fn change(
    verb: &str,
    desk: &Desk,
    ui: &Ui,
    how: impl FnOnce(&mut Draft) -> baba_board::Result<Task>,
) -> Result<Outcome, Failure> {
    changed(verb, &Board::edit(desk.root(), how)?, ui)
}
