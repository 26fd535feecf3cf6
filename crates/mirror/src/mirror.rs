//! The one trait that an adapter implements.

use baba_board::Board;
use serde::Serialize;

use crate::{Card, Fields, Marks, Result, State};

/// Which of the engine's rules hold. Mirrors are synced in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Its open items become tasks, and are not followed afterwards.
    Inbox,
    /// Its open items become tasks and are followed. Only verified completions are written to it.
    Source,
    /// Each open task gets an item, which then follows the task.
    Copy,
    /// Every task has an item, which holds its own [`Item::task`] and [`Item::written`], and is
    /// made again if it is deleted. It closes nothing.
    View,
}

/// An issue, a row, a page or a line, as it now stands.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Item {
    /// Its lasting name in the mirror.
    pub key: String,
    /// Noted on its task, once.
    pub url: Option<String>,
    /// The task that it says it is for. Store this with the item: it is what prevents a
    /// duplicate after a crash, or from a second clone.
    pub task: Option<String>,
    pub fields: Fields,
    /// The marks that came with the last write, if the mirror keeps them. They tell a person's
    /// edit from another clone's sync.
    pub written: Marks,
    /// It is not to become a task.
    pub is_ignored: bool,
}

/// The whole board, for a mirror with an index.
pub struct Overview<'a> {
    pub board: &'a Board,
    /// For a [`Role::View`]; otherwise none.
    pub cards: &'a [Card],
    /// Texts to mask in whatever is taken from `board`.
    pub secrets: &'a [String],
    /// Nothing may be written.
    pub is_dry_run: bool,
}

/// A place outside the board where its tasks are shown, or where they come from.
///
/// An adapter only moves text. The engine decides what is written and what counts as
/// disagreement, masks secrets, and keeps the board's lock away from these calls. In a dry run
/// it calls none of `create`, `update` and `claim`.
///
/// `examples/json_file.rs` is a whole adapter.
pub trait Mirror {
    /// The same in every run and clone, since each task's link is stored under it.
    fn name(&self) -> String;

    fn role(&self) -> Role;

    /// What an item for `card` should hold, exactly as [`Self::read`] would give it back.
    fn fields(&self, card: &Card) -> Fields {
        State::of(card.status).with_title(&card.title)
    }

    /// Every item, open or closed, the oldest first. A part of them must be an error.
    fn read(&mut self) -> Result<Vec<Item>>;

    /// Adds the item of a task. The marks to keep with it are [`marks`](crate::marks)`(fields)`.
    fn create(&mut self, task: &str, fields: &Fields) -> Result<Item>;

    /// Sets the `changed` fields, and leaves all else as it is.
    fn update(&mut self, item: &Item, changed: &Fields, written: &Marks) -> Result<()>;

    /// Tells an item which task it has become, and gives its key from now on. Only for items
    /// that have no lasting key of their own.
    fn claim(&mut self, item: &Item, _task: &str) -> Result<String> {
        Ok(item.key.clone())
    }

    /// Saves what was held back, and names whatever besides items it changes, or would.
    fn finish(&mut self, _overview: &Overview<'_>) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}
