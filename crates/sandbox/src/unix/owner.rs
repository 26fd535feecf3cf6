//! Owners, permissions and links.

use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::{fs, io};

use camino::Utf8Path;

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Whether every user may read it.
pub fn is_shared(metadata: &fs::Metadata) -> bool {
    metadata.mode() & 0o004 != 0
}

pub fn make_private(folder: &Utf8Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

pub fn symlink(target: &Utf8Path, link: &Utf8Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}
