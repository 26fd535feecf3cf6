//! Stand-ins for text that only exists when a command runs.
//!
//! Each is one private-use character, so it survives quoting, joining, pipes and being parsed again
//! by `sh -c`, as the text itself would.

pub(crate) const UNKNOWN: &str = "\u{E000}";
/// Whatever a server sent.
pub(crate) const DOWNLOAD: &str = "\u{E001}";

const SELECTIONS: u32 = 0xF_0000;
const SECRETS: u32 = 0x10_0000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    /// The names that a search finds, by its index in the judge's list.
    Selection(usize),
    /// The content of a secret file, likewise.
    Secret(usize),
}

impl Mark {
    pub fn text(self) -> String {
        let (base, index) = match self {
            Self::Selection(index) => (SELECTIONS, index),
            Self::Secret(index) => (SECRETS, index),
        };
        let mark =
            u16::try_from(index).ok().and_then(|index| char::from_u32(base + u32::from(index)));
        mark.map_or(UNKNOWN.into(), String::from)
    }

    pub fn of(c: char) -> Option<Self> {
        let index = |base| u32::from(c).checked_sub(base).map(|index| index as usize);
        index(SECRETS).map(Self::Secret).or(index(SELECTIONS).map(Self::Selection))
    }
}

pub(crate) fn is_mark(c: char) -> bool {
    matches!(c, '\u{E000}' | '\u{E001}') || u32::from(c) >= SELECTIONS
}

pub(crate) fn is_known(text: &str) -> bool {
    !text.contains(is_mark)
}

/// Text from outside, with no character that would pass for a mark.
pub(crate) fn scrub(text: &str) -> String {
    text.replace(is_mark, "\u{FFFD}")
}

/// What may be left of `text` after a program has transformed it: its marks, a line each.
pub(crate) fn residue(text: &str) -> String {
    let mut marks: Vec<_> = text.chars().filter(|c| is_mark(*c)).collect();
    marks.sort_unstable();
    marks.dedup();
    if marks.is_empty() {
        UNKNOWN.into()
    } else {
        marks.into_iter().flat_map(|mark| [mark, '\n']).collect()
    }
}

/// A word or path for a reason: masked, short, and in backticks.
pub(crate) fn shown(text: &str) -> String {
    let start: String = text
        .chars()
        .take(400)
        .map(|c| {
            if is_mark(c) {
                '…'
            } else if c.is_control() {
                ' '
            } else {
                c
            }
        })
        .collect();
    let masked = if could_hold_secret(&start) {
        baba_repo::secret::mask(&start).into_owned()
    } else {
        start
    };
    format!("`{}`", baba_repo::text::shorten(&masked, 80))
}

/// Masking compiles regexes, and every format has an `=`, an `@` or a long run of word characters.
fn could_hold_secret(text: &str) -> bool {
    text.contains(['=', '@'])
        || text
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-')
            .any(|run| run.len() >= 16)
}
