//! One array or object, split at its own commas. Put together again, it is the same text.

use std::fmt;

use serde_json::Value;

use super::lenient::{self, comment_end, skip_trivia, string_end};
use super::{Piece, Style};

/// An element, or a member with its key, and the blanks and comments around it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Item {
    before: String,
    pub text: Piece,
    after: String,
}

#[derive(Debug, Clone)]
pub(crate) struct Sequence {
    /// Up to and with the opening bracket.
    open: String,
    pub items: Vec<Item>,
    has_trailing_comma: bool,
    /// Blanks and comments before the closing bracket.
    gap: String,
    close: String,
}

impl Item {
    /// A member's name, and where in `text` its value starts.
    fn split(&self) -> (String, usize) {
        let bytes = self.text.as_bytes();
        let end = string_end(bytes, 0);
        let start = skip_trivia(bytes, skip_trivia(bytes, end) + 1).min(bytes.len());
        (lenient::read(&self.text[..end]).unwrap_or_default(), start)
    }

    pub fn key(&self) -> String {
        self.split().0
    }

    pub fn value(&self) -> &str {
        &self.text[self.split().1..]
    }

    pub fn shared_value(&self) -> Piece {
        self.text.part(self.split().1..self.text.len())
    }

    pub fn set_value(&mut self, value: &impl fmt::Display) {
        self.text = format!("{}{value}", &self.text[..self.split().1]).into();
    }

    /// `None` unless it starts a line.
    pub fn indent(&self) -> Option<&str> {
        let (_, line) = self.before.rsplit_once('\n')?;
        Some(&line[..line.len() - line.trim_start().len()])
    }
}

impl Sequence {
    /// `text` has passed [`lenient::check`]. `None` unless it opens with `bracket`.
    pub fn parse(text: &str, bracket: u8) -> Option<Self> {
        Self::of(&text.to_owned().into(), bracket)
    }

    /// [`Self::parse`] without a copy.
    pub fn of(text: &Piece, bracket: u8) -> Option<Self> {
        let bytes = text.as_bytes();
        let first = skip_trivia(bytes, 0);
        (*bytes.get(first)? == bracket).then_some(())?;
        let (mut items, mut from) = (Vec::new(), first + 1);
        loop {
            let start = skip_trivia(bytes, from);
            let (end, stop) = item_end(bytes, start)?;
            let is_last = bytes[stop] != b',';
            if start < end {
                let after = if is_last { "" } else { &text[end..stop] };
                let (before, own) = (&text[from..start], text.part(start..end));
                items.push(Item { before: before.into(), text: own, after: after.into() });
            }
            if is_last {
                return Some(Self {
                    open: text[..=first].into(),
                    has_trailing_comma: start == end && !items.is_empty(),
                    gap: text[if start < end { end } else { from }..stop].into(),
                    close: text[stop..].into(),
                    items,
                });
            }
            from = stop + 1;
        }
    }

    /// Of two equal keys, the last counts.
    pub fn position(&self, key: &str) -> Option<usize> {
        self.items.iter().rposition(|item| item.key() == key)
    }

    pub fn get(&self, key: &str) -> Option<&Item> {
        self.items.get(self.position(key)?)
    }

    /// Where the next item would start. `outer` is the indentation of the sequence's own line.
    fn next_indent(&self, style: &Style, outer: Option<&str>) -> Option<String> {
        match self.items.last() {
            Some(last) => last.indent().map(str::to_owned),
            None => outer.map(|outer| format!("{outer}{}", style.step)),
        }
    }

    /// Adds `text` last, below any comment that is there.
    pub fn push_text(&mut self, text: String, style: &Style, outer: Option<&str>) {
        let comments = self.gap.trim_end().to_owned();
        let blanks = self.gap.split_off(comments.len());
        let lead = match self.next_indent(style, outer) {
            Some(indent) => format!("{}{indent}", style.newline),
            None if !comments.is_empty() => style.newline.to_owned(),
            None => self.items.last().filter(|last| last.before == " ").map_or("", |_| " ").into(),
        };
        self.gap = match outer.filter(|_| self.items.is_empty()) {
            Some(outer) => format!("{}{outer}", style.newline),
            None => blanks,
        };
        self.items.push(Item { before: comments + &lead, text: text.into(), after: String::new() });
    }

