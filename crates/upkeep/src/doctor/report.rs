//! What the checks find.

use baba_repo::secret::mask;
use serde::Serialize;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Skipped,
    #[default]
    Ok,
    Warning,
    /// Something that is set up does not work.
    Error,
}

#[derive(Debug, Serialize)]
pub struct Checkup {
    pub status: Health,
    pub checks: Vec<Check>,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub name: &'static str,
    pub status: Health,
    pub summary: String,
    pub problems: Vec<Problem>,
}

#[derive(Debug, Serialize)]
pub struct Problem {
    pub rule: &'static str,
    pub severity: Health,
    pub message: String,
    pub files: Vec<String>,
    pub remediation: String,
    /// For the user's shell. None loses work, so a mend that could is left to a person.
    pub command: Option<String>,
}

pub(super) struct Found {
    summary: String,
    problems: Vec<Problem>,
    /// With no problem.
    status: Health,
}

impl Found {
    pub fn fine(summary: impl Into<String>) -> Self {
        Self::of(summary, [])
    }

    pub fn of(summary: impl Into<String>, problems: impl IntoIterator<Item = Problem>) -> Self {
        Self {
            summary: summary.into(),
            problems: problems.into_iter().collect(),
            status: Health::Ok,
        }
    }

    pub fn skipped(why: &str) -> Self {
        Self { status: Health::Skipped, ..Self::fine(why) }
    }
}

impl Checkup {
    pub(super) fn of(checks: Vec<Check>) -> Self {
        Self { status: checks.iter().map(|check| check.status).max().unwrap_or_default(), checks }
    }
}

impl Check {
    pub(super) fn of(name: &'static str, Found { summary, mut problems, status }: Found) -> Self {
        problems.sort_by_key(|problem| std::cmp::Reverse(problem.severity));
        let status = problems.first().map_or(status, |problem| problem.severity);
        Self { name, status, summary: mask(&summary).into_owned(), problems }
    }
}

fn sentence(text: &str) -> String {
    format!("{}.", mask(text).trim().trim_end_matches('.'))
}

impl Problem {
    pub(super) fn warning(rule: &'static str, message: impl ToString, remediation: &str) -> Self {
        // Other layers word their remedies as clauses.
        let mut remediation = sentence(remediation);
        if let Some(first) = remediation.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        let message = sentence(&message.to_string());
        Self {
            rule,
            severity: Health::Warning,
            message,
            files: Vec::new(),
            remediation,
            command: None,
        }
    }

    pub(super) fn error(rule: &'static str, message: impl ToString, remediation: &str) -> Self {
        Self { severity: Health::Error, ..Self::warning(rule, message, remediation) }
    }

    pub(super) fn run(self, command: Option<String>) -> Self {
        Self { command, ..self }
    }

    pub(super) fn about(self, files: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { files: files.into_iter().map(|file| file.to_string()).collect(), ..self }
    }
}
