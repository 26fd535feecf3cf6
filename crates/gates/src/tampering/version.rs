//! One side of a changed file, with its tests in a form that can be compared.

use std::ops::Range;

use baba_repo::Role;
use baba_syntax::{Language, ParseError, SpanKind, lex};

use super::words::{Words, fingerprint};
use crate::assertion::suite::{Kind, Scope, Skip, Strength, Suite};
use crate::assertion::{Verdicts, is_collected, suggests_check};
use crate::{Options, Subject};

/// Assertions nest, so only the start of each is compared.
const MAX_CHECK_BYTES: usize = 1024;
/// Go checks that a step worked before it goes on. Such a check goes when the step does.
const PLUMBING: [&str; 3] = ["err != nil", "NoError(", "Nil(t, err"];

/// An assertion or a call.
pub struct Check<'a> {
    pub fingerprint: u64,
    pub words: Words,
    pub range: Range<usize>,
    /// Empty for an assertion.
    pub callee: &'a str,
    /// Whether it can fail the test, as far as its own file shows.
    pub asserts: bool,
    /// Whether that is what it is there for.
    pub is_deliberate: bool,
}

/// A test, or a helper that asserts.
pub struct Test<'a> {
    pub scope: Scope<'a>,
    pub qualified_name: String,
    /// The class, module or `describe` block around it.
    pub group: (&'a str, Range<usize>),
    pub skip: Option<(Skip, Range<usize>)>,
    pub asserts: bool,
    /// Of what follows its name.
    pub fingerprint: u64,
    /// Of all but its name.
    pub words: Words,
    pub checks: Vec<Check<'a>>,
}

