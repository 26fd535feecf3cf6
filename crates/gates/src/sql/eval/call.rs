//! Calls: those that build a text, and those that run one.

use std::collections::HashMap;
use std::rc::Rc;

use baba_syntax::Language;

use super::Evaluator;
use crate::sql::code::{Expr, Item, Kind, Site};
use crate::sql::format::{Key, Style, fill};
use crate::sql::library::{self, Effect, STATEMENT_KEYS};
use crate::sql::shape;
use crate::sql::text::Text;
use crate::sql::value::{Group, Outer, Value};

type Argument<'e> = (Option<&'e str>, Value);

impl Evaluator<'_> {
    pub(super) fn arguments<'e>(&mut self, items: &'e [Item]) -> Vec<Argument<'e>> {
        items.iter().map(|item| (item.key.as_deref(), self.eval(&item.value))).collect()
    }

    pub(super) fn call(&mut self, callee: &Expr, items: &[Item], site: Site) -> Value {
        let value = self.run_call(callee, items, site);
        if !matches!(
            callee.last_name(),
            Some("Fprintf" | "Fprint" | "Fprintln" | "write" | "writeln")
        ) {
            items.iter().for_each(|item| self.forget_if_lent(&item.value));
        }
        value
    }

    /// What is passed as `&name` in Go or `&mut name` in Rust may come back holding anything. A
    /// statement under construction keeps its text, or its later parts would go unseen.
    fn forget_if_lent(&mut self, argument: &Expr) {
        let source = self.program.source;
        let sign = if source.language == Language::Go { "&" } else { "&mut " };
        if let Kind::Name(name) = &argument.kind
            && source.text.get(..argument.site.start).is_some_and(|before| before.ends_with(sign))
            && let Some(slot) = self.scopes.find(name, self.frame.horizon)
            && !shape::is_statement(&self.scopes.peek(slot).written().characters, true)
        {
            self.scopes.merge(slot, Text::unknown(argument.site).into());
        }
    }

    fn run_call(&mut self, callee: &Expr, items: &[Item], site: Site) -> Value {
        let name = callee.last_name().unwrap_or_default();
        let owner = match &callee.kind {
            Kind::Member(owner, _) => Some(&**owner),
            _ => None,
        };
        let language = self.program.source.language;
        let Some((effect, is_qualified)) =
            library::effect(language, owner.and_then(Expr::last_name), name)
        else {
            return self.unknown_call(callee, items, site);
        };
        let owner = owner.filter(|_| !is_qualified);
        let receiver = owner.map(|owner| self.eval(owner));
        if effect == Effect::Map {
            return self.map(receiver, items, site);
        }
        let arguments = self.arguments(items);
        match (effect, owner) {
            (Effect::Append, Some(owner)) => {
                let added = self.values(None, arguments);
                let skipped = usize::from(name == "insert");
                let start = receiver.unwrap_or_default();
                let target = builder_of(owner);
                let sum = added.iter().skip(skipped).fold(start, |sum, next| match target {
                    Some(target) => self.append(target, next, site),
                    None => self.resolve(sum).plus(next, site),
                });
                // Rust's builders return themselves. Elsewhere the result is a count, if anything.
                if language == Language::Rust { sum } else { Text::fixed().into() }
            }
            (Effect::FormatInto(style), _) => {
                let mut arguments = arguments.into_iter().skip(1);
                let template = self.resolve(arguments.next().unwrap_or_default().1).written();
                let text = self.format(&template, style, arguments.collect(), site);
                if let Some(target) = items.first() {
                    self.append(&target.value, &text.into(), site);
                }
                Value::Nothing
            }
            _ => self.apply(effect, name, receiver, arguments, site),
        }
    }

    /// The operands of a call, with what lies outside the function looked up.
    fn values(&mut self, receiver: Option<Value>, arguments: Vec<Argument<'_>>) -> Vec<Value> {
        let operands = receiver.into_iter().chain(arguments.into_iter().map(|(_, value)| value));
        operands.map(|value| self.resolve(value)).collect()
    }

    fn apply(
        &mut self,
        effect: Effect,
        name: &str,
        receiver: Option<Value>,
        mut arguments: Vec<Argument<'_>>,
        site: Site,
    ) -> Value {
        let unknown = || Value::from(Text::unknown(site));
        let first = arguments.first().map(|(_, value)| value.clone()).unwrap_or_default();
        match effect {
            Effect::Query(skipped) => {
                let text = self.statement_among(&arguments, skipped);
                self.findings.query(&text, site, name);
                if name == "get" { self.lookup(receiver, Vec::new(), site) } else { unknown() }
            }
            Effect::Fragment | Effect::Condition => {
                if let Value::Text(text) = self.resolve(first)
                    && (effect == Effect::Fragment || shape::is_condition(&text.characters))
                {
                    self.findings.fragment(&text, site, name);
                }
                unknown()
            }
            Effect::Build => {
                let text = self.resolve(receiver.unwrap_or_default()).written();
                self.findings.query(&text, site, name);
                unknown()
            }
            Effect::Raw => {
                let text = self.resolve(first).written();
                if name != "SQL" && self.findings.query(&text, site, name) {
                    return Text::fixed().into();
                }
                Text { is_raw: true, ..text }.into()
            }
            Effect::Harmless | Effect::Contains => Text::fixed().into(),
            Effect::Receiver => receiver.unwrap_or(first),
            Effect::Argument if arguments.is_empty() && receiver.is_some() => unknown(),
            Effect::Argument => first,
            Effect::Collect => {
                let keys: Vec<_> = arguments.iter().map(|(key, _)| *key).collect();
                let add = |group: Group, (key, value): (Option<&str>, Value)| match (key, value) {
                    (None, Value::Group(inner)) => group.extended(&inner, site),
                    (None, Value::Nothing) => group,
                    (key, value) => group.with(key, &value.element(), site),
                };
                keys.into_iter()
                    .zip(self.values(None, arguments))
                    .fold(Group::default(), add)
                    .into()
            }
            Effect::Keys | Effect::Entries | Effect::Enumerate => {
                let all = self.resolve(receiver.unwrap_or(first));
                let (element, key) = match effect {
                    Effect::Keys => (all.key(), all.key()),
                    Effect::Entries => (all.element().either(all.key()), all.key()),
                    _ => (self.iterated(all, site).element(), Text::fixed()),
                };
                Group { key, ..Group::of(&element, site) }.into()
            }
            Effect::Lookup => self.lookup(receiver, arguments, site),
            Effect::Fallback => {
                self.values(receiver, arguments).into_iter().fold(Value::Nothing, Value::either)
            }
            Effect::Concat => {
                let operands = self.values(receiver, arguments).into_iter();
                operands.reduce(|sum, next| sum.plus(&next, site)).unwrap_or_default()
            }
            Effect::Join => self.join(receiver, arguments, site),
            Effect::Replace | Effect::Substitute => {
                let operands = self.values(receiver, arguments);
                let (skipped, taken) =
                    if effect == Effect::Replace { (2, 1) } else { (1, usize::MAX) };
                let text = operands.first().map(Value::written).unwrap_or_default();
                let parts = operands.iter().skip(skipped).take(taken);
                parts.fold(text, |text, part| text.holding(&part.written(), site)).into()
            }
            Effect::Format(style) => {
                let template = receiver.unwrap_or_else(|| {
                    arguments.drain(..arguments.len().min(1));
                    first
                });
                let template = self.resolve(template).written();
                self.format(&template, style, arguments, site).into()
            }
            Effect::Append | Effect::FormatInto(_) | Effect::Map => unknown(),
        }
    }

    fn unknown_call(&mut self, callee: &Expr, items: &[Item], site: Site) -> Value {
        let function = self.eval(callee);
        let arguments = self.arguments(items);
        let name = callee.last_name().unwrap_or_default();
        if library::sounds_harmless(name) {
            return Text::fixed().into();
        }
        if library::sounds_like_query(name) {
            arguments.iter().for_each(|(_, value)| self.findings.escape(value));
        }
        let is_go = self.program.source.language == Language::Go;
        let path = match (function, &callee.kind) {
            (Value::Outer(outer), _) if !outer.is_called => outer.path.clone(),
            (_, Kind::Name(name)) => vec![name.clone()],
            // Go has no fixed name for a method's own object.
            (_, Kind::Member(owner, _)) if is_go && matches!(owner.kind, Kind::Name(_)) => {
                vec!["self".to_owned(), name.to_owned()]
            }
            _ => return Text::unknown(site).into(),
        };
        Value::Outer(Rc::new(Outer { path, is_called: true, site }))
    }

    /// The query argument. A context, a destination or a cursor may come before it.
    fn statement_among(&mut self, arguments: &[Argument<'_>], skipped: usize) -> Text {
        let is_named =
            |(key, _): &&Argument<'_>| key.is_some_and(|key| STATEMENT_KEYS.contains(&key));
        let positional = arguments.iter().filter(|(key, _)| key.is_none()).take(skipped + 1);
        for (_, value) in arguments.iter().filter(is_named).chain(positional) {
            let text = match self.resolve(value.clone()) {
                Value::Group(group) if group.fields.is_empty() => group.element.clone(),
                Value::Group(payload) => {
                    let fields = STATEMENT_KEYS.iter().filter_map(|key| payload.field(key));
                    fields.cloned().fold(Text::default(), Text::either)
                }
                value => value.element(),
            };
            if text.characters.len() > 1 {
                return text;
            }
        }
        Text::default()
    }

    fn lookup(
        &mut self,
        receiver: Option<Value>,
        arguments: Vec<Argument<'_>>,
        site: Site,
    ) -> Value {
        let map = self.resolve(receiver.unwrap_or_default());
        let element = map.element();
        if element.is_bare_unknown() || element.characters.is_empty() {
            return Text::unknown(site).into();
        }
        let default = arguments.into_iter().nth(1).unwrap_or_default().1;
        Value::from(element).either(self.resolve(default))
    }

    fn join(&mut self, receiver: Option<Value>, arguments: Vec<Argument<'_>>, site: Site) -> Value {
        let mut operands = self.values(receiver, arguments);
        if self.program.source.language == Language::Python {
            operands.reverse();
        }
        let separator = operands.get(1).map(Value::written).unwrap_or_default();
        let list = self.iterated(operands.into_iter().next().unwrap_or_default(), site);
        let list =
            if separator.is_raw && !list.element().is_raw { Text::fixed() } else { list.written() };
        Text { is_raw: separator.is_raw, ..list.holding(&separator, site) }.into()
    }

    fn map(&mut self, receiver: Option<Value>, items: &[Item], site: Site) -> Value {
        let is_python = self.program.source.language == Language::Python;
        let mut operands: Vec<_> = items.iter().map(|item| &item.value).collect();
        if is_python {
            operands.reverse();
        }
        let mut operands = operands.into_iter();
        let list = receiver.or_else(|| operands.next().map(|list| self.eval(list)));
        let list = self.resolve(list.unwrap_or_default());
        let list = self.iterated(list, site);
        let mut element = list.element();
        for callback in operands {
            element = match (&callback.kind, callback.last_name()) {
                (Kind::Function(function), _) => self.function(function, Some(&list)).written(),
                (_, Some("str" | "String" | "to_string" | "from")) => element,
                _ => {
                    let result = self.call(callback, &[], site);
                    let text = self.resolve(result).written();
                    if text.characters.is_empty() { element } else { text }
                }
            };
        }
        Group::of(&element, site).into()
    }

    pub(super) fn format(
        &mut self,
        template: &Text,
        style: Style,
        arguments: Vec<Argument<'_>>,
        site: Site,
    ) -> Text {
        if template.is_bare_unknown() {
            return Text::unknown(site);
        }
        let keys: Vec<_> = arguments.iter().map(|(key, _)| *key).collect();
        let values = self.values(None, arguments);
        let bound = |text: Text| if template.is_raw && !text.is_raw { Text::fixed() } else { text };
        let is_rust = self.program.source.language == Language::Rust;
        // One argument may be spread over many slots.
        let spread = keys.iter().rposition(Option::is_none).map(|at| &values[at]);
        let named: HashMap<_, _> =
            keys.iter().zip(&values).filter_map(|(key, value)| Some(((*key)?, value))).collect();
        let filled = fill(template, style, site, |key| {
            let text = match key {
                Key::Position(at) => values.get(at).or(spread)?.written(),
                Key::Name(name) => match (named.get(name), spread) {
                    (Some(value), _) => value.written(),
                    _ if is_rust => {
                        let captured = self.name(name, self.capture_site(name, site));
                        self.resolve(captured).written()
                    }
                    (_, spread) => spread?.member(name, site).written(),
                },
            };
            Some(bound(text))
        });
        // Where the slots cannot be seen, any argument may fill one.
        let is_hidden = filled.is_cut || template.characters.len() == 1;
        let hidden = values.iter().filter(|_| is_hidden);
        hidden.fold(filled, |text, value| text.holding(&bound(value.written()), site))
    }

    /// Where a Rust format string names a variable.
    fn capture_site(&self, name: &str, call: Site) -> Site {
        let written = self.program.source.text.get(call.range()).unwrap_or_default();
        let head = &written[..written.floor_char_boundary(4096)];
        head.find(&format!("{{{name}}}")).map_or(call, |at| {
            let start = call.start + at + 1;
            Site { start, end: start + name.len(), ..call }
        })
    }
}

/// The variable at the start of a chain such as `builder.push(a).push(b)`.
fn builder_of(mut receiver: &Expr) -> Option<&Expr> {
    while let Kind::Call(callee, _) = &receiver.kind {
        match &callee.kind {
            Kind::Member(owner, name) if name.starts_with("push") => receiver = owner,
            _ => return None,
        }
    }
    receiver.path().map(|_| receiver)
}
