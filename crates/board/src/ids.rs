//! Ids: random, so that two clones do not make the same one, and found by a part.

use std::cmp::Ordering;

use crate::{BoardError, Record, Result, Task};

/// Without the letters that look like digits. Six of them make a thousand million ids.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const LENGTH: usize = 6;
const MAX_LISTED: usize = 8;

pub(crate) fn new<R: Record>(is_taken: impl Fn(&str) -> bool) -> Result<String> {
    loop {
        let mut bytes = [0; LENGTH];
        getrandom::fill(&mut bytes).map_err(|cause| {
            BoardError::io("the system's random bytes")(std::io::Error::other(cause.to_string()))
        })?;
        if let Some(id) = spell::<R>(&bytes).filter(|id| !is_taken(id)) {
            return Ok(id);
        }
    }
}

/// A task's id that is the same wherever `seed` is, so that two clones which import one item agree.
pub fn derived_id(seed: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let hash = |round| xxhash_rust::xxh3::xxh3_64_with_seed(seed.as_bytes(), round).to_le_bytes();
    let mut ids = (0..).filter_map(|round| spell::<Task>(&hash(round)[..LENGTH]));
    ids.find(|id| !is_taken(id)).unwrap_or_default()
}

/// A letter comes first, so that no id of ours looks like one in a series.
fn spell<R: Record>(bytes: &[u8]) -> Option<String> {
    let letters: String =
        bytes.iter().map(|byte| char::from(ALPHABET[usize::from(byte % 32)])).collect();
    letters.starts_with(char::is_alphabetic).then(|| format!("{}{letters}", R::PREFIX))
}

pub(crate) fn is_ours<R: Record>(id: &str) -> bool {
    let own = id.strip_prefix(R::PREFIX).unwrap_or_default();
    own.len() == LENGTH
        && own.starts_with(char::is_alphabetic)
        && own.bytes().all(|byte| ALPHABET.contains(&byte))
}

pub(crate) fn unknown<R: Record>(id: &str) -> BoardError {
    let listing = if R::NOUN == "task" { "list --all".into() } else { format!("{} list", R::NOUN) };
    let remedy = format!("`baba board {listing}` shows the ids");
    BoardError::input("task-not-found", format!("there is no {} {id}", R::NOUN), remedy)
}

/// The record whose id is `given`; else ends with it, as in `1065`; else starts with it.
pub(crate) fn find<'r, R: Record>(
    records: impl Iterator<Item = &'r R>,
    given: &str,
) -> Result<&'r R> {
    let part = given.trim().to_lowercase();
    let closeness = |id: &str| {
        let lower = id.to_lowercase();
        let last = lower.rsplit('-').next().unwrap_or_default();
        let is_end = lower.strip_suffix(&part).is_some_and(|start| start.ends_with('-'));
        let is_start = lower.starts_with(&part) || is_ours::<R>(id) && last.starts_with(&part);
        [id == given, lower == part, is_end, is_start].iter().position(|holds| *holds)
    };
    let all = records.filter(|_| !part.is_empty()).filter_map(|r| Some((closeness(r.id())?, r)));
    let mut found: Vec<_> = all.collect();
    let best = found.iter().map(|(closeness, _)| *closeness).min();
    found.retain(|(closeness, _)| Some(*closeness) == best);
    let (_, first) = *found.first().ok_or_else(|| unknown::<R>(given))?;
    if found.iter().all(|(_, other)| other.id() == first.id()) {
        return Ok(first);
    }
    let ids: Vec<_> = found.iter().take(MAX_LISTED).map(|(_, record)| record.id()).collect();
    let more = if found.len() > MAX_LISTED { ", …" } else { "" };
    let message = format!("{given} fits {} {}s: {}{more}", found.len(), R::NOUN, ids.join(", "));
    Err(BoardError::input("ambiguous-id", message, "give more of the id"))
}

/// `TASK-9` comes before `TASK-10`.
pub(crate) fn natural_order(one: &str, other: &str) -> Ordering {
    fn runs(id: &str) -> impl Iterator<Item = (usize, &[u8])> {
        let runs = id.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run))
    }
    runs(one).cmp(runs(other))
}
