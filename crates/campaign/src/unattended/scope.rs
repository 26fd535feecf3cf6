//! Which of the worker's files may be promoted.

use baba_board::{Task, projection};
use baba_guard::{Call, Decision};
use baba_harness::Workspace;
use baba_repo::path;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};

use super::protected;

const DOCS: [&str; 3] = ["docs", "**/*.md", "**/*.mdx"];
const RUNNERS: [&str; 9] =
    ["sh", "bash", "zsh", "python", "python3", "node", "ruby", "perl", "php"];
const CHECKING: [&str; 6] = ["check", "test", "verif", "gate", "lint", "valid"];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Skipped {
    pub path: String,
    pub reason: Reason,
    pub detail: String,
    /// It belongs to work that only a person may choose.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub protected: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    OutOfScope,
    Unsafe,
    NoEvidence,
}

impl Reason {
    pub fn name(self) -> &'static str {
        match self {
            Self::OutOfScope => "out-of-scope",
            Self::Unsafe => "unsafe",
            Self::NoEvidence => "no-evidence",
        }
    }
}

impl Skipped {
    pub(super) fn new(path: &str, reason: Reason, detail: impl Into<String>) -> Self {
        Self { path: path.to_owned(), reason, detail: detail.into(), protected: false }
    }

    pub(super) fn is_drift(&self) -> bool {
        self.reason != Reason::NoEvidence
    }
}

/// Paths and globs from the board's folder. With none, every file is in scope.
pub(super) fn stated(task: &Task) -> Vec<String> {
    let mut patterns = task.files.clone();
    for text in [&task.description].into_iter().chain(&task.acceptance_criteria) {
        let lower = text.to_ascii_lowercase();
        patterns
            .extend(DOCS.iter().filter(|_| lower.contains("docs-only")).map(|&glob| glob.into()));
        for (at, mark) in lower.match_indices("code-scope:") {
            let line = text[at + mark.len()..].lines().next().unwrap_or_default();
            // The list ends at a word that no comma leads to, and that is no path.
            let mut is_due = true;
            let words = line.split_whitespace().take_while(|word| {
                let is_wanted = is_due || word.trim_end_matches('.').contains(['/', '*', '.']);
                is_due = word.ends_with(',');
                is_wanted
            });
            let listed = words.flat_map(split_list).map(|glob| {
                glob.trim_start_matches(['`', '"'])
                    .trim_end_matches(['`', '"', '.', ';', ')'])
                    .to_owned()
            });
            patterns.extend(listed.filter(|glob| !glob.is_empty()));
        }
    }
    patterns
}

/// At the commas that are not between braces.
fn split_list(word: &str) -> Vec<&str> {
    if word.contains('{') { vec![word.trim_end_matches(',')] } else { word.split(',').collect() }
}

pub(super) struct Scope<'a> {
    pub task: &'a Task,
    pub gate: &'a str,
    pub is_chosen: bool,
    /// What the policy asks about is allowed.
    pub grants: bool,
    /// The board's folder, from the top of the checkout.
    pub inside: &'a str,
    pub workspace: &'a Workspace,
    /// The changed files that git would pass through a filter.
    pub filtered: Vec<String>,
    /// The changed files that were not there before.
    pub added: Vec<String>,
}

impl Scope<'_> {
    pub fn skipped(&self, files: &[String]) -> Vec<Skipped> {
        let (globs, scripts) = (self.globs(), self.gate_scripts());
        let judge = |file: &String| {
            if let Some(scope) = protected::of_file(file).filter(|_| !self.is_chosen) {
                let detail = format!("protected scope ({scope})");
                return Some(Skipped {
                    protected: true,
                    ..Skipped::new(file, Reason::Unsafe, detail)
                });
            } else if let Some(detail) = self.danger(file, &scripts) {
                return Some(Skipped::new(file, Reason::Unsafe, detail));
            }
            let is_out = globs.as_ref().is_some_and(|globs| !globs.is_match(file));
            is_out.then(|| Skipped::new(file, Reason::OutOfScope, "the task does not list it"))
        };
        files.iter().filter_map(judge).collect()
    }

    fn danger(&self, file: &String, scripts: &[String]) -> Option<String> {
        let own = path::strip(file, self.inside).unwrap_or_default().to_lowercase();
        let is_ours = [
            baba_board::DIR,
            ".agent/runs",
            ".agent/loop",
            baba_repo::state::DIR,
            projection::HANDOFF,
        ]
        .iter()
        .any(|place| path::strip(&own, &place.to_lowercase()).is_some());
        let Workspace { policy, place, .. } = self.workspace;
        if is_ours {
            Some("only the loop writes the board and its records".into())
        } else if policy.withholds(file, place) {
            Some("a secret file".into())
        } else if scripts.contains(file) {
            Some("it is the gate's own script, and the task does not name it".into())
        } else if self.filtered.contains(file) {
            Some("it needs a git filter, which the loop does not run".into())
        } else {
            let refusal = policy.judge(&Call::Write(file.clone()), place)?;
            (refusal.decision == Decision::Block || !self.grants)
                .then(|| format!("the policy's rule {}", refusal.rule))
        }
    }

    fn globs(&self) -> Option<GlobSet> {
        let (patterns, mut set) = (stated(self.task), GlobSetBuilder::new());
        for pattern in &patterns {
            let Some(full) =
                path::resolve(self.inside, pattern.replace('\\', "/").trim_matches('/'))
            else {
                continue;
            };
            // A name such as `[id].tsx` is a file before it is a glob.
            let anywhere = pattern
                .starts_with("*.")
                .then(|| path::join(self.inside, &format!("**/{pattern}")));
            for text in [globset::escape(&full), full].into_iter().chain(anywhere) {
                for text in [path::join(&text, "**"), text] {
                    let glob = GlobBuilder::new(&text)
                        .literal_separator(true)
                        .case_insensitive(true)
                        .build();
                    let _ = glob.map(|glob| set.add(glob));
                }
            }
        }
        (!patterns.is_empty()).then(|| set.build().unwrap_or_else(|_| GlobSet::empty()))
    }

    /// A worker that could rewrite these would write its own verdict.
    fn gate_scripts(&self) -> Vec<String> {
        let script = |command: &str| {
            let words = shlex::split(command)?;
            let word = words.iter().find(|word| {
                !word.starts_with('-')
                    && !word.contains('=')
                    && !RUNNERS.contains(&path::name(word))
            })?;
            let file = path::resolve(self.inside, word)?;
            let is_named = self.task.description.contains(path::name(&file))
                || self
                    .task
                    .files
                    .iter()
                    .any(|own| path::resolve(self.inside, own).as_ref() == Some(&file));
            let checks = CHECKING.iter().any(|part| file.to_lowercase().contains(part));
            (checks && !is_named && !self.added.contains(&file)).then_some(file)
        };
        self.gate.split(['&', '|', ';', '\n']).filter_map(script).collect()
    }
}
