//! Python.

use baba_syntax::{Node, node};

use super::{Lowering, set_apart};
use crate::sql::code::{Binding, Expr, Item, Kind};

/// Each clause of a comprehension adds depth.
const MAX_CLAUSES: usize = 4;

impl<'t> Lowering<'_, 't> {
    pub(super) fn python(&mut self, node: Node<'t>) -> Expr {
        let kind = match node.kind() {
            "identifier" => self.name(node),
            "none" | "import_statement" | "import_from_statement" => Kind::Nothing,
            "integer" | "float" | "true" | "false" => Kind::Scalar(Vec::new()),
            "string" => Kind::Literal(self.literal(node)),
            "concatenated_string" => Kind::Sum(self.all(node)),
            "expression_statement" if self.is_docstring(node) => Kind::Nothing,
            "expression_statement"
            | "parenthesized_expression"
            | "await"
            | "list_splat"
            | "dictionary_splat" => return self.first(node),
            "attribute" => self.member(node, "object", "attribute"),
            "subscript" => Kind::Index(self.boxed(node, "value"), self.boxed(node, "subscript")),
            "binary_operator" | "boolean_operator" => match self.field_source(node, "operator") {
                "%" => Kind::Percent(self.boxed(node, "left"), self.boxed(node, "right")),
                "*" => Kind::Repeat(self.boxed(node, "left"), self.boxed(node, "right")),
                "|" | "&" | "/" => Kind::Or(self.chain(node)),
                _ => self.binary(node),
            },
            "not_operator" => Kind::Not(self.boxed(node, "argument")),
            "comparison_operator" => self.comparison(node),
            "list" | "tuple" | "set" | "dictionary" | "expression_list" | "pattern_list"
            | "tuple_pattern" => Kind::Group(self.items(Some(node), &["pair"])),
            "list_comprehension"
            | "set_comprehension"
            | "generator_expression"
            | "dictionary_comprehension" => self.comprehension(node),
            "call" => self.python_call(node),
            "assignment" | "augmented_assignment" => self.assign(node),
            "named_expression" => {
                Kind::Assign(Binding::Set, self.boxed(node, "name"), self.boxed(node, "value"))
            }
            "as_pattern" => {
                let name = Box::new(self.pattern_in(node, "alias"));
                Kind::Assign(Binding::Set, name, Box::new(self.first(node)))
            }
            "global_statement" => {
                let names = Box::new(self.pattern(node, Some(node)));
                Kind::Assign(Binding::Share, names, Box::new(self.unknown(node)))
            }
            "block" | "else_clause" => Kind::Sequence(self.all(node)),
            "conditional_expression" => match <[Expr; 3]>::try_from(self.all(node)) {
                Ok([then, test, otherwise]) => Kind::Branch(Box::new(test), vec![then, otherwise]),
                Err(operands) => Kind::Opaque(operands),
            },
            "if_statement" => self.python_if(node),
            "assert_statement" => {
                let test = self.first(node);
                self.assume(node, test)
            }
            "while_statement" | "except_clause" | "case_clause" => {
                let statements = self.all(node);
                self.perhaps(node, statements)
            }
            "for_statement" => {
                let each = self.each(node, "left", "right");
                Kind::Sequence(vec![self.at(node, each), self.field(node, "alternative")])
            }
            "function_definition" => self.function(node, false, false),
            "lambda" => self.function(node, true, true),
            "class_definition" => self.class(node),
            "decorator" => set_apart(self.first(node)),
            "return_statement" => Kind::Return(Box::new(self.first(node))),
            "yield" => Kind::Yield(Box::new(self.first(node))),
            "raise_statement" => Kind::Throw(self.all(node)),
            _ => Kind::Opaque(self.all(node)),
        };
        self.at(node, kind)
    }

    fn is_docstring(&self, statement: Node<'t>) -> bool {
        statement.child(0).is_some_and(|first| first.kind() == "string")
            && !self.source_of(statement).starts_with(['f', 'F'])
    }

    fn python_call(&mut self, node: Node<'t>) -> Kind {
        let callee = self.boxed(node, "function");
        let arguments = match node.child_by_field_name("arguments") {
            Some(only) if only.kind() == "generator_expression" => {
                vec![Item { key: None, value: self.expr(only) }]
            }
            list => self.items(list, &["keyword_argument"]),
        };
        Kind::Call(callee, arguments)
    }

    fn comparison(&mut self, node: Node<'t>) -> Kind {
        let operator = self.field_source(node, "operators");
        match <[Expr; 2]>::try_from(self.all(node)) {
            Ok([left, right]) if matches!(operator, "in" | "not in" | "==" | "!=") => {
                let among = Kind::Among(Box::new(left), Box::new(right));
                self.negated_if(matches!(operator, "not in" | "!="), node, among)
            }
            Ok(operands) => Kind::Scalar(operands.into()),
            Err(operands) => Kind::Scalar(operands),
        }
    }

    /// Each `elif` is one more arm, so that a long chain adds no depth.
    fn python_if(&mut self, node: Node<'t>) -> Kind {
        let test = self.boxed(node, "condition");
        let mut arms = vec![self.field(node, "consequence")];
        let mut has_else = false;
        for clause in node::fields(node, "alternative") {
            has_else |= clause.kind() == "else_clause";
            let mut statements = self.all(clause);
            if clause.kind() == "elif_clause" && !statements.is_empty() {
                let test = statements.remove(0);
                statements.insert(0, self.at(clause, self.assume(clause, test)));
            }
            arms.push(self.at(clause, Kind::Sequence(statements)));
        }
        if !has_else {
            arms.push(self.at(node, Kind::Nothing));
        }
        Kind::Branch(test, arms)
    }

    fn comprehension(&mut self, node: Node<'t>) -> Kind {
        let clauses: Vec<_> = node::children(node).skip(1).collect();
        if clauses.len() > MAX_CLAUSES {
            return Kind::Opaque(self.all(node));
        }
        self.context.depth += 2 * clauses.len();
        let body = self.field(node, "body");
        let mut inner = match body.kind {
            Kind::Opaque(pair) if node.kind() == "dictionary_comprehension" => Kind::Or(pair),
            kind => Kind::Sequence(vec![Expr { kind, ..body }]),
        };
        for &clause in clauses.iter().rev() {
            let body = self.at(node, inner);
            inner = if clause.kind() == "for_in_clause" {
                Kind::Loop(Box::new([
                    self.pattern_in(clause, "left"),
                    self.field(clause, "right"),
                    body,
                ]))
            } else {
                let test = self.first(clause);
                Kind::Sequence(vec![self.at(clause, self.assume(clause, test)), body])
            };
        }
        self.context.depth -= 2 * clauses.len();
        inner
    }
}
