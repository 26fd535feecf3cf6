//! The verified level, and a finding for each point by which it differs from the compatible score.

use std::collections::BTreeMap;

use baba_repo::{Finding, Severity};
use baba_score::{Assessment, CheckResult, Level};
use serde::Serialize;

use crate::answer::{Answer, Fault};
use crate::checks;
use crate::evidence::{Carried, Evidence, Subject};
use crate::scratch::{Lab, TrialError};
use crate::trial::{self, Outcome, Trial};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Verified {
    pub level: u8,
    pub name: &'static str,
    pub points: u32,
    pub max: u32,
    pub percent: u32,
    pub next_level_gaps: Vec<String>,
    /// The ids of the checks that hold.
    pub passed: Vec<&'static str>,
    /// Losses first. Their points add up to the difference between the two scores.
    pub findings: Vec<Difference>,
    /// `None` if nothing was run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trials: Option<Vec<Trial>>,
}

#[derive(Debug, Serialize)]
pub struct Difference {
    #[serde(flatten)]
    pub finding: Finding,
    pub checks: Vec<&'static str>,
    /// Against the compatible score.
    pub points: i32,
}

type Answers = BTreeMap<&'static str, Answer>;

impl Verified {
    /// From the files alone. `compatible` is the repository's own score by the standard table.
    pub fn read(subject: Subject<'_>, compatible: &Assessment) -> Self {
        let carried = Carried::of(subject);
        Self::of(&answers(&carried.evidence()), compatible, None)
    }

    /// Also tries the gates and the sensors, where the files make them count.
    pub fn tried(
        subject: Subject<'_>,
        compatible: &Assessment,
        lab: &Lab<'_>,
    ) -> Result<Self, TrialError> {
        let carried = Carried::of(subject);
        let evidence = carried.evidence();
        let mut answers = answers(&evidence);
        let trials = trial::run(&evidence, lab, |check| {
            answers.get(check).and_then(Answer::passed) == Some(true)
        })?;
        for (check, answer) in &mut answers {
            // As with the files, one that holds is enough, and one that could not be tried may hold.
            let own: Vec<_> =
                trials.iter().filter(|trial| trial.check == *check).map(Trial::fault).collect();
            if let Some(Some(fault)) = own.first().filter(|_| own.iter().all(Option::is_some)) {
                *answer = Answer::Fails(fault.clone());
            }
        }
        Ok(Self::of(&answers, compatible, Some(trials)))
    }

    fn of(answers: &Answers, compatible: &Assessment, trials: Option<Vec<Trial>>) -> Self {
        let answer = |check: &CheckResult| answers.get(check.id).unwrap_or(&Answer::Absent);
        let own = compatible.with_answers(|check| answer(check).passed());
        let mut findings = Vec::new();
        for (theirs, ours) in compatible.checks.iter().zip(&own.checks) {
            let earned = if theirs.counts() { theirs.earned } else { 0 };
            let points = ours.earned.cast_signed() - earned.cast_signed();
            if points != 0 || theirs.counts() != ours.counts() {
                add(&mut findings, explain(theirs, answer(theirs)), theirs.id, points);
            }
        }
        for trial in trials.iter().flatten() {
            match (&trial.outcome, trial.fault()) {
                (_, Some(fault)) => add(&mut findings, lost(&fault), trial.check, 0),
                (Outcome::Untried, _) => {
                    let remedy =
                        "It keeps its points. Make it run here, offline, to have it tried.";
                    let finding =
                        finding("untried", Severity::Warning, &trial.file, &trial.summary, remedy);
                    add(&mut findings, finding, trial.check, 0);
                }
                _ => {}
            }
        }
        findings.sort_by_key(|difference: &Difference| difference.points.signum());
        let Level { index: level, name, next_level_gaps, .. } = own.level;
        let passed = own.checks.iter().filter(|check| check.passed).map(|check| check.id).collect();
        let (points, max, percent) = (own.score.earned, own.score.max, own.score.percent);
        Self { level, name, points, max, percent, next_level_gaps, passed, findings, trials }
    }
}

fn answers(evidence: &Evidence<'_>) -> Answers {
    checks::ALL.iter().flat_map(|dimension| dimension(evidence)).collect()
}

/// One fault may cost several checks, and is still one finding.
fn add(findings: &mut Vec<Difference>, finding: Finding, check: &'static str, points: i32) {
    match findings.iter_mut().find(|known| known.finding == finding) {
        Some(known) if known.checks.contains(&check) => {}
        Some(known) => {
            known.checks.push(check);
            known.points += points;
        }
        None => findings.push(Difference { finding, checks: vec![check], points }),
    }
}

/// What quotes the repository was masked where it was quoted, but even a file's name can hold a secret.
fn finding(
    rule: &'static str,
    severity: Severity,
    file: &str,
    message: &str,
    remedy: &str,
) -> Finding {
    let [file, message] = [file, message].map(|text| baba_score::redact(text.to_owned()));
    Finding {
        file,
        line: None,
        rule,
        severity,
        message,
        remediation: remedy.to_owned(),
        detail: None,
    }
}

fn lost(fault: &Fault) -> Finding {
    finding(fault.flaw.rule, Severity::Error, &fault.file, &fault.message, fault.flaw.remedy)
        .at_line(fault.line)
}

fn explain(theirs: &CheckResult, answer: &Answer) -> Finding {
    const NOTHING: &str = "Nothing to do.";
    match answer {
        _ if theirs.severity == baba_score::Severity::Off => {
            let message = "it turns checks off, and the verified level counts them all";
            finding("check-off", Severity::Warning, ".harness-score.json", message, NOTHING)
        }
        Answer::Holds(proof) => {
            finding("credited", Severity::Low, &proof.file, &proof.reason(), NOTHING)
        }
        Answer::Fails(fault) | Answer::NotApplicable(Some(fault)) => lost(fault),
        Answer::Absent | Answer::NotApplicable(None) => {
            let message = format!(
                "nothing that works stands behind this: {}",
                theirs.evidence.trim_end_matches('.')
            );
            finding("unproven", Severity::Error, ".", &message, theirs.remediation)
        }
    }
}
