//! Front matter, read line by line as harness-score does. This is deliberately not YAML.

use std::collections::BTreeMap;

use crate::pattern::{is_space, is_word, trim, unquote};

#[derive(Default)]
pub struct FrontMatter(BTreeMap<String, String>);

impl FrontMatter {
    /// Empty if `text` does not open with a closed block.
    pub fn parse(text: &str) -> Self {
        let block = block(text).unwrap_or_default();
        let mut fields = BTreeMap::new();
        for (index, line) in block.iter().enumerate() {
            let Some((key, value)) = field(line) else { continue };
            let value = match value {
                "|" | "|+" | "|-" => trim(&indented(&block[index + 1..]).join("\n")).to_owned(),
                ">" | ">+" | ">-" => fold(&indented(&block[index + 1..])),
                _ => unquote(value).to_owned(),
            };
            fields.insert(key.to_owned(), value);
        }
        Self(fields)
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    /// `""` if the key is absent.
    pub fn value(&self, key: &str) -> &str {
        self.0.get(key).map_or("", String::as_str)
    }
}

fn block(text: &str) -> Option<Vec<&str>> {
    let mut lines = text.strip_prefix('\u{feff}').unwrap_or(text).lines();
    lines.next().filter(|line| *line == "---")?;
    let mut block = vec![lines.next()?];
    loop {
        match lines.next()? {
            "---" => return Some(block),
            line => block.push(line),
        }
    }
}

fn field(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let key = key.trim_end_matches(is_space);
    let is_key = key.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && key.chars().all(|c| is_word(c) || c == '-');
    is_key.then(|| (key, trim(value)))
}

/// The leading lines that are indented or blank, less the first one's indent.
fn indented(lines: &[&str]) -> Vec<String> {
    let mut indent = None;
    let inside = lines.iter().take_while(|line| line.is_empty() || line.starts_with(is_space));
    inside
        .map(|line| {
            if trim(line).is_empty() {
                return String::new();
            }
            let indent = indent.get_or_insert(line.chars().take_while(|c| is_space(*c)).count());
            line.chars().skip(*indent).collect()
        })
        .collect()
}

fn fold(lines: &[String]) -> String {
    let paragraphs = lines.split(String::is_empty).filter(|lines| !lines.is_empty());
    let paragraphs: Vec<_> = paragraphs.map(|lines| trim(&lines.join(" ")).to_owned()).collect();
    paragraphs.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn block_values_are_folded_or_kept() {
        let text = "\u{feff}---\r\na: >-\r\n  one\r\n  two\r\n\r\n  three\r\nb: |\n  x\n   y\nc: 'q\"\n---";
        let fields = FrontMatter::parse(text);
        assert_eq!(["a", "b", "c"].map(|key| fields.value(key)), ["one two\nthree", "x\n y", "q"]);
    }

    #[test]
    fn a_list_is_a_key_without_a_value() {
        let fields = FrontMatter::parse("---\npaths:\n  - src/**\n---\n");
        assert!(fields.has("paths") && fields.value("paths").is_empty());
        assert!(!FrontMatter::parse("---\npaths: never closed\n").has("paths"));
    }
}
