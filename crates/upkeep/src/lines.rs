//! JSON Lines in bounded memory. A long record is abridged, not skipped, so its figures still count.

use std::fs::File;
use std::io::{self, BufRead, BufReader};

use camino::Utf8Path;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use serde::de::DeserializeOwned;

const MAX_STRING_BYTES: usize = 4 << 10;
/// A list or object is emptied beyond this, halved for each level, so that the innermost goes first.
const MAX_NESTED_BYTES: usize = 1 << 20;
const WATCHED_LEVELS: usize = 4;
/// What is still longer after abridging is no record of ours.
const MAX_LINE_BYTES: usize = 2 << 20;
/// A surrogate pair, as `\uXXXX\uXXXX`.
const LONGEST_ESCAPE: usize = 12;

pub(crate) struct Lines {
    reader: BufReader<DecodeReaderBytes<File, Vec<u8>>>,
    number: u64,
}

pub(crate) struct Line<T> {
    pub number: u64,
    /// Before it was abridged.
    pub bytes: u64,
    /// Whether its end was written.
    pub is_whole: bool,
    /// `None` if it is damaged.
    pub record: Option<T>,
}

impl Lines {
    pub fn open(file: &Utf8Path) -> io::Result<Self> {
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut decoder = DecodeReaderBytesBuilder::new();
        let decoded = decoder.utf8_passthru(true).strip_bom(true).build(File::open(file)?);
        Ok(Self { reader: BufReader::with_capacity(64 << 10, decoded), number: 0 })
    }

    /// Blank lines and `//` comments are passed over.
    pub fn read<T: DeserializeOwned>(&mut self) -> io::Result<Option<Line<T>>> {
        loop {
            let (mut abridged, mut bytes, mut is_whole) = (Abridged::default(), 0, false);
            while !is_whole && let piece @ [_, ..] = self.reader.fill_buf()? {
                let end = memchr::memchr(b'\n', piece);
                let length = end.unwrap_or(piece.len());
                abridged.feed(&piece[..length]);
                (bytes, is_whole) = (bytes + length as u64, end.is_some());
                self.reader.consume(length + usize::from(is_whole));
            }
            if bytes == 0 && !is_whole {
                return Ok(None);
            }
            self.number += 1;
            let text = String::from_utf8_lossy(&abridged.kept);
            if !text.trim().is_empty() && !text.trim_start().starts_with("//") {
                let record = serde_json::from_str(&text).ok();
                bytes -= u64::from(text.ends_with('\r'));
                return Ok(Some(Line { number: self.number, bytes, is_whole, record }));
            }
        }
    }
}

#[derive(Default)]
struct Abridged {
    kept: Vec<u8>,
    string: Option<OpenString>,
    depth: usize,
    /// Where the content of each open list or object below the record itself starts in `kept`.
    starts: Vec<usize>,
    /// The depth of the list or object that is being left out.
    emptied: Option<usize>,
}

struct OpenString {
    start: usize,
    is_cut: bool,
    is_after_backslash: bool,
}

impl Abridged {
    fn feed(&mut self, mut piece: &[u8]) {
        while let [byte, rest @ ..] = piece
            && self.kept.len() < MAX_LINE_BYTES
        {
            let Some(string) = &mut self.string else {
                self.structure(*byte);
                piece = rest;
                continue;
            };
            let is_escaped = std::mem::take(&mut string.is_after_backslash);
            if *byte == b'"' && !is_escaped {
                self.string = None;
                self.keep(b'"');
                piece = rest;
                continue;
            }
            string.is_after_backslash = *byte == b'\\' && !is_escaped;
            let length = match string.is_after_backslash {
                true => 1,
                false => 1 + memchr::memchr2(b'"', b'\\', rest).unwrap_or(rest.len()),
            };
            if !string.is_cut {
                self.kept.extend_from_slice(&piece[..length]);
                if self.kept.len() > string.start + MAX_STRING_BYTES {
                    string.is_cut = true;
                    let head = &self.kept[string.start..][..MAX_STRING_BYTES];
                    self.kept.truncate(string.start + outside_escapes(head));
                }
            }
            piece = &piece[length..];
        }
    }

    fn keep(&mut self, byte: u8) {
        if self.emptied.is_none() {
            self.kept.push(byte);
        }
    }

    fn structure(&mut self, byte: u8) {
        if matches!(byte, b'}' | b']') {
            self.emptied.take_if(|depth| *depth == self.depth);
            self.depth = self.depth.saturating_sub(1);
            self.starts.truncate(self.depth.saturating_sub(1));
        }
        self.keep(byte);
        let length = self.kept.len();
        match byte {
            b'"' => {
                let is_cut = self.emptied.is_some();
                self.string = Some(OpenString { start: length, is_cut, is_after_backslash: false });
            }
            b'{' | b'[' => {
                self.depth += 1;
                if (2..2 + WATCHED_LEVELS).contains(&self.depth) {
                    self.starts.push(length);
                }
            }
            b',' if self.emptied.is_none() => {
                let is_too_long =
                    |(level, start): &(usize, usize)| length - start > MAX_NESTED_BYTES >> level;
                if let Some((level, start)) =
                    self.starts.iter().copied().enumerate().rfind(is_too_long)
                {
                    self.kept.truncate(start);
                    self.emptied = Some(level + 2);
                }
            }
            _ => {}
        }
    }
}

/// The length of a start of this string's content that ends in no escape sequence.
fn outside_escapes(content: &[u8]) -> usize {
    let mut end = content.len();
    loop {
        let from = end.saturating_sub(LONGEST_ESCAPE);
        match memchr::memchr(b'\\', &content[from..end]) {
            Some(backslash) => end = from + backslash,
            None => return end,
        }
    }
}
