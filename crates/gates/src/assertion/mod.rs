//! Tests that assert nothing. The reading of a file's tests is shared with the tampering gate.

mod census;
mod claim;
mod constant;
mod languages;
mod names;
mod reach;
mod reader;
mod repair;
mod shortcut;
pub(crate) mod suite;

use baba_syntax::Language;

pub use self::census::{Test, asserting_test, tests_in};
pub(crate) use self::languages::is_collected;
pub(crate) use self::names::suggests_check;
pub(crate) use self::reach::Verdicts;
use self::suite::{Scope, Suite};
use crate::rule::ASSERTION;
use crate::{Subject, Violation};

/// Each call is compared with each of their names.
const MAX_BROKEN_HELPERS: usize = 64;

pub(crate) fn check(subject: &Subject<'_>, violations: &mut Vec<Violation>) {
    let source = &subject.source;
    if !is_collected(source.language, subject.path) {
        return;
    }
    let mut suite = Suite::new(source.language);
    let survey = shortcut::survey(source);
    match &survey {
        Some(survey) => survey.doubtful_units.iter().for_each(|unit| suite.read(subject, *unit)),
        None => suite.read_all(subject),
    }
    if suite.has_syntax_error
        && source.units().count() == 1
        && let Some(repaired) = repair::repair(source)
    {
        // A helper that cannot be read may assert.
        let mut options = subject.options.clone();
        options.assertion_names.extend(repaired.names.into_iter().take(MAX_BROKEN_HELPERS));
        if let Some(sound) = Subject::of(subject.path, &repaired.text, &options) {
            check(&sound, violations);
            return sound.source.failure().into_iter().for_each(|error| source.fail(error.clone()));
        }
    }
    let tests: Vec<_> = suite.tests().filter(|test| suite.must_assert(*test)).collect();
    let verdicts = Verdicts::follow(&mut suite, &tests, |suite, name| {
        let units = survey.iter().flat_map(|survey| survey.units_defining(name));
        units.for_each(|unit| suite.read(subject, unit));
    });
    for test in tests.into_iter().filter(|test| !verdicts.asserts(*test)) {
        let scope = &suite.scopes[test];
        let fault = if scope.has_idle_assertion {
            "has no assertion that can fail"
        } else {
            "asserts nothing"
        };
        violations.push(Violation {
            rule: &ASSERTION,
            severity: ASSERTION.severity,
            range: scope.header.clone(),
            node_type: scope.node_type,
            message: format!("test `{}` {fault}", scope.label()),
            remedy: remedy(subject, scope).to_owned(),
            related: scope.attributes.clone(),
            identity: suite.qualified_name(test),
        });
    }
}

fn remedy(subject: &Subject<'_>, test: &Scope<'_>) -> &'static str {
    // A word of the file that gives its runner away, and how that runner asserts.
    let styles: &[(&str, &str)] = match subject.source.language {
        Language::Python if test.parent != suite::FILE => &[
            ("TestCase", "check the result: `self.assertEqual(actual, expected)`"),
            ("", "check the result: `assert actual == expected`"),
        ],
        Language::Python => &[("", "check the result: `assert actual == expected`")],
        Language::Go => &[
            ("stretchr/testify", "check the result: `require.Equal(t, want, got)`"),
            ("", "check the result: `if got != want { t.Errorf(…) }`"),
        ],
        Language::Rust => &[("", "check the result: `assert_eq!(actual, expected)`")],
        _ => &[
            ("@playwright/test", "check the page: `await expect(locator).toHaveText(expected)`"),
            ("node:test", "check the result: `assert.equal(actual, expected)`"),
            ("'ava'", "check the result: `t.is(actual, expected)`"),
            ("\"ava\"", "check the result: `t.is(actual, expected)`"),
            ("chai'", "check the result: `expect(actual).to.equal(expected)`"),
            ("chai\"", "check the result: `expect(actual).to.equal(expected)`"),
            ("", "check the result: `expect(actual).toEqual(expected)`"),
        ],
    };
    // Imports are at the top, and the rest is not searched once for every test.
    let head = &subject.source.text[..subject.source.text.floor_char_boundary(4096)];
    styles.iter().find(|(sign, _)| head.contains(sign)).map_or("", |(_, remedy)| remedy)
}
