//! One walk over a tree, during which a language's own rules say what each node is.

use std::collections::HashSet;
use std::ops::Range;

use baba_syntax::{Node, node};

use super::suite::{Assertion, Call, FILE, Kind, Scope, Skip, Strength, Suite};
use super::{claim, languages, names};
use crate::Subject;

/// What is nested deeper belongs to the scope around it.
const MAX_SCOPE_DEPTH: usize = 32;
/// A callee that is longer is a chain of calls, and no dotted path.
const MAX_PATH: usize = 200;

pub(super) struct Reader<'r, 'a, 't> {
    pub suite: &'r mut Suite<'a>,
    pub source: &'a str,
    /// The decorators or attributes that await their definition.
    pub attributes: Vec<Range<usize>>,
    /// The names that the runner's handle has here, such as `t`.
    pub handles: HashSet<&'a str>,
    /// The variables that hold testify's assertions.
    pub asserters: HashSet<&'a str>,
    /// A Rust function among a macro's tokens that awaits its body, and the depth of both.
    pub unopened: Option<(Range<usize>, usize)>,
    assertion_names: &'r [String],
    /// `Node::parent` searches from the root, which is quadratic in deep trees.
    ancestors: Vec<Node<'t>>,
    /// The scopes around the node, and where each ends.
    open: Vec<(usize, usize)>,
    /// Code that never runs, or whose failures are swallowed.
    muted: Range<usize>,
}

impl<'r, 'a, 't> Reader<'r, 'a, 't> {
    pub fn new(suite: &'r mut Suite<'a>, subject: &'r Subject<'a>) -> Self {
        Self {
            suite,
            source: subject.source.text,
            attributes: Vec::new(),
            handles: HashSet::new(),
            asserters: HashSet::new(),
            unopened: None,
            assertion_names: &subject.options.assertion_names,
            ancestors: Vec::new(),
            open: Vec::new(),
            muted: 0..0,
        }
    }

    pub fn walk(mut self, root: Node<'t>) {
        let visit = languages::visitor(self.suite.language);
        let mut cursor = root.walk();
        loop {
            let node = cursor.node();
            while self.open.pop_if(|(_, end)| *end <= node.start_byte()).is_some() {}
            if node.is_extra() && !node.is_error() {
                self.suite.comments.push(node.byte_range());
            }
            visit(&mut self, node);
            if cursor.goto_first_child() {
                self.ancestors.push(node);
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
                self.ancestors.pop();
            }
        }
    }

    pub fn text(&self, node: Node<'_>) -> &'a str {
        node::text(node, self.source)
    }

    pub fn field(&self, node: Node<'_>, field: &str) -> &'a str {
        node.child_by_field_name(field).map_or("", |child| self.text(child))
    }

    pub fn rest(&self, from: usize) -> &'a str {
        self.source.get(from..).unwrap_or_default()
    }

    /// From the nearest.
    pub fn ancestors(&self) -> impl Iterator<Item = Node<'t>> {
        self.ancestors.iter().rev().copied()
    }

    pub fn depth(&self) -> usize {
        self.ancestors.len()
    }

