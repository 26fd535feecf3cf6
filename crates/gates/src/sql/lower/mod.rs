//! Syntax trees to [`Expr`]. This file holds the expressions that the languages share.

mod go;
mod javascript;
mod literal;
mod python;
mod rust;
mod statement;

use baba_syntax::{Language, Node, Source, node};

use super::code::{Expr, Function, Item, Kind, Site};

/// What lies deeper is lowered apart, as a function of its own.
const MAX_DEPTH: usize = 80;

/// The kinds of node at which a finding can be reported.
#[rustfmt::skip]
const NODE_TYPES: &[&str] = &[
    "call", "call_expression", "new_expression", "macro_invocation", "string", "concatenated_string", "template_string",
    "binary_operator", "binary_expression", "augmented_assignment", "augmented_assignment_expression",
    "assignment_statement", "compound_assignment_expr", "list", "array",
];

/// The statements of a tree.
pub fn lower(source: &Source<'_>, root: Node<'_>, include_tests: bool) -> Vec<Expr> {
    let context = Context { source, include_tests, depth: 0, macro_depth: 0, shift: 0 };
    let (mut statements, apart) = context.lower(source.text, |lowering| lowering.all(root));
    statements.extend(apart);
    statements
}

#[derive(Clone, Copy)]
struct Context<'s> {
    source: &'s Source<'s>,
    include_tests: bool,
    depth: usize,
    macro_depth: usize,
    /// From offsets in the tree to offsets in the source. They differ for the arguments of a macro.
    shift: usize,
}

impl<'s> Context<'s> {
    /// What `start` makes, and the functions that were too deep to be part of it.
    fn lower<'t, T>(
        self,
        text: &'t str,
        start: impl FnOnce(&mut Lowering<'s, 't>) -> T,
    ) -> (T, Vec<Expr>) {
        let mut lowering = Lowering { context: self, text, deep: Vec::new(), apart: Vec::new() };
        let lowered = start(&mut lowering);
        while let Some(node) = lowering.deep.pop() {
            let function = set_apart(lowering.expr(node));
            let function = lowering.at(node, function);
            lowering.apart.push(function);
        }
        (lowered, lowering.apart)
    }
}

struct Lowering<'s, 't> {
    context: Context<'s>,
    text: &'t str,
    deep: Vec<Node<'t>>,
    apart: Vec<Expr>,
}

