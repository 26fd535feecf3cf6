//! The one small language that all others are lowered to. It keeps only what can shape a text.

use std::ops::Range;

/// A place in the source.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    pub start: usize,
    pub end: usize,
    pub node_type: &'static str,
}

impl Site {
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

/// Its depth is bounded, so it may be walked by recursion.
pub struct Expr {
    pub site: Site,
    pub kind: Kind,
}

pub enum Kind {
    /// Null, or no value at all.
    Nothing,
    /// A number or a truth value, after these operands are evaluated.
    Scalar(Vec<Expr>),
    /// Anything that is not understood, with its operands.
    Opaque(Vec<Expr>),
    Literal(Literal),
    /// A template whose tag binds the substitutions.
    Tagged(Box<Expr>, Literal),
    Name(String),
    Member(Box<Expr>, String),
    Index(Box<Expr>, Box<Expr>),
    Sum(Vec<Expr>),
    /// Python's `%`.
    Percent(Box<Expr>, Box<Expr>),
    /// Python's `*`.
    Repeat(Box<Expr>, Box<Expr>),
    Or(Vec<Expr>),
    And(Vec<Expr>),
    Not(Box<Expr>),
    /// Whether the first equals the second, or is one of its elements.
    Among(Box<Expr>, Box<Expr>),
    /// A list, a map or an object.
    Group(Vec<Item>),
    Call(Box<Expr>, Vec<Item>),
    Assign(Binding, Box<Expr>, Box<Expr>),
    /// Statements in the scope around them. The value is that of the last.
    Sequence(Vec<Expr>),
    /// Statements in a scope of their own.
    Block(Vec<Expr>),
    /// A test, and arms of which exactly one runs. The first is for a true test, the second for a false one.
    Branch(Box<Expr>, Vec<Expr>),
    /// The pattern, what it ranges over, and the body. The value is the list of the body's values.
    Loop(Box<[Expr; 3]>),
    Function(Box<Function>),
    /// Also a Rust `impl` or `mod`.
    Class(String, Vec<Expr>),
    Return(Box<Expr>),
    /// A value that is handed on while the function continues.
    Yield(Box<Expr>),
    Throw(Vec<Expr>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    Declare,
    Set,
    Append,
    /// Python's `global`.
    Share,
}

/// An argument or an element, with its key if it has one.
pub struct Item {
    pub key: Option<String>,
    pub value: Expr,
}

pub struct Function {
    /// `None` for a closure.
    pub name: Option<String>,
    pub parameters: Vec<Parameter>,
    pub body: Expr,
}

pub struct Parameter {
    pub pattern: Expr,
    /// The compiler guarantees that it holds a number or a truth value.
    pub is_scalar: bool,
}

pub struct Literal {
    pub pieces: Vec<Piece>,
    /// Whether its source holds a cue: see [`super::cues`].
    pub has_cue: bool,
}

pub enum Piece {
    Text(Decoded),
    Hole(Expr),
}

/// Text with its escapes resolved.
#[derive(Default)]
pub struct Decoded {
    pub text: String,
    /// Offsets in `text` and in the source, from which the two run in step.
    pub anchors: Vec<(usize, usize)>,
}

impl Decoded {
    pub fn push(&mut self, text: &str, source_offset: usize) {
        self.anchors.push((self.text.len(), source_offset));
        self.text.push_str(text);
    }

    pub fn source_offset(&self, offset: usize) -> usize {
        let before = self.anchors.partition_point(|(at, _)| *at <= offset);
        self.anchors[..before].last().map_or(0, |(at, source)| source + offset - at)
    }
}

impl Expr {
    /// A name or a chain of members, with dots.
    pub fn path(&self) -> Option<String> {
        match &self.kind {
            Kind::Name(name) => Some(name.clone()),
            Kind::Member(object, name) => Some(format!("{}.{name}", object.path()?)),
            _ => None,
        }
    }

    /// The last name of a path.
    pub fn last_name(&self) -> Option<&str> {
        match &self.kind {
            Kind::Name(name) | Kind::Member(_, name) => Some(name),
            _ => None,
        }
    }

    /// The text of a string without substitutions.
    pub fn plain_text(&self) -> Option<&str> {
        let Kind::Literal(literal) = &self.kind else { return None };
        match &literal.pieces[..] {
            [Piece::Text(decoded)] => Some(&decoded.text),
            _ => None,
        }
    }

    /// The names that a pattern binds.
    pub fn bound_names(&self) -> Vec<&str> {
        match &self.kind {
            Kind::Name(name) => vec![name],
            Kind::Group(_) | Kind::Opaque(_) => {
                self.operands().into_iter().flat_map(Self::bound_names).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn operands(&self) -> Vec<&Self> {
        use Kind::*;
        match &self.kind {
            Nothing | Name(_) | Literal(_) | Tagged(..) => Vec::new(),
            Scalar(all)
            | Opaque(all)
            | Sum(all)
            | Or(all)
            | And(all)
            | Sequence(all)
            | Block(all)
            | Class(_, all)
            | Throw(all) => all.iter().collect(),
            Member(one, _) | Not(one) | Return(one) | Yield(one) => vec![one],
            Index(a, b) | Percent(a, b) | Repeat(a, b) | Among(a, b) | Assign(_, a, b) => {
                vec![a, b]
            }
            Group(items) => items.iter().map(|item| &item.value).collect(),
            Call(callee, items) => {
                [&**callee].into_iter().chain(items.iter().map(|item| &item.value)).collect()
            }
            Branch(test, arms) => [&**test].into_iter().chain(arms).collect(),
            Loop(parts) => parts.iter().collect(),
            Function(function) => vec![&function.body],
        }
    }
}

/// The names by which a method reaches its own object or class.
pub fn is_self(name: &str) -> bool {
    matches!(name, "self" | "cls" | "this")
}

/// `LIKE_THIS`.
pub fn is_constant_name(name: &str) -> bool {
    name.len() > 1
        && name.bytes().any(|byte| byte.is_ascii_uppercase())
        && !name.bytes().any(|byte| byte.is_ascii_lowercase())
}
