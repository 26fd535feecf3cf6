//! Rules over syntax trees and changes. A text scan finds the places that may matter, and only the
//! definitions around them are parsed.

mod assertion;
mod credential;
pub mod duplicate;
mod findings;
mod known;
mod lines;
mod rule;
mod sql;
mod suppress;
pub mod tampering;
mod violation;

use std::collections::HashSet;

use baba_repo::{Role, path};
use baba_syntax::{Language, Limits, ParseError, Source};

pub use crate::assertion::{Test, asserting_test, tests_in};
pub use crate::credential::{mask, mask_prose, mask_source, mask_tokens, secrets_in_prose};
pub use crate::findings::{Judged, findings};
pub use crate::known::{BASELINE_FILE, BaselineError, Known};
pub use crate::rule::{Gate, RED_GREEN, RULES, Rule};
pub use crate::violation::Violation;

#[derive(Debug, Clone)]
pub struct Options {
    pub gates: Vec<Gate>,
    /// Without it, test code inside a source file is passed over.
    pub include_tests: bool,
    /// More functions that count as assertions. A `*` stands for any characters.
    pub assertion_names: Vec<String>,
    pub limits: Limits,
    /// Parse whole files and skip every shortcut. It must change no result.
    pub exhaustive: bool,
}

impl Default for Options {
    fn default() -> Self {
        let gates = Gate::ALL.to_vec();
        Self {
            gates,
            include_tests: true,
            assertion_names: Vec::new(),
            limits: Limits::default(),
            exhaustive: false,
        }
    }
}

/// What a gate looks at.
pub(crate) struct Subject<'a> {
    pub path: &'a str,
    pub role: Role,
    pub source: Source<'a>,
    pub options: &'a Options,
}

impl<'a> Subject<'a> {
    /// `None` for a file in a language that the gates do not read.
    pub fn of(path: &'a str, text: &'a str, options: &'a Options) -> Option<Self> {
        let source = Source::new(language_of(path)?, text, options.limits);
        let source = if options.exhaustive { source.whole() } else { source };
        Some(Self { path, role: Role::of(path), source, options })
    }
}

pub fn language_of(file: &str) -> Option<Language> {
    let language = Language::of_extension(&path::extension(file).to_ascii_lowercase())?;
    (!matches!(language, Language::Ruby | Language::Php | Language::Java)).then_some(language)
}

/// Whether any of the chosen gates looks at such a file, changes aside.
pub fn reads(file: &str, options: &Options) -> bool {
    language_of(file).is_some()
        || options.gates.contains(&Gate::Credential) && credential::is_config(file)
}

/// The violations in one file, in order, before suppression. `text` has `\n` line ends.
pub fn violations(path: &str, text: &str, options: &Options) -> Result<Vec<Violation>, ParseError> {
    let mut violations = Vec::new();
    let Some(subject) = Subject::of(path, text, options) else {
        if reads(path, options) {
            credential::check_config(path, text, &mut violations);
            violations.sort_by_key(|violation| violation.range.start);
        }
        return Ok(violations);
    };
    for gate in &options.gates {
        match gate {
            Gate::Sql => sql::check(&subject, &mut violations),
            Gate::Assertion if options.include_tests => assertion::check(&subject, &mut violations),
            Gate::Credential => credential::check(&subject, &mut violations),
            Gate::Assertion | Gate::Tampering | Gate::Duplicate | Gate::RedGreen | Gate::Guide => {}
        }
    }
    if subject.source.has_syntax_error() {
        look_past_unclosed(&subject, &mut violations);
    }
    violations.sort_by_key(|violation| (violation.range.start, violation.rule.id));
    subject.source.failure().cloned().map_or(Ok(violations), Err)
}

/// Adds what an unclosed bracket or quote hid. The assertion gate recovers by itself, since it must
/// also know which helpers it could not read.
fn look_past_unclosed(subject: &Subject<'_>, violations: &mut Vec<Violation>) {
    let Some(text) = baba_syntax::without_unclosed(subject.source.language, subject.source.text)
    else {
        return;
    };
    let options = Options { limits: subject.source.limits(), ..subject.options.clone() };
    let Some(rest) = Subject::of(subject.path, &text, &options) else { return };
    let mut found = Vec::new();
    if options.gates.contains(&Gate::Sql) {
        sql::check(&rest, &mut found);
    }
    if options.gates.contains(&Gate::Credential) {
        credential::check(&rest, &mut found);
    }
    rest.source.failure().into_iter().for_each(|error| subject.source.fail(error.clone()));

    // Read in one piece, a query may have looked as if it were never run.
    let places = |violation: &Violation| {
        let ranges = [&violation.range].into_iter().chain(&violation.related);
        ranges.map(|range| (violation.rule.id, range.start)).collect::<Vec<_>>()
    };
    let seen_again: HashSet<_> = found.iter().flat_map(places).collect();
    violations
        .retain(|violation| !seen_again.contains(&(violation.rule.id, violation.range.start)));
    violations.append(&mut found);
}