impl<'t> Lowering<'_, 't> {
    fn expr(&mut self, node: Node<'t>) -> Expr {
        if self.context.depth >= MAX_DEPTH {
            self.deep.push(node);
            return self.unknown(node);
        }
        self.context.depth += 1;
        let expr = match self.context.source.language {
            Language::Python => self.python(node),
            Language::Go => self.go(node),
            Language::Rust => self.rust(node),
            _ => self.javascript(node),
        };
        self.context.depth -= 1;
        expr
    }

    fn at(&self, node: Node<'_>, kind: Kind) -> Expr {
        let node_kind = node.kind();
        let node_type = NODE_TYPES.iter().find(|known| **known == node_kind);
        let site = Site {
            start: node.start_byte() + self.context.shift,
            end: node.end_byte() + self.context.shift,
            node_type: node_type.copied().unwrap_or("expression"),
        };
        Expr { site, kind }
    }

    fn unknown(&self, node: Node<'_>) -> Expr {
        self.at(node, Kind::Opaque(Vec::new()))
    }

    fn source_of(&self, node: Node<'_>) -> &'t str {
        node::text(node, self.text)
    }

    fn field_source(&self, node: Node<'_>, field: &str) -> &'t str {
        node.child_by_field_name(field).map_or("", |child| self.source_of(child))
    }

    fn name(&self, node: Node<'_>) -> Kind {
        Kind::Name(self.source_of(node).to_owned())
    }

    fn optional(&mut self, parent: Node<'t>, child: Option<Node<'t>>) -> Expr {
        match child {
            Some(child) => self.expr(child),
            None => self.at(parent, Kind::Nothing),
        }
    }

    fn field(&mut self, node: Node<'t>, field: &str) -> Expr {
        self.optional(node, node.child_by_field_name(field))
    }

    fn boxed(&mut self, node: Node<'t>, field: &str) -> Box<Expr> {
        Box::new(self.field(node, field))
    }

    fn first(&mut self, node: Node<'t>) -> Expr {
        self.optional(node, node::children(node).next())
    }

    fn all(&mut self, node: Node<'t>) -> Vec<Expr> {
        if self.context.source.language == Language::Rust && !self.context.include_tests {
            return self.rust_without_tests(node);
        }
        node::children(node).map(|child| self.expr(child)).collect()
    }

    fn all_in(&mut self, node: Node<'t>, field: &str) -> Vec<Expr> {
        node.child_by_field_name(field).map(|child| self.all(child)).unwrap_or_default()
    }

    fn member(&mut self, node: Node<'t>, object: &str, name: &str) -> Kind {
        Kind::Member(self.boxed(node, object), self.field_source(node, name).to_owned())
    }

    /// The children of `node` as elements or arguments. Those of the kinds in `pairs` have a key.
    fn items(&mut self, node: Option<Node<'t>>, pairs: &[&str]) -> Vec<Item> {
        let item = |child: Node<'t>| {
            if !pairs.contains(&child.kind()) {
                return Item { key: None, value: self.expr(child) };
            }
            let (key, value) = (node::children(child).next(), node::children(child).last());
            let is_computed = |key: &Node<'_>| {
                key.kind() == "computed_property_name"
                    || child.kind() == "pair"
                        && !matches!(
                            key.kind(),
                            "string" | "property_identifier" | "integer" | "number"
                        )
            };
            if key.as_ref().is_some_and(is_computed) {
                let both = Kind::Or(self.all(child));
                return Item { key: None, value: self.at(child, both) };
            }
            let key = key.map_or(self.source_of(child), |key| self.source_of(key));
            let key = Some(key.trim_matches(['"', '\'']).to_owned());
            let value = match value {
                Some(value) => self.expr(value),
                None => self.at(child, self.name(child)),
            };
            Item { key, value }
        };
        node.into_iter().flat_map(node::children).map(item).collect()
    }

    /// The operands of `a + b + c`, without a level of depth for each.
    fn chain(&mut self, node: Node<'t>) -> Vec<Expr> {
        let operator = self.field_source(node, "operator");
        let (mut operands, mut next) = (Vec::new(), Some(node));
        while let Some(link) = next.filter(|link| {
            link.kind_id() == node.kind_id() && self.field_source(*link, "operator") == operator
        }) {
            operands.push(self.field(link, "right"));
            next = link.child_by_field_name("left");
        }
        operands.push(self.optional(node, next));
        operands.reverse();
        operands
    }

    fn binary(&mut self, node: Node<'t>) -> Kind {
        match self.field_source(node, "operator") {
            "+" => Kind::Sum(self.chain(node)),
            "||" | "??" | "or" => Kind::Or(self.chain(node)),
            "&&" | "and" => Kind::And(self.chain(node)),
            operator @ ("==" | "===" | "!=" | "!==") => {
                let among = Kind::Among(self.boxed(node, "left"), self.boxed(node, "right"));
                self.negated_if(operator.starts_with('!'), node, among)
            }
            "in" => Kind::Among(self.boxed(node, "left"), self.boxed(node, "right")),
            _ => Kind::Scalar(self.chain(node)),
        }
    }

    fn negated_if(&self, is_negated: bool, node: Node<'t>, test: Kind) -> Kind {
        if is_negated { Kind::Not(Box::new(self.at(node, test))) } else { test }
    }
}

/// Code that is run on its own, as a function is.
fn set_apart(body: Expr) -> Kind {
    Kind::Function(Box::new(Function { name: Some(String::new()), parameters: Vec::new(), body }))
}

/// Go's and Rust's numbers and truth values, also in a list or an option.
fn is_scalar_type(name: &str) -> bool {
    let name =
        ["Option<", "Vec<"].iter().find_map(|outer| name.strip_prefix(outer)).unwrap_or(name);
    let name = name.trim_matches(['&', '*', '[', ']', '>']);
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    matches!(stem, "int" | "uint" | "float" | "bool" | "usize" | "isize")
        || stem != name && matches!(stem, "i" | "u" | "f")
}
