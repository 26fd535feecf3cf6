//! Reports that a command writes to a file.

use std::fs;
use std::io::{self, Write};

use camino::Utf8Path;

use crate::failure::Failure;

/// Replaces `file` in one step.
pub fn write(file: &Utf8Path, content: &(impl AsRef<[u8]> + ?Sized)) -> Result<(), Failure> {
    replace(file, content.as_ref()).map_err(|error| {
        Failure::input(format!("cannot write {file}: {error}"))
            .hint("name a regular file in a folder that exists and that you may write to")
    })
}

fn replace(file: &Utf8Path, bytes: &[u8]) -> io::Result<()> {
    let existing = file.symlink_metadata().ok();
    // A cloned repository could point a link at any file of the user's.
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other("it is a link, a folder or a device"));
    }
    let folder = file.parent().filter(|folder| *folder != "").unwrap_or(".".into());
    // Created as any new file is, so that the umask decides who may read it.
    let mut draft = tempfile::Builder::new()
        .make_in(folder, |path| fs::File::create_new(path))
        .map_err(|error| io::Error::from(error.kind()))?;
    draft.write_all(bytes)?;
    if let Some(metadata) = existing {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    draft.persist(file)?;
    Ok(())
}
