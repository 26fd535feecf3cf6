//! Changes that need no model. Each is only planned here: the caller shows it, and applies it.

mod anchored;
mod set;
mod tidy;

use baba_graph::Graph;
use baba_graph::rename::{self, Rename, RenameError};
use baba_repo::settings::FormatError;
use baba_repo::{Plan, PlanError};
use baba_verify::TrialError;

pub use crate::anchored::{Anchored, edit};
pub use crate::set::{Assignment, Reading, set};
pub use crate::tidy::{Chore, Tidy, tidy};

/// The most files that a change may touch, unless the caller allows more.
pub const MAX_FILES: usize = 30;

#[derive(Debug, thiserror::Error)]
pub enum RefactorError {
    #[error(transparent)]
    Rename(#[from] Box<RenameError>),
    #[error(transparent)]
    Plan(#[from] PlanError),
    #[error(transparent)]
    Format(#[from] FormatError),
    #[error(transparent)]
    Trial(#[from] TrialError),
    /// The request makes no sense.
    #[error("{cause}")]
    Input { cause: String, remedy: &'static str },
    /// It makes sense, and cannot be carried out safely.
    #[error("{cause}")]
    Refused { cause: String, remedy: &'static str },
    #[error("this would change {count} files, and the cap is {cap}")]
    TooMany { count: usize, cap: usize },
}

pub struct Refactoring {
    pub plan: Plan,
    pub rename: Option<Rename>,
    /// The project's own commands that made it.
    pub commands: Vec<String>,
}

impl Refactoring {
    fn of(plan: Plan) -> Self {
        Self { plan, rename: None, commands: Vec::new() }
    }

    pub fn check_cap(&self, cap: usize) -> Result<(), RefactorError> {
        let count = self.plan.changes().len();
        if count > cap { Err(RefactorError::TooMany { count, cap }) } else { Ok(()) }
    }
}

pub fn rename(
    graph: &Graph<'_>,
    request: &rename::Request<'_>,
) -> Result<Refactoring, RefactorError> {
    let mut plan = Plan::new(graph.snapshot().root());
    let report = rename::rename(graph, request, &mut plan).map_err(|error| match error {
        RenameError::Plan(error) => RefactorError::Plan(error),
        other => Box::new(other).into(),
    })?;
    Ok(Refactoring { rename: Some(report), ..Refactoring::of(plan) })
}

/// A file that must be there, in a plan that takes large ones.
fn open(root: &camino::Utf8Path, file: &str) -> Result<(Plan, String), RefactorError> {
    let mut plan = Plan::for_large_files(root);
    let missing = || RefactorError::Input {
        cause: format!("there is no file {file}"),
        remedy: "name a file of the repository",
    };
    let text = plan.read(file)?.ok_or_else(missing)?;
    Ok((plan, text))
}
