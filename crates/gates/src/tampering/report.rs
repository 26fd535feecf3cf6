//! Puts what was found into words, once for each place.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use baba_syntax::Language;

use super::lines::LineMap;
use super::pairing::{Pairing, Placed};
use super::weakening::Fault;
use super::{Sides, Tampered};
use crate::assertion::suite::{Kind, Scope, Skip};
use crate::rule::TAMPERING;
use crate::{Violation, language_of};

/// A skip, and the tests that it newly holds back.
struct Mark<'f, 'a> {
    skip: Skip,
    range: Range<usize>,
    tests: Vec<Placed<'f, 'a>>,
}

pub struct Report<'f, 'a> {
    files: &'f [Sides<'a>],
    found: Vec<Tampered>,
    /// By file and the start of the mark, since one mark may skip many tests.
    skipped: BTreeMap<(usize, usize), Mark<'f, 'a>>,
    deleted: BTreeMap<usize, Vec<Placed<'f, 'a>>>,
}

impl<'f, 'a> Report<'f, 'a> {
    pub fn new(files: &'f [Sides<'a>]) -> Self {
        Self { files, found: Vec::new(), skipped: BTreeMap::new(), deleted: BTreeMap::new() }
    }

    pub fn weakened(&mut self, test: &Placed<'f, 'a>, fault: Fault) {
        let (what, remedy) = match fault {
            Fault::Skipped(skip, range) => {
                let mark = self.skipped.entry((test.file, range.start)).or_insert(Mark {
                    skip,
                    range,
                    tests: Vec::new(),
                });
                return mark.tests.push(*test);
            }
            Fault::ExpectsPanic => (
                "is now expected to panic".to_owned(),
                "remove `#[should_panic]` and mend the code",
            ),
            Fault::AssertsNothing => (
                "no longer has an assertion that can fail".to_owned(),
                "restore its assertions and mend the code",
            ),
            Fault::LostAssertions(1) => {
                ("lost an assertion".to_owned(), "restore it, or correct what it expects")
            }
            Fault::LostAssertions(count) => {
                (format!("lost {count} assertions"), "restore them, or correct what they expect")
            }
        };
        let noun = if test.scope.kind == Kind::Test { "test" } else { "helper" };
        let message = format!("{noun} `{}` {what}", test.scope.label());
        let identity = format!("weakened {}", test.qualified_name);
        self.add(test.file, violation(&test.scope, message, remedy, identity));
    }

    pub fn deleted(&mut self, test: &Placed<'f, 'a>) {
        self.deleted.entry(test.file).or_default().push(*test);
    }

    pub fn focused(&mut self, pairing: &Pairing<'f, 'a>) {
        let before = self.files.iter().flat_map(|file| &file.before.focused);
        let mut known: HashSet<_> = before.map(|(_, name)| name).collect();
        let renamed = pairing.pairs.iter().filter(|(old, _)| old.scope.focus.is_some());
        known.extend(renamed.map(|(_, new)| &new.qualified_name));
        for (index, file) in self.files.iter().enumerate() {
            for (scope, name) in file.after.focused.iter().filter(|(_, name)| !known.contains(name))
            {
                let message = format!("`{}` is focused, so other tests do not run", scope.label());
                let remedy = "remove `.only`, or the `f` of `fit` or `fdescribe`";
                self.add(index, violation(scope, message, remedy, format!("focused {name}")));
            }
        }
    }

    pub fn finish(mut self) -> Vec<Tampered> {
        for ((file, _), Mark { skip, range, tests }) in std::mem::take(&mut self.skipped) {
            self.add_skip(file, skip, range, &tests);
        }
        for (file, tests) in std::mem::take(&mut self.deleted) {
            self.add_deletions(file, &tests);
        }
        self.found.sort_by_cached_key(|found| {
            (found.change, found.violation.range.start, found.violation.identity.clone())
        });
        self.found
    }

    fn add(&mut self, change: usize, violation: Violation) {
        let is_in_before = self.files[change].change.after.is_none();
        self.found.push(Tampered { change, is_in_before, violation });
    }

    fn add_skip(&mut self, file: usize, skip: Skip, mark: Range<usize>, tests: &[Placed<'_, '_>]) {
        let Some(first) = tests.iter().min_by_key(|test| test.scope.header.start) else { return };
        let what = match skip {
            Skip::Always => "skipped",
            Skip::Conditional => "skipped on a condition",
            Skip::ExpectedFailure => "expected to fail",
            Skip::Return | Skip::Guard => "cut short by a `return`",
        };
        let remedy = match (skip, language_of(&self.files[file].change.path)) {
            (Skip::Return | Skip::Guard, _) => "remove the `return` and mend the code",
            (_, Some(Language::Rust)) => "remove the attribute and mend the code",
            (_, Some(Language::Go)) => "remove `t.Skip` and mend the code",
            _ => "remove the skip and mend the code",
        };
        let message = format!("{} now {what}", subject_of(first, tests.len()));
        let mut violation =
            violation(&first.scope, message, remedy, format!("skipped {}", first.qualified_name));
        let first_line = first.version.text(&mark).lines().next().unwrap_or_default();
        violation.related.push(std::mem::replace(
            &mut violation.range,
            mark.start..mark.start + first_line.len(),
        ));
        self.add(file, violation);
    }

    fn add_deletions(&mut self, file: usize, tests: &[Placed<'_, '_>]) {
        let change = self.files[file].change;
        let (Some(before), Some(first)) = (&change.before, tests.first()) else { return };
        let Some(after) = &change.after else {
            let message = format!(
                "{} gone with this file, but not the code under test",
                subject_of(first, tests.len())
            );
            let remedy = "restore the file, under a name that the runner collects";
            return self
                .add(file, violation(&first.scope, message, remedy, "deleted file".to_owned()));
        };
        let lines = LineMap::between(before, after);
        let functions = self.files[file].after.functions.iter();
        let functions: HashMap<_, _> =
            functions.map(|(name, range)| (name.trim_start_matches(['_', 'x']), range)).collect();
        for test in tests {
            let (what, remedy) = if functions.contains_key(test.scope.name) {
                ("no longer collected", "restore the name or mark by which the runner finds it")
            } else {
                ("gone", "restore the test and mend the code")
            };
            let message =
                format!("test `{}` is {what}, but the code under test remains", test.scope.label());
            let violation =
                violation(&test.scope, message, remedy, format!("deleted {}", test.qualified_name));
            let range = lines.place_of(test.scope.extent().start);
            self.add(file, Violation { range, related: Vec::new(), ..violation });
        }
    }
}

fn subject_of(first: &Placed<'_, '_>, count: usize) -> String {
    match count {
        1 => format!("test `{}` is", first.scope.label()),
        _ => format!("test `{}` and {} more are", first.scope.label(), count - 1),
    }
}

fn violation(scope: &Scope<'_>, message: String, remedy: &str, identity: String) -> Violation {
    Violation {
        rule: &TAMPERING,
        severity: TAMPERING.severity,
        range: scope.header.clone(),
        node_type: scope.node_type,
        message,
        remedy: remedy.to_owned(),
        related: scope.attributes.clone(),
        identity,
    }
}
