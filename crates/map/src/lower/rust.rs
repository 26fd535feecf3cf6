use baba_syntax::Node;
use baba_syntax::node::{child_of_kind, children, line};

use super::{
    Lowering, declare_class, declare_function, decorator, flatten, hoist, last_line, name_line,
};
use crate::code::{Call, Class, Expr, Function, Loop};

pub(super) fn lower(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    match node.kind() {
        "source_file" => Expr::Sequence(hoist(items(cx, node, None))),
        "block" => Expr::Block(items(cx, node, None)),
        "identifier" | "type_identifier" | "self" => Expr::name(cx.text(node)),
        "string_literal" | "raw_string_literal" => cx.template(node, ""),
        "scoped_identifier" | "scoped_type_identifier" => path(cx, node),
        "field_expression" => cx.field(node, "value").member(cx.field_text(node, "field")),
        "call_expression" => call(cx, node),
        "macro_invocation" => invocation(cx, node),
        "array_expression" | "tuple_expression" => Expr::List(cx.all(node)),
        "struct_expression" => {
            let field = |field: Node<'_>| match field.kind() {
                "field_initializer" => {
                    (cx.field_text(field, "field").to_owned(), cx.field(field, "value"))
                }
                _ => (cx.text(field).to_owned(), cx.first(field)),
            };
            let fields = node
                .child_by_field_name("body")
                .into_iter()
                .flat_map(children)
                .map(field)
                .collect();
            Expr::Build(Box::new(cx.field(node, "name")), fields)
        }
        "binary_expression" => cx.binary(node, "+"),
        "if_expression" => {
            Expr::Either(vec![cx.field(node, "consequence"), cx.field(node, "alternative")])
        }
        "reference_expression" => cx.field(node, "value"),
        "reference_type" => cx.field(node, "type"),
        "expression_statement"
        | "parenthesized_expression"
        | "await_expression"
        | "try_expression"
        | "generic_function"
        | "generic_type"
        | "else_clause"
        | "async_block" => cx.first(node),
        "return_expression" => Expr::Return(Box::new(cx.first(node))),
        "let_declaration" => {
            Expr::declare(cx.field_text(node, "pattern"), cx.field(node, "value"), line(node))
        }
        "const_item" | "static_item" => {
            Expr::declare(cx.field_text(node, "name"), cx.field(node, "value"), line(node))
        }
        "type_item" => {
            Expr::declare(cx.field_text(node, "name"), cx.field(node, "type"), line(node))
        }
        "assignment_expression" => Expr::assign(cx.field(node, "left"), cx.field(node, "right")),
        "for_expression" => {
            let names = cx.field_text(node, "pattern").trim_matches(['(', ')']).split(',');
            let names = names.map(|name| name.trim().to_owned()).collect();
            Expr::Loop(Box::new(Loop {
                names,
                items: cx.field(node, "value"),
                body: cx.field(node, "body"),
            }))
        }
        "closure_expression" => Expr::Function(Box::new(function(cx, node))),
        "impl_item" => {
            let owner = cx.field(node, "type").last_name().map(str::to_owned);
            let body = node.child_by_field_name("body");
            Expr::Sequence(body.map(|body| items(cx, body, owner.as_deref())).unwrap_or_default())
        }
        "mod_item" if let Some(body) = node.child_by_field_name("body") => {
            let name = cx.field_text(node, "name");
            let outer = std::mem::replace(&mut cx.namespace, name.to_owned());
            let module = Expr::Module(hoist(items(cx, body, None)));
            cx.namespace = outer;
            Expr::declare(name, module, line(node))
        }
        "use_declaration" => {
            let tree = node.child_by_field_name("argument");
            Expr::Sequence(tree.map(|tree| uses(cx, None, tree)).unwrap_or_default())
        }
        "extern_crate_declaration" => Expr::ImportAll(Box::new(cx.field(node, "name"))),
        "macro_definition" | "trait_item" | "enum_item" | "attribute_item" => Expr::Unknown,
        _ => cx.other(node),
    }
}

/// The children of a file, module, `impl` or block, each with the attributes before it.
fn items(cx: &mut Lowering<'_>, node: Node<'_>, owner: Option<&str>) -> Vec<Expr> {
    let (mut lowered, mut attributes) = (Vec::new(), Vec::new());
    for child in children(node) {
        let attribute = child_of_kind(child, "attribute");
        match child.kind() {
            "inner_attribute_item" if attribute.is_some_and(|it| is_test(cx.text(it))) => break,
            "attribute_item" => {
                attributes.extend(attribute);
                continue;
            }
            _ if attributes.iter().any(|&attribute| is_test(cx.text(attribute))) => {}
            "function_item" => {
                let mut function = cx.nested(|cx| function(cx, child));
                function.owner = owner.map(str::to_owned);
                function.decorators =
                    attributes.iter().flat_map(|&it| decorators(cx, it)).collect();
                lowered.push(declare_function(function));
            }
            "struct_item" => lowered.push(declare_class(Class {
                name: cx.field_text(child, "name").to_owned(),
                line: name_line(child),
                decorators: attributes.iter().flat_map(|&it| decorators(cx, it)).collect(),
                ..Class::default()
            })),
            _ => lowered.push(cx.expr(child)),
        }
        attributes.clear();
    }
    flatten(lowered)
}

