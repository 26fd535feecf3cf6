//! `baba board sync`.

use baba_harness::board::Desk;

use crate::Outcome;
use crate::failure::Failure;
use crate::ui::Ui;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args, _desk: &Desk, _ui: &Ui) -> Result<Outcome, Failure> {
    Err(Failure::input("no mirror is set up"))
}
