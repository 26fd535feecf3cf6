//! Tests that leave a variable only fixed values, as an allow-list does.

use super::Evaluator;
use super::scope::Slot;
use crate::sql::code::{Expr, Kind};
use crate::sql::library::{self, Effect};

/// A test with more operands than this proves nothing.
const MAX_OPERANDS: usize = 16;

impl Evaluator<'_> {
    /// The unknown variables that must hold one of some fixed values if `test` has this outcome.
    pub(super) fn checked_by(&mut self, test: &Expr, outcome: bool) -> Vec<Slot> {
        let (item, allowed) = match &test.kind {
            Kind::Not(inner) => return self.checked_by(inner, !outcome),
            Kind::And(all) | Kind::Or(all) if all.len() <= MAX_OPERANDS => {
                let each_holds = matches!(test.kind, Kind::And(_)) == outcome;
                let each = all.iter().map(|operand| self.checked_by(operand, outcome));
                let combine = |mut slots: Vec<Slot>, more: Vec<Slot>| {
                    if each_holds {
                        slots.extend(more);
                    } else {
                        slots.retain(|slot| more.contains(slot));
                    }
                    slots.truncate(MAX_OPERANDS);
                    slots
                };
                return each.reduce(combine).unwrap_or_default();
            }
            _ if !outcome => return Vec::new(),
            Kind::Among(item, allowed) | Kind::Index(allowed, item) => (&**item, &**allowed),
            Kind::Call(callee, arguments) => {
                let Kind::Member(owner, name) = &callee.kind else { return Vec::new() };
                let effect = library::effect(self.program.source.language, owner.last_name(), name);
                match (effect, &arguments[..]) {
                    (Some((Effect::Contains, false)), [item]) => (&item.value, &**owner),
                    (Some((Effect::Contains, true)), [all, item]) => (&item.value, &all.value),
                    _ => return Vec::new(),
                }
            }
            _ => return Vec::new(),
        };
        Vec::from_iter(self.checked_variable(item, allowed))
    }

    fn checked_variable(&mut self, item: &Expr, allowed: &Expr) -> Option<Slot> {
        // `order.upper() in …` leaves no more room in `order` than its case.
        let item = match &item.kind {
            Kind::Call(callee, arguments) if library::changes_case(callee.last_name()?) => {
                arguments.first().map(|only| &only.value).or(callee.operands().pop())?
            }
            _ => item,
        };
        let path = item.path()?;
        let value = self.eval(item);
        if !value.element().is_bare_unknown() || !self.is_fixed(allowed) {
            return None;
        }
        if let Some(slot) = self.local(&path) {
            return Some(slot);
        }
        Some(self.scopes.declare_with(&path, self.frame.depth, value))
    }

    /// Only what can be evaluated again at no cost is looked at.
    fn is_fixed(&mut self, allowed: &Expr) -> bool {
        match &allowed.kind {
            Kind::Group(items) => items.iter().all(|item| self.is_fixed(&item.value)),
            _ if allowed.path().is_some() => {
                let text = self.known(allowed).written();
                text.unknown.is_none() && !text.characters.is_empty()
            }
            _ => allowed.plain_text().is_some(),
        }
    }
}
