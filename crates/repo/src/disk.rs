//! How much room a disk has left.

use camino::Utf8Path;

/// With this much free or less, a long run may fill the disk.
pub const WARN_MB: u64 = 10_240;
/// With this much free or less, no long run should begin.
pub const BLOCK_MB: u64 = 5_120;

/// What this user may still write on the disk that holds `path`, which need not exist yet.
/// `None` if the system does not say.
pub fn free_megabytes(path: &Utf8Path) -> Option<u64> {
    let existing = path.ancestors().find(|dir| dir.exists()).unwrap_or(Utf8Path::new("."));
    crate::platform::free_bytes(existing).map(|bytes| bytes >> 20)
}
