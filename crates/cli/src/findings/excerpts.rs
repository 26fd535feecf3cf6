//! Findings for a person, in the manner of rustc.

use baba_repo::{Finding, Severity};

use crate::page::{Page, columns};
use crate::ui::{BAD, BOLD, CODE, WARN, paint, plain};

pub fn render(page: &mut Page, finding: &Finding) {
    let style = if finding.severity <= Severity::High { BAD.bold() } else { WARN.bold() };
    let number = finding.line.map(|line| line.to_string()).unwrap_or_default();
    let (gutter, frame) = (" ".repeat(number.len()), |text: &str| paint(CODE.bold(), text));
    let head = format!("{}[{}]", finding.severity.name(), finding.rule);
    page.blank();
    page.line(&format!("{}: {}", paint(style, head), paint(BOLD, &finding.message)));
    let column =
        finding.detail.as_ref().map(|detail| format!(":{}", detail.column)).unwrap_or_default();
    page.line(&format!("{gutter}{} {}{column}", frame("-->"), plain(finding.place())));
    if let Some(detail) = &finding.detail {
        let [before, marked, after] =
            [&detail.excerpt.before, &detail.excerpt.marked, &detail.excerpt.after]
                .map(|part| part.replace('\t', " "));
        let width = |text: &str| text.chars().map(columns).sum::<usize>();
        page.line(&format!("{gutter} {}", frame("|")));
        page.line(&format!(
            "{} {}",
            frame(&format!("{number} |")),
            plain(format!("{before}{marked}{after}"))
        ));
        page.line(&format!(
            "{gutter} {} {}{}",
            frame("|"),
            " ".repeat(width(&before)),
            paint(style, "^".repeat(width(&marked).max(1)))
        ));
        if let Some(line) = detail.built_at {
            page.labelled(
                BOLD,
                &format!("{gutter} = note:"),
                &format!("the text is built at line {line}"),
            );
        }
    }
    page.labelled(BOLD, &format!("{gutter} = help:"), &finding.remediation);
}
