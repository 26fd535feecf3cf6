//! Puts our hooks into the settings of each client, and takes them out again.

mod clients;
mod commit;
mod line;
mod merge;

use baba_repo::plan::jsonc::JsonError;
use baba_repo::{Plan, PlanError};

pub use self::clients::Wiring;
pub use self::commit::{CommitCheck, Placement};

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

/// Puts back the journal's copy of `file`, if `add` makes exactly today's text of that. Only so
/// does a layout return that adding had to change, such as an object on one line.
pub fn step_back<E>(
    plan: &mut Plan,
    file: &str,
    add: impl FnOnce(&mut Plan) -> Result<(), E>,
) -> Result<bool, PlanError> {
    let Some(earlier) = plan.earlier_text(file) else { return Ok(false) };
    let mut trial = plan.clone();
    trial.write(file, &earlier)?;
    let is_our_doing = add(&mut trial).is_ok() && trial.read(file)? == plan.read(file)?;
    if is_our_doing {
        plan.write(file, &earlier)?;
    }
    Ok(is_our_doing)
}
