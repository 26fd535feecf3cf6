//! The index as one compressed file, for another machine. It holds names and places, not source.

use std::io::{self, Read, Seek, Write};

use baba_repo::Snapshot;

use super::pack::{self, FORMAT, SIGNATURE};
use super::{Cache, Index, Options};
use crate::Graph;

const LEVEL: i32 = 9;
/// Tens of times the index of two million lines.
const MAX_BYTES: u64 = 4 << 30;

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error("it is not an exported graph")]
    Foreign,
    #[error("it is damaged or cut short")]
    Damaged,
    #[error("it is larger than 4 GiB when unpacked")]
    TooLarge,
    #[error("another release exported it")]
    Outdated,
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl<'s> Graph<'s> {
    /// The same sources give the same bytes.
    pub fn export(&self, out: impl Write) -> io::Result<()> {
        let mut files = self.index.files.clone();
        // Another checkout has other times, and is compared by content.
        files.iter_mut().for_each(|packed| packed.entry.stamp = None);
        let mut encoder = zstd::Encoder::new(out, LEVEL)?;
        encoder.include_checksum(true)?;
        pack::write(&files, &mut encoder)?;
        encoder.finish()?.flush()
    }

    /// Like [`Self::open`], with an export in place of the stored index: only the files that differ
    /// from it are parsed.
    pub fn import(
        snapshot: &'s Snapshot,
        export: impl Read,
        options: Options<'_>,
    ) -> Result<Self, ImportError> {
        let mut decoder = zstd::Decoder::new(export)?.take(MAX_BYTES);
        let mut signature = [0; SIGNATURE.len()];
        decoder.read_exact(&mut signature).map_err(|_| ImportError::Foreign)?;
        if signature != SIGNATURE.as_bytes() {
            let is_ours = signature.starts_with(FORMAT.as_bytes());
            return Err(if is_ours { ImportError::Outdated } else { ImportError::Foreign });
        }
        let mut unpacked = tempfile::tempfile()?;
        unpacked.write_all(&signature)?;
        let mut chunk = vec![0; 1 << 16];
        while let length @ 1.. = decoder.read(&mut chunk).map_err(|_| ImportError::Damaged)? {
            unpacked.write_all(&chunk[..length])?;
        }
        if decoder.limit() == 0 {
            return Err(ImportError::TooLarge);
        }
        unpacked.rewind()?;
        let mut files = pack::read(unpacked).ok_or(ImportError::Damaged)?;
        files.iter_mut().for_each(|packed| packed.entry.stamp = None);

        let cache = options.cache.map(|folder| Cache::new(folder, snapshot.root()));
        let options = Options { verify: true, rebuild: true, ..options };
        Ok(Self::of(snapshot, Index::update(snapshot, Some(files), cache, options)))
    }
}