fn is_test(attribute: &str) -> bool {
    let attribute = attribute.replace(char::is_whitespace, "");
    let name = attribute.split('(').next().unwrap_or_default();
    name == "test"
        || name.ends_with("::test")
        || attribute == "cfg(test)"
        || attribute.starts_with("cfg(all(test,")
}

/// An attribute as a call, or each of the traits that it derives.
fn decorators(cx: &mut Lowering<'_>, attribute: Node<'_>) -> Vec<Call> {
    let at = line(attribute);
    if let Some((_, traits)) = cx.text(attribute).split_once("derive(") {
        let names = traits.split([',', ')']).filter_map(|name| name.rsplit(':').next());
        return names.map(|name| decorator(Expr::name(name.trim()), at)).collect();
    }
    let mut call = decorator(cx.first(attribute), at);
    let mut key = None;
    for token in attribute.child_by_field_name("arguments").into_iter().flat_map(children) {
        match (cx.expr(token), key.take()) {
            (Expr::Name(name), _) => key = Some(name),
            (value, Some(key)) => call.named.push((key, value)),
            (value, None) => call.args.push(value),
        }
    }
    vec![call]
}

/// A path whose first segment may be `crate`, `self` or `super`.
fn path(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    match (node.kind(), node.child_by_field_name("path")) {
        // The parent of an inline module is the file itself.
        ("super", _) if !cx.namespace.is_empty() => Expr::Import("self".into()),
        ("crate" | "self" | "super", _) => Expr::Import(cx.text(node).to_owned()),
        (_, Some(start)) => cx.nested(|cx| path(cx, start)).member(cx.field_text(node, "name")),
        ("scoped_identifier" | "scoped_type_identifier", None) => cx.field(node, "name"),
        _ => cx.expr(node),
    }
}

fn uses(cx: &mut Lowering<'_>, base: Option<&str>, tree: Node<'_>) -> Vec<Expr> {
    const MAX_PATH_BYTES: usize = 256;
    let written = match tree.kind() {
        "use_list" => "",
        "scoped_use_list" | "use_as_clause" => cx.field_text(tree, "path"),
        _ => cx.text(tree),
    };
    let full = [base.unwrap_or_default(), written].join("::");
    if full.len() > MAX_PATH_BYTES {
        return Vec::new();
    }
    if let Some(list) =
        tree.child_by_field_name("list").or((tree.kind() == "use_list").then_some(tree))
    {
        return children(list).flat_map(|it| cx.nested(|cx| uses(cx, Some(&full), it))).collect();
    }
    let mut segments = full.split("::").map(str::trim).filter(|it| !matches!(*it, "" | "*"));
    let root = match segments.next().unwrap_or_default() {
        "super" if !cx.namespace.is_empty() => Expr::Import("self".into()),
        root @ ("crate" | "self" | "super") => Expr::Import(root.to_owned()),
        root => Expr::name(root),
    };
    let value = segments.filter(|segment| *segment != "self").fold(root, Expr::member);
    let name = match (tree.kind(), &value) {
        ("use_wildcard", _) => return vec![Expr::ImportAll(Box::new(value))],
        ("use_as_clause", _) => cx.field_text(tree, "alias").to_owned(),
        (_, Expr::Member(_, name)) => name.clone(),
        _ => return Vec::new(),
    };
    vec![Expr::declare(&name, value, line(tree))]
}

fn call(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let head = node.child_by_field_name("function").unwrap_or(node);
    let mut args =
        node.child_by_field_name("arguments").map(|args| cx.all(args)).unwrap_or_default();
    if matches!(cx.text(head), "Ok" | "Some" | "Box::new" | "Arc::new" | "String::from") {
        return args.pop().unwrap_or_default();
    }
    let callee = cx.field(node, "function");
    cx.call(Call { callee, args, named: Vec::new(), line: last_line(head) })
}

fn invocation(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let mut tokens = child_of_kind(node, "token_tree").into_iter().flat_map(children);
    let first = tokens.next().map(|token| cx.expr(token)).unwrap_or_default();
    match (cx.field(node, "macro").last_name(), first) {
        (Some("query_as" | "query_file_as" | "query_as_unchecked"), row @ Expr::Name(_)) => {
            cx.program.stored_types.push(row);
            Expr::Unknown
        }
        (Some("format"), Expr::Text(template)) => {
            let template = template.replace("{{", "\u{1}").replace("}}", "\u{2}");
            let part = |(index, part): (usize, &str)| match (index % 2, part) {
                (0, _) => Expr::Text(part.replace('\u{1}', "{").replace('\u{2}', "}")),
                (_, "") => tokens.next().map(|token| cx.expr(token)).unwrap_or_default(),
                _ => Expr::name(part),
            };
            Expr::Concat(template.split(['{', '}']).enumerate().map(part).collect())
        }
        _ => Expr::Unknown,
    }
}

fn function(cx: &mut Lowering<'_>, node: Node<'_>) -> Function {
    let (mut params, mut receiver) = (Vec::new(), None);
    for param in node.child_by_field_name("parameters").into_iter().flat_map(children) {
        match param.kind() {
            "self_parameter" => receiver = Some("self".to_owned()),
            "parameter" => params
                .push((cx.field_text(param, "pattern").into(), cx.field(param, "type").typed())),
            "attribute_item" => {}
            _ => params.push((cx.text(param).to_owned(), Expr::Unknown)),
        }
    }
    let function = cx.function(node, params);
    Function { body: Expr::Return(Box::new(function.body)), receiver, ..function }
}
