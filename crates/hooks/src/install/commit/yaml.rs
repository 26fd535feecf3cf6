//! Block-style YAML edited as lines, so that comments and layout stay. The caller parses the result
//! to see that it means what was intended.

use std::ops::Range;

const USUAL_STEP: usize = 2;

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn is_content(line: &str) -> bool {
    let line = line.trim();
    !(line.is_empty() || line.starts_with('#') || line == "---")
}

/// A list may stand level with its key, and is still inside it.
fn depth(line: &str) -> usize {
    indent(line) * 2 + usize::from(line.trim_start().starts_with('-'))
}

pub(super) struct Yaml<'a> {
    lines: Vec<&'a str>,
    newline: &'static str,
}

impl<'a> Yaml<'a> {
    /// `text` is empty or ends with a line end.
    pub fn new(text: &'a str) -> Self {
        Self {
            lines: text.split_inclusive('\n').collect(),
            newline: baba_repo::text::newline(text),
        }
    }

    /// The lines inside the one at `head`, with the comments that are indented like them.
    fn inside(&self, head: usize) -> Range<usize> {
        let is_deeper = |index: &usize| depth(self.lines[*index]) > depth(self.lines[head]);
        let below = (head + 1..self.lines.len())
            .take_while(|index| !is_content(self.lines[*index]) || is_deeper(index));
        let last = below.filter(|index| is_deeper(index) && !self.lines[*index].trim().is_empty());
        head + 1..last.last().unwrap_or(head) + 1
    }

    fn first_content(&self, range: Range<usize>) -> Option<&'a str> {
        self.lines[range].iter().copied().find(|line| is_content(line))
    }

    fn find(&self, mut range: Range<usize>, key: &str) -> Option<usize> {
        let level = indent(self.first_content(range.clone())?);
        range.find(|index| {
            let line = self.lines[*index];
            let name = line.split_once(':').map(|(name, _)| name.trim().trim_matches(['"', '\'']));
            indent(line) == level && name == Some(key)
        })
    }

    fn with(&self, place: usize, added: &[String]) -> String {
        let added: String = added.iter().map(|line| format!("{line}{}", self.newline)).collect();
        [self.lines[..place].concat(), added, self.lines[place..].concat()].concat()
    }

    /// The text with what `change` makes of the part after the colon of the line at `head`.
    fn with_value(
        &self,
        head: usize,
        change: impl FnOnce(&str) -> Option<String>,
    ) -> Option<String> {
        let (key, value) = self.lines[head].split_once(':')?;
        let line = format!("{key}:{}", change(value)?);
        Some([self.lines[..head].concat(), line, self.lines[head + 1..].concat()].concat())
    }

    /// The text without the `[]` at the top-level `key`, so that items can follow.
    pub fn without_empty_list(&self, key: &str) -> Option<String> {
        self.with_value(self.find(0..self.lines.len(), key)?, |value| {
            let inside = value.trim_start().strip_prefix('[')?;
            Some(inside.trim_start().strip_prefix(']')?.to_owned())
        })
    }

    /// The text with `[]` at the top-level `key` if no item follows it. `None` without the key.
    pub fn with_list_at(&self, key: &str) -> Option<String> {
        let head = self.find(0..self.lines.len(), key)?;
        let brackets = if self.first_content(self.inside(head)).is_some() { "" } else { " []" };
        self.with_value(head, |value| Some(format!("{brackets}{value}")))
    }

    /// The text with `field` below `keys`, of which the missing ones are added.
    pub fn with_field(&self, keys: &[&str], field: &str) -> String {
        let indents = self.lines.iter().filter(|line| is_content(line)).map(|line| indent(line));
        let step = indents.filter(|width| *width > 0).min().unwrap_or(USUAL_STEP);
        let (mut range, mut margin, mut missing) = (0..self.lines.len(), 0, keys);
        while let [key, rest @ ..] = missing
            && let Some(head) = self.find(range.clone(), key)
        {
            (range, missing) = (self.inside(head), rest);
            margin = self.first_content(range.clone()).map_or(margin + step, indent);
        }
        let texts = missing.iter().map(|key| format!("{key}:")).chain([field.to_owned()]);
        let pad = |(level, text)| format!("{}{text}", " ".repeat(margin + level * step));
        self.with(range.end, &texts.enumerate().map(pad).collect::<Vec<_>>())
    }

    /// The text with one more item in the list at the top-level `key`. The item has the line `head`,
    /// and under `inner_key` a list of one item with `fields`.
    pub fn with_item(
        &self,
        key: &str,
        head: &str,
        inner_key: &str,
        fields: &[String],
    ) -> Option<String> {
        let range = self.inside(self.find(0..self.lines.len(), key)?);
        let model = self.first_content(range.clone()).unwrap_or("  - item");
        let margin = indent(model);
        let width = 1 + indent(model.trim_start().strip_prefix('-')?).max(1);
        let line = |margin: usize, is_first: bool, text: &str| {
            format!("{:margin$}{:width$}{text}", "", if is_first { "-" } else { "" })
        };
        let mut added =
            vec![line(margin, true, head), line(margin, false, &format!("{inner_key}:"))];
        added.extend(
            fields.iter().enumerate().map(|(i, text)| line(2 * margin + width, i == 0, text)),
        );
        Some(self.with(range.end, &added))
    }

    /// The text without a block around a line that has `word`, for each such block. Comments stay.
    pub fn without_blocks_around(&self, word: &str) -> Vec<String> {
        let content = || (0..self.lines.len()).filter(|index| is_content(self.lines[*index]));
        let marked: Vec<_> = content().filter(|index| self.lines[*index].contains(word)).collect();
        let blocks = content().map(|head| head..self.inside(head).end);
        let without = |block: Range<usize>| {
            let comments = self.lines[block.clone()].iter().filter(|line| !is_content(line));
            let kept =
                self.lines[..block.start].iter().chain(comments).chain(&self.lines[block.end..]);
            kept.copied().collect()
        };
        blocks.filter(|block| marked.iter().any(|line| block.contains(line))).map(without).collect()
    }
}
