//! A task. Its fields are SWE-bench's, so one reader serves both.

use std::collections::BTreeSet;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use super::swe;
use crate::{Error, lines};

pub const TASKS: &str = "eval/tasks.jsonl";
pub(super) const VERSION: u32 = 1;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Task {
    /// `None` in a benchmark's instance.
    #[serde(default, rename = "baba_version")]
    pub(super) version: Option<u32>,
    #[serde(rename = "instance_id", alias = "id")]
    pub id: String,
    #[serde(default)]
    pub(super) repo: String,
    pub(super) base_commit: String,
    /// The true change.
    pub(super) commit: Option<String>,
    pub(super) problem_statement: String,
    #[serde(default)]
    pub(super) patch: String,
    #[serde(default)]
    pub(super) test_patch: String,
    #[serde(
        default,
        rename = "FAIL_TO_PASS",
        alias = "fail_to_pass",
        deserialize_with = "swe::names"
    )]
    pub(super) fail_to_pass: Vec<String>,
    #[serde(
        default,
        rename = "PASS_TO_PASS",
        alias = "pass_to_pass",
        deserialize_with = "swe::names"
    )]
    pub(super) pass_to_pass: Vec<String>,
    pub(super) test_command: Option<String>,
    pub(super) setup_command: Option<String>,
    /// How many tests pass with the true change, if the runner says.
    pub(super) passing: Option<u64>,
    /// The tests that fail even then.
    #[serde(default)]
    pub(super) failing: Vec<String>,
    #[serde(flatten, skip_serializing)]
    pub(super) pro: swe::Pro,
}

impl Task {
    pub(super) fn is_mined(&self) -> bool {
        self.version.is_some()
    }

    /// All that an agent is told.
    pub(super) fn prompt(&self) -> String {
        let more =
            [("Requirements", &self.pro.requirements), ("New interfaces", &self.pro.interface)];
        let more = more
            .iter()
            .filter_map(|(title, text)| Some(format!("\n\n## {title}\n{}", text.as_ref()?.trim())));
        self.problem_statement.trim().to_owned() + &more.collect::<String>()
    }

    /// Results for another wording or other tests are another task's.
    pub(super) fn digest(&self) -> String {
        let tests = (&self.test_patch, &self.test_command, &self.fail_to_pass);
        super::digest(&(self.prompt(), &self.base_commit, tests))
    }

    fn fault(&self) -> Option<(String, &'static str)> {
        let is_commit = (7..=64).contains(&self.base_commit.len())
            && self.base_commit.bytes().all(|b| b.is_ascii_hexdigit());
        match self.version {
            Some(version) if version > VERSION => {
                Some((format!("is in format {version}"), "upgrade baba"))
            }
            _ if !is_commit => Some(("has no commit's id as its base_commit".into(), "correct it")),
            _ if self.prompt().is_empty() => {
                Some(("has an empty problem_statement".into(), "write one"))
            }
            _ => None,
        }
    }
}

pub fn tasks(file: &Utf8Path) -> Result<Vec<Task>, Error> {
    let tasks: Vec<Task> = lines::read(file, false)?;
    let mut seen = BTreeSet::new();
    for task in &tasks {
        let twice = (!seen.insert(&task.id)).then(|| ("is there twice".into(), "remove one"));
        if let Some((cause, remedy)) = task.fault().or(twice) {
            return Err(Error::new(format!("{file}: the task {:?} {cause}", task.id), remedy));
        }
    }
    Ok(tasks)
}

/// The same for the same seed, whatever the file's order. Of a benchmark, only Python tasks.
pub fn subset(mut tasks: Vec<Task>, count: usize, seed: u64) -> Vec<Task> {
    tasks.retain(|task| {
        task.pro.repo_language.as_ref().is_none_or(|name| name.eq_ignore_ascii_case("python"))
    });
    tasks.sort_by_cached_key(|task| xxhash_rust::xxh3::xxh3_64_with_seed(task.id.as_bytes(), seed));
    tasks.truncate(count);
    tasks
}
