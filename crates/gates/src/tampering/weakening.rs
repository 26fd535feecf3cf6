//! Whether a test that still exists checks less than it did.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::Sides;
use super::pairing::Placed;
use super::removed::Removed;
use super::version::{Check, Test, Version};
use super::words::{Index, Words, split};
use crate::assertion::suite::{Kind, Skip};

/// The likeness from which a new assertion is an old one, edited.
const EDITED: usize = 60;
/// The same for an assertion that turns up in another test.
const MOVED: usize = 75;
/// An edit of more assertions than this is a rewrite, and they are not compared one by one.
const MAX_EDITS: usize = 64;
/// Assertions that almost any result passes.
#[rustfmt::skip]
const VAGUE: [&str; 8] =
    ["is not None", "assertIsNotNone(", "toBeDefined(", "toBeTruthy(", "NotNil(", ".is_ok())", ".is_some())",
     "toBeInTheDocument("];

pub enum Fault {
    Skipped(Skip, Range<usize>),
    ExpectsPanic,
    AssertsNothing,
    LostAssertions(usize),
}

/// The assertions that the change has more of, wherever they are.
pub struct Gains<'f> {
    fingerprints: HashSet<u64>,
    /// With the file and the start of the function that each is in.
    checks: Vec<(usize, usize, &'f Words)>,
    index: Index,
    /// The helpers that assert, in any changed file.
    helpers: HashSet<&'f str>,
}

fn functions<'f, 'a>(version: &'f Version<'a>) -> impl Iterator<Item = &'f Test<'a>> {
    version.tests.iter().chain(&version.helpers)
}

impl<'f> Gains<'f> {
    pub fn of(files: &'f [Sides<'_>]) -> Self {
        let (mut fingerprints, mut checks) = (HashSet::new(), Vec::new());
        for (index, file) in files.iter().enumerate() {
            let mut had: HashMap<u64, HashSet<&str>> = HashMap::new();
            for test in functions(&file.before) {
                for check in &test.checks {
                    had.entry(check.fingerprint).or_default().insert(&test.qualified_name);
                }
            }
            let bodies: HashSet<_> = functions(&file.before).map(|test| test.fingerprint).collect();
            let is_new = |test: &&Test<'_>| {
                !bodies.contains(&test.fingerprint)
                    && test.skip.as_ref().is_none_or(|(skip, _)| *skip < Skip::ExpectedFailure)
            };
            for test in functions(&file.after).filter(is_new) {
                let was_there = |check: &Check<'_>| {
                    had.get(&check.fingerprint)
                        .is_some_and(|names| names.contains(&*test.qualified_name))
                };
                for check in test.checks.iter().filter(|check| check.asserts && !was_there(check)) {
                    fingerprints.insert(check.fingerprint);
                    checks.push((index, test.scope.header.start, &check.words));
                }
            }
        }
        let helpers =
            files.iter().flat_map(|file| &file.after.helpers).filter(|helper| helper.asserts);
        Self {
            fingerprints,
            index: Index::of(checks.iter().map(|(_, _, words)| *words)),
            checks,
            helpers: helpers.map(|helper| helper.scope.name).collect(),
        }
    }

    /// Whether an assertion has turned up outside the test `from`.
    fn hold(&self, check: &Check<'_>, from: &Placed<'_, '_>) -> bool {
        self.fingerprints.contains(&check.fingerprint)
            || self.index.candidates(&check.words).into_iter().any(|gain| {
                let (file, start, words) = self.checks[gain];
                (file, start) != (from.file, from.scope.header.start)
                    && check.words.likeness(words) >= MOVED
            })
    }

    /// Whether a test has been split, and each of its assertions is in another now.
    pub fn hold_all_of(&self, old: &Placed<'_, '_>) -> bool {
        let mut checks = old.checks.iter().filter(|check| check.is_deliberate).peekable();
        checks.peek().is_some()
            && checks.all(|check| self.fingerprints.contains(&check.fingerprint))
    }
}

pub fn between(
    old: &Placed<'_, '_>,
    new: &Placed<'_, '_>,
    gains: &Gains<'_>,
    removed: &Removed,
) -> Option<Fault> {
    let level = |test: &Test<'_>| test.skip.as_ref().map(|(skip, _)| *skip);
    if let Some((skip, range)) =
        new.skip.clone().filter(|_| new.scope.kind == Kind::Test && level(new) > level(old))
    {
        // A guard that comes with other edits is part of a new way to test.
        let is_fault = skip != Skip::Guard || old.words.share_in(&new.words) == 100;
        if is_fault {
            return (!removed.is_used_by(old.version.text(&old.scope.range)))
                .then_some(Fault::Skipped(skip, range));
        }
    }
    if new.scope.is_broken || old.scope.is_broken || level(old) >= Some(Skip::Return) {
        return None;
    }
    if new.scope.expects_panic && !old.scope.expects_panic && new.fingerprint == old.fingerprint {
        return old.checks.iter().any(|check| check.is_deliberate).then_some(Fault::ExpectsPanic);
    }
    lost_assertions(old, new, gains, removed)
}

