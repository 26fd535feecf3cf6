//! The prefilter. Every finding starts from a cue: a verb where a statement could open, or the name
//! of a call that takes a fragment.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use baba_syntax::is_word_byte;

use super::shape::{is_among, is_object};

/// `WITH` is not among them, since it always leads to one that is.
const VERBS: &[&str] = &[
    "Select", "Insert", "Update", "Delete", "Replace", "Merge", "Create", "Alter", "Drop",
    "Truncate",
];
/// How the names of the calls that take a fragment end.
const FRAGMENT_CALLS: &[&str] = &[
    "whereRaw",
    "WhereRaw",
    "ByRaw",
    "havingRaw",
    "HavingRaw",
    "joinRaw",
    "fromRaw",
    "RawSQL",
    "where",
    "Where",
    "Order",
    "Having",
    "Joins",
];
/// How far around a verb its context is read.
const REACH: usize = 200;

/// Three spellings of each verb are few enough for a vectorised search, and every mix of cases is not.
static CUES: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    let spellings = |verb: &&str| [(*verb).to_owned(), verb.to_uppercase(), verb.to_lowercase()];
    let calls = FRAGMENT_CALLS.iter().map(|name| (*name).to_owned());
    let patterns = VERBS.iter().flat_map(spellings).chain(calls);
    AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(patterns).ok()
});

#[derive(Clone, Copy)]
pub struct Cue {
    pub offset: usize,
    pub is_verb: bool,
}

/// No context is read past a quote, so a literal has the same cues alone as in its file.
pub fn find(text: &str) -> impl Iterator<Item = Cue> {
    let bytes = text.as_bytes();
    CUES.iter().flat_map(move |cues| cues.find_iter(bytes)).filter_map(move |found| {
        let is_verb = found.pattern().as_usize() < 3 * VERBS.len();
        let before = &bytes[found.start().saturating_sub(REACH)..found.start()];
        let after = &bytes[found.end()..bytes.len().min(found.end() + REACH)];
        let is_cue = if is_verb {
            may_precede(before) && may_continue(&bytes[found.range()], after)
        } else {
            matches!(after, [b'(' | b'<', ..] | [b' ', b'(', ..])
        };
        is_cue.then_some(Cue { offset: found.start(), is_verb })
    })
}

fn may_precede(before: &[u8]) -> bool {
    let end = before.iter().rposition(|byte| !matches!(byte, b' ' | b'\t')).map_or(0, |at| at + 1);
    matches!(
        &before[..end],
        [] | [.., b'"' | b'\'' | b'`' | b'\n' | b'(' | b')' | b';' | b'}']
            | [.., b'*', b'/']
            | [.., b'\\', b'n' | b't']
    ) || before[..end].ends_with(b"EXPLAIN")
        || before[..end].ends_with(b"ANALYZE")
}

fn may_continue(verb: &[u8], after: &[u8]) -> bool {
    let is_upper_case = verb.iter().all(u8::is_ascii_uppercase);
    match after.first() {
        // Alone in its string, `delete` is far more often a key than a statement.
        Some(b'"' | b'\'' | b'`') => return is_upper_case,
        Some(b' ' | b'\t' | b'\n' | b'\\' | b'*') if is_upper_case => return true,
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
    let Some(first) = words.next() else { return !after.trim_ascii_start().starts_with(b"=") };
    let (second, third) = (words.next(), words.next());
    let any_is = |all: &[&str]| {
        [Some(first), second, third].into_iter().flatten().any(|word| is_among(word, all))
    };
    match &verb.to_ascii_lowercase()[..] {
        b"insert" | b"replace" | b"merge" => is_among(first, &["into", "or", "ignore"]),
        b"delete" => is_among(first, &["from"]),
        b"create" | b"alter" | b"drop" => is_object(first),
        // Words in a row are a sentence, unless one of SQL's own comes early.
        _ if second.is_none() => true,
        b"update" => any_is(&["set", "as", "or", "only", "join"]),
        b"truncate" => any_is(&["table", "only", "cascade", "restart"]),
        _ => {
            any_is(&["from", "as", "distinct", "case", "top"])
                || third.is_none() && second.is_some_and(|alias| alias.len() < 4)
        }
    }
}

fn is_word(byte: u8) -> bool {
    is_word_byte(byte) && byte != b'$'
}
