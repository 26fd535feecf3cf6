//! Markdown, read by offset so that a person's text is never rendered anew.

use std::ops::Range;

use baba_repo::path;
use pulldown_cmark::{Event, HeadingLevel, LinkType, Parser, Tag, TagEnd};

/// `text` as one code span, whatever it holds.
pub fn code(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// `run` as a code span. `None` if a quoted name in it has a control character, which no span can show.
pub(crate) fn command(run: &str) -> Option<String> {
    let without_escapes = run.replace(r"'\''", "");
    let mut quoted = without_escapes.split('\'').skip(1).step_by(2);
    (!quoted.any(|name| name.contains(char::is_control))).then(|| code(run))
}

pub fn code_list<S: AsRef<str>>(items: impl IntoIterator<Item = S>) -> String {
    items.into_iter().map(|item| code(item.as_ref())).collect::<Vec<_>>().join(", ")
}

/// A name from a manifest, reduced to what cannot be read as markup or as a second line.
pub fn plain_name(name: &str) -> String {
    let is_plain = |c: &char| c.is_alphanumeric() || "-_./@ ".contains(*c);
    let name: String = name.chars().take_while(is_plain).take(48).collect();
    name.trim().trim_start_matches('@').to_owned()
}

/// The first 10,000 characters of `text`, in a fence that it cannot close.
pub fn block(text: &str) -> String {
    let text: String =
        text.chars().filter(|c| *c == '\n' || !c.is_control()).take(10_000).collect();
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("{fence}text\n{}\n{fence}\n", text.trim())
}

/// `text` on one line that links, embeds and calls nobody.
pub fn inline(text: &str) -> String {
    let escape = |c: char| match c {
        // A forge finds mentions and references after it has taken the backslashes out.
        '@' | '#' => format!("{c}\u{200b}"),
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '|' | '~' | '$' => format!("\\{c}"),
        c if c.is_control() => " ".to_owned(),
        c => c.to_string(),
    };
    text.chars().map(escape).collect()
}

/// The byte ranges of the paths in `@path` imports. Code is exempt, as it is for the clients.
pub fn import_ranges(text: &str) -> Vec<Range<usize>> {
    let mut in_code = false;
    let mut ranges = Vec::new();
    for (event, range) in Parser::new(text).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(_) if !in_code => {
                for (offset, _) in text[range.clone()].match_indices('@') {
                    let start = range.start + offset + 1;
                    if text[..start - 1].chars().next_back().is_none_or(char::is_whitespace) {
                        let word =
                            text[start..].split(char::is_whitespace).next().unwrap_or_default();
                        ranges.push(
                            start..start + word.trim_end_matches(['.', ',', ';', ':', ')']).len(),
                        );
                    }
                }
            }
            _ => {}
        }
    }
    ranges
}

/// The repository paths that a file in `dir` imports.
pub fn imports(text: &str, dir: &str) -> Vec<String> {
    let targets = import_ranges(text).into_iter().map(|range| &text[range]);
    targets
        .filter(|target| is_relative(target))
        .filter_map(|target| path::resolve(dir, target))
        .collect()
}

fn is_relative(target: &str) -> bool {
    !target.is_empty() && !target.starts_with(['/', '#', '~', '?']) && !target.contains(':')
}

/// `text`, moved from the folder `from` to `to`, with its links, images and imports still arriving.
pub fn rebase(text: &str, from: &str, to: &str, is_file: impl Fn(&str) -> bool) -> String {
    let parser = Parser::new(text);
    // Where each destination starts.
    let after = |range: &Range<usize>, at: usize| {
        let rest = &text[range.start + at..range.end];
        range.end - rest.trim_start().trim_start_matches('<').len()
    };
    let definitions = parser.reference_definitions().iter().map(|(_, definition)| definition);
    let mut starts: Vec<_> = definitions
        .filter(|definition| {
            is_relative(&definition.dest) && !text[definition.span.clone()].starts_with("[^")
        })
        .filter_map(|d| Some(after(&d.span, text[d.span.clone()].find("]:")? + 2)))
        .collect();
    for (event, range) in parser.into_offset_iter() {
        match event {
            Event::Start(
                Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
            ) if link_type == LinkType::Inline && is_relative(&dest_url) => {
                let openings = text[range.clone()].rmatch_indices("](");
                let openings: Vec<_> = openings.map(|(at, _)| after(&range, at + 2)).collect();
                // A title may hold `](` too, and escapes may make the source differ from the address.
                let exact = openings.iter().find(|at| text[**at..].starts_with(&*dest_url));
                starts.extend(exact.or(openings.first()));
            }
            Event::Html(_) | Event::InlineHtml(_) => {
                for attribute in ["href=\"", "src=\"", "href='", "src='"] {
                    let values = text[range.clone()].match_indices(attribute);
                    let values = values.map(|(at, _)| range.start + at + attribute.len());
                    starts.extend(values.filter(|at| {
                        text[*at..range.end].split(['"', '\'']).next().is_some_and(is_relative)
                    }));
                }
            }
            _ => {}
        }
    }
    // Unlike a link, `@name` is also how people mention teams and packages.
    let names_file = |range: &Range<usize>| {
        path::resolve(from, &text[range.clone()]).is_some_and(|file| is_file(&file))
    };
    starts.extend(import_ranges(text).into_iter().filter(names_file).map(|range| range.start));
    starts.sort_unstable();
    starts.dedup();

    let way = path::relative(to, from);
    let (mut moved, mut copied) = (String::new(), 0);
    for start in starts {
        moved.extend([&text[copied..start], &way, "/"]);
        copied = start + if text[start..].starts_with("./") { 2 } else { 0 };
    }
    moved + &text[copied..]
}

