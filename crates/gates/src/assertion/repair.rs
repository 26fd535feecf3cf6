//! An unclosed bracket or quote makes the parser lose all that follows it. Without the definition
//! that holds it, the rest can be read.

use std::time::Instant;

use baba_syntax::{Language, Source, is_word_byte, parse};

/// A file's text with its broken definitions blanked, at the same offsets.
pub(super) struct Repaired {
    pub text: String,
    /// The names of those definitions.
    pub names: Vec<String>,
}

fn openers(language: Language) -> &'static [&'static str] {
    match language {
        Language::Python => &["def ", "async def "],
        Language::Go => &["func "],
        Language::Rust => &["fn ", "async fn ", "pub fn ", "pub async fn "],
        _ => &["it(", "it.", "test(", "function ", "async function "],
    }
}

/// Definitions are told apart by indentation. `None` if that does not leave a sound file.
pub(super) fn repair(source: &Source<'_>) -> Option<Repaired> {
    let (started, limits) = (Instant::now(), source.limits());
    let is_sound = |text: &str| {
        let tree =
            (started.elapsed() < limits.time).then(|| parse(source.language, text, limits))?;
        Some(!tree.ok()?.root_node().has_error())
    };
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut repaired = Repaired { text: String::new(), names: Vec::new() };
    let (mut lines, mut piece) = (source.text.split_inclusive('\n').peekable(), String::new());
    while let Some(line) = lines.next() {
        piece.push_str(line);
        let head = line.trim_start();
        if head.starts_with('@') || head.starts_with("#[") {
            continue;
        }
        if let Some(rest) =
            openers(source.language).iter().find_map(|opener| head.strip_prefix(opener))
        {
            let belongs = |next: &&str| {
                next.trim().is_empty()
                    || indent(next) > indent(line)
                    || indent(next) == indent(line)
                        && next.trim_start().starts_with([')', ']', '}', '{'])
            };
            piece.extend(std::iter::from_fn(|| lines.next_if(belongs)));
            if !is_sound(&piece)? {
                let length = rest.bytes().take_while(|byte| is_word_byte(*byte)).count();
                repaired.names.push(rest[..length].to_owned());
                piece = piece.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
            }
        }
        repaired.text.push_str(&std::mem::take(&mut piece));
    }
    (!repaired.names.is_empty() && is_sound(&repaired.text)?).then_some(repaired)
}
