//! PHP, with the names of classes qualified through `namespace` and `use`.

use baba_syntax::Node;
use baba_syntax::node::{child_of_kind, children, line};

use super::{Lowering, field_line, flatten, name_line};
use crate::code::{Call, Class, Expr};

const MAX_NAME_BYTES: usize = 256;

pub(super) fn lower(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    match node.kind() {
        "program" | "compound_statement" => Expr::Sequence(flatten(cx.statements(node))),
        "name" | "variable_name" => Expr::name(cx.text(node)),
        "boolean" => Expr::Bool(cx.text(node).eq_ignore_ascii_case("true")),
        "string" | "encapsed_string" => cx.template(node, "variable_name"),
        "binary_expression" => cx.binary(node, "."),
        "class_constant_access_expression" if cx.text(node).ends_with("::class") => {
            children(node).next().map_or(Expr::Unknown, |class| Expr::Text(qualify(cx, class)))
        }
        "array_creation_expression" => array(cx, node),
        "expression_statement" | "parenthesized_expression" | "return_statement" => cx.first(node),
        "scoped_call_expression" | "member_call_expression" | "function_call_expression" => {
            call(cx, node)
        }
        "require_expression"
        | "require_once_expression"
        | "include_expression"
        | "include_once_expression" => {
            let args = vec![cx.first(node)];
            Expr::Call(Box::new(Call {
                callee: Expr::name("require"),
                args,
                named: Vec::new(),
                line: line(node),
            }))
        }
        "anonymous_function" | "arrow_function" => {
            Expr::Function(Box::new(cx.function(node, Vec::new())))
        }
        "namespace_definition" => {
            cx.namespace = cx.field_text(node, "name").chars().take(MAX_NAME_BYTES).collect();
            cx.field(node, "body")
        }
        "namespace_use_declaration" => uses(cx, node),
        "class_declaration" => {
            let base =
                child_of_kind(node, "base_clause").and_then(|clause| children(clause).next());
            cx.program.qualified_classes.push(Class {
                name: format!("{}\\{}", cx.namespace, cx.field_text(node, "name"))
                    .trim_start_matches('\\')
                    .into(),
                line: name_line(node),
                bases: base.map(|base| Expr::Text(qualify(cx, base))).into_iter().collect(),
                is_abstract: child_of_kind(node, "abstract_modifier").is_some(),
                ..Class::default()
            });
            // A service provider's methods may declare routes.
            cx.field(node, "body")
        }
        _ => cx.other(node),
    }
}

fn qualify(cx: &Lowering<'_>, node: Node<'_>) -> String {
    let name = cx.text(node);
    let (first, rest) = name.split_at(name.find('\\').unwrap_or(name.len()));
    let qualified = match cx.aliases.get(first) {
        _ if first.is_empty() => name.to_owned(),
        Some(full) => format!("{full}{rest}"),
        None => format!("{}\\{name}", cx.namespace),
    };
    qualified.trim_start_matches('\\').to_owned()
}

fn uses(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let group = child_of_kind(node, "namespace_name").map_or("", |name| cx.text(name));
    let list = child_of_kind(node, "namespace_use_group").unwrap_or(node);
    for clause in children(list).filter(|_| group.len() <= MAX_NAME_BYTES) {
        let name = children(clause).next().map_or("", |name| cx.text(name));
        let alias = match cx.field_text(clause, "alias") {
            "" => name.rsplit('\\').next().unwrap_or(name),
            alias => alias,
        };
        if name.len() <= MAX_NAME_BYTES {
            cx.aliases.insert(alias.to_owned(), format!("{group}\\{name}"));
        }
    }
    Expr::Unknown
}

fn array(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let (mut items, mut fields) = (Vec::new(), Vec::new());
    for element in children(node) {
        let mut parts = cx.all(element).into_iter();
        match (parts.next(), parts.next()) {
            (Some(Expr::Text(key)), Some(value)) => fields.push((key, value)),
            (item, value) => items.extend(value.or(item)),
        }
    }
    if fields.is_empty() { Expr::List(items) } else { Expr::Record(fields) }
}

fn call(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let name = cx.field_text(node, "name");
    let callee = match (node.child_by_field_name("scope"), node.child_by_field_name("object")) {
        (Some(class), _) if class.kind().ends_with("name") => {
            Expr::Name(qualify(cx, class)).member(name)
        }
        (_, Some(object)) => cx.expr(object).member(name),
        _ => cx.field(node, "function"),
    };
    let mut call = Call { callee, line: field_line(node, "name"), ..Call::default() };
    for arg in node.child_by_field_name("arguments").into_iter().flat_map(children) {
        let value = children(arg).last().map(|value| cx.expr(value)).unwrap_or_default();
        match cx.field_text(arg, "name") {
            "" => call.args.push(value),
            key => call.named.push((key.to_owned(), value)),
        }
    }
    Expr::Call(Box::new(call))
}
