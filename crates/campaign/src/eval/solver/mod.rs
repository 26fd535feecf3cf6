//! The agents that can be given a task.

mod command;
mod mini;
mod ours;

use super::copy::Copy;
use super::{Arm, Lab, Solver};
use crate::Error;
use crate::outside::Spent;

pub(super) struct Solution {
    /// The agent's word for how it ended, or else why it did not get a fair try.
    pub status: Result<String, String>,
    /// Without the harness's files, which differ from arm to arm.
    pub patch: Vec<u8>,
    pub spent: Spent,
    /// Its own account, masked, and how that file's name ends.
    pub record: String,
    pub record_ending: &'static str,
}

impl Solution {
    pub fn unfair(cause: String) -> Self {
        Self {
            status: Err(cause),
            patch: Vec::new(),
            spent: Spent::default(),
            record: String::new(),
            record_ending: "log",
        }
    }
}

pub(super) fn solve(
    lab: &Lab<'_>,
    arm: &Arm,
    prompt: &str,
    copy: Copy,
    setup: Option<&str>,
) -> Result<Solution, Error> {
    let order = Order { lab, arm, prompt, setup };
    match &arm.solver {
        Solver::Ours => ours::solve(&order, &copy),
        Solver::MiniSweAgent => mini::solve(&order, copy),
        Solver::Command(template) => command::solve(&order, copy, template),
    }
}

struct Order<'a> {
    lab: &'a Lab<'a>,
    arm: &'a Arm,
    prompt: &'a str,
    setup: Option<&'a str>,
}
