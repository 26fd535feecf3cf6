//! `baba hook`: installs the hooks, and answers them.

mod install;

use crate::failure::Failure;
use crate::ui::Ui;
use crate::{Global, Outcome};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add our hooks to each coding agent's settings, and a pre-commit check
    Install(install::Args),
    /// Take them out again, keeping everything else
    Uninstall(install::Args),
}

pub fn run(args: Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    match args.action {
        Action::Install(args) => install::install(&args, global, ui),
        Action::Uninstall(args) => install::uninstall(&args, global, ui),
    }
}
