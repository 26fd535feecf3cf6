//! Which units are worth parsing, told from the text. Each answer errs only towards parsing.

use std::ops::Range;

use baba_syntax::{Language, Source, SpanKind, is_word_byte};

use super::cues::{self, Cue};
use super::library::{self, Effect};
use super::program::{MAX_HELPER, Space};

/// A name is defined after one of these words.
const DEFINERS: &[&str] = &["def", "func", "fn", "function", "class", "const", "static"];

/// How much of a line is read to find its start.
const REACH: usize = 400;
/// How much of a query is read to see that it is constant.
const LONG_REACH: usize = 4000;
const QUOTES: [char; 3] = ['"', '\'', '`'];

pub fn units_with_cues(source: &Source<'_>) -> Vec<usize> {
    if source.is_whole() {
        return vec![0];
    }
    let is_live = |cue: &Cue| {
        source.lexed().is_none_or(|lexed| match lexed.span_at(cue.offset) {
            Some(span)
                if source.language == Language::Python
                    && is_docstring(&lexed.code, &span.range) =>
            {
                false
            }
            Some(span) => {
                span.kind == SpanKind::String && !is_spent(source, &lexed.code, &span.range, cue)
            }
            None => !cue.is_verb,
        })
    };
    cues::find(source.text).filter(is_live).map(|cue| source.unit_at(cue.offset)).collect()
}

fn is_docstring(code: &[u8], string: &Range<usize>) -> bool {
    let before = &code[string.start.saturating_sub(REACH)..string.start];
    let after = &code[string.end..code.len().min(string.end + REACH)];
    let next = after.trim_ascii_start();
    // In a dictionary a string may follow `):` too, but no statement follows it.
    before.trim_ascii_end().ends_with(b"):")
        && after.starts_with(b"\n")
        && next.first().is_some_and(|byte| is_word_byte(*byte))
        && next.get(1) != Some(&b'"')
}

/// Whether a cue is in a constant that goes straight to a call which builds nothing from it.
fn is_spent(source: &Source<'_>, code: &[u8], string: &Range<usize>, cue: &Cue) -> bool {
    let is_python = source.language == Language::Python;
    let is_in_run = |byte: &&u8| byte.is_ascii_whitespace() || is_python && **byte == b'"';
    let before = &code[string.start.saturating_sub(LONG_REACH)..string.start];
    let before = &before[..before.len() - before.iter().rev().take_while(is_in_run).count()];
    let next = code[string.end..].iter().take(LONG_REACH).find(|byte| !is_in_run(byte));
    let (Some(callee), Some(b',' | b')')) = (before.strip_suffix(b"("), next) else { return false };
    let name = callee.rsplit(|byte| !is_word_byte(*byte)).next().unwrap_or_default();
    let name = str::from_utf8(name).unwrap_or_default();
    let builds_nothing = match library::effect(source.language, None, name) {
        Some((Effect::Query(_), _)) => is_python || !matches!(name, "raw" | "unsafe"),
        None => is_python && callee[..callee.len() - name.len()].ends_with(b"."),
        _ => false,
    };
    // After a quote, the cue may be in source that the string carries.
    let is_plain = || {
        let lead = source.text[string.start..cue.offset].trim_start_matches(QUOTES);
        !lead.contains(QUOTES) && !source.text[string.clone()].contains("${")
    };
    cue.is_verb && builds_nothing && string.len() <= LONG_REACH && is_plain()
}

/// Whether the name at `name` may be defined there.
pub fn may_define(source: &Source<'_>, space: Space, name: Range<usize>) -> bool {
    let Some(code) = source.lexed().map(|lexed| &lexed.code) else { return true };
    let near = &code[name.start.saturating_sub(REACH)..name.start];
    let (before, after) = (near.trim_ascii_end(), code[name.end..].trim_ascii_start());
    let word = before.rsplit(|byte| !is_word_byte(*byte)).next().unwrap_or_default();
    let line = near.rsplit(|byte| *byte == b'\n').next().unwrap_or_default().trim_ascii();
    let is_assigned = match after {
        [b'=', b'=', ..] | [b':', b'\n', ..] => false,
        [b'=' | b':', ..] | [b'+' | b'%', b'=', ..] | [b'|' | b'?', _, b'=', ..] => true,
        _ => false,
    };
    let unit = source.unit_at(name.start);
    if code[name.start] == b'"' {
        return false;
    }
    if word == b"def" && is_python_function(source, unit) {
        let end = source.unit(unit).and_then(|unit| unit.body.last()).map_or(0, |body| body.end);
        let rest = code.get(name.start..end).unwrap_or_default();
        return rest.trim_ascii_end().len() <= MAX_HELPER;
    }
    if DEFINERS.iter().any(|definer| definer.as_bytes() == word) {
        return true;
    }
    match (space, source.language) {
        (Space::Variable, Language::Python) if unit == 0 => {
            let is_imported = line.starts_with(b"from ") || word == b"import";
            is_assigned || !is_imported && !after.starts_with(b".") && !after.starts_with(b"(")
        }
        (Space::Variable, _) if unit == 0 => true,
        (Space::Variable, Language::Python) => line.starts_with(b"global"),
        (Space::Variable, _) => is_assigned,
        (Space::Field, Language::Python) if before.ends_with(b".") => {
            is_assigned && (before.ends_with(b"self.") || before.ends_with(b"cls."))
        }
        (Space::Field, Language::Python) => {
            is_assigned
                && !before.ends_with(b"(")
                && !before.ends_with(b",")
                && (!is_python_function(source, unit) || line.starts_with(b"class "))
        }
        (Space::Field, _) => is_assigned || !before.ends_with(b"."),
    }
}

/// A class's own unit starts with its header, unless the class is on one line.
fn is_python_function(source: &Source<'_>, unit: usize) -> bool {
    unit > 0 && source.unit(unit).is_some_and(|unit| unit.headers.last() != unit.body.first())
}
