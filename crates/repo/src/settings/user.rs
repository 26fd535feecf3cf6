//! The user's own settings, which hold in every repository.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    AgentSettings, FastGateSettings, FormatError, GuardSettings, HookSettings, Servers, VERSION,
    parse_versioned,
};
use crate::Home;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct UserSettings {
    version: Option<i64>,
    pub guard: GuardSettings,
    pub fast_gate: FastGateSettings,
    pub hooks: HookSettings,
    pub board: Servers,
    pub agent: AgentSettings,
}

impl UserSettings {
    pub fn load(home: &Home) -> Result<Self, FormatError> {
        let file = home.settings_file();
        match crate::home::read(&file)? {
            Some(text) => Self::parse(file.as_str(), text.content),
            None => Ok(Self::default()),
        }
    }

    pub fn parse(file: &str, text: String) -> Result<Self, FormatError> {
        parse_versioned(file, text, VERSION)
    }
}
