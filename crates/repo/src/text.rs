//! Bytes to text and back, for files as people really save them.

use anstream::adapter::strip_str;
use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

/// How much of a file decides whether it is binary.
const SNIFFED_BYTES: usize = 8192;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf16Le,
    Utf16Be,
    Windows1252,
}

/// A decoded file that remembers how it was saved. Line ends are untouched.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Text {
    pub content: String,
    pub encoding: Encoding,
    pub has_bom: bool,
}

impl Text {
    /// `None` for a binary file. UTF-16 is recognised first, since it is full of zero bytes.
    pub fn decode(bytes: Vec<u8>) -> Option<Self> {
        let (encoding, bom) = match bytes.as_slice() {
            [0xEF, 0xBB, 0xBF, ..] => (Encoding::Utf8, 3),
            [0xFF, 0xFE, ..] => (Encoding::Utf16Le, 2),
            [0xFE, 0xFF, ..] => (Encoding::Utf16Be, 2),
            bytes => (sniff(bytes)?, 0),
        };
        let with = |codec: &'static encoding_rs::Encoding, bytes: &[u8]| {
            codec.decode_without_bom_handling(&bytes[bom..]).0.into_owned()
        };
        let (content, encoding) = match encoding {
            Encoding::Utf16Le => (with(UTF_16LE, &bytes), encoding),
            Encoding::Utf16Be => (with(UTF_16BE, &bytes), encoding),
            _ => match String::from_utf8(bytes) {
                Ok(mut content) => {
                    content.drain(..bom);
                    (content, Encoding::Utf8)
                }
                Err(error) => (with(WINDOWS_1252, error.as_bytes()), Encoding::Windows1252),
            },
        };
        let head = &content.as_bytes()[..content.len().min(SNIFFED_BYTES)];
        memchr::memchr(0, head).is_none().then_some(Self { content, encoding, has_bom: bom > 0 })
    }

    /// `content` saved the way this text was; as UTF-8 if the old encoding cannot hold it.
    pub fn encode(&self, content: &str) -> Vec<u8> {
        let bom = if self.has_bom { "\u{feff}" } else { "" };
        let units = || bom.encode_utf16().chain(content.encode_utf16());
        match self.encoding {
            Encoding::Utf16Le => units().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => units().flat_map(u16::to_be_bytes).collect(),
            Encoding::Windows1252 if let (bytes, _, false) = WINDOWS_1252.encode(content) => {
                [bom.as_bytes(), &bytes].concat()
            }
            _ => [bom, content].concat().into_bytes(),
        }
    }
}

/// Tells UTF-16 without a BOM, where every other byte is mostly zero, from binary data.
fn sniff(bytes: &[u8]) -> Option<Encoding> {
    let head = &bytes[..bytes.len().min(SNIFFED_BYTES)];
    if memchr::memchr(0, head).is_none() {
        return Some(Encoding::Utf8);
    }
    let mostly_latin = |low: usize| {
        let is_latin = |pair: &&[u8]| pair[1 - low] == 0 && pair[low] >= b'\t';
        head.chunks_exact(2).filter(is_latin).count() * 3 > head.len()
    };
    [(0, Encoding::Utf16Le), (1, Encoding::Utf16Be)]
        .into_iter()
        .find(|(low, _)| bytes.len().is_multiple_of(2) && mostly_latin(*low))
        .map(|(_, encoding)| encoding)
}

/// The line end that most of `text` uses.
pub fn newline(text: &str) -> &'static str {
    let crlf = text.matches("\r\n").count();
    if crlf * 2 > text.matches('\n').count() { "\r\n" } else { "\n" }
}

/// `text` with every line ending in `\n` alone.
pub fn with_unix_newlines(text: String) -> String {
    if memchr::memchr(b'\r', text.as_bytes()).is_none() {
        text
    } else if text.contains('\n') {
        text.replace("\r\n", "\n")
    } else {
        text.replace('\r', "\n")
    }
}

/// The line, from 1, that holds the byte at `offset`.
pub fn line_at(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count() + 1
}

/// The first `chars` characters, and `…` if there are more.
pub fn shorten(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A program's output without colours, links and other commands for a terminal.
pub fn without_escapes(output: &str) -> String {
    // By line, so that a command that never ends cannot hide all that follows.
    output.split('\n').map(|line| strip_str(line).to_string()).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_round_trips() {
        use Encoding::*;
        let content = "# Relatório\r\nDjango>=5 — “novo”\n";
        for encoding in [Utf8, Utf16Le, Utf16Be, Windows1252] {
            for has_bom in [false, true] {
                let saved = Text { content: content.into(), encoding, has_bom };
                assert_eq!(Text::decode(saved.encode(content)), Some(saved));
            }
        }
    }

    #[test]
    fn only_the_text_of_a_terminals_output_is_kept() {
        let link = "\x1b]8;;file:///a.py\x1b\\é.py\x1b]8;;\x07";
        let output =
            format!("\x1b[1;38:5:9mFAILED\x1b(B\x1b[m\t{link}\r\n\x1b]0;no end\n1 passed\n");
        assert_eq!(without_escapes(&output), "FAILED\té.py\r\n\n1 passed\n");
    }

    #[test]
    fn binary_data_is_not_text() {
        assert_eq!(Text::decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".to_vec()), None);
        assert_eq!(Text::decode(vec![0; 64]), None);
    }

    #[test]
    fn text_that_outgrows_its_encoding_becomes_utf8() {
        let latin = Text::decode(b"caf\xe9".to_vec()).unwrap();
        assert_eq!(latin.encode("café 日本"), "café 日本".as_bytes());
    }
}
