//! A task as a mirror may see it: with secrets masked, and with what is linked to it.

use std::collections::HashMap;

use baba_board::{Board, Status, Task, clip};

const MAX_TITLE_CHARS: usize = 2000;
/// Notes that start with this are about mirrors, and so are not shown in them.
pub(crate) const DISAGREEMENT_TAG: &str = "[sync]";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Card {
    pub id: String,
    /// The description's first line.
    pub title: String,
    /// The description's other lines.
    pub details: String,
    pub status: Status,
    /// 0 is the most urgent.
    pub priority: Option<u8>,
    pub milestone: String,
    pub owner: String,
    pub gate: String,
    pub is_strategic: bool,
    pub acceptance_criteria: Vec<String>,
    pub files: Vec<String>,
    pub notes: Vec<String>,
    /// Ids, as are the next two.
    pub depends_on: Vec<String>,
    pub decisions: Vec<String>,
    pub requirements: Vec<String>,
}

/// `text` without secrets, and without control characters other than `\n`.
pub(crate) fn mask(text: &str, secrets: &[String]) -> String {
    if text.is_empty() {
        return String::new();
    }
    let lines = text.lines().map(|line| line.replace(char::is_control, " "));
    let text = lines.collect::<Vec<_>>().join("\n");
    let known = secrets.iter().filter(|secret| !secret.is_empty());
    let text = known.fold(text, |text, secret| text.replace(secret, "****"));
    baba_board::masked(&text)
}

/// The title of a description, and the rest.
pub(crate) fn split(description: &str) -> (String, &str) {
    let (first, rest) = description.trim().split_once('\n').unwrap_or((description, ""));
    (clip(first, MAX_TITLE_CHARS), rest.trim())
}

/// Makes cards at a cost that does not grow with the board.
pub(crate) struct Dealer<'b> {
    secrets: &'b [String],
    decisions: HashMap<&'b str, Vec<String>>,
    requirements: HashMap<&'b str, Vec<String>>,
}

impl<'b> Dealer<'b> {
    pub fn new(board: &'b Board, secrets: &'b [String]) -> baba_board::Result<Self> {
        let mut dealer = Self { secrets, decisions: HashMap::new(), requirements: HashMap::new() };
        for decision in board.decisions()?.all() {
            dealer.decisions.entry(&decision.task).or_default().push(decision.id.clone());
        }
        for requirement in board.requirements()?.all() {
            for task in &requirement.traces_to {
                dealer.requirements.entry(task).or_default().push(requirement.id.clone());
            }
        }
        Ok(dealer)
    }

    pub fn card(&self, task: &Task) -> Card {
        let mask = |text: &str| mask(text, self.secrets);
        let line = |text: &str| clip(&mask(text), MAX_TITLE_CHARS);
        let (description, notes) = (mask(&task.description), mask(&task.notes));
        let (title, details) = split(&description);
        let is_shown = |note: &&str| !note.trim().is_empty() && !note.starts_with(DISAGREEMENT_TAG);
        Card {
            id: task.id.clone(),
            title: if title.is_empty() { line(&task.id) } else { title },
            details: details.to_owned(),
            status: task.status,
            priority: task.stated_priority(),
            milestone: line(&task.milestone),
            owner: line(&task.owner),
            gate: line(&baba_board::shown_command(&task.gate)),
            is_strategic: task.strategic,
            acceptance_criteria: task.acceptance_criteria.iter().map(|text| line(text)).collect(),
            files: task.files.iter().map(|text| line(text)).collect(),
            notes: notes.lines().filter(is_shown).map(str::to_owned).collect(),
            depends_on: task.depends_on.clone(),
            decisions: self.decisions.get(task.id.as_str()).cloned().unwrap_or_default(),
            requirements: self.requirements.get(task.id.as_str()).cloned().unwrap_or_default(),
        }
    }
}
