//! String literals of every language, with their escapes resolved.

use std::ops::Range;

use baba_syntax::{Language, Node, node};

use super::Lowering;
use crate::sql::code::{Decoded, Kind, Literal, Piece};
use crate::sql::cues;
use crate::sql::format::is_number_format;

#[derive(Clone, Copy)]
struct Escapes {
    backslashes: bool,
    doubled_braces: bool,
}

impl<'t> Lowering<'_, 't> {
    pub(super) fn literal(&mut self, node: Node<'t>) -> Literal {
        let source = self.source_of(node);
        let language = self.context.source.language;
        let prefix = &source[..source.find(['"', '\'', '`']).unwrap_or(0)];
        let quoted = &source[prefix.len()..];
        let is_triple = language == Language::Python
            && (quoted.starts_with("\"\"\"") || quoted.starts_with("'''"));
        let quote = if is_triple { 3 } else { 1 };
        let escapes = Escapes {
            backslashes: !(prefix.contains(['r', 'R'])
                || language == Language::Go && quoted.starts_with('`')),
            doubled_braces: prefix.contains(['f', 'F', 't', 'T']),
        };
        let mut start = node.start_byte() + prefix.len() + quote;
        let end = node.end_byte().saturating_sub(quote + prefix.matches('#').count());

        let mut pieces = Vec::new();
        let is_hole =
            |child: &Node<'_>| matches!(child.kind(), "interpolation" | "template_substitution");
        for hole in node::children(node).filter(is_hole) {
            pieces.push(Piece::Text(self.decode(start..hole.start_byte(), escapes)));
            let value = self.first(hole);
            // A `t` string hands its values over apart from the text.
            let is_harmless = prefix.contains(['t', 'T'])
                || is_number_format(self.field_source(hole, "format_specifier"));
            let value = if is_harmless { self.at(hole, Kind::Scalar(vec![value])) } else { value };
            pieces.push(Piece::Hole(value));
            start = hole.end_byte();
        }
        pieces.push(Piece::Text(self.decode(start..end, escapes)));
        Literal { pieces, has_cue: cues::find(quoted).next().is_some() }
    }

    fn decode(&self, range: Range<usize>, escapes: Escapes) -> Decoded {
        let mut decoded = Decoded::default();
        let mut offset = range.start + self.context.shift;
        let mut rest = self.text.get(range).unwrap_or_default();
        let is_special = |c| {
            c == '\\' && escapes.backslashes || matches!(c, '{' | '}') && escapes.doubled_braces
        };
        while let Some(at) = rest.find(is_special) {
            decoded.push(&rest[..at], offset);
            let (meaning, length) = match &rest.as_bytes()[at..] {
                [b'\\', b'n', ..] => ("\n", 2),
                [b'\\', b't', ..] => ("\t", 2),
                [b'\\', b'r' | b'\n', ..] => ("", 2),
                [b'\\', b'\\' | b'"' | b'\'' | b'`' | b'$', ..]
                | [b'{', b'{', ..]
                | [b'}', b'}', ..] => (&rest[at + 1..at + 2], 2),
                _ => (&rest[at..=at], 1),
            };
            decoded.push(meaning, offset + at);
            (rest, offset) = (&rest[at + length..], offset + at + length);
        }
        decoded.push(rest, offset);
        decoded
    }
}
