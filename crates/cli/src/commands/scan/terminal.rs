//! The report for a person, within 80 columns.

use anstyle::Style;
use baba_score::{CheckResult, DimensionScore, Severity};

use super::verified;
use super::view::Scan;
use crate::page::Page;
use crate::ui::{BAD, BOLD, CODE, DIM, GOOD, PLAIN, WARN, paint};

const BAR_CELLS: u32 = 30;
const MAX_FILES: usize = 3;
/// The column of a check's title, and of the lines below it.
const DETAIL: usize = 14;

pub fn render(scan: &Scan<'_>, all: bool) -> String {
    let maturity = &scan.report.maturity;
    let mut page = Page::titled(&scan.report.root);
    page.headline(scan);
    page.blank();
    for dimension in &maturity.dimensions {
        page.bar(dimension);
        if all {
            let own = maturity.checks.iter().filter(|check| check.dimension == dimension.id);
            own.for_each(|check| page.check(check));
            page.blank();
        }
    }
    for (heading, lines) in scan.comparisons() {
        page.heading(BOLD, heading);
        lines.iter().for_each(|line| page.paragraph(2, PLAIN, line));
    }
    verified::render(&mut page, scan.verified, all);

    let leaks = maturity.checks.iter().filter(|check| check.is_leak());
    let unlisted: Vec<_> = leaks.clone().filter(|check| !scan.gaps.contains(check)).collect();
    if !unlisted.is_empty() {
        page.heading(BAD.bold(), "Exposed credentials");
        unlisted.iter().for_each(|check| page.gap(scan, check));
    }
    let (goal, reason) = scan.goal();
    page.heading(BOLD, &goal);
    page.paragraph(0, DIM, &reason);
    scan.gaps.iter().for_each(|check| page.gap(scan, check));

    page.blank();
    let next = next_step(scan, leaks.chain(scan.gaps.iter().copied()).next());
    page.labelled(CODE.bold(), "Next:", &next);
    let failed = maturity.checks.iter().filter(|check| check.is_gap()).count();
    let hidden = failed - scan.gaps.len() - unlisted.len();
    if hidden > 0 && !all {
        let checks = if hidden == 1 { "check fails" } else { "checks fail" };
        page.paragraph(0, DIM, &format!("{hidden} more {checks}: see `baba scan --all`."));
    }
    page.finish()
}

fn next_step(scan: &Scan<'_>, most_urgent: Option<&CheckResult>) -> String {
    let fixable = scan.gaps.iter().filter(|check| scan.is_fixable(check)).count();
    match most_urgent {
        Some(check) if fixable == 0 || check.is_leak() && !scan.is_fixable(check) => {
            format!("{} ({})", check.remediation, check.id)
        }
        Some(_) if scan.level_after_fix > scan.report.maturity.level.index => {
            format!("Run `baba fix`, which takes it to L{}.", scan.level_after_fix)
        }
        Some(_) if fixable == scan.gaps.len() => "Run `baba fix`.".to_owned(),
        Some(_) => format!("Run `baba fix`, which closes {fixable} of these {}.", scan.gaps.len()),
        None if scan.verified.level < scan.report.maturity.level.index => {
            "Mend what the verified score finds hollow.".to_owned()
        }
        None => {
            let level = scan.report.maturity.level.index;
            format!("Keep it so: run `baba scan --min-level {level}` in CI.")
        }
    }
}

impl Page {
    fn headline(&mut self, scan: &Scan<'_>) {
        let maturity = &scan.report.maturity;
        let (level, score) = (&maturity.level, maturity.score);
        if !scan.survey.profile.languages.is_empty() {
            self.paragraph(0, DIM, &baba_guides::summary(scan.survey.facts(), 3));
        }
        let figures = format!("{}/{} points ({}%)", score.earned, score.max, score.percent);
        self.level(level.index, level.name, &figures);
        self.level(scan.verified.level, scan.verified.name, &verified::figures(scan.verified));
        scan.remarks().iter().for_each(|remark| self.paragraph(0, DIM, remark));
    }

    fn level(&mut self, index: u8, name: &str, figures: &str) {
        let (reached, colour) = (usize::from(index), colour_of(u32::from(index) * 25));
        self.line(&format!(
            "{}{} {}   {figures}",
            paint(colour, "● ".repeat(reached)),
            paint(DIM, "○ ".repeat(4 - reached)),
            paint(colour.bold(), format!("L{index} {name}")),
        ));
    }

    fn bar(&mut self, dimension: &DimensionScore) {
        let (title, score) = (dimension.title, dimension.score);
        let filled = score.percent * BAR_CELLS / 100;
        let figures = if dimension.applicable {
            format!("{:>2}/{:<2}  {:>3}%", score.earned, score.max, score.percent)
        } else {
            "  off".to_owned()
        };
        self.line(&format!(
            "  {title:<20}{}{}  {figures}",
            paint(colour_of(score.percent), "█".repeat(filled as usize)),
            paint(DIM, "░".repeat((BAR_CELLS - filled) as usize)),
        ));
    }

    fn check(&mut self, check: &CheckResult) {
        let (mark, points) = match check {
            CheckResult { severity: Severity::Off, .. } => (paint(DIM, '-'), "off".to_owned()),
            CheckResult { applicable: false, .. } => (paint(DIM, '-'), "n/a".to_owned()),
            CheckResult { passed, earned, points, .. } => {
                let mark = if *passed { paint(GOOD, '✓') } else { paint(BAD, '✗') };
                (mark, format!("{earned}/{points}"))
            }
        };
        self.line(&format!("    {mark} {:<8}{:<46}{points:>5}", check.id, check.title));
        self.paragraph(DETAIL, DIM, &check.evidence);
        if check.is_gap() {
            self.paragraph(DETAIL, PLAIN, check.remediation);
        }
        for warning in &check.warnings {
            self.paragraph(DETAIL, WARN, &format!("{}: {}", warning.source, warning.message));
        }
    }

    fn gap(&mut self, scan: &Scan<'_>, check: &CheckResult) {
        self.blank();
        self.line(&format!(
            "  {} {}{}{}",
            paint(GOOD, format!("{:>+3}", check.points)),
            paint(DIM, format!("{:<8}", check.id)),
            paint(BOLD, format!("{:<43}", check.title)),
            if scan.is_fixable(check) { paint(CODE, "baba fix") } else { paint(DIM, " by hand") },
        ));
        // While what it needs is missing, its evidence only repeats that.
        let is_waiting = scan.gaps.iter().any(|other| Some(other.id) == check.needs);
        self.paragraph(DETAIL, PLAIN, if is_waiting { check.remediation } else { &check.evidence });
        let (shown, rest) = check.files.split_at(check.files.len().min(MAX_FILES));
        let more =
            if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        self.paragraph(DETAIL, CODE, &(shown.join(", ") + &more));
    }
}

fn colour_of(percent: u32) -> Style {
    match percent {
        0..25 => BAD,
        25..70 => WARN,
        _ => GOOD,
    }
}
