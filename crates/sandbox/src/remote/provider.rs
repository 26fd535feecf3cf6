//! What a maker of remote machines must offer, and how it can fail.

use std::time::Duration;

/// How long a machine may take to start, or to change its network.
pub(super) const PATIENCE: Duration = Duration::from_secs(300);

/// One machine. Every call is retried, so each must be safe to repeat.
pub(super) trait Provider: Send + Sync {
    fn wait_until_ready(&self) -> Result<(), Fault> {
        Ok(())
    }
    /// Runs a shell line, which may be started more than once. Only short output is expected.
    fn execute(&self, line: &str, limit: Duration) -> Result<Executed, Fault>;
    fn upload(&self, path: &str, bytes: &[u8]) -> Result<(), Fault>;
    fn download(&self, path: &str, most_bytes: u64) -> Result<Vec<u8>, Fault>;
    /// Returns once the change holds.
    fn set_network(&self, is_on: bool) -> Result<(), Fault>;
    /// The machine expires this long from now.
    fn extend(&self, lifetime: Duration) -> Result<(), Fault>;
    fn destroy(&self) -> Result<(), Fault>;
}

/// A machine to be made, with its network off.
pub(super) struct Wish {
    /// Unique, so that a request which is repeated makes no second machine.
    pub name: String,
    pub lifetime: Duration,
}

/// The variables by which a user points us at a maker.
pub(super) struct Names {
    pub key: &'static str,
    pub url: &'static str,
    pub image: &'static str,
}

pub(super) struct Executed {
    /// `None` if it was killed.
    pub code: Option<i32>,
    pub output: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("{0} is not set")]
    NoKey(&'static str),
    #[error("{name} {problem}")]
    Variable { name: &'static str, problem: &'static str },
    #[error("it does not answer ({0})")]
    Unreachable(String),
    #[error("it answers {status} ({message})")]
    Status { status: u16, message: String, retry_after: Option<Duration> },
    #[error("its answer is not understood ({0})")]
    Garbled(String),
    #[error("the machine did not start ({0})")]
    NotStarted(String),
    #[error("the machine is gone")]
    Gone,
    #[error("the image has no {0}")]
    Lacks(String),
    #[error("the machine failed ({0})")]
    Machine(String),
    #[error("the files to send are over {0} MiB")]
    TooMuchToSend(u64),
    #[error("the command's changes are over {0} MiB, and were undone")]
    TooMuchChanged(u64),
    #[error("the command's changes are refused ({0}), and were undone")]
    BadPatch(String),
    #[error("the files cannot be compared ({0})")]
    Local(String),
}

impl Fault {
    pub fn status(&self) -> Option<u16> {
        if let Self::Status { status, .. } = self { Some(*status) } else { None }
    }

    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Unreachable(_))
            || matches!(self.status(), Some(408 | 409 | 429 | 500 | 502..=504))
    }

    pub fn remedy(&self, Names { key, url, image }: &Names) -> String {
        match self {
            Self::NoKey(_) => "set it to your key, or pass `--sandbox auto` to work here".into(),
            Self::Variable { .. } => "correct it".into(),
            Self::Status { status: 401, .. } => format!("check {key}"),
            Self::Status { status: 402 | 403 | 429, .. } => {
                "check the account's quota and credit, or end some of its machines".into()
            }
            Self::Status { status: 400 | 404 | 422, .. } | Self::NotStarted(_) => {
                format!("check {image} and {url}")
            }
            Self::Status { .. } | Self::Unreachable(_) | Self::Garbled(_) => {
                format!("try again later, or check {url}")
            }
            Self::Lacks(_) => format!("name one that has it in {image}"),
            Self::Gone | Self::Machine(_) => "resume the run, which makes a new machine".into(),
            Self::TooMuchToSend(_) | Self::TooMuchChanged(_) => {
                "list large and generated files in .gitignore".into()
            }
            Self::BadPatch(_) => "change only ordinary files of the repository".into(),
            Self::Local(_) => "check that git is installed, and the free space".into(),
        }
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self::Local(error.to_string())
    }
}

/// What another machine said, fit for one line of an error.
pub(super) fn excerpt(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().collect();
    words.join(" ").chars().filter(|c| !c.is_control()).take(300).collect()
}
