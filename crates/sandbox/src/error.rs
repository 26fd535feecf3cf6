//! Why a sandbox did not open, or a command did not run.

use std::io;

use camino::Utf8PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error("commands cannot be confined here ({cause}): {remedy}")]
    Unavailable { cause: String, remedy: &'static str },
    #[error("cannot use {path} for the sandbox")]
    Folder { path: Utf8PathBuf, source: io::Error },
    #[error("cannot run the command: {0}")]
    Start(String),
    #[error("cannot work on {machine}: {cause}; {remedy}")]
    Remote { machine: &'static str, cause: String, remedy: String },
}

impl From<io::Error> for SandboxError {
    fn from(error: io::Error) -> Self {
        Self::Start(error.to_string())
    }
}

/// Names the step in an error that would otherwise be a bare `errno`.
#[cfg(unix)]
pub(crate) trait Step<T> {
    fn step(self, what: impl std::fmt::Display) -> io::Result<T>;
}

#[cfg(unix)]
impl<T, E: std::fmt::Display> Step<T> for Result<T, E> {
    fn step(self, what: impl std::fmt::Display) -> io::Result<T> {
        self.map_err(|error| io::Error::other(format!("{what}: {error}")))
    }
}
