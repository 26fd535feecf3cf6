//! `agents audit`: the instruction files of a tree or a change, less what is already known.

use std::collections::BTreeSet;

pub use baba_audit::RULES;
use baba_audit::{Audit, Side, TOKEN_BUDGET};
use baba_gates::{BASELINE_FILE, Known};
use baba_repo::git::{Comparison, GitError, Sides};
use baba_repo::{Finding, Settings, Severity, Snapshot};
use serde::Serialize;

use crate::wrap::Skipped;

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// It wins over the settings' budget.
    pub max_tokens: Option<usize>,
    /// Files and folders, from the root; none means everything.
    pub paths: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Report {
    /// What the root guide costs on every turn, imports included; or the one file that was named.
    pub tokens: usize,
    pub files: BTreeSet<String>,
    pub skipped: Vec<Skipped>,
    /// By severity, file and line.
    pub findings: Vec<Finding>,
    /// How many a comment switched off, and how many were there before.
    pub suppressed: usize,
    pub known: usize,
}

/// A report as JSON.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Document<'a> {
    tokens: usize,
    score: u32,
    passed: bool,
    passed_strict: bool,
    files: usize,
    skipped: &'a [Skipped],
    suppressed: usize,
    known: usize,
    findings: &'a [Finding],
}

impl Options {
    fn with(&self, settings: &Settings) -> baba_audit::Options {
        let max_tokens = self.max_tokens.or(settings.guides.max_tokens);
        baba_audit::Options { max_tokens, paths: self.paths.clone() }
    }
}

impl Report {
    /// The whole tree, less the repository's baseline. One that cannot be read is listed as skipped.
    pub fn of(snapshot: &Snapshot, settings: &Settings, options: &Options) -> Self {
        let baseline = crate::wrap::baseline(snapshot);
        let mut report =
            Self::of_tree(snapshot, settings, options, baseline.clone().unwrap_or_default());
        report
            .skipped
            .extend(baseline.err().map(|reason| Skipped { file: BASELINE_FILE.into(), reason }));
        report
    }

    pub fn of_tree(
        snapshot: &Snapshot,
        settings: &Settings,
        options: &Options,
        baseline: Known,
    ) -> Self {
        let mut report = Self::from(Audit::run(snapshot, &options.with(settings), Side::Alone));
        report.forget(baseline, |file| snapshot.get(file).is_none());
        report
    }

    /// Only what the change brings, to any guide. A merge brings only what is new to both sides.
    pub fn of_change(
        snapshot: &Snapshot,
        settings: &Settings,
        options: &Options,
        comparison: &Comparison,
        baseline: Known,
    ) -> Result<Self, GitError> {
        let options = options.with(settings);
        let Sides { before, after } = Sides::of(snapshot, comparison, baba_audit::reads)?;
        let side = before.first().map_or(Side::Alone, Side::After);
        let mut report = Self::from(Audit::run(&after, &options, side));
        report.forget(baseline, |file| after.get(file).is_none());
        for before in &before {
            if report.findings.is_empty() {
                break;
            }
            let old = Audit::run(before, &options, Side::Before).findings;
            let found = report.findings.len();
            // Shortening a guide from an error to a warning brings nothing.
            let was_over =
                old.iter().any(|it| it.rule == TOKEN_BUDGET.id && it.severity == Severity::Error);
            report.findings.retain(|it| !(was_over && it.rule == TOKEN_BUDGET.id));
            report.known += found - report.findings.len();
            report.forget(Known::of(&old), |file| before.read(file).ok() != after.read(file).ok());
        }
        Ok(report)
    }

    fn forget(&mut self, known: Known, may_have_moved: impl Fn(&str) -> bool) {
        let found = self.findings.len();
        known.remove_from(&mut self.findings, may_have_moved);
        self.known += found - self.findings.len();
    }

    /// These findings, and the entries of `old` that this run had no chance to confirm or clear.
    /// `judged` is `None` for a run over a change, which sees only what is new.
    pub fn new_baseline(&self, judged: Option<&Options>, mut old: Known) -> Known {
        if let Some(options) = judged.map(|options| options.with(&Settings::default())) {
            old.retain(|file, rule| {
                !options.covers(file) || RULES.iter().all(|own| own.id != rule)
            });
        }
        old.merge(Known::of(&self.findings));
        old
    }

    pub fn errors(&self) -> usize {
        self.findings.iter().filter(|finding| finding.severity <= Severity::High).count()
    }

    pub fn passed(&self) -> bool {
        self.errors() == 0
    }

    pub fn passed_strict(&self) -> bool {
        self.findings.is_empty()
    }

    /// 100, less 15 for each error and 5 for each warning.
    pub fn score(&self) -> u32 {
        let cost = |finding: &Finding| if finding.severity <= Severity::High { 15 } else { 5 };
        self.findings.iter().map(cost).fold(100, u32::saturating_sub)
    }

    pub fn document(&self) -> Document<'_> {
        Document {
            tokens: self.tokens,
            score: self.score(),
            passed: self.passed(),
            passed_strict: self.passed_strict(),
            files: self.files.len(),
            skipped: &self.skipped,
            suppressed: self.suppressed,
            known: self.known,
            findings: &self.findings,
        }
    }
}

impl From<Audit> for Report {
    fn from(Audit { tokens, files, unread, findings, suppressed }: Audit) -> Self {
        let skipped = unread.into_iter().map(|(file, reason)| Skipped { file, reason }).collect();
        Self { tokens, files, skipped, findings, suppressed, known: 0 }
    }
}
