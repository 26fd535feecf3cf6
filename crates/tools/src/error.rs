//! Why a call failed, in words that tell a model what to do next.

use baba_board::BoardError;
use baba_graph::query::{self, QueryError};
use baba_graph::rename::RenameError;
use baba_harness::FixError;
use baba_refactor::RefactorError;
use baba_repo::git::GitError;
use baba_repo::settings::FormatError;
use baba_repo::{PlanError, WalkError};
use baba_score::ConfigError;

use crate::reply;

#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct ToolError(String);

impl ToolError {
    /// Cut like any reply, since it may quote the call.
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(reply::cut(message.into()))
    }

    pub(crate) fn with_remedy(cause: impl std::fmt::Display, remedy: &str) -> Self {
        Self::new(format!("{cause}\n{remedy}"))
    }
}

impl From<QueryError> for ToolError {
    fn from(error: QueryError) -> Self {
        let remedy = match error {
            QueryError::Ambiguous { .. } => "Call again with one FILE:LINE as listed.",
            QueryError::NoSymbol { .. } | QueryError::NoDefinitionAt { .. } => {
                "search_graph finds definitions by the words of their names, or by file_pattern."
            }
            QueryError::NoFile { .. } => "Ignored files and other languages are not indexed.",
            QueryError::Unreadable { .. } => "Read the file itself.",
            QueryError::BadPattern { .. } => {
                "In a regex `.*` is any text, and a `\\` goes before a character meant as written."
            }
            QueryError::EmptySearch => "Give query, name_pattern, label or file_pattern.",
            QueryError::NotAFunction(_) => "Name a function or a method.",
            QueryError::Cypher(ref said) if said.contains("stopped here") => "",
            QueryError::Cypher(_) => &format!("A query can name:\n{}", query::schema()),
        };
        Self::with_remedy(&error, remedy)
    }
}

impl From<RefactorError> for ToolError {
    fn from(error: RefactorError) -> Self {
        let message = error.to_string();
        let remedy = match error {
            RefactorError::Input { remedy, .. } | RefactorError::Refused { remedy, .. } => remedy,
            RefactorError::Rename(error) => match *error {
                RenameError::Query(error) => return error.into(),
                other => other.remedy(),
            },
            RefactorError::TooMany { .. } => {
                "maxFiles raises the cap to at most 200; beyond that, ask the user to run `baba refactor`"
            }
            RefactorError::Format(error) => return error.into(),
            RefactorError::Plan(_) | RefactorError::Trial(_) => "nothing was changed",
        };
        Self::with_remedy(message, remedy)
    }
}

impl From<BoardError> for ToolError {
    fn from(error: BoardError) -> Self {
        let remedy = match error.reason() {
            "task-not-found" => "board_query lists the ids",
            _ => error.remedy(),
        };
        Self::with_remedy(format!("{}: {error}", error.reason()), remedy)
    }
}

impl From<baba_sandbox::SandboxError> for ToolError {
    fn from(error: baba_sandbox::SandboxError) -> Self {
        Self::new(error.to_string())
    }
}

impl From<GitError> for ToolError {
    fn from(error: GitError) -> Self {
        let remedy = match error {
            GitError::UnknownRevision(_) => "Name a branch, tag or commit that this clone has.",
            _ => "Comparing with a commit needs git, and a git repository.",
        };
        Self::with_remedy(error, remedy)
    }
}

macro_rules! with_remedy {
    ($($error:ty => $remedy:literal),+ $(,)?) => {$(
        impl From<$error> for ToolError {
            fn from(error: $error) -> Self {
                Self::with_remedy(error, $remedy)
            }
        }
    )+};
}

with_remedy! {
    FormatError => "Correct that file and call again.",
    ConfigError => "Correct that file and call again.",
    WalkError => "Check the folder, and `exclude` in matryoshka.toml.",
    FixError => "`baba fix` in a terminal says how to go on.",
    PlanError => "`baba fix` in a terminal says how to go on.",
    std::io::Error => "Check the free space and the permissions.",
    serde_json::Error => "Correct the arguments and call again.",
}
