//! The report as Markdown, for a pull request or a job summary.

use baba_score::{CheckResult, Severity};

use super::verified;
use super::view::Scan;

pub fn render(scan: &Scan<'_>) -> String {
    let maturity = &scan.report.maturity;
    let (level, score) = (&maturity.level, maturity.score);
    let mut blocks = vec![
        "# Harness report".to_owned(),
        format!(
            "**L{} {}**: {}/{} points ({}%)",
            level.index, level.name, score.earned, score.max, score.percent
        ),
        format!(
            "**L{} {}**: {}",
            scan.verified.level,
            scan.verified.name,
            verified::figures(scan.verified)
        ),
        list(scan.remarks().iter().map(|remark| text(remark))),
    ];
    let dimensions = maturity.dimensions.iter().map(|dimension| {
        let (title, score) = (dimension.title, dimension.score);
        if dimension.applicable {
            format!("{title} | {}/{} | {}%", score.earned, score.max, score.percent)
        } else {
            format!("{title} | off | ")
        }
    });
    blocks.push(table("Dimension | Points | Share", "--- | --: | --:", dimensions));

    for (heading, lines) in scan.comparisons() {
        blocks.extend([format!("## {heading}"), list(lines.iter().map(|line| text(line)))]);
    }
    let differences = scan.verified.findings.iter().map(|difference| {
        let finding = &difference.finding;
        format!(
            "**{}** {}",
            verified::label(difference),
            text(&format!("{}: {}.", finding.place(), finding.message))
        )
    });
    blocks.extend(section("Where the verified score differs", list(differences)));
    let (goal, reason) = scan.goal();
    blocks.extend([format!("## {goal}"), reason, list(scan.gaps.iter().map(|c| advice(scan, c)))]);
    let others =
        maturity.checks.iter().filter(|check| check.is_gap() && !scan.gaps.contains(check));
    blocks.extend(section("Other gaps", list(others.map(|check| advice(scan, check)))));

    let warnings = maturity.checks.iter().flat_map(|check| &check.warnings);
    let warnings = warnings.map(|w| text(&format!("{}: {}", w.source, w.message)));
    blocks.extend(section("Warnings", list(warnings)));
    let rows = maturity.checks.iter().map(row);
    let checks = table("Result | Check | Points | Evidence", "--- | --- | --: | ---", rows);
    blocks.extend(section("Checks", checks));

    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

fn section(heading: &str, body: String) -> Option<String> {
    (!body.is_empty()).then(|| format!("## {heading}\n\n{body}"))
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n")
}

fn table(head: &str, rule: &str, rows: impl Iterator<Item = String>) -> String {
    let lines = [head.to_owned(), rule.to_owned()].into_iter().chain(rows);
    lines.map(|line| format!("| {line} |")).collect::<Vec<_>>().join("\n")
}

fn advice(scan: &Scan<'_>, check: &CheckResult) -> String {
    let CheckResult { id, title, points, remediation, .. } = check;
    let mut line = format!("**{id} {title}** (+{points}). {remediation}");
    if !check.files.is_empty() {
        line += &format!(" Files: {}.", text(&check.files.join(", ")));
    }
    if scan.is_fixable(check) {
        line += " `baba fix` closes it.";
    }
    line
}

fn row(check: &CheckResult) -> String {
    let result = match check {
        CheckResult { severity: Severity::Off, .. } => "off",
        CheckResult { applicable: false, .. } => "n/a",
        CheckResult { passed: true, .. } => "✓ pass",
        CheckResult { passed: false, .. } => "✗ fail",
    };
    let CheckResult { id, title, earned, points, .. } = check;
    let id = check.docs_url.as_ref().map_or((*id).to_owned(), |url| format!("[{id}]({url})"));
    format!("{result} | {id} {title} | {earned}/{points} | {}", text(&check.evidence))
}

/// Text that quotes the repository, on one line and with no markup left in it.
fn text(raw: &str) -> String {
    let mut escaped = String::new();
    for c in raw.chars() {
        if "\\`*_[]<>|&~#@$!".contains(c) {
            escaped.push('\\');
        }
        escaped.push(if c.is_control() { ' ' } else { c });
    }
    // GitHub would turn a bare address into a link.
    escaped.replace("://", "\\://").replace("www.", "www\\.")
}
