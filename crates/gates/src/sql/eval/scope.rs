//! Local variables, with a journal so that a branch costs only as much as it changes.

use std::collections::{BTreeMap, HashMap};

use crate::sql::value::Value;

pub type Slot = usize;

#[derive(Default)]
pub struct Scopes {
    values: Vec<Value>,
    was_read: Vec<bool>,
    /// For each name, its variables with the depth of their scope, innermost last.
    visible: HashMap<String, Vec<(usize, Slot)>>,
    /// The names that each open scope declares.
    open: Vec<Vec<String>>,
    journal: Vec<(Slot, Value)>,
}

impl Scopes {
    /// Opens a scope and gives its depth.
    pub fn enter(&mut self) -> usize {
        self.open.push(Vec::new());
        self.depth()
    }

    pub fn depth(&self) -> usize {
        self.open.len().saturating_sub(1)
    }

    /// Closes a scope and gives the values that nothing read.
    pub fn leave(&mut self) -> Vec<Value> {
        let names = self.open.pop().unwrap_or_default();
        let slots = names.iter().filter_map(|name| self.visible.get_mut(name)?.pop());
        let unread = slots.filter(|(_, slot)| !self.was_read[*slot]);
        unread.map(|(_, slot)| self.values[slot].clone()).collect()
    }

    /// The innermost variable of that name, if its scope is at least `depth` deep.
    pub fn find(&self, name: &str, depth: usize) -> Option<Slot> {
        let (found_at, slot) = self.visible.get(name)?.last()?;
        (*found_at >= depth).then_some(*slot)
    }

    /// The variable of that name at `depth` or deeper, made at `depth` if there is none.
    pub fn declare(&mut self, name: &str, depth: usize) -> Slot {
        self.find(name, depth).unwrap_or_else(|| {
            self.visible.entry(name.to_owned()).or_default().push((depth, self.values.len()));
            if let Some(names) = self.open.get_mut(depth) {
                names.push(name.to_owned());
            }
            self.values.push(Value::Nothing);
            self.was_read.push(false);
            self.values.len() - 1
        })
    }

    /// Declares a variable that held `value` all along, so that no branch takes it back.
    pub fn declare_with(&mut self, name: &str, depth: usize, value: Value) -> Slot {
        let slot = self.declare(name, depth);
        self.values[slot] = value;
        slot
    }

    pub fn peek(&self, slot: Slot) -> Value {
        self.values[slot].clone()
    }

    pub fn read(&mut self, slot: Slot) -> Value {
        self.was_read[slot] = true;
        self.peek(slot)
    }

    pub fn write(&mut self, slot: Slot, value: Value) {
        self.was_read[slot] = false;
        self.journal.push((slot, std::mem::replace(&mut self.values[slot], value)));
    }

    /// Writes what a variable holds after a branch, which is no new use or definition of it.
    pub fn merge(&mut self, slot: Slot, value: Value) {
        self.journal.push((slot, std::mem::replace(&mut self.values[slot], value)));
    }

    pub fn mark(&self) -> usize {
        self.journal.len()
    }

    /// Takes back the writes since `mark`, and gives what they had left in each variable.
    pub fn undo(&mut self, mark: usize) -> BTreeMap<Slot, Value> {
        let mut changes = BTreeMap::new();
        for (slot, old) in self.journal.drain(mark..).rev() {
            let new = std::mem::replace(&mut self.values[slot], old);
            changes.entry(slot).or_insert(new);
        }
        changes
    }
}
