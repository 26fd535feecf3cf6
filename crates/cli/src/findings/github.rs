//! Findings as GitHub Actions workflow commands, which annotate a pull request.

use baba_harness::wrap::Skipped;
use baba_repo::{Finding, Severity};

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

pub fn render(findings: &[Finding], skipped: &[Skipped]) -> String {
    let mut text = String::new();
    for finding in findings {
        let level = if finding.severity <= Severity::High { "error" } else { "warning" };
        text += &format!(
            "::{level} file={},line={}",
            property(&finding.file),
            finding.line.unwrap_or(1)
        );
        if let Some(detail) = &finding.detail {
            text += &format!(",col={},endColumn={}", detail.column, detail.end_column);
        }
        text += &format!(
            ",title={}::{}\n",
            finding.rule,
            data(&format!("{}. {}", finding.message, finding.remediation))
        );
    }
    for Skipped { file, reason } in skipped {
        text += &format!("::notice file={},title=skipped::{}\n", property(file), data(reason));
    }
    text
}
