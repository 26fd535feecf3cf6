//! What an expression is known to be.

use std::rc::Rc;

use crate::FileId;

/// A union keeps this many options.
const MAX_OPTIONS: usize = 12;
/// Substituting gives up on a type with more parts than this.
const MAX_PARTS: u32 = 120;
const MAX_ENV: usize = 16;

/// A scope of a file, or for a type parameter its expression.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Place {
    pub file: FileId,
    pub index: u32,
}

impl Place {
    pub fn with(self, index: u32) -> Self {
        Self { index, ..self }
    }
}

/// What some type parameters stand for.
pub(super) type Env<'g> = Rc<[(Place, Value<'g>)]>;

#[derive(Debug, Clone, Default)]
pub(super) enum Value<'g> {
    #[default]
    Unknown,
    Outside(Rc<Outside<'g>>),
    Module(Place),
    /// A Go package, or a Python package with no `__init__.py`.
    Folder(&'g str),
    /// The type of which this is a value.
    Type(Rc<Value<'g>>),
    Instance(Place, Env<'g>),
    /// An instance of a type with no name, which sees the type parameters around it.
    Object(Place, Env<'g>),
    Function(Place, Env<'g>),
    Generic(Place),
    Projection(Rc<Projection<'g>>),
    Super(Place),
    Tuple(Rc<[Value<'g>]>),
    Union(Rc<[Value<'g>]>),
}

/// Something that the language or a library defines. A type and its values are not told apart.
#[derive(Debug)]
pub(super) struct Outside<'g> {
    pub name: &'g str,
    /// Its type arguments, as values.
    pub holds: Vec<Value<'g>>,
    /// What it is a member of.
    pub of: Value<'g>,
}

/// Rust's `T::Item`, which is known once `T` is.
#[derive(Debug)]
pub(super) struct Projection<'g> {
    pub of: Value<'g>,
    pub name: &'g str,
    /// What the trait says of it.
    pub declared: Value<'g>,
}

impl<'g> Outside<'g> {
    pub fn held(&self, place: usize) -> Value<'g> {
        self.holds.get(place).cloned().unwrap_or_default()
    }
}

impl<'g> Value<'g> {
    pub fn outside(name: &'g str, holds: impl Into<Vec<Self>>) -> Self {
        Self::Outside(Rc::new(Outside { name, holds: holds.into(), of: Self::Unknown }))
    }

    /// A member that no code in the repository defines.
    pub fn outside_member(&self, name: &'g str) -> Self {
        Self::Outside(Rc::new(Outside { name, holds: Vec::new(), of: self.clone() }))
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown)
    }

    pub fn known(self) -> Option<Self> {
        Some(self).filter(Self::is_known)
    }

    pub fn type_of(self) -> Self {
        self.map(|value| Self::Type(Rc::new(value)))
    }

    /// None for the unknown, and several for a union.
    pub fn options(&self) -> &[Self] {
        match self {
            Self::Unknown => &[],
            Self::Union(options) => options,
            one => std::slice::from_ref(one),
        }
    }

    pub fn map(&self, mut change: impl FnMut(Self) -> Self) -> Self {
        match self {
            Self::Unknown => Self::Unknown,
            Self::Union(options) => Self::union(options.iter().cloned().map(change)),
            one => change(one.clone()),
        }
    }

    pub fn union(values: impl IntoIterator<Item = Self>) -> Self {
        let mut kept: Vec<Self> = Vec::new();
        for value in values {
            for option in value.options() {
                if kept.len() < MAX_OPTIONS && !kept.iter().any(|it| it.is_like(option, 2)) {
                    kept.push(option.clone());
                }
            }
        }
        if kept.len() > 1 { Self::Union(kept.into()) } else { kept.pop().unwrap_or_default() }
    }

    /// Whether they are the same down to a depth.
    fn is_like(&self, other: &Self, depth: u8) -> bool {
        let all = |ours: &[Self], theirs: &[Self]| {
            depth == 0 || ours.iter().zip(theirs).all(|(a, b)| a.is_like(b, depth - 1))
        };
        match (self, other) {
            (Self::Unknown, Self::Unknown) => true,
            (Self::Outside(a), Self::Outside(b)) => {
                a.name == b.name
                    && a.holds.len() == b.holds.len()
                    && all(&a.holds, &b.holds)
                    && all(std::slice::from_ref(&a.of), std::slice::from_ref(&b.of))
            }
            (Self::Folder(a), Self::Folder(b)) => a == b,
            (Self::Projection(a), Self::Projection(b)) => a.name == b.name,
            (Self::Type(a), Self::Type(b)) => a.is_like(b, depth),
            (Self::Tuple(a), Self::Tuple(b)) | (Self::Union(a), Self::Union(b)) => all(a, b),
            (Self::Module(a), Self::Module(b))
            | (Self::Generic(a), Self::Generic(b))
            | (Self::Super(a), Self::Super(b))
            | (Self::Instance(a, _), Self::Instance(b, _))
            | (Self::Object(a, _), Self::Object(b, _))
            | (Self::Function(a, _), Self::Function(b, _)) => a == b,
            _ => false,
        }
    }

    /// Whether substituting may change it.
    pub fn is_open(&self) -> bool {
        self.is_open_within(3)
    }

    fn is_open_within(&self, depth: u8) -> bool {
        let is_open = |part: &Self| depth == 0 || part.is_open_within(depth - 1);
        match self {
            Self::Unknown | Self::Module(_) | Self::Folder(_) | Self::Super(_) => false,
            Self::Generic(_) | Self::Projection(_) | Self::Function(..) | Self::Object(..) => true,
            Self::Outside(outside) => outside.holds.iter().any(is_open),
            Self::Type(inner) => is_open(inner),
            Self::Instance(_, env) => env.iter().any(|(_, value)| is_open(value)),
            Self::Tuple(parts) | Self::Union(parts) => parts.iter().any(is_open),
        }
    }

    pub fn substitute(&self, env: &[(Place, Self)]) -> Self {
        if env.is_empty() { self.clone() } else { self.replace(env, &mut { MAX_PARTS }) }
    }

    fn replace(&self, env: &[(Place, Self)], budget: &mut u32) -> Self {
        if !self.is_open() {
            return self.clone();
        }
        let Some(left) = budget.checked_sub(1) else { return Self::Unknown };
        *budget = left;
        let mut inner = |value: &Self| value.replace(env, budget);
        match self {
            Self::Generic(place) => {
                env.iter().find(|(known, _)| known == place).map_or(self, |(_, it)| it).clone()
            }
            Self::Outside(it) => Self::outside(it.name, Vec::from_iter(it.holds.iter().map(inner))),
            Self::Type(of) => inner(of).type_of(),
            Self::Projection(it) => Self::Projection(Rc::new(Projection {
                of: inner(&it.of),
                name: it.name,
                declared: it.declared.clone(),
            })),
            Self::Tuple(parts) => Self::Tuple(parts.iter().map(inner).collect()),
            Self::Union(options) => Self::union(options.iter().map(inner)),
            Self::Instance(place, own) => {
                Self::Instance(*place, own.iter().map(|(name, it)| (*name, inner(it))).collect())
            }
            Self::Object(place, own) | Self::Function(place, own) => {
                let added = env.iter().filter(|(name, _)| own.iter().all(|(had, _)| had != name));
                let all = own.iter().map(|(name, it)| (*name, inner(it))).chain(added.cloned());
                let make =
                    if matches!(self, Self::Object(..)) { Self::Object } else { Self::Function };
                make(*place, all.take(MAX_ENV).collect())
            }
            _ => self.clone(),
        }
    }
}
