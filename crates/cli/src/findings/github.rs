//! Findings as GitHub Actions workflow commands, which annotate a pull request.

use baba_harness::wrap::Skipped;
use baba_repo::{Finding, Severity};
use camino::Utf8Path;

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

pub fn render(root: &Utf8Path, findings: &[Finding], skipped: &[Skipped]) -> String {
    let way = property(&super::way_from_top(root));
    let mut text = String::new();
    for finding in findings {
        let level = if finding.severity <= Severity::High { "error" } else { "warning" };
        text += &format!(
            "::{level} file={way}{},line={}",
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
        text += &format!("::notice file={way}{},title=skipped::{}\n", property(file), data(reason));
    }
    text
}
