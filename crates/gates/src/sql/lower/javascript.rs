//! JavaScript and TypeScript, with JSX.

use baba_syntax::{Node, node};

use super::{Lowering, set_apart};
use crate::sql::code::{Binding, Expr, Kind};

/// Tags that only tidy the text, and bind nothing.
const PLAIN_TAGS: &[&str] =
    &["String.raw", "dedent", "outdent", "stripIndent", "stripIndents", "oneLine"];

impl<'t> Lowering<'_, 't> {
    pub(super) fn javascript(&mut self, node: Node<'t>) -> Expr {
        let kind = match node.kind() {
            "identifier" | "this" => self.name(node),
            "null"
            | "undefined"
            | "import_statement"
            | "type_alias_declaration"
            | "interface_declaration" => Kind::Nothing,
            "number" | "true" | "false" | "update_expression" => Kind::Scalar(Vec::new()),
            "string" | "template_string" => Kind::Literal(self.literal(node)),
            "expression_statement"
            | "parenthesized_expression"
            | "await_expression"
            | "as_expression"
            | "satisfies_expression"
            | "non_null_expression"
            | "spread_element"
            | "else_clause" => return self.first(node),
            "member_expression" => self.member(node, "object", "property"),
            "subscript_expression" => {
                Kind::Index(self.boxed(node, "object"), self.boxed(node, "index"))
            }
            "binary_expression" => self.binary(node),
            "unary_expression" if self.field_source(node, "operator") == "!" => {
                Kind::Not(self.boxed(node, "argument"))
            }
            "unary_expression" => Kind::Scalar(self.all(node)),
            "array" | "object" => {
                Kind::Group(self.items(Some(node), &["pair", "shorthand_property_identifier"]))
            }
            "call_expression" => self.javascript_call(node, "function"),
            "new_expression" => self.javascript_call(node, "constructor"),
            "variable_declarator" => self.declare(node, "name", "value"),
            "field_definition" | "public_field_definition" | "enum_declaration" => {
                let name =
                    ["name", "property"].map(|field| self.field_source(node, field)).concat();
                let value = match node.kind() {
                    "enum_declaration" => self.at(node, Kind::Scalar(Vec::new())),
                    _ => self.field(node, "value"),
                };
                let name = Box::new(self.at(node, Kind::Name(name)));
                Kind::Assign(Binding::Declare, name, Box::new(value))
            }
            "assignment_expression" | "augmented_assignment_expression" => self.assign(node),
            "export_statement" if node.child_by_field_name("value").is_some() => {
                Kind::Yield(self.boxed(node, "value"))
            }
            "statement_block" => Kind::Block(self.all(node)),
            "if_statement" | "ternary_expression" => self.conditional(node),
            "switch_statement" => {
                let subject = self.field(node, "value");
                self.switch(node, subject, node.child_by_field_name("body").unwrap_or(node))
            }
            "for_statement" | "while_statement" | "catch_clause" => {
                let statements = self.all(node);
                self.perhaps(node, statements)
            }
            "for_in_statement" => self.each(node, "left", "right"),
            "function_declaration" | "generator_function_declaration" | "method_definition" => {
                self.function(node, false, false)
            }
            "function_expression" | "generator_function" | "arrow_function" => {
                let has_block = node::child_of_kind(node, "statement_block").is_some();
                self.function(node, true, !has_block)
            }
            "class" | "class_declaration" | "abstract_class_declaration" => self.class(node),
            "decorator" => set_apart(self.first(node)),
            "return_statement" => Kind::Return(Box::new(self.first(node))),
            "yield_expression" => Kind::Yield(Box::new(self.first(node))),
            "throw_statement" => Kind::Throw(self.all(node)),
            _ => Kind::Opaque(self.all(node)),
        };
        self.at(node, kind)
    }

    fn javascript_call(&mut self, node: Node<'t>, callee: &str) -> Kind {
        let arguments = node.child_by_field_name("arguments");
        let Some(template) = arguments.filter(|node| node.kind() == "template_string") else {
            return Kind::Call(self.boxed(node, callee), self.items(arguments, &[]));
        };
        if PLAIN_TAGS.contains(&self.field_source(node, callee)) {
            Kind::Literal(self.literal(template))
        } else {
            Kind::Tagged(self.boxed(node, callee), self.literal(template))
        }
    }
}
