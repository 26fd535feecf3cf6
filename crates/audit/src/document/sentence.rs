//! Sentences as folded words: lower case, without accents, with code and quotations as one word each.

use std::ops::Range;

/// The word that stands for a code span.
pub const CODE: &str = "`";
const QUOTATION: &str = "\"";
const ABBREVIATIONS: &str = "e.g|i.e|eg|ex|p.ex|vs|cf";
/// A longer word is no word of a language, and a longer quotation is an unclosed one.
const MAX_WORD_CHARS: usize = 60;
const MAX_QUOTATION_BYTES: usize = 600;
/// A longer line was probably wrapped, so a capital on the next one starts no sentence.
const MAX_UNWRAPPED_BYTES: usize = 70;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Text,
    Heading,
    /// A table's first row.
    Header,
    Row,
    Quotation,
}

/// A paragraph, list item, heading or row.
pub(super) struct Passage {
    pub range: Range<usize>,
    pub place: Place,
    pub depth: usize,
}

pub struct Sentence {
    /// Each word is followed by one blank.
    folded: String,
    /// Each word's place in the file, and its start in `folded`.
    words: Vec<(Range<usize>, usize)>,
    pub place: Place,
    pub passage: usize,
    /// How many lists it is inside.
    pub depth: usize,
    pub(super) lead_in: Option<usize>,
    pub(super) heading: Option<usize>,
}

/// The rest of `words` after the first of the `|`-separated `phrases` that it starts with.
pub fn starts<'w>(words: &'w str, phrases: &str) -> Option<&'w str> {
    phrases.split('|').find_map(|phrase| match words.strip_prefix(phrase)? {
        "" => Some(""),
        rest => rest.strip_prefix(' '),
    })
}

/// Whether `words` holds any of the `|`-separated `phrases`, as whole words.
pub fn has(words: &str, phrases: &str) -> bool {
    let is_edge = |byte: Option<&u8>| byte.is_none_or(|byte| *byte == b' ');
    let bytes = words.as_bytes();
    phrases.split('|').filter(|phrase| words.contains(phrase)).any(|phrase| {
        let mut found = words.match_indices(phrase);
        found.any(|(at, _)| is_edge(bytes[..at].last()) && is_edge(bytes.get(at + phrase.len())))
    })
}

impl Sentence {
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// The folded words at these indices, which may run past the end.
    pub fn words(&self, indices: Range<usize>) -> &str {
        let start = |index: usize| self.words.get(index).map_or(self.folded.len(), |word| word.1);
        self.folded[start(indices.start)..start(indices.end)].trim_end()
    }

    pub fn word(&self, index: usize) -> &str {
        self.words(index..index + 1)
    }

    pub fn from(&self, index: usize) -> &str {
        self.words(index..self.len())
    }

    /// The place in the file of the words at these indices.
    pub fn span(&self, indices: Range<usize>) -> Range<usize> {
        let within = |index: usize| &self.words[index.min(self.len() - 1)].0;
        within(indices.start).start..within(indices.end.max(indices.start + 1) - 1).end
    }

    pub fn range(&self) -> Range<usize> {
        self.span(0..self.len())
    }

    pub(super) fn index_at(&self, offset: usize) -> usize {
        self.words.partition_point(|word| word.0.end <= offset)
    }

    fn push(&mut self, range: Range<usize>, word: &str) {
        self.words.push((range, self.folded.len()));
        let letters = word.chars().take(MAX_WORD_CHARS).flat_map(char::to_lowercase);
        self.folded.extend(letters.filter(|c| !is_accent(*c)).map(unaccented).chain([' ']));
    }
}

fn is_accent(c: char) -> bool {
    ('\u{300}'..='\u{36f}').contains(&c)
}

fn unaccented(c: char) -> char {
    match c {
        'á' | 'à' | 'â' | 'ã' => 'a',
        'é' | 'ê' => 'e',
        'í' => 'i',
        'ó' | 'ô' | 'õ' => 'o',
        'ú' | 'ü' => 'u',
        'ç' => 'c',
        '’' => '\'',
        '—' | '–' | '→' | '|' => '-',
        other => other,
    }
}

