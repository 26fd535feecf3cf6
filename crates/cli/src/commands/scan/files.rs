//! The files that flags name.

use std::fs;
use std::io::Read;

use baba_repo::text::Text;
use baba_score::{Baseline, Report};
use camino::Utf8Path;
use serde::Deserialize;
use serde_json::Value;

use crate::failure::Failure;

const MAX_INPUT_BYTES: u64 = 16 << 20;

/// An earlier report, which `--json --diff` repeats as it was.
pub struct SavedReport {
    pub original: Value,
    pub baseline: Baseline,
}

impl SavedReport {
    /// Refuses one that cannot be compared with `current`.
    pub fn load(file: &Utf8Path, current: &Report) -> Result<Self, Failure> {
        let refuse = |cause: &str| {
            Failure::input(format!("--diff: {file} {}", baba_repo::secret::mask(cause)))
                .hint("save a baseline with `baba scan --json > baseline.json`")
        };
        // PowerShell redirects to UTF-16.
        let text = Text::decode(read(file, "--diff")?).ok_or_else(|| refuse("is not text"))?;
        let original: Value = serde_json::from_str(&text.content)
            .map_err(|error| refuse(&format!("is not JSON: {error}")))?;
        let baseline = Baseline::deserialize(&original)
            .map_err(|error| refuse(&format!("is not a scan's report: {error}")))?;
        if !baseline.is_complete() {
            return Err(refuse("comes from an incomplete scan"));
        }
        if baseline.rubric() != current.maturity.rubric {
            return Err(
                refuse("was scored by another table").hint("give both scans the same --rules")
            );
        }
        if !current.verdicts.maturity.is_complete() {
            let reasons = super::view::reasons(&current.verdicts.maturity);
            return Err(Failure::input(format!("--diff: this scan is incomplete: {reasons}"))
                .hint(super::INCOMPLETE_HINT));
        }
        Ok(Self { original, baseline })
    }
}

pub fn read(file: &Utf8Path, flag: &str) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    fs::File::open(file)
        .and_then(|file| file.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| {
            Failure::input(format!("{flag}: cannot read {file}: {error}"))
                .hint("name a file, relative to the working directory")
        })?;
    if bytes.len() as u64 > MAX_INPUT_BYTES {
        let cause = format!("{flag}: {file} is larger than {} MiB", MAX_INPUT_BYTES >> 20);
        return Err(Failure::input(cause).hint("name a report that a scan saved"));
    }
    Ok(bytes)
}
