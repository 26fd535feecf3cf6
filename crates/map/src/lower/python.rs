use baba_syntax::Node;
use baba_syntax::node::{child_of_kind, children, fields, line};

use super::{
    Lowering, declare_class, declare_function, decorator, flatten, format, last_line, name_line,
};
use crate::code::{Call, Class, Expr, Loop};

pub(super) fn lower(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    match node.kind() {
        "module" | "block" => Expr::Sequence(flatten(cx.statements(node))),
        "identifier" => Expr::name(cx.text(node)),
        "true" | "false" => Expr::Bool(node.kind() == "true"),
        "string" => string(cx, node),
        "concatenated_string" => Expr::Concat(cx.all(node)),
        "attribute" => cx.field(node, "object").member(cx.field_text(node, "attribute")),
        "subscript" => match (cx.field(node, "value"), cx.field(node, "subscript")) {
            (value, Expr::Text(key)) => value.member(&key),
            // `Page[T]` is still `Page`.
            (value, _) => value,
        },
        "call" => call(cx, node),
        "list" | "tuple" | "set" | "expression_list" => cx.list(node, "list_splat"),
        "dictionary" => {
            let pair = |pair| match (cx.field(pair, "key"), cx.field(pair, "value")) {
                (Expr::Text(key), value) => Some((key, value)),
                _ => None,
            };
            Expr::Record(children(node).filter_map(pair).collect())
        }
        "binary_operator" if cx.field_text(node, "operator") == "%" => {
            match (cx.field(node, "left"), cx.field(node, "right")) {
                (Expr::Text(template), Expr::List(args)) => format(&template, "%s", args),
                (Expr::Text(template), arg) => format(&template, "%s", [arg]),
                _ => Expr::Unknown,
            }
        }
        "binary_operator" | "boolean_operator" => cx.binary(node, "+"),
        "conditional_expression" => {
            Expr::Either(children(node).step_by(2).map(|branch| cx.expr(branch)).collect())
        }
        "expression_statement" | "parenthesized_expression" | "await" | "type" | "list_splat" => {
            cx.first(node)
        }
        "return_statement" => Expr::Return(Box::new(cx.first(node))),
        "assignment" | "augmented_assignment" => assignment(cx, node),
        "for_statement" => {
            let names = match node.child_by_field_name("left") {
                Some(left) if left.kind() == "identifier" => vec![cx.text(left).to_owned()],
                left => left.into_iter().flat_map(children).map(|it| cx.text(it).into()).collect(),
            };
            let (items, body) = (cx.field(node, "right"), cx.field(node, "body"));
            Expr::Loop(Box::new(Loop { names, items, body }))
        }
        "function_definition" | "class_definition" => definition(cx, node, Vec::new()),
        "decorated_definition" => {
            let decorators = children(node).filter(|child| child.kind() == "decorator");
            let decorators = decorators.map(|it| decorator(cx.first(it), line(it))).collect();
            let inner = node.child_by_field_name("definition");
            inner.map_or(Expr::Unknown, |inner| definition(cx, inner, decorators))
        }
        "import_statement" | "import_from_statement" => import(cx, node),
        "lambda" | "comparison_operator" | "raise_statement" | "assert_statement" => Expr::Unknown,
        _ => cx.other(node),
    }
}

fn string(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let mut string = cx.template(node, "interpolation");
    if let Expr::Concat(parts) = &mut string {
        for part in parts {
            if let Expr::Text(text) = part {
                *text = text.replace("{{", "{").replace("}}", "}");
            }
        }
    }
    string
}

fn call(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let line = last_line(node.child_by_field_name("function").unwrap_or(node));
    let mut call = Call { callee: cx.field(node, "function"), line, ..Call::default() };
    arguments(cx, node.child_by_field_name("arguments"), &mut call);
    match &call.callee {
        Expr::Member(template, name)
            if name == "format"
                && let Expr::Text(text) = &**template =>
        {
            format(text, "{}", call.args)
        }
        _ => cx.call(call),
    }
}

fn arguments(cx: &mut Lowering<'_>, list: Option<Node<'_>>, call: &mut Call) {
    for arg in list.into_iter().flat_map(children) {
        match arg.kind() {
            "keyword_argument" => {
                call.named.push((cx.field_text(arg, "name").to_owned(), cx.field(arg, "value")));
            }
            "dictionary_splat" => {}
            _ => call.args.push(cx.expr(arg)),
        }
    }
}

fn assignment(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let value = match node.child_by_field_name("right") {
        Some(right) if node.kind() == "assignment" => cx.expr(right),
        Some(right) => Expr::Concat(vec![cx.field(node, "left"), cx.expr(right)]),
        None => cx.field(node, "type").typed(),
    };
    match cx.field(node, "left") {
        Expr::Name(name) => Expr::declare(&name, value, line(node)),
        target @ Expr::Member(..) => Expr::assign(target, value),
        _ => value,
    }
}

fn definition(cx: &mut Lowering<'_>, node: Node<'_>, decorators: Vec<Call>) -> Expr {
    if node.kind() == "class_definition" {
        let mut header = Call::default();
        arguments(cx, node.child_by_field_name("superclasses"), &mut header);
        let line = name_line(node);
        // Keywords such as `table=True` read like members.
        let keywords =
            header.named.into_iter().map(|(key, value)| Expr::declare(&key, value, line));
        let body = flatten(keywords.chain([cx.field(node, "body")]).collect());
        let name = cx.field_text(node, "name").to_owned();
        let class = Class { name, line, bases: header.args, decorators, body, is_abstract: false };
        return declare_class(class);
    }
    let params = node.child_by_field_name("parameters").into_iter().flat_map(children);
    let mut params: Vec<_> = params.filter_map(|param| parameter(cx, param)).collect();
    let is_method = params.first().is_some_and(|(name, _)| name == "self" || name == "cls");
    let receiver = is_method.then(|| params.remove(0).0);
    let mut function = cx.function(node, params);
    (function.receiver, function.decorators) = (receiver, decorators);
    declare_function(function)
}

fn parameter(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<(String, Expr)> {
    let (name, fallback) = match node.kind() {
        "identifier" => (node, Expr::Unknown),
        "typed_parameter" => (children(node).next()?, cx.field(node, "type").typed()),
        _ => (node.child_by_field_name("name")?, cx.field(node, "value")),
    };
    Some((cx.text(name).to_owned(), fallback))
}

fn import(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let from = node.child_by_field_name("module_name").map(|module| cx.import(cx.text(module)));
    if let (Some(module), Some(_)) = (&from, child_of_kind(node, "wildcard_import")) {
        return Expr::ImportAll(Box::new(module.clone()));
    }
    let declare = |item: Node<'_>| {
        let alias = item.child_by_field_name("alias").map(|alias| cx.text(alias));
        let name = cx.text(item.child_by_field_name("name").unwrap_or(item));
        // `import a.b` declares `a`.
        let name = if alias.is_some() { name } else { name.split('.').next().unwrap_or(name) };
        let value = from.clone().map_or_else(|| cx.import(name), |module| module.member(name));
        Expr::declare(alias.unwrap_or(name), value, line(item))
    };
    Expr::Sequence(fields(node, "name").map(declare).collect())
}
