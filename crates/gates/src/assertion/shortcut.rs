//! Spares the parser the tests that evidently assert. It may only pass over a test that the full
//! reading would pass too, so whatever is unusual is left in doubt.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use baba_syntax::{Language, Source, is_word_byte};
use memchr::memmem;

use super::{claim, languages, names};

/// Words of Python by which one unit skips the tests of others.
const WIDE_SKIPS: [&str; 7] =
    ["pytestmark", "__test__", "skipTest", "SkipTest", "skip(", "xfail(", "importorskip"];

pub(super) struct Survey<'s> {
    source: &'s Source<'s>,
    code: &'s [u8],
    pub doubtful_units: Vec<usize>,
    definitions: OnceCell<HashMap<&'s [u8], Vec<usize>>>,
}

/// `None` if the whole file must be read.
pub(super) fn survey<'s>(source: &'s Source<'s>) -> Option<Survey<'s>> {
    let language = source.language;
    let mut survey =
        Survey { source, code: &[], doubtful_units: Vec::new(), definitions: OnceCell::new() };
    if language == Language::Rust && !source.is_whole() && !source.text.contains("test") {
        return Some(survey);
    }
    survey.code = &source.lexed()?.code;
    let mut places = match language {
        Language::Python => survey.python(),
        Language::Go => survey.go(),
        Language::Rust => survey.rust(),
        _ => return survey.javascript().is_empty().then_some(survey),
    };
    if !places.is_empty() {
        match language {
            Language::Python => places
                .extend(WIDE_SKIPS.iter().flat_map(|word| memmem::find_iter(survey.code, word))),
            Language::Go => places.extend(source.text.find("//go:build ignore")),
            _ => places.extend(memmem::find_iter(survey.code, "#![cfg")),
        }
    }
    survey.doubtful_units = places.into_iter().map(|place| source.unit_at(place)).collect();
    Some(survey)
}

impl<'s> Survey<'s> {
    /// The units that may define a function called `name`.
    pub fn units_defining(&self, name: &str) -> Vec<usize> {
        let definitions = self.definitions.get_or_init(|| {
            let mut definitions: HashMap<_, Vec<_>> = HashMap::new();
            let mut add = |at: usize| {
                definitions.entry(self.word_from(at)).or_default().push(self.source.unit_at(at))
            };
            match self.source.language {
                Language::Python => self.after("def").for_each(add),
                Language::Rust => self.after("fn").chain(self.after("macro_rules!")).for_each(add),
                _ => {
                    for at in self.after("func") {
                        let receiver =
                            self.code[at..].iter().take(256).position(|byte| *byte == b')');
                        add(receiver
                            .filter(|_| self.code.get(at) == Some(&b'('))
                            .map_or(at, |end| self.skip_blanks(at + end + 1)));
                    }
                    // A variable may hold a function, or a table of them.
                    for piece in self.source.units().take(1).flat_map(|unit| &unit.body) {
                        let starts_line = |at: &usize| {
                            self.code[..*at].ends_with(b"\n\t")
                                || self.code[..*at].ends_with(b"\n    ")
                        };
                        self.words(piece.clone())
                            .map(|(at, _)| at)
                            .filter(starts_line)
                            .for_each(&mut add);
                    }
                    self.after("var").filter(|at| self.source.unit_at(*at) == 0).for_each(add);
                }
            }
            definitions
        });
        definitions.get(name.as_bytes()).cloned().unwrap_or_default()
    }

    fn skip_blanks(&self, at: usize) -> usize {
        self.code.len() - self.code.get(at..).unwrap_or_default().trim_ascii_start().len()
    }

    /// The indentation of the line that holds `at`, unless that line starts far back.
    fn indent_at(&self, at: usize) -> Option<usize> {
        let from = at.saturating_sub(256);
        let line = memchr::memrchr(b'\n', &self.code[from..at]).map(|end| from + end + 1);
        line.map(|line| self.skip_blanks(line) - line)
    }

