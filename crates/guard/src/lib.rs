//! Judges what an agent is about to do. It runs none of it, and writes nothing.

use baba_repo::Home;
pub use baba_repo::settings::Decision;
use baba_repo::settings::GuardSettings;
use camino::Utf8PathBuf;
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shell {
    Posix,
    PowerShell,
}

/// One thing that an agent asks to do. Paths are absolute, from `~`, or from [`Place::cwd`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Call {
    Shell {
        command: String,
        shell: Shell,
    },
    /// A file, or a pattern of files, whose content the agent would see.
    Read(String),
    /// A search that prints lines: below `path`, in the files that match `glob`.
    Search {
        path: String,
        glob: Option<String>,
    },
    Write(String),
    Delete(String),
    /// An MCP tool, by its server's name.
    Mcp {
        server: String,
    },
    /// An MCP tool whose name joins server and tool with a character that either may hold.
    McpJoined {
        name: String,
        separator: char,
    },
}

/// Where a call would be carried out.
#[derive(Debug, Clone)]
pub struct Place {
    /// Absolute, with links resolved.
    pub cwd: Utf8PathBuf,
    /// The top of the repository that the agent works on, likewise. It need not be under git.
    pub root: Utf8PathBuf,
    pub home: Option<Home>,
    /// `$TMPDIR`, or the system's default.
    pub temp: Utf8PathBuf,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Refusal {
    /// Never `Allow`.
    pub decision: Decision,
    pub rule: String,
    pub reason: String,
    pub instead: String,
}

pub struct Rule {
    pub id: &'static str,
    pub default: Decision,
    /// What it stops, in one line.
    pub summary: &'static str,
}

pub const RULES: &[Rule] = &[];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    User,
    Repository,
}

/// A setting that has no effect: an unknown rule, a bad pattern, an exception for nothing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mistake {
    pub layer: Layer,
    pub cause: String,
}

#[derive(Debug, Default)]
pub struct Policy {}

impl Policy {
    /// What is mistaken is left out, and the rest holds.
    pub fn new(_user: &GuardSettings, _repository: &GuardSettings) -> (Self, Vec<Mistake>) {
        (Self {}, Vec::new())
    }

    /// What a rule does under this policy, and whose settings say so. `None` for an unknown id.
    pub fn decision(&self, _rule: &str) -> Option<(Decision, Option<Layer>)> {
        None
    }

    /// `None` allows the call.
    pub fn judge(&self, _call: &Call, _place: &Place) -> Option<Refusal> {
        None
    }
}