/// Each top-level list item and paragraph that stands alone, on one line. Only those below headings
/// that are all `wanted` count; a title always is.
pub fn statements(text: &str, wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let mut unwanted_from = None;
    let mut statements = Vec::new();
    let mut depth = 0usize;
    // What follows a lead-in such as "In migrations:" holds only there.
    let mut is_led_in = false;
    for (event, range) in Parser::new(text).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                let source = text[range].trim();
                if let Tag::Heading { level, .. } = tag
                    && unwanted_from.is_none_or(|outer| level <= outer)
                {
                    unwanted_from = (level != HeadingLevel::H1 && !wanted(source)).then_some(level);
                }
                let statement = match tag {
                    _ if unwanted_from.is_some() => None,
                    Tag::Paragraph if depth == 0 => Some(source),
                    Tag::Item if depth == 1 && !is_led_in => {
                        source.split_once(' ').map(|(_, item)| item)
                    }
                    _ => None,
                };
                if depth == 0 && !matches!(tag, Tag::List(_)) {
                    is_led_in = source.ends_with(':') && source.split_whitespace().count() > 2;
                }
                let opens_block = |line: &str| {
                    line.trim_start().starts_with(['-', '*', '`', '|']) || line.trim().is_empty()
                };
                if let Some(statement) =
                    statement.filter(|s| !s.ends_with(':') && !s.lines().skip(1).any(opens_block))
                {
                    // Plain rule files put one rule on each line, with no bullets.
                    let is_one_per_line =
                        depth == 0 && statement.lines().all(|l| l.trim_end().ends_with(['.', '!']));
                    let parts: Vec<_> =
                        if is_one_per_line { statement.lines().collect() } else { vec![statement] };
                    statements.extend(
                        parts
                            .iter()
                            .map(|part| part.split_whitespace().collect::<Vec<_>>().join(" ")),
                    );
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    statements
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rebases_only_what_is_relative_and_outside_code() {
        let text = "[a](docs/a.md#x) ![b](<./b c.png>) [![c](c.svg)](d.md) [e](https://e.test) [f](#f)\n\
                    @docs/a.md @team `[g](g.md)` <img src=\"h.png\"> [i][ref]\n\n[ref]: i.md\n\n```\n[j](j.md)\n```\n";
        let moved = "[a](../../docs/a.md#x) ![b](<../../b c.png>) [![c](../../c.svg)](../../d.md) [e](https://e.test) [f](#f)\n\
                    @../../docs/a.md @team `[g](g.md)` <img src=\"../../h.png\"> [i][ref]\n\n[ref]: ../../i.md\n\n```\n[j](j.md)\n```\n";
        assert_eq!(rebase(text, "", "x/y", |file| file == "docs/a.md"), moved);
    }

    #[test]
    fn footnotes_and_titles_are_not_addresses() {
        let text = "[t](a.md \"see [a](b)\") <a href='c.md'>\n\n[^1]: Internal\n";
        let moved = "[t](../a.md \"see [a](b)\") <a href='../c.md'>\n\n[^1]: Internal\n";
        assert_eq!(rebase(text, "", "x", |_| true), moved);
    }

    #[test]
    fn code_spans_hold_any_text() {
        assert_eq!(code("a`b\n# c"), "`` a`b # c ``");
    }
}
