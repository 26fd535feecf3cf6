//! `baba graph`.

mod index;
pub mod open;
pub mod query;
mod question;

pub(super) use self::open::with_options;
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
    #[command(flatten)]
    Ask(question::Question),
    #[command(flatten)]
    Index(index::Action),
}

pub fn run(args: Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    match args.action {
        Action::Ask(question) => query::run(&question, global, ui),
        Action::Index(action) => index::run(&action, global, ui),
    }
}
