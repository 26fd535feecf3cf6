//! Keeps credentials out of reports and generated files.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// Each pattern's first group, if it has one, is context that stays readable.
const FORMATS: &[&str] = &[
    r"\b()(?:sk-|sk_live_|sk_test_|gh[pousr]_|github_pat_|glpat-|npm_|xox[baprs]-|AIza)[\w-]{16,}",
    r"\b()(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    r"(://[\w.%+-]+:)[\w.%+~!*=-]+\b@",
    r"(?i)((?:token|secret|password|passwd|api[_-]?key)\w*=)[\w+/.-]{8,}",
];

static SECRET: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    FORMATS.iter().filter_map(|format| Regex::new(&format!("(?-u){format}")).ok()).collect()
});

pub fn mask(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for format in SECRET.iter() {
        if let Cow::Owned(masked) = format.replace_all(&text, "${1}****") {
            text = Cow::Owned(masked);
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_is_masked() {
        let body = "A1".repeat(8);
        for text in [
            format!("use ghp_{body} here"),
            format!("AKIA{body}"),
            format!("postgres://app:{body}@db/x"),
            format!("API_KEY={body} make test"),
        ] {
            assert!(!mask(&text).contains(&body), "{text}");
        }
        assert_eq!(mask("TOKEN=$TOKEN make test"), "TOKEN=$TOKEN make test");
    }
}
