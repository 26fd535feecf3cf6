//! What is known of a string. Its size is bounded, so every operation takes constant time.

use std::rc::Rc;

use super::code::Site;

/// Stands for a part that is not constant.
pub const UNKNOWN: char = '\u{1}';
/// Stands for a harmless part whose characters are not known.
pub const FIXED: char = '\u{2}';
/// A statement shows its shape well before this many bytes.
const MAX_KEPT: usize = 4096;

#[derive(Clone, Default)]
pub struct Text {
    pub characters: Rc<str>,
    /// Whether `characters` is only the start.
    pub is_cut: bool,
    /// The first part that is not constant.
    pub unknown: Option<Site>,
    /// The first literal with a cue.
    pub cue: Option<Site>,
    /// The expression where the cue and the unknown part met.
    pub built: Option<Site>,
    /// Marked as SQL by a library that escapes all else, as `sql.raw(…)` and psycopg's `SQL(…)` do.
    pub is_raw: bool,
}

impl Text {
    pub fn literal(characters: &str) -> Self {
        let kept = &characters[..characters.floor_char_boundary(MAX_KEPT)];
        Self { characters: kept.into(), is_cut: kept.len() < characters.len(), ..Self::default() }
    }

    pub fn unknown(site: Site) -> Self {
        Self { unknown: Some(site), ..Self::literal(UNKNOWN.encode_utf8(&mut [0; 4])) }
    }

    pub fn fixed() -> Self {
        Self::literal(FIXED.encode_utf8(&mut [0; 4]))
    }

    /// Whether nothing at all is known of it.
    pub fn is_bare_unknown(&self) -> bool {
        self.unknown.is_some() && self.characters.len() == 1
    }

    /// This text followed by `next`, as joined by the expression at `site`.
    pub fn then(mut self, next: &Self, site: Site) -> Self {
        // What follows `$` numbers a placeholder, unless it is in quotes.
        let is_numbered = self.characters.ends_with('$') && !self.characters.ends_with("'$");
        if !self.is_cut && is_numbered && next.is_bare_unknown() {
            return self.then(&Self::fixed(), site);
        }
        if self.characters.is_empty() {
            (self.characters, self.is_cut) = (next.characters.clone(), next.is_cut);
        } else if !self.is_cut {
            let joined = Self::literal(&[&*self.characters, &*next.characters].concat());
            (self.characters, self.is_cut) = (joined.characters, joined.is_cut || next.is_cut);
        }
        self.holding(next, site)
    }

    /// This text with `part` somewhere inside it.
    pub fn holding(mut self, part: &Self, site: Site) -> Self {
        self.unknown = self.unknown.or(part.unknown);
        self.cue = self.cue.or(part.cue);
        self.built = self.built.or(part.built).or(self.cue.and(self.unknown).map(|_| site));
        self
    }

    /// Of two texts that a value may be, the one that matters more. A whole statement from elsewhere,
    /// with a constant one as its fallback, is not an interpolation.
    pub fn either(self, other: Self) -> Self {
        let rank =
            |text: &Self| (text.cue.is_some(), text.unknown.is_some(), text.characters.len());
        if rank(&other) > rank(&self) { other } else { self }
    }
}
