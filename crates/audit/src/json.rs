//! JSON as people keep it in settings and manifests.

use serde_json::Value;

/// The lenient parser recurses, so it sees no file that could nest deeply.
const MAX_BRACKETS: usize = 500;

/// `None` if it does not parse, even with comments and trailing commas allowed.
pub fn parse(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok().or_else(|| {
        (text.matches(['[', '{']).count() <= MAX_BRACKETS).then_some(())?;
        jsonc_parser::parse_to_serde_value(text, &Default::default()).ok()
    })
}
