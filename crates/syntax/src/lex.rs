//! Where the strings and comments are, found many times faster than by parsing.

use std::ops::Range;

use crate::Language;

/// Template literals and f-strings nest, and so does this lexer.
const MAX_NESTING: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SpanKind {
    /// From its opening quote to its closing one, interpolations included. A prefix such as `f` is not.
    String,
    Comment,
    /// A regular expression or a character.
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Span {
    pub kind: SpanKind,
    pub range: Range<usize>,
}

#[derive(Debug, Clone)]
pub struct Lexed {
    /// In order, and never overlapping.
    pub spans: Vec<Span>,
    /// The text with each span's bytes as `"` for a literal and as a blank for a comment. Offsets are
    /// unchanged; a literal's line breaks are gone.
    pub code: Vec<u8>,
}

impl Lexed {
    /// The span that holds the byte at `offset`.
    pub fn span_at(&self, offset: usize) -> Option<&Span> {
        let span = self.spans.get(self.spans.partition_point(|span| span.range.end <= offset))?;
        span.range.contains(&offset).then_some(span)
    }
}

/// `None` if only a parser can tell: for a literal that never ends, JSX, or another language.
pub fn lex(language: Language, text: &str) -> Option<Lexed> {
    let lexer = Lexer { language, bytes: text.as_bytes() };
    let openers: &[u8] = match language {
        Language::Python => b"\"'#",
        Language::Go | Language::Rust | Language::TypeScript => b"\"'/`",
        Language::JavaScript | Language::Tsx => b"\"'/`<",
        _ => return None,
    };

    let mut is_opener = [false; 256];
    openers.iter().for_each(|byte| is_opener[usize::from(*byte)] = true);

    let (mut spans, mut code, mut at) = (Vec::new(), lexer.bytes.to_vec(), 0);
    while let Some(ahead) = lexer.bytes[at..].iter().position(|byte| is_opener[usize::from(*byte)])
    {
        let start = at + ahead;
        let Some((kind, end)) = lexer.span(start, &code[..start], 0)? else {
            at = start + 1;
            continue;
        };
        for byte in &mut code[start..end] {
            *byte = match kind {
                SpanKind::Comment if *byte == b'\n' => b'\n',
                SpanKind::Comment => b' ',
                _ => b'"',
            };
        }
        spans.push(Span { kind, range: start..end });
        at = end;
    }
    Some(Lexed { spans, code })
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || byte >= 0x80
}

/// The word that `code` ends with.
fn last_word(code: &[u8]) -> &[u8] {
    &code[code.iter().rposition(|byte| !is_word_byte(*byte)).map_or(0, |at| at + 1)..]
}

struct Lexer<'a> {
    language: Language,
    bytes: &'a [u8],
}