/// The length of the word at the start of `rest`, and what stands for it if not itself.
fn token(rest: &str, first: char) -> (usize, Option<&'static str>) {
    let is_letter = |c: char| c.is_alphanumeric() || is_accent(c);
    let closer = match first {
        '`' => return (rest.len() - rest.trim_start_matches('`').len(), Some(CODE)),
        '"' | '\'' => Some(first),
        '“' => Some('”'),
        '‘' => Some('’'),
        '«' => Some('»'),
        _ => None,
    };
    if let Some(closer) = closer {
        let near = &rest[..rest.floor_char_boundary(MAX_QUOTATION_BYTES)];
        let mut ends = near.match_indices(closer).map(|(at, mark)| at + mark.len());
        if let Some(end) = ends.find(|end| *end > 3 && !rest[*end..].starts_with(is_letter)) {
            return (end, Some(QUOTATION));
        }
    }
    let is_dot_file = first == '.' && rest[1..].starts_with(char::is_alphabetic);
    if !is_letter(first) && !is_dot_file {
        return (first.len_utf8(), None);
    }
    let mut end = first.len_utf8();
    for (at, c) in rest.char_indices().skip(1) {
        if is_letter(c) {
            end = at + c.len_utf8();
        } else if !"'’-_/.@".contains(c) || at > end + 1 || rest[at..].starts_with("--") {
            break;
        }
    }
    (end, None)
}

pub(super) fn split(prose: &str, passages: &[Passage]) -> Vec<Sentence> {
    let mut sentences: Vec<Sentence> = Vec::new();
    let mut heading = None;
    // The sentences that introduce the open lists or table, with the depth of each.
    let mut lead_ins: Vec<(usize, usize)> = Vec::new();
    for (index, Passage { range, place, depth }) in passages.iter().enumerate() {
        let level = depth + usize::from(*place == Place::Row);
        lead_ins.truncate(lead_ins.partition_point(|(outer, _)| *outer < level));
        let (first, lead_in) = (sentences.len(), lead_ins.last().map(|(_, index)| *index));
        heading = if *place == Place::Heading { Some(first) } else { heading };
        let (mut at, mut line_start, mut is_over) = (range.start, range.start, true);
        while let Some(rest) = prose.get(at..range.end)
            && let Some(c) = rest.chars().next()
        {
            if c == '\n' {
                let runs_on = sentences.last().is_some_and(|last| last.folded.ends_with(", "));
                is_over |= at - line_start < MAX_UNWRAPPED_BYTES
                    && !runs_on
                    && rest[1..].trim_start_matches(' ').starts_with(char::is_uppercase);
                line_start = at;
            }
            let (length, stand_in) = token(rest, c);
            // Emoji and bullets carry no meaning here.
            if stand_in.is_some()
                || length > 1 && c == '.'
                || c.is_alphanumeric()
                || ".,;:!?()-—–→|#".contains(c)
            {
                if std::mem::take(&mut is_over) {
                    let (folded, words, place, depth) = (String::new(), Vec::new(), *place, *depth);
                    sentences.push(Sentence {
                        folded,
                        words,
                        place,
                        passage: index,
                        depth,
                        lead_in,
                        heading,
                    });
                }
                if let Some(sentence) = sentences.last_mut() {
                    is_over = matches!(&rest[..length], "." | "!" | "?")
                        && *place != Place::Row
                        && !rest[1..].starts_with(|next: char| !next.is_whitespace())
                        && starts(sentence.word(sentence.len().saturating_sub(1)), ABBREVIATIONS)
                            .is_none();
                    sentence.push(at..at + length, stand_in.unwrap_or(&rest[..length]));
                }
            }
            at += length;
        }
        let introduces = |last: &Sentence| last.folded.ends_with(": ") || *place == Place::Header;
        if sentences[first..].last().is_some_and(introduces) {
            lead_ins.push((level, sentences.len() - 1));
        }
    }
    sentences
}
