//! The commands as tools. Their arguments and headline fields keep the original Matryoshka's names.

mod audit;
mod detect;
mod generate;
mod scan;
mod wrap;

use baba_repo::{Finding, Severity};
use serde::Serialize;

use crate::Tool;

pub(crate) const TOOLS: &[Tool] = &[
    Tool::of::<detect::DetectStack>(),
    Tool::of::<scan::ScanHarness>(),
    Tool::of::<generate::GenerateAgents>(),
    Tool::of::<wrap::WrapContext>(),
    Tool::of::<audit::AuditAgents>(),
];

/// A finding, without the details that only editors and baselines need.
#[derive(Serialize)]
struct Row<'a> {
    rule: &'a str,
    severity: Severity,
    file: &'a str,
    line: Option<usize>,
    message: &'a str,
    remediation: &'a str,
}

impl<'a> Row<'a> {
    fn of(finding: &'a Finding) -> Self {
        let Finding { rule, severity, file, line, message, remediation, .. } = finding;
        Self { rule, severity: *severity, file, line: *line, message, remediation }
    }
}
