//! What an agent should do as its context fills.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Thresholds {
    warn_pct: u8,
    checkpoint_pct: u8,
    compact_pct: u8,
}

pub const THRESHOLDS: Thresholds = Thresholds { warn_pct: 50, checkpoint_pct: 55, compact_pct: 65 };

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[default]
    Ok,
    Warn,
    Checkpoint,
    Compact,
}

impl Level {
    pub fn at(percent: u8) -> Self {
        match () {
            () if percent >= THRESHOLDS.compact_pct => Self::Compact,
            () if percent >= THRESHOLDS.checkpoint_pct => Self::Checkpoint,
            () if percent >= THRESHOLDS.warn_pct => Self::Warn,
            () => Self::Ok,
        }
    }

    pub fn action(self) -> &'static str {
        match self {
            Self::Ok => "continue",
            Self::Warn => "continue-bounded",
            Self::Checkpoint => "write-checkpoint",
            Self::Compact => "compact-now",
        }
    }
}
