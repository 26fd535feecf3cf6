//! The block between two `---` lines at the top of a rule or skill.

use std::ops::Range;

/// Read by line, since Cursor's is not YAML. A skill's is parsed as YAML where it is judged.
#[derive(Clone, Copy, Default)]
pub struct FrontMatter<'a> {
    pub source: &'a str,
    /// Where `source` starts in the file.
    pub start: usize,
    /// Where the text after the closing line starts; 0 without a closed block.
    pub body: usize,
}

/// What a `SKILL.md` says that it is for, on one line.
pub fn skill_description(text: &str) -> Option<String> {
    let (value, _) = FrontMatter::of(text).field("description")?;
    let words =
        value.trim_start_matches(['>', '|', '-', '+']).trim_matches(['"', '\'']).split_whitespace();
    Some(words.collect::<Vec<_>>().join(" ")).filter(|line| !line.is_empty())
}

impl<'a> FrontMatter<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut lines = text.split_inclusive('\n');
        let Some(opening) = lines.next().filter(|line| line.trim_end() == "---") else {
            return Self::default();
        };
        let (start, mut end) = (opening.len(), opening.len());
        for line in lines {
            if line.trim_end() == "---" {
                return Self { source: &text[start..end], start, body: end + line.len() };
            }
            end += line.len();
        }
        Self::default()
    }

    /// What follows a top-level key, with the lines below that belong to it, and its place in the file.
    pub fn field(&self, key: &str) -> Option<(&'a str, Range<usize>)> {
        let mut lines = self.source.split_inclusive('\n');
        let mut end = 0;
        let value = lines.find_map(|line| {
            end += line.len();
            line.strip_prefix(key)?.strip_prefix(':')
        })?;
        let start = end - value.len();
        let below = lines.take_while(|line| line.starts_with([' ', '\t', '-', ']']));
        let value = self.source[start..end + below.map(str::len).sum::<usize>()].trim_end();
        let start = self.start + start + value.len() - value.trim_start().len();
        Some((value.trim_start(), start..start + value.trim_start().len()))
    }

    pub fn is(&self, key: &str, wanted: &str) -> bool {
        self.field(key).is_some_and(|(value, _)| value.trim_matches(['"', '\'']) == wanted)
    }

    /// The patterns that attach a rule to files, each with its place.
    pub fn globs(&self) -> Vec<(&'a str, Range<usize>)> {
        let fields = ["globs", "paths", "applyTo"].into_iter().filter_map(|key| self.field(key));
        let mut globs = Vec::new();
        for (value, range) in fields {
            let (mut depth, mut at) = (0usize, range.start);
            let items = value.split_inclusive(|c| {
                depth = (depth + usize::from(c == '{')).saturating_sub(usize::from(c == '}'));
                c == '\n' || c == ',' && depth == 0
            });
            for item in items {
                let glob = item.split(" #").next().unwrap_or(item).trim();
                let glob = glob.trim_start_matches("- ").trim_end_matches(',');
                let is_listed = value.starts_with('[');
                let glob =
                    glob.trim_matches(|c| "\"' ".contains(c) || is_listed && "[]".contains(c));
                if !matches!(glob, "" | "null" | "~" | "|" | ">" | ">-") && !glob.starts_with('#') {
                    let start = at + item.find(glob).unwrap_or(0);
                    globs.push((glob, start..start + glob.len()));
                }
                at += item.len();
            }
        }
        globs
    }
}
