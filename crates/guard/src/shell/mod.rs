//! Commands as syntax trees, for POSIX shells and PowerShell.
//!
//! The parsers are our own because they run in the caller's process on text from a model: they must
//! end in linear time and bounded stack on any input, which the published crates do not promise.

mod posix;
mod powershell;
mod words;

use std::cell::OnceCell;
use std::rc::Rc;

use crate::Shell;

pub(crate) const MAX_BYTES: usize = 1 << 20;
pub(crate) const MAX_DEPTH: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum SyntaxError {
    #[error("it lacks {0}")]
    Missing(&'static str),
    #[error("it has a stray `{0}`")]
    Stray(char),
    #[error("it is longer than 1 MiB")]
    TooLong,
    #[error("it nests more than {MAX_DEPTH} levels deep")]
    TooDeep,
}

type Parsed<T> = Result<T, SyntaxError>;

pub(crate) fn parse(text: &str, shell: Shell) -> Parsed<Script> {
    if text.len() > MAX_BYTES {
        return Err(SyntaxError::TooLong);
    }
    let text = text.replace("\r\n", "\n");
    match shell {
        Shell::Posix => posix::Parser::new(&text, 0).whole(),
        Shell::PowerShell => powershell::parse(&text),
    }
}

pub(crate) type Script = Vec<Step>;

#[derive(Debug)]
pub(crate) struct Step {
    pub joint: Joint,
    pub pipeline: Vec<Command>,
}

/// How a step follows the one before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Joint {
    Always,
    And,
    Or,
}

#[derive(Debug)]
pub(crate) struct Command {
    pub kind: Kind,
    pub redirects: Vec<Redirect>,
}

#[derive(Debug)]
pub(crate) enum Kind {
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    Subshell(Script),
    Group(Script),
    /// `if`, `case` and `while`: after `head`, any of the branches may run.
    Choice {
        head: Script,
        branches: Vec<Script>,
    },
    For {
        name: String,
        values: Vec<Word>,
        body: Script,
    },
    Function {
        name: String,
        body: Rc<Command>,
    },
    /// Words that are expanded and not run, as in `[[ ]]`.
    Test(Vec<Word>),
    /// A PowerShell expression, whose value goes down the pipe.
    Value(Vec<Word>),
}

#[derive(Debug)]
pub(crate) struct Assignment {
    pub name: String,
    pub appends: bool,
    pub value: Word,
}

#[derive(Debug)]
pub(crate) enum Redirect {
    Read(Word),
    Write {
        target: Word,
        appends: bool,
        is_stdout: bool,
    },
    HereString(Word),
    /// Filled in when the parser reaches the end of the line.
    Heredoc(Rc<OnceCell<Word>>),
}

pub(crate) type Word = Vec<Part>;

#[derive(Debug)]
pub(crate) enum Part {
    Bare(String),
    Quoted(String),
    Variable {
        name: String,
        modifier: Modifier,
        quoted: bool,
    },
    Substitution {
        script: Script,
        quoted: bool,
    },
    /// `<(…)` or `>(…)`.
    Process(Script),
    Array(Vec<Word>),
    /// A value that we do not work out, such as arithmetic. It may hold substitutions.
    Opaque(Word),
}

#[derive(Debug)]
pub(crate) enum Modifier {
    None,
    /// `${X:-word}`.
    Default(Word),
    /// `${X%word}`.
    TrimEnd(Word),
}

impl From<Kind> for Command {
    fn from(kind: Kind) -> Self {
        Self { kind, redirects: Vec::new() }
    }
}

fn script_of(kind: Kind) -> Script {
    vec![Step { joint: Joint::Always, pipeline: vec![kind.into()] }]
}

fn push_char(word: &mut Word, c: char, quoted: bool) {
    match (word.last_mut(), quoted) {
        (Some(Part::Quoted(text)), true) | (Some(Part::Bare(text)), false) => text.push(c),
        (_, true) => word.push(Part::Quoted(c.into())),
        (_, false) => word.push(Part::Bare(c.into())),
    }
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The text that is left to parse.
struct Cursor<'t> {
    rest: &'t str,
}

impl<'t> Cursor<'t> {
    fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    fn bump(&mut self) -> Option<char> {
        let c = self.peek()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn at(&self, text: &str) -> bool {
        self.rest.starts_with(text)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'t str {
        let (taken, rest) =
            self.rest.split_at(self.rest.find(|c| !keep(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// The text before `end`, which is skipped too.
    fn take_until(&mut self, end: &str) -> Option<&'t str> {
        let (taken, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(taken)
    }

    fn expect(&mut self, text: &str, what: &'static str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(SyntaxError::Missing(what)) }
    }
}
