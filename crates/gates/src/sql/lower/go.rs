//! Go.

use baba_syntax::{Node, node};

use super::{Lowering, is_scalar_type};
use crate::sql::code::{Binding, Expr, Item, Kind};

impl<'t> Lowering<'_, 't> {
    pub(super) fn go(&mut self, node: Node<'t>) -> Expr {
        let kind = match node.kind() {
            "identifier" => self.name(node),
            "nil" | "import_declaration" | "type_declaration" | "slice_type" | "map_type"
            | "qualified_type" => Kind::Nothing,
            "int_literal" | "float_literal" | "true" | "false" | "iota" => Kind::Scalar(Vec::new()),
            "interpreted_string_literal" | "raw_string_literal" | "rune_literal" => {
                Kind::Literal(self.literal(node))
            }
            "expression_list" if node::children(node).nth(1).is_none() => return self.first(node),
            "expression_statement"
            | "parenthesized_expression"
            | "literal_element"
            | "variadic_argument" => return self.first(node),
            "composite_literal"
                if matches!(
                    self.field_source(node, "type"),
                    "strings.Builder" | "bytes.Buffer"
                ) =>
            {
                Kind::Nothing
            }
            "composite_literal" => return self.field(node, "body"),
            "unary_expression" if self.field_source(node, "operator") == "!" => {
                Kind::Not(self.boxed(node, "operand"))
            }
            "unary_expression" | "slice_expression" | "type_conversion_expression" => {
                return self.field(node, "operand");
            }
            "selector_expression" => self.member(node, "operand", "field"),
            "index_expression" => {
                Kind::Index(self.boxed(node, "operand"), self.boxed(node, "index"))
            }
            "binary_expression" => self.binary(node),
            "expression_list" | "literal_value" => {
                Kind::Group(self.items(Some(node), &["keyed_element"]))
            }
            "call_expression" => {
                let callee = self.boxed(node, "function");
                let mut arguments = self.items(node.child_by_field_name("arguments"), &[]);
                // These take a type and sizes, and hold nothing yet.
                if matches!(self.field_source(node, "function"), "make" | "new") {
                    arguments.clear();
                }
                Kind::Call(callee, arguments)
            }
            "short_var_declaration" => {
                Kind::Assign(Binding::Declare, self.boxed(node, "left"), self.boxed(node, "right"))
            }
            "var_spec" | "const_spec" => self.specification(node),
            "assignment_statement" => self.assign(node),
            "block" => Kind::Block(self.all(node)),
            "if_statement" => {
                let (initializer, mut branch) =
                    (self.field(node, "initializer"), self.conditional(node));
                if let Kind::Branch(test, _) = &mut branch {
                    spell_out_lookup(&initializer, test);
                }
                Kind::Block(vec![initializer, self.at(node, branch)])
            }
            "expression_switch_statement" | "type_switch_statement" | "select_statement" => {
                let (initializer, subject) =
                    (self.field(node, "initializer"), self.field(node, "value"));
                let switch = self.switch(node, subject, node);
                Kind::Block(vec![initializer, self.at(node, switch)])
            }
            "for_statement" => match node::child_of_kind(node, "range_clause") {
                Some(range) => Kind::Loop(Box::new([
                    self.pattern_in(range, "left"),
                    self.field(range, "right"),
                    self.field(node, "body"),
                ])),
                None => {
                    let statements = self.all(node);
                    self.perhaps(node, statements)
                }
            },
            "function_declaration" => self.function(node, false, false),
            "method_declaration" => {
                let method = self.function(node, false, false);
                Kind::Class(String::new(), vec![self.at(node, method)])
            }
            "func_literal" => self.function(node, true, false),
            "return_statement" => Kind::Return(Box::new(self.first(node))),
            _ => Kind::Opaque(self.all(node)),
        };
        self.at(node, kind)
    }

    fn specification(&mut self, node: Node<'t>) -> Kind {
        let mut names: Vec<_> = node::fields(node, "name")
            .map(|name| Item { key: None, value: self.at(name, self.name(name)) })
            .collect();
        let target = match names.len() {
            1 => names.remove(0).value,
            _ => self.at(node, Kind::Group(names)),
        };
        let is_scalar = is_scalar_type(self.field_source(node, "type"))
            || node.kind() == "const_spec" && node.child_by_field_name("value").is_none();
        let value = self.field(node, "value");
        let value = if is_scalar { self.at(node, Kind::Scalar(vec![value])) } else { value };
        Kind::Assign(Binding::Declare, Box::new(target), Box::new(value))
    }
}

/// In `if _, ok := allowed[key]; ok`, the test stands for the lookup.
fn spell_out_lookup(initializer: &Expr, test: &mut Expr) {
    if let Kind::Not(inner) = &mut test.kind {
        return spell_out_lookup(initializer, inner);
    }
    let copy = |expr: &Expr| match &expr.kind {
        Kind::Name(name) => {
            Some(Box::new(Expr { site: expr.site, kind: Kind::Name(name.clone()) }))
        }
        _ => None,
    };
    if let Kind::Assign(_, names, lookup) = &initializer.kind
        && let (Kind::Index(map, key), Kind::Name(tested)) = (&lookup.kind, &test.kind)
        && names.bound_names().get(1) == Some(&tested.as_str())
        && let (Some(map), Some(key)) = (copy(map), copy(key))
    {
        test.kind = Kind::Among(key, map);
    }
}
