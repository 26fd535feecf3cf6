//! Keeps every reply within the budget: by a shorter page where there are pages, else by a cut.

use std::borrow::Cow;
use std::collections::VecDeque;

use baba_graph::query::Page;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::ToolError;

/// In o200k tokens.
pub const MAX_TOKENS: usize = 4000;
/// No real text has such long tokens, so more than this is not counted, only scaled.
const MAX_BYTES: usize = MAX_TOKENS * 10;
/// A page of more items than this cannot fit.
const MAX_ITEMS: usize = MAX_TOKENS / 2;

fn cost(text: &str) -> usize {
    let counted = &text[..text.floor_char_boundary(MAX_BYTES)];
    let tokens = baba_tokens::count(counted);
    match counted.len() < text.len() {
        true => tokens.max(MAX_TOKENS + 1).saturating_mul(text.len()) / counted.len(),
        false => tokens,
    }
}

/// The beginning and the end of `text`, at line ends where there are some.
pub(crate) fn cut(text: String) -> String {
    cut_to(text, MAX_TOKENS)
}

/// As much of the beginning and the end of `text` as `tokens` hold.
pub fn cut_to(text: String, tokens: usize) -> String {
    // No token is shorter than a byte, and the mark of the cut needs some.
    let tokens = tokens.max(50);
    let fits = |text: &str| {
        text.len() <= tokens || text.len() <= tokens * 10 && baba_tokens::count(text) <= tokens
    };
    if fits(&text) {
        return text;
    }
    let mut keep = text.len().min(tokens * 10);
    loop {
        keep = keep * 9 / 10;
        let head = &text[..text.floor_char_boundary(keep * 3 / 4)];
        let tail = &text[text.ceil_char_boundary(text.len() - keep / 4)..];
        let head = head.rfind('\n').filter(|at| at * 2 > head.len()).map_or(head, |at| &head[..at]);
        let tail =
            tail.find('\n').filter(|at| at * 2 < tail.len()).map_or(tail, |at| &tail[at + 1..]);
        let left_out = text.len() - head.len() - tail.len();
        let shorter = format!("{head}\n[{left_out} bytes cut here: ask for less]\n{tail}");
        if fits(&shorter) {
            return shorter;
        }
    }
}

/// The start of a line that is too long, and a sign of that.
pub(crate) fn shorten(line: &str, bytes: usize) -> Cow<'_, str> {
    match line.floor_char_boundary(bytes) {
        end if end < line.len() => format!("{} […]", &line[..end]).into(),
        _ => line.into(),
    }
}

/// The first and the last of any number of lines, in bounded memory.
#[derive(Default)]
pub(crate) struct Ends {
    head: Vec<String>,
    head_bytes: usize,
    tail: VecDeque<String>,
    tail_bytes: usize,
    left_out: usize,
}

impl Ends {
    pub fn push(&mut self, line: String) {
        if self.head_bytes < MAX_BYTES / 2 {
            self.head_bytes += line.len() + 1;
            return self.head.push(line);
        }
        self.tail_bytes += line.len() + 1;
        self.tail.push_back(line);
        while self.tail_bytes > MAX_BYTES / 4 {
            self.tail_bytes -= self.tail.pop_front().map_or(0, |line| line.len() + 1);
            self.left_out += 1;
        }
    }

    /// `gap` words the cut, from how many lines come before it and how many it takes.
    pub fn finish(self, gap: impl Fn(usize, usize) -> String) -> String {
        const ROOM: usize = MAX_TOKENS - 100;
        let lines: Vec<_> = self.head.into_iter().chain(self.tail).collect();
        if self.left_out == 0
            && let whole = lines.join("\n")
            && cost(&whole) <= ROOM
        {
            return whole;
        }
        let fitting = |lines: &mut dyn Iterator<Item = &String>, tokens: usize, bytes: usize| {
            let sums = lines.scan((0, 0), |sum, line| {
                *sum = (sum.0 + cost(line) + 1, sum.1 + line.len() + 1);
                Some(*sum)
            });
            sums.take_while(|sum| sum.0 <= tokens && sum.1 <= bytes).count()
        };
        let first = fitting(&mut lines.iter(), ROOM * 3 / 4, MAX_BYTES / 2);
        let last = fitting(&mut lines[first..].iter().rev(), ROOM / 4, MAX_BYTES / 8);
        let gap = [gap(first, lines.len() + self.left_out - first - last)];
        [&lines[..first], &gap, &lines[lines.len() - last..]].concat().join("\n")
    }
}

/// The page that the caller asked for. A `limit` of 0 asks for as much as fits.
pub(crate) fn page(limit: Option<usize>, default: usize, offset: Option<usize>) -> Page {
    let limit = Some(limit.unwrap_or(default)).filter(|limit| *limit > 0).unwrap_or(MAX_ITEMS);
    Page { limit: limit.min(MAX_ITEMS), offset: offset.unwrap_or(0) }
}

/// Shortens the page until it fits, so that the next offset leaves nothing out.
/// `render` also gives the length of its longest list.
pub(crate) fn fit(
    mut page: Page,
    mut render: impl FnMut(Page) -> Result<(String, usize), ToolError>,
) -> Result<String, ToolError> {
    loop {
        let (text, shown) = render(page)?;
        let (cost, shown) = (cost(&text), shown.min(page.limit));
        if cost <= MAX_TOKENS || shown <= 1 {
            return Ok(text);
        }
        page.limit = (shown * MAX_TOKENS * 9 / 10 / cost).max(1);
    }
}

/// Compact JSON with one page of each of its `lists`. `more` says what is left out.
pub(crate) fn paged_json(
    document: &impl Serialize,
    lists: &[&str],
    page: Page,
) -> Result<String, ToolError> {
    let whole = serde_json::to_value(document)?;
    fit(page, |page| {
        let (mut shown, mut more, mut longest) = (Map::new(), Map::new(), 0);
        for (key, value) in whole.as_object().into_iter().flatten() {
            let Some(all) = value.as_array().filter(|_| lists.contains(&key.as_str())) else {
                shown.insert(key.clone(), value.clone());
                continue;
            };
            let (part, extent) = page.cut(all.iter().collect());
            longest = longest.max(part.len());
            if extent.shown < extent.total {
                more.insert(key.clone(), extent.to_string().trim_matches(['[', ']', '\n']).into());
            }
            shown.insert(key.clone(), part.into_iter().cloned().collect());
        }
        shown.extend((!more.is_empty()).then(|| ("more".to_owned(), Value::Object(more))));
        Ok((Value::Object(shown).to_string(), longest))
    })
}
