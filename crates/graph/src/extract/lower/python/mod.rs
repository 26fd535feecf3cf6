//! Python's expressions, statements and patterns.

mod definitions;
mod types;

use baba_syntax::{Node, node};

use super::{Lowering, Rules, field, first, parts};
use crate::extract::program::{Expr, ExprId, Origin, Space, Step, TOP, UNKNOWN};

pub(super) static RULES: Rules = Rules { file, expr, ty: types::ty, pattern };

fn file(cx: &mut Lowering<'_>, root: Node<'_>) {
    cx.walk(root);
}

fn expr(cx: &mut Lowering<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "identifier" => cx.name_at(node, Space::Value),
        "attribute" => {
            let of = cx.expr(node.child(0));
            cx.member_at(of, field(node, "attribute"), Space::Value)
        }
        "call" => call(cx, node),
        "expression_statement" | "block" | "keyword_argument" => cx.walk(node),
        "integer" | "none" | "true" | "false" => UNKNOWN,
        "string" | "concatenated_string" => {
            if cx.text(node).contains('{') {
                cx.walk(node);
            }
            cx.builtin("str", &[])
        }
        "subscript" => {
            let of = cx.expr_of(node, "value");
            let keys: Vec<_> = node::fields(node, "subscript").collect();
            let values: Vec<_> = keys.iter().map(|key| cx.expr(*key)).collect();
            match keys[..] {
                [key] if key.kind() == "slice" => of,
                [key] if let Ok(place) = cx.text(key).parse() => cx.step(of, Step::Item(place)),
                _ => cx.apply(of, &values),
            }
        }
        "parenthesized_expression" => cx.expr(first(node)),
        "await" => {
            let of = cx.expr(first(node));
            cx.step(of, Step::Await)
        }
        "tuple" | "expression_list" => {
            let items = cx.exprs(node);
            cx.tuple(&items)
        }
        "list" | "set" => {
            let items = cx.exprs(node);
            cx.collection("list", &items)
        }
        "dictionary" => {
            let pairs = cx.exprs(node);
            let pair = cx.union(&pairs[..pairs.len().min(4)]);
            dictionary(cx, pair)
        }
        "pair" => {
            let pair = [cx.expr_of(node, "key"), cx.expr_of(node, "value")];
            cx.tuple(&pair)
        }
        "list_comprehension" | "set_comprehension" | "generator_expression" => {
            let item = comprehension(cx, node);
            cx.builtin("list", &[item])
        }
        "dictionary_comprehension" => {
            let pair = comprehension(cx, node);
            dictionary(cx, pair)
        }
        "boolean_operator" | "binary_operator" => operator(cx, node),
        "conditional_expression" => {
            let [chosen, condition, other] = [0, 1, 2].map(|at| node::children(node).nth(at));
            cx.expr(condition);
            let options = [(chosen, true), (other, false)].map(|(option, holds)| {
                cx.branch(|cx| {
                    narrow(cx, condition, holds);
                    cx.expr(option)
                })
            });
            cx.union(&options)
        }
        "named_expression" => {
            let value = cx.expr_of(node, "value");
            cx.pattern(field(node, "name"), value, Origin::Assigned);
            value
        }
        "assignment" => assignment(cx, node),
        "lambda" => definitions::lambda(cx, node),
        _ => {
            statement(cx, node);
            UNKNOWN
        }
    }
}

