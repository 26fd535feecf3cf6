//! Source as words, literals and marks, without comments. One rough lexer serves every language,
//! since a mistake costs a little accuracy and nothing else.

use crate::Language;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Word,
    Number,
    Text,
    Mark,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Token<'t> {
    pub class: Class,
    pub text: &'t str,
    /// From 1.
    pub line: u32,
}

fn comment_length(rest: &str, language: Language) -> Option<usize> {
    use Language::{Bash, Elixir, Lua, Php, Python, Ruby};
    let through = |end: &str| rest[2..].find(end).map_or(rest.len(), |at| at + 2 + end.len());
    let opens_line = match language {
        Python | Ruby | Elixir | Bash => rest.starts_with('#'),
        Lua if rest.starts_with("--[[") => return Some(through("]]")),
        Lua => rest.starts_with("--"),
        _ if rest.starts_with("/*") => return Some(through("*/")),
        Php => rest.starts_with("//") || rest.starts_with("# "),
        _ => rest.starts_with("//"),
    };
    opens_line.then(|| rest.find('\n').unwrap_or(rest.len()))
}

fn string_length(rest: &str, language: Language) -> Option<usize> {
    let quote = ["\"\"\"", "'''", "\"", "'", "`"].into_iter().find(|q| rest.starts_with(q))?;
    let is_rust = language == Language::Rust;
    // A lifetime opens no string.
    if is_rust && quote == "'" && !rest.starts_with("'\\") && rest.chars().nth(2) != Some('\'') {
        return None;
    }
    let spans_lines = quote.len() == 3 || quote == "`" || is_rust;
    let (bytes, mut at) = (rest.as_bytes(), quote.len());
    while at < bytes.len() {
        match bytes[at] {
            b'\\' if quote != "`" || language != Language::Go => at += 2,
            b'\n' if !spans_lines => return None,
            _ if bytes[at..].starts_with(quote.as_bytes()) => return Some(at + quote.len()),
            _ => at += 1,
        }
    }
    None
}

pub(super) fn tokens(text: &str, language: Language) -> impl Iterator<Item = Token<'_>> {
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$');
    let (mut rest, mut next_line) = (text, 1);
    std::iter::from_fn(move || {
        loop {
            let first = rest.chars().next()?;
            let run = |holds: fn(char) -> bool| rest.find(|c| !holds(c)).unwrap_or(rest.len());
            let (class, length) = if first.is_whitespace() {
                (None, run(char::is_whitespace))
            } else if is_word(first) {
                (
                    Some(if first.is_ascii_digit() { Class::Number } else { Class::Word }),
                    run(is_word),
                )
            } else if let Some(length) = comment_length(rest, language) {
                (None, length)
            } else if let Some(length) = string_length(rest, language) {
                (Some(Class::Text), length)
            } else {
                (Some(Class::Mark), first.len_utf8())
            };
            let (text, line) = (&rest[..length], next_line);
            rest = &rest[length..];
            next_line += text.bytes().filter(|byte| *byte == b'\n').count() as u32;
            if let Some(class) = class {
                return Some(Token { class, text, line });
            }
        }
    })
}
