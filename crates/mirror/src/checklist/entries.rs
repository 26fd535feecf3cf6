//! The list items of a Markdown file, each with the places at which we may write.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::State;

const TAG_START: &str = "<!-- baba v1 ";
const TAG_END: &str = " -->";

pub(super) struct Entry {
    /// On one line, without the box and our tag.
    pub text: String,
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
    let content =
        &if content.contains('\n') { content.into() } else { content.replace('\r', "\n") };
    let (mut entries, mut depth, mut open) = (Vec::new(), 0, None);
    let parser = Parser::new_ext(content, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS);
    for (event, range) in parser.into_offset_iter() {
        match event {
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
                entries.extend(ended.and_then(|(start, end)| read(content, start, end, depth > 1)));
                match block {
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
    let tagged = text.rsplit_once(TAG_START).and_then(|(before, rest)| {
        let (task, after) = rest.split_once(TAG_END)?;
        Some((format!("{before}{after}"), Some(task.to_owned())))
    });
    let (text, task) = tagged.unwrap_or((text.to_owned(), None));
    let lines = text.lines().map(|line| line.trim_start_matches(['>', ' ', '\t']));
    let words: Vec<_> = lines.flat_map(str::split_whitespace).collect();
    let is_newer = task.is_none() && text.contains("<!-- baba v");
    Some(Entry { text: words.join(" "), task, state, is_nested, tick, end, is_newer })
}
