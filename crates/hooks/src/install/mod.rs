//! Puts our hooks into the settings of each client, and takes them out again.

mod clients;
mod commit;
mod line;
mod merge;

use baba_repo::PlanError;
use baba_repo::plan::jsonc::JsonError;

pub use self::clients::Wiring;
pub use self::commit::CommitCheck;

/// Why one file is left alone.
#[derive(Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("{}", .0.reason())]
    Plan(#[from] PlanError),
    #[error("{0}; correct that and run again")]
    Json(#[from] JsonError),
    #[error("{0} looks after it, and baba cannot edit that manager's settings")]
    Managed(&'static str),
    #[error("{0}")]
    Unfit(&'static str),
}
