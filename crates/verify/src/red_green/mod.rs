//! `wrap --red-green`: the tests that a change adds fail without the rest of it, and pass with it.

mod change;
mod inline;
mod run;

use baba_gates::{RED_GREEN, Test, Violation};
use baba_repo::settings::Job;
use baba_repo::{Finding, Severity, text};
use serde::Serialize;

use self::change::{Change, TestFile};
pub use self::inline::test_items;
use self::run::{Run, Seen};
use crate::evidence::{Subject, quoted};
use crate::scratch::{self, Lab, Scratch, TrialError};

const VARIABLES: [(&str, &str); 2] =
    [("CI", "true"), ("PYTEST_ADDOPTS", "--continue-on-collection-errors --maxfail=0 -rfE")];
const MAKE_IT_DEPEND: &str = "assert what the change brings; for a test of behaviour that stays, add `baba-ignore red-green: <reason>`";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Proven,
    Failed,
    /// The change adds and edits no test.
    NoTests,
    /// Its tests pass, and there is no rest to take back.
    TestsOnly,
    /// The tests cannot be run here.
    Untried,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TestRun {
    pub file: String,
    pub line: usize,
    /// `None` for a whole file, in a language whose tests we cannot tell apart.
    pub name: Option<String>,
    pub passes_with: bool,
    /// `None` if it was not run so.
    pub fails_without: Option<bool>,
}

#[derive(Debug, Serialize)]
pub struct RedGreen {
    pub status: Status,
    pub summary: String,
    pub command: Option<String>,
    pub tests: Vec<TestRun>,
    #[serde(skip)]
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub suppressed: usize,
}

impl RedGreen {
    /// `command` stands in for the repository's test command.
    pub fn run(
        subject: Subject<'_>,
        revision: &str,
        command: Option<&str>,
        lab: &Lab<'_>,
    ) -> Result<Self, TrialError> {
        let change = Change::since(subject.snapshot, revision, lab.is_secret)?;
        let command = command.or(subject.profile.command(Job::Test));
        let ended = |status, summary: &str| Self {
            status,
            summary: summary.to_owned(),
            command: command.map(|command| baba_repo::secret::mask_command(command).into_owned()),
            tests: Vec::new(),
            findings: Vec::new(),
            suppressed: 0,
        };
        if change.tests.is_empty() {
            let mut result =
                ended(Status::NoTests, "the change adds no test, so nothing is proven");
            let remedy =
                "Add a test that fails without the change, unless behaviour stays the same.";
            let untested = |file: &String| Finding {
                severity: Severity::Low,
                ..Finding::warning(RED_GREEN.id, file, "the change has no test", remedy)
            };
            result.findings.extend(change.code.as_ref().map(untested));
            return Ok(result);
        }
        let Some(command) = command else {
            return Ok(ended(Status::Untried, "no test command is known"));
        };
        let (name, line) = (quoted(command), keeping_on(command));
        let job = baba_sandbox::Job {
            variables: &VARIABLES,
            ..baba_sandbox::Job::new(&line, lab.timeout)
        };
        let scratch = Scratch::of(subject.snapshot.root(), subject.profile, lab)?;

        (lab.progress)(&format!("Running {name} with the change"));
        let green = Run::new(scratch.run(&job)?);
        if let Some(why) = scratch::inconclusive(&green.ran, lab.timeout) {
            return Ok(ended(Status::Untried, &format!("{name} {why}")));
        }
        let is_unexplained = |file: &TestFile| {
            file.subjects().any(|(test, _)| green.saw(file, test) != Seen::Passed)
        };
        if change.tests.iter().any(is_unexplained) {
            // Only a base that runs shows that the fault is the change's, and not this machine's.
            (lab.progress)(&format!("Running {name} on the base"));
            let base = Run::new(scratch.run_with(&change.without_any, &job)?);
            let has_run = base.passed()
                || base.ran.output.contains("no tests ran")
                || green.ran.output.to_lowercase().contains("assert");
            if !has_run {
                let why = scratch::last_words(&green.ran.output);
                return Ok(ended(
                    Status::Untried,
                    &format!("{name} fails here with the change and without it ({why})"),
                ));
            }
        }
        let red = match change.without_rest.is_empty() {
            true => None,
            false => {
                (lab.progress)(&format!("Running {name} with only the change's tests"));
                Some(Run::new(scratch.run_with(&change.without_rest, &job)?))
            }
        };
        if red.as_ref().is_some_and(|red| red.ran.ending == baba_sandbox::Ending::Timeout) {
            return Ok(ended(
                Status::Untried,
                &format!("{name} took more than {} s without the change", lab.timeout.as_secs()),
            ));
        }
        let mut result = ended(Status::Proven, "");
        result.judge(&change, &green, red.as_ref());
        Ok(result)
    }

