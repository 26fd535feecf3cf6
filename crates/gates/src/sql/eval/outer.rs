//! Names that are not local: the file's constants, fields and functions, and what it imports.

use std::collections::HashMap;
use std::rc::Rc;

use baba_syntax::Language;

use super::Evaluator;
use crate::sql::code::{Expr, Kind, Site, is_constant_name, is_self};
use crate::sql::embedded::HOST_VALUE;
use crate::sql::library::sounds_like_schema;
use crate::sql::program::{Definition, Space};
use crate::sql::text::Text;
use crate::sql::value::{Outer, Value};

const MAX_PATH: usize = 6;
/// With this many expressions open, a definition is no longer followed: the stack is finite.
const MAX_DEPTH: usize = 120;

#[derive(Clone)]
enum Meaning {
    Value(Value),
    Function {
        is_harmless: bool,
    },
    Class,
    /// It depends on definitions that refer to each other, so its value would depend on who asks first.
    Circular,
}

#[derive(Default)]
pub struct Lookups {
    known: HashMap<(Space, String), Option<Meaning>>,
    /// Those under way, innermost last.
    open: Vec<(Space, String)>,
    met_circle: bool,
}

impl Lookups {
    pub fn is_under_way(&self) -> bool {
        !self.open.is_empty()
    }
}

pub fn member(outer: &Outer, name: &str, site: Site) -> Value {
    if outer.path.len() >= MAX_PATH {
        return Text::unknown(site).into();
    }
    let path = outer.path.iter().cloned().chain([name.to_owned()]).collect();
    Value::Outer(Rc::new(Outer { path, is_called: false, site }))
}

impl Evaluator<'_> {
    pub(super) fn name(&mut self, name: &str, site: Site) -> Value {
        match self.local(name).map(|slot| self.scopes.read(slot)) {
            Some(Value::Text(text)) if text.is_bare_unknown() => {
                Text { unknown: Some(site), ..text }.into()
            }
            Some(value) => value,
            None if self.is_embedded && name.contains(HOST_VALUE) => Text::unknown(site).into(),
            None => {
                Value::Outer(Rc::new(Outer { path: vec![name.to_owned()], is_called: false, site }))
            }
        }
    }

    /// The same value, but never [`Value::Outer`].
    pub(super) fn resolve(&mut self, value: Value) -> Value {
        let Value::Outer(outer) = value else { return value };
        let unknown = || Value::from(Text::unknown(outer.site));
        let Some((first, mut members)) = outer.path.split_first() else { return unknown() };
        let mut meaning = if is_self(first) {
            Some(Meaning::Class)
        } else {
            self.meaning(Space::Variable, first)
        };
        while let (Some(Meaning::Class), [field, rest @ ..]) = (&meaning, members) {
            (meaning, members) = (self.meaning(Space::Field, field), rest);
        }
        match meaning {
            Some(Meaning::Function { is_harmless: true }) if outer.is_called => {
                Text::fixed().into()
            }
            _ if outer.is_called => unknown(),
            Some(Meaning::Value(value)) => {
                let value =
                    members.iter().fold(value, |value, name| value.member(name, outer.site));
                // What starts out empty is filled by code that is not followed.
                let text = value.written();
                let is_unfilled = text.characters.is_empty() && !matches!(value, Value::Text(_));
                if is_unfilled || text.is_bare_unknown() { unknown() } else { value }
            }
            None if self.is_named_as_constant(&outer.path) => Text::fixed().into(),
            _ => unknown(),
        }
    }

    /// For what another file defines, the name is all there is to go by.
    fn is_named_as_constant(&self, path: &[String]) -> bool {
        let is_input = |name: &String| {
            matches!(&**name, "env" | "request" | "req" | "GET" | "POST" | "META" | "COOKIES")
        };
        let is_go = self.program.source.language == Language::Go && !self.is_embedded;
        !path.iter().any(is_input)
            && path.iter().any(|name| is_constant_name(name) || is_go && sounds_like_schema(name))
    }

    /// Whether code that uses this definition may hold a statement without a cue of its own.
    pub fn carries_cue(&mut self, space: Space, name: &str, definition: Definition<'_>) -> bool {
        match definition {
            Definition::Class | Definition::Value(Expr { kind: Kind::Function(_), .. }) => false,
            Definition::Local(value) if !is_self_contained(value) => false,
            _ => matches!(
                self.meaning(space, name),
                Some(Meaning::Value(value)) if value.written().cue.is_some()
            ),
        }
    }

    fn meaning(&mut self, space: Space, name: &str) -> Option<Meaning> {
        let key = (space, name.to_owned());
        let lookups = &mut self.lookups;
        let is_circular = lookups.open.iter().rev().skip(1).any(|open| *open == key);
        let meaning = match lookups.known.get(&key) {
            _ if is_circular => Some(Meaning::Circular),
            Some(known) => known.clone(),
            None if self.depth > MAX_DEPTH => Some(Meaning::Circular),
            None => self.look_up(key),
        };
        self.lookups.met_circle |= matches!(meaning, Some(Meaning::Circular));
        meaning
    }

    fn look_up(&mut self, key: (Space, String)) -> Option<Meaning> {
        let definitions = self.program.definitions(key.0, &key.1);
        // A definition that names itself sees those before it.
        self.lookups.known.insert(key.clone(), None);
        self.lookups.open.push(key.clone());
        let had_met_circle = std::mem::take(&mut self.lookups.met_circle);
        // What is found on the way is reported when its own unit is run.
        let findings = std::mem::take(&mut self.findings);
        let mut meaning = None;
        self.depth += 2;
        for definition in definitions {
            self.in_frame(true, true, |this| {
                meaning = Some(this.define(meaning.take(), definition))
            });
            self.lookups.known.insert(key.clone(), meaning.clone());
        }
        self.depth -= 2;
        self.findings = findings;
        self.lookups.open.pop();
        if std::mem::replace(&mut self.lookups.met_circle, had_met_circle) {
            meaning = Some(Meaning::Circular);
            self.lookups.known.insert(key, meaning.clone());
        }
        meaning
    }

    /// What a name means after one more of its definitions.
    fn define(&mut self, before: Option<Meaning>, definition: Definition<'_>) -> Meaning {
        let was_harmless = !matches!(before, Some(Meaning::Function { is_harmless: false }));
        let before = match before {
            Some(Meaning::Value(value)) => value,
            _ => Value::Nothing,
        };
        Meaning::Value(match definition {
            Definition::Class => return Meaning::Class,
            Definition::Value(Expr { kind: Kind::Function(function), .. }) => {
                let returned = self.function(function, None).written();
                let is_harmless = returned.unknown.is_none() && !returned.characters.is_empty();
                return Meaning::Function { is_harmless: is_harmless && was_harmless };
            }
            Definition::Local(value) if !is_self_contained(value) => {
                before.either(Text::unknown(value.site).into())
            }
            Definition::Value(value) | Definition::Local(value) => before.either(self.known(value)),
            Definition::Element(value) => before.either(self.known(value).element().into()),
            Definition::Append(value) => before.plus(&self.known(value), value.site),
        })
    }
}

/// Whether an expression means the same outside its function.
fn is_self_contained(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Nothing | Kind::Scalar(_) => true,
        Kind::Name(name) => is_constant_name(name),
        Kind::Group(_) | Kind::Sum(_) => expr.operands().into_iter().all(is_self_contained),
        _ => expr.plain_text().is_some(),
    }
}
