//! Finds what became of each test, wherever it went and whatever it is called now.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;
use std::ops::Deref;

use super::Sides;
use super::version::{Test, Version};
use super::words::{Index, Words};
use crate::assertion::suite::Skip;

/// The likeness from which a new test is an old one, edited and renamed.
const RENAMED: usize = 60;
/// The same for a test whose name is much as it was.
const REWORDED: usize = 30;
/// The same for a test of some size that another replaces in its own file.
const REWRITTEN: usize = 40;
/// Smaller tests share too much by chance.
const SIZEABLE: usize = 8;
/// The share of a test's words that another must have to have taken it in.
const MERGED: usize = 80;
/// The same for a table, which renames what it takes in.
const TABULATED: usize = 60;

/// A test and where it is.
#[derive(Clone, Copy)]
pub struct Placed<'f, 'a> {
    pub file: usize,
    pub version: &'f Version<'a>,
    test: &'f Test<'a>,
}

impl<'a> Deref for Placed<'_, 'a> {
    type Target = Test<'a>;

    fn deref(&self) -> &Test<'a> {
        self.test
    }
}

pub struct Pairing<'f, 'a> {
    /// Old and new, of tests and of helpers.
    pub pairs: Vec<(Placed<'f, 'a>, Placed<'f, 'a>)>,
    /// Tests that ran, and have no successor.
    pub lost: Vec<Placed<'f, 'a>>,
    added: Vec<Placed<'f, 'a>>,
}

