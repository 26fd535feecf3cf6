//! One module per command.

mod scan;

use crate::failure::Failure;
use crate::ui::Ui;
use crate::{Global, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Score how ready a repository is for coding agents
    Scan(scan::Args),
}

impl Command {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Scan(_) => "scan",
        }
    }
}

pub fn run(command: Option<Command>, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    match command {
        None => Err(Failure::input("no command given").hint("see `baba --help`")),
        Some(Command::Scan(args)) => scan::run(args, global, ui),
    }
}
