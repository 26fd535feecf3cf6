//! Which lines of a file can bear on what it does.

use baba_repo::path;
use baba_syntax::{Lexed, SpanKind};

use crate::Language;
use crate::query::version::Side;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Line {
    /// A comment or a blank.
    Inert,
    Code,
    /// Part of a string of several lines, where every byte counts.
    Literal,
}

/// One for each line of the text.
pub(super) fn classify(side: &Side<'_>) -> Vec<Line> {
    let language = baba_syntax::Language::of_extension(path::extension(side.path));
    match language.and_then(|language| baba_syntax::lex(language, side.text)) {
        Some(lexed) => by_spans(side.text, &lexed),
        None => by_looks(side.text, side.language),
    }
}

fn by_spans(text: &str, lexed: &Lexed) -> Vec<Line> {
    let is_literal = |at| lexed.span_at(at).is_some_and(|span| span.kind != SpanKind::Comment);
    let mut end = 0;
    let classify = |line: &str| {
        let start = end;
        end += line.len();
        let is_blank = lexed.code[start..end].iter().all(u8::is_ascii_whitespace);
        if start > 0 && is_literal(start - 1) || line.ends_with('\n') && is_literal(end - 1) {
            Line::Literal
        } else if is_blank && !line.starts_with("//go:") {
            Line::Inert
        } else {
            Line::Code
        }
    };
    text.split_inclusive('\n').map(classify).collect()
}

/// Whether a string of several lines, or markup, may start in a line of code.
fn may_open_text(line: &str, language: Language) -> bool {
    use Language::{Bash, Elixir, JavaScript, Lua, Php, Ruby, Tsx};
    let openers: &[&str] = match language {
        JavaScript | Tsx => &["<"],
        Ruby => &["<<", "%q", "%Q", "%w", "%W", "%i", "%r", "%(", "%{", "%[", "__END__"],
        Bash => &["<<"],
        Php => &["<<<", "?>"],
        Lua => &["[[", "[="],
        Elixir => &["~"],
        _ => &["R\"", "@\""],
    };
    ["\"\"\"", "'''", "`"].iter().chain(openers).any(|opener| line.contains(opener))
        || ['"', '\''].iter().any(|quote| line.matches(*quote).count() % 2 == 1)
        || line.ends_with('\\')
}

/// Without a lexer, a comment is certain only above the first line that may open a string.
fn by_looks(text: &str, language: Language) -> Vec<Line> {
    use Language::{Bash, Elixir, Lua, Python, Ruby};
    let marker = match language {
        Python | Ruby | Elixir | Bash => "#",
        Lua => "--",
        _ => "//",
    };
    let (mut is_unsure, mut in_block) = (false, false);
    let classify = |line: &str| {
        let mut rest = line.trim();
        if is_unsure {
            return Line::Code;
        }
        let opened = rest.strip_prefix("/*").filter(|_| marker == "//");
        if let Some(inside) = if in_block { Some(rest) } else { opened } {
            let after = inside.split_once("*/").map(|(_, after)| after.trim());
            (in_block, rest) = (after.is_none(), after.unwrap_or_default());
        }
        if rest.is_empty() || rest.starts_with(marker) && !may_be_more(rest) {
            return Line::Inert;
        }
        is_unsure = may_open_text(rest, language);
        Line::Code
    };
    text.lines().map(classify).collect()
}

/// These start as a comment does, and can switch code on or off.
fn may_be_more(comment: &str) -> bool {
    ["#!", "--[", "--]"].iter().any(|start| comment.starts_with(start))
}
