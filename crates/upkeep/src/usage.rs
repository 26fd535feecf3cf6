//! How much room files take, and whether anything still uses them.

use std::fs::{self, File, TryLockError};
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};

pub(crate) const HOUR: Duration = Duration::from_secs(60 * 60);
pub(crate) const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub(crate) struct Footprint {
    pub bytes: u64,
    /// Since anything in it last changed.
    pub idle: Duration,
}

/// Of a file or a whole folder. No link is followed.
pub(crate) fn footprint(path: &Utf8Path) -> Footprint {
    let (mut bytes, mut newest) = (0, SystemTime::UNIX_EPOCH);
    let mut pending = vec![path.as_std_path().to_owned()];
    while let Some(path) = pending.pop() {
        let Ok(found) = path.symlink_metadata() else { continue };
        newest = newest.max(found.modified().unwrap_or_else(|_| SystemTime::now()));
        match found.is_dir() {
            true => {
                pending.extend(path.read_dir().into_iter().flatten().flatten().map(|e| e.path()))
            }
            false => bytes += found.len(),
        }
    }
    Footprint { bytes, idle: newest.elapsed().unwrap_or_default() }
}

/// What a folder holds, by name, without links.
pub(crate) fn entries(dir: &Utf8Path) -> Vec<Utf8PathBuf> {
    let all = dir.read_dir_utf8().into_iter().flatten().flatten();
    let mut paths: Vec<_> =
        all.map(|entry| entry.into_path()).filter(|p| !p.is_symlink()).collect();
    paths.sort();
    paths
}

/// A lock on a file or folder that its user would hold. It lasts as long as this value.
pub(crate) struct Claim {
    _lock: Option<File>,
}

impl Claim {
    /// `None` if another process holds it.
    pub fn on(path: &Utf8Path) -> Option<Self> {
        let lock = (path.is_file() || path.is_dir()).then(|| File::open(path).ok()).flatten();
        match lock.as_ref().map(File::try_lock) {
            Some(Err(TryLockError::WouldBlock)) => None,
            _ => Some(Self { _lock: lock }),
        }
    }
}

/// Whether a process holds a lock on `file` for itself alone.
pub(crate) fn is_locked(file: &Utf8Path) -> bool {
    file.is_file()
        && File::open(file)
            .is_ok_and(|it| matches!(it.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Whether a process has its working directory in `dir`. Only Linux says.
pub(crate) fn is_occupied(dir: &Utf8Path) -> bool {
    let Ok(dir) = dir.canonicalize() else { return false };
    let mut processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    processes.any(|it| it.path().join("cwd").read_link().is_ok_and(|cwd| cwd.starts_with(&dir)))
}

/// For a person, in units of 1,024.
pub fn size(bytes: u64) -> String {
    match bytes.checked_ilog2().unwrap_or(0) / 10 {
        0 => format!("{bytes} B"),
        1 => format!("{} KB", bytes >> 10),
        2 => format!("{} MB", bytes >> 20),
        _ => format!("{:.1} GB", (bytes >> 20) as f64 / 1024.0),
    }
}