impl Lexer<'_> {
    fn find(&self, from: usize, needle: &[u8]) -> Option<usize> {
        Some(from + memchr::memmem::find(self.bytes.get(from..)?, needle)?)
    }

    /// The kind and end of the span at `start`: `Some(None)` if none starts there, `None` if it never ends.
    fn span(&self, start: usize, before: &[u8], depth: usize) -> Option<Option<(SpanKind, usize)>> {
        use Language::{Go, Python, Rust};
        use SpanKind::{Comment, Other, String};
        let rest = &self.bytes[start..];
        let line_end = || self.find(start, b"\n").unwrap_or(self.bytes.len());
        Some(Some(match (self.language, rest) {
            (Python, [b'#', ..]) => (Comment, line_end()),
            (Python, [quote @ (b'"' | b'\''), ..]) => {
                let length = if rest.starts_with(&[*quote; 3]) { 3 } else { 1 };
                let prefix = last_word(before).to_ascii_lowercase();
                let is_format = matches!(&prefix[..], b"f" | b"fr" | b"rf" | b"t" | b"tr" | b"rt");
                (
                    String,
                    self.string(
                        start,
                        &rest[..length],
                        length == 3,
                        is_format.then_some(b"{"),
                        depth,
                    )?,
                )
            }
            (Python, _) => return Some(None),
            (Language::JavaScript | Language::Tsx, [b'<', ..]) => {
                // Where an operand is due, `<` opens an element, whose text may hold any quote.
                let is_jsx = !before.ends_with(b"<") && expects_operand(before);
                return (!is_jsx).then_some(None);
            }
            (_, [b'/', b'/', ..]) => (Comment, line_end()),
            (Rust, [b'/', b'*', ..]) => (Comment, self.nested_comment(start)?),
            (_, [b'/', b'*', ..]) => (Comment, self.find(start + 2, b"*/")? + 2),
            (Rust, [b'"', ..]) => {
                let hashes = before.iter().rev().take_while(|byte| **byte == b'#').count();
                if matches!(last_word(&before[..before.len() - hashes]), b"r" | b"br" | b"cr") {
                    let closer = [&b"\""[..], &b"#".repeat(hashes)].concat();
                    (String, self.find(start + 1, &closer)? + 1)
                } else {
                    (String, self.string(start, b"\"", true, None, depth)?)
                }
            }
            (Rust, [b'\'', first, tail @ ..]) => {
                let width = tail.iter().take_while(|byte| **byte & 0xC0 == 0x80).count();
                if *first != b'\\' && tail.get(width) != Some(&b'\'') {
                    return Some(None);
                }
                (Other, self.string(start, b"'", false, None, depth)?)
            }
            (Go, [b'`', ..]) => (String, self.find(start + 1, b"`")? + 1),
            (Go, [b'\'', ..]) => (Other, self.string(start, b"'", false, None, depth)?),
            (Go | Rust, [b'/' | b'`' | b'\'', ..]) => return Some(None),
            (_, [b'"' | b'\'', ..]) => {
                (String, self.string(start, &rest[..1], false, None, depth)?)
            }
            (_, [b'`', ..]) => (String, self.string(start, b"`", true, Some(b"${"), depth)?),
            (_, [b'/', ..]) if expects_operand(before) => (Other, self.regex(start)?),
            _ => return Some(None),
        }))
    }

    fn string(
        &self,
        start: usize,
        quote: &[u8],
        is_multiline: bool,
        hole: Option<&[u8]>,
        depth: usize,
    ) -> Option<usize> {
        let mut at = start + quote.len();
        loop {
            let rest = self.bytes.get(at..)?;
            at += match *rest.first()? {
                b'\\' if hole == Some(b"{") && rest.get(1) == Some(&b'{') => 1,
                b'\\' => 2,
                b'\n' if !is_multiline => return None,
                b'"' | b'\'' | b'`' if rest.starts_with(quote) => return Some(at + quote.len()),
                b'{' if hole == Some(b"{") && rest.starts_with(b"{{") => 2,
                b'{' | b'$' if let Some(hole) = hole.filter(|hole| rest.starts_with(hole)) => {
                    self.hole(at + hole.len(), depth + 1)? - at
                }
                _ => 1,
            };
        }
    }

    /// The end of an interpolation whose code starts at `at`.
    fn hole(&self, mut at: usize, depth: usize) -> Option<usize> {
        let mut open = 1usize;
        while open > 0 {
            let byte = *self.bytes.get(at).filter(|_| depth < MAX_NESTING)?;
            open = open + usize::from(byte == b'{') - usize::from(byte == b'}');
            // In a format specification, `#` is no comment.
            let span = if byte == b'#' { None } else { self.span(at, &self.bytes[..at], depth)? };
            at = span.map_or(at + 1, |(_, end)| end);
        }
        Some(at)
    }

    fn nested_comment(&self, start: usize) -> Option<usize> {
        let (mut at, mut open) = (start + 2, 1usize);
        while open > 0 {
            (at, open) = match self.bytes.get(at..at + 2)? {
                b"/*" => (at + 2, open + 1),
                b"*/" => (at + 2, open - 1),
                _ => (at + 1, open),
            };
        }
        Some(at)
    }

    fn regex(&self, start: usize) -> Option<usize> {
        let (mut at, mut in_class) = (start + 1, false);
        loop {
            match *self.bytes.get(at)? {
                b'\\' => at += 1,
                b'\n' => return None,
                b'[' => in_class = true,
                b']' => in_class = false,
                b'/' if !in_class => return Some(at + 1),
                _ => {}
            }
            at += 1;
        }
    }
}

/// Whether a `/` after this JavaScript starts a regular expression, and is no division.
fn expects_operand(before: &[u8]) -> bool {
    match before.trim_ascii_end() {
        [.., b')' | b']' | b'"' | b'\'' | b'`'] | [.., b'+', b'+'] | [.., b'-', b'-'] => false,
        code @ [.., last] if is_word_byte(*last) => {
            matches!(
                last_word(code),
                b"return" | b"typeof" | b"case" | b"in" | b"of" | b"yield" | b"await" | b"default"
            )
        }
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::Language::*;
    use super::*;

    #[test]
    fn finds_each_languages_strings_and_comments() {
        let cases: [(_, _, &[&str]); 4] = [
            (
                Python,
                "f'{a[\"}\"]:#x}{{' + '''x\n'y''' # it's",
                &["'{a[\"}\"]:#x}{{'", "'''x\n'y'''", "# it's"],
            ),
            (
                TypeScript,
                "a / b; /['/]/.test(`${`}`}`) /* ` */",
                &["/['/]/", "`${`}`}`", "/* ` */"],
            ),
            (Go, "'\"' + `\\` // \"", &["'\"'", "`\\`", "// \""]),
            (Rust, "<'a>('é', r#\"\\\"\"#) /* /* */ */", &["'é'", "\"\\\"\"", "/* /* */ */"]),
        ];
        for (language, text, expected) in cases {
            let spans = lex(language, text).unwrap().spans;
            assert_eq!(
                spans.iter().map(|span| &text[span.range.clone()]).collect::<Vec<_>>(),
                expected
            );
        }
    }

    #[test]
    fn gives_up_where_only_a_parser_can_tell() {
        assert!(lex(Python, "x = 'open\n").is_none());
        assert!(lex(JavaScript, "<p>it's 'fine</p>").is_none());
        assert!(lex(JavaScript, "a < b << c; tag('</p>')").is_some());
        assert!(lex(JavaScript, &"`${".repeat(100_000)).is_none());
    }
}