    pub fn parent_kind(&self) -> &'t str {
        self.ancestors.last().map_or("", Node::kind)
    }

    pub fn scope(&mut self) -> &mut Scope<'a> {
        &mut self.suite.scopes[self.open.last().map_or(FILE, |(scope, _)| *scope)]
    }

    pub fn is_inside(&self, kind: Kind) -> bool {
        self.open.iter().any(|(scope, _)| self.suite.scopes[*scope].kind == kind)
    }

    /// Starts a scope at `header` that ends with `node`, and gives it the waiting attributes.
    pub fn open(&mut self, kind: Kind, name: &'a str, header: Range<usize>, node: Node<'_>) {
        let attributes = std::mem::take(&mut self.attributes);
        if self.open.len() >= MAX_SCOPE_DEPTH {
            return;
        }
        let parent = self.open.last().map_or(FILE, |(scope, _)| *scope);
        let (fresh, end) = (self.suite.scopes.len(), node.end_byte());
        let id = match kind {
            Kind::Group => *self.suite.groups.entry(header.end).or_insert(fresh),
            Kind::Function | Kind::Test => fresh,
        };
        if id == fresh {
            let is_titled = kind == Kind::Test && node.kind() == "call_expression";
            if kind != Kind::Group && !is_titled && !self.is_inside(Kind::Test) {
                self.suite.definitions.entry(name).or_default().push(id);
            }
            self.suite.scopes[parent].children.push(id);
            self.suite.scopes.push(Scope {
                kind,
                name,
                parent,
                node_type: languages::node_type(self.suite.language),
                range: header.clone(),
                header,
                attributes,
                is_broken: kind != Kind::Group && node.has_error(),
                ..Scope::default()
            });
        }
        let range = &mut self.suite.scopes[id].range;
        range.end = range.end.max(end);
        self.open.push((id, end));
    }

    pub fn assert(&mut self, range: Range<usize>, can_fail: bool) {
        if can_fail {
            self.record(range, Strength::Explicit);
        } else {
            self.scope().has_idle_assertion = true;
        }
    }

    pub fn may_fail(&mut self, range: Range<usize>) {
        self.record(range, Strength::Incidental);
    }

    fn record(&mut self, range: Range<usize>, strength: Strength) {
        if self.is_muted(range.end) {
            self.scope().has_idle_assertion = true;
        } else {
            self.scope().assertions.push(Assertion { range, strength });
        }
    }

    fn is_muted(&self, end: usize) -> bool {
        self.muted.start < end && end <= self.muted.end
    }

    /// Records the call of a library's assertion, whose arguments open at `bracket`.
    pub fn assert_call(&mut self, name: &str, range: Range<usize>, bracket: usize, skipped: usize) {
        let can_fail =
            claim::call_can_fail(self.suite.language, name, self.rest(bracket + 1), skipped);
        self.assert(range, can_fail);
    }

    /// Records a call of anything else. `path` is the whole callee, and `name` its last part.
    pub fn call(&mut self, path: &str, name: &'a str, range: Range<usize>, is_trusted: bool) {
        let is_named = |pattern: &String| {
            names::matches(pattern, name) || path.len() <= MAX_PATH && names::matches(pattern, path)
        };
        if self.assertion_names.iter().any(is_named) {
            self.assert(range, true);
        } else if !self.is_muted(range.end) {
            let is_trusted = is_trusted || names::suggests_check(name);
            self.scope().calls.push(Call { name, range, is_trusted });
        }
    }

    /// Records a name that is handed to other code, which may call it.
    pub fn refer(&mut self, name: Node<'_>) {
        if !self.is_muted(name.end_byte()) {
            let call = Call { name: self.text(name), range: name.byte_range(), is_trusted: false };
            self.scope().calls.push(call);
        }
    }

    pub fn mute(&mut self, range: Range<usize>) {
        if range.start >= self.muted.end {
            self.muted = range;
        }
    }

    /// Mutes the branch of an `if` that can never be taken.
    pub fn branch(&mut self, node: Node<'_>) {
        if claim::never_holds(self.suite.language, self.field(node, "condition"))
            && let Some(branch) = node.child_by_field_name("consequence")
        {
            self.mute(branch.byte_range());
        }
    }

    /// Records a call that skips the test, or the group, that it is in.
    pub fn skip_call(&mut self, node: Node<'_>, has_condition: bool) {
        let start = self.scope().range.start;
        let around = self.ancestors().take(16).take_while(|outer| outer.start_byte() > start);
        let is_conditional = around.map(|outer| outer.kind()).any(|kind| {
            ["if_", "except_", "catch_", "for_", "binary_", "func_literal", "with_"]
                .iter()
                .any(|prefix| kind.starts_with(prefix))
                || kind.ends_with("_case")
        });
        let skip = if has_condition || is_conditional { Skip::Conditional } else { Skip::Always };
        self.scope().mark(skip, node.byte_range());
    }

    /// Looks among the statements of a test for a `return` that cuts it short.
    pub fn early_returns(&mut self, body: Node<'_>) {
        let statements: Vec<_> = statements(body).collect();
        for (index, statement) in statements.iter().enumerate().rev().skip(1).rev() {
            if is_return(*statement) {
                // In JavaScript, functions that follow a `return` are hoisted above it.
                let mut dead = statements[index + 1..].iter();
                if let Some(first) = dead.find(|dead| dead.kind() != "function_declaration") {
                    self.scope().mark(Skip::Return, statement.byte_range());
                    self.muted = first.start_byte()..body.end_byte();
                }
                return;
            }
            if index == 0 && is_guard(*statement) {
                self.scope().mark(Skip::Guard, statement.byte_range());
            }
        }
    }
}

/// The statements of a block, without docstrings. Anything else is its own only statement.
pub(super) fn statements(block: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let block = node::child_of_kind(block, "statement_list").unwrap_or(block);
    let is_block = matches!(block.kind(), "block" | "statement_block" | "statement_list");
    let all = node::children(block).filter(move |_| is_block).chain((!is_block).then_some(block));
    all.map(|statement| match statement.kind() {
        "expression_statement" => statement.named_child(0).unwrap_or(statement),
        _ => statement,
    })
    .filter(|statement| statement.kind() != "string")
}

fn is_return(statement: Node<'_>) -> bool {
    matches!(statement.kind(), "return_statement" | "return_expression")
}

fn is_guard(statement: Node<'_>) -> bool {
    statement.child_by_field_name("alternative").is_none()
        && statement
            .child_by_field_name("consequence")
            .and_then(|branch| statements(branch).next())
            .is_some_and(is_return)
}
