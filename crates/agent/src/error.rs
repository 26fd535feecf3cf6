//! Why a run could not start, or go on.

use baba_model::ModelError;
use baba_repo::WalkError;
use baba_repo::git::GitError;
use baba_repo::settings::FormatError;
use baba_tools::ToolError;
use camino::{Utf8Path, Utf8PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum AgentError {
    #[error("{cause}")]
    Unusable { cause: String, remedy: String },
    #[error("cancelled")]
    Cancelled,
    #[error("{path}: {cause}")]
    Io { path: Utf8PathBuf, cause: std::io::Error },
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    Format(#[from] FormatError),
    #[error(transparent)]
    Walk(#[from] WalkError),
    #[error(transparent)]
    Tool(#[from] ToolError),
}

impl AgentError {
    pub fn new(cause: impl ToString, remedy: impl Into<String>) -> Self {
        Self::Unusable { cause: cause.to_string(), remedy: remedy.into() }
    }

    pub fn remedy(&self) -> Option<&str> {
        match self {
            Self::Unusable { remedy, .. } => Some(remedy),
            Self::Io { .. } => Some("check its permissions and the free space"),
            Self::Format(_) => Some("correct the file and run again"),
            Self::Cancelled | Self::Git(_) | Self::Walk(_) | Self::Tool(_) => None,
        }
    }

    pub fn with_remedy(&self) -> String {
        let cause = self.to_string();
        self.remedy()
            .map_or(cause.clone(), |remedy| format!("{}; {remedy}", cause.trim_end_matches('.')))
    }
}

impl From<baba_board::BoardError> for AgentError {
    fn from(error: baba_board::BoardError) -> Self {
        Self::new(&error, error.remedy())
    }
}

impl From<ModelError> for AgentError {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::Cancelled => Self::Cancelled,
            error => Self::new(&error, error.remedy()),
        }
    }
}

pub fn at(path: &Utf8Path) -> impl Fn(std::io::Error) -> AgentError {
    |cause| AgentError::Io { path: path.to_owned(), cause }
}
