//! Source inside a string: which language it is in, and where its findings are in the host.

use std::cmp::Reverse;
use std::ops::Range;

use baba_syntax::{Language, Source};

use super::code::{Decoded, Literal, Piece};
use super::text::Text;
use super::{Scan, shape};
use crate::Violation;

/// Stands in the guest for a value that the host interpolates.
pub const HOST_VALUE: &str = "host__value";
/// Likewise, for a constant. Its capitals make it one in the guest too.
const HOST_CONSTANT: &str = "HOST__CONSTANT";
const MAX_NESTING: usize = 3;

/// Each language with what gives it away. Among equals, the first is tried first.
#[rustfmt::skip]
const GUESTS: &[(Language, &[&str])] = &[
    (Language::Python, &["def ", "f\"", "f'", "\" % ", "' % ", ".format(", "):\n", "cursor", "self."]),
    (Language::TypeScript, &["const ", "function ", "${", "=> ", "require(", "export ", "await "]),
    (Language::Go, &["func ", "package ", ":= ", "fmt.", ".Query", ".Exec"]),
    (Language::Rust, &["fn ", "format!", "::", "let mut ", "push_str", ".await"]),
    (Language::Tsx, &["</", "/>"]),
];

/// Source holds its SQL in quotes, and is not itself a statement.
pub fn may_be_source(text: &Text) -> bool {
    (text.is_cut || text.characters.contains(['"', '\'', '`']))
        && !shape::is_statement(&text.characters, false)
}

/// `are_unknown` tells for each hole whether what fills it is not constant.
pub fn source_of(literal: &Literal, are_unknown: &[bool]) -> Decoded {
    let mut source = Decoded::default();
    let mut are_unknown = are_unknown.iter();
    for piece in &literal.pieces {
        match piece {
            Piece::Text(piece) => {
                let start = source.text.len();
                source.anchors.extend(piece.anchors.iter().map(|(at, host)| (start + at, *host)));
                source.text.push_str(&piece.text);
            }
            Piece::Hole(hole) => {
                let name =
                    if are_unknown.next() == Some(&true) { HOST_VALUE } else { HOST_CONSTANT };
                // Every byte of the name is at the hole, however short that is.
                name.split_inclusive(|_| true)
                    .for_each(|letter| source.push(letter, hole.site.start));
            }
        }
    }
    source
}

/// The violations in `guest`, at their offsets in `host`.
pub fn violations(host: &Source<'_>, guest: &Decoded, scan: Scan) -> Vec<Violation> {
    if scan.nesting >= MAX_NESTING {
        return Vec::new();
    }
    let signs_of = |signs: &[&str]| signs.iter().filter(|sign| guest.text.contains(**sign)).count();
    let mut guests: Vec<_> =
        GUESTS.iter().map(|(language, signs)| (*language, signs_of(signs))).collect();
    guests.sort_by_key(|(_, signs)| Reverse(*signs));
    // Prose quotes code too, so broken source needs several signs of its language.
    let broken =
        guests.first().filter(|(_, signs)| *signs > 1).map(|(language, _)| (*language, true));
    for (language, may_be_broken) in
        guests.iter().map(|(language, _)| (*language, false)).chain(broken)
    {
        let end = if language == Language::Rust { "\n;" } else { "\n" };
        let text = [&guest.text, end].concat();
        let source = Source::new(language, &text, host.limits()).whole();
        let found = host.delegate(&source, || {
            let fits = source.root(0).is_some_and(|root| may_be_broken || !root.has_error());
            if fits { Scan { nesting: scan.nesting + 1, ..scan }.run(&source) } else { Vec::new() }
        });
        if !found.is_empty() {
            return found.into_iter().map(|violation| in_host(violation, host, guest)).collect();
        }
    }
    Vec::new()
}

fn in_host(violation: Violation, host: &Source<'_>, guest: &Decoded) -> Violation {
    let offset =
        |at: usize| host.text.floor_char_boundary(guest.source_offset(at.min(guest.text.len())));
    let moved = |range: &Range<usize>| offset(range.start)..offset(range.end);
    Violation {
        range: moved(&violation.range),
        related: violation.related.iter().map(moved).collect(),
        ..violation
    }
}
