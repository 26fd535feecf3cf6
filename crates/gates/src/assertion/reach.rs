//! Follows calls from tests to assertions, visiting each function and each name once.

use std::collections::{HashMap, HashSet};

use super::suite::{Call, Suite};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Target<'a> {
    Scope(usize),
    Name(&'a str),
}

/// Which scopes and names lead to an assertion.
pub(crate) struct Verdicts<'a> {
    asserting: HashSet<Target<'a>>,
    undefined: HashSet<&'a str>,
}

impl<'a> Verdicts<'a> {
    /// `load` reads the definitions of a name into the suite, if they are not there yet.
    pub fn follow(
        suite: &mut Suite<'a>,
        roots: &[usize],
        mut load: impl FnMut(&mut Suite<'a>, &str),
    ) -> Self {
        let mut pending: Vec<_> = roots.iter().map(|scope| Target::Scope(*scope)).collect();
        let mut users: HashMap<_, Vec<_>> =
            pending.iter().map(|root| (*root, Vec::new())).collect();
        let (mut found, mut trusted, mut undefined) = (Vec::new(), Vec::new(), HashSet::new());
        while let Some(target) = pending.pop() {
            let mut used = Vec::new();
            match target {
                Target::Name(name) => {
                    load(suite, name);
                    match suite.definitions.get(name) {
                        Some(scopes) => used.extend(scopes.iter().copied().map(Target::Scope)),
                        None => drop(undefined.insert(name)),
                    }
                }
                Target::Scope(scope) => {
                    let scope = &suite.scopes[scope];
                    // What did not parse may have been an assertion.
                    if scope.is_broken || scope.expects_panic || !scope.assertions.is_empty() {
                        found.push(target);
                        continue;
                    }
                    let calls = scope.calls.iter();
                    trusted.extend(
                        calls
                            .clone()
                            .filter(|call| call.is_trusted)
                            .map(|call| (call.name, target)),
                    );
                    used.extend(calls.map(|call| Target::Name(call.name)));
                    used.extend(scope.children.iter().copied().map(Target::Scope));
                }
            }
            for next in used {
                let users = users.entry(next).or_insert_with(|| {
                    pending.push(next);
                    Vec::new()
                });
                users.push(target);
            }
        }
        found.extend(
            trusted.iter().filter(|(name, _)| undefined.contains(name)).map(|(_, user)| user),
        );
        let mut asserting = HashSet::new();
        while let Some(target) = found.pop() {
            if asserting.insert(target) {
                found.extend(users.remove(&target).unwrap_or_default());
            }
        }
        Self { asserting, undefined }
    }

    pub fn asserts(&self, scope: usize) -> bool {
        self.asserting.contains(&Target::Scope(scope))
    }

    /// Whether it calls a function of this file that asserts.
    pub fn calls_helper(&self, call: &Call<'a>) -> bool {
        self.asserting.contains(&Target::Name(call.name))
    }

    /// Whether it calls a function of another file that is taken to assert.
    pub fn trusts(&self, call: &Call<'a>) -> bool {
        call.is_trusted && self.undefined.contains(call.name)
    }
}
