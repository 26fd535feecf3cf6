//! Python's annotations, in code and in strings, and the class patterns of `match`.

use baba_syntax::{Node, node};

use crate::extract::lower::{Lowering, field, first, parts};
use crate::extract::program::{ExprId, Origin, Space, Step, UNKNOWN};

pub(super) fn ty(cx: &mut Lowering<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "type" | "parenthesized_expression" | "constrained_type" => cx.ty(first(node)),
        "identifier" | "attribute" | "member_type" | "dotted_name" | "string" => {
            match cx.text(node).trim_matches(['"', '\'']) {
                // `f().x` is no type, but it holds a call.
                text if node.kind() == "attribute" && text.contains('(') => cx.expr(node),
                text => spelled(cx, text),
            }
        }
        "subscript" => {
            let of = cx.ty(field(node, "value"));
            let arguments: Vec<_> = node::fields(node, "subscript").map(|it| cx.ty(it)).collect();
            cx.apply(of, &arguments)
        }
        "generic_type" => {
            let of = cx.ty(first(node));
            let arguments = cx.types(node::child_of_kind(node, "type_parameter"));
            cx.apply(of, &arguments)
        }
        "union_type" | "binary_operator" | "tuple" => {
            let options = cx.types(Some(node));
            cx.union(&options)
        }
        "list" => {
            let items: Vec<_> = node::children(node).map(|item| cx.typed(item)).collect();
            cx.tuple(&items)
        }
        _ => cx.expr(node),
    }
}

/// The pieces between the separators that are outside brackets.
fn split(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut open = 0_i32;
    text.split(move |c| {
        open += i32::from(c == '[') - i32::from(c == ']');
        c == separator && open == 0
    })
}

/// A type from its text: `a.B[C, "D"] | None`.
fn spelled(cx: &mut Lowering<'_>, text: &str) -> ExprId {
    let option = |cx: &mut Lowering<'_>, text: &str| {
        let text = text.trim().trim_matches(['"', '\'']);
        let Some((name, inside)) = text.strip_suffix(']').and_then(|it| it.split_once('[')) else {
            return dotted(cx, text);
        };
        let of = dotted(cx, name);
        let arguments: Vec<_> =
            split(inside, ',').map(|argument| cx.deeper(|cx| spelled(cx, argument))).collect();
        cx.apply(of, &arguments)
    };
    let options: Vec<_> = split(text, '|').map(|text| option(cx, text)).collect();
    cx.union(&options)
}

fn dotted(cx: &mut Lowering<'_>, path: &str) -> ExprId {
    let is_path = path.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '.'));
    if !is_path || matches!(path, "" | "None" | "...") {
        return UNKNOWN;
    }
    if path.rsplit('.').next() == Some("Self") {
        return cx.self_type();
    }
    let mut names = path.split('.');
    let root = cx.name(names.next().unwrap_or_default(), Space::Value);
    names.fold(root, |of, name| cx.member(of, name, Space::Value))
}

/// One `case`. `name` is the subject's node, which a class pattern narrows.
pub(super) fn case(cx: &mut Lowering<'_>, clause: Node<'_>, name: Option<Node<'_>>, of: ExprId) {
    for part in node::children(clause) {
        if part.kind() != "case_pattern" {
            cx.expr(part);
            continue;
        }
        let value = captures(cx, part, of);
        if let Some(name) = name.filter(|name| name.kind() == "identifier" && value != of) {
            cx.bind(cx.text(name), Space::Value, value, Origin::Narrowed);
        }
    }
}

/// Binds a pattern's captures, and gives the value that it matches.
fn captures(cx: &mut Lowering<'_>, node: Node<'_>, of: ExprId) -> ExprId {
    let inner = |cx: &mut Lowering<'_>, node: Option<Node<'_>>, of| {
        node.map_or(of, |node| cx.deeper(|cx| captures(cx, node, of)))
    };
    match node.kind() {
        "case_pattern" => inner(cx, first(node), of),
        "dotted_name" | "identifier" if !cx.text(node).contains('.') => {
            cx.bind(cx.text(node), Space::Value, of, Origin::Assigned);
            of
        }
        "dotted_name" => of,
        "as_pattern" => {
            let value = inner(cx, first(node), of);
            inner(cx, node::children(node).nth(1), value)
        }
        "class_pattern" => {
            let value = cx.typed(first(node));
            for part in node::children(node).skip(1) {
                let is_keyword = first(part).is_some_and(|it| it.kind() == "keyword_pattern");
                inner(cx, Some(part), if is_keyword { value } else { UNKNOWN });
            }
            value
        }
        "keyword_pattern" => {
            let member = cx.member_at(of, first(node), Space::Value);
            inner(cx, node::children(node).nth(1), member)
        }
        "union_pattern" => {
            let options: Vec<_> = parts(Some(node)).map(|it| inner(cx, Some(it), of)).collect();
            cx.union(&options)
        }
        _ => {
            for (place, part) in node::children(node).enumerate() {
                let item = cx.nth(of, place, Step::Item);
                inner(cx, Some(part), item);
            }
            of
        }
    }
}
