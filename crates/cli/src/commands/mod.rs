//! One module per command.

use crate::failure::Failure;
use crate::ui::Ui;
use crate::{Global, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn name(&self) -> &'static str {
        match *self {}
    }
}

pub fn run(command: Option<Command>, _global: &Global, _ui: &Ui) -> Result<Outcome, Failure> {
    match command {
        None => Err(Failure::input("no command given").hint("see `baba --help`")),
        Some(command) => match command {},
    }
}
