//! The prefilter. Every finding starts from a cue: a verb where a statement could open, or the name
//! of a call that takes a fragment.

use std::sync::LazyLock;

use baba_syntax::is_word_byte;
use regex::bytes::Regex;

use super::shape::{is_keyword, is_object};

/// `WITH` is not among them, since it always leads to one that is.
const PATTERN: &str = r"(?-u)(?i:select|insert|update|delete|replace|merge|create|alter|drop|truncate)|(?:Raw|RawSQL|[wW]here|Order|Having|Joins) ?[(<]";
/// How far around a verb its context is read.
const REACH: usize = 200;

static CUES: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(PATTERN).ok());

#[derive(Clone, Copy)]
pub struct Cue {
    pub offset: usize,
    pub is_verb: bool,
}

/// No context is read past a quote, so a literal has the same cues alone as in its file.
pub fn find(text: &str) -> impl Iterator<Item = Cue> {
    let bytes = text.as_bytes();
    CUES.iter().flat_map(move |cues| cues.find_iter(bytes)).filter_map(move |found| {
        let is_verb = !matches!(found.as_bytes(), [.., b'(' | b'<']);
        let before = &bytes[found.start().saturating_sub(REACH)..found.start()];
        let after = &bytes[found.end()..bytes.len().min(found.end() + REACH)];
        (!is_verb || may_continue(found.as_bytes(), after) && may_precede(before))
            .then_some(Cue { offset: found.start(), is_verb })
    })
}

fn may_precede(before: &[u8]) -> bool {
    let end = before.iter().rposition(|byte| !matches!(byte, b' ' | b'\t')).map_or(0, |at| at + 1);
    matches!(
        &before[..end],
        [] | [.., b'"' | b'\'' | b'`' | b'\n' | b'(' | b')' | b';' | b'/' | b'}']
            | [.., b'\\', b'n' | b't']
    ) || before[..end].ends_with(b"EXPLAIN")
        || before[..end].ends_with(b"ANALYZE")
}

fn may_continue(verb: &[u8], after: &[u8]) -> bool {
    match after.first() {
        // Alone in its string, `delete` is far more often a key than a statement.
        Some(b'"' | b'\'' | b'`') => return verb.iter().all(u8::is_ascii_uppercase),
        Some(b' ' | b'\t' | b'\n' | b'\\' | b'*') => {}
        _ => return false,
    }
    let mut rest = after;
    let mut words = std::iter::from_fn(|| {
        let text = rest.trim_ascii_start();
        let word;
        (word, rest) = text.split_at(text.iter().take_while(|byte| is_word(**byte)).count());
        str::from_utf8(word).ok().filter(|word| !word.is_empty())
    });
    let Some(next) = words.next() else { return !after.trim_ascii_start().starts_with(b"=") };
    let is_one_of = |all: &[&str]| all.iter().any(|word| next.eq_ignore_ascii_case(word));
    match &verb.to_ascii_lowercase()[..] {
        b"insert" | b"replace" | b"merge" => is_one_of(&["into", "or", "ignore"]),
        b"delete" => is_one_of(&["from"]),
        b"create" | b"alter" | b"drop" => is_object(next),
        // Three plain words in a row are a sentence.
        _ => is_keyword(next) || words.take(2).filter(|word| !is_keyword(word)).count() < 2,
    }
}

fn is_word(byte: u8) -> bool {
    is_word_byte(byte) && byte != b'$'
}