    fn judge(&mut self, change: &Change, green: &Run, red: Option<&Run>) {
        for file in &change.tests {
            let mut violations = Vec::new();
            for (test, is_added) in file.subjects() {
                let passes_with = green.saw(file, test) == Seen::Passed;
                let fails_without = red.map(|red| {
                    // A Rust module that only the change declares is silently not compiled.
                    let is_gone = test.is_some_and(|test| {
                        green.lists_as_passed(test) && !red.lists_as_passed(test)
                    });
                    file.is_new_source || is_gone || red.saw(file, test) != Seen::Passed
                });
                let range = test.map_or(0..0, |test| test.header.clone());
                let name = test.map(|test| test.qualified_name.clone());
                let label = name
                    .as_ref()
                    .map_or("this file".to_owned(), |name| format!("test {}", quoted(name)));
                let problem = match (passes_with, fails_without) {
                    (false, _) => Some((
                        format!("{label} fails with the change"),
                        "mend the code, or the test if it is wrong",
                    )),
                    (true, Some(false)) if is_added => Some((
                        format!("{label} passes without the change, or is not run"),
                        MAKE_IT_DEPEND,
                    )),
                    _ => None,
                };
                violations.extend(problem.map(|(message, remedy)| Violation {
                    rule: &RED_GREEN,
                    severity: RED_GREEN.severity,
                    range: range.clone(),
                    node_type: "test",
                    message,
                    remedy: remedy.to_owned(),
                    related:
                        test.map(|test| test.extent.start..test.extent.start).into_iter().collect(),
                    identity: name.clone().unwrap_or_default(),
                }));
                let (line, name) = (
                    text::line_at(&file.text, range.start),
                    name.map(|name| baba_gates::mask_tokens(&name)),
                );
                self.tests.push(TestRun {
                    file: file.path.clone(),
                    line,
                    name,
                    passes_with,
                    fails_without,
                });
            }
            let judged = baba_gates::findings(&file.path, &file.text, &violations);
            self.findings.extend(judged.findings);
            self.suppressed += judged.suppressed;
        }
        let (all, proving) = (
            self.tests.len(),
            self.tests.iter().filter(|test| test.fails_without == Some(true)).count(),
        );
        (self.status, self.summary) = match (self.findings.len(), red) {
            (0, None) => (Status::TestsOnly, "only tests changed, and they pass".to_owned()),
            (0, _) if proving == 0 => (
                Status::NoTests,
                "the tests pass, and none depends on the change, so nothing is proven".to_owned(),
            ),
            (0, _) => (
                Status::Proven,
                format!(
                    "{proving} of {all} new or edited test(s) fail without the change, and all pass with it"
                ),
            ),
            (faulty, _) => (
                Status::Failed,
                format!("{faulty} of {all} new or edited test(s) do not go from red to green"),
            ),
        };
    }
}

impl TestFile {
    /// Each test to judge, or `None` for the whole file, and whether it must fail without the change.
    fn subjects(&self) -> impl Iterator<Item = (Option<&Test>, bool)> {
        let added = self.added.iter().map(|test| (Some(test), true));
        added
            .chain(self.edited.iter().map(|test| (Some(test), false)))
            .chain(self.all.is_empty().then_some((None, true)))
    }
}

/// Cargo would stop at the first target that fails.
fn keeping_on(command: &str) -> String {
    let stoppers =
        ["cargo test", "cargo nextest run"].into_iter().filter(|_| !command.contains("fail-fast"));
    stoppers.fold(command.to_owned(), |command, start| {
        command.replace(start, &format!("{start} --no-fail-fast"))
    })
}
