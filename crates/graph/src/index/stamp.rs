//! Tells that a file is unchanged without reading it.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    size: u64,
    modified: Duration,
    /// No program can set this one back.
    changed: Duration,
    inode: u64,
}

impl Stamp {
    /// `None` for a file that was written so lately that another write could get the same times.
    pub fn of(file: &Utf8Path, now: SystemTime) -> Option<Self> {
        let metadata = file.metadata().ok()?;
        let modified = metadata.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default();
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            let seconds = metadata.ctime().try_into().ok()?;
            (Duration::new(seconds, metadata.ctime_nsec().try_into().ok()?), metadata.ino())
        };
        #[cfg(not(unix))]
        let (changed, inode) = (modified, 0);

        // Some file systems keep only every other second.
        let tick = Duration::from_millis(if changed.subsec_nanos() == 0 { 2100 } else { 30 });
        let is_settled = changed + tick < now.duration_since(UNIX_EPOCH).ok()?;
        is_settled.then_some(Self { size: metadata.len(), modified, changed, inode })
    }
}
