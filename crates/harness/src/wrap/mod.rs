//! `wrap`: the gates over a tree or a change, and the score that follows.

mod change;
mod diagnostic;
mod duplicate;
mod tree;

use std::collections::BTreeSet;

use baba_gates::{Gate, Judged, Known, RULES};
use baba_repo::git::{Changed, Comparison, GitError};
use baba_repo::{Finding, Role, Settings, Severity, Snapshot, WalkError, path};
use baba_score::Assessment;
use camino::Utf8Path;
use serde::Serialize;

pub use self::diagnostic::{DIAGNOSTIC_FILE, DIAGNOSTIC_TITLE};

const GITLEAKS_FILE: &str = ".gitleaksignore";

#[derive(Debug, Clone)]
pub struct Request {
    /// Files and folders, from the root. `""` is everything.
    pub paths: Vec<String>,
    /// With one, only what the change brings is reported.
    pub comparison: Option<Comparison>,
    pub gates: baba_gates::Options,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Skipped {
    pub file: String,
    pub reason: String,
}

#[derive(Debug, Default)]
pub struct Wrap {
    /// The files that were judged.
    pub files: BTreeSet<String>,
    pub skipped: Vec<Skipped>,
    /// By severity, file and line.
    pub findings: Vec<Finding>,
    /// How many a comment switched off, and how many were there before.
    pub suppressed: usize,
    pub known: usize,
    /// Test files that were not asked for.
    pub tests_left_out: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Scores {
    /// In percent, like the other two.
    pub maturity: u32,
    pub gates: u32,
    /// Harness²: the mean of the two.
    pub composite: u32,
}

/// The repository's own accepted findings, or why they cannot be read.
pub fn baseline(snapshot: &Snapshot) -> Result<Known, String> {
    if snapshot.get(baba_gates::BASELINE_FILE).is_none() {
        return Ok(Known::default());
    }
    let text = snapshot.read(baba_gates::BASELINE_FILE).map_err(|error| error.to_string())?;
    Known::parse(&text).map_err(|error| error.to_string())
}

/// All that the gates need for edits to `paths`, without a walk.
pub fn glance(
    root: &Utf8Path,
    settings: &Settings,
    paths: &[String],
) -> Result<Snapshot, WalkError> {
    let own = [baba_gates::BASELINE_FILE, GITLEAKS_FILE];
    let files: Vec<_> = paths.iter().map(String::as_str).chain(own).collect();
    Snapshot::of_files(root, &settings.exclude, &files)
}

/// Why a file is or is not judged.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Selection {
    Judged,
    LeftOutAsTest,
    Other,
}

impl Request {
    /// Every gate on every file but the tests.
    pub fn everything(settings: &Settings) -> Self {
        let assertion_names = settings.wrap.assertions.clone();
        let gates = baba_gates::Options { assertion_names, ..baba_gates::Options::default() };
        Self { paths: vec![String::new()], comparison: None, gates }
    }

    fn covers(&self, file: &str) -> bool {
        self.paths.iter().any(|path| path::strip(file, path).is_some())
    }

    pub(crate) fn reads_changed(&self, file: &str) -> bool {
        baba_gates::reads(file, &self.gates) || baba_gates::language_of(file).is_some()
    }

    pub(crate) fn limit(&self) -> u64 {
        self.gates.limits.bytes as u64
    }

    /// What is named outright is judged whatever its role.
    fn select(&self, file: &str, role: Role) -> Selection {
        let is_named = |wanted: fn(Role) -> bool| {
            self.paths.iter().any(|path| {
                path == file || wanted(Role::of_dir(path)) && path::strip(file, path).is_some()
            })
        };
        let is_test = |role| matches!(role, Role::Test | Role::Fixture);
        match role {
            _ if !baba_gates::reads(file, &self.gates) || !self.covers(file) => Selection::Other,
            Role::Vendored if !is_named(|role| role == Role::Vendored) => Selection::Other,
            _ if is_test(role) && !self.gates.include_tests && !is_named(is_test) => {
                Selection::LeftOutAsTest
            }
            _ => Selection::Judged,
        }
    }

    fn judge(&self, file: &str, text: &str) -> Result<Judged, String> {
        let violations =
            baba_gates::violations(file, text, &self.gates).map_err(|error| error.to_string())?;
        Ok(baba_gates::findings(file, text, &violations))
    }
}

impl Wrap {
    /// [`Self::run_with`] no stored index.
    pub fn run(snapshot: &Snapshot, request: &Request, baseline: &Known) -> Result<Self, GitError> {
        Self::run_with(snapshot, request, baseline, baba_graph::Options::default())
    }

