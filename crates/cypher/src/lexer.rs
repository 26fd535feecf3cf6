//! A query's tokens.

use crate::Error;

/// The longest first.
const MARKS: [&str; 27] = [
    "<>", "!=", "<=", ">=", "=~", "..", "(", ")", "[", "]", "{", "}", ",", ".", ":", ";", "|", "=",
    "<", ">", "+", "-", "*", "/", "%", "$", "&",
];

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Kind {
    Word,
    /// In backticks, so never a keyword.
    Quoted,
    Text(String),
    Number,
    Mark,
    End,
}

#[derive(Debug, Clone)]
pub(crate) struct Token<'q> {
    pub kind: Kind,
    pub text: &'q str,
    pub at: usize,
}

/// Its value, and how long it is as written. An unknown escape stays, as a regex needs it.
fn string(rest: &str, quote: char) -> Option<(String, usize)> {
    let (mut value, mut chars) = (String::new(), rest.char_indices().skip(1));
    loop {
        match chars.next()? {
            (at, c) if c == quote => return Some((value, at + 1)),
            (_, '\\') => match chars.next()?.1 {
                'n' => value.push('\n'),
                't' => value.push('\t'),
                'r' => value.push('\r'),
                c @ ('\\' | '\'' | '"') => value.push(c),
                c => value.extend(['\\', c]),
            },
            (_, c) => value.push(c),
        }
    }
}

fn number_length(rest: &str) -> usize {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let mut length = digits(rest);
    for openers in [&["."][..], &["e", "E", "e-", "E-", "e+", "E+"]] {
        let part = |opener: &&str| {
            let count = digits(rest[length..].strip_prefix(*opener)?);
            (count > 0).then_some(opener.len() + count)
        };
        length += openers.iter().find_map(part).unwrap_or(0);
    }
    length
}

/// The last is [`Kind::End`].
pub(crate) fn tokens(query: &str) -> Result<Vec<Token<'_>>, Error> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(first) = query[at..].chars().next() {
        let rest = &query[at..];
        let unclosed = |what| Error::new(at, format!("this {what} is never closed"));
        let (kind, length) = match first {
            _ if first.is_whitespace() => (None, first.len_utf8()),
            _ if rest.starts_with("//") => (None, rest.find('\n').unwrap_or(rest.len())),
            _ if rest.starts_with("/*") => {
                (None, rest[2..].find("*/").ok_or_else(|| unclosed("comment"))? + 4)
            }
            '\'' | '"' => {
                let (value, length) = string(rest, first).ok_or_else(|| unclosed("string"))?;
                (Some(Kind::Text(value)), length)
            }
            '`' => (Some(Kind::Quoted), rest[1..].find('`').ok_or_else(|| unclosed("name"))? + 2),
            '0'..='9' => (Some(Kind::Number), number_length(rest)),
            _ if first.is_alphabetic() || first == '_' => {
                let end = rest.find(|c: char| !c.is_alphanumeric() && c != '_');
                (Some(Kind::Word), end.unwrap_or(rest.len()))
            }
            _ => match MARKS.iter().find(|mark| rest.starts_with(**mark)) {
                Some(mark) => (Some(Kind::Mark), mark.len()),
                None => return Err(Error::new(at, format!("{first:?} has no meaning here"))),
            },
        };
        tokens.extend(kind.map(|kind| Token { kind, text: &rest[..length], at }));
        at += length;
    }
    tokens.push(Token { kind: Kind::End, text: "", at: query.trim_end().len() });
    Ok(tokens)
}
