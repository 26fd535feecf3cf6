//! The rules for each family of programs.

mod database;
mod files;
pub(crate) mod find;
pub(crate) mod git;
mod infrastructure;
pub(crate) mod interpreters;
mod own;
mod sql;
pub(crate) mod subcommands;
pub(crate) mod wrong_shell;

use crate::args::Invocation;
use crate::judge::Judge;

/// Returns what the command prints, if its family knows.
pub(crate) fn check(judge: &mut Judge<'_>, call: &Invocation<'_>) -> Option<String> {
    match call.program {
        "git" => return Some(git::check(judge, call)),
        "find" | "gfind" => return Some(find::find(judge, call)),
        "fd" | "fdfind" => return Some(find::fd(judge, call)),
        "baba" | "bbyg" | "matryoshka" => own::check(judge, call),
        _ => {}
    }
    database::check(judge, call);
    for table in [database::COMMANDS, infrastructure::COMMANDS, git::HOOK_MANAGERS] {
        subcommands::check(judge, call, table);
    }
    infrastructure::check(judge, call);
    files::check(judge, call).or_else(|| interpreters::check(judge, call))
}
