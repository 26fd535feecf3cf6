//! Strict JSON, with the reason in plain words when a file is refused.

use serde::de::DeserializeOwned;

/// The error completes a sentence that starts with the file's name.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|error| {
        let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or("");
        let rest = line.get(error.column().saturating_sub(1)..).unwrap_or("");
        if text.starts_with('\u{feff}') {
            "starts with a byte order mark, which strict JSON forbids".to_owned()
        } else if text.contains('\0') {
            "is saved as UTF-16 or binary, and only UTF-8 is read".to_owned()
        } else if error.is_data() {
            format!("is not as expected: {}", baba_repo::secret::mask(&error.to_string()))
        } else if rest.starts_with("//") || rest.starts_with("/*") {
            format!("has a comment on line {}, which strict JSON forbids", error.line())
        } else {
            format!("is not strict JSON: {error}")
        }
    })
}
