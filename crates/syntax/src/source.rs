//! A source file whose definitions are parsed only when they are asked for.

use std::cell::{Cell, OnceCell};
use std::ops::Range;
use std::time::{Duration, Instant};

use tree_sitter::{Node, Point, Tree};

use crate::lex::is_word_byte;
use crate::parse::parse_ranges;
use crate::units::{Unit, units};
use crate::{Language, Lexed, Limits, ParseError, lex};

/// Every tree has the offsets and lines of the whole text. A unit's tree looks like that of a file
/// with nothing else in it, but for the headers of the classes around a method.
pub struct Source<'a> {
    pub language: Language,
    pub text: &'a str,
    limits: Limits,
    is_whole: bool,
    lexed: OnceCell<Option<Lexed>>,
    layout: OnceCell<Layout>,
    line_starts: OnceCell<Vec<usize>>,
    time_spent: Cell<Duration>,
    failure: OnceCell<ParseError>,
}

struct Layout {
    units: Vec<(Unit, OnceCell<Option<Tree>>)>,
    /// Where each piece of a body starts, and whose it is, in order.
    owners: Vec<(usize, usize)>,
}

impl<'a> Source<'a> {
    /// `limits.time` is for all of the file's parses together.
    pub fn new(language: Language, text: &'a str, limits: Limits) -> Self {
        Self {
            language,
            text,
            limits,
            is_whole: false,
            lexed: OnceCell::new(),
            layout: OnceCell::new(),
            line_starts: OnceCell::new(),
            time_spent: Cell::default(),
            failure: OnceCell::new(),
        }
    }

    /// The same source as a single unit, with no lexer: the reference that shortcuts are tested against.
    #[must_use]
    pub fn whole(self) -> Self {
        Self { is_whole: true, ..Self::new(self.language, self.text, self.limits) }
    }

    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// `None` where only a parser can tell.
    pub fn lexed(&self) -> Option<&Lexed> {
        self.lexed
            .get_or_init(|| if self.is_whole { None } else { lex(self.language, self.text) })
            .as_ref()
    }

    fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| {
            let whole = || {
                vec![Unit { headers: Vec::new(), body: Vec::from_iter(Some(0..self.text.len())) }]
            };
            let units = self
                .lexed()
                .and_then(|lexed| units(self.language, &lexed.code))
                .unwrap_or_else(whole);
            let pieces = units
                .iter()
                .enumerate()
                .flat_map(|(id, unit)| unit.body.iter().map(move |piece| (piece.start, id)));
            let mut owners: Vec<_> = pieces.collect();
            owners.sort_unstable();
            Layout {
                units: units.into_iter().map(|unit| (unit, OnceCell::new())).collect(),
                owners,
            }
        })
    }

    /// Unit 0 is what lies outside every definition: imports, constants and script code.
    pub fn units(&self) -> impl Iterator<Item = &Unit> {
        self.layout().units.iter().map(|(unit, _)| unit)
    }

    pub fn unit(&self, index: usize) -> Option<&Unit> {
        self.layout().units.get(index).map(|(unit, _)| unit)
    }

    /// The index of the unit whose body holds the byte at `offset`.
    pub fn unit_at(&self, offset: usize) -> usize {
        let owners = &self.layout().owners;
        let piece = owners.partition_point(|(start, _)| *start <= offset);
        piece.checked_sub(1).map_or(0, |piece| owners[piece].1)
    }

    /// The root of a unit's tree. `None` if it is empty, or if a limit is passed: see [`Self::failure`].
    pub fn root(&self, unit: usize) -> Option<Node<'_>> {
        let (unit, tree) = self.layout().units.get(unit)?;
        tree.get_or_init(|| self.parse(unit)).as_ref().map(Tree::root_node)
    }

    /// The roots of the units that hold `offsets`, each once, in order.
    pub fn roots_at(
        &self,
        offsets: impl IntoIterator<Item = usize>,
    ) -> impl Iterator<Item = Node<'_>> {
        let mut units: Vec<_> = offsets.into_iter().map(|offset| self.unit_at(offset)).collect();
        units.sort_unstable();
        units.dedup();
        units.into_iter().filter_map(|unit| self.root(unit))
    }

    /// Each place where `word` stands whole, in code or not.
    pub fn occurrences<'w>(&'w self, word: &'w str) -> impl Iterator<Item = usize> + 'w {
        let bytes = self.text.as_bytes();
        let is_edge = move |at: Option<usize>| {
            at.and_then(|at| bytes.get(at)).is_none_or(|byte| !is_word_byte(*byte))
        };
        memchr::memmem::find_iter(bytes, word)
            .filter(move |at| is_edge(at.checked_sub(1)) && is_edge(Some(at + word.len())))
    }

    /// Whether any of the trees parsed so far has an error.
    pub fn has_syntax_error(&self) -> bool {
        let units = self.layout.get().into_iter().flat_map(|layout| &layout.units);
        units.filter_map(|(_, tree)| tree.get()?.as_ref()).any(|tree| tree.root_node().has_error())
    }

    /// Why some of the file could not be parsed.
    pub fn failure(&self) -> Option<&ParseError> {
        self.failure.get()
    }

    /// Notes that source inside one of this file's strings could not be parsed.
    pub fn fail(&self, error: ParseError) {
        self.failure.get_or_init(|| error);
    }

    /// The limits, with the time that is left.
    pub fn limits(&self) -> Limits {
        Limits { time: self.limits.time.saturating_sub(self.time_spent.get()), ..self.limits }
    }

    /// Runs `read`, which parses source from inside this file. Its time and its failure count as this file's.
    pub fn delegate<T>(&self, inner: &Source<'_>, read: impl FnOnce() -> T) -> T {
        let result = read();
        self.time_spent.set(self.time_spent.get() + inner.time_spent.get());
        match inner.failure() {
            Some(ParseError::TooSlow { .. }) => {
                self.fail(ParseError::TooSlow { limit: self.limits.time });
            }
            Some(error) => self.fail(error.clone()),
            None => {}
        }
        result
    }

    /// Parses a text that was made from part of this file, within this file's limits.
    pub fn parse_other(&self, language: Language, text: &str) -> Option<Tree> {
        let inner = Source::new(language, text, self.limits()).whole();
        self.delegate(&inner, || inner.parse(inner.units().next()?))
    }

    fn parse(&self, unit: &Unit) -> Option<Tree> {
        let mut pieces: Vec<&Range<usize>> = unit.headers.iter().chain(&unit.body).collect();
        pieces.dedup();
        if pieces.is_empty() || self.failure().is_some() {
            return None;
        }
        let line_starts = self.line_starts.get_or_init(|| {
            [0].into_iter()
                .chain(memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1))
                .collect()
        });
        let point = |offset: usize| {
            let row = line_starts.partition_point(|start| *start <= offset) - 1;
            Point::new(row, offset - line_starts[row])
        };
        let range = |piece: &&Range<usize>| tree_sitter::Range {
            start_byte: piece.start,
            end_byte: piece.end,
            start_point: point(piece.start),
            end_point: point(piece.end),
        };
        let started = Instant::now();
        let tree = parse_ranges(
            self.language,
            self.text,
            &pieces.iter().map(range).collect::<Vec<_>>(),
            self.limits(),
        );
        self.time_spent.set(self.time_spent.get() + started.elapsed());
        let limit = self.limits.time;
        tree.map_err(|error| {
            self.fail(if matches!(error, ParseError::TooSlow { .. }) {
                ParseError::TooSlow { limit }
            } else {
                error
            })
        })
        .ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::node;

    #[test]
    fn a_method_is_parsed_in_its_class_at_its_own_lines_whatever_breaks_elsewhere() {
        let text =
            "x = = 1\nclass A(B):\n    def a(self): pass\n\n    def b(self):\n        run()\n";
        let source = Source::new(Language::Python, text, Limits::default());
        let root = source.roots_at(source.occurrences("run")).next().unwrap();
        assert!(!root.has_error());
        let definitions = node::descendants(root)
            .filter(|node| node.is_named() && node.kind().ends_with("definition"));
        assert_eq!(definitions.map(node::line).collect::<Vec<_>>(), [2, 5]);
    }
}
