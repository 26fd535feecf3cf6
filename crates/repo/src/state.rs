//! `.matryoshka/`: our private folder, which ignores itself.

use std::fs;
use std::io::{self, Write};

use camino::{Utf8Path, Utf8PathBuf};

use crate::plan::{PlanError, io_error};

pub const DIR: &str = ".matryoshka";

/// The folder, vetted, and locked against other runs for as long as this value lives.
pub struct StateDir {
    path: Utf8PathBuf,
    _lock: fs::File,
}

impl StateDir {
    pub fn exists(root: &Utf8Path) -> bool {
        root.join(DIR).symlink_metadata().is_ok()
    }

    /// State that came with a clone could make an undo write whatever its author chose.
    pub(crate) fn vet(root: &Utf8Path) -> Result<(), PlanError> {
        if !Self::exists(root) {
            Ok(())
        } else if holds_link(&root.join(DIR), 3) {
            Err(PlanError::StateIsLink)
        } else if crate::git::tracks(root, DIR) {
            Err(PlanError::StateIsTracked)
        } else {
            Ok(())
        }
    }

    /// Creates the folder if need be, and waits for the lock.
    pub fn open(root: &Utf8Path) -> Result<Self, PlanError> {
        Self::vet(root)?;
        let path = root.join(DIR);
        let prepare = || {
            fs::create_dir_all(&path)?;
            if !path.join(".gitignore").metadata().is_ok_and(|it| it.len() > 0) {
                fs::write(path.join(".gitignore"), "*\n")?;
            }
            let lock = fs::File::options().create(true).append(true).open(path.join("lock"))?;
            lock.lock()?;
            Ok(lock)
        };
        Ok(Self { _lock: prepare().map_err(io_error(DIR))?, path })
    }

    pub(crate) fn path(&self) -> &Utf8Path {
        &self.path
    }

    /// Replaces one of our files in a single step.
    pub fn write(&self, name: &str, content: &str) -> Result<(), PlanError> {
        let staged = self.path.join("staged");
        write_synced(&staged, content.as_bytes())
            .and_then(|()| fs::rename(&staged, self.path.join(name)))
            .map_err(io_error(&format!("{DIR}/{name}")))
    }

    pub fn remove(&self, name: &str) -> Result<(), PlanError> {
        match fs::remove_file(self.path.join(name)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(io_error(DIR)(error)),
            _ => Ok(()),
        }
    }
}

fn holds_link(path: &Utf8Path, depth: usize) -> bool {
    if path.is_symlink() {
        // A staged link, left by a killed run, is only ever renamed or removed.
        return !path.file_name().is_some_and(|name| name.starts_with("staged-"));
    }
    let mut children = path.read_dir_utf8().into_iter().flatten().flatten();
    depth > 0 && children.any(|child| holds_link(child.path(), depth - 1))
}

pub(crate) fn write_synced(path: &Utf8Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = fs::File::create(path)?;
    file.write_all(bytes)?;
    file.sync_all()
}
