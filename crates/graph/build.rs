//! Fingerprints the code that fills the index, so that an index from other code is rebuilt.

use std::path::Path;
use std::{fs, io};

use xxhash_rust::xxh3::Xxh3;

fn feed(path: &Path, hash: &mut Xxh3) -> io::Result<()> {
    if path.is_file() {
        // A checkout with other line ends is the same code.
        hash.update(fs::read_to_string(path)?.replace('\r', "").as_bytes());
        return Ok(());
    }
    let mut inside =
        fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    inside.sort();
    inside.iter().try_for_each(|path| feed(path, hash))
}

fn main() -> io::Result<()> {
    let mut hash = Xxh3::new();
    hash.update(env!("CARGO_PKG_VERSION").as_bytes());
    for path in ["queries", "src/extract", "src/facts.rs", "src/index/pack.rs", "src/languages.rs"]
    {
        println!("cargo::rerun-if-changed={path}");
        feed(Path::new(path), &mut hash)?;
    }
    println!("cargo::rustc-env=EXTRACTOR={:016x}", hash.digest());
    Ok(())
}