fn statement(cx: &mut Lowering<'_>, node: Node<'_>) {
    match node.kind() {
        "function_definition" | "class_definition" => definitions::define(cx, node, &[]),
        "decorated_definition" => definitions::decorated(cx, node),
        "import_statement" | "import_from_statement" => definitions::import(cx, node),
        "type_alias_statement" => {
            let value = cx.ty(field(node, "right"));
            let name = cx.text_of(node, "left").split('[').next().unwrap_or_default();
            cx.bind(name, Space::Value, value, Origin::Assigned);
        }
        "return_statement" => {
            let value = cx.expr(first(node));
            cx.frame.returns.push(value);
        }
        "yield" => {
            let mut value = cx.expr(first(node));
            if super::has_keyword(node, "from") {
                value = cx.step(value, Step::Element);
            }
            cx.frame.yields.push(value);
        }
        "if_statement" | "elif_clause" => conditional(cx, node),
        "assert_statement" => {
            cx.walk(node);
            narrow(cx, first(node), true);
        }
        "for_statement" | "for_in_clause" => {
            let all = cx.expr_of(node, "right");
            let item = cx.step(all, Step::Element);
            cx.pattern(field(node, "left"), item, Origin::Assigned);
            cx.branch(|cx| cx.expr_of(node, "body"));
            cx.expr_of(node, "alternative");
        }
        "if_clause" => {
            cx.walk(node);
            narrow(cx, first(node), true);
        }
        "with_item" => bind_as(cx, field(node, "value"), Step::Enter),
        "except_clause" => cx.branch(|cx| {
            node::children(node).for_each(|part| bind_as(cx, Some(part), Step::Instance));
        }),
        "while_statement" | "else_clause" | "case_clause" => _ = cx.branch(|cx| cx.walk(node)),
        "match_statement" => {
            let (subject, name) = (cx.expr_of(node, "subject"), field(node, "subject"));
            for case in parts(field(node, "body")) {
                cx.branch(|cx| types::case(cx, case, name, subject));
            }
        }
        "augmented_assignment" if cx.text_of(node, "left") == "__all__" => cx.program.public = None,
        _ => _ = cx.walk(node),
    }
}

fn call(cx: &mut Lowering<'_>, node: Node<'_>) -> ExprId {
    let (function, list) = (field(node, "function"), field(node, "arguments"));
    let callee = cx.expr(function);
    match (function.map_or("", |function| cx.text(function)), cx.class) {
        ("super", _)
            if let Some(named) = list.and_then(first).filter(|it| it.kind() == "identifier") =>
        {
            let class = cx.typed(named);
            return cx.step(class, Step::Super);
        }
        ("super", Some(class)) => return cx.push(Expr::Super(class)),
        ("cast" | "typing.cast" | "t.cast", _) => {
            parts(list).skip(1).for_each(|value| _ = cx.expr(value));
            return cx.typed(parts(list).next());
        }
        ("TypeVar" | "typing.TypeVar" | "t.TypeVar", _) => {
            let bound = parts(list).find(|argument| cx.text_of(*argument, "name") == "bound");
            let bound = cx.typed(bound.and_then(|bound| field(bound, "value")));
            return cx.push(Expr::Generic { bound });
        }
        ("__all__.extend" | "__all__.append", _) => cx.program.public = None,
        _ => {}
    }
    let arguments = match list.filter(|list| list.kind() == "generator_expression") {
        Some(generator) => {
            let only = cx.expr(generator);
            cx.list(&[only])
        }
        None => cx.arguments(callee, list, UNKNOWN, |kind| kind == "lambda"),
    };
    cx.push(Expr::Call { callee, arguments })
}

fn dictionary(cx: &mut Lowering<'_>, pair: ExprId) -> ExprId {
    let holds = [cx.step(pair, Step::Item(0)), cx.step(pair, Step::Item(1))];
    cx.builtin("dict", &holds)
}

fn comprehension(cx: &mut Lowering<'_>, node: Node<'_>) -> ExprId {
    cx.block(|cx| {
        node::children(node).skip(1).for_each(|clause| _ = cx.expr(clause));
        cx.expr_of(node, "body")
    })
}

fn operator(cx: &mut Lowering<'_>, node: Node<'_>) -> ExprId {
    let (left, operator) = (cx.expr_of(node, "left"), cx.text_of(node, "operator"));
    let right = cx.branch(|cx| {
        if matches!(operator, "and" | "or") {
            narrow(cx, field(node, "left"), operator == "and");
        }
        cx.expr_of(node, "right")
    });
    match operator {
        "or" | "|" => cx.union(&[left, right]),
        "and" => right,
        _ => cx.step(left, Step::Assumed),
    }
}

fn is_class_name(name: &str) -> bool {
    let name = name.trim_start_matches('_');
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}

