//! The tests of a file, for those who ask about more than the ones that assert nothing.

use std::ops::Range;

use super::suite::{Skip, Suite};
use super::{Verdicts, is_collected};
use crate::{Options, Subject};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Test {
    pub name: String,
    /// With the names of the classes, modules and groups around it.
    pub qualified_name: String,
    /// From its keyword to the end of its name.
    pub header: Range<usize>,
    /// With its decorators or attributes.
    pub extent: Range<usize>,
}

fn test(suite: &Suite<'_>, test: usize) -> Test {
    let scope = &suite.scopes[test];
    Test {
        name: scope.name.to_owned(),
        qualified_name: suite.qualified_name(test),
        header: scope.header.clone(),
        extent: scope.extent(),
    }
}

fn subject<'a>(path: &'a str, text: &'a str, options: &'a Options) -> Option<Subject<'a>> {
    Subject::of(path, text, options).filter(|it| is_collected(it.source.language, path))
}

/// Every test that a runner would collect, in order.
pub fn tests_in(path: &str, text: &str) -> Vec<Test> {
    let options = Options::default();
    let Some(subject) = subject(path, text, &options) else { return Vec::new() };
    let mut suite = Suite::new(subject.source.language);
    suite.read_all(&subject);
    let mut tests: Vec<_> = suite.tests().map(|scope| test(&suite, scope)).collect();
    tests.sort_by_key(|test| test.header.start);
    tests
}

/// A test that runs and has an assertion that can fail. Parsing stops at the first.
pub fn asserting_test(path: &str, text: &str, options: &Options) -> Option<Test> {
    let subject = subject(path, text, options)?;
    let mut suite = Suite::new(subject.source.language);
    let counts = |suite: &Suite<'_>, test: usize| {
        let is_off = suite.skip_of(test).is_some_and(|(skip, _)| *skip >= Skip::ExpectedFailure);
        !is_off && !suite.scopes[test].is_broken
    };
    for unit in 0..subject.source.units().count() {
        let known = suite.scopes.len();
        suite.read(&subject, unit);
        let mut new = suite.tests().skip_while(|scope| *scope < known);
        let asserts = |scope: &usize| !suite.scopes[*scope].assertions.is_empty();
        if let Some(found) = new.find(|scope| asserts(scope) && counts(&suite, *scope)) {
            return Some(test(&suite, found));
        }
    }
    let tests: Vec<_> = suite.tests().filter(|test| counts(&suite, *test)).collect();
    let verdicts = Verdicts::follow(&mut suite, &tests, |_, _| {});
    tests.into_iter().find(|test| verdicts.asserts(*test)).map(|found| test(&suite, found))
}
