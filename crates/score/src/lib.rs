//! How ready a repository is for coding agents: checks, points and a level from L0 to L4.
//!
//! The standard rubric gives harness-score's answers, so it reads files as strictly as that
//! program does. The repository is only ever read through its [`Snapshot`].

mod artefact;
mod assessment;
mod checks;
mod config;
mod diff;
mod front_matter;
mod hooks;
mod inventory;
mod json;
mod level;
mod overlay;
mod pattern;
mod report;
mod route;
mod rubric;
mod signature;
mod tree;

use baba_repo::Snapshot;

pub use artefact::Client;
pub use assessment::{Assessment, CheckResult, DimensionScore, Gap, Score, Warning};
pub use checks::key_words;
pub use config::{Config, ConfigError, ExtraRoot, Gate, Preset, Scopes, Severity};
pub use diff::{Baseline, Change, CheckChange, Diff};
pub use level::Level;
pub use overlay::UserFolders;
pub use pattern::ends_path;
pub use report::{Reason, Report, Verdict};
pub use rubric::{Dimension, Rubric};
pub use signature::{Leak, find as find_leak, redact};

/// Scores the repository alone. [`Report::new`] adds the other scopes.
pub fn score(snapshot: &Snapshot, config: &Config) -> Assessment {
    Assessment::of(&tree::Tree::new(snapshot, &[]), config)
}
