//! A page's properties, changed key by key so that people's own keep their bytes.

use std::collections::BTreeMap;
use std::ops::Range;

use baba_repo::text;
use serde_json::Value;

use crate::block::lines;

struct FrontMatter<'p> {
    /// Each key at the top level, with all its lines.
    keys: Vec<(&'p str, Range<usize>)>,
    /// Where the closing line starts.
    end: usize,
}

fn find(page: &str) -> Option<FrontMatter<'_>> {
    let mut lines = lines(page);
    lines.next().filter(|(_, first)| *first == "---")?;
    let mut keys: Vec<(&str, Range<usize>)> = Vec::new();
    for (range, line) in lines {
        let end = page[range.end..].find('\n').map_or(page.len(), |at| range.end + at + 1);
        if line == "---" {
            return Some(FrontMatter { keys, end: range.start });
        } else if line.starts_with([' ', '\t', '-']) {
            keys.last_mut().into_iter().for_each(|(_, lines)| lines.end = end);
        } else if let Some((key, _)) = line.split_once(':').filter(|_| !line.starts_with('#')) {
            keys.push((key.trim().trim_matches(['"', '\'']), range.start..end));
        }
    }
    None
}

/// Obsidian rewrites properties in its own quoting, so the value is compared, not its spelling.
pub(super) fn get(page: &str, key: &str) -> Option<String> {
    let (_, range) = find(page)?.keys.into_iter().find(|(name, _)| *name == key)?;
    let written = page[range.clone()].split_once(':')?.1.trim();
    serde_json::from_str(written).ok().or_else(|| {
        let parsed = serde_saphyr::from_str::<BTreeMap<String, Value>>(&page[range]).ok();
        match parsed.and_then(|pair| pair.into_values().next()) {
            Some(Value::String(text)) => Some(text),
            Some(Value::Null) => None,
            _ => Some(written.to_owned()),
        }
    })
}

/// An empty value removes the key.
pub(super) fn set(page: &str, key: &str, value: &str) -> String {
    let newline = text::newline(page);
    // A JSON string is one in YAML too.
    let line = (!value.is_empty()).then(|| format!("{key}: {}{newline}", Value::from(value)));
    let line = line.unwrap_or_default();
    let Some(FrontMatter { keys, end }) = find(page) else {
        return format!("---{newline}{line}---{newline}{page}");
    };
    let old = keys.into_iter().find(|(name, _)| *name == key).map_or(end..end, |(_, old)| old);
    [&page[..old.start], &line, &page[old.end..]].concat()
}
