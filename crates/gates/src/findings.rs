//! Violations become findings: suppressed or not, placed, fingerprinted, and with no secret in them.

use std::ops::Range;

use baba_repo::{Detail, Excerpt, Finding};

use crate::credential::{mask, mask_prose, mask_tokens};
use crate::lines::Lines;
use crate::suppress::{Comments, Verdict};
use crate::{Gate, Violation};

/// The most of a line that is shown before a violation, and from its start on.
const LEAD_CHARS: usize = 48;
const SHOWN_CHARS: usize = 100;
/// Masking looks this far, so that a secret which the excerpt cuts through is still recognised.
const MASKED_BYTES: usize = 1000;

#[derive(Debug, Default)]
pub struct Judged {
    pub findings: Vec<Finding>,
    pub suppressed: usize,
}

pub fn findings(path: &str, text: &str, violations: &[Violation]) -> Judged {
    let mut judged = Judged::default();
    if violations.is_empty() {
        return judged;
    }
    let lines = Lines::new(text);
    let comments = Comments::new(path, &lines);
    for violation in violations {
        let is_secret = violation.rule.gate == Gate::Credential;
        let mask = if violation.rule.gate == Gate::Guide { mask_prose } else { mask };
        // A secret's own message holds only its name, however odd that looks.
        let mut message = match violation.rule.gate {
            Gate::Credential => violation.message.clone(),
            Gate::Assertion | Gate::Tampering => mask_around_name(&violation.message),
            _ => mask(&violation.message),
        };
        match comments.verdict(violation) {
            Verdict::Suppressed => {
                judged.suppressed += 1;
                continue;
            }
            Verdict::NeedsReason => message += " (its `baba-ignore` gives no reason after a colon)",
            Verdict::Reported => {}
        }
        let number = lines.number(violation.range.start);
        let line = lines.range(number);
        let shown =
            violation.range.start..violation.range.end.clamp(violation.range.start, line.end);
        let column = text[line.start..shown.start].chars().count() + 1;
        let identity = format!("{}\0{}", violation.rule.id, violation.identity);
        let related = violation.related.first().map(|range| lines.number(range.start));
        let detail = Detail {
            gate: violation.rule.gate.name(),
            column,
            end_column: column + text[shown.clone()].chars().count(),
            node_type: violation.node_type,
            built_at: related.filter(|line| violation.rule.gate == Gate::Sql && *line < number),
            fingerprint: format!("{:016x}", xxhash_rust::xxh3::xxh3_64(identity.as_bytes())),
            excerpt: excerpt(text, line, shown, is_secret, mask),
        };
        judged.findings.push(Finding {
            file: path.to_owned(),
            line: Some(number),
            rule: violation.rule.id,
            severity: violation.severity,
            message,
            remediation: sentence(&violation.remedy),
            detail: Some(Box::new(detail)),
        });
    }
    judged
}

/// The first name in a message about a test is code, however random it looks.
fn mask_around_name(message: &str) -> String {
    let is_name = |word: &str| word.chars().all(|c| c.is_alphanumeric() || c == '_');
    match message.splitn(3, '`').collect::<Vec<_>>()[..] {
        [before, name, after] if before.ends_with("test ") && is_name(name) => {
            [mask(before), mask_tokens(name), mask(after)].join("`")
        }
        _ => mask(message),
    }
}

fn sentence(clause: &str) -> String {
    let mut rest = clause.trim_end_matches('.').chars();
    rest.next()
        .map(|first| format!("{}{}.", first.to_uppercase(), rest.as_str()))
        .unwrap_or_default()
}

fn excerpt(
    text: &str,
    line: Range<usize>,
    marked: Range<usize>,
    is_secret: bool,
    mask: fn(&str) -> String,
) -> Excerpt {
    let start = text.ceil_char_boundary(line.start.max(marked.start.saturating_sub(MASKED_BYTES)));
    let end = text.floor_char_boundary(line.end.min(marked.start + MASKED_BYTES));
    let middle = marked.end.min(end);
    let first = |text: String, count| baba_repo::text::shorten(&text, count);
    let last =
        |text: String, count| first(text.chars().rev().collect(), count).chars().rev().collect();
    // Beside a secret there is often another, so only what names this one is shown.
    if is_secret {
        let own = text[start..marked.start].rsplit([',', ';', '#']).next().unwrap_or_default();
        let cut = if marked.start - own.len() > line.start { "… " } else { "" };
        let name = own.trim_start().trim_end_matches(['"', '\'', '`']);
        let quote = &own.trim_start()[name.len()..];
        let before = last(format!("{cut}{}{quote}", mask(name)), LEAD_CHARS);
        let after = if text[middle..end].starts_with(quote) { quote } else { "" };
        return Excerpt { before, marked: "****".into(), after: after.into() };
    }
    let before = mask(text[start..marked.start].trim_start());
    let before = last(before, LEAD_CHARS);
    let marked = first(mask(&text[marked.start..middle]), SHOWN_CHARS);
    let room = SHOWN_CHARS.saturating_sub(marked.chars().count());
    let after =
        if room == 0 { String::new() } else { first(mask(text[middle..end].trim_end()), room) };
    Excerpt { before, marked, after }
}
