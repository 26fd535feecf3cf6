//! The tools that do a task: plan, read, search, edit, run and commit, all within one sandbox.

mod bench;
mod edit;
mod git;
mod matching;
mod plan;
mod read;
mod search;
mod shell;
mod symbols;

pub use self::bench::{Bench, Layout};
pub use self::git::GitAction;
pub use self::plan::{Item, Progress, TodoWrite};
pub use self::shell::describe;
use crate::{Arguments, Tool, ToolError, arguments, tool::Call};

pub(crate) const TOOLS: &[Tool] = &[
    Tool::of::<TodoWrite>(),
    Tool::of::<read::ReadFile>(),
    Tool::of::<edit::EditFile>(),
    Tool::of::<search::Ripgrep>(),
    Tool::of::<symbols::Symbols>(),
    Tool::of::<shell::RunShell>(),
    Tool::of::<git::Git>(),
];

pub fn has(tool: &str) -> bool {
    TOOLS.iter().any(|own| own.name == tool)
}

/// A call as its tool understands it, whatever names the model gave the arguments.
pub enum Intent {
    Plan(Vec<Item>),
    Read {
        path: String,
    },
    Edit {
        path: String,
        old: String,
        new: String,
    },
    Search {
        pattern: String,
        path: Option<String>,
        glob: Option<String>,
    },
    Shell {
        command: String,
    },
    Git(GitAction),
    /// Another tool's call, or one that its tool will refuse.
    Other,
}

impl Intent {
    pub fn of(tool: &str, given: &Arguments) -> Self {
        fn read<C: Call>(given: &Arguments) -> Result<C, ToolError> {
            arguments::parse(given.clone(), &C::LENIENCY)
        }
        let intent = match tool {
            TodoWrite::NAME => read(given).map(|call: TodoWrite| Self::Plan(call.items)),
            read::ReadFile::NAME => {
                read(given).map(|c: read::ReadFile| Self::Read { path: c.path })
            }
            symbols::Symbols::NAME => {
                read(given).map(|c: symbols::Symbols| Self::Read { path: c.path })
            }
            edit::EditFile::NAME => {
                read(given).map(|edit::EditFile { path, old, new }| Self::Edit { path, old, new })
            }
            search::Ripgrep::NAME => read(given).map(|search::Ripgrep { pattern, path, glob }| {
                Self::Search { pattern, path, glob }
            }),
            shell::RunShell::NAME => {
                read(given).map(|c: shell::RunShell| Self::Shell { command: c.command })
            }
            git::Git::NAME => read(given).map(|call: git::Git| Self::Git(call.action)),
            _ => Ok(Self::Other),
        };
        intent.unwrap_or(Self::Other)
    }

    /// What the guard must judge.
    fn call(&self) -> Option<baba_guard::Call> {
        use baba_guard::{Call, Shell};
        let shell =
            |command: &str| Call::Shell { command: command.to_owned(), shell: Shell::Posix };
        match self {
            Self::Read { path } => Some(Call::Read(path.clone())),
            Self::Edit { path, .. } => Some(Call::Write(path.clone())),
            Self::Search { path, glob, .. } => {
                Some(Call::Search { path: path.clone().unwrap_or_default(), glob: glob.clone() })
            }
            Self::Shell { command } => Some(shell(command)),
            Self::Git(GitAction::Commit) => Some(shell("git commit")),
            Self::Git(GitAction::Push) => Some(shell("git push")),
            Self::Plan(_) | Self::Git(_) | Self::Other => None,
        }
    }
}
