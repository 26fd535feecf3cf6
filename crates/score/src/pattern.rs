//! Matching by hand: compiling regular expressions would cost more than all the checks together.

use baba_repo::path;

/// Whether `path` ends with `pattern`, in whole segments. `*` stands for one or more characters
/// of a segment, and `/**/` before the last segment for any folders.
pub fn ends_path(pattern: &str, path: &str) -> bool {
    let mut rest = path;

    for part in pattern.rsplit('/') {
        if part == "**" {
            let folder = pattern.split_once("/**").map_or("", |(folder, _)| folder);
            return path::ancestors(rest).any(|dir| ends_path(folder, dir));
        }
        if !matches_name(part, path::name(rest)) {
            return false;
        }
        rest = path::parent(rest);
    }
    true
}

fn matches_name(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        Some((head, tail)) => {
            name.len() >= pattern.len() && name.starts_with(head) && name.ends_with(tail)
        }
        None => pattern == name,
    }
}

/// White space as JavaScript has it, which includes a byte order mark.
pub fn is_space(c: char) -> bool {
    c == '\u{feff}' || c.is_whitespace() && c != '\u{85}'
}

pub fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

pub fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Whether `text` could name a shell variable.
pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(is_word)
}

/// Drops a quote from each end, whether or not they pair up.
pub fn unquote(text: &str) -> &str {
    let text = text.strip_prefix(['"', '\'']).unwrap_or(text);
    text.strip_suffix(['"', '\'']).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_whole_segments_at_any_depth() {
        assert!(ends_path(".cursor/rules/*.mdc", "web/.cursor/rules/a.mdc"));
        assert!(!ends_path(".cursor/rules/*.mdc", "my.cursor/rules/a.mdc"));
        assert!(!ends_path(".cursor/rules/*.mdc", ".cursor/rules/.mdc"));
        assert!(!ends_path(".cursor/rules/*.mdc", ".cursor/rules/ui/a.mdc"));
        assert!(ends_path(".claude/rules/**/*.md", ".claude/rules/a.md"));
        assert!(ends_path(".claude/rules/**/*.md", "web/.claude/rules/ui/forms/a.md"));
        assert!(!ends_path(".claude/rules/**/*.md", "rules/a.md"));
    }
}
