//! Runs the test, lint and type commands, and then again on a planted fault.

use baba_repo::Role;
use baba_repo::settings::Job;
use baba_sandbox::{Ending, Job as Run};

use super::{Trial, Verdict, faults};
use crate::answer::MISSED_FAULT;
use crate::checks::sensors::command;
use crate::evidence::{Evidence, quoted};
use crate::scratch::{self, Scratch, TrialError};

pub struct Sensor {
    pub check: &'static str,
    job: Job,
    /// What is planted, to complete "it notices".
    fault: &'static str,
}

pub const SENSORS: [Sensor; 3] = [
    Sensor { check: "SNS-01", job: Job::Test, fault: "that every function of the source throws" },
    Sensor { check: "SNS-02", job: Job::Lint, fault: "planted lint faults" },
    Sensor { check: "SNS-03", job: Job::Typecheck, fault: "a planted type error" },
];

impl Sensor {
    pub fn run(
        &self,
        evidence: &Evidence<'_>,
        scratch: &Scratch<'_>,
    ) -> Result<Vec<Trial>, TrialError> {
        let language = evidence.profile.languages.first().copied().unwrap_or("its language");
        let compiles = self.job == Job::Typecheck && crate::lists("go rust java", language);
        let Some(command) = command(evidence, self.job)
            .or_else(|| command(evidence, Job::Build).filter(|_| compiles))
        else {
            let summary = format!(
                "no {} command is known; name one under [commands] in matryoshka.toml",
                self.job.name()
            );
            return Ok(vec![Trial::new(self.check, ".", Verdict::Untried(summary))]);
        };
        let name = quoted(&command.run);
        let trial = |check, verdict| Trial::new(check, &command.source, verdict);
        let untried =
            |why: String| Ok(vec![trial(self.check, Verdict::Untried(format!("{name} {why}")))]);
        let (timeout, progress) = (scratch.lab.timeout, scratch.lab.progress);
        // Watchers run once where this is set.
        let run = Run { variables: &[("CI", "true")], ..Run::new(&command.run, timeout) };

        progress(&format!("Running {name}"));
        let clean = scratch.run(&run)?;
        if let Some(why) = scratch::inconclusive(&clean, timeout) {
            return untried(why);
        }
        if clean.ending != Ending::Exit(0) {
            return untried(format!(
                "fails here before any fault is planted ({})",
                scratch::last_words(&clean.output)
            ));
        }
        let edits = faults::plant(evidence, self.job, Role::Source);
        if edits.is_empty() {
            return untried(format!(
                "passes, but we have no fault to plant in this {language} code"
            ));
        }
        progress(&format!("Running {name} on a planted fault"));
        let faulty = scratch.run_with(&edits, &run)?;
        if faulty.ending == Ending::Timeout {
            return untried(format!(
                "passes, but took more than {} s on a planted fault",
                timeout.as_secs()
            ));
        }
        if faulty.ending != Ending::Exit(0) {
            return Ok(vec![trial(
                self.check,
                Verdict::Passed(format!("{name} passes, and notices {}", self.fault)),
            )]);
        }
        let missed = |check| {
            trial(
                check,
                Verdict::Failed(&MISSED_FAULT, format!("{name} does not notice {}", self.fault)),
            )
        };
        if self.job != Job::Test {
            return Ok(vec![missed(self.check)]);
        }
        // Either the tests reach none of the source, or the command cannot fail at all.
        progress(&format!("Running {name} on broken tests"));
        let broken = faults::plant(evidence, self.job, Role::Test);
        Ok(match scratch.run_with(&broken, &run)?.ending {
            Ending::Exit(0) => vec![missed(self.check), missed("SNS-05")],
            _ => vec![
                trial(
                    self.check,
                    Verdict::Passed(format!("{name} passes, and notices a broken test")),
                ),
                missed("SNS-05"),
            ],
        })
    }
}
