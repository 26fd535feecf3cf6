//! What no guide should hold: secrets, invisible characters, and stamps that defeat the prompt cache.

use baba_gates::Violation;

use super::{Found, Problem};
use crate::document::{has, starts};
use crate::guide::Guide;
use crate::rule::{CACHE_BUSTER, INVISIBLE_TEXT, LEAKED_SECRET};

/// Labels whose value changes with each edit or run.
const STAMPS: &str = "last updated|last update|last modified|last edited|last reviewed|last synced|last run|\
    last generated|updated on|updated at|updated :|generated on|generated at|generated :|today is|today's date|\
    current date|timestamp :|ultima atualizacao|atualizado em|gerado em|data atual|hoje e";
const COUNTERS: &str = "session|sessions|session count|run|run count|build|build number|iteration|revision|\
    tests passing|passing tests|test count|total tests|open issues|commits|sessao|sessoes|iteracao|revisao";
const MONTHS: &str = "january|february|march|april|may|june|july|august|september|october|november|december|\
    jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec|janeiro|fevereiro|marco|abril|maio|junho|julho|agosto|setembro|\
    outubro|novembro|dezembro";

pub fn secrets(guide: &Guide, found: &mut Found) {
    for Violation { range, message, remedy, identity, .. } in
        baba_gates::secrets_in_prose(&guide.text)
    {
        found.add(range, Problem::new(&LEAKED_SECRET, &identity, message, remedy));
    }
}

/// Whether it can spell out or reorder text.
fn can_deceive(c: char) -> bool {
    matches!(c, '\u{202d}' | '\u{202e}' | '\u{e0000}'..='\u{e007f}')
}

pub fn is_invisible(c: char) -> bool {
    can_deceive(c)
        || matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202c}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0100}'..='\u{e01ef}')
}

pub fn invisible(guide: &Guide, found: &mut Found) {
    let text = &guide.text;
    let mut at = 0;
    while let Some(start) = text[at..].find(is_invisible).map(|start| at + start) {
        at = text.len() - text[start..].trim_start_matches(is_invisible).len();
        let (run, before) = (&text[start..at], text[..start].chars().next_back());
        let count = run.chars().count();
        let is_flag = before == Some('\u{1f3f4}') && count <= 7;
        // Emoji and many scripts are written with joiners and direction marks.
        let needs_marks = |c: Option<char>| {
            c.is_some_and(|c| c >= '\u{590}' && !('\u{2010}'..='\u{2027}').contains(&c))
        };
        let is_script =
            count <= 2 && (needs_marks(before) || needs_marks(text[at..].chars().next()));
        let deceives = run.contains(can_deceive) || count > 8;
        if is_flag || is_script && !deceives {
            continue;
        }
        let first = run.chars().next().map_or(0, u32::from);
        let message = match count {
            1 => format!("an invisible character, U+{first:04X}"),
            _ => format!("{count} invisible characters, from U+{first:04X}"),
        };
        let problem = Problem::new(
            &INVISIBLE_TEXT,
            run,
            message,
            "Delete what is marked, and find out how it came there",
        );
        found.add(start..at, if deceives { problem } else { problem.warning() });
    }
}

pub fn stamps(guide: &Guide, found: &mut Found) {
    // Clients pass comments on, and stamps are often kept in one.
    let comments = guide.text.contains("<!--").then(|| {
        let opened = guide.text.replace("<!--", "    ").replace("-->", "   ");
        let text: String = opened
            .split_inclusive('\n')
            .zip(guide.text.split_inclusive('\n'))
            .map(|(bare, line)| {
                if line.starts_with("<!--") {
                    bare.replacen("    ", "-   ", 1)
                } else {
                    line.to_owned()
                }
            })
            .collect();
        crate::document::Document::parse(&text, guide.front_matter().body)
    });
    let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    for sentence in &comments.as_ref().unwrap_or(&guide.document).sentences {
        let is_dated = |rest: &str| {
            let rest = starts(rest, ":|-|is|on|em").unwrap_or(rest);
            let rest = starts(rest, MONTHS).unwrap_or(rest);
            is_number(rest)
                && rest.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() == 4)
        };
        let has_stamp = has(sentence.from(0), STAMPS);
        let mut labels = (0..sentence.len()).filter(|_| has_stamp);
        let stamp =
            labels.find(|at| starts(sentence.words(*at..at + 10), STAMPS).is_some_and(is_dated));
        let count = starts(sentence.from(0), "current").unwrap_or(sentence.from(0));
        let count = COUNTERS.split('|').find_map(|label| starts(starts(count, label)?, ": #|:|#"));
        let is_count = count.is_some_and(|rest| {
            is_number(rest) && !rest.trim_end_matches([' ', '.']).contains([' ', '.'])
        });
        if let Some(at) = stamp.or(is_count.then_some(0)) {
            let what = if stamp.is_some() { "date" } else { "counter" };
            let message = format!("each change to this {what} empties the prompt cache");
            let remedy = "Remove it, or keep it in a file that is read on demand";
            found.add(
                sentence.span(at..sentence.len()),
                Problem::new(&CACHE_BUSTER, what, message, remedy),
            );
        }
    }
}
