//! The shape of the vocabulary table, shared with the build script that fills it.

pub const SLOTS: usize = 1 << 19;
pub const EMPTY: u32 = u32::MAX;

/// The slots in which a token may stand, in the order to try them.
pub fn probe(token: &[u8]) -> impl Iterator<Item = usize> {
    let first = (xxhash_rust::xxh3::xxh3_64(token) % SLOTS as u64) as usize;
    (first..first + SLOTS).map(|slot| slot % SLOTS)
}