    /// Adds an item of another sequence, with the comments above it.
    pub fn push_item(&mut self, item: &Item, style: &Style, outer: Option<&str>) {
        let comments = item.before.trim();
        if !comments.is_empty() && !self.gap.contains(comments) {
            let blanks = self.gap.split_off(self.gap.trim_end().len());
            self.gap = join_trivia(std::mem::take(&mut self.gap), item.before.trim_end().into());
            self.gap = join_trivia(std::mem::take(&mut self.gap), blanks);
        }
        self.push_text(item.text.to_string(), style, outer);
    }

    pub fn push(&mut self, value: &Value, style: &Style, outer: Option<&str>) {
        let is_flat = self.items.last().is_some_and(|last| !last.text.contains('\n'));
        let indent = self.next_indent(style, outer).filter(|_| !is_flat);
        self.push_text(style.format(value, indent.as_deref()), style, outer);
    }

    /// Sets, adds or, with `null`, removes one member of an object.
    pub fn set(&mut self, key: &str, value: &Value, style: &Style, outer: Option<&str>) {
        match self.position(key) {
            _ if value.is_null() => self.retain(|_, item| item.key() != key),
            Some(at)
                if lenient::read::<Value>(self.items[at].value())
                    .is_ok_and(|old| old == *value) => {}
            Some(at) => {
                let text = style.format(value, self.items[at].indent());
                self.items[at].set_value(&text);
            }
            None => {
                let text = style.format(value, self.next_indent(style, outer).as_deref());
                self.push_text(format!("{}: {text}", Value::from(key)), style, outer);
            }
        }
    }

    /// The comments around an item that goes stay.
    pub fn retain(&mut self, mut keep: impl FnMut(usize, &Item) -> bool) {
        let (mut comments, count) = (String::new(), self.items.len());
        for (index, mut item) in std::mem::take(&mut self.items).into_iter().enumerate() {
            if keep(index, &item) {
                item.before = join_trivia(std::mem::take(&mut comments), item.before);
                self.items.push(item);
            } else {
                for trivia in [item.before, item.after] {
                    comments = join_trivia(comments, trivia.trim_end().to_owned());
                }
            }
        }
        self.gap = join_trivia(comments, std::mem::take(&mut self.gap));
        if self.items.is_empty() && count > 0 {
            self.has_trailing_comma = false;
            if self.gap.trim().is_empty() {
                self.gap.clear();
            }
        }
    }
}

/// A comment may run to the end of its line, so a line end must follow it.
fn join_trivia(comments: String, next: String) -> String {
    let is_parted = comments.is_empty() || next.starts_with(['\n', '\r']);
    comments + if is_parted { "" } else { "\n" } + &next
}

/// Where the item at `start` ends, and the place of the comma or bracket after it.
fn item_end(bytes: &[u8], start: usize) -> Option<(usize, usize)> {
    let (mut at, mut end, mut depth) = (start, start, 0_usize);
    loop {
        match *bytes.get(at)? {
            b',' | b'}' | b']' if depth == 0 => return Some((end, at)),
            b'/' => at = comment_end(bytes, at)?,
            byte if byte.is_ascii_whitespace() => at += 1,
            byte => {
                depth += usize::from(matches!(byte, b'{' | b'['));
                depth -= usize::from(matches!(byte, b'}' | b']'));
                at = if byte == b'"' { string_end(bytes, at) } else { at + 1 };
                end = at;
            }
        }
    }
}

impl fmt::Display for Sequence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.open)?;
        for (index, Item { before, text, after }) in self.items.iter().enumerate() {
            let has_comma = index + 1 < self.items.len() || self.has_trailing_comma;
            write!(f, "{before}{}{after}{}", &**text, if has_comma { "," } else { "" })?;
        }
        write!(f, "{}{}", self.gap, self.close)
    }
}
