//! Findings for a person, in the manner of rustc.

use baba_harness::wrap::Skipped;
use baba_repo::{Finding, Severity};

use crate::page::{Page, columns};
use crate::ui::{BAD, BOLD, CODE, DIM, WARN, paint, plain};

const MAX_SKIPPED_SHOWN: usize = 10;

pub fn skipped(page: &mut Page, skipped: &[Skipped]) {
    if !skipped.is_empty() {
        page.heading(WARN.bold(), "Skipped, and so not known to be clean");
        for Skipped { file, reason } in skipped.iter().take(MAX_SKIPPED_SHOWN) {
            page.labelled(DIM, "  -", &format!("{file}: {reason}"));
        }
        page.more(skipped.len().saturating_sub(MAX_SKIPPED_SHOWN), "--json");
    }
}

pub fn render(page: &mut Page, finding: &Finding) {
    let style = if finding.severity <= Severity::High { BAD.bold() } else { WARN.bold() };
    let number = finding.line.map(|line| line.to_string()).unwrap_or_default();
    let (gutter, frame) = (" ".repeat(number.len()), |text: &str| paint(CODE.bold(), text));
    let head = format!("{}[{}]", finding.severity.name(), finding.rule);
    page.blank();
    page.line(&format!("{}: {}", paint(style, head), paint(BOLD, &finding.message)));
    let detail = finding.detail.as_ref().filter(|_| finding.line.is_some());
    let column = detail.map(|detail| format!(":{}", detail.column)).unwrap_or_default();
    page.line(&format!("{gutter}{} {}{column}", frame("-->"), plain(finding.place())));
    if let Some(detail) = detail {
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