fn assignment(cx: &mut Lowering<'_>, node: Node<'_>) -> ExprId {
    let (left, right) = (field(node, "left"), field(node, "right"));
    if cx.scope == TOP && cx.text_of(node, "left") == "__all__" {
        let is_plain = right.is_some_and(|list| matches!(list.kind(), "list" | "tuple"))
            && parts(right).all(|name| name.kind() == "string");
        let names = parts(right).map(|name| cx.intern(cx.text(name).trim_matches(['"', '\''])));
        cx.program.public = Some(names.collect()).filter(|_| is_plain);
    }
    let annotation = cx.text_of(node, "type");
    let is_alias = annotation.ends_with("TypeAlias")
        || cx.scope == TOP
            && right.is_some_and(|it| it.kind() == "subscript")
            && is_class_name(cx.text_of(node, "left"));
    let value = if is_alias { cx.ty(right) } else { cx.expr(right) };
    if annotation.is_empty() || annotation.ends_with("TypeAlias") || annotation.ends_with("Final") {
        cx.pattern(left, value, Origin::Assigned);
    } else {
        let declared = cx.typed(field(node, "type"));
        cx.pattern(left, declared, Origin::Declared);
    }
    value
}

fn conditional(cx: &mut Lowering<'_>, node: Node<'_>) {
    let (condition, body) = (field(node, "condition"), field(node, "consequence"));
    cx.expr(condition);
    cx.branch(|cx| {
        narrow(cx, condition, true);
        cx.expr(body)
    });
    let last =
        body.and_then(|body| body.named_child(body.named_child_count().checked_sub(1)? as _));
    let leaves = last.is_some_and(|last| {
        matches!(last.kind(), "return_statement" | "raise_statement" | "continue_statement")
    });
    let otherwise = |cx: &mut Lowering<'_>| {
        narrow(cx, condition, false);
        node::fields(node, "alternative").for_each(|other| _ = cx.expr(other));
    };
    if leaves && node.kind() == "if_statement" { otherwise(cx) } else { cx.branch(otherwise) }
}

/// Binds what follows about types if a condition `holds`, or does not.
fn narrow(cx: &mut Lowering<'_>, condition: Option<Node<'_>>, holds: bool) {
    let Some(node) = condition else { return };
    cx.deeper(|cx| match node.kind() {
        "parenthesized_expression" => narrow(cx, first(node), holds),
        "not_operator" => narrow(cx, first(node), !holds),
        "boolean_operator" if (cx.text_of(node, "operator") == "and") == holds => {
            narrow(cx, field(node, "left"), holds);
            narrow(cx, field(node, "right"), holds);
        }
        "call" if holds && matches!(cx.text_of(node, "function"), "isinstance" | "issubclass") => {
            let mut arguments = parts(field(node, "arguments"));
            if let Some(name) = arguments.next().filter(|name| name.kind() == "identifier") {
                let mut value = cx.ty(arguments.next());
                if cx.text_of(node, "function") == "isinstance" {
                    value = cx.step(value, Step::Instance);
                }
                cx.bind(cx.text(name), Space::Value, value, Origin::Narrowed);
            }
        }
        _ => {}
    });
}

/// `x as name`, in a `with` or an `except`.
fn bind_as(cx: &mut Lowering<'_>, node: Option<Node<'_>>, step: Step) {
    match node.filter(|node| node.kind() == "as_pattern") {
        Some(node) => {
            let of = if step == Step::Instance { cx.ty(first(node)) } else { cx.expr(first(node)) };
            let value = cx.step(of, step);
            cx.pattern(field(node, "alias").and_then(first), value, Origin::Assigned);
        }
        None => _ = cx.expr(node),
    }
}

fn pattern(cx: &mut Lowering<'_>, node: Node<'_>, value: ExprId, origin: Origin) {
    match node.kind() {
        "identifier" => cx.bind(cx.text(node), Space::Value, value, origin),
        "pattern_list" | "tuple_pattern" | "list_pattern" | "tuple" | "list" => {
            for (place, part) in node::children(node).enumerate() {
                let item = cx.nth(value, place, Step::Item);
                cx.pattern(part, item, origin);
            }
        }
        "list_splat_pattern" | "dictionary_splat_pattern" => {
            let all = match node.kind() {
                "list_splat_pattern" if origin == Origin::Declared => cx.builtin("list", &[value]),
                "list_splat_pattern" => cx.builtin("list", &[]),
                _ => cx.builtin("dict", &[UNKNOWN, value]),
            };
            cx.pattern(first(node), all, origin);
        }
        "attribute" => match cx.class {
            Some(class) if matches!(cx.text_of(node, "object"), "self" | "cls") => {
                let origin = if origin == Origin::Declared { origin } else { Origin::Attribute };
                cx.bind_in(class, cx.text_of(node, "attribute"), Space::Value, value, origin);
            }
            _ => _ = cx.walk(node),
        },
        _ => _ = cx.walk(node),
    }
}
