//! Cuts text into the pieces that no token crosses.

use std::sync::LazyLock;

use regex::Regex;

/// The encoding's pattern, without its look-ahead, which `split` makes up for.
fn pattern(letter: &str, upper: &str, lower: &str, digit: &str) -> Regex {
    let (lead, suffix) = (format!(r"[^\r\n{letter}{digit}]?"), "(?i:'(?:s|t|re|ve|m|ll|d))?");
    let word = format!("{lead}[{upper}]*[{lower}]+{suffix}|{lead}[{upper}]+[{lower}]*{suffix}");
    let rest = format!(r"[{digit}]{{1,3}}| ?[^\s{letter}{digit}]+[\r\n/]*|\s*[\r\n]+|\s+");
    Regex::new(&format!("^(?:{word}|{rest})")).expect("the pattern is a constant")
}

/// Compiles many times faster than [`UNICODE`], and most guides need no more.
static ASCII: LazyLock<Regex> = LazyLock::new(|| pattern("A-Za-z", "A-Z", "a-z", "0-9"));
static UNICODE: LazyLock<Regex> = LazyLock::new(|| {
    let upper = r"\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}";
    pattern(r"\p{L}", upper, r"\p{Ll}\p{Lm}\p{Lo}\p{M}", r"\p{N}")
});

pub fn split(text: &str) -> impl Iterator<Item = &str> {
    let pattern: &Regex = if text.is_ascii() { &ASCII } else { &UNICODE };
    let mut rest = text;
    std::iter::from_fn(move || {
        let mut piece = pattern.find(rest)?.as_str();
        // The last blank of a run belongs to the word that follows it.
        if let Some((last, blank)) = piece.char_indices().next_back()
            && last > 0
            && piece.len() < rest.len()
            && !matches!(blank, '\r' | '\n')
            && piece.chars().all(char::is_whitespace)
        {
            piece = &piece[..last];
        }
        rest = &rest[piece.len()..];
        Some(piece)
    })
}
