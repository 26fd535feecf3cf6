//! Reads JSON as it is really saved: with comments, trailing commas and halves of characters.

use serde::de::{DeserializeOwned, IgnoredAny};

pub(crate) const CONFLICT: &str = "it has a merge conflict";

#[derive(Debug, Clone)]
pub(crate) struct Fault {
    pub line: usize,
    pub cause: String,
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        let said = error.to_string();
        let cause = said.rsplit_once(" at line ").map_or(said.as_str(), |(cause, _)| cause);
        Self { line: error.line().max(1), cause: cause.to_owned() }
    }
}

/// Past the closing quote of the string that opens at `start`.
pub(super) fn string_end(bytes: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while let Some(found) = bytes.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        at += found;
        if bytes[at] == b'"' {
            return at + 1;
        }
        at += 2;
    }
    bytes.len()
}

/// Past the comment that opens at `start`, if a whole one does.
pub(super) fn comment_end(bytes: &[u8], start: usize) -> Option<usize> {
    let rest = &bytes[start..];
    match rest {
        [b'/', b'/', ..] => Some(start + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())),
        [b'/', b'*', body @ ..] => {
            Some(memchr::memmem::find(body, b"*/").map_or(bytes.len(), |end| start + end + 4))
        }
        _ => None,
    }
}

/// Past the blanks and comments at `at`.
pub(super) fn skip_trivia(bytes: &[u8], mut at: usize) -> usize {
    while let Some(byte) = bytes.get(at) {
        match comment_end(bytes, at) {
            Some(end) => at = end,
            None if byte.is_ascii_whitespace() => at += 1,
            None => break,
        }
    }
    at
}

/// Strict JSON with the same lines, and the line of the first raw control character in a string.
fn mend(text: &str) -> (String, Option<usize>) {
    let (bytes, mut mended, mut at) = (text.as_bytes(), String::with_capacity(text.len()), 0);
    let mut control = None;
    while at < bytes.len() {
        let next = memchr::memchr3(b'"', b'/', b',', &bytes[at..]).map_or(bytes.len(), |n| at + n);
        mended += &text[at..next];
        at = match bytes.get(next) {
            None => next,
            Some(b'"') => {
                let end = string_end(bytes, next);
                let found = bytes[next..end].iter().position(|byte| *byte < b' ' && *byte != b'\n');
                control = control.or(found.map(|offset| next + offset));
                mend_string(&text[next..end], &mut mended);
                end
            }
            Some(b',') => {
                let is_last = matches!(bytes.get(skip_trivia(bytes, next + 1)), Some(b'}' | b']'));
                let follows_item = !mended.trim_end().ends_with(['{', '[']);
                mended += if is_last && follows_item { "" } else { "," };
                next + 1
            }
            _ => match comment_end(bytes, next) {
                Some(end) => {
                    mended.push(' ');
                    mended.extend(text[next..end].matches('\n'));
                    end
                }
                None => {
                    mended.push('/');
                    next + 1
                }
            },
        };
    }
    (mended, control.map(|offset| baba_repo::text::line_at(text, offset)))
}

/// JavaScript cuts text between the halves of a character, and then writes the half that is left.
fn mend_string(mut rest: &str, mended: &mut String) {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    while let Some(first) = rest.chars().next() {
        let (length, stand_in) = match (first, unit(rest)) {
            (_, Some(0xd800..0xdc00)) if matches!(unit(&rest[6..]), Some(0xdc00..0xe000)) => {
                (12, None)
            }
            (_, Some(0xd800..0xe000)) => (6, Some('\u{fffd}')),
            ('\\', _) if rest[1..].starts_with('\\') => (2, None),
            _ if first < ' ' && first != '\n' => (1, Some(' ')),
            _ => (first.len_utf8(), None),
        };
        match stand_in {
            Some(stand_in) => mended.push(stand_in),
            None => *mended += &rest[..length],
        }
        rest = &rest[length..];
    }
}

/// `Ok(Some(_))` for text that we can read although it is not JSON, and so must not write.
pub(crate) fn check(text: &str) -> Result<Option<Fault>, Fault> {
    if serde_json::from_str::<IgnoredAny>(text).is_ok() {
        return Ok(None);
    }
    if let Some(marker) = text.lines().position(|line| line.starts_with("<<<<<<<")) {
        return Err(Fault { line: marker + 1, cause: CONFLICT.into() });
    }
    let (mended, control) = mend(text);
    serde_json::from_str::<IgnoredAny>(&mended)?;
    Ok(control.map(|line| Fault { line, cause: "a string holds a raw control character".into() }))
}

pub(crate) fn read<T: DeserializeOwned>(text: &str) -> Result<T, Fault> {
    serde_json::from_str(text).or_else(|_| {
        // By way of a value, in which the last of two equal keys counts, as in JavaScript.
        let value: serde_json::Value = serde_json::from_str(&mend(text).0)?;
        Ok(serde_json::from_value(value)?)
    })
}

/// On one line, with every string and number as written. `None` if a comment would be lost.
pub(crate) fn minify(text: &str) -> Option<String> {
    let (bytes, mut small, mut at) = (text.as_bytes(), String::new(), 0);
    while let Some(byte) = bytes.get(at) {
        let end = if *byte == b'"' { string_end(bytes, at) } else { at + 1 };
        match byte {
            b'/' => return None,
            b',' if matches!(bytes.get(skip_trivia(bytes, end)), Some(b'}' | b']')) => {}
            _ if byte.is_ascii_whitespace() => {}
            _ => small += text.get(at..end)?,
        }
        at = end;
    }
    Some(small)
}
