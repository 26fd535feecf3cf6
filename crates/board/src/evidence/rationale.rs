//! A change that a passing test run says little about must be explained.

use baba_repo::{Role, git};
use camino::Utf8Path;

use crate::edit::required;
use crate::{Draft, Result, Task};

pub const KINDS: [&str; 4] = ["refactor", "test-change", "risk-control", "other"];
/// How words for a refactoring begin, in English and Portuguese.
const REFACTORING: &[&str] = &[
    "refactor",
    "refator",
    "rename",
    "renaming",
    "renome",
    "restructur",
    "reestrutur",
    "reorganiz",
    "reorganis",
];
const MAX_TEST_BYTES: u64 = 16 << 20;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sensitivity {
    /// One of [`KINDS`].
    pub kind: &'static str,
    /// Completes "it …".
    pub cause: String,
}

fn is_test(file: &str) -> bool {
    Role::of(file) == Role::Test
}

/// By what the task says of itself.
pub fn declared(task: &Task) -> Option<Sensitivity> {
    let description = task.description.to_lowercase();
    let mut words = description.split(|c: char| !c.is_alphanumeric());
    if words.any(|word| REFACTORING.iter().any(|start| word.starts_with(start))) {
        return Some(Sensitivity { kind: "refactor", cause: "is a refactoring".into() });
    }
    let test = task.files.iter().find(|file| is_test(file))?;
    Some(Sensitivity { kind: "test-change", cause: format!("lists the test {test}") })
}

/// Also by the tests that were changed or deleted since it was started, or else since `HEAD`.
pub fn found(task: &Task, root: &Utf8Path) -> Option<Sensitivity> {
    declared(task).or_else(|| {
        let since = |commit: &str| git::changes_from(root, commit, is_test, MAX_TEST_BYTES).ok();
        let base = Some(task.base_commit.as_str()).filter(|commit| !commit.is_empty());
        let changes = base.and_then(since).or_else(|| since(&git::head_or_nothing(root)?))?;
        let edited = changes.into_iter().find(|change| match (&change.before, &change.after) {
            (Some(Ok(before)), Some(Ok(after))) => before != after,
            (before, _) => before.is_some(),
        })?;
        Some(Sensitivity {
            kind: "test-change",
            cause: format!("changes the test {}", edited.path),
        })
    })
}

/// The notes that give a rationale, in our form or a looser one.
pub fn given(task: &Task) -> impl Iterator<Item = &str> {
    task.note_lines().filter(|line| {
        let line = line.trim_start().to_lowercase();
        let tagged = line.split_once("[rationale:").and_then(|(_, rest)| rest.split_once(']'));
        let labelled = ["rationale", "motivo", "reason"]
            .iter()
            .find_map(|word| line.strip_prefix(word)?.trim_start().strip_prefix([':', '=', '-']));
        tagged.map(|(_, text)| text).or(labelled).is_some_and(|text| !text.trim().is_empty())
    })
}

impl Draft {
    /// Without a `kind`, it is the one that the task's own words suggest.
    pub fn explain(&mut self, given: &str, kind: Option<&str>, text: &str) -> Result<Task> {
        let (task, text) = (self.find_live(given)?, required("rationale", text)?);
        let kind = kind.or(declared(&task).map(|found| found.kind)).unwrap_or("other");
        let line = format!("[rationale:{kind}] {}", text.replace('\n', " "));
        let is_known = task.note_lines().any(|known| known == line);
        if is_known { Ok(task) } else { self.note(&task.id, &line) }
    }
}
