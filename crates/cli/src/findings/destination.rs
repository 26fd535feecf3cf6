//! Writes findings to the file that `--output` names.

use baba_harness::wrap::DIAGNOSTIC_TITLE;
use camino::{Utf8Path, Utf8PathBuf};
use serde::de::IgnoredAny;

use super::baseline::read_text;
use crate::failure::Failure;
use crate::output;
use crate::ui::Ui;

/// What is no report is first copied aside, since a slip of the name could not be undone.
pub fn write(file: &Utf8Path, report: &str, ui: &Ui) -> Result<(), Failure> {
    let is_someones =
        file.is_file() && !file.is_symlink() && !read_text(file).is_ok_and(|text| is_report(&text));
    if is_someones {
        let names = (1..).map(|count| Utf8PathBuf::from(format!("{file}.~{count}~")));
        let copy = names.into_iter().find(|it| it.symlink_metadata().is_err()).unwrap_or_default();
        std::fs::copy(file, &copy).map_err(|error| {
            Failure::input(format!("cannot keep a copy of {file}, which is no report: {error}"))
                .hint("give --output another file")
        })?;
        ui.warn(&format!("{file} was no report; what it held is now in {copy}"));
    }
    output::write(file, report)
}

/// Nothing, annotations, any tool's SARIF, or what `wrap` or `agents audit` writes.
fn is_report(text: &str) -> bool {
    #[derive(serde::Deserialize)]
    struct Document {
        #[serde(rename = "runs", alias = "findings")]
        _results: IgnoredAny,
    }
    let is_audit = ["error[", "warning[", "No "].iter().any(|start| text.starts_with(start))
        && text.contains(" instruction file");
    is_audit
        || text.starts_with(DIAGNOSTIC_TITLE)
        || text.lines().all(|line| line.trim().is_empty() || line.starts_with("::"))
        || serde_json::from_str::<Document>(text).is_ok()
}
