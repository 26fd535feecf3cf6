//! `baba agents audit`: the linter for instruction files.

use crate::failure::Failure;
use crate::target::Target;
use crate::ui::Ui;
use crate::{Global, Outcome};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

pub fn run(_args: &Args, _global: &Global, _ui: &Ui) -> Result<Outcome, Failure> {
    Ok(Outcome::Fine)
}
