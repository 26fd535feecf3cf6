//! Decisions and requirements.

use serde::{Deserialize, Serialize};

use super::{list, text};
use crate::Record;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Decision {
    #[serde(deserialize_with = "text")]
    pub id: String,
    #[serde(deserialize_with = "text")]
    pub decision: String,
    #[serde(deserialize_with = "text")]
    pub rationale: String,
    #[serde(deserialize_with = "text")]
    pub status: String,
    #[serde(deserialize_with = "text", skip_serializing_if = "String::is_empty")]
    pub context: String,
    #[serde(deserialize_with = "text", skip_serializing_if = "String::is_empty")]
    pub task: String,
}

impl Decision {
    pub const STATUSES: [&str; 4] = ["decided", "tentative", "revisit", "superseded"];
}

impl Record for Decision {
    const FILE: &str = "decisions.json";
    const KEY: &str = "decisions";
    const NOUN: &str = "decision";
    const PREFIX: &str = "D-";

    fn id(&self) -> &str {
        &self.id
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Requirement {
    #[serde(deserialize_with = "text")]
    pub id: String,
    #[serde(deserialize_with = "text")]
    pub description: String,
    #[serde(rename = "type", deserialize_with = "text")]
    pub kind: String,
    #[serde(deserialize_with = "text")]
    pub status: String,
    #[serde(deserialize_with = "text")]
    pub priority: String,
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub acceptance_criteria: Vec<String>,
    /// The tasks that meet it.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub traces_to: Vec<String>,
}

impl Requirement {
    pub const KINDS: [&str; 4] = ["functional", "non-functional", "constraint", "integration"];
    pub const STATUSES: [&str; 5] = ["proposed", "accepted", "deferred", "implemented", "verified"];
    pub const PRIORITIES: [&str; 4] = ["must", "should", "could", "wont"];
}

impl Record for Requirement {
    const FILE: &str = "requirements.json";
    const KEY: &str = "requirements";
    const NOUN: &str = "requirement";
    const PREFIX: &str = "R-";

    fn id(&self) -> &str {
        &self.id
    }
}
