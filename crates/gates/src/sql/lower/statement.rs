//! The branches, bindings and definitions that the languages share.

use baba_syntax::{Language, Node, node};

use super::{Lowering, is_scalar_type};
use crate::sql::code::{Binding, Expr, Function, Item, Kind, Parameter};

impl<'t> Lowering<'_, 't> {
    /// An `if` or a `?:`, which most grammars spell alike.
    pub(super) fn conditional(&mut self, node: Node<'t>) -> Kind {
        let test = self.boxed(node, "condition");
        Kind::Branch(test, vec![self.field(node, "consequence"), self.field(node, "alternative")])
    }

    /// Code that may or may not run.
    pub(super) fn perhaps(&self, node: Node<'t>, statements: Vec<Expr>) -> Kind {
        let arms = vec![self.at(node, Kind::Block(statements)), self.at(node, Kind::Nothing)];
        Kind::Branch(Box::new(self.unknown(node)), arms)
    }

    /// What follows runs only if `test` holds.
    pub(super) fn assume(&self, node: Node<'t>, test: Expr) -> Kind {
        let arms = vec![self.at(node, Kind::Nothing), self.at(node, Kind::Throw(Vec::new()))];
        Kind::Branch(Box::new(test), arms)
    }

    /// The arms of a `switch` on `subject`. In one whose label is a value, the subject has that value.
    pub(super) fn switch(&mut self, node: Node<'t>, subject: Expr, cases: Node<'t>) -> Kind {
        let (mut arms, mut has_default) = (Vec::new(), false);
        for case in node::children(cases)
            .filter(|case| case.kind().ends_with("_case") || case.kind().ends_with("_default"))
        {
            has_default |= case.kind().contains("default");
            let mut body = self.all(case);
            if let (Kind::Name(name), Some(_), false) =
                (&subject.kind, case.child_by_field_name("value"), body.is_empty())
            {
                let name = Box::new(self.at(case, Kind::Name(name.clone())));
                let test = self.at(case, Kind::Among(name, Box::new(body.remove(0))));
                body.insert(0, self.at(case, self.assume(case, test)));
            }
            arms.push(self.at(case, Kind::Block(body)));
        }
        if !has_default {
            arms.push(self.at(node, Kind::Nothing));
        }
        Kind::Branch(Box::new(self.at(node, Kind::Opaque(vec![subject]))), arms)
    }

    /// What a declaration binds: a name, names by position, or names in no order.
    pub(super) fn pattern(&self, parent: Node<'t>, node: Option<Node<'t>>) -> Expr {
        let Some(node) = node else { return self.unknown(parent) };
        let is_name = |node: &Node<'_>| {
            matches!(
                node.kind(),
                "identifier"
                    | "shorthand_property_identifier_pattern"
                    | "shorthand_field_identifier"
            )
        };
        let flat = |node: Node<'t>| {
            if is_name(&node) {
                return self.at(node, self.name(node));
            }
            let (mut names, mut pending) = (Vec::new(), vec![node]);
            while let Some(next) = pending.pop() {
                let unbound = ["type", "right", "value", "condition"]
                    .map(|field| next.child_by_field_name(field))
                    .map(|child| child.filter(|_| next.kind() != "pair_pattern"));
                if is_name(&next) {
                    names.push(self.at(next, self.name(next)));
                }
                pending.extend(node::children(next).filter(|c| !unbound.contains(&Some(*c))));
            }
            self.at(node, Kind::Opaque(names))
        };
        if !matches!(
            node.kind(),
            "tuple_pattern" | "pattern_list" | "array_pattern" | "expression_list"
        ) {
            return flat(node);
        }
        let names = node::children(node).map(|child| Item { key: None, value: flat(child) });
        self.at(node, Kind::Group(names.collect()))
    }

    pub(super) fn pattern_in(&self, node: Node<'t>, field: &str) -> Expr {
        self.pattern(node, node.child_by_field_name(field))
    }

    pub(super) fn declare(&mut self, node: Node<'t>, pattern: &str, value: &str) -> Kind {
        let pattern = Box::new(self.pattern_in(node, pattern));
        Kind::Assign(Binding::Declare, pattern, self.boxed(node, value))
    }

    pub(super) fn assign(&mut self, node: Node<'t>) -> Kind {
        let (target, value) = (self.boxed(node, "left"), self.boxed(node, "right"));
        match self.field_source(node, "operator") {
            "" | "=" => Kind::Assign(Binding::Set, target, value),
            "+=" => Kind::Assign(Binding::Append, target, value),
            "%=" if self.context.source.language == Language::Python => {
                let template = self.boxed(node, "left");
                let filled = self.at(node, Kind::Percent(template, value));
                Kind::Assign(Binding::Set, target, Box::new(filled))
            }
            "||=" | "??=" => {
                self.perhaps(node, vec![self.at(node, Kind::Assign(Binding::Set, target, value))])
            }
            _ => Kind::Scalar(vec![*value]),
        }
    }

    pub(super) fn each(&mut self, node: Node<'t>, pattern: &str, over: &str) -> Kind {
        let pattern = self.pattern_in(node, pattern);
        Kind::Loop(Box::new([pattern, self.field(node, over), self.field(node, "body")]))
    }

    /// With `returns_body`, the body is an expression whose value is returned.
    pub(super) fn function(
        &mut self,
        node: Node<'t>,
        is_closure: bool,
        returns_body: bool,
    ) -> Kind {
        let lists = ["receiver", "parameters", "result"]
            .into_iter()
            .filter_map(|field| node.child_by_field_name(field));
        let is_typed = matches!(self.context.source.language, Language::Go | Language::Rust);
        let parameters = lists
            .flat_map(node::children)
            .chain(node.child_by_field_name("parameter"))
            .map(|parameter| Parameter {
                pattern: self
                    .pattern(node, parameter.child_by_field_name("pattern").or(Some(parameter))),
                is_scalar: is_typed && is_scalar_type(self.field_source(parameter, "type")),
            })
            .collect();
        let body = self.field(node, "body");
        let body = if returns_body { self.at(node, Kind::Return(Box::new(body))) } else { body };
        let name = (!is_closure).then(|| self.field_source(node, "name").to_owned());
        Kind::Function(Box::new(Function { name, parameters, body }))
    }

    pub(super) fn class(&mut self, node: Node<'t>) -> Kind {
        Kind::Class(self.field_source(node, "name").to_owned(), self.all_in(node, "body"))
    }
}
