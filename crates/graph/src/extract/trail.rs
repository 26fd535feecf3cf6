//! Where one name stands in a file, and what lowering made of each place. The index stores no
//! columns, so a rename parses again the few files that hold the name.

use std::ops::Range;

use baba_syntax::{Node, Tree};

use super::lower::Places;
use super::program::{ExprId, ScopeId, Space, TOP};
use crate::facts::Facts;

pub(crate) struct Parsed {
    pub facts: Facts,
    pub tree: Tree,
    pub places: Places,
}

/// A scope, and how far its code has run.
pub(crate) type Moment = (ScopeId, ExprId);

pub(crate) struct Trail {
    name: String,
    /// In the order of the text.
    pub steps: Vec<Footprint>,
    pub bindings: Vec<Bound>,
}

/// One place where the name is written.
pub(crate) struct Footprint {
    pub at: usize,
    pub moment: Moment,
    pub uses: Vec<ExprId>,
}

#[derive(Clone, Copy)]
pub(crate) struct Bound {
    /// `None` for a binding that the text only implies, such as that of an export.
    pub at: Option<usize>,
    pub scope: ScopeId,
    pub space: Space,
    pub value: ExprId,
}

/// Lowering hands names on as slices of the text, so a name's address tells where it stands.
fn offset(text: &str, part: &str) -> Option<usize> {
    part.as_ptr().addr().checked_sub(text.as_ptr().addr()).filter(|at| *at < text.len())
}

impl Trail {
    /// `places` are in order.
    pub fn new(name: &str, places: &[usize]) -> Self {
        let step = |at: &usize| Footprint { at: *at, moment: (TOP, 0), uses: Vec::new() };
        Self { name: name.into(), steps: places.iter().map(step).collect(), bindings: Vec::new() }
    }

    pub(super) fn pass(&mut self, bytes: Range<usize>, moment: Moment) {
        let first = self.steps.partition_point(|step| step.at < bytes.start);
        let inside = self.steps[first..].iter_mut().take_while(|step| step.at < bytes.end);
        inside.for_each(|step| step.moment = moment);
    }

    pub(super) fn note_use(&mut self, text: &str, name: &str, expr: ExprId) {
        if name == self.name
            && let Some(at) = offset(text, name)
            && let Ok(step) = self.steps.binary_search_by_key(&at, |step| step.at)
        {
            self.steps[step].uses.push(expr);
        }
    }

    pub(super) fn note_binding(
        &mut self,
        text: &str,
        name: &str,
        (scope, space): (ScopeId, Space),
        value: ExprId,
    ) {
        if name == self.name {
            self.bindings.push(Bound { at: offset(text, name), scope, space, value });
        }
    }
}

impl Parsed {
    /// The smallest node that holds some bytes, in a macro's arguments too.
    pub fn node_at(&self, bytes: Range<usize>) -> Node<'_> {
        let holds = |(_, tree): &(&usize, &Tree)| {
            let code = tree.included_ranges().first().map(|it| it.start_byte..it.end_byte);
            code.is_some_and(|code| code.contains(&bytes.start))
        };
        let before = self.places.embedded.iter().filter(|(start, _)| **start < bytes.start);
        let inner = before.filter(holds).max_by_key(|(start, _)| **start);
        let root = inner.map_or(&self.tree, |(_, tree)| tree).root_node();
        root.descendant_for_byte_range(bytes.start, bytes.end).unwrap_or(root)
    }
}