impl<'f, 'a> Pairing<'f, 'a> {
    pub fn of(files: &'f [Sides<'a>]) -> Self {
        let mut pairing = Self::unpaired(files, |version| &version.helpers);
        pairing.pair_by(|helper| (helper.file, helper.test.qualified_name.as_str()));
        let helpers = pairing.pairs;

        let mut pairing = Self::unpaired(files, |version| &version.tests);
        let running = pairing.added.iter().filter(|test| !is_off(test));
        let running: HashSet<_> = running.map(|test| (test.file, test.fingerprint)).collect();
        let moved: HashSet<_> =
            pairing.added.iter().map(|test| (test.test.scope.name, test.fingerprint)).collect();
        pairing.pair_by(|test| (test.file, test.test.qualified_name.as_str(), test.fingerprint));
        pairing.pair_by(|test| (test.test.scope.name, test.fingerprint));
        // Before names, which may have passed from one test to another.
        pairing.pair_by(|test| (test.file, test.fingerprint));
        pairing.pair_by(|test| (test.file, test.test.qualified_name.as_str()));
        pairing.pair_by(|test| test.fingerprint);
        pairing.pair_by(|test| test.test.qualified_name.as_str());
        pairing.pair_by(|test| (test.file, test.test.scope.name));
        let grown = pairing
            .pairs
            .iter()
            .filter(|(old, new)| old.fingerprint != new.fingerprint || new.scope.repeats);
        let mut hosts: Vec<_> = grown.map(|(old, new)| (Some(*old), *new)).collect();
        hosts.extend(pairing.added.iter().map(|new| (None, *new)));
        hosts.retain(|(_, new)| !is_off(new) && new.asserts);
        let fresh =
            hosts.iter().filter(|(was, _)| was.is_none()).map(|(_, new)| *new).collect::<Vec<_>>();
        let fresh: HashMap<_, _> = (fresh.chunk_by(|one, next| one.file == next.file))
            .map(|tests| {
                (tests[0].file, (tests.len(), Words::union(tests.iter().map(|test| &test.words))))
            })
            .collect();
        let mut lost_counts: HashMap<_, usize> = HashMap::new();
        pairing.lost.iter().for_each(|old| *lost_counts.entry(old.file).or_default() += 1);
        pairing.pair_by_likeness();

        let index = Index::of(hosts.iter().map(|(_, new)| &new.test.words));
        let broken: HashMap<_, _> = (files.iter().enumerate())
            .filter(|(_, file)| file.after.has_syntax_error)
            .map(|(index, file)| (index, Words::of(&file.after.code)))
            .collect();
        let helper_words: Vec<_> = files
            .iter()
            .map(|file| Words::union(file.after.helpers.iter().map(|helper| &helper.words)))
            .collect();
        pairing.lost.retain(|old| {
            let is_duplicate = running.contains(&(old.file, old.fingerprint))
                || moved.contains(&(old.scope.name, old.fingerprint));
            let is_unread = broken
                .get(&old.file)
                .is_some_and(|words| Words::of(old.scope.name).share_in(words) == 100);
            let is_merged = || {
                index
                    .candidates(&old.words)
                    .into_iter()
                    .any(|host| takes_in(hosts[host], &helper_words[hosts[host].1.file], old))
            };
            // A file's tests were written anew: there are no fewer, and they speak of the same things.
            let is_spread = fresh.get(&old.file).is_some_and(|(count, words)| {
                lost_counts.get(&old.file).is_some_and(|lost| lost <= count)
                    && old.words.share_in(words) >= TABULATED
            });
            old.asserts && !is_off(old) && !is_spread && !is_duplicate && !is_unread && !is_merged()
        });
        pairing.pairs.extend(helpers);
        pairing
    }

    fn unpaired(files: &'f [Sides<'a>], list: fn(&'f Version<'a>) -> &'f Vec<Test<'a>>) -> Self {
        let all = |side: fn(&'f Sides<'a>) -> &'f Version<'a>| {
            let versions = files.iter().map(side).enumerate();
            versions
                .flat_map(|(file, version)| {
                    list(version).iter().map(move |test| Placed { file, version, test })
                })
                .collect()
        };
        Self { pairs: Vec::new(), lost: all(|file| &file.before), added: all(|file| &file.after) }
    }

    /// Pairs those with equal keys, in order.
    fn pair_by<K: Hash + Eq>(&mut self, key: impl Fn(&Placed<'f, 'a>) -> K) {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (index, new) in self.added.iter().enumerate() {
            waiting.entry(key(new)).or_default().push_back(index);
        }
        let mut pairs = Vec::new();
        for (index, old) in self.lost.iter().enumerate() {
            pairs.extend(
                waiting.get_mut(&key(old)).and_then(VecDeque::pop_front).map(|new| (index, new)),
            );
        }
        self.take(pairs);
    }

    fn pair_by_likeness(&mut self) {
        let names = |tests: &[Placed<'_, '_>]| -> Vec<_> {
            tests.iter().map(|test| name_words(test.scope.name)).collect()
        };
        let (old_names, new_names) = (names(&self.lost), names(&self.added));
        let by_body = Index::of(self.added.iter().map(|test| &test.test.words));
        let by_name = Index::of(new_names.iter());
        let mut offers = Vec::new();
        for (index, (old, name)) in self.lost.iter().zip(&old_names).enumerate() {
            for new in by_body.candidates(&old.words).into_iter().chain(by_name.candidates(name)) {
                let (body, name) =
                    (old.words.likeness(&self.added[new].words), name.likeness(&new_names[new]));
                let is_in_place = old.file == self.added[new].file && old.words.count() >= SIZEABLE;
                if body >= RENAMED
                    || is_in_place && body >= REWRITTEN
                    || name >= RENAMED && body >= REWORDED
                    || name == 100
                {
                    offers.push((std::cmp::Reverse(2 * body + name), index, new));
                }
            }
        }
        offers.sort_unstable();
        self.take(offers.into_iter().map(|(_, old, new)| (old, new)).collect());
    }

    /// Each test takes the first of its offers whose other side is still free.
    fn take(&mut self, offers: Vec<(usize, usize)>) {
        let free =
            |tests: &mut Vec<Placed<'f, 'a>>| -> Vec<_> { tests.drain(..).map(Some).collect() };
        let (mut lost, mut added) = (free(&mut self.lost), free(&mut self.added));
        for (old, new) in offers {
            if let Some(pair) = lost[old].zip(added[new]) {
                self.pairs.push(pair);
                (lost[old], added[new]) = (None, None);
            }
        }
        self.lost.extend(lost.into_iter().flatten());
        self.added.extend(added.into_iter().flatten());
    }
}

fn is_off(test: &Test<'_>) -> bool {
    matches!(test.skip, Some((Skip::Always | Skip::Return, _)))
}

/// Whether `host`, which was `was` before, now does what `old` did.
fn takes_in(
    (was, host): (Option<Placed<'_, '_>>, Placed<'_, '_>),
    helpers: &Words,
    old: &Test<'_>,
) -> bool {
    let share = old.words.share_in(&host.words);
    let has_grown = was.is_none_or(|was| old.words.share_in(&was.words) < share);
    let count = |test: &Test<'_>| test.checks.iter().filter(|check| check.asserts).count();
    let asserts_more = was.is_some_and(|was| count(&was) < count(&host));
    if host.scope.repeats {
        // The rows are in the table, and the steps may be in a helper.
        has_grown
            && (share >= TABULATED
                || share >= REWORDED && old.words.without(helpers).share_in(&host.words) >= MERGED)
    } else {
        asserts_more && share >= MERGED
    }
}

/// `test_totalPrice` and `TestTotalPrice` have the same words.
fn name_words(name: &str) -> Words {
    let mut spaced = String::new();
    for letter in name.chars().take(256) {
        if letter.is_uppercase() || letter == '_' {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase().filter(|letter| *letter != '_'));
    }
    Words::of(&spaced.replace("test", "").replace("should", ""))
}
