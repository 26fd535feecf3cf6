//! The files that flags name.

use std::fs;
use std::io::{self, Read, Write};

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
        .and_then(|file| file.take(MAX_INPUT_BYTES).read_to_end(&mut bytes))
        .map_err(|error| {
            Failure::input(format!("{flag}: cannot read {file}: {error}"))
                .hint("name a file, relative to the working directory")
        })?;
    Ok(bytes)
}

/// Replaces `file` in one step.
pub fn write(file: &Utf8Path, text: &str) -> Result<(), Failure> {
    replace(file, text).map_err(|error| {
        Failure::input(format!("cannot write {file}: {error}"))
            .hint("name a regular file in a folder that exists and that you may write to")
    })
}

fn replace(file: &Utf8Path, text: &str) -> io::Result<()> {
    let existing = file.symlink_metadata().ok();
    // A cloned repository could point a link at any file of the user's.
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other("it is a link, a folder or a device"));
    }
    let folder = file.parent().filter(|folder| *folder != "").unwrap_or(".".into());
    // Created as any new file is, so that the umask decides who may read it.
    let mut draft = tempfile::Builder::new()
        .make_in(folder, |path| fs::File::create_new(path))
        .map_err(|error| io::Error::from(error.kind()))?;
    draft.write_all(text.as_bytes())?;
    if let Some(metadata) = existing {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    draft.persist(file)?;
    Ok(())
}
