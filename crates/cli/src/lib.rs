//! The command line: arguments, rendering and exit codes. No other crate prints or exits.

mod allocator;
mod commands;
mod failure;
mod findings;
mod help;
mod output;
mod page;
mod stack;
mod target;
mod ui;

use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::{ArgAction, CommandFactory, FromArgMatches, Parser};

use crate::commands::Command;
use crate::failure::Failure;
use crate::ui::Ui;

/// Makes a repository fit for coding agents, and proves it.
#[derive(Parser)]
#[command(name = "baba", version, disable_version_flag = true, max_term_width = 80)]
#[command(args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    global: Global,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
struct Global {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    directory: Option<Utf8PathBuf>,
    /// Leave out paths that match GLOB (.gitignore syntax; repeatable)
    #[arg(long, value_name = "GLOB", global = true, action = ArgAction::Append)]
    exclude: Vec<String>,
    /// Print one JSON value
    #[arg(long, global = true)]
    json: bool,
    /// Print the version
    #[arg(short = 'v', short_alias = 'V', long, global = true)]
    version: bool,
}

/// How a command that could run ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Fine,
    /// A gate failed or the request was refused.
    Failed,
    /// Its answer is printed, but part of the input could not be read.
    Incomplete,
}

/// Every command and flag, for the help, the completions and the reference.
pub fn command() -> clap::Command {
    help::arranged(Cli::command())
}

pub fn main() -> ExitCode {
    baba_sandbox::enter_if_helper();
    if let Some(call) = commands::HookCall::recognise(std::env::args_os().skip(1)) {
        call.answer();
        return ExitCode::SUCCESS;
    }
    let cli = Cli::from_arg_matches_mut(&mut command().get_matches())
        .unwrap_or_else(|error| error.format(&mut command()).exit());
    if matches!(cli.command, Some(Command::Graph(_) | Command::Mcp(_))) {
        // SAFETY: only the arguments have been read so far.
        #[allow(unsafe_code)]
        unsafe {
            allocator::use_for_parsing();
        }
    }
    let ui = Ui::new(cli.global.json);
    let name = cli.command.as_ref().map_or("status", Command::name);
    match run(cli, &ui) {
        Ok(Outcome::Fine) => ExitCode::SUCCESS,
        Ok(Outcome::Failed) => ExitCode::from(1),
        Ok(Outcome::Incomplete) => ExitCode::from(2),
        Err(failure) => failure.report(&ui, name),
    }
}

fn run(cli: Cli, ui: &Ui) -> Result<Outcome, Failure> {
    if cli.global.version {
        ui.print(concat!(env!("CARGO_PKG_VERSION"), "\n"))?;
        return Ok(Outcome::Fine);
    }
    if let Some(directory) = &cli.global.directory {
        std::env::set_current_dir(baba_repo::Snapshot::locate(directory)?)?;
    }
    commands::run(cli.command, &cli.global, ui)
}

#[test]
fn no_two_flags_of_a_command_collide() {
    command().debug_assert();
}
