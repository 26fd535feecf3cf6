//! A run of the gates, for people and as JSON.

use baba_harness::wrap::{Scores, Skipped, Wrap};
use baba_repo::{Finding, Severity};
use baba_score::Assessment;
use baba_verify::RedGreen;
use serde::Serialize;

use crate::findings::{counted, excerpts};
use crate::page::Page;
use crate::ui::{BOLD, CODE, DIM, GOOD};

pub struct Report<'a> {
    pub wrap: &'a Wrap,
    pub maturity: &'a Assessment,
    pub scores: Scores,
    pub threshold: Option<u32>,
    /// Where the diagnostic was written.
    pub report_path: Option<&'a str>,
    pub red_green: Option<&'a RedGreen>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Document<'a> {
    status: &'static str,
    files: usize,
    skipped: &'a [Skipped],
    score: u32,
    composite_score: u32,
    gate_score: u32,
    maturity_percent: u32,
    oracle_score: u32,
    oracle_level: String,
    passed_strict: bool,
    suppressed: usize,
    known: usize,
    report_path: Option<&'a str>,
    findings: &'a [Finding],
    #[serde(skip_serializing_if = "Option::is_none")]
    red_green: Option<&'a RedGreen>,
}

impl Report<'_> {
    /// Why `--strict` would fail.
    pub fn objection(&self) -> Option<String> {
        let score = self.scores.composite;
        if self.wrap.has_serious_findings() {
            return Some("--strict: there are critical or high findings".into());
        }
        self.threshold
            .filter(|least| score < *least)
            .map(|least| format!("--strict: the score is {score}, under the threshold of {least}"))
    }

    pub fn document(&self) -> Document<'_> {
        let passed_strict = self.objection().is_none();
        Document {
            status: if passed_strict { "success" } else { "remediation_needed" },
            files: self.wrap.files.len(),
            skipped: &self.wrap.skipped,
            score: self.scores.composite,
            composite_score: self.scores.composite,
            gate_score: self.scores.gates,
            maturity_percent: self.scores.maturity,
            oracle_score: self.maturity.score.earned,
            oracle_level: format!("L{}", self.maturity.level.index),
            passed_strict,
            suppressed: self.wrap.suppressed,
            known: self.wrap.known,
            report_path: self.report_path,
            findings: &self.wrap.findings,
            red_green: self.red_green,
        }
    }

    pub fn text(&self) -> String {
        let Wrap { findings, skipped, files, .. } = self.wrap;
        let mut page = Page::default();
        findings.iter().for_each(|finding| excerpts::render(&mut page, finding));
        excerpts::skipped(&mut page, skipped);

        let by_severity = [Severity::Critical, Severity::High, Severity::Medium, Severity::Low]
            .map(|severity| {
                (
                    findings.iter().filter(|finding| finding.severity == severity).count(),
                    severity.name(),
                )
            });
        let listed = |counts: &[(usize, &str)]| {
            let present = counts.iter().filter(|(count, _)| *count > 0);
            present.map(|(count, what)| format!("{count} {what}")).collect::<Vec<_>>().join(", ")
        };
        let (has_no_files, files) = (files.is_empty(), counted(files.len(), "file"));
        match findings.len() {
            0 => page.heading(GOOD.bold(), &format!("No findings in {files}.")),
            count => page.heading(
                BOLD,
                &format!("{} in {files}: {}.", counted(count, "finding"), listed(&by_severity)),
            ),
        }
        if has_no_files {
            let read =
                "The gates read Python, JavaScript, TypeScript, Go, Rust and settings files.";
            page.paragraph(0, DIM, read);
        }
        if let Some(file) = self.report_path.filter(|_| findings.is_empty()) {
            page.paragraph(0, DIM, &format!("Wrote {file}; --dry-run does not."));
        }
        let hidden =
            listed(&[(self.wrap.known, "already known"), (self.wrap.suppressed, "suppressed")]);
        if !hidden.is_empty() {
            page.paragraph(0, DIM, &format!("Not shown: {hidden}."));
        }
        if self.wrap.tests_left_out > 0 {
            page.paragraph(
                0,
                DIM,
                &format!(
                    "--include-tests adds {}.",
                    counted(self.wrap.tests_left_out, "test file")
                ),
            );
        }
        if let Some(RedGreen { summary, .. }) = self.red_green {
            page.labelled(BOLD, "Red to green:", &format!("{summary}."));
        }
        let Scores { maturity, gates, composite } = self.scores;
        page.line(&format!(
            "Harness² score: {composite}/100 (maturity {maturity}%, gates {gates}/100)"
        ));
        if !findings.is_empty() {
            let report = self
                .report_path
                .map(|file| format!("Mend them, or hand {file} to an agent. "))
                .unwrap_or_default();
            page.labelled(CODE.bold(), "Next:", &format!("{report}`baba explain RULE` says why; `baba wrap --write-baseline` accepts what is there today."));
        }
        page.finish()
    }
}
