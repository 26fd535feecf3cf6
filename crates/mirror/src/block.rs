//! Our part of an issue or a page: Markdown between two comments. The first names the record,
//! and holds the marks of what we wrote.

use std::ops::Range;

use baba_board::MAX_TEXT_CHARS;
use baba_board::projection::escape;
use baba_repo::text;

use crate::{Marks, MirrorError, Result, Severity};

const VERSION: u32 = 1;
const START: &str = "<!-- baba mirror v";
const END: &str = "<!-- baba mirror end -->";

pub(crate) struct Block {
    pub id: String,
    pub written: Marks,
    /// With `\n` line ends. Empty if the end marker is gone, since what follows may be anyone's.
    pub body: String,
    start: Range<usize>,
    end: usize,
}

impl Block {
    /// The first one in `text`, which `place` names.
    pub fn find(text: &str, place: &str) -> Result<Option<Self>> {
        let mut lines = outside_fences(text).into_iter();
        let start = lines.find_map(|(range, line)| {
            let mut words = line.strip_prefix(START)?.strip_suffix("-->")?.split_whitespace();
            Some((range, words.next()?.parse::<u32>().ok()?, words))
        });
        let Some((start, version, mut words)) = start else { return Ok(None) };
        if version > VERSION {
            let message = format!("a newer release wrote {place}, in format {version}");
            return Err(MirrorError::new(Severity::Failed, message, "upgrade baba"));
        }
        let Some(id) = words.next().and_then(|word| serde_json::from_str(word).ok()) else {
            return Ok(None);
        };
        let pairs = words.filter_map(|word| word.split_once('='));
        let written = pairs.map(|(name, mark)| (name.to_owned(), mark.to_owned())).collect();
        let end = lines.find(|(_, line)| *line == END).map(|(range, _)| range);
        let body = end.as_ref().map_or("", |end| text[start.end..end.start].trim());
        let body = text::with_unix_newlines(body.to_owned());
        Ok(Some(Self { id, written, body, end: end.map_or(start.end, |end| end.end), start }))
    }

    /// `text`, in which this was found, with new marks and perhaps a new body.
    pub fn rewrite(&self, text: &str, written: &Marks, body: Option<&str>) -> String {
        let (ours, end) = match body {
            Some(body) => (render(&self.id, written, body), self.end),
            None => (start_line(&self.id, written), self.start.end),
        };
        [&text[..self.start.start], &ours.replace('\n', text::newline(text)), &text[end..]].concat()
    }
}

/// Each line's place, without its line end, and its text without blanks at the end.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    text.split_inclusive('\n').scan(0, |offset, line| {
        let start = std::mem::replace(offset, *offset + line.len());
        Some((start..start + line.trim_end_matches(['\r', '\n']).len(), line.trim_end()))
    })
}

/// Markers that someone quotes in a code block are theirs. A fence that is never closed hides nothing.
fn outside_fences(text: &str) -> Vec<(Range<usize>, &str)> {
    let (mut kept, mut open) = (Vec::new(), None::<(&str, usize)>);
    for (range, line) in lines(text) {
        let fence = ["```", "~~~"].into_iter().find(|fence| line.trim_start().starts_with(fence));
        kept.push((range, line));
        match (open, fence) {
            (Some((opener, at)), Some(fence)) if opener == fence => {
                kept.truncate(at);
                open = None;
            }
            (None, Some(fence)) => open = Some((fence, kept.len() - 1)),
            _ => {}
        }
    }
    kept
}

/// What a sync would write into a half-merged file could be lost with either side.
pub(crate) fn refuse_conflict(text: &str, file: &str) -> Result<()> {
    match lines(text).find(|(_, line)| line.starts_with("<<<<<<< ")) {
        Some((range, _)) => {
            let message = format!("{file}:{}: a merge conflict", text::line_at(text, range.start));
            Err(MirrorError::new(Severity::Failed, message, "resolve it first"))
        }
        None => Ok(()),
    }
}

/// The id is a JSON string in which nothing can end a word or a comment.
fn start_line(id: &str, written: &Marks) -> String {
    let unit = |unit: u16| match char::from_u32(unit.into()) {
        Some(c) if c.is_ascii_alphanumeric() || "-_.".contains(c) => c.to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    let id: String = id.encode_utf16().map(unit).collect();
    let marks: String = written.iter().map(|(name, mark)| format!(" {name}={mark}")).collect();
    format!("{START}{VERSION} \"{id}\"{marks} -->")
}

pub(crate) fn render(id: &str, written: &Marks, body: &str) -> String {
    format!("{}\n\n{body}\n\n{END}", start_line(id, written))
}

/// `text`, then a block, in its own line ends.
pub(crate) fn append(text: &str, block: &str) -> String {
    let gap = match text.chars().last() {
        None => "",
        Some('\n') => "\n",
        Some(_) => "\n\n",
    };
    text.to_owned() + &format!("{gap}{block}\n").replace('\n', text::newline(text))
}

/// Markdown that shows `text`, line by line, and does nothing else.
pub(crate) fn prose(text: &str) -> String {
    // In Obsidian, `%%` would hide all that follows.
    let line = |line| escape(line, MAX_TEXT_CHARS).replace("%%", "%\u{200b}%\u{200b}");
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// A heading and its list, or nothing without items.
pub(crate) fn section(heading: &str, items: impl IntoIterator<Item = String>) -> String {
    let list: String = items.into_iter().map(|item| format!("\n- {item}")).collect();
    if list.is_empty() { list } else { format!("## {heading}\n{list}") }
}

/// The parts that are not empty, as paragraphs.
pub(crate) fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    let parts = parts.into_iter().filter(|part| !part.trim().is_empty());
    parts.collect::<Vec<_>>().join("\n\n").trim().to_owned()
}
