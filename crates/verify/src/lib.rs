//! Whether a harness is real: the score's ladder, counting only what holds up.
//!
//! [`Verified::read`] runs nothing. [`Verified::tried`] and [`RedGreen`] run the repository's code,
//! and only on a scratch copy in the sandbox.

mod answer;
mod checks;
mod evidence;
mod inventory;
mod pipeline;
mod prose;
mod red_green;
mod report;
mod scratch;
mod script;
mod trial;

pub use crate::evidence::Subject;
pub use crate::red_green::{RedGreen, Status, TestRun};
pub use crate::report::{Difference, Verified};
pub use crate::scratch::{Lab, Scratch, TrialError, inconclusive, last_words};
pub use crate::trial::{Outcome, Trial};

/// Whether the blank-separated `names` hold `name`.
fn lists(names: &str, name: &str) -> bool {
    !name.is_empty() && names.split(' ').any(|listed| listed == name)
}
