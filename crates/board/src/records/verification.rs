//! A record of evidence.

use serde::{Deserialize, Serialize};

use super::{list, number, text};
use crate::Record;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Verification {
    #[serde(deserialize_with = "text")]
    pub id: String,
    #[serde(deserialize_with = "text")]
    pub target: String,
    #[serde(deserialize_with = "text")]
    pub target_type: String,
    #[serde(deserialize_with = "text")]
    pub status: String,
    #[serde(deserialize_with = "text")]
    pub method: String,
    #[serde(deserialize_with = "text")]
    pub timestamp: String,
    /// The end of the command's output, or what the person saw.
    #[serde(deserialize_with = "text")]
    pub evidence: String,
    /// With secrets masked.
    #[serde(deserialize_with = "text", skip_serializing_if = "String::is_empty")]
    pub command: String,
    /// Of the command as it was run.
    #[serde(deserialize_with = "text", skip_serializing_if = "String::is_empty")]
    pub command_hash: String,
    /// None if a signal or the time limit ended it.
    #[serde(deserialize_with = "number", skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i64>,
    #[serde(deserialize_with = "text", skip_serializing_if = "String::is_empty")]
    pub inspected_by: String,
    /// Of the working tree's content. A record without one is a claim, and proves nothing.
    #[serde(deserialize_with = "text", skip_serializing_if = "String::is_empty")]
    pub tree_hash: String,
    /// The files that changed while the command ran, which spoils the record.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub changed_meanwhile: Vec<String>,
}

impl Record for Verification {
    const FILE: &str = "verification.json";
    const KEY: &str = "verifications";
    const NOUN: &str = "verification";
    const PREFIX: &str = "V-";

    fn id(&self) -> &str {
        &self.id
    }
}

impl Verification {
    pub fn has_passed(&self) -> bool {
        self.status.eq_ignore_ascii_case("passed")
    }

    /// One line: what was done, and how it ended.
    pub fn summary(&self) -> String {
        let what = match self.exit_code {
            _ if self.is_inspection() => format!("inspected by {}", self.inspected_by),
            _ if self.command.is_empty() => format!("{}, as claimed", self.method),
            Some(code) if code != 0 => {
                format!("`{}` exited {code}", crate::clip(&self.command, 120))
            }
            _ => format!("`{}`", crate::clip(&self.command, 120)),
        };
        format!("{}: {what} ({})", self.status, self.id)
    }

    pub fn is_inspection(&self) -> bool {
        self.method == "inspect" && !self.inspected_by.is_empty()
    }
}
