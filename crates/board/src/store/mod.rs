//! The files in `.project/`: reading them as they are, and replacing them in one step.

mod document;
pub(crate) mod journal;
mod lock;
mod table;

use std::fs;
use std::io::{self, Write};

use baba_repo::text::Text;
use camino::{Utf8Path, Utf8PathBuf};

pub(crate) use self::document::{Document, damaged};
pub(crate) use self::lock::Locks;
pub(crate) use self::table::read_record;
pub use self::table::{Record, Table};
use crate::{BoardError, DIR, Result};

/// Ours alone, and ignored by git: the lock, the journal and files that are being written.
const PRIVATE_DIR: &str = "runtime/baba";
const MAX_FILE_BYTES: u64 = 256 << 20;

#[derive(Debug, Clone)]
pub(crate) struct Folder {
    dir: Utf8PathBuf,
}

/// How messages name one of the board's files.
pub(crate) fn shown(name: &str) -> String {
    format!("{DIR}/{name}")
}

impl Folder {
    pub fn of(root: &Utf8Path) -> Self {
        Self { dir: root.join(DIR) }
    }

    /// A cloned repository could point a link at any file of the user's.
    pub fn path(&self, name: &str) -> Result<Utf8PathBuf> {
        if self.dir.is_file() {
            let message = format!("{DIR} is a file, as Eclipse keeps one, so no board can be here");
            return Err(BoardError::input(
                "no-place",
                message,
                "keep the board in a sub-folder: `baba -C FOLDER board add TEXT`",
            ));
        }
        let path = self.dir.join(name);
        let mut ours = path.ancestors().take_while(|above| above.starts_with(&self.dir));
        match ours.find(|above| above.is_symlink()) {
            Some(link) => {
                let cause =
                    format!("{} is a link, which is not followed", link.file_name().unwrap_or(DIR));
                Err(BoardError::io(&shown(name))(io::Error::other(cause)))
            }
            None => Ok(path),
        }
    }

    /// `None` if there is no such file.
    pub fn read(&self, name: &str) -> Result<Option<Text>> {
        read_text(&self.path(name)?).map_err(BoardError::io(&shown(name)))
    }

    /// Creates the board's folder too.
    pub fn private(&self, name: &str) -> Result<Utf8PathBuf> {
        let ignore = self.path(&format!("{PRIVATE_DIR}/.gitignore"))?;
        if !ignore.metadata().is_ok_and(|file| file.len() > 0) {
            fs::create_dir_all(self.path(PRIVATE_DIR)?)
                .and_then(|()| fs::write(ignore, "*\n"))
                .map_err(BoardError::io(&shown(PRIVATE_DIR)))?;
        }
        self.path(&format!("{PRIVATE_DIR}/{name}"))
    }

    /// Only under the locks, since all writes share one draft.
    pub fn replace(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.replace_file(&self.path(name)?, bytes).map_err(BoardError::io(&shown(name)))
    }

    /// Once this returns, the new content outlives a crash; until then the old is whole.
    pub fn replace_file(&self, file: &Utf8Path, bytes: &[u8]) -> io::Result<()> {
        let draft = self.private("draft").map_err(io::Error::other)?;
        let _ = fs::remove_file(&draft);
        let mut output = fs::File::create_new(&draft)?;
        output.write_all(bytes)?;
        if let Ok(old) = file.metadata() {
            output.set_permissions(old.permissions())?;
        }
        output.sync_all()?;
        let folder = file.parent().unwrap_or(&self.dir);
        fs::create_dir_all(folder)?;
        fs::rename(draft, file)?;
        // Not every system can sync a folder.
        let _ = fs::File::open(folder).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

pub(crate) fn read_text(file: &Utf8Path) -> io::Result<Option<Text>> {
    let metadata = match file.symlink_metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        found => found?,
    };
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20)));
    }
    Text::decode(fs::read(file)?).map(Some).ok_or_else(|| io::Error::other("it is not text"))
}
