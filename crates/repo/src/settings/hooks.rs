//! `[hooks]`: the sensors that run after an edit and when an agent stops.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct HookSettings {
    /// Whether the gates run on a file after an agent edits it.
    #[schemars(extend("default" = true))]
    pub after_edit: Option<bool>,
    /// Whether the gates run on what an agent changed when it stops.
    #[schemars(extend("default" = true))]
    pub at_stop: Option<bool>,
    /// A linter to run after an edit. The file replaces `{file}`, or is added at the end.
    pub lint: Option<String>,
    /// The files that the linter is run on, in `.gitignore` syntax. Every source file, if empty.
    pub lint_files: Vec<String>,
    /// A command that must pass when an agent stops after changing something.
    pub check: Option<String>,
    /// The seconds that the sensors may take after an edit, or at a stop.
    #[schemars(range(min = 1, max = HookSettings::MAX_DEADLINE), extend("default" = HookSettings::DEADLINE))]
    pub deadline: Option<u32>,
}

impl HookSettings {
    pub const DEADLINE: u32 = 60;
    /// Below the time after which the clients end a hook.
    pub const MAX_DEADLINE: u32 = 280;
}
