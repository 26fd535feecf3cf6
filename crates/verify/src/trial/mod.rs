//! `scan --verify`: the gates and the sensors, tried.

mod faults;
mod gates;
mod sensors;

use serde::Serialize;

use crate::answer::{Fault, Flaw};
use crate::evidence::Evidence;
use crate::scratch::{Lab, Scratch, TrialError};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Passed,
    Failed,
    /// It cannot be tried here, and keeps its points.
    Untried,
}

#[derive(Debug, Serialize)]
pub struct Trial {
    /// The id of the check that rests on it.
    pub check: &'static str,
    pub file: String,
    pub outcome: Outcome,
    pub summary: String,
    #[serde(skip)]
    flaw: Option<&'static Flaw>,
}

/// What came of a trial, before it is given its check and file.
enum Verdict {
    Passed(String),
    Failed(&'static Flaw, String),
    Untried(String),
}

impl Trial {
    fn new(check: &'static str, file: &str, verdict: Verdict) -> Self {
        let (outcome, flaw, summary) = match verdict {
            Verdict::Passed(summary) => (Outcome::Passed, None, summary),
            Verdict::Failed(flaw, summary) => (Outcome::Failed, Some(flaw), summary),
            Verdict::Untried(summary) => (Outcome::Untried, None, summary),
        };
        Self { check, file: baba_score::redact(file.to_owned()), outcome, summary, flaw }
    }

    pub(crate) fn fault(&self) -> Option<Fault> {
        Some(self.flaw?.at(&self.file, &self.summary))
    }
}

/// Tries what stands behind each check that `holds` so far.
pub fn run(
    evidence: &Evidence<'_>,
    lab: &Lab<'_>,
    holds: impl Fn(&str) -> bool,
) -> Result<Vec<Trial>, TrialError> {
    let sensors: Vec<_> = sensors::SENSORS.iter().filter(|sensor| holds(sensor.check)).collect();
    if sensors.is_empty() && !holds(gates::CHECK) {
        return Ok(Vec::new());
    }
    let scratch = match Scratch::of(evidence.snapshot.root(), evidence.profile, lab) {
        Err(TrialError::Sandbox(error)) if lab.confinement.is_none() => {
            let checks = sensors
                .iter()
                .map(|sensor| sensor.check)
                .chain(holds(gates::CHECK).then_some(gates::CHECK));
            return Ok(checks
                .map(|check| Trial::new(check, ".", Verdict::Untried(error.to_string())))
                .collect());
        }
        scratch => scratch?,
    };
    let mut trials = gates::run(evidence, &scratch)?;
    for sensor in sensors {
        trials.extend(sensor.run(evidence, &scratch)?);
    }
    Ok(trials)
}