#[derive(Default)]
pub struct Version<'a> {
    /// The text with its comments blanked.
    pub code: String,
    pub tests: Vec<Test<'a>>,
    pub helpers: Vec<Test<'a>>,
    /// The tests and groups that are focused, and their qualified names.
    pub focused: Vec<(Scope<'a>, String)>,
    /// Where the file's test code is. The rest is the product.
    pub test_code: Vec<Range<usize>>,
    /// Every function, and where it is.
    pub functions: Vec<(&'a str, Range<usize>)>,
    pub has_syntax_error: bool,
}

impl<'a> Version<'a> {
    pub fn read(path: &'a str, text: &'a str, options: &'a Options) -> Result<Self, ParseError> {
        let Some(subject) = Subject::of(path, text, options) else {
            return Ok(Self { code: text.to_owned(), ..Self::default() });
        };
        let language = subject.source.language;
        let is_collected = is_collected(language, path);
        let is_test_file = subject.role == Role::Test || is_collected && language != Language::Rust;
        let may_have_tests = is_test_file || is_collected && text.contains("test");
        if !may_have_tests {
            let spans = lex(language, text).map(|lexed| lexed.spans).unwrap_or_default();
            let comments = spans.into_iter().filter(|span| span.kind == SpanKind::Comment);
            return Ok(Self {
                code: blanked(text, comments.map(|span| span.range)),
                ..Self::default()
            });
        }
        let mut suite = Suite::new(language);
        suite.read_all(&subject);
        if let Some(error) = subject.source.failure() {
            return Err(error.clone());
        }
        let mut version = Self {
            code: blanked(text, suite.comments.iter().cloned()),
            test_code: Vec::from_iter(is_test_file.then_some(0..text.len())),
            has_syntax_error: suite.has_syntax_error,
            ..Self::default()
        };
        version.collect(suite, is_collected, is_test_file);
        Ok(version)
    }

    fn collect(&mut self, mut suite: Suite<'a>, is_collected: bool, is_test_file: bool) {
        let mut ids: Vec<_> = (1..suite.scopes.len()).collect();
        ids.sort_by_key(|id| suite.scopes[*id].header.start);
        let verdicts = Verdicts::follow(&mut suite, &ids, |_, _| {});
        for id in ids {
            let scope = &suite.scopes[id];
            let is_test_module = |scope: &Scope<'_>| {
                scope
                    .attributes
                    .iter()
                    .any(|range| self.code[range.clone()].starts_with("#[cfg(test"))
            };
            let is_test_code = is_test_file || suite.lineage(id).any(is_test_module);
            if scope.focus.is_some() && is_collected {
                self.focused.push((scope.clone(), suite.qualified_name(id)));
            }
            if !is_test_file && (scope.kind == Kind::Test || is_test_module(scope)) {
                self.test_code.push(scope.extent());
            }
            let is_local = suite.lineage(id).skip(1).any(|outer| outer.kind != Kind::Group);
            match scope.kind {
                Kind::Test if is_collected => self.tests.push(self.test(&suite, &verdicts, id)),
                Kind::Function if is_test_code && !is_local => {
                    self.functions.push((scope.name, scope.extent()));
                    if verdicts.asserts(id)
                        || scope.has_idle_assertion
                        || suggests_check(scope.name)
                    {
                        self.helpers.push(self.test(&suite, &verdicts, id));
                    }
                }
                _ => {}
            }
        }
    }

    pub fn text(&self, range: &Range<usize>) -> &str {
        self.code.get(range.clone()).unwrap_or_default()
    }

    fn test(&self, suite: &Suite<'a>, verdicts: &Verdicts<'a>, id: usize) -> Test<'a> {
        let scope = &suite.scopes[id];
        let (mut checks, mut pending) = (Vec::new(), vec![scope]);
        while let Some(inner) = pending.pop() {
            for assertion in &inner.assertions {
                checks.push(self.check(
                    &assertion.range,
                    "",
                    true,
                    assertion.strength == Strength::Explicit,
                ));
            }
            for call in &inner.calls {
                let asserts = verdicts.calls_helper(call) || verdicts.trusts(call);
                let is_statement =
                    self.code[..call.range.start].trim_end_matches("await ").ends_with([' ', '\t'])
                        && !self.code[..call.range.start].trim_end().ends_with(['=', ',', '(']);
                let is_deliberate = asserts
                    && is_statement
                    && verdicts.calls_helper(call)
                    && suggests_check(call.name);
                checks.push(self.check(&call.range, call.name, asserts, is_deliberate));
            }
            let children = inner.children.iter().map(|child| &suite.scopes[*child]);
            pending.extend(children.filter(|child| child.kind != Kind::Test));
        }

        let body = self.text(&(scope.header.end..scope.range.end));
        let table =
            if scope.repeats { self.text(&(scope.extent().start..scope.header.end)) } else { "" };
        let group = &suite.scopes[scope.parent];
        Test {
            qualified_name: suite.qualified_name(id),
            group: (group.name, group.range.clone()),
            skip: suite.skip_of(id).cloned(),
            asserts: verdicts.asserts(id),
            fingerprint: fingerprint(body),
            words: Words::of(&[table, body].join(" ")),
            checks,
            scope: Scope { assertions: Vec::new(), calls: Vec::new(), ..scope.clone() },
        }
    }

    fn check(
        &self,
        range: &Range<usize>,
        callee: &'a str,
        asserts: bool,
        is_deliberate: bool,
    ) -> Check<'a> {
        let text = self.text(range);
        let text = &text[..text.floor_char_boundary(MAX_CHECK_BYTES)];
        Check {
            fingerprint: fingerprint(text),
            words: if asserts { Words::of(text) } else { Words::default() },
            range: range.start..range.start + text.len(),
            callee,
            asserts,
            is_deliberate: is_deliberate && !PLUMBING.iter().any(|sign| text.contains(sign)),
        }
    }

    /// The code that is not test code.
    pub fn product(&self) -> String {
        blanked(&self.code, self.test_code.iter().cloned())
    }
}

/// Offsets and lines stay as they are.
fn blanked(text: &str, ranges: impl Iterator<Item = Range<usize>>) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for range in ranges {
        let blanks = bytes.get_mut(range).into_iter().flatten().filter(|byte| **byte != b'\n');
        blanks.for_each(|byte| *byte = b' ');
    }
    String::from_utf8(bytes).unwrap_or_else(|_| text.to_owned())
}