fn lost_assertions(
    old: &Placed<'_, '_>,
    new: &Placed<'_, '_>,
    gains: &Gains<'_>,
    removed: &Removed,
) -> Option<Fault> {
    let count = |test: &Test<'_>| test.checks.iter().filter(|check| check.is_deliberate).count();
    let had: HashSet<_> = old.checks.iter().map(|check| check.fingerprint).collect();
    let has: HashSet<_> =
        new.checks.iter().filter(|check| check.asserts).map(|check| check.fingerprint).collect();
    let gained = new.checks.iter().filter(|check| {
        !had.contains(&check.fingerprint) && (check.asserts || gains.helpers.contains(check.callee))
    });
    let gained: Vec<_> = gained.collect();
    let is_hollow = old.asserts && !new.asserts && gained.is_empty();
    let is_tabulated = new.scope.repeats && !old.scope.repeats && !gained.is_empty();
    // With a new name and new assertions, it is another test.
    let is_rewritten = new.scope.name != old.scope.name
        && gained.iter().any(|check| check.is_deliberate && !is_vague(check, new));
    if count(new) >= count(old) && !is_hollow
        || is_tabulated
        || is_rewritten
        || gained.len() > MAX_EDITS
    {
        return None;
    }
    let mut seen = has.clone();
    let is_gone = |check: &&Check<'_>| {
        (check.is_deliberate || is_hollow && check.asserts) && seen.insert(check.fingerprint)
    };
    let mut gone: Vec<_> = old.checks.iter().filter(is_gone).collect();
    for check in gained {
        let likeness = |at: &usize| gone[*at].words.likeness(&check.words);
        let closest = (0..gone.len()).max_by_key(likeness)?;
        // An `unwrap` that stood inside the assertion does not replace it.
        if !check.is_deliberate
            && check.callee.is_empty()
            && check.words.share_in(&gone[closest].words) == 100
            && !is_vague(gone[closest], old)
        {
            continue;
        }
        // One assertion of a new kind, or one helper, may do the work of many.
        let is_edit = check.is_deliberate
            && check.callee.is_empty()
            && likeness(&closest) >= EDITED
            && !calls_anew(new.version.text(&check.range), old)
            && !absorbs(check, &gone);
        if !is_edit && !is_vague(check, new) {
            return None;
        }
        gone.swap_remove(closest);
    }
    let was_lost = !gone.is_empty();
    let kept: HashSet<_> = old
        .checks
        .iter()
        .filter(|check| !check.is_deliberate && has.contains(&check.fingerprint))
        .map(|check| check.range.start)
        .collect();
    gone.retain(|check| {
        // `expect(getByText(…)).toBeTruthy()` says no more than the query in it.
        let is_redundant = is_vague(check, old) && check.range.clone().any(|at| kept.contains(&at));
        !is_redundant
            && !gains.hold(check, new)
            && !removed.is_used_by(old.version.text(&check.range))
    });
    if was_lost && gone.is_empty()
        || removed
            .is_dropped_from(old.version.text(&old.scope.range), new.version.text(&new.scope.range))
    {
        return None;
    }
    if is_hollow {
        Some(Fault::AssertsNothing)
    } else {
        was_lost.then_some(Fault::LostAssertions(gone.len()))
    }
}

fn is_vague(check: &Check<'_>, test: &Placed<'_, '_>) -> bool {
    VAGUE.iter().any(|sign| test.version.text(&check.range).contains(sign))
}

/// Whether an assertion calls something that the old test never named.
fn calls_anew(assertion: &str, old: &Test<'_>) -> bool {
    let callees =
        split(assertion).filter(|(at, word)| assertion[at + word.len()..].starts_with('('));
    callees
        .map(|(_, callee)| Words::of(callee))
        .any(|callee| callee.count() > 0 && callee.share_in(&old.words) == 0)
}

/// Whether one assertion has all the words of several.
fn absorbs(check: &Check<'_>, gone: &[&Check<'_>]) -> bool {
    gone.iter().filter(|old| old.words.share_in(&check.words) >= 90).count() > 1
}