    /// The code graph is opened only for a change that adds a function.
    pub fn run_with(
        snapshot: &Snapshot,
        request: &Request,
        baseline: &Known,
        index: baba_graph::Options<'_>,
    ) -> Result<Self, GitError> {
        if let Some(comparison) = &request.comparison {
            return change::run(snapshot, request, comparison, baseline, index);
        }
        let mut wrap = Self::default();
        tree::judge(snapshot, request, &mut wrap);
        wrap.settle(snapshot, baseline.clone(), |file| snapshot.get(file).is_none());
        Ok(wrap)
    }

    /// What these edits bring, duplicates aside.
    pub fn of_edits(snapshot: &Snapshot, request: &Request, mut edits: Vec<Changed>) -> Self {
        // Without its earlier text, everything in a file would look new.
        edits.retain(|edit| {
            request.reads_changed(&edit.path) && !matches!(edit.before, Some(Err(_)))
        });
        Self::default().with_changes(
            snapshot,
            request,
            edits,
            &baseline(snapshot).unwrap_or_default(),
        )
    }

    fn with_changes(
        mut self,
        snapshot: &Snapshot,
        request: &Request,
        changes: Vec<Changed>,
        baseline: &Known,
    ) -> Self {
        let (mut known, changed) = change::judge(snapshot, request, changes, &mut self);
        known.merge(baseline.clone());
        let is_gone = |file: &str| !snapshot.root().join(file).exists();
        self.settle(snapshot, known, |file| changed.contains(file) || is_gone(file));
        self
    }

    /// Sorts, and leaves only the findings that are new.
    fn settle(&mut self, snapshot: &Snapshot, known: Known, may_have_moved: impl Fn(&str) -> bool) {
        self.drop_gitleaks_exceptions(snapshot);
        self.skipped.sort();
        self.skipped.dedup_by(|a, b| a.file == b.file);
        let column = |finding: &Finding| finding.detail.as_ref().map(|detail| detail.column);
        self.findings.sort_by(|a, b| {
            (a.severity, &a.file, a.line, column(a)).cmp(&(b.severity, &b.file, b.line, column(b)))
        });
        let found = self.findings.len();
        known.remove_from(&mut self.findings, may_have_moved);
        self.known = found - self.findings.len();
    }

    fn record(&mut self, file: &str, outcome: Result<Judged, String>) {
        match outcome {
            Ok(judged) => {
                self.files.insert(file.to_owned());
                self.findings.extend(judged.findings);
                self.suppressed += judged.suppressed;
            }
            Err(reason) => self.skipped.push(Skipped { file: file.to_owned(), reason }),
        }
    }

    /// Each line of `.gitleaksignore` is `[commit:]file:rule:line`.
    fn drop_gitleaks_exceptions(&mut self, snapshot: &Snapshot) {
        let list = snapshot.read(GITLEAKS_FILE).unwrap_or_default();
        let places = list.lines().filter_map(|entry| {
            let mut fields = entry.trim().rsplit(':');
            Some((fields.next()?.parse().ok(), fields.nth(1)?))
        });
        let places: BTreeSet<_> = places.collect();
        let found = self.findings.len();
        let is_secret = |finding: &Finding| {
            finding.detail.as_ref().is_some_and(|d| d.gate == Gate::Credential.name())
        };
        self.findings.retain(|finding| {
            !is_secret(finding) || !places.contains(&(finding.line, &finding.file))
        });
        self.suppressed += found - self.findings.len();
    }

    /// This run's findings, and the entries of `old` that it had no chance to confirm or clear.
    pub fn new_baseline(&self, snapshot: &Snapshot, request: &Request, mut old: Known) -> Known {
        let options = &request.gates;
        // A run over a change sees only what is new, so it clears nothing.
        let has_run = |id: &str| {
            let gate = RULES.iter().find(|rule| rule.id == id).map(|rule| rule.gate);
            gate.filter(|_| request.comparison.is_none()).is_some_and(|gate| {
                options.gates.contains(&gate)
                    && (gate != Gate::Assertion || options.include_tests)
                    && gate != Gate::Duplicate
            })
        };
        old.retain(|file, rule| {
            snapshot.root().join(file).exists() && !(self.files.contains(file) && has_run(rule))
        });
        old.merge(Known::of(&self.findings));
        old
    }

    pub fn scores(&self, maturity: &Assessment) -> Scores {
        let is_advice = |finding: &Finding| {
            finding.detail.as_ref().is_some_and(|detail| detail.gate == Gate::Duplicate.name())
        };
        let cost = |finding: &Finding| match finding.severity {
            _ if is_advice(finding) => 0,
            Severity::Critical => 15,
            Severity::Error | Severity::High => 8,
            Severity::Medium => 4,
            Severity::Low | Severity::Warning => 2,
        };
        let gates = self.findings.iter().map(cost).fold(100, u32::saturating_sub);
        let maturity = maturity.score.percent;
        Scores { maturity, gates, composite: (maturity + gates).div_ceil(2) }
    }

    pub fn has_serious_findings(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity <= Severity::High)
    }
}
