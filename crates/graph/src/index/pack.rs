//! The index as one file: a header, a table of the files, and each file's encoded facts.
//!
//! Only the table is read on opening. Each part has a checksum, which is tested when it is read.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::stamp::Stamp;
use crate::facts::Facts;

/// The name of the format, which its version and the fingerprint of the writing code follow.
pub(super) const FORMAT: &str = "babagraph ";
pub(super) const SIGNATURE: &str = concat!("babagraph 1 ", env!("EXTRACTOR"));

#[derive(Debug, Clone, Copy)]
pub(crate) enum Part {
    Symbols,
    Body,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub path: String,
    /// `None` if the content has to be compared.
    pub stamp: Option<Stamp>,
    pub content: u64,
    /// Why it has no facts.
    pub skipped: Option<String>,
    pub symbols: u32,
    pub calls: u32,
    /// Sorted [`key`]s of names, which say which files are worth decoding.
    pub defines: Vec<u32>,
    pub uses: Vec<u32>,
    lengths: [u32; 2],
    checksums: [u64; 2],
}

pub(crate) fn key(name: &str) -> u32 {
    // Four bytes in the table, at seven bits each.
    xxh3_64(name.as_bytes()) as u32 >> 4
}

/// One file's entry, and where its two parts are.
#[derive(Clone)]
pub(crate) struct Packed {
    pub entry: Entry,
    place: Place,
}

#[derive(Clone)]
enum Place {
    Memory(Arc<[Vec<u8>; 2]>),
    /// It stays open, so that another process may replace the index meanwhile.
    Disk(Arc<Mutex<File>>, u64),
}

impl Packed {
    pub fn new(path: &str, content: u64, facts: &Facts, skipped: Option<String>) -> Self {
        let keys = |names: &mut dyn Iterator<Item = &str>| {
            let mut keys: Vec<_> = names.map(key).collect();
            keys.sort_unstable();
            keys.dedup();
            keys.shrink_to_fit();
            keys
        };
        let parts = [postcard::to_stdvec(&facts.symbols), postcard::to_stdvec(&facts.body)];
        let parts = parts.map(|part| part.unwrap_or_default().into_boxed_slice().into_vec());
        let entry = Entry {
            path: path.to_owned(),
            stamp: None,
            content,
            skipped,
            symbols: facts.symbols.len() as u32,
            calls: facts.body.sites.len() as u32,
            defines: keys(&mut facts.defined_names()),
            uses: keys(&mut facts.used_names()),
            lengths: parts.each_ref().map(|part| part.len() as u32),
            checksums: parts.each_ref().map(|part| xxh3_64(part)),
        };
        Self { entry, place: Place::Memory(Arc::new(parts)) }
    }

    /// `None` if it is damaged.
    pub fn bytes(&self, part: Part) -> Option<Vec<u8>> {
        let (index, lengths) = (part as usize, self.entry.lengths);
        let bytes = match &self.place {
            Place::Memory(parts) => parts[index].clone(),
            Place::Disk(file, start) => {
                let mut bytes = vec![0; lengths[index] as usize];
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(start + index as u64 * u64::from(lengths[0]))).ok()?;
                file.read_exact(&mut bytes).ok()?;
                bytes
            }
        };
        (xxh3_64(&bytes) == self.entry.checksums[index]).then_some(bytes)
    }

    pub fn is_whole(&self) -> bool {
        self.bytes(Part::Symbols).is_some() && self.bytes(Part::Body).is_some()
    }

    fn length(&self) -> u64 {
        self.entry.lengths.iter().copied().map(u64::from).sum()
    }
}

/// In path order. `None` for a file that is cut short, damaged, or from other code.
pub(super) fn read(mut file: File) -> Option<Vec<Packed>> {
    let size = file.metadata().ok()?.len();
    let mut header = [0; SIGNATURE.len() + 16];
    file.read_exact(&mut header).ok()?;
    let ([length, checksum], []) = header.strip_prefix(SIGNATURE.as_bytes())?.as_chunks() else {
        return None;
    };
    let length = Some(u64::from_le_bytes(*length)).filter(|length| *length < size)?;
    let mut table = vec![0; length as usize];
    file.read_exact(&mut table).ok()?;
    (xxh3_64(&table) == u64::from_le_bytes(*checksum)).then_some(())?;

    let (file, mut end) = (Arc::new(Mutex::new(file)), header.len() as u64 + length);
    let place = |entry| {
        let packed = Packed { entry, place: Place::Disk(Arc::clone(&file), end) };
        end += packed.length();
        packed
    };
    let files: Vec<_> =
        postcard::from_bytes::<Vec<Entry>>(&table).ok()?.into_iter().map(place).collect();
    (end == size && files.is_sorted_by(|a, b| a.entry.path < b.entry.path)).then_some(files)
}

pub(super) fn write(files: &[Packed], out: &mut impl Write) -> io::Result<()> {
    let entries: Vec<_> = files.iter().map(|packed| &packed.entry).collect();
    let table = postcard::to_stdvec(&entries).map_err(io::Error::other)?;
    out.write_all(SIGNATURE.as_bytes())?;
    out.write_all(&(table.len() as u64).to_le_bytes())?;
    out.write_all(&xxh3_64(&table).to_le_bytes())?;
    out.write_all(&table)?;

    // Files that were neighbours in the old index are copied in one go.
    let follows = |a: &Packed, b: &Packed| match (&a.place, &b.place) {
        (Place::Disk(_, first), Place::Disk(_, second)) => first + a.length() == *second,
        _ => false,
    };
    for run in files.chunk_by(follows) {
        match &run[0].place {
            Place::Memory(parts) => parts.iter().try_for_each(|part| out.write_all(part))?,
            Place::Disk(file, start) => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(*start))?;
                io::copy(&mut (&*file).take(run.iter().map(Packed::length).sum()), out)?;
            }
        }
    }
    out.flush()
}
