//! `baba hook install` and `uninstall`.

use crate::failure::Failure;
use crate::ui::Ui;
use crate::{Global, Outcome};

#[derive(clap::Args)]
pub struct Args {}

pub fn install(_: &Args, _: &Global, _: &Ui) -> Result<Outcome, Failure> {
    Ok(Outcome::Fine)
}

pub fn uninstall(_: &Args, _: &Global, _: &Ui) -> Result<Outcome, Failure> {
    Ok(Outcome::Fine)
}
