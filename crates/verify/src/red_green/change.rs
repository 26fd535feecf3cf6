//! A change, taken apart into its tests and the rest.

use std::collections::{HashMap, HashSet};

use baba_gates::Test;
use baba_repo::text::{self, Text};
use baba_repo::{Role, Snapshot, git, path};

use super::inline;
use crate::checks::is_test;
use crate::lists;
use crate::scratch::{Edit, TrialError};

/// A larger file stays as the change has it.
const MAX_BYTES: u64 = 64 << 20;

/// A changed file that holds tests.
pub struct TestFile {
    pub path: String,
    pub text: String,
    /// Empty in a language whose tests we cannot tell apart.
    pub all: Vec<Test>,
    pub added: Vec<Test>,
    /// Those that were there, and now read differently.
    pub edited: Vec<Test>,
    /// Without the change there is no such module, so its tests cannot pass.
    pub is_new_source: bool,
}

#[derive(Default)]
pub struct Change {
    pub tests: Vec<TestFile>,
    /// What takes back all but the tests.
    pub without_rest: Vec<Edit>,
    /// What takes back everything.
    pub without_any: Vec<Edit>,
    /// The first file of the rest that is code.
    pub code: Option<String>,
}

fn decoded(bytes: Option<&Vec<u8>>) -> String {
    let text = bytes.and_then(|bytes| Text::decode(bytes.clone()));
    text.map(|text| text::with_unix_newlines(text.content)).unwrap_or_default()
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

impl Change {
    pub fn since(
        snapshot: &Snapshot,
        revision: &str,
        is_secret: &dyn Fn(&str) -> bool,
    ) -> Result<Self, TrialError> {
        let mut change = Self::default();
        // By name, with each one's text. A test that only moved is not new.
        let mut earlier = HashMap::<String, HashSet<String>>::new();
        let mut candidates = Vec::new();
        for (file, before) in git::originals(snapshot.root(), revision, MAX_BYTES)? {
            let on_disk = snapshot.root().join(&file);
            let Ok(before) = before.transpose() else { continue };
            let is_readable =
                on_disk.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_BYTES)
                    && snapshot.real_path(&file).is_some();
            let after = is_readable.then(|| std::fs::read(&on_disk).ok()).flatten();
            let (old, new) = (decoded(before.as_ref()), decoded(after.as_ref()));
            let is_same = before == after || !old.is_empty() && old == new;
            if is_same || is_secret(&file) || after.is_none() && on_disk.symlink_metadata().is_ok()
            {
                continue;
            }
            let old_tests = baba_gates::tests_in(&file, &old);
            for test in &old_tests {
                earlier
                    .entry(test.name.clone())
                    .or_default()
                    .insert(squeezed(&old[test.header.end..test.extent.end]));
            }
            change.without_any.push((file.clone(), before.clone()));
            let role = Role::of(&file);
            let is_for_tests = matches!(role, Role::Test | Role::Fixture)
                || snapshot.get(&file).is_some_and(is_test)
                || lists("snap ambr", path::extension(&file))
                || file.ends_with("_tests.rs");
            if !is_for_tests {
                change.take_back(&file, before.as_ref(), &old, &new);
            }
            if role != Role::Fixture && (is_for_tests || file.ends_with(".rs")) && !new.is_empty() {
                candidates.push((file, new, old_tests, old, !is_for_tests && before.is_none()));
            }
        }
        for (path, text, old_tests, old, is_new_source) in candidates {
            let all = baba_gates::tests_in(&path, &text);
            let is_known = |test: &&Test| {
                earlier.get(&test.name).is_some_and(|texts| {
                    texts.contains(&squeezed(&text[test.header.end..test.extent.end]))
                })
            };
            let was =
                |test: &Test| old_tests.iter().find(|it| it.qualified_name == test.qualified_name);
            // A new row in a decorator's table is an edit too.
            let is_edited = |test: &&Test| {
                was(test).is_some_and(|it| {
                    squeezed(&old[it.extent.clone()]) != squeezed(&text[test.extent.clone()])
                })
            };
            let added: Vec<_> =
                all.iter().filter(|test| was(test).is_none() && !is_known(test)).cloned().collect();
            let edited: Vec<_> = all.iter().filter(is_edited).cloned().collect();
            let is_opaque = all.is_empty() && crate::checks::asserts_by_line(&path, &text);
            if is_opaque || !added.is_empty() || !edited.is_empty() {
                change.tests.push(TestFile { path, text, all, added, edited, is_new_source });
            }
        }
        Ok(change)
    }

    fn take_back(&mut self, file: &str, before: Option<&Vec<u8>>, old: &str, new: &str) {
        let mut bytes = before.cloned();
        if file.ends_with(".rs") && before.is_some() && !new.is_empty() {
            let ((old_code, _), (new_code, new_tests)) = (inline::split(old), inline::split(new));
            if squeezed(&old_code) == squeezed(&new_code) {
                return;
            }
            bytes = Some((old_code + &new_tests).into_bytes());
        }
        // Prose cannot be what a test depends on, so a change of tests and docs is one of tests only.
        if lists("md rst adoc", path::extension(file)) {
            return;
        }
        if baba_profile::language_of(file).is_some() {
            self.code.get_or_insert_with(|| file.to_owned());
        }
        self.without_rest.push((file.to_owned(), bytes));
    }
}
