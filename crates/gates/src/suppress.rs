//! Comments that switch a finding off: ours, which need a reason, and those of other tools.

use std::ops::{Range, RangeInclusive};

use baba_syntax::{Lexed, SpanKind};

use crate::lines::Lines;
use crate::{Gate, Rule, Violation};

const MARKER: &str = "baba-ignore";
const FILE_MARKER: &str = "<!-- baba-ignore-file ";
/// Of a long call, only this many lines at each end are searched.
const MAX_LINES: usize = 40;
const MAX_COMMENT_BYTES: usize = 500;

/// The other tools' names for our gates.
const PEER_RULES: &[(Gate, &str)] = &[
    (Gate::Sql, "b608 b610 b611 s608 s610 s611 g201 g202 hardcoded_sql_expressions"),
    (
        Gate::Credential,
        "b105 b106 b107 s105 s106 s107 g101 hardcoded_password_string hardcoded_password_funcarg hardcoded_password_default",
    ),
    (Gate::Assertion, "expect-expect"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    Reported,
    /// Our comment is there, but gives no reason.
    NeedsReason,
    Suppressed,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    SameLine,
    /// On a line of its own, just above.
    Above,
    /// At the top of the file.
    Header,
}

pub(crate) struct Comments<'a> {
    lines: &'a Lines<'a>,
    /// Without it, a comment is whatever follows `#` or `//`.
    lexed: Option<Lexed>,
    /// Whether comments are HTML's, so that `#` and `*` start a heading and a list item.
    is_prose: bool,
    /// The comments that hold for the whole of a prose file, in lower case.
    file_wide: Vec<String>,
}

impl<'a> Comments<'a> {
    pub fn new(path: &str, lines: &'a Lines<'a>) -> Self {
        let is_prose = crate::language_of(path).is_none() && !crate::credential::is_config(path);
        let file_wide = lines.text.lines().filter(|line| is_prose && line.starts_with(FILE_MARKER));
        let head = |line: &str| line[..line.floor_char_boundary(MAX_COMMENT_BYTES)].to_lowercase();
        Self {
            lines,
            is_prose,
            file_wide: file_wide.take(MAX_LINES).map(head).collect(),
            lexed: crate::language_of(path)
                .and_then(|language| baba_syntax::lex(language, lines.text)),
        }
    }

    pub fn verdict(&self, violation: &Violation) -> Verdict {
        // Code inside a string has its comments there too.
        let in_string = self.lexed.as_ref().and_then(|lexed| lexed.span_at(violation.range.start));
        let is_embedded = violation.rule.gate == Gate::Sql
            && in_string.is_some_and(|span| span.range.start + 1 < violation.range.start);
        let judge = |line, place| {
            self.on(line, is_embedded)
                .map_or(Verdict::Reported, |comment| read(&comment, place, violation.rule))
        };
        let is_comment_line = |line: &usize| {
            let line = self.lines.get(*line).trim_start();
            match self.is_prose {
                true => line.starts_with("<!--") || line.starts_with("# baba-ignore"),
                false => line.starts_with(['#', '/', '*', ';', '{']),
            }
        };

        let file_wide = self.file_wide.iter().map(|text| read(text, Place::Above, violation.rule));
        let mut verdict = file_wide.fold(Verdict::Reported, Verdict::max);
        for range in [&violation.range].into_iter().chain(violation.related.iter().take(MAX_LINES))
        {
            let lines = self.lines_of(range);
            let own = lines.clone().take(MAX_LINES).chain(lines.clone().rev().take(MAX_LINES));
            let above = (1..*lines.start()).rev().take(3).take_while(is_comment_line);
            let verdicts = own
                .map(|line| judge(line, Place::SameLine))
                .chain(above.map(|line| judge(line, Place::Above)));
            verdict = verdicts.fold(verdict, Verdict::max);
        }
        (1..=10)
            .filter(is_comment_line)
            .map(|line| judge(line, Place::Header))
            .fold(verdict, Verdict::max)
    }

