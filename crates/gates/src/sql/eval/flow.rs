//! Assignments, branches, loops and functions.

use std::collections::BTreeMap;
use std::rc::Rc;

use baba_syntax::Language;

use super::scope::Slot;
use super::{Evaluator, Frame};
use crate::sql::code::{Binding, Expr, Function, Kind, Site, is_self};
use crate::sql::library;
use crate::sql::text::Text;
use crate::sql::value::{Group, Value};

impl Evaluator<'_> {
    pub(super) fn local(&self, name: &str) -> Option<Slot> {
        self.scopes.find(name, self.frame.horizon)
    }

    pub(super) fn in_scope<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.enter();
        let result = run(self);
        // What is stored and never read here may be meant for code that cannot be seen.
        for unread in self.scopes.leave() {
            self.findings.escape(&unread);
        }
        result
    }

    /// Gives what is returned. A frame that `is_apart` sees the file's definitions, but no variables.
    pub(super) fn in_frame<T>(
        &mut self,
        is_apart: bool,
        is_function: bool,
        run: impl FnOnce(&mut Self) -> T,
    ) -> Value {
        self.in_scope(|this| {
            let depth = this.scopes.depth();
            let horizon = if is_apart { depth } else { this.frame.horizon };
            let frame = Frame { depth, horizon, is_function, ..Frame::default() };
            let around = std::mem::replace(&mut this.frame, frame);
            run(this);
            std::mem::replace(&mut this.frame, around).returned
        })
    }

    /// Gives what it returns. With `list`, it is a callback that is given an element and its index.
    pub(super) fn function(&mut self, function: &Function, list: Option<&Value>) -> Value {
        let is_apart = function.name.is_some() && !self.frame.is_function;
        let mut returned = Value::Nothing;
        self.alternatives(2, |this, arm| {
            if arm == 0 {
                returned = this.in_frame(is_apart, true, |this| {
                    this.frame.is_followed = list.is_some() || this.lookups.is_under_way();
                    for (position, parameter) in function.parameters.iter().enumerate() {
                        let text = match (list, position) {
                            _ if parameter.is_scalar => Text::fixed(),
                            (Some(list), 0) => {
                                this.bind_element(&parameter.pattern, list);
                                continue;
                            }
                            (Some(_), 1) => Text::fixed(),
                            _ => Text::unknown(parameter.pattern.site),
                        };
                        this.bind(Binding::Declare, &parameter.pattern, text.into());
                    }
                    this.eval(&function.body)
                });
            }
            Value::Nothing
        });
        returned
    }

    pub(super) fn hand_over(&mut self, value: &Expr, leaves: bool) -> Value {
        let value = if self.frame.is_followed { self.known(value) } else { self.eval(value) };
        self.findings.escape(&value);
        self.frame.returned = std::mem::take(&mut self.frame.returned).either(value);
        self.frame.has_left |= leaves;
        Value::Nothing
    }

    pub(super) fn assign(
        &mut self,
        binding: Binding,
        target: &Expr,
        value: &Expr,
        site: Site,
    ) -> Value {
        if let (Kind::Group(targets), Kind::Group(values)) = (&target.kind, &value.kind)
            && targets.len() == values.len()
        {
            for (target, (_, value)) in targets.iter().zip(self.arguments(values)) {
                self.bind(binding, &target.value, value);
            }
            return Value::Nothing;
        }
        match binding {
            Binding::Share => Value::Nothing,
            Binding::Append => {
                let addition = self.known(value);
                self.append(target, &addition, site);
                Value::Nothing
            }
            Binding::Declare | Binding::Set => {
                let value = self.eval(value);
                self.bind(binding, target, value.clone());
                value
            }
        }
    }

    pub(super) fn append(&mut self, target: &Expr, addition: &Value, site: Site) -> Value {
        let current = self.known(target);
        let is_printed = target.path().is_some_and(|path| library::sounds_like_output(&path));
        if matches!(&current, Value::Text(text) if text.is_bare_unknown()) && !is_printed {
            self.findings.escape(addition);
        }
        let sum = current.plus(addition, site);
        self.bind(Binding::Set, target, sum.clone());
        sum
    }

    fn bind(&mut self, binding: Binding, target: &Expr, value: Value) {
        match &target.kind {
            Kind::Name(name) if is_self(name) && binding == Binding::Declare => {}
            Kind::Name(name) => {
                let slot = match binding {
                    Binding::Declare => self.scopes.declare(name, self.scopes.depth()),
                    _ if self.program.source.language == Language::Python => {
                        self.scopes.declare(name, self.frame.depth)
                    }
                    _ => self
                        .local(name)
                        .unwrap_or_else(|| self.scopes.declare(name, self.frame.depth)),
                };
                self.scopes.write(slot, value);
            }
            Kind::Member(object, _) => self.store(target, object, value),
            Kind::Index(object, _) => self.store(target, object, value),
            Kind::Group(_) | Kind::Opaque(_) => {
                let element = self.resolve(value).element();
                for part in target.operands() {
                    self.bind(binding, part, element.clone().into());
                }
            }
            _ => {}
        }
    }

    fn store(&mut self, target: &Expr, object: &Expr, value: Value) {
        let slot = object.path().and_then(|path| self.local(&path));
        if let Some((slot, Value::Group(group))) = slot.map(|slot| (slot, self.scopes.peek(slot))) {
            let (name, key) = match &target.kind {
                Kind::Index(_, index) => (index.plain_text(), self.known(index).written()),
                _ => (target.last_name(), Text::fixed()),
            };
            let key = group.key.clone().either(key);
            let text = self.resolve(value).element();
            let group = Rc::unwrap_or_clone(group).with(name, &text, target.site);
            return self.scopes.write(slot, Group { key, ..group }.into());
        }
        self.findings.escape(&value);
        if let Some(path) = target.path() {
            let slot = self.scopes.declare(&path, self.frame.depth);
            self.scopes.write(slot, value);
        }
    }

    /// Runs each of `count` arms from the same state, and merges those that carry on.
    fn alternatives(
        &mut self,
        count: usize,
        mut run: impl FnMut(&mut Self, usize) -> Value,
    ) -> Value {
        let had_left = self.frame.has_left;
        let mut merged: BTreeMap<Slot, (usize, Value)> = BTreeMap::new();
        let (mut result, mut live_arms) = (Value::Nothing, 0);
        for arm in 0..count {
            let mark = self.scopes.mark();
            self.frame.has_left = false;
            let value = run(self, arm);
            let changes = self.scopes.undo(mark);
            if self.frame.has_left {
                continue;
            }
            live_arms += 1;
            result = self.either(result, value);
            for (slot, value) in changes {
                let (arms, known) = merged.remove(&slot).unwrap_or_default();
                merged.insert(slot, (arms + 1, self.either(known, value)));
            }
        }
        for (slot, (arms, value)) in merged {
            let before = if arms < live_arms { self.scopes.peek(slot) } else { Value::Nothing };
            let value = self.either(value, before);
            self.scopes.merge(slot, value);
        }
        self.frame.has_left = had_left || live_arms == 0;
        result
    }

    fn either(&mut self, first: Value, second: Value) -> Value {
        match (first, second) {
            (Value::Nothing, value) | (value, Value::Nothing) => value,
            (first, second) => self.resolve(first).either(self.resolve(second)),
        }
    }

    pub(super) fn branch(&mut self, test: &Expr, arms: &[Expr]) -> Value {
        self.eval(test);
        let checked = [true, false].map(|outcome| self.checked_by(test, outcome));
        self.alternatives(arms.len(), |this, arm| {
            for slot in &checked[arm.min(1)] {
                this.scopes.merge(*slot, Text::fixed().into());
            }
            this.eval(&arms[arm])
        })
    }

    pub(super) fn iterated(&self, list: Value, site: Site) -> Value {
        if self.program.source.language == Language::Python { list.iterated(site) } else { list }
    }

    fn bind_element(&mut self, pattern: &Expr, list: &Value) {
        self.bind(Binding::Declare, pattern, list.element().into());
        if let Kind::Group(parts) = &pattern.kind
            && let Some(first) = parts.first()
        {
            self.bind(Binding::Declare, &first.value, list.key().into());
        }
    }

    pub(super) fn each(&mut self, [pattern, over, body]: &[Expr; 3], site: Site) -> Value {
        let list = self.known(over);
        let list = self.iterated(list, site);
        let value = self.alternatives(2, |this, arm| {
            if arm > 0 {
                return Value::Nothing;
            }
            this.in_scope(|this| {
                this.bind_element(pattern, &list);
                this.known(body)
            })
        });
        Group::of(&value.element(), site).into()
    }
}
