//! `todo_write`.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::Leniency;
use crate::tool::Call;
use crate::{Served, ToolError};

/// A plan goes whole into every compacted prompt.
const MAX_ITEMS: usize = 100;
const MAX_BYTES: usize = 16_000;

#[derive(Deserialize, JsonSchema)]
pub struct TodoWrite {
    pub items: Vec<Item>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Item {
    #[serde(alias = "content")]
    pub text: String,
    pub status: Progress,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    Pending,
    InProgress,
    #[serde(alias = "completed")]
    Done,
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = match self.status {
            Progress::Pending => ' ',
            Progress::InProgress => '>',
            Progress::Done => 'x',
        };
        write!(f, "[{mark}] {}", self.text)?;
        self.note.iter().filter(|note| !note.is_empty()).try_for_each(|note| write!(f, " ({note})"))
    }
}

impl Call for TodoWrite {
    const NAME: &str = "todo_write";
    const DESCRIPTION: &str = "Replace the whole plan. Send it along with other calls.";
    const LENIENCY: Leniency = Leniency { aliases: &[("todos", "items")], harmless: &[] };

    /// The caller keeps the plan.
    fn run(self, _: &Served) -> Result<String, ToolError> {
        let bytes: usize = self.items.iter().map(|item| item.to_string().len()).sum();
        if self.items.len() > MAX_ITEMS || bytes > MAX_BYTES {
            return Err(ToolError::new(format!(
                "A plan holds at most {MAX_ITEMS} items and {MAX_BYTES} bytes. Shorten it."
            )));
        }
        let done = self.items.iter().filter(|item| item.status == Progress::Done).count();
        Ok(format!("{done} of {} done.", self.items.len()))
    }
}