    fn lines_of(&self, range: &Range<usize>) -> RangeInclusive<usize> {
        self.lines.number(range.start)
            ..=self.lines.number(range.end.saturating_sub(1).max(range.start))
    }

    /// The end of a line's comment, in lower case.
    fn on(&self, line: usize, is_embedded: bool) -> Option<String> {
        let range = self.lines.range(line);
        let text = self.lines.text;
        let tail =
            text.ceil_char_boundary(range.start.max(range.end.saturating_sub(MAX_COMMENT_BYTES)));
        let start = match self.lexed.as_ref().filter(|_| !is_embedded) {
            Some(lexed) => {
                let spans =
                    &lexed.spans[lexed.spans.partition_point(|span| span.range.end <= tail)..];
                let mut on_line = spans.iter().take_while(|span| span.range.start < range.end);
                on_line.find(|span| span.kind == SpanKind::Comment)?.range.start.max(tail)
            }
            None => {
                tail + ["#", "//", "/*", "<!--", "; "]
                    .iter()
                    .filter_map(|opener| text[tail..range.end].find(opener))
                    .min()?
            }
        };
        Some(text[start..range.end].to_lowercase())
    }
}

fn read(comment: &str, place: Place, rule: &Rule) -> Verdict {
    if let Some((_, rest)) = comment.split_once(MARKER).filter(|_| place != Place::Header) {
        let (names, reason) = rest.split_once(':').unwrap_or((rest, ""));
        if words(names).any(|name| name == rule.id || name == rule.gate.name()) {
            return if reason.contains(char::is_alphanumeric) {
                Verdict::Suppressed
            } else {
                Verdict::NeedsReason
            };
        }
    }
    if is_peers(comment, place, rule.gate) { Verdict::Suppressed } else { Verdict::Reported }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_'))
        .filter(|word| !word.is_empty())
}

fn is_peers(comment: &str, place: Place, gate: Gate) -> bool {
    let after = |marker: &str| {
        let (before, rest) = comment.split_once(marker)?;
        let is_whole_word = !before.ends_with(char::is_alphanumeric)
            && !rest.starts_with(|c: char| c.is_alphanumeric() || c == '-');
        is_whole_word.then(|| rest.split('#').next().unwrap_or(rest))
    };
    let names_gate = |rest: &str| {
        let known = PEER_RULES
            .iter()
            .filter(|(own, _)| *own == gate)
            .flat_map(|(_, names)| names.split(' '));
        known.into_iter().any(|name| words(rest).any(|word| word == name))
    };
    let is_security = matches!(gate, Gate::Sql | Gate::Credential);
    // With no rule named, `nosec` and `noqa` switch off all of their tool's rules.
    let covers = |rest: &str| {
        let is_rule =
            |word: &str| word.ends_with(|c: char| c.is_ascii_digit()) || word.contains('_');
        names_gate(rest) || is_security && !words(rest).next().is_some_and(is_rule)
    };
    let has_gosec = || {
        is_security && after("nolint").is_some_and(|rest| words(rest).any(|word| word == "gosec"))
    };
    let is_secret = gate == Gate::Credential;
    match place {
        Place::SameLine => {
            after("nosec").or(after("noqa")).is_some_and(covers)
                || after("noqa").is_some_and(names_gate)
                || after("eslint-disable-line")
                    .or(after("oxlint-disable-line"))
                    .is_some_and(names_gate)
                || is_secret
                    && (comment.contains("gitleaks:allow")
                        || comment.contains("pragma: allowlist secret"))
                || has_gosec()
        }
        Place::Above => {
            !comment.starts_with('#') && after("#nosec").is_some_and(covers)
                || after("eslint-disable-next-line")
                    .or(after("oxlint-disable-next-line"))
                    .is_some_and(names_gate)
                || is_secret && comment.contains("pragma: allowlist nextline secret")
                || has_gosec()
        }
        Place::Header => after("ruff: noqa")
            .or(after("eslint-disable"))
            .or(after("oxlint-disable"))
            .is_some_and(names_gate),
    }
}
