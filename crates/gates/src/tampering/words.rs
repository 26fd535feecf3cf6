//! Code as a set of words, and the search for code that is like it.

use std::collections::HashMap;

use xxhash_rust::xxh3::xxh3_64;

/// How many entries one search compares, which keeps a change's cost linear.
const MAX_CANDIDATES: usize = 48;
/// Words that every test has, and that say nothing about which test it is.
#[rustfmt::skip]
const FILLERS: [&str; 24] = [
    "self", "t", "assert", "expect", "const", "let", "var", "await", "async", "if", "testing", "T", "err",
    "nil", "function", "mut", "assertEqual", "assert_eq", "toBe", "toEqual", "Errorf", "Fatalf", "require", "v",
];

pub fn hash(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

/// Each word and where it starts.
pub fn split(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words
        .filter(|word| !word.is_empty())
        .map(|word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

/// A hash that layout, trailing commas and the style of quotes do not change.
pub fn fingerprint(text: &str) -> u64 {
    let is_kept = |byte: &u8| !byte.is_ascii_whitespace() && !b"'\"`,;()".contains(byte);
    xxh3_64(&text.bytes().filter(is_kept).collect::<Vec<_>>())
}

/// Hashes, in order and each once.
#[derive(Debug, Clone, Default)]
pub struct Words(Vec<u64>);

impl Words {
    pub fn of(text: &str) -> Self {
        let words = split(text).map(|(_, word)| word).filter(|word| !FILLERS.contains(word));
        let mut hashes: Vec<_> = words.map(hash).collect();
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes)
    }

    pub fn union<'w>(sets: impl Iterator<Item = &'w Self>) -> Self {
        let mut hashes: Vec<_> = sets.flat_map(|words| &words.0).copied().collect();
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes)
    }

    pub fn without(&self, other: &Self) -> Self {
        Self(self.0.iter().copied().filter(|word| other.0.binary_search(word).is_err()).collect())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    fn shared(&self, other: &Self) -> usize {
        let (few, many) = if self.0.len() < other.0.len() { (self, other) } else { (other, self) };
        few.0.iter().filter(|word| many.0.binary_search(word).is_ok()).count()
    }

    /// From 0 to 100.
    pub fn likeness(&self, other: &Self) -> usize {
        200 * self.shared(other) / (self.0.len() + other.0.len()).max(1)
    }

    /// The percentage of these words that `other` has.
    pub fn share_in(&self, other: &Self) -> usize {
        100 * self.shared(other) / self.0.len().max(1)
    }
}

/// Which entries have each word.
pub struct Index(HashMap<u64, Vec<usize>>);

impl Index {
    pub fn of<'w>(entries: impl Iterator<Item = &'w Words>) -> Self {
        let mut index: HashMap<_, Vec<_>> = HashMap::new();
        for (entry, words) in entries.enumerate() {
            words.0.iter().for_each(|word| index.entry(*word).or_default().push(entry));
        }
        Self(index)
    }

    /// The entries that share the rarest of `words`.
    pub fn candidates(&self, words: &Words) -> Vec<usize> {
        let mut lists: Vec<_> = words.0.iter().filter_map(|word| self.0.get(word)).collect();
        lists.sort_by_key(|list| list.len());
        let mut entries: Vec<_> =
            lists.into_iter().flatten().copied().take(MAX_CANDIDATES).collect();
        entries.sort_unstable();
        entries.dedup();
        entries
    }
}
