//! Why the board did not do what was asked. In every case nothing was lost.

use std::io;

#[derive(Debug, thiserror::Error)]
pub enum BoardError {
    #[error("{file}:{line}: {cause}")]
    Damaged { file: String, line: usize, cause: String },
    #[error("{file}: {cause}")]
    Io { file: String, cause: io::Error },
    #[error("another program has held {0} for too long")]
    Locked(String),
    /// The request makes no sense, such as an id that nothing has.
    #[error("{0}")]
    Input(Objection),
    /// The request is against the board's rules.
    #[error("{0}")]
    Refused(Objection),
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, thiserror::Error)]
#[error("{message}")]
pub struct Objection {
    /// Stable, for programs.
    pub reason: &'static str,
    pub message: String,
    pub remedy: String,
}

impl Objection {
    pub fn new(
        reason: &'static str,
        message: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self { reason, message: message.into(), remedy: remedy.into() }
    }
}

impl BoardError {
    pub fn input(
        reason: &'static str,
        message: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self::Input(Objection::new(reason, message, remedy))
    }

    pub fn refused(
        reason: &'static str,
        message: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self::Refused(Objection::new(reason, message, remedy))
    }

    pub fn io(file: &str) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { file: file.to_owned(), cause }
    }

    pub fn reason(&self) -> &'static str {
        match self {
            Self::Damaged { .. } => "damaged-file",
            Self::Io { .. } => "unusable-file",
            Self::Locked(_) => "locked",
            Self::Input(objection) | Self::Refused(objection) => objection.reason,
        }
    }

    pub fn remedy(&self) -> &str {
        match self {
            Self::Damaged { cause, .. } if cause == crate::json::CONFLICT => {
                "edit the marked places, or run `baba board resolve --ours` or `--theirs`; `git checkout --ours` would drop the other side's tasks"
            }
            Self::Damaged { .. } => {
                "correct that line, or restore the file from git; it was left as it is"
            }
            Self::Io { .. } => {
                "check that it is a regular file that you may write, and the free space"
            }
            Self::Locked(_) => "try again, or remove the lock if that program is gone",
            Self::Input(objection) | Self::Refused(objection) => &objection.remedy,
        }
    }
}

pub type Result<T> = std::result::Result<T, BoardError>;
