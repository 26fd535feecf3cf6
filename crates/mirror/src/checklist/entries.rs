//! The list items of a Markdown file, each with the places at which we may write.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::State;

const TAG_START: &str = "<!-- baba v1 ";
const TAG_END: &str = " -->";

pub(super) struct Entry {
    /// On one line, without the box and our tag.
    pub text: String,
    /// The mark of the last one above it.
    pub heading: String,
    pub task: Option<String>,
    pub state: State,
    pub is_nested: bool,
    /// Of the one byte between the brackets.
    pub tick: Option<usize>,
    /// Where its text ends.
    pub end: usize,
    /// A later release tagged it.
    pub is_newer: bool,
}

pub(super) fn tag(task: &str) -> String {
    format!("{TAG_START}{task}{TAG_END}")
}

/// Lists in code, comments and front matter are none.
pub(super) fn find(content: &str) -> Vec<Entry> {
    // Of the same length, so that every place holds in `content` too.
    let content = if content.contains('\n') { content.into() } else { content.replace('\r', "\n") };
    let content = &without_hidden(&content);
    let (mut entries, mut depth, mut open) = (Vec::new(), 0, None);
    let parser = Parser::new_ext(content, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS);
    let mut heading = String::new();
    for (event, range) in parser.into_offset_iter() {
        match event {
            // A bare `-` below an item, as while someone types the next, makes a heading of it.
            Event::Start(Tag::Heading { .. }) if open.is_some_and(|(start, end)| start == end) => {}
            Event::Start(Tag::Paragraph | Tag::Emphasis | Tag::Strong)
            | Event::Start(Tag::Link { .. } | Tag::Image { .. })
            | Event::SoftBreak
            | Event::HardBreak => {}
            Event::Text(_)
            | Event::Code(_)
            | Event::InlineHtml(_)
            | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image) => {
                open = open.map(|(start, _)| (start, range.end));
            }
            block => {
                let ended = open.take();
                let entry = ended.and_then(|(start, end)| read(content, start, end, depth > 1));
                entries.extend(entry.map(|entry| Entry { heading: heading.clone(), ..entry }));
                match block {
                    Event::Start(Tag::Heading { .. }) => {
                        heading = crate::fields::mark(content[range].trim())
                    }
                    Event::Start(Tag::Item) => {
                        (depth, open) = (depth + 1, Some((range.start, range.start)));
                    }
                    Event::End(TagEnd::Item) => depth -= 1,
                    _ => {}
                }
            }
        }
    }
    entries
}

/// Obsidian hides what stands between two lines of `%%`. It becomes blanks.
fn without_hidden(content: &str) -> String {
    let marks: Vec<_> =
        crate::block::lines(content).filter(|(_, line)| line.trim() == "%%").collect();
    let mut shown = content.as_bytes().to_vec();
    for [(open, _), (close, _)] in marks.as_chunks().0 {
        shown[open.start..close.end]
            .iter_mut()
            .filter(|byte| **byte != b'\n')
            .for_each(|byte| *byte = b' ');
    }
    String::from_utf8_lossy(&shown).into_owned()
}

fn read(content: &str, start: usize, end: usize, is_nested: bool) -> Option<Entry> {
    let before_bullet = |c: char| c.is_whitespace() || c.is_ascii_digit() || c == '>';
    let item = content.get(start..end)?.trim_start_matches(before_bullet);
    let item = item.strip_prefix(['-', '*', '+', '.', ')'])?.trim_start();
    let (state, tick, text) = match item.as_bytes() {
        [b'[', sign, b']'] | [b'[', sign, b']', b' ' | b'\t' | b'\r' | b'\n', ..] => {
            let state = match sign {
                b'x' | b'X' => State::Done,
                b'-' | b'~' => State::Dropped,
                _ => State::Open,
            };
            (state, Some(end - item.len() + 1), &item[3..])
        }
        _ => (State::Open, None, item),
    };
    // Obsidian finds a block's id only at the end of its line.
    let is_block_id =
        |id: &str| !id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    let (text, end) = match text.rsplit_once(" ^").filter(|(_, id)| is_block_id(id)) {
        Some((before, id)) => (before, end - id.len() - 2),
        None => (text, end),
    };
    let is_outside_code = |(before, _): &(&str, &str)| {
        before.matches('`').count() % 2 == 0 || text.matches('`').count() % 2 == 1
    };
    let tagged = text.rsplit_once(TAG_START).filter(is_outside_code).and_then(|(before, rest)| {
        let (task, after) = rest.split_once(TAG_END)?;
        Some((format!("{before}{after}"), Some(task.to_owned())))
    });
    let is_newer =
        tagged.is_none() && text.rsplit_once("<!-- baba v").filter(is_outside_code).is_some();
    let (text, task) = tagged.unwrap_or((text.to_owned(), None));
    let lines = text.lines().map(|line| line.trim_start_matches(['>', ' ', '\t']));
    let words: Vec<_> = lines.flat_map(str::split_whitespace).collect();
    Some(Entry {
        text: words.join(" "),
        heading: String::new(),
        task,
        state,
        is_nested,
        tick,
        end,
        is_newer,
    })
}