    fn word_from(&self, at: usize) -> &'s [u8] {
        let rest = self.code.get(at..).unwrap_or_default();
        &rest[..rest.iter().take_while(|byte| is_word_byte(**byte)).count()]
    }

    fn starts_word(&self, at: usize) -> bool {
        self.code[..at].last().is_none_or(|byte| !is_word_byte(*byte))
    }

    /// Where the code resumes after each use of `keyword`.
    fn after(&self, keyword: &'static str) -> impl Iterator<Item = usize> {
        let ends = memmem::find_iter(self.code, keyword)
            .filter(|at| self.starts_word(*at))
            .map(|at| at + keyword.len());
        ends.filter(|end| keyword.ends_with('!') || self.word_from(*end).is_empty())
            .map(|end| self.skip_blanks(end))
    }

    fn words(&self, range: Range<usize>) -> impl Iterator<Item = (usize, &'s str)> {
        let mut at = range.start;
        std::iter::from_fn(move || {
            let start =
                at + self.code.get(at..range.end)?.iter().position(|byte| is_word_byte(*byte))?;
            at = start + self.word_from(start).len();
            Some((start, self.source.text.get(start..at)?))
        })
    }

    /// The end of the brackets that open at `start`, or of the file.
    fn closing(&self, start: usize, open: u8, close: u8) -> usize {
        let mut depth = 0isize;
        let end = memchr::memchr2_iter(open, close, &self.code[start..]).find(|at| {
            depth += if self.code[start + at] == open { 1 } else { -1 };
            depth <= 0
        });
        end.map_or(self.code.len(), |end| start + end + 1)
    }

    /// Whether `body` has an assertion that can fail, before anything that might keep it from failing.
    /// `asserts` is given a word, where it starts, and the text after it.
    fn evidently(&self, body: Range<usize>, asserts: impl Fn(&str, usize, &str) -> bool) -> bool {
        let is_python = self.source.language == Language::Python;
        let (mut return_indent, mut has_handler) = (None, None);
        for (at, word) in self.words(body.clone()) {
            let rest = &self.source.text[at + word.len()..];
            match word {
                // A later line that is indented less shows that the `return` was in a block of its own.
                "return" if is_python => {
                    return_indent =
                        return_indent.into_iter().chain(self.indent_at(at).or(Some(0))).min();
                }
                "try"
                    if is_python
                        && !*has_handler.get_or_insert_with(|| {
                            memmem::find(&self.code[body.clone()], b"except").is_some()
                        }) => {}
                "return" | "try" => return false,
                "if" if self.may_never_hold(at + word.len()) => return false,
                _ if asserts(word, at, rest) => {
                    return return_indent.is_none_or(|outer| {
                        self.indent_at(at).is_some_and(|indent| indent < outer)
                    });
                }
                _ => {}
            }
        }
        false
    }

    fn may_never_hold(&self, at: usize) -> bool {
        let language = self.source.language;
        // Go may put a statement before the condition, and JavaScript one after it.
        let line =
            self.code[at..].iter().take(256).take_while(|byte| !matches!(byte, b'\n' | b'{'));
        let condition = line.clone().position(|byte| *byte == b';').map_or(at, |end| at + end + 1);
        match language {
            Language::Python | Language::Rust => {
                claim::never_holds(language, &self.source.text[at..])
            }
            Language::Go => claim::never_holds(language, &self.source.text[condition..]),
            _ => true,
        }
    }

    fn call_can_fail(&self, name: &str, arguments: Option<&str>, skipped: usize) -> bool {
        arguments.is_some_and(|arguments| {
            claim::call_can_fail(self.source.language, name, arguments, skipped)
        })
    }

    fn python(&self) -> Vec<usize> {
        let units: Vec<_> = self.source.units().collect();
        let indent = |start: usize| self.skip_blanks(start) - start;
        let is_evident = |name: usize| {
            let unit = self.source.unit_at(name);
            let [body] = &units[unit].body[..] else { return false };
            let line = memchr::memrchr(b'\n', &self.code[..name]).map_or(0, |at| at + 1);
            let is_own_unit = unit != 0 && indent(line) == indent(body.start);
            is_own_unit
                && self.evidently(name + self.word_from(name).len()..body.end, |word, at, rest| {
                    match word {
                        "assert" => claim::statement_can_fail(rest),
                        "raises" | "warns" => {
                            rest.starts_with('(')
                                && !rest.starts_with("(None)")
                                && self.code[..at].ends_with(b".")
                        }
                        _ => {
                            names::is_assertion(word)
                                && !self.code[..at].ends_with(b"def ")
                                && !self.code[..at].ends_with(b"@")
                                && self.call_can_fail(word, rest.strip_prefix('('), 0)
                        }
                    }
                })
        };
        let tests = self.after("def").filter(|name| self.code[*name..].starts_with(b"test"));
        tests.filter(|name| !is_evident(*name)).collect()
    }

    /// The starts of the tests, less those that are evident. `judge` gives a test's end and its verdict.
    fn doubtful(
        &self,
        tests: impl Iterator<Item = usize>,
        judge: impl Fn(usize) -> (usize, bool),
    ) -> Vec<usize> {
        let mut judged = 0;
        let is_doubtful = |start: &usize| {
            // One test inside another is not scanned twice.
            *start < judged || {
                let (end, is_evident) = judge(*start);
                judged = end;
                !is_evident
            }
        };
        tests.filter(is_doubtful).collect()
    }

    /// The first block after `start`.
    fn block(&self, start: usize) -> Range<usize> {
        let open =
            memchr::memchr(b'{', &self.code[start..]).map_or(self.code.len(), |at| start + at);
        open..self.closing(open, b'{', b'}')
    }

    fn go(&self) -> Vec<usize> {
        let tests = memmem::find_iter(self.code, "Test").filter(|at| {
            let before = self.code[..*at].trim_ascii_end();
            self.starts_word(*at) && (before.ends_with(b"func") || before.ends_with(b")"))
        });
        self.doubtful(tests, |name| {
            let body = self.block(name);
            let handle = self.words(name..body.start).nth(1).map_or("", |(_, handle)| handle);
            let asserts = |word: &str, at: usize, rest: &str| {
                let Some(rest) =
                    rest.strip_prefix('.').filter(|_| !self.code[..at].ends_with(b"."))
                else {
                    return false;
                };
                let (method, rest) = rest.split_at(self.word_from(at + word.len() + 1).len());
                match (word, method) {
                    ("assert" | "require", _) => {
                        let has_handle = rest
                            .get(1..)
                            .and_then(|rest| rest.strip_prefix(handle))
                            .is_some_and(|rest| rest.starts_with(','));
                        has_handle && self.call_can_fail(method, rest.strip_prefix('('), 1)
                    }
                    (_, "Error" | "Errorf" | "Fatal" | "Fatalf") => {
                        word == handle && rest.starts_with('(') && !rest.starts_with("()")
                    }
                    _ => false,
                }
            };
            (body.end, self.evidently(body, asserts))
        })
    }

    fn rust(&self) -> Vec<usize> {
        let mut scanned = 0;
        let tests = memmem::find_iter(self.code, "#[").filter(|at| {
            *at >= scanned && {
                scanned = self.closing(at + 1, b'[', b']');
                self.source.text.get(*at..scanned).is_some_and(languages::marks_test)
            }
        });
        self.doubtful(tests, |attribute| {
            let body = self.block(self.closing(attribute + 1, b'[', b']'));
            let is_function = self.words(attribute..body.start).any(|(_, word)| word == "fn");
            let asserts = |word: &str, at: usize, rest: &str| match word {
                "unwrap" | "expect" => rest.starts_with('(') && self.code[..at].ends_with(b"."),
                _ => {
                    names::is_assertion(word)
                        && self.call_can_fail(word, rest.strip_prefix("!("), 0)
                }
            };
            (body.end, is_function && self.evidently(body, asserts))
        })
    }

    fn javascript(&self) -> Vec<usize> {
        let is_test = |(at, word): &(usize, &str)| {
            let is_member =
                self.code[..*at].ends_with(b".") && !self.code[..*at].ends_with(b"Deno.");
            let next = self.code.get(self.skip_blanks(at + word.len()));
            matches!(*word, "it" | "test" | "specify" | "fit")
                && !is_member
                && matches!(next, Some(b'(' | b'.' | b'<'))
        };
        let tests =
            self.words(0..self.code.len()).filter(is_test).map(|(at, word)| at + word.len());
        self.doubtful(tests, |open| {
            if self.code.get(open) != Some(&b'(') {
                return (open, false);
            }
            let end = self.closing(open, b'(', b')');
            (
                end,
                self.evidently(open..end, |word, at, _| {
                    word == "expect" && self.has_matcher(at + word.len())
                }),
            )
        })
    }

    /// Whether `(subject).toSomething(expected)` starts at `open`, ends its statement and can fail.
    fn has_matcher(&self, open: usize) -> bool {
        // Bounded, since expectations can nest.
        let group = |open: usize| {
            let (window, mut depth) = (self.code.get(open..)?.iter().take(2048), 0isize);
            let mut depths = window.map(|byte| {
                depth += isize::from(*byte == b'(') - isize::from(*byte == b')');
                depth
            });
            depths
                .position(|depth| depth <= 0)
                .filter(|length| *length > 0)
                .map(|length| open + length + 1)
        };
        let can_fail = || {
            let dot = group(open).filter(|dot| self.code[*dot..].starts_with(b".to"))?;
            let bracket = dot + 1 + self.word_from(dot + 1).len();
            let next = self.code.get(self.skip_blanks(group(bracket)?));
            let text = self.source.text;
            Some(
                !matches!(next, Some(b'.' | b'('))
                    && claim::matcher_can_fail(
                        &text[open + 1..],
                        &text[dot + 1..bracket],
                        false,
                        &text[bracket + 1..],
                    ),
            )
        };
        can_fail() == Some(true)
    }
}
