//! Rust.

use baba_syntax::{Language, Node, node};

use super::{Context, Lowering, MAX_DEPTH, is_scalar_type};
use crate::sql::code::{Binding, Expr, Item, Kind, is_constant_name};

/// The arguments of a macro are parsed again for each macro around them.
const MAX_MACRO_DEPTH: usize = 6;

impl<'t> Lowering<'_, 't> {
    pub(super) fn rust(&mut self, node: Node<'t>) -> Expr {
        let kind = match node.kind() {
            "identifier" | "self" => self.name(node),
            "use_declaration"
            | "attribute_item"
            | "inner_attribute_item"
            | "macro_definition"
            | "struct_item"
            | "enum_item" => Kind::Nothing,
            "integer_literal" | "float_literal" | "boolean_literal" => Kind::Scalar(Vec::new()),
            "range_expression" => Kind::Scalar(self.all(node)),
            "string_literal" | "raw_string_literal" | "char_literal" => {
                Kind::Literal(self.literal(node))
            }
            "expression_statement" if self.source_of(node).ends_with(';') => {
                Kind::Sequence(vec![self.first(node), self.at(node, Kind::Nothing)])
            }
            "unary_expression" if self.source_of(node).starts_with('!') => {
                Kind::Not(Box::new(self.first(node)))
            }
            "expression_statement"
            | "parenthesized_expression"
            | "await_expression"
            | "try_expression"
            | "unary_expression"
            | "else_clause"
            | "generic_function"
            | "generic_type"
            | "unsafe_block"
            | "async_block" => return self.first(node),
            "reference_expression" => return self.field(node, "value"),
            "type_cast_expression" => Kind::Scalar(vec![self.field(node, "value")]),
            "type_identifier" => self.name(node),
            "scoped_identifier" | "scoped_type_identifier" => match self.field_source(node, "name")
            {
                name if is_constant_name(name) => Kind::Name(name.to_owned()),
                _ => self.member(node, "path", "name"),
            },
            "field_expression" => self.member(node, "value", "field"),
            "index_expression" => {
                let index = self.optional(node, node::children(node).nth(1));
                Kind::Index(Box::new(self.first(node)), Box::new(index))
            }
            "binary_expression" => self.binary(node),
            "array_expression" if node.child_by_field_name("length").is_some() => {
                Kind::Group(vec![Item { key: None, value: self.first(node) }])
            }
            "array_expression" | "tuple_expression" => Kind::Group(self.items(Some(node), &[])),
            "struct_expression" => Kind::Group(self.items(
                node.child_by_field_name("body"),
                &["field_initializer", "shorthand_field_initializer"],
            )),
            "call_expression" => self.rust_call(node),
            "macro_invocation" => self.macro_call(node),
            "let_declaration" if self.declares_scalar(node) => {
                let value = vec![self.field(node, "value")];
                let value = Box::new(self.at(node, Kind::Scalar(value)));
                Kind::Assign(Binding::Declare, Box::new(self.pattern_in(node, "pattern")), value)
            }
            "let_declaration" | "let_condition" => self.declare(node, "pattern", "value"),
            "const_item" | "static_item" => self.declare(node, "name", "value"),
            "assignment_expression" | "compound_assignment_expr" => self.assign(node),
            "block" => Kind::Block(self.all(node)),
            "if_expression" => {
                let branch = self.conditional(node);
                Kind::Block(vec![self.at(node, branch)])
            }
            "match_expression" => {
                Kind::Branch(self.boxed(node, "value"), self.all_in(node, "body"))
            }
            "match_arm" => {
                let names = Box::new(self.pattern_in(node, "pattern"));
                let bind = Kind::Assign(Binding::Declare, names, Box::new(self.unknown(node)));
                Kind::Block(vec![self.at(node, bind), self.field(node, "value")])
            }
            "while_expression" | "loop_expression" => {
                let statements = self.all(node);
                self.perhaps(node, statements)
            }
            "for_expression" => self.each(node, "pattern", "value"),
            "function_item" => self.function(node, false, true),
            "closure_expression" => self.function(node, true, true),
            "impl_item" | "mod_item" | "trait_item" => {
                Kind::Class(String::new(), self.all_in(node, "body"))
            }
            "return_expression" => Kind::Return(Box::new(self.first(node))),
            _ => Kind::Opaque(self.all(node)),
        };
        self.at(node, kind)
    }

    fn declares_scalar(&self, node: Node<'t>) -> bool {
        is_scalar_type(self.field_source(node, "type"))
    }

    pub(super) fn rust_without_tests(&mut self, node: Node<'t>) -> Vec<Expr> {
        let (mut statements, mut is_test) = (Vec::new(), false);
        for child in node::children(node) {
            match child.kind() {
                "inner_attribute_item" if marks_test(self.source_of(child)) => break,
                "attribute_item" => is_test |= marks_test(self.source_of(child)),
                _ if is_test => is_test = false,
                _ => statements.push(self.expr(child)),
            }
        }
        statements
    }

    fn rust_call(&mut self, node: Node<'t>) -> Kind {
        let callee = self.boxed(node, "function");
        let arguments = self.items(node.child_by_field_name("arguments"), &[]);
        match (callee.last_name(), self.field_source(node, "function")) {
            (Some("with_capacity"), path) if path.starts_with("Vec") => Kind::Group(Vec::new()),
            (Some("with_capacity"), _) => Kind::Nothing,
            _ => Kind::Call(callee, arguments),
        }
    }

    /// The grammar leaves a macro's arguments as tokens, so they are parsed here as those of a call.
    fn macro_call(&mut self, node: Node<'t>) -> Kind {
        let name = self.field_source(node, "macro").rsplit("::").next().unwrap_or_default();
        let arguments = node::child_of_kind(node, "token_tree")
            .filter(|_| self.context.macro_depth < MAX_MACRO_DEPTH)
            .filter(|_| self.context.depth + MAX_MACRO_DEPTH < MAX_DEPTH)
            .and_then(|tokens| self.macro_arguments(tokens));
        let Some(arguments) = arguments else { return Kind::Opaque(Vec::new()) };
        if matches!(name, "panic" | "bail" | "unreachable" | "unimplemented") {
            return Kind::Throw(arguments.into_iter().map(|item| item.value).collect());
        }
        Kind::Call(Box::new(self.at(node, Kind::Name(format!("{name}!")))), arguments)
    }

    fn macro_arguments(&mut self, tokens: Node<'t>) -> Option<Vec<Item>> {
        let source = self.context.source;
        let written = self.source_of(tokens);
        let inside = written.get(1..written.len().checked_sub(1)?)?;
        // An array takes both `a, b` and `a; n`.
        let text =
            if written.starts_with('{') { format!("{written};") } else { format!("[{inside}];") };
        let tree = source.parse_other(Language::Rust, &text)?;
        let context = Context {
            macro_depth: self.context.macro_depth + 1,
            shift: self.context.shift + tokens.start_byte(),
            ..self.context
        };
        let root = tree.root_node();
        let list = root.named_child(0).and_then(|statement| statement.named_child(0));
        let list = list.filter(|list| list.kind() == "array_expression");
        let (arguments, apart) = context.lower(&text, |lowering| match list {
            Some(list) if list.child_by_field_name("length").is_some() => {
                vec![Item { key: None, value: lowering.first(list) }]
            }
            _ => lowering.items(list.or(Some(root)), &["assignment_expression"]),
        });
        self.apart.extend(apart);
        Some(arguments)
    }
}

fn marks_test(attribute: &str) -> bool {
    let attribute: String = attribute.split_whitespace().collect();
    let inside = attribute.trim_start_matches(['#', '!', '[']).trim_end_matches(']');
    let (path, arguments) = inside.split_once('(').unwrap_or((inside, ""));
    match path.rsplit("::").next() {
        Some("cfg") => {
            arguments == "test)"
                || arguments.strip_prefix("all(").is_some_and(|all| {
                    all.trim_end_matches(')').split(',').any(|condition| condition == "test")
                })
        }
        name => matches!(name, Some("test" | "rstest" | "test_case" | "bench")),
    }
}
