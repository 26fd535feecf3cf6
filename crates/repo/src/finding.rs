//! The one shape in which any layer reports a problem with a file.

use serde::Serialize;

/// Worst first. The audit uses `Error` and `Warning`, and the gates the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Critical,
    Error,
    High,
    Medium,
    Low,
    Warning,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Critical => "critical",
            Self::Error => "error",
            Self::High => "high",
            Self::Medium => "medium",
            Self::Low => "low",
            Self::Warning => "warning",
        }
    }
}

/// Sorts by place, so that output is the same at any thread count.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    /// Relative to the repository, with `/`.
    pub file: String,
    /// Starts at 1; `None` when the whole file is meant.
    pub line: Option<usize>,
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    pub remediation: String,
    #[serde(flatten)]
    pub detail: Option<Box<Detail>>,
}

/// What a gate knows of a finding in code.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Detail {
    pub gate: &'static str,
    /// In characters, from 1. The end is past the last one on the finding's line.
    pub column: usize,
    pub end_column: usize,
    pub node_type: &'static str,
    /// The earlier line on which a query's text is built.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub built_at: Option<usize>,
    /// The same wherever the finding's lines move.
    pub fingerprint: String,
    #[serde(skip)]
    pub excerpt: Excerpt,
}

/// A finding's line, shortened and with secrets masked.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Excerpt {
    pub before: String,
    pub marked: String,
    pub after: String,
}

impl Finding {
    /// Secrets are masked here, because parsers' messages quote the text they stumble on.
    pub fn warning(rule: &'static str, file: &str, message: &str, remediation: &str) -> Self {
        Self {
            file: file.to_owned(),
            line: None,
            rule,
            severity: Severity::Warning,
            message: crate::secret::mask(message).into_owned(),
            remediation: remediation.to_owned(),
            detail: None,
        }
    }

    #[must_use]
    pub fn at_line(self, line: Option<usize>) -> Self {
        Self { line, ..self }
    }

    /// On one line, for an agent.
    pub fn sentence(&self) -> String {
        let message = self.message.trim_end_matches('.');
        format!("{} {}: {message}. {}", self.place(), self.rule, self.remediation)
    }

    /// `file` or `file:line`.
    pub fn place(&self) -> String {
        match self.line {
            Some(line) => format!("{}:{line}", self.file),
            None => self.file.clone(),
        }
    }
}
