//! What one file says by itself. Nothing here depends on another file.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::extract::program::{ExprId, Program};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A file, or a namespace in one.
    Module,
    /// Structs, records and objects too.
    Class,
    /// Traits and protocols too.
    Interface,
    Enum,
    /// Any other named type.
    Type,
    Function,
    Method,
    Macro,
}

impl Kind {
    pub const ALL: [Self; 8] = {
        use Kind::*;
        [Module, Class, Interface, Enum, Type, Function, Method, Macro]
    };

    pub fn name(self) -> &'static str {
        match self {
            Self::Module => "module",
            Self::Class => "class",
            Self::Interface => "interface",
            Self::Enum => "enum",
            Self::Type => "type",
            Self::Function => "function",
            Self::Method => "method",
            Self::Macro => "macro",
        }
    }

    pub fn is_type(self) -> bool {
        matches!(self, Self::Class | Self::Interface | Self::Enum | Self::Type)
    }

    pub fn is_function(self) -> bool {
        matches!(self, Self::Function | Self::Method)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Symbol {
    pub name: String,
    pub kind: Kind,
    /// The definition around it, which comes earlier in the file. The file's own symbol has none.
    pub parent: Option<u32>,
    /// The type that it belongs to without standing in it: a receiver, an `impl`, an extension.
    pub owner: Option<String>,
    /// Where its name stands.
    pub line: u32,
    pub first_line: u32,
    pub last_line: u32,
    /// In the text with `\n` line ends.
    pub bytes: Range<u32>,
    /// Where its signature ends.
    pub body_start: u32,
    /// A test case that a runner would pick up.
    pub is_test: bool,
    /// No other file can name it. Only the languages that go by name say so.
    pub is_private: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Site {
    pub name: String,
    pub line: u32,
    pub caller: u32,
    pub receiver: Receiver,
    /// In [`Body::program`].
    pub callee: ExprId,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Receiver {
    None,
    /// One name, or the last of a path.
    Named(String),
    /// A field of `this` or `self`, which no local variable hides.
    Field(String),
    /// What looks like a new value of the type with this name.
    Constructed(String),
    Other,
}

/// A name that a symbol's text holds: a base type, an import, a variable.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Mention {
    pub symbol: u32,
    pub name: String,
    /// An import's alias, or a variable's type.
    pub detail: Option<String>,
}

/// All but the symbols, which are stored apart since most queries need only those.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Body {
    /// In the order of the text.
    pub sites: Vec<Site>,
    pub bases: Vec<Mention>,
    pub imports: Vec<Mention>,
    pub variables: Vec<Mention>,
    /// Empty in a language that goes by name.
    pub program: Program,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Facts {
    /// The first is the file itself.
    pub symbols: Vec<Symbol>,
    pub body: Body,
}

impl Facts {
    /// The names under which other files may look for something here.
    pub fn defined_names(&self) -> impl Iterator<Item = &str> {
        let owners = self.symbols.iter().filter_map(|symbol| symbol.owner.as_deref());
        let program = &self.body.program;
        let extended = program.extensions.iter().map(|(owner, _)| owner);
        let published = program.published.iter().chain(extended).map(|name| program.name(*name));
        self.symbols.iter().map(|symbol| symbol.name.as_str()).chain(owners).chain(published)
    }

    /// The names by which this file may refer to something elsewhere.
    pub fn used_names(&self) -> impl Iterator<Item = &str> {
        let called = self.body.sites.iter().map(|site| site.name.as_str());
        let program = &self.body.program;
        // Scala's import holds several names, and any word of it may be the one that is renamed.
        let aliased =
            self.body.imports.iter().filter(|it| it.detail.is_some() || it.name.contains(' '));
        let imported = aliased.flat_map(|import| import.name.split(['.', '\\', '{', ',', ' ']));
        let renamed = program.renames.iter().map(|rename| program.name(rename.from));
        called
            .chain(self.body.bases.iter().map(|base| base.name.as_str()))
            .chain(renamed)
            .chain(imported)
    }
}

/// Whether stored symbols can be followed without a check at each step.
pub(crate) fn are_sound(symbols: &[Symbol]) -> bool {
    let follows_parent = |(index, symbol): (usize, &Symbol)| match symbol.parent {
        Some(parent) => (parent as usize) < index,
        None => index == 0,
    };
    !symbols.is_empty() && symbols.iter().enumerate().all(follows_parent)
}

impl Body {
    /// The same for a stored body, in a file with so many symbols.
    pub fn is_sound(&self, symbols: usize) -> bool {
        let mentions = self.bases.iter().chain(&self.imports).chain(&self.variables);
        let mut holders =
            mentions.map(|mention| mention.symbol).chain(self.sites.iter().map(|s| s.caller));
        holders.all(|symbol| (symbol as usize) < symbols) && self.program.is_sound(symbols)
    }
}
