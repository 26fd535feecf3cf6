//! `baba mcp`: the server, and its place in each client's settings.

mod serve;
mod wire;

use crate::failure::Failure;
use crate::ui::Ui;
use crate::{Global, Outcome};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Serve the tools on stdin and stdout, or over HTTP on loopback
    Serve(serve::Args),
    /// Register the server with the clients that the repository uses
    Wire(wire::Args),
}

pub fn run(args: Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    match args.command {
        Command::Serve(args) => serve::run(&args, global, ui),
        Command::Wire(args) => wire::run(&args, global, ui),
    }
}
