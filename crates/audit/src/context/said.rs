//! Whether what a client does read makes up for a file that it does not.

use std::collections::HashSet;

use baba_repo::path;

use super::document::Document;

/// A file that shares this much of another's lines is a copy with a banner, or a little behind.
const COPY_PERCENT: usize = 80;
/// A guide this short that names another only points to it.
const MAX_POINTER_TOKENS: usize = 60;

/// The lines of some files, and the paths that they name.
#[derive(Default)]
pub(super) struct Said {
    lines: HashSet<String>,
    /// Each word, each segment of a path, and each pair of neighbouring segments.
    names: HashSet<String>,
}

impl Said {
    pub fn by<'d>(documents: impl IntoIterator<Item = &'d Document>) -> Self {
        let mut said = Self::default();
        let mut seen = HashSet::new();
        for document in documents.into_iter().filter(|document| seen.insert(&document.real)) {
            said.lines.extend(statements(&document.text).map(str::to_owned));
            let words = document.text.split(|c: char| !c.is_alphanumeric() && !"./-_".contains(c));
            for word in words {
                let parts: Vec<_> =
                    word.trim_end_matches('.').trim_matches('_').split('/').collect();
                said.names.extend(parts.iter().map(|part| (*part).to_owned()));
                said.names.extend(parts.windows(2).map(|pair| pair.join("/")));
            }
        }
        said
    }

    pub fn names_file(&self, file: &str) -> bool {
        self.names.contains(path::name(file))
    }

    /// Whether it gives the path of the skill in `dir`, or its name and the folder that holds it.
    pub fn leads_to_skill(&self, dir: &str) -> bool {
        let names_dir =
            |dir| self.names.contains(&path::join(path::name(path::parent(dir)), path::name(dir)));
        names_dir(dir) || names_dir(path::parent(dir)) && self.names_file(dir)
    }

    /// Also true of a document that says nothing.
    pub fn repeats(&self, document: &Document) -> bool {
        let own = &document.said().lines;
        let (few, many) =
            if own.len() < self.lines.len() { (own, &self.lines) } else { (&self.lines, own) };
        few.iter().filter(|line| many.contains(*line)).count() * 100 >= own.len() * COPY_PERCENT
    }

    /// Whether a reader of this loses nothing by never opening the guide `file`, which `hider` hides.
    pub fn stands_for(&self, file: &str, guide: &Document, hider: &str) -> bool {
        let only_points =
            || guide.said().names_file(hider) && guide.tokens(false, true) <= MAX_POINTER_TOKENS;
        self.names_file(file) || self.repeats(guide) || only_points()
    }
}

fn statements(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().map(str::trim);
    lines.filter(|line| line.contains(char::is_alphanumeric) && !line.starts_with(['#', '<']))
}
