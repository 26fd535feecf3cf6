//! A function's body as a set of short token runs, blind to layout, comments and variable names.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::query::tokens::{Class, Token, tokens};
use crate::{Language, Symbol};

/// Tokens in a run.
const RUN: usize = 4;

/// Those of any language. Every other lower-case word that is not called may be a variable.
static KEYWORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    "and as assert async await begin bool break case catch class const continue def default defer \
     del delete do done double elif else elsif end ensure enum esac except false fi final finally \
     float fn for foreach from fun func function go goto guard if import in instanceof int is \
     lambda let local long loop match mut new nil not null of or pass raise range rescue return \
     select self static struct super switch then this $this throw true try typeof undefined unless \
     unsafe until val var void when while with yield"
        .split(' ')
        .collect()
});

#[derive(Clone, Copy, PartialEq, Eq)]
enum Piece {
    Fixed(u64),
    Variable(u64),
}

/// Sorted, each run once.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Shape(pub Vec<u64>);

/// Without its quotes, and without what is interpolated, which names variables.
fn literal(text: &str) -> u64 {
    let parts = text.trim_matches(['"', '\'', '`']).split('{').enumerate();
    parts.fold(1, |hash, (index, part)| {
        let fixed = part.split_once('}').filter(|_| index > 0).map_or(part, |(_, rest)| rest);
        mix(hash, xxh3_64(fixed.as_bytes()))
    })
}

fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Shape {
    pub fn of(text: &str, language: Language, symbol: &Symbol) -> Self {
        let body = text.get(symbol.body_start as usize..symbol.bytes.end as usize);
        let mut all: Vec<_> = tokens(body.unwrap_or_default(), language).collect();
        let is_docstring = |token: &Token<'_>| token.text.starts_with("\"\"\"");
        if language == Language::Python
            && let Some(at) = all.iter().take(2).position(is_docstring)
        {
            all.drain(..=at);
        }
        all.retain(|token| token.text != ";");
        let text_at = |index: usize| all.get(index).map_or("", |token| token.text);
        let piece = |(index, token): (usize, &Token<'_>)| {
            let (before, after) = (text_at(index.wrapping_sub(1)), text_at(index + 1));
            let arrow = (text_at(index.wrapping_sub(2)), before);
            let is_member = before == "." || matches!(arrow, ("-", ">") | (":", ":"));
            // A keyword argument, or a key in a literal.
            let is_label = matches!(before, "(" | "," | "{")
                && (after == ":" || after == "=" && before != "{" && language == Language::Python);
            let is_called = after == "(" || after == "!" && text_at(index + 2) != "=";
            let is_fixed = is_member || is_label || is_called;
            let is_variable = token.class == Class::Word
                && !is_fixed
                && !token.text.starts_with(char::is_uppercase)
                && !KEYWORDS.contains(token.text);
            match token.class {
                Class::Text => Piece::Fixed(literal(token.text)),
                _ if token.text == symbol.name && !is_member => Piece::Fixed(0),
                _ if is_variable => Piece::Variable(xxh3_64(token.text.as_bytes())),
                _ => Piece::Fixed(xxh3_64(token.text.as_bytes())),
            }
        };
        let pieces: Vec<_> = all.iter().enumerate().map(piece).collect();
        // A variable counts as the place where the run first has it, so `a + a` is not `a + b`.
        let run = |run: &[Piece]| {
            let value = |piece: &Piece| match piece {
                Piece::Fixed(hash) => *hash,
                _ => run.iter().position(|other| other == piece).unwrap_or_default() as u64 + 1,
            };
            run.iter().map(value).fold(0, mix)
        };
        let mut runs: Vec<_> = pieces.windows(RUN).map(run).collect();
        runs.sort_unstable();
        runs.dedup();
        Self(runs)
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// Jaccard's index. `None` below the threshold.
    pub fn likeness(&self, other: &Self, threshold: f64) -> Option<f64> {
        let (a, b) = (&self.0, &other.0);
        if (a.len().min(b.len()) as f64) < threshold * a.len().max(b.len()) as f64 - 1e-9 {
            return None;
        }
        let (mut i, mut j, mut shared) = (0, 0, 0);
        while let (Some(x), Some(y)) = (a.get(i), b.get(j)) {
            shared += usize::from(x == y);
            (i, j) = (i + usize::from(x <= y), j + usize::from(y <= x));
        }
        let likeness = shared as f64 / (a.len() + b.len() - shared).max(1) as f64;
        (likeness >= threshold).then_some(likeness)
    }
}
