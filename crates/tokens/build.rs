//! Lays the o200k vocabulary out as a hash table that the library can use straight from the binary.

use std::error::Error;
use std::path::PathBuf;

#[path = "src/layout.rs"]
mod layout;

/// Ranks from here on are special tokens, which text never produces.
const ORDINARY_TOKENS: u32 = 199_998;

fn main() -> Result<(), Box<dyn Error>> {
    let encoding = tiktoken_rs::o200k_base()?;
    let mut slots = vec![layout::EMPTY; layout::SLOTS];
    let (mut offsets, mut bytes) = (vec![0], Vec::new());
    for rank in 0..ORDINARY_TOKENS {
        let token = encoding.decode_bytes(&[rank])?;
        let free = layout::probe(&token).find(|slot| slots[*slot] == layout::EMPTY);
        slots[free.ok_or("the table is full")?] = rank;
        bytes.extend(token);
        offsets.push(u32::try_from(bytes.len())?);
    }

    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    let packed = |numbers: &[u32]| numbers.iter().flat_map(|n| n.to_le_bytes()).collect::<Vec<_>>();
    std::fs::write(out.join("slots"), packed(&slots))?;
    std::fs::write(out.join("offsets"), packed(&offsets))?;
    std::fs::write(out.join("bytes"), bytes)?;
    println!("cargo::rerun-if-changed=src/layout.rs");
    Ok(())
}
