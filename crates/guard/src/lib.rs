//! Judges what an agent is about to do. It runs none of it, and writes nothing.

mod args;
mod commands;
mod confined;
mod eval;
mod judge;
mod mark;
mod paths;
mod pattern;
mod policy;
mod rules;
mod shell;

use baba_repo::Home;
pub use baba_repo::settings::Decision;
use camino::Utf8PathBuf;
use serde::Serialize;

pub use self::confined::Confines;
pub use self::policy::{Layer, Mistake, Policy};
pub use self::rules::{RULES, Rule};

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
