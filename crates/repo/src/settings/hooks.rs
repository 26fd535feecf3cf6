//! `[hooks]`: the sensors that run after an edit and when an agent stops.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct HookSettings {
    /// Whether the gates run on a file after an agent edits it.
    pub after_edit: Option<bool>,
    /// Whether the gates run on what an agent changed when it stops.
    pub at_stop: Option<bool>,
    /// A linter to run after an edit. The file replaces `{file}`, or is added at the end.
    pub lint: Option<String>,
    /// The files that the linter is run on, in `.gitignore` syntax. Every source file, if empty.
    pub lint_files: Vec<String>,
    /// A command that must pass when an agent stops after changing something.
    pub check: Option<String>,
    /// The seconds that the sensors may take after an edit, or at a stop.
    #[schemars(range(min = 1, max = 280))]
    pub deadline: Option<u32>,
}
