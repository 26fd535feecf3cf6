//! A file's units, lowered as they are needed, and what they define for each other.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{HashMap, HashSet};

use baba_syntax::{Language, Source, SpanKind};

use super::code::{Binding, Expr, Kind, is_self};
use super::lower::lower;
use super::search::may_define;

/// Each search reads the whole text. After this many, it is cheaper to parse all of it.
const MAX_SEARCHES: usize = 200;

/// What a longer function returns is not looked into.
pub const MAX_HELPER: usize = 800;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Space {
    Variable,
    /// Of any class in the file.
    Field,
}

#[derive(Clone, Copy)]
pub enum Definition<'p> {
    Value(&'p Expr),
    Append(&'p Expr),
    /// It holds some element of this.
    Element(&'p Expr),
    /// Assigned inside a function, where names may mean something else.
    Local(&'p Expr),
    Class,
}

impl Definition<'_> {
    fn offset(self) -> usize {
        match self {
            Self::Value(expr) | Self::Append(expr) | Self::Element(expr) | Self::Local(expr) => {
                expr.site.start
            }
            Self::Class => 0,
        }
    }
}

type Definitions<'p> = Vec<(Space, &'p str, Definition<'p>)>;
/// The statements of each unit.
pub type Units = Vec<OnceCell<Vec<Expr>>>;

pub struct Program<'p> {
    pub source: &'p Source<'p>,
    include_tests: bool,
    units: &'p Units,
    definitions: RefCell<HashMap<(Space, String), Vec<Definition<'p>>>>,
    searches: Cell<usize>,
}

impl<'p> Program<'p> {
    pub fn new(source: &'p Source<'p>, units: &'p Units, include_tests: bool) -> Self {
        Self {
            source,
            include_tests,
            units,
            definitions: RefCell::default(),
            searches: Cell::new(0),
        }
    }

    pub fn statements(&self, unit: usize) -> &'p [Expr] {
        let Some(cell) = self.units.get(unit) else { return &[] };
        if let Some(statements) = cell.get() {
            return statements;
        }
        let statements = cell.get_or_init(|| {
            let root = self.source.root(unit);
            root.map(|root| lower(self.source, root, self.include_tests)).unwrap_or_default()
        });
        let mut definitions = self.definitions.borrow_mut();
        for (space, name, definition) in self.defined_in(statements) {
            definitions.entry((space, name.to_owned())).or_default().push(definition);
        }
        statements
    }

    pub fn defined_in(&self, statements: &'p [Expr]) -> Definitions<'p> {
        let mut index = Index { language: self.source.language, found: Vec::new() };
        statements.iter().for_each(|statement| index.outside_functions(statement, None));
        index.found
    }

    /// Every definition of a name, in order.
    pub fn definitions(&self, space: Space, name: &str) -> Vec<Definition<'p>> {
        for unit in self.units_with(name, |at| may_define(self.source, space, at..at + name.len()))
        {
            self.statements(unit);
        }
        let known = self.definitions.borrow();
        let mut definitions = known.get(&(space, name.to_owned())).cloned().unwrap_or_default();
        definitions.sort_by_key(|definition| definition.offset());
        definitions
    }

    /// The units where `name` stands at an offset that is wanted. None once every unit is lowered.
    pub fn units_with(&self, name: &str, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        let Some(lexed) = self.source.lexed().filter(|_| self.units.len() > 1) else {
            return vec![0];
        };
        if self.searches.replace(self.searches.get() + 1) == MAX_SEARCHES {
            (0..self.units.len()).for_each(|unit| _ = self.statements(unit));
        }
        if self.has_stopped_searching() {
            return Vec::new();
        }
        let is_live =
            |at: &usize| lexed.span_at(*at).is_none_or(|span| span.kind == SpanKind::String);
        let places = self.source.occurrences(name).filter(is_live).filter(|at| is_wanted(*at));
        let mut units: Vec<_> = places.map(|at| self.source.unit_at(at)).collect();
        units.dedup();
        units
    }

    pub fn has_stopped_searching(&self) -> bool {
        self.searches.get() > MAX_SEARCHES
    }
}

struct Index<'p> {
    language: Language,
    found: Definitions<'p>,
}

impl<'p> Index<'p> {
    /// `class` is the space of the class that `expr` is in.
    fn outside_functions(&mut self, expr: &'p Expr, class: Option<Space>) {
        let space = class.unwrap_or(Space::Variable);
        match &expr.kind {
            Kind::Function(function) => {
                if let Some(name) = &function.name
                    && expr.site.range().len() <= MAX_HELPER
                {
                    self.found.push((space, name, Definition::Value(expr)));
                    // In Rust, it may be a method or a module's function.
                    if class == Some(Space::Variable) {
                        self.found.push((Space::Field, name, Definition::Value(expr)));
                    }
                }
                return self.inside_function(expr, &mut HashSet::new());
            }
            Kind::Class(name, members) => {
                self.found.push((Space::Variable, name, Definition::Class));
                let is_rust = self.language == Language::Rust;
                let space = if is_rust { Space::Variable } else { Space::Field };
                return members
                    .iter()
                    .for_each(|member| self.outside_functions(member, Some(space)));
            }
            Kind::Assign(binding, target, value) => match (&target.kind, &value.kind) {
                (Kind::Name(_), Kind::Nothing) => {}
                (Kind::Name(name), _) if *binding == Binding::Append => {
                    self.found.push((space, name, Definition::Append(value)));
                }
                (Kind::Name(name), _) => self.found.push((space, name, Definition::Value(value))),
                _ if class.is_none() => self.destructure(target, value),
                _ => {}
            },
            Kind::Loop(parts) if class.is_none() => self.destructure(&parts[0], &parts[1]),
            _ => {}
        }
        expr.operands().into_iter().for_each(|operand| self.outside_functions(operand, class));
    }

    fn destructure(&mut self, pattern: &'p Expr, value: &'p Expr) {
        let names = pattern.bound_names().into_iter();
        self.found.extend(names.map(|name| (Space::Variable, name, Definition::Element(value))));
    }

    fn inside_function(&mut self, expr: &'p Expr, locals: &mut HashSet<&'p str>) {
        match &expr.kind {
            Kind::Function(function) => {
                locals.extend(function.parameters.iter().flat_map(|one| one.pattern.bound_names()));
            }
            Kind::Assign(Binding::Declare, target, _) => locals.extend(target.bound_names()),
            Kind::Assign(Binding::Share, names, value) => self.destructure(names, value),
            Kind::Assign(_, target, value) => match &target.kind {
                Kind::Name(name)
                    if self.language != Language::Python && !locals.contains(&**name) =>
                {
                    self.found.push((Space::Variable, name, Definition::Local(value)));
                }
                Kind::Member(object, name) if object.last_name().is_some_and(is_self) => {
                    self.found.push((Space::Field, name, Definition::Local(value)));
                }
                _ => {}
            },
            _ => {}
        }
        expr.operands().into_iter().for_each(|operand| self.inside_function(operand, locals));
    }
}
