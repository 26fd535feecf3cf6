//! The score's checks, each answered again from what is real. A module for each dimension.

mod ci;
mod context;
pub mod hooks;
mod hygiene;
mod mcp;
pub mod sensors;
mod skills;
mod tests;
mod tools;

use baba_repo::Severity;

pub use self::tests::{asserts_by_line, is_test};
use crate::answer::{Answer, DEAD_REFERENCE, FILLER, Fault};
use crate::evidence::Evidence;
use crate::prose::{self, Prose};

/// Each check's id, and its answer.
type Answers = Vec<(&'static str, Answer)>;

pub const ALL: [fn(&Evidence<'_>) -> Answers; 6] = [
    context::answers,
    skills::answers,
    hooks::answers,
    sensors::answers,
    ci::answers,
    hygiene::answers,
];

/// Refuses instructions that say nothing.
fn has_substance(evidence: &Evidence<'_>, file: &str, body: &str) -> Result<Prose, Fault> {
    let prose = Prose::of(body);
    match prose.hollowness(|| prose::has_references(evidence.snapshot, file, body, 1)) {
        Some(hollowness) => Err(FILLER.at(file, format!("it {hollowness}"))),
        None => Ok(prose),
    }
}

/// The commands and paths that `file` gives, and that do not exist.
fn dead_references(evidence: &Evidence<'_>, file: &str) -> Vec<Fault> {
    let untruths = evidence.untruths(file).into_iter();
    let dead = untruths.filter(|it| it.rule.starts_with("dead-") && it.severity == Severity::Error);
    dead.map(|it| DEAD_REFERENCE.at(file, &it.message).on_line(it.line)).collect()
}

/// [`has_substance`], and more of what it names exists than not.
fn instructs(evidence: &Evidence<'_>, file: &str, body: &str) -> Result<(), Fault> {
    has_substance(evidence, file, body)?;
    let mut dead = dead_references(evidence, file);
    // A dead command is among the references too, since its program exists.
    let is_stale =
        !dead.is_empty() && !prose::has_references(evidence.snapshot, file, body, dead.len() + 1);
    if is_stale { Err(dead.remove(0)) } else { Ok(()) }
}
