//! A file's scopes, bindings and expressions, in one form for every language that has its types
//! followed. Reading never fails: an index that leads nowhere gives something empty.

use serde::{Deserialize, Serialize};

/// Expressions are numbered in the order of the text, so an id also serves as a point in time.
pub(crate) type ExprId = u32;
pub(crate) type ScopeId = u32;
pub(crate) type NameId = u32;

pub(crate) const UNKNOWN: ExprId = 0;
/// The file's own scope.
pub(crate) const TOP: ScopeId = 0;
/// In a script, the scope of what other files may import.
pub(crate) const EXPORTS: ScopeId = 1;

/// The name under which a scope binds the modules whose names it takes wholesale.
pub(crate) const GLOB: &str = "*";
/// A script's default export, or its `module.exports`.
pub(crate) const DEFAULT: &str = "default";
/// The members that answer to `x()`, `new x()` and `x[i]`.
pub(crate) const CALL: &str = "__call__";
pub(crate) const CONSTRUCT: &str = "new()";
pub(crate) const INDEX: &str = "__getitem__";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct List {
    pub start: u32,
    pub length: u32,
}

/// Names in different spaces do not hide one another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Space {
    Value,
    /// Only TypeScript and Rust keep types apart.
    Type,
    /// Only Rust keeps fields apart.
    Field,
    Fixture,
}

