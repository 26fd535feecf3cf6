//! What each client loads on every turn and on demand, and what it never sees.

use baba_repo::{Finding, Snapshot};

pub const SHADOWED: &str = "shadowed";

/// The files that a client in use will never read, or never read to the end.
pub fn shadowed(_snapshot: &Snapshot) -> Vec<Finding> {
    Vec::new()
}
