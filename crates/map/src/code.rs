//! The small language that every source file is reduced to: names, strings, calls and classes.
//!
//! It has no conditions. Every branch counts, since a route behind an `if` is still a route.

use std::collections::BTreeSet;

/// Stands for a part of a path that only running the program would reveal.
pub const UNKNOWN_TEXT: &str = "…";
/// Where a JavaScript module keeps `module.exports`.
pub const COMMON_EXPORTS: &str = "<exports>";
/// The method that holds a class's per-instance field initialisers.
pub const FIELDS: &str = "<fields>";
/// The named argument that holds the block of a Ruby call.
pub const BLOCK: &str = "<block>";

#[derive(Debug, Default)]
pub struct Program {
    pub body: Vec<Expr>,
    /// The modules that it imports, as written.
    pub imports: BTreeSet<String>,
    /// The names that a JavaScript module exports, with their lines.
    pub exports: Vec<(String, usize)>,
    /// The types that it hands to a database library.
    pub stored_types: Vec<Expr>,
    /// Ruby and PHP classes. Their `bases` are the names that the one parent may have.
    pub qualified_classes: Vec<Class>,
    pub bytes: usize,
}

impl Program {
    pub fn imports_from(&self, prefix: &str) -> bool {
        self.imports
            .range(prefix.to_owned()..)
            .next()
            .is_some_and(|module| module.starts_with(prefix))
    }
}

#[derive(Debug, Clone, Default)]
pub enum Expr {
    #[default]
    Unknown,
    Bool(bool),
    /// A string or a symbol.
    Text(String),
    Name(String),
    Member(Box<Expr>, String),
    Call(Box<Call>),
    /// Strings or lists, joined.
    Concat(Vec<Expr>),
    List(Vec<Expr>),
    Record(Vec<(String, Expr)>),
    /// A struct literal. Fields given by position have an empty name.
    Build(Box<Expr>, Vec<(String, Expr)>),
    /// Alternatives, of which the first known one counts.
    Either(Vec<Expr>),
    /// Some value of this type.
    Typed(Box<Expr>),
    Function(Box<Function>),
    Class(Box<Class>),
    Import(String),
    /// Brings every name of a module into scope.
    ImportAll(Box<Expr>),
    /// A module written inside another.
    Module(Vec<Expr>),
    Declare(Box<Binding>),
    /// Changes a variable or a member.
    Assign(Box<Expr>, Box<Expr>),
    Return(Box<Expr>),
    Loop(Box<Loop>),
    /// Has the value of its last part.
    Sequence(Vec<Expr>),
    /// A sequence with names of its own.
    Block(Vec<Expr>),
}

#[derive(Debug, Clone)]
pub struct Binding {
    pub name: String,
    pub value: Expr,
    pub line: usize,
}

#[derive(Debug, Clone, Default)]
pub struct Call {
    pub callee: Expr,
    pub args: Vec<Expr>,
    pub named: Vec<(String, Expr)>,
    /// Of the callee's last name, so that each link of a chain has its own.
    pub line: usize,
}

#[derive(Debug, Clone)]
pub struct Loop {
    /// Several names take an item apart.
    pub names: Vec<String>,
    pub items: Expr,
    pub body: Expr,
}

#[derive(Debug, Clone, Default)]
pub struct Function {
    /// Empty if it has none.
    pub name: String,
    pub line: usize,
    /// Each with the value that stands in for a missing argument.
    pub params: Vec<(String, Expr)>,
    /// What a method calls its object.
    pub receiver: Option<String>,
    /// The type of a method that is declared outside it.
    pub owner: Option<String>,
    pub decorators: Vec<Call>,
    pub body: Expr,
    /// It calls something that is named like a step in building routes.
    pub may_route: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Class {
    pub name: String,
    pub line: usize,
    pub bases: Vec<Expr>,
    /// Decorators, annotations, derives and the keys of struct tags.
    pub decorators: Vec<Call>,
    /// Declarations of its members.
    pub body: Vec<Expr>,
    pub is_abstract: bool,
}

impl Expr {
    pub fn name(name: &str) -> Self {
        Self::Name(name.to_owned())
    }

    pub fn text(text: &str) -> Self {
        Self::Text(text.to_owned())
    }

    pub fn declare(name: &str, mut value: Self, line: usize) -> Self {
        value.christen(name);
        Self::Declare(Box::new(Binding { name: name.to_owned(), value, line }))
    }

    pub fn assign(target: Self, mut value: Self) -> Self {
        value.christen(target.last_name().unwrap_or_default());
        Self::Assign(Box::new(target), Box::new(value))
    }

    /// Names a function after the variable that holds it, through wrappers like `guarded(() => …)`.
    pub fn christen(&mut self, name: &str) {
        match self {
            Self::Function(function) if function.name.is_empty() => {
                name.clone_into(&mut function.name)
            }
            Self::Call(call) if matches!(call.callee, Self::Name(_)) => {
                call.args.iter_mut().for_each(|arg| arg.christen(name));
            }
            _ => {}
        }
    }

    #[must_use]
    pub fn member(self, name: &str) -> Self {
        Self::Member(Box::new(self), name.to_owned())
    }

    #[must_use]
    pub fn typed(self) -> Self {
        match self {
            Self::Unknown => self,
            _ => Self::Typed(Box::new(self)),
        }
    }

    pub fn last_name(&self) -> Option<&str> {
        match self {
            Self::Name(name) | Self::Member(_, name) => Some(name),
            _ => None,
        }
    }

    /// `a.b.c`, if it is nothing but names.
    pub fn dotted(&self) -> Option<String> {
        match self {
            Self::Name(name) => Some(name.clone()),
            Self::Member(object, name) => Some(format!("{}.{name}", object.dotted()?)),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The items of a list, or itself.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }
}

impl Call {
    /// The callee's last name, or `""`.
    pub fn name(&self) -> &str {
        self.callee.last_name().unwrap_or_default()
    }

    pub fn option(&self, name: &str) -> Option<&Expr> {
        self.named.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }
}

impl Class {
    pub fn members(&self) -> impl Iterator<Item = &Binding> {
        self.body.iter().filter_map(|member| match member {
            Expr::Declare(binding) => Some(&**binding),
            _ => None,
        })
    }

    pub fn member(&self, name: &str) -> Option<&Expr> {
        self.members().find(|member| member.name == name).map(|member| &member.value)
    }

    pub fn methods(&self) -> impl Iterator<Item = &Function> {
        self.members().filter_map(|member| match &member.value {
            Expr::Function(function) => Some(&**function),
            _ => None,
        })
    }

    pub fn is_decorated(&self, names: &[&str]) -> bool {
        self.decorators.iter().any(|decorator| names.contains(&decorator.name()))
    }

    /// Whether it sets a member to true.
    pub fn sets(&self, name: &str) -> bool {
        matches!(self.member(name), Some(Expr::Bool(true)))
    }
}
