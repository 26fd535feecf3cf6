//! Which files a report may replace.

use baba_harness::wrap::DIAGNOSTIC_TITLE;
use camino::Utf8Path;

use super::baseline::read_text;
use crate::failure::Failure;

/// Refuses a file that holds anything but a report, since no undo would bring it back.
pub fn vet(file: &Utf8Path) -> Result<(), Failure> {
    if !file.is_file() || file.is_symlink() || read_text(file).is_ok_and(|text| is_report(&text)) {
        return Ok(());
    }
    Err(Failure::input(format!("{file} is not a report, so it was left alone"))
        .hint("give --output another file, or remove that one first"))
}

/// Nothing, our Markdown, annotations, or any tool's SARIF.
fn is_report(text: &str) -> bool {
    #[derive(serde::Deserialize)]
    struct Sarif {
        #[serde(rename = "runs")]
        _runs: serde::de::IgnoredAny,
    }
    text.starts_with(DIAGNOSTIC_TITLE)
        || text.lines().all(|line| line.trim().is_empty() || line.starts_with("::"))
        || serde_json::from_str::<Sarif>(text).is_ok()
}
