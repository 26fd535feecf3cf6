//! Cuts a file into definitions that can be parsed on their own.

use std::ops::Range;

use crate::Language;
use crate::lex::is_word_byte;

/// Classes nested deeper than this stay whole.
const MAX_CLASS_DEPTH: usize = 8;

/// A function, or all that a file or class holds outside its functions.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Unit {
    /// The headers of the Python classes around it, outermost first.
    pub headers: Vec<Range<usize>>,
    /// Whole lines, in order. Every line of the file is in one unit's body.
    pub body: Vec<Range<usize>>,
}

/// `code` is [`crate::Lexed::code`]. The first unit is the file's own. `None` if brackets do not match.
pub fn units(language: Language, code: &[u8]) -> Option<Vec<Unit>> {
    let lines = statement_lines(code)?;
    let mut units = vec![Unit::default()];
    if language == Language::Python {
        split_python(code, &lines, 0..code.len(), 0, &mut units);
    } else {
        split_braced(language, code, &lines, &mut units);
    }
    for unit in &mut units {
        unit.body.retain(|range| !range.is_empty());
    }
    Some(units)
}

pub(crate) fn is_balanced(code: &[u8]) -> bool {
    statement_lines(code).is_some()
}

/// A line that starts outside all brackets.
#[derive(Clone, Copy)]
struct Line {
    start: usize,
    indent: usize,
}

impl Line {
    fn starts_with(self, code: &[u8], phrases: &[&str]) -> bool {
        let text = &code[self.start + self.indent..];
        phrases.iter().any(|phrase| {
            let ends_word = |rest: &[u8]| {
                !phrase.ends_with(char::is_alphabetic)
                    || rest.first().is_none_or(|byte| !is_word_byte(*byte))
            };
            text.strip_prefix(phrase.as_bytes()).is_some_and(ends_word)
        })
    }
}

fn statement_lines(code: &[u8]) -> Option<Vec<Line>> {
    let (mut lines, mut depth, mut start, mut is_continued) = (Vec::new(), 0isize, 0, false);
    for end in memchr::memchr_iter(b'\n', code).chain([code.len()]) {
        let line = &code[start..end];
        let indent = line.len() - line.trim_ascii_start().len();
        if depth == 0 && !is_continued && indent < line.len() {
            lines.push(Line { start, indent });
        }
        let step = |byte: &u8| {
            isize::from(matches!(byte, b'(' | b'[' | b'{'))
                - isize::from(matches!(byte, b')' | b']' | b'}'))
        };
        depth += line[indent..].iter().map(step).sum::<isize>();
        if depth < 0 {
            return None;
        }
        (start, is_continued) = (end + 1, line.ends_with(b"\\"));
    }
    (depth == 0).then_some(lines)
}

/// Gives `block`, whose statements are `lines`, to the unit `owner`, less its functions and classes.
fn split_python(
    code: &[u8],
    lines: &[Line],
    block: Range<usize>,
    owner: usize,
    units: &mut Vec<Unit>,
) {
    let indent = lines.first().map_or(0, |line| line.indent);
    let (mut index, mut unclaimed) = (0, block.start);
    while index < lines.len() {
        let first = index;
        while index + 1 < lines.len() && lines[index].starts_with(code, &["@"]) {
            index += 1;
        }
        let head = index;
        index += 1 + lines[index + 1..].iter().take_while(|line| line.indent > indent).count();
        let (start, end) =
            (lines[first].start, lines.get(index).map_or(block.end, |line| line.start));
        let is_class = lines[head].starts_with(code, &["class"]);
        if !is_class && !lines[head].starts_with(code, &["def", "async def"]) {
            continue;
        }
        units[owner].body.push(unclaimed..start);
        unclaimed = end;
        let mut unit = Unit { headers: units[owner].headers.clone(), body: Vec::new() };
        let members = &lines[head + 1..index];
        if is_class && !members.is_empty() && unit.headers.len() < MAX_CLASS_DEPTH {
            // The header is in the class's body, and a header of all that follows.
            unit.headers.push(start..members[0].start);
            unit.body.push(start..members[0].start);
            units.push(unit);
            split_python(code, members, members[0].start..end, units.len() - 1, units);
        } else {
            unit.body.push(start..end);
            units.push(unit);
        }
    }
    units[owner].body.push(unclaimed..block.end);
}

fn split_braced(language: Language, code: &[u8], lines: &[Line], units: &mut Vec<Unit>) {
    let definitions: &[&str] = match language {
        Language::Go => &["func"],
        Language::Rust => {
            &["fn", "async fn", "pub fn", "pub async fn", "pub(crate) fn", "impl", "mod", "pub mod"]
        }
        _ => &[
            "function",
            "async function",
            "class",
            "export function",
            "export async function",
            "export class",
        ],
    };
    let ends_with = |end: usize, last: &[u8]| {
        code[..end].trim_ascii_end().last().is_none_or(|byte| last.contains(byte))
    };
    let (mut index, mut unclaimed) = (0, 0);
    while index < lines.len() {
        let start = lines[index].start;
        while index + 1 < lines.len()
            && lines[index].starts_with(code, &["#[", "@"])
            && !lines[index].starts_with(code, definitions)
        {
            index += 1;
        }
        // After `=` or `,`, a function is part of an expression.
        let stands_alone = language == Language::Go && !ends_with(start, b"=,")
            || start == 0
            || ends_with(start, b";})]\"");
        let is_definition = stands_alone && lines[index].starts_with(code, definitions);
        index += 1;
        if is_definition {
            let is_over = |line: &Line| language == Language::Go || ends_with(line.start, b"};");
            index += lines[index..].iter().take_while(|line| !is_over(line)).count();
            let end = lines.get(index).map_or(code.len(), |line| line.start);
            units[0].body.push(unclaimed..start);
            units.push(Unit { headers: Vec::new(), body: Vec::from_iter(Some(start..end)) });
            unclaimed = end;
        }
    }
    units[0].body.push(unclaimed..code.len());
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bodies(language: Language, text: &str) -> Vec<String> {
        let units = units(language, &crate::lex(language, text).unwrap().code).unwrap();
        units
            .iter()
            .map(|unit| unit.body.iter().map(|range| &text[range.clone()]).collect())
            .collect()
    }

    #[test]
    fn python_is_cut_at_functions_and_methods() {
        let text = "a = '''\ndef x\n'''\n@d\nclass C:\n    b = 1\n    @e\n    def f(\n):\n        pass\n    c = 2\nz = 3\n";
        let expected = [
            "a = '''\ndef x\n'''\nz = 3\n",
            "@d\nclass C:\n    b = 1\n    c = 2\n",
            "    @e\n    def f(\n):\n        pass\n",
        ];
        assert_eq!(bodies(Language::Python, text), expected);
    }

    #[test]
    fn braced_languages_are_cut_at_top_level_definitions() {
        let text = "use a;\n#[test]\nfn f<T>()\nwhere\n    T: X,\n{\n}\nconst B: u8 = 1;\n";
        assert_eq!(
            bodies(Language::Rust, text),
            ["use a;\nconst B: u8 = 1;\n", "#[test]\nfn f<T>()\nwhere\n    T: X,\n{\n}\n"]
        );
        let text = "const a =\nfunction () {};\nfunction b() {}\n";
        assert_eq!(
            bodies(Language::JavaScript, text),
            ["const a =\nfunction () {};\n", "function b() {}\n"]
        );
    }
}
