//! What a sync did to one mirror and to the board, or would do.

use serde::Serialize;

use crate::{MirrorError, Role};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// An item becomes a task.
    Add,
    /// A task takes its source's new words.
    Reword,
    /// A task with fresh evidence was closed outside.
    Complete,
    /// So was a strategic one, which now waits for a person.
    Wait,
    /// A task gets an item.
    Create,
    /// An item takes its task's fields.
    Update,
    /// Only the link between the two is recorded.
    Link,
    /// A disagreement is noted on the task.
    Note,
    /// Something besides an item is written, such as an index.
    Write,
}

impl Action {
    pub fn name(self) -> &'static str {
        match self {
            Self::Add => "add",
            Self::Reword => "reword",
            Self::Complete => "complete",
            Self::Wait => "wait",
            Self::Create => "create",
            Self::Update => "update",
            Self::Link => "link",
            Self::Note => "note",
            Self::Write => "write",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Change {
    pub action: Action,
    pub task: Option<String>,
    pub title: String,
    /// Its URL or key. None for one that a dry run has not made.
    pub item: Option<String>,
    pub fields: Vec<String>,
}

/// It is listed by every run for as long as it lasts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Disagreement {
    pub task: String,
    pub item: String,
    pub fields: Vec<String>,
    pub cause: &'static str,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Report {
    pub name: String,
    pub role: Role,
    pub changes: Vec<Change>,
    pub disagreements: Vec<Disagreement>,
    /// The tasks whose items a clone with a newer board has synced. They are left to it.
    pub behind: Vec<String>,
    pub errors: Vec<MirrorError>,
}

impl Report {
    pub(super) fn new(name: String, role: Role) -> Self {
        let (changes, disagreements, behind, errors) = Default::default();
        Self { name, role, changes, disagreements, behind, errors }
    }

    /// With a source, disagreement stops that item, and someone must decide.
    pub fn has_conflicts(&self) -> bool {
        self.role == Role::Source && !self.disagreements.is_empty()
    }
}
