//! What the user has asked of a loop.

use std::time::Duration;

use baba_agent::{Confinement, Options};
use baba_harness::board::Gate;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Config {
    pub milestone: Option<String>,
    /// Only these, which may be of protected scope.
    pub tasks: Vec<String>,
    /// `claude`, `codex` or a command, in place of our own agent.
    pub worker: Option<String>,
    pub delivery: Delivery,
    /// Evidence may close a task.
    pub closes: bool,
    /// Start from `HEAD`, even if the last loop's branch is not merged.
    pub fresh: bool,
    /// Wait for Telegram's `/start`, before each loop.
    pub listens: bool,
    pub caps: Caps,
    /// `check` is the gate of the tasks that name none.
    pub options: Options,
    pub sandbox: Option<Confinement>,
    pub yes: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Delivery {
    ReportOnly,
    PatchArtifact,
    #[default]
    ApplyToBranch,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Caps {
    pub slices: u32,
    /// While the loop is running, and not paused.
    pub time: Duration,
    pub slice_time: Duration,
    /// In dollars.
    pub cost: f64,
    /// For one task.
    pub tries: u32,
    /// Failed slices in a row.
    pub idle: u32,
    pub disk_mb: u64,
}

impl Default for Caps {
    fn default() -> Self {
        Self {
            slices: 50,
            time: Duration::from_secs(8 * 3600),
            slice_time: Duration::from_secs(3600),
            cost: 25.0,
            tries: 3,
            idle: 9,
            disk_mb: baba_repo::disk::BLOCK_MB,
        }
    }
}

impl Delivery {
    pub const ALL: [Self; 3] = [Self::ReportOnly, Self::PatchArtifact, Self::ApplyToBranch];

    pub fn name(self) -> &'static str {
        match self {
            Self::ReportOnly => "report-only",
            Self::PatchArtifact => "patch-artifact",
            Self::ApplyToBranch => "apply-to-branch",
        }
    }
}

impl Config {
    /// With no sandbox, a gate must be one that the user has approved, or the project's usual one.
    pub(super) fn may_run(&self, gate: &Gate) -> bool {
        self.sandbox != Some(Confinement::None) || gate.is_approved || gate.is_usual
    }

    /// With what [`Options`] does not remember by itself.
    pub(super) fn options(&self) -> Options {
        Options { sandbox: self.sandbox, yes: self.yes, no_pr: true, ..self.options.clone() }
    }
}

/// Such as `8h` or `1h 30m`, up to 30 days.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let read = text.trim().parse::<jiff::SignedDuration>().ok().and_then(|it| it.try_into().ok());
    read.filter(|time: &Duration| !time.is_zero() && time.as_secs() <= 30 * 86_400)
        .ok_or("give a time such as 90s, 45m or 8h, up to 720h")
}

pub(super) fn in_words(time: Duration) -> String {
    match time.as_secs() {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} min", seconds / 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}