/// Types are expressions too: a class's name is the class, and [`Step::Instance`] one of its values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Expr {
    Unknown,
    Name {
        name: NameId,
        scope: ScopeId,
        space: Space,
    },
    Member {
        of: ExprId,
        name: NameId,
        space: Space,
    },
    Call {
        callee: ExprId,
        arguments: List,
    },
    New {
        callee: ExprId,
        arguments: List,
    },
    /// A function, with the type parameters that its first arguments and its wanted result settle.
    Settled {
        callee: ExprId,
        arguments: List,
        result: ExprId,
    },
    /// Type arguments, or any Python subscript.
    Apply {
        of: ExprId,
        arguments: List,
    },
    Step {
        of: ExprId,
        step: Step,
    },
    /// The function, type or module that a scope is the inside of.
    Define(ScopeId),
    /// A type parameter. The bound is a value.
    Generic {
        bound: ExprId,
    },
    /// A module, by the language's own spelling of it.
    Import(NameId),
    /// A value of one of the language's own types, with the values that it holds.
    Builtin {
        name: NameId,
        arguments: List,
    },
    Tuple(List),
    Union(List),
    /// A field that a Rust pattern takes out of a struct or variant.
    Payload {
        of: ExprId,
        variant: ExprId,
        field: NameId,
    },
    /// The bases of a class, as one value.
    Super(ScopeId),
    Macro(NameId),
    /// What pytest passes for a parameter.
    Fixture {
        name: NameId,
        scope: ScopeId,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Step {
    Instance,
    TypeOf,
    /// What a loop over it gives.
    Element,
    /// The first variable of a Go `range`.
    Key,
    Index,
    Await,
    /// Rust's `?`.
    Try,
    /// Python's `with`.
    Enter,
    /// Of a tuple.
    Item(u8),
    /// The declared type of a function's parameter.
    Parameter(u8),
    /// What a function returns, whatever it is given.
    Result,
    /// The bases of a class that `super(Class, self)` names.
    Super,
    /// The type that a function tests for.
    Guarded,
    /// The same value, but nothing holds the program to it.
    Assumed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum ScopeKind {
    Module,
    Block,
    Function,
    Type,
    Alias,
    /// Members for a type defined elsewhere: an `impl`, a Go method, a prototype's property.
    Extension,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Scope {
    pub kind: ScopeKind,
    /// It comes earlier. The file's scope is its own parent.
    pub parent: ScopeId,
    pub symbol: Option<u32>,
    /// Of [`Program::bindings`], sorted by name and then by time.
    pub bindings: List,
    pub generics: List,
    /// As values: a function's parameters, a type's bases, or the trait of an `impl`.
    pub inputs: List,
    /// As a value: what a function returns, a type stands for, or an extension extends.
    pub result: ExprId,
    /// The [`Expr::Generic`] that stands for a type's `self`.
    pub this: ExprId,
}

impl Scope {
    pub const fn new(kind: ScopeKind, parent: ScopeId) -> Self {
        let none = List { start: 0, length: 0 };
        Self {
            kind,
            parent,
            symbol: None,
            bindings: none,
            generics: none,
            inputs: none,
            result: UNKNOWN,
            this: UNKNOWN,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Origin {
    /// It holds in all of its scope, beside any twins.
    Item,
    /// With a type, which later assignments have to keep to.
    Declared,
    Assigned,
    /// Set on an instance from within a method.
    Attribute,
    /// By a test of its type, and only where that holds.
    Narrowed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Binding {
    pub name: NameId,
    pub space: Space,
    pub origin: Origin,
    pub value: ExprId,
    pub from: ExprId,
    /// The end of the branch that it is in. After that it may or may not have happened.
    pub until: Option<ExprId>,
}

/// What is called `from` elsewhere may be called through `to`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Rename {
    pub from: NameId,
    pub to: NameId,
    pub value: ExprId,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Program {
    /// Every name once, end to end.
    pub(super) spelling: String,
    pub(super) name_ends: Vec<u32>,
    pub exprs: Vec<Expr>,
    pub(super) lists: Vec<ExprId>,
    pub scopes: Vec<Scope>,
    pub(super) bindings: Vec<Binding>,
    pub renames: Vec<Rename>,
    /// Each extension, with the name of what it extends.
    pub extensions: Vec<(NameId, ScopeId)>,
    /// What `where` clauses say of other types than parameters: a value of each, and its bound.
    pub constraints: Vec<(ExprId, ExprId)>,
    /// Names besides those of symbols by which other files find this one.
    pub published: Vec<NameId>,
    /// Go's package clause.
    pub package: Option<NameId>,
    /// Python's `__all__`.
    pub public: Option<Vec<NameId>>,
}

fn slice<T>(all: &[T], list: List) -> &[T] {
    all.get(list.start as usize..).and_then(|rest| rest.get(..list.length as usize)).unwrap_or(&[])
}

impl Program {
    pub fn name(&self, id: NameId) -> &str {
        let end = |id: u32| self.name_ends.get(id as usize).map_or(0, |end| *end as usize);
        self.spelling.get(id.checked_sub(1).map_or(0, end)..end(id)).unwrap_or_default()
    }

    pub fn expr(&self, id: ExprId) -> Expr {
        self.exprs.get(id as usize).copied().unwrap_or(Expr::Unknown)
    }

    /// The `a` of `a.b.c`.
    pub fn root(&self, mut id: ExprId) -> ExprId {
        while let Expr::Member { of, .. } = self.expr(id)
            && of < id
        {
            id = of;
        }
        id
    }

    pub fn list(&self, list: List) -> &[ExprId] {
        slice(&self.lists, list)
    }

    pub fn scope(&self, id: ScopeId) -> &Scope {
        static EMPTY: Scope = Scope::new(ScopeKind::Module, TOP);
        self.scopes.get(id as usize).unwrap_or(&EMPTY)
    }

    /// A scope, and those around it.
    pub fn outwards(&self, from: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(from), |id| Some(self.scope(*id).parent).filter(|up| up < id))
    }

    pub fn bindings_in(&self, scope: ScopeId) -> &[Binding] {
        slice(&self.bindings, self.scope(scope).bindings)
    }

    /// In every space, the earliest first.
    pub fn bindings(&self, scope: ScopeId, name: &str) -> &[Binding] {
        let all = self.bindings_in(scope);
        let rest = &all[all.partition_point(|binding| self.name(binding.name) < name)..];
        match rest.first().filter(|first| self.name(first.name) == name) {
            Some(first) => &rest[..rest.partition_point(|binding| binding.name == first.name)],
            None => &[],
        }
    }

    pub fn is_sound(&self, symbols: usize) -> bool {
        self.scopes.iter().filter_map(|scope| scope.symbol).all(|index| (index as usize) < symbols)
    }
}
