//! Java's declarations and annotations. The bodies of methods say nothing about routes.

use baba_syntax::Node;
use baba_syntax::node::{child_of_kind, children, fields, line};

use super::{Lowering, declare_class, declare_function, flatten, name_line};
use crate::code::{Call, Class, Expr, Function};

pub(super) fn lower(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    match node.kind() {
        "program" | "class_body" | "interface_body" => Expr::Sequence(flatten(cx.statements(node))),
        "identifier" | "type_identifier" => Expr::name(cx.text(node)),
        "string_literal" => cx.template(node, ""),
        "field_access" => cx.field(node, "object").member(cx.field_text(node, "field")),
        "binary_expression" => cx.binary(node, "+"),
        "element_value_array_initializer" => Expr::List(cx.all(node)),
        "parenthesized_expression" | "generic_type" | "superclass" => cx.first(node),
        "field_declaration" | "constant_declaration" => {
            let declare =
                |it| Expr::declare(cx.field_text(it, "name"), cx.field(it, "value"), line(it));
            Expr::Sequence(fields(node, "declarator").map(declare).collect())
        }
        "method_declaration" => declare_function(Function {
            name: cx.field_text(node, "name").to_owned(),
            line: name_line(node),
            decorators: annotations(cx, node),
            ..Function::default()
        }),
        "class_declaration" | "interface_declaration" | "record_declaration" => {
            declare_class(class(cx, node))
        }
        "import_declaration" => import(cx, node),
        _ => Expr::Unknown,
    }
}

fn class(cx: &mut Lowering<'_>, node: Node<'_>) -> Class {
    let interfaces =
        node.child_by_field_name("interfaces").and_then(|it| child_of_kind(it, "type_list"));
    let mut bases = vec![cx.field(node, "superclass")];
    bases.extend(interfaces.map(|list| cx.all(list)).unwrap_or_default());
    let is_abstract = child_of_kind(node, "modifiers").is_some_and(|modifiers| {
        cx.text(modifiers).split_whitespace().any(|word| word == "abstract")
    });
    Class {
        name: cx.field_text(node, "name").to_owned(),
        line: name_line(node),
        bases,
        decorators: annotations(cx, node),
        body: flatten(vec![cx.field(node, "body")]),
        is_abstract,
    }
}

fn annotations(cx: &mut Lowering<'_>, node: Node<'_>) -> Vec<Call> {
    let annotation = |annotation: Node<'_>| {
        let name = cx.field_text(annotation, "name").rsplit('.').next().unwrap_or_default();
        let mut call = Call { callee: Expr::name(name), line: line(annotation), ..Call::default() };
        for arg in annotation.child_by_field_name("arguments").into_iter().flat_map(children) {
            match arg.kind() {
                "element_value_pair" => {
                    call.named.push((cx.field_text(arg, "key").into(), cx.field(arg, "value")))
                }
                _ => call.named.push(("value".into(), cx.expr(arg))),
            }
        }
        call
    };
    child_of_kind(node, "modifiers").into_iter().flat_map(children).map(annotation).collect()
}

fn import(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let qualified = children(node).next().map_or("", |name| cx.text(name));
    if child_of_kind(node, "asterisk").is_some() {
        let name = qualified.rsplit('.').next().unwrap_or_default();
        let is_class = name.starts_with(char::is_uppercase);
        let module = cx.import(qualified);
        return Expr::ImportAll(Box::new(if is_class { module.member(name) } else { module }));
    }
    let (outer, name) = qualified.rsplit_once('.').unwrap_or_default();
    let value = match outer.rsplit('.').next().filter(|it| it.starts_with(char::is_uppercase)) {
        Some(class) => cx.import(outer).member(class),
        None => cx.import(qualified),
    };
    Expr::declare(name, value.member(name), line(node))
}
