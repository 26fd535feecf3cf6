//! Finds the statements that erase data. Strings and comments are skipped, not matched.

use crate::args::listed;

/// What holds data. An index, a view or a function can be made again.
const CONTAINERS: &str =
    "DATABASE SCHEMA TABLE KEYSPACE TABLESPACE OWNED MEASUREMENT COLUMN PARTITION";

/// The kind of the first such statement, such as `DROP TABLE`.
pub(super) fn destructive_statement(text: &str, backslash_escapes: bool) -> Option<String> {
    let code = code(text, backslash_escapes).to_ascii_uppercase();
    let mut temporary = std::collections::BTreeSet::new();
    code.split(';').find_map(|statement| {
        let words: Vec<_> = statement
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .filter(|word| !word.is_empty())
            .collect();
        let start = words.iter().take_while(|word| listed("BEGIN DO GO", word)).count();
        let has_no_filter = match words.iter().position(|word| *word == "WHERE") {
            Some(at) => matches!(words[at + 1..], ["TRUE" | "1"] | ["1", "1"]),
            None => !words.contains(&"LIMIT"),
        };
        match words[start..] {
            // `X` stands for any quoted name.
            ["CREATE", "TEMP" | "TEMPORARY", "TABLE", name, ..] if name != "X" => {
                temporary.insert(name);
                None
            }
            ["DROP" | "TRUNCATE", "TABLE", name]
            | ["DROP", "TABLE", "IF", "EXISTS", name]
            | ["TRUNCATE", name]
            | ["DELETE", "FROM", name]
                if temporary.contains(name) =>
            {
                None
            }
            ["DROP", kind, ..] if listed(CONTAINERS, kind) => Some(format!("DROP {kind}")),
            ["TRUNCATE", _, ..] => Some("TRUNCATE".into()),
            ["DELETE", "FROM", ..] if has_no_filter => Some("DELETE FROM".into()),
            ["ALTER", "TABLE", ..] => words
                .windows(2)
                .find(|pair| pair[0] == "DROP" && listed(CONTAINERS, pair[1]))
                .map(|pair| pair.join(" ")),
            _ => None,
        }
    })
}

/// `text` with each string as one word, and with no comments or client commands such as `\c`.
fn code(text: &str, backslash_escapes: bool) -> String {
    let (mut code, mut rest) = (String::new(), text);
    let after = |rest: &'_ str, end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
    while let Some(c) = rest.chars().next() {
        let (length, replacement) = match c {
            '\'' | '"' | '`' => (string_length(rest, c, backslash_escapes), " x "),
            '-' if rest.starts_with("--") => (after(rest, "\n"), " "),
            '/' if rest.starts_with("/*") => (after(rest, "*/"), " "),
            '\\' => (after(rest, "\n"), ";"),
            c => (c.len_utf8(), &rest[..c.len_utf8()]),
        };
        code.push_str(replacement);
        rest = &rest[length..];
    }
    code
}

/// JavaScript with its strings and blanks taken out.
pub(super) fn without_strings(text: &str) -> String {
    let (mut code, mut rest) = (String::new(), text);
    while let Some(c) = rest.chars().next() {
        let is_quote = matches!(c, '\'' | '"' | '`');
        code.extend((!c.is_whitespace()).then_some(c));
        rest = &rest[if is_quote { string_length(rest, c, true) } else { c.len_utf8() }..];
    }
    code
}

/// The length of the string that `text` starts with, quotes included.
pub(super) fn string_length(text: &str, quote: char, backslash_escapes: bool) -> usize {
    let mut chars = text.char_indices().skip(1);
    while let Some((at, c)) = chars.next() {
        if c == quote {
            return at + 1;
        } else if c == '\\' && backslash_escapes {
            chars.next();
        }
    }
    text.len()
}
