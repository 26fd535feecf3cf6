//! The result of the one walk: which files exist, and how to read them.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};

use crate::text::{self, Text};
use crate::walk::{Gap, Ignores};
use crate::{Finding, Role, path};

/// The largest manifest, settings file or guide that is read.
pub const MAX_DOCUMENT_BYTES: u64 = 8 << 20;

/// A regular file, or a link to one inside the repository.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct File {
    /// Relative to the root, with `/`.
    pub path: String,
    pub role: Role,
    /// Git would not carry it.
    pub ignored: bool,
    /// It lies below a folder named like build output (`dist`, `vendor`, …), which the score skips.
    pub in_output_dir: bool,
    /// It is reached through a link, so its content may also be listed under another path.
    pub linked: bool,
}

impl File {
    pub fn name(&self) -> &str {
        path::name(&self.path)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("it cannot be read: {0}")]
    Io(#[from] io::Error),
    #[error("it is larger than {} KiB", limit / 1024)]
    TooLarge { limit: u64 },
    #[error("it is not text")]
    Binary,
    #[error("it is not a regular file inside the repository")]
    NotAFile,
}

impl ReadError {
    pub fn finding(&self, file: &str) -> Finding {
        let remediation = match self {
            Self::TooLarge { .. } => "If it is generated, list it in .babaignore.",
            _ => "Repair the file, or list it in .babaignore.",
        };
        Finding::warning("unread-file", file, &format!("skipped: {self}"), remediation)
    }
}

#[derive(Debug, Clone)]
pub struct Snapshot {
    pub(crate) root: Utf8PathBuf,
    /// Sorted by path.
    pub(crate) files: Vec<File>,
    pub(crate) gaps: Vec<Gap>,
    /// Those in the root folder only.
    pub(crate) broken_links: Vec<String>,
    pub(crate) ignores: Arc<Ignores>,
    /// Content that stands in for the disk's, in a preview.
    pub(crate) overlay: BTreeMap<String, Vec<u8>>,
}

impl Snapshot {
    /// Absolute, with links resolved.
    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    /// Every file in path order, ignored ones included.
    pub fn all_files(&self) -> &[File] {
        &self.files
    }

    /// The files that git would carry, in path order.
    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.files.iter().filter(|file| !file.ignored)
    }

    /// The files that git would carry at any depth below `dir`.
    pub fn under(&self, dir: &str) -> impl Iterator<Item = &File> + use<'_> {
        let prefix = if dir.is_empty() { String::new() } else { format!("{dir}/") };
        let rest = &self.files[self.files.partition_point(|file| file.path < prefix)..];
        let below = &rest[..rest.partition_point(|file| file.path.starts_with(&prefix))];
        below.iter().filter(|file| !file.ignored)
    }

    /// The file at `path`, ignored or not.
    pub fn get(&self, path: &str) -> Option<&File> {
        let index = self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?;
        self.files.get(index)
    }

    /// Whether git would carry a file at `path`.
    pub fn has(&self, path: &str) -> bool {
        self.get(path).is_some_and(|file| !file.ignored)
    }

    /// Whether git would carry anything below `dir`.
    pub fn has_dir(&self, dir: &str) -> bool {
        self.under(dir).next().is_some()
    }

    /// The same tree, in which git carries these files although a rule ignores them.
    #[must_use]
    pub fn with_tracked(&self, tracked: &[String]) -> Self {
        let mut tree = self.clone();
        for path in tracked {
            if let Ok(index) = tree.files.binary_search_by(|file| file.path.cmp(path)) {
                tree.files[index].ignored = false;
            }
        }
        tree
    }

    /// Where `path` leads once links are followed. `None` if that is nowhere, or outside.
    pub fn real_path(&self, path: &str) -> Option<String> {
        let real = dunce::canonicalize(self.root.join(path)).ok()?;
        Some(real.strip_prefix(&self.root).ok()?.to_str()?.replace('\\', "/"))
    }

    /// Always true where files have no such permission.
    pub fn is_executable(&self, file: &str) -> bool {
        let metadata = self.root.join(file).metadata();
        metadata.is_ok_and(|m| crate::platform::mode(&m).is_none_or(|mode| mode & 0o100 != 0))
    }

    /// What the walk could not see, in path order.
    pub fn gaps(&self) -> &[Gap] {
        &self.gaps
    }

    /// Whether the repository's ignore rules cover a file, which need not exist.
    pub fn is_ignored(&self, file: &str) -> bool {
        self.ignores.ignores_file(&self.root, file)
    }

    /// Whether `.babaignore`, the settings or `--exclude` hide a file, which need not exist.
    pub fn is_excluded(&self, file: &str) -> bool {
        self.ignores.excludes_file(&self.root, file)
    }

    /// The bytes of a listed file, as saved.
    pub fn read_bytes(&self, path: &str, limit: u64) -> Result<Vec<u8>, ReadError> {
        match self.overlay.get(path) {
            Some(bytes) if bytes.len() as u64 > limit => Err(ReadError::TooLarge { limit }),
            Some(bytes) => Ok(bytes.clone()),
            // Only listed files are known to be regular and inside the root.
            None if self.get(path).is_none() => Err(ReadError::NotAFile),
            None => read_limited(&self.root.join(path), limit),
        }
    }

    /// The text of a listed file, whatever its encoding, with `\n` line ends.
    pub fn read_within(&self, path: &str, limit: u64) -> Result<String, ReadError> {
        let text = Text::decode(self.read_bytes(path, limit)?).ok_or(ReadError::Binary)?;
        Ok(text::with_unix_newlines(text.content))
    }

    /// [`Self::read_within`] the limit for manifests and guides.
    pub fn read(&self, path: &str) -> Result<String, ReadError> {
        self.read_within(path, MAX_DOCUMENT_BYTES)
    }
}

/// A file of any origin. One over `limit` is refused by its size, before any of it is read.
pub fn read_limited(file: &Utf8Path, limit: u64) -> Result<Vec<u8>, ReadError> {
    let file = std::fs::File::open(file)?;
    let size = file.metadata()?.len();
    if size > limit {
        return Err(ReadError::TooLarge { limit });
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Reads a file that no walk has vouched for. `None` if nothing is there.
pub(crate) fn read_unlisted(
    root: &Utf8Path,
    file: &str,
    limit: u64,
) -> Result<Option<Vec<u8>>, ReadError> {
    let real = match dunce::canonicalize(root.join(file)) {
        Ok(real) => real,
        Err(error) if is_absent(&error) => return Ok(None),
        Err(error) => return Err(error.into()),
    };
    if !real.starts_with(root) || !real.is_file() {
        return Err(ReadError::NotAFile);
    }
    read_limited(&root.join(file), limit).map(Some)
}

pub(crate) fn read_unlisted_text(root: &Utf8Path, file: &str) -> Result<Option<Text>, ReadError> {
    read_unlisted(root, file, MAX_DOCUMENT_BYTES)?
        .map(|bytes| Text::decode(bytes).ok_or(ReadError::Binary))
        .transpose()
}

pub(crate) fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}
