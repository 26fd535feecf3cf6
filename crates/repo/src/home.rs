//! The user's own folders: what is kept there is out of any repository's reach.

use std::fs;
use std::io::{self, Write};

use camino::{Utf8Path, Utf8PathBuf};

use crate::settings::FormatError;
use crate::snapshot::{MAX_DOCUMENT_BYTES, ReadError, is_absent, read_limited};
use crate::text::Text;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Home {
    /// What `~` stands for.
    pub dir: Utf8PathBuf,
    /// Our folder for the user's settings and approvals.
    pub config: Utf8PathBuf,
    /// Our folder for logs and sessions.
    pub state: Utf8PathBuf,
    /// Our folder for what can be rebuilt.
    pub cache: Utf8PathBuf,
}

impl Home {
    /// By the XDG variables, on every system. `None` if the user has no home folder.
    pub fn from_env() -> Option<Self> {
        let dir = Utf8PathBuf::try_from(std::env::home_dir()?).ok().filter(|d| d.is_absolute())?;
        let ours = |variable, default| {
            let set = std::env::var(variable).ok().map(Utf8PathBuf::from);
            // A relative one would lead into whichever repository we run in.
            let base = set.filter(|path| path.is_absolute()).unwrap_or_else(|| dir.join(default));
            base.join("matryoshka")
        };
        Some(Self {
            config: ours("XDG_CONFIG_HOME", ".config"),
            state: ours("XDG_STATE_HOME", ".local/state"),
            cache: ours("XDG_CACHE_HOME", ".cache"),
            dir,
        })
    }

    /// A path from the user's settings, which may start with `~/`.
    pub fn expand(home: Option<&Self>, path: &str) -> Utf8PathBuf {
        home.zip(path.strip_prefix("~/")).map_or(path.into(), |(home, rest)| home.dir.join(rest))
    }

    pub fn settings_file(&self) -> Utf8PathBuf {
        self.config.join("config.toml")
    }
}

/// One of the user's own files, which may be a link. `None` if there is none.
pub fn read(file: &Utf8Path) -> Result<Option<Text>, FormatError> {
    match read_limited(file, MAX_DOCUMENT_BYTES) {
        Err(ReadError::Io(error)) if is_absent(&error) => Ok(None),
        bytes => bytes
            .and_then(|bytes| Text::decode(bytes).map(Some).ok_or(ReadError::Binary))
            .map_err(|error| FormatError::of(file.as_str(), error)),
    }
}

/// Creates a folder that only this user can enter, since logs and saved files may be private.
pub fn create_private(dir: &Utf8Path) -> io::Result<()> {
    if dir.is_dir() {
        return Ok(());
    }
    dir.parent().map_or(Ok(()), create_private)?;
    fs::create_dir_all(dir)?;
    crate::platform::set_mode(dir, 0o700)
}

/// Replaces a file in one step. A link stays a link, as dotfile managers expect.
pub fn replace(file: &Utf8Path, bytes: &[u8]) -> io::Result<()> {
    let real = file.canonicalize_utf8().unwrap_or_else(|_| file.to_owned());
    let dir = real.parent().unwrap_or(&real);
    create_private(dir)?;
    let mut staged = tempfile::NamedTempFile::new_in(dir)?;
    staged.write_all(bytes)?;
    if let Ok(old) = real.metadata() {
        staged.as_file().set_permissions(old.permissions())?;
    }
    staged.persist(real).map(drop).map_err(|error| error.error)
}

/// Keeps other runs out of a folder of ours for as long as the result lives.
pub fn lock(dir: &Utf8Path) -> io::Result<fs::File> {
    create_private(dir)?;
    let lock = fs::File::options().create(true).append(true).open(dir.join(".lock"))?;
    lock.lock()?;
    Ok(lock)
}
