//! Which lines of which files we generated. It is committed, so that every clone can tell our
//! text from people's, and a deleted file from one never written, without markers in the files.

mod merge;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use camino::Utf8Path;
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

pub use self::merge::merge;
use crate::settings::{FormatError, load_versioned};

pub const FILE: &str = ".agents/generated.toml";
/// Used instead where [`FILE`] may not be written.
pub const PRIVATE_FILE: &str = ".matryoshka/generated.toml";
const VERSION: i64 = 1;

/// Stands for one line, whatever a formatter does to its spacing, bullet or quotes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mark {
    /// What the line is about: its text up to the first `: `.
    topic: u16,
    content: u32,
}

impl Mark {
    pub fn of(line: &str) -> Self {
        let line = line.trim().trim_start_matches(['-', '*', '+']);
        let hash = |text: &str| {
            let is_style = |c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '\\');
            xxh3_64(text.replace(is_style, "").as_bytes())
        };
        let topic = line.split_once(": ").map_or(line, |(topic, _)| topic);
        Self { topic: hash(topic) as u16, content: hash(line) as u32 }
    }

    /// Blank lines have no mark.
    pub fn all(text: &str) -> Vec<Self> {
        text.lines().filter(|line| !line.trim().is_empty()).map(Self::of).collect()
    }

    fn parse(hex: &str) -> Option<Self> {
        let value = u64::from_str_radix(hex, 16).ok().filter(|_| hex.len() == 12)?;
        Some(Self { topic: (value >> 32) as u16, content: value as u32 })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Ledger {
    /// A link has no marks.
    files: BTreeMap<String, Vec<Mark>>,
    /// The skill that a team's instructions were moved to. Its text is theirs.
    moved_guide: Option<String>,
    /// The manifests that were broken when the files were generated.
    pub broken: BTreeSet<String>,
}

impl Ledger {
    pub fn load(root: &Utf8Path) -> Result<Self, FormatError> {
        #[derive(Deserialize)]
        struct Stored {
            #[serde(default)]
            files: BTreeMap<String, String>,
            moved_guide: Option<String>,
            #[serde(default)]
            broken: BTreeSet<String>,
        }
        for file in [FILE, PRIVATE_FILE] {
            // Behind a link that leaves the repository there is nothing of ours.
            let is_readable = crate::Plan::new(root).real_path(file).is_ok();
            if is_readable
                && let Some(Stored { files, moved_guide, broken }) =
                    load_versioned(root, file, VERSION)?
            {
                let parse =
                    |marks: &str| marks.split_whitespace().filter_map(Mark::parse).collect();
                let files = files.into_iter().map(|(path, marks)| (path, parse(&marks)));
                return Ok(Self { files: files.collect(), moved_guide, broken });
            }
        }
        Ok(Self::default())
    }

    pub fn to_toml(&self) -> String {
        let mut toml = format!(
            "# Fingerprints of the lines that `baba fix` wrote, by which it keeps your edits and\n\
             # deletions. Commit this file. In a merge conflict, take either side.\n\
             version = {VERSION}\n"
        );
        if let Some(skill) = &self.moved_guide {
            let _ = writeln!(toml, "moved_guide = {}", toml_edit::Value::from(skill));
        }
        if !self.broken.is_empty() {
            let _ = writeln!(toml, "broken = {}", toml_edit::Value::from_iter(&self.broken));
        }
        toml.push_str("\n[files]\n");
        for (path, marks) in &self.files {
            let marks: Vec<_> = marks
                .iter()
                .map(|mark| format!("{:04x}{:08x}", mark.topic, mark.content))
                .collect();
            let _ = writeln!(toml, "{} = \"{}\"", toml_edit::Key::new(path), marks.join(" "));
        }
        toml
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn moved_guide(&self) -> Option<&str> {
        self.moved_guide.as_deref()
    }

    pub fn set_moved_guide(&mut self, skill: &str) {
        self.moved_guide = Some(skill.to_owned());
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub fn get(&self, path: &str) -> Option<&[Mark]> {
        self.files.get(path).map(Vec::as_slice)
    }

    pub fn record(&mut self, path: &str, generated: &str) {
        self.files.insert(path.to_owned(), Mark::all(generated));
    }

    /// Adds to the lines on record, for a file that we only ever append to.
    pub fn record_more(&mut self, path: &str, generated: &str) {
        self.files.entry(path.to_owned()).or_default().extend(Mark::all(generated));
    }

    pub fn forget(&mut self, path: &str) {
        self.files.remove(path);
    }

    /// Whether `text` is still just what we wrote at `path`.
    pub fn is_untouched(&self, path: &str, text: &str) -> bool {
        self.get(path) == Some(&Mark::all(text))
    }

    /// `text` without the lines that we wrote at `path`.
    pub fn peoples_text(&self, path: &str, text: &str) -> String {
        match self.get(path) {
            Some(marks) => merge(marks, text, ""),
            None => text.to_owned(),
        }
    }
}
