//! What stands at one path.

use std::fs;

use camino::Utf8Path;

use super::{PlanError, io_error, platform};
use crate::snapshot::{MAX_DOCUMENT_BYTES, is_absent};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Node {
    Absent,
    /// Without a mode, a new file gets the system's default.
    File {
        bytes: Vec<u8>,
        mode: Option<u32>,
    },
    Link(String),
}

/// The most bytes of a file, and what is said of one that has more.
pub(super) type Limit = (u64, &'static str);
pub(super) const DOCUMENT: Limit = (MAX_DOCUMENT_BYTES, "is larger than 8 MiB");
pub(super) const LARGE: Limit = (256 << 20, "is larger than 256 MiB");

impl Node {
    /// Whatever a plan may have read or written, with room for its edit.
    pub(super) fn load(root: &Utf8Path, path: &str) -> Result<Self, PlanError> {
        Self::load_within(root, path, (LARGE.0 * 2, LARGE.1))
    }

    pub(super) fn load_within(
        root: &Utf8Path,
        path: &str,
        limit: Limit,
    ) -> Result<Self, PlanError> {
        let unusable = |cause| Err(PlanError::Unusable { path: path.to_owned(), cause });
        let file = root.join(path);
        let metadata = match file.symlink_metadata() {
            Ok(metadata) => metadata,
            Err(error) if error.kind() == std::io::ErrorKind::NotADirectory => {
                return unusable("has a file where its folder should be");
            }
            Err(error) if is_absent(&error) => return Ok(Self::Absent),
            Err(error) => return Err(io_error(path)(error)),
        };
        if metadata.is_symlink() {
            Ok(Self::Link(file.read_link_utf8().map_err(io_error(path))?.into_string()))
        } else if !metadata.is_file() {
            unusable("is not a regular file")
        } else if metadata.len() > limit.0 {
            unusable(limit.1)
        } else {
            let bytes = fs::read(&file).map_err(io_error(path))?;
            Ok(Self::File { bytes, mode: platform::mode(&metadata) })
        }
    }

    pub(super) fn mode(&self) -> Option<u32> {
        match self {
            Self::File { mode, .. } => *mode,
            _ => None,
        }
    }

    /// Equal but for permissions.
    pub(super) fn same_content(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File { bytes: ours, .. }, Self::File { bytes: theirs, .. }) => ours == theirs,
            _ => self == other,
        }
    }
}
