//! What a file's tests and helpers are, in terms that all the languages share.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use baba_syntax::Language;

use super::reader::Reader;
use crate::Subject;

/// The scope that holds all others.
pub(crate) const FILE: usize = 0;
/// Titles are sentences, and may be of any length.
const MAX_LABEL: usize = 80;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A file, module, class or `describe` block.
    #[default]
    Group,
    Function,
    Test,
}

/// From the mildest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Skip {
    /// It may return before its first assertion.
    Guard,
    Conditional,
    ExpectedFailure,
    /// It always returns before its last statement.
    Return,
    Always,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Strength {
    Explicit,
    /// It can fail the test, but may be there for another reason, as `unwrap` often is.
    Incidental,
}

#[derive(Debug, Clone)]
pub(crate) struct Assertion {
    pub range: Range<usize>,
    pub strength: Strength,
}

/// A use of a name that a function of this file may have.
#[derive(Debug, Clone)]
pub(crate) struct Call<'a> {
    pub name: &'a str,
    pub range: Range<usize>,
    /// It counts as an assertion unless this file defines the name.
    pub is_trusted: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Scope<'a> {
    pub kind: Kind,
    pub name: &'a str,
    pub parent: usize,
    pub node_type: &'static str,
    /// From its keyword to the end of its name.
    pub header: Range<usize>,
    /// From its keyword to the end of its body.
    pub range: Range<usize>,
    pub attributes: Vec<Range<usize>>,
    pub skip: Option<(Skip, Range<usize>)>,
    pub focus: Option<Range<usize>>,
    pub expects_panic: bool,
    /// It runs over a table, or holds a loop.
    pub repeats: bool,
    pub is_broken: bool,
    /// It returns a value, so it may be a view or a callback that is only named like a test.
    pub returns_value: bool,
    /// It holds an assertion that cannot fail.
    pub has_idle_assertion: bool,
    /// Those that can fail, outside `children`.
    pub assertions: Vec<Assertion>,
    pub calls: Vec<Call<'a>>,
    pub children: Vec<usize>,
}

impl Scope<'_> {
    /// Its name, fit for one line of a message.
    pub fn label(&self) -> String {
        let name = &self.name[..self.name.floor_char_boundary(MAX_LABEL)];
        let cut = if name.len() < self.name.len() { "…" } else { "" };
        name.split_whitespace().collect::<Vec<_>>().join(" ") + cut
    }

    /// With its decorators or attributes.
    pub fn extent(&self) -> Range<usize> {
        self.attributes.first().map_or(self.range.start, |first| first.start)..self.range.end
    }

    pub fn mark(&mut self, skip: Skip, range: Range<usize>) {
        if self.skip.as_ref().is_none_or(|(known, _)| *known < skip) {
            self.skip = Some((skip, range));
        }
    }
}

/// It grows as units are read.
pub(crate) struct Suite<'a> {
    pub language: Language,
    pub scopes: Vec<Scope<'a>>,
    /// The functions that a name may stand for.
    pub definitions: HashMap<&'a str, Vec<usize>>,
    pub comments: Vec<Range<usize>>,
    pub has_syntax_error: bool,
    /// A Python class is met again with each of its methods, and is known by where its name ends.
    pub(super) groups: HashMap<usize, usize>,
    /// What the file imports from assertion libraries: local names, and the names that they stand for.
    pub(super) imported_assertions: HashMap<&'a str, &'a str>,
    read_units: HashSet<usize>,
}

impl<'a> Suite<'a> {
    pub fn new(language: Language) -> Self {
        Self {
            language,
            scopes: vec![Scope::default()],
            definitions: HashMap::new(),
            comments: Vec::new(),
            has_syntax_error: false,
            groups: HashMap::new(),
            imported_assertions: HashMap::new(),
            read_units: HashSet::new(),
        }
    }

    pub fn read(&mut self, subject: &Subject<'a>, unit: usize) {
        if self.read_units.insert(unit)
            && let Some(root) = subject.source.root(unit)
        {
            self.has_syntax_error |= root.has_error();
            Reader::new(self, subject).walk(root);
        }
    }

    pub fn read_all(&mut self, subject: &Subject<'a>) {
        (0..subject.source.units().count()).for_each(|unit| self.read(subject, unit));
    }

    pub fn tests(&self) -> impl Iterator<Item = usize> {
        (0..self.scopes.len()).filter(|scope| self.scopes[*scope].kind == Kind::Test)
    }

    /// A scope and those around it, up to the file.
    pub fn lineage(&self, scope: usize) -> impl Iterator<Item = &Scope<'a>> {
        let outer = |scope: &usize| (*scope != FILE).then(|| self.scopes[*scope].parent);
        std::iter::successors(Some(scope), outer).map(|scope| &self.scopes[scope])
    }

    /// The strongest mark on a test or around it.
    pub fn skip_of(&self, test: usize) -> Option<&(Skip, Range<usize>)> {
        self.lineage(test).filter_map(|scope| scope.skip.as_ref()).max_by_key(|(skip, _)| *skip)
    }

    pub(super) fn must_assert(&self, test: usize) -> bool {
        let is_skipped = self.lineage(test).any(|scope| {
            scope.skip.as_ref().is_some_and(|(skip, _)| !matches!(skip, Skip::Guard | Skip::Return))
        });
        !is_skipped && !self.scopes[test].returns_value
    }

    pub fn qualified_name(&self, test: usize) -> String {
        let separator = match self.language {
            Language::Python | Language::Go => ".",
            Language::Rust => "::",
            _ => " > ",
        };
        let names = self.lineage(test).map(|scope| scope.name).filter(|name| !name.is_empty());
        let mut names: Vec<_> = names.map(|name| &name[..name.floor_char_boundary(256)]).collect();
        names.reverse();
        names.join(separator)
    }
}
