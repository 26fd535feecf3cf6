//! Writing on the host into folders that commands can write too, where any name may be a trap.

use std::fs;
use std::io::{self, Write};

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

/// Makes `root/relative`, and refuses to pass through a link.
pub(crate) fn make_folder(root: &Utf8Path, relative: &Utf8Path) -> io::Result<Utf8PathBuf> {
    let mut path = root.to_owned();
    for component in relative.components() {
        let Utf8Component::Normal(name) = component else {
            return Err(io::ErrorKind::InvalidInput.into());
        };
        path.push(name);
        match path.symlink_metadata() {
            Ok(metadata) if metadata.is_dir() => {}
            Ok(_) => return Err(io::ErrorKind::NotADirectory.into()),
            Err(_) => fs::create_dir(&path)?,
        }
    }
    Ok(path)
}

/// Where `root/relative` may be created, its folder having been made.
pub(crate) fn make_room(root: &Utf8Path, relative: &str) -> io::Result<Utf8PathBuf> {
    let (folder, name) = relative.rsplit_once('/').unwrap_or(("", relative));
    Ok(make_folder(root, folder.into())?.join(name))
}

/// Fails if anything has this name, even a dangling link.
pub(crate) fn create(path: &Utf8Path, bytes: &[u8]) -> io::Result<fs::File> {
    let mut file = fs::File::create_new(path)?;
    file.write_all(bytes)?;
    Ok(file)
}

/// In order of name, without what cannot be read or is not UTF-8.
pub(crate) fn entries(folder: &Utf8Path) -> Vec<(Utf8PathBuf, fs::FileType)> {
    let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
    let mut entries: Vec<_> = entries
        .filter_map(|entry| entry.file_type().ok().map(|kind| (entry.into_path(), kind)))
        .collect();
    entries.sort_by(|a, b| a.0.as_str().cmp(b.0.as_str()));
    entries
}

#[cfg(unix)]
pub(crate) use crate::unix::owner::{is_root, is_shared, make_private, symlink};

#[cfg(not(unix))]
pub(crate) use self::elsewhere::*;

#[cfg(not(unix))]
mod elsewhere {
    use super::*;

    pub fn is_root() -> bool {
        false
    }

    pub fn is_shared(_: &fs::Metadata) -> bool {
        true
    }

    pub fn make_private(folder: &Utf8Path) -> io::Result<()> {
        fs::create_dir_all(folder)
    }

    pub fn symlink(_: &Utf8Path, _: &Utf8Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
