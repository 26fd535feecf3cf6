//! Why a mirror could not be read or written.

use baba_board::BoardError;
use baba_repo::PlanError;
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// One item was left as it is, and the sync goes on with the next.
    Skipped,
    /// The mirror said no, as for a missing permission. The sync goes on with the next mirror.
    Refused,
    /// The mirror is out of reach, or unusable. The sync goes on with the next mirror.
    Failed,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{message}")]
pub struct MirrorError {
    pub severity: Severity,
    pub message: String,
    pub remedy: String,
}

impl MirrorError {
    pub fn new(severity: Severity, message: impl ToString, remedy: impl ToString) -> Self {
        Self { severity, message: message.to_string(), remedy: remedy.to_string() }
    }
}

impl From<BoardError> for MirrorError {
    fn from(error: BoardError) -> Self {
        Self::new(Severity::Failed, &error, error.remedy())
    }
}

impl From<PlanError> for MirrorError {
    fn from(error: PlanError) -> Self {
        match &error {
            PlanError::Changed(_) => Self::new(Severity::Refused, error, "run it again"),
            PlanError::Io { source, .. } => Self::new(
                Severity::Failed,
                format!("{error}: {source}"),
                "check its permissions and the free space",
            ),
            PlanError::Outside(_) | PlanError::Unusable { .. } => {
                Self::new(Severity::Failed, error, "use a regular text file in the repository")
            }
            _ => Self::new(Severity::Failed, error, "remove .matryoshka, and run it again"),
        }
    }
}

pub type Result<T> = std::result::Result<T, MirrorError>;
