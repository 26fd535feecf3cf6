//! `[fast_gate]`: the classifier that the guard may ask. Only the user's own settings have it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FastGateSettings {
    /// Where Laya listens on this machine, such as http://127.0.0.1:8000/predict.
    pub url: Option<String>,
    /// A Unix socket to reach it by, in place of the url's host and port.
    pub socket: Option<String>,
    /// The probability from which a call needs the user's leave.
    #[schemars(extend("default" = 0.9))]
    pub threshold: Option<f64>,
    /// Whether a command that it also rates as a disaster is blocked.
    pub may_block: bool,
    /// How long to wait for it, in milliseconds.
    #[schemars(range(min = 1, max = 10_000), extend("default" = 50))]
    pub timeout_ms: Option<u32>,
}
