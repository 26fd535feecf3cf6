//! `eval/results.jsonl`: a line for each attempt.

use baba_agent::at;
use baba_model::Usage;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::Harness;
use crate::{Error, lines};

pub const RESULTS: &str = "eval/results.jsonl";
pub(super) const VERSION: u32 = 1;
const ATTEMPTS: &str = "eval/attempts";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Attempt {
    pub version: u32,
    pub arm: String,
    pub task: String,
    /// From 1.
    pub attempt: u32,
    /// `None` if it was not graded.
    pub pass: Option<bool>,
    /// Why it failed, or was not graded.
    pub reason: Option<String>,
    /// How the agent ended, in its own word. `None` if it did not get a fair try.
    pub status: Option<String>,
    pub turns: Option<u32>,
    pub tokens: Option<Usage>,
    pub cost: Option<f64>,
    /// The agent's, without grading.
    pub seconds: f64,
    pub agent: String,
    pub model: Option<String>,
    pub harness: Harness,
    pub review: bool,
    pub finished: jiff::Timestamp,
    pub settings_digest: String,
    pub task_digest: String,
}

impl Attempt {
    /// Where its `patch`, `log` or `trajectory.json` is kept. They hold whatever the agent saw.
    pub(super) fn file(&self, root: &Utf8Path, ending: &str) -> Result<Utf8PathBuf, Error> {
        let ignored = lines::own_file(root, &format!("{ATTEMPTS}/.gitignore"))?;
        if !ignored.exists() {
            std::fs::write(&ignored, "*\n").map_err(at(&ignored))?;
        }
        let (arm, task) = (file_name(&self.arm), file_name(&self.task));
        lines::own_file(root, &format!("{ATTEMPTS}/{arm}/{task}.{}.{ending}", self.attempt))
    }
}

/// `name` itself, if that is safe as one.
pub(super) fn file_name(name: &str) -> String {
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c), "_");
    let plain = format!("{:.150}", plain.trim_start_matches(['.', '-']));
    if plain == name && !name.is_empty() {
        plain
    } else {
        format!("{plain}_{:.8}", super::digest(&name))
    }
}

/// The oldest first.
pub fn results(file: &Utf8Path) -> Result<Vec<Attempt>, Error> {
    let all: Vec<Attempt> = if file.exists() { lines::read(file, true)? } else { Vec::new() };
    match all.iter().find(|attempt| attempt.version > VERSION) {
        Some(newer) => Err(Error::new(
            format!("{file} has results in format {}", newer.version),
            "upgrade baba",
        )),
        None => Ok(all),
    }
}
