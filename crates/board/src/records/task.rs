//! A task.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};

use super::{flag, is_false, list, text};
use crate::Record;

/// For a task that has none.
const LOWEST_PRIORITY: u8 = 9;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    InProgress,
    Blocked,
    Planned,
    Completed,
    Cancelled,
    /// A word that we do not know. Such a task is open, and never ready.
    #[default]
    Unknown,
}

impl Status {
    pub const KNOWN: [Self; 5] =
        [Self::Planned, Self::InProgress, Self::Blocked, Self::Completed, Self::Cancelled];

    pub fn name(self) -> &'static str {
        match self {
            Self::Planned => "planned",
            Self::InProgress => "in-progress",
            Self::Blocked => "blocked",
            Self::Completed => "completed",
            Self::Cancelled => "cancelled",
            Self::Unknown => "unknown",
        }
    }

    pub fn parse(word: &str) -> Self {
        let word =
            word.trim().to_lowercase().replace(['_', ' '], "-").replace("canceled", "cancelled");
        Self::KNOWN.into_iter().find(|status| status.name() == word).unwrap_or_default()
    }

    pub fn is_closed(self) -> bool {
        matches!(self, Self::Completed | Self::Cancelled)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl<'de> Deserialize<'de> for Status {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        text(input).map(|word| Self::parse(&word))
    }
}

/// An empty field is one that the task lacks.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Task {
    #[serde(deserialize_with = "text")]
    pub id: String,
    #[serde(deserialize_with = "text")]
    pub description: String,
    pub status: Status,
    #[serde(deserialize_with = "text", skip_serializing_if = "String::is_empty")]
    pub priority: String,
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<String>,
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub acceptance_criteria: Vec<String>,
    #[serde(deserialize_with = "text", skip_serializing_if = "String::is_empty")]
    pub milestone: String,
    /// The command that proves it done.
    #[serde(deserialize_with = "text", skip_serializing_if = "String::is_empty")]
    pub gate: String,
    /// Only a person may close it.
    #[serde(deserialize_with = "flag", skip_serializing_if = "is_false")]
    pub strategic: bool,
    #[serde(deserialize_with = "text", skip_serializing_if = "String::is_empty")]
    pub notes: String,
    #[serde(
        rename = "assigned_agent",
        deserialize_with = "text",
        skip_serializing_if = "String::is_empty"
    )]
    pub owner: String,
    /// `HEAD` when work on it began.
    #[serde(deserialize_with = "text", skip_serializing_if = "String::is_empty")]
    pub base_commit: String,
    /// The evidence with which it waits for a person.
    #[serde(deserialize_with = "text", skip_serializing_if = "String::is_empty")]
    pub candidate: String,
    /// The evidence on which it was completed.
    #[serde(deserialize_with = "text", skip_serializing_if = "String::is_empty")]
    pub verification: String,
}

impl Record for Task {
    const FILE: &str = "tasks.json";
    const KEY: &str = "tasks";
    const NOUN: &str = "task";
    const PREFIX: &str = "T-";

    fn id(&self) -> &str {
        &self.id
    }
}

impl Task {
    /// The digit of `p2`, `P2` or `2`.
    pub fn parse_priority(word: &str) -> Option<u8> {
        let digits = word.trim().trim_start_matches(['p', 'P']);
        // A spreadsheet or a script may have saved the number as 2.0.
        digits
            .strip_suffix(".0")
            .unwrap_or(digits)
            .parse()
            .ok()
            .filter(|rank| *rank <= LOWEST_PRIORITY)
    }

    /// From the field, or else from a tag such as `[P1]` that opens the description.
    pub fn stated_priority(&self) -> Option<u8> {
        let tag = || Some(self.description.strip_prefix('[')?.split_once(']')?.0);
        Self::parse_priority(&self.priority)
            .or_else(|| Self::parse_priority(tag().filter(|tag| tag.starts_with(['p', 'P']))?))
    }

    /// 0 is the most urgent.
    pub fn rank(&self) -> u8 {
        self.stated_priority().unwrap_or(LOWEST_PRIORITY)
    }

    pub fn note_lines(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.notes.lines().filter(|line| !line.trim().is_empty())
    }

    /// Whether it has its evidence, and waits for a person to close it.
    pub fn is_waiting(&self) -> bool {
        self.status == Status::InProgress && !self.candidate.is_empty()
    }
}
