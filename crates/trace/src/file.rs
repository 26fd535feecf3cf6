//! The trace file: only ever appended to, a whole line at a time.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};

use camino::{Utf8Path, Utf8PathBuf};

pub(crate) struct TraceFile {
    path: Utf8PathBuf,
    file: File,
    /// Whether the last line was cut short, by a crash or a full disk.
    is_torn: bool,
    failure: Option<io::Error>,
}

impl TraceFile {
    pub fn open(path: &Utf8Path) -> io::Result<Self> {
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder)?;
        }
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.read(true).append(true).create(true).open(path)?;
        let is_torn = is_torn(&mut file)?;
        Ok(Self { path: path.to_owned(), file, is_torn, failure: None })
    }

    pub fn append(&mut self, line: &str) {
        let start = if self.is_torn { "\n" } else { "" };
        self.is_torn = false;
        if let Err(error) = self.file.write_all(format!("{start}{line}\n").as_bytes()) {
            self.is_torn = is_torn(&mut self.file).unwrap_or(true);
            self.failure.get_or_insert(error);
        }
    }

    pub fn warning(&self) -> Option<String> {
        self.failure.as_ref().map(|error| format!("spans are missing from {}: {error}", self.path))
    }
}

fn is_torn(file: &mut File) -> io::Result<bool> {
    if file.metadata()?.len() == 0 {
        return Ok(false);
    }
    let mut last = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last)?;
    Ok(last != *b"\n")
}
