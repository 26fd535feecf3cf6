//! An unclosed bracket or quote makes a parser lose all that follows. Without it, the rest can be read.

use crate::{Language, is_word_byte, lex, units};

/// A multi-line string may hold this many lines that look like the start of a statement.
const MAX_JOINED: usize = 24;
const MAX_BROKEN: usize = 16;

/// `text`, at the same offsets, with the statements blanked that leave something open. `None` if
/// there are none, or too many.
pub fn without_unclosed(language: Language, text: &str) -> Option<String> {
    let is_closed =
        |piece: &str| lex(language, piece).is_some_and(|lexed| units::is_balanced(&lexed.code));
    if is_closed(text) {
        return None;
    }
    let line_starts =
        [0].into_iter().chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1));
    let opens_statement = |start: &usize| {
        let line = &text[*start..];
        let is_method = language == Language::Python
            && line.trim_start_matches([' ', '\t']).starts_with("def ");
        *start == 0 || is_method || line.bytes().next().is_some_and(is_word_byte)
    };
    let bounds: Vec<_> = line_starts.filter(opens_statement).chain([text.len()]).collect();

    let (mut kept, mut broken, mut first) = (String::new(), 0, 0);
    while first + 1 < bounds.len() {
        let ends = first + 1..bounds.len().min(first + 1 + MAX_JOINED);
        let end = ends.into_iter().find(|end| is_closed(&text[bounds[first]..bounds[*end]]));
        let piece = &text[bounds[first]..bounds[end.unwrap_or(first + 1)]];
        if end.is_some() {
            kept.push_str(piece);
        } else {
            broken += 1;
            kept.extend(piece.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        }
        if broken > MAX_BROKEN {
            return None;
        }
        first = end.unwrap_or(first + 1);
    }
    (broken > 0).then_some(kept)
}
