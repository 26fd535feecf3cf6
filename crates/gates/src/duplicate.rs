//! The wording of the `duplicate` gate. The code graph finds the functions.

use std::ops::Range;

use crate::Violation;
use crate::rule::DUPLICATE;

/// `range` is the new function's name. `place` is the `file:line` of the one that `existing` names.
pub fn violation(
    name: &str,
    range: Range<usize>,
    existing: &str,
    place: &str,
    similarity: f64,
) -> Violation {
    let percent = (similarity * 100.0).floor();
    Violation {
        rule: &DUPLICATE,
        severity: DUPLICATE.severity,
        range,
        node_type: "function",
        message: format!("`{name}` repeats `{existing}` at {place} ({percent}% alike)"),
        remedy: format!("use `{existing}`, or move what the two share into one function"),
        related: Vec::new(),
        identity: name.to_owned(),
    }
}
