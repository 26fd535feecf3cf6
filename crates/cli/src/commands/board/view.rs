//! How every board command shows a task.

use anstyle::Style;
use baba_board::{Board, Status, Task, clip};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::Outcome;
use crate::failure::Failure;
use crate::page::{Page, columns};
use crate::ui::{BAD, CODE, DIM, GOOD, PLAIN, Ui, WARN, paint, plain};

const WIDTH: usize = 80;
/// A longer id pushes only its own row out of line.
const MAX_ID_COLUMNS: usize = 24;

#[derive(Serialize)]
pub struct Tasks {
    pub tasks: Vec<Map<String, Value>>,
}

impl Tasks {
    pub fn of(board: &Board, tasks: &[&Task]) -> Result<Self, Failure> {
        Ok(Self { tasks: tasks.iter().map(|task| board.fields(task)).collect::<Result<_, _>>()? })
    }
}

pub fn style(status: Status) -> Style {
    match status {
        Status::InProgress => WARN,
        Status::Blocked | Status::Unknown => BAD,
        Status::Planned => PLAIN,
        Status::Completed => GOOD,
        Status::Cancelled => DIM,
    }
}

/// `text` on one line of at most `width` columns.
pub fn fitted(text: &str, width: usize) -> String {
    let mut used = 0;
    let wide = text.chars().take_while(|c| {
        used += columns(*c);
        used <= width
    });
    clip(text, if text.is_ascii() { width } else { wide.count().max(1) })
}

/// A line for each task. `lead` gives the word before its description.
pub fn rows(
    page: &mut Page,
    indent: usize,
    tasks: &[&Task],
    lead: impl Fn(&Task) -> Option<(Style, String)>,
) {
    let id_width =
        tasks.iter().map(|task| task.id.len()).filter(|n| *n <= MAX_ID_COLUMNS).max().unwrap_or(0);
    let has_ranks = tasks.iter().any(|task| task.stated_priority().is_some());
    for task in tasks {
        let rank = task.stated_priority().map(|rank| format!("p{rank}")).unwrap_or_default();
        let mut cells = vec![(CODE, format!("{:id_width$}", clip(&task.id, 120)))];
        cells.extend(has_ranks.then(|| (DIM, format!("{rank:2}"))));
        cells.extend(lead(task));
        let used = indent + cells.iter().map(|(_, cell)| cell.chars().count() + 2).sum::<usize>();
        cells.push((PLAIN, fitted(&task.description, WIDTH.saturating_sub(used).max(20))));
        let cells: Vec<_> = cells.into_iter().map(|(style, cell)| paint(style, cell)).collect();
        page.line(&format!("{:indent$}{}", "", cells.join("  ")));
    }
}

/// The answer to a change: the task as JSON, or one line.
pub fn changed(verb: &str, task: &Task, ui: &Ui) -> Result<Outcome, Failure> {
    if ui.wants_json() {
        ui.json(task)?;
    } else {
        let room = WIDTH.saturating_sub(verb.len() + task.id.len() + 3).max(20);
        ui.print(&format!(
            "{verb} {}: {}\n",
            paint(CODE, &task.id),
            plain(fitted(&task.description, room))
        ))?;
    }
    Ok(Outcome::Fine)
}

/// Warns of what was read past: text that is not JSON, and statuses that we do not know.
pub fn warn_of_oddities(board: &Board, ui: &Ui) -> Result<(), Failure> {
    if let Some(flaw) = board.tasks()?.flaw() {
        ui.warn(&format!("{flaw}. It cannot be changed until that is corrected."));
    }
    let mut odd = board
        .tasks()?
        .all()
        .iter()
        .filter(|task| task.status == Status::Unknown && !task.id.is_empty());
    if let Some(task) = odd.next() {
        let others =
            Some(odd.count()).filter(|count| *count > 0).map(|count| format!(" and {count} more"));
        ui.warn(&format!(
            "the status of {}{} is none that we know. See `baba board validate`.",
            task.id,
            others.unwrap_or_default()
        ));
    }
    Ok(())
}
