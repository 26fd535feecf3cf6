use baba_syntax::Node;
use baba_syntax::node::{child_of_kind, children, fields, line};

use super::{
    Lowering, declare_class, declare_function, decorator, flatten, format, hoist, last_line,
};
use crate::code::{Call, Class, Expr, Function, Loop};
use crate::imports::without_go_version;

pub(super) fn lower(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    match node.kind() {
        "source_file" => Expr::Sequence(hoist(cx.statements(node))),
        "block" => Expr::Block(cx.statements(node)),
        "statement_list" | "import_declaration" | "import_spec_list" | "const_declaration"
        | "var_declaration" | "var_spec_list" | "type_declaration" => {
            Expr::Sequence(flatten(cx.statements(node)))
        }
        "identifier" | "type_identifier" if cx.text(node) != "nil" => Expr::name(cx.text(node)),
        "interpreted_string_literal" | "raw_string_literal" => cx.template(node, ""),
        "selector_expression" => cx.field(node, "operand").member(cx.field_text(node, "field")),
        "qualified_type" => {
            Expr::name(cx.field_text(node, "package")).member(cx.field_text(node, "name"))
        }
        "call_expression" => call(cx, node),
        "composite_literal" => match node.child_by_field_name("body") {
            Some(body) => literal(cx, node.child_by_field_name("type"), body),
            None => Expr::Unknown,
        },
        "binary_expression" => cx.binary(node, "+"),
        "expression_statement"
        | "parenthesized_expression"
        | "unary_expression"
        | "pointer_type"
        | "generic_type"
        | "literal_element"
        | "expression_list"
        | "variadic_argument" => cx.first(node),
        "return_statement" => Expr::Return(Box::new(cx.first(node))),
        "short_var_declaration" | "assignment_statement" | "var_spec" | "const_spec" => {
            variables(cx, node)
        }
        "for_statement" if let Some(range) = child_of_kind(node, "range_clause") => {
            let item = range.child_by_field_name("left").and_then(|names| children(names).nth(1));
            let names = vec![item.map_or("_", |item| cx.text(item)).to_owned()];
            Expr::Loop(Box::new(Loop {
                names,
                items: cx.field(range, "right"),
                body: cx.field(node, "body"),
            }))
        }
        "function_declaration" | "method_declaration" => declare_function(function(cx, node)),
        "func_literal" => Expr::Function(Box::new(function(cx, node))),
        "type_spec" | "type_alias" => match node.child_by_field_name("type") {
            Some(kind) if kind.kind() == "struct_type" => declare_class(structure(cx, node, kind)),
            _ => Expr::declare(cx.field_text(node, "name"), cx.field(node, "type"), line(node)),
        },
        "import_spec" => {
            let module = cx.field_text(node, "path").trim_matches(['"', '`']);
            let name = match cx.field_text(node, "name") {
                "" => without_go_version(module).rsplit('/').next().unwrap_or(module),
                alias => alias,
            };
            Expr::declare(name, cx.import(module), line(node))
        }
        "interface_type" | "function_type" | "slice_type" | "map_type" | "struct_type" => {
            Expr::Unknown
        }
        _ => cx.other(node),
    }
}

fn call(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let head = node.child_by_field_name("function").unwrap_or(node);
    let mut args =
        node.child_by_field_name("arguments").map(|args| cx.all(args)).unwrap_or_default();
    match (cx.text(head), args.as_mut_slice()) {
        ("fmt.Sprintf", [Expr::Text(template), rest @ ..]) => {
            return format(
                &template.replace("%v", "%s"),
                "%s",
                rest.iter_mut().map(std::mem::take),
            );
        }
        ("new", [kind]) => return std::mem::take(kind).typed(),
        ("http.HandlerFunc", [handler]) => return std::mem::take(handler),
        _ => {}
    }
    let call =
        Call { callee: cx.field(node, "function"), args, named: Vec::new(), line: last_line(head) };
    if call.name() == "AutoMigrate" {
        for arg in &call.args {
            if let Expr::Build(kind, _) | Expr::Typed(kind) = arg {
                cx.program.stored_types.extend(kind.dotted().map(|_| (**kind).clone()));
            }
        }
    }
    cx.call(call)
}

/// The `{…}` of a slice or struct. The items of a slice may leave their type out.
fn literal(cx: &mut Lowering<'_>, kind: Option<Node<'_>>, body: Node<'_>) -> Expr {
    if let Some(element) = kind.and_then(|kind| kind.child_by_field_name("element")) {
        let item = |item| match child_of_kind(item, "literal_value") {
            Some(body) => cx.nested(|cx| literal(cx, Some(element), body)),
            None => cx.expr(item),
        };
        return Expr::List(children(body).map(item).collect());
    }
    // An inline struct type names the fields that are given by position.
    let inline = kind.and_then(|kind| child_of_kind(kind, "field_declaration_list"));
    let mut positions =
        inline.into_iter().flat_map(children).flat_map(|field| fields(field, "name"));
    let field =
        |field: Node<'_>| match (field.kind(), children(field).next(), children(field).nth(1)) {
            ("keyed_element", Some(key), Some(value)) => (cx.text(key).to_owned(), cx.expr(value)),
            _ => (positions.next().map_or("", |name| cx.text(name)).to_owned(), cx.expr(field)),
        };
    let values = children(body).map(field).collect();
    // An elided type is lowered once for each item, so only a plain name is.
    let kind = kind.filter(|kind| kind.byte_range().len() < 128).map(|kind| cx.expr(kind));
    Expr::Build(Box::new(kind.unwrap_or_default()), values)
}

fn variables(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let left = node.child_by_field_name("left").into_iter().flat_map(children);
    let targets: Vec<_> = left.chain(fields(node, "name")).collect();
    let values = node.child_by_field_name("right").or(node.child_by_field_name("value"));
    let mut values = match values {
        Some(values) => cx.all(values),
        None => vec![cx.field(node, "type").typed()],
    }
    .into_iter();
    let statement = |target: Node<'_>| {
        let value = values.next().unwrap_or_default();
        match node.kind() {
            "assignment_statement" => Expr::assign(cx.expr(target), value),
            _ => Expr::declare(cx.text(target), value, line(target)),
        }
    };
    Expr::Sequence(targets.into_iter().map(statement).collect())
}

fn function(cx: &mut Lowering<'_>, node: Node<'_>) -> Function {
    let mut params = Vec::new();
    for param in node.child_by_field_name("parameters").into_iter().flat_map(children) {
        let kind = Some(cx.field(param, "type")).filter(|kind| kind.dotted().is_some());
        let fallback = kind.unwrap_or_default().typed();
        params
            .extend(fields(param, "name").map(|name| (cx.text(name).to_owned(), fallback.clone())));
    }
    let mut function = cx.function(node, params);
    if let Some(receiver) = node.child_by_field_name("receiver").and_then(|it| children(it).next())
    {
        function.receiver = Some(cx.field_text(receiver, "name").to_owned());
        function.owner = cx.field(receiver, "type").dotted();
    }
    function
}

fn structure(cx: &mut Lowering<'_>, spec: Node<'_>, kind: Node<'_>) -> Class {
    let mut class = Class {
        name: cx.field_text(spec, "name").to_owned(),
        line: line(spec),
        ..Class::default()
    };
    for field in child_of_kind(kind, "field_declaration_list").into_iter().flat_map(children) {
        let kind = Some(cx.field(field, "type"))
            .filter(|kind| kind.dotted().is_some())
            .unwrap_or_default();
        let mut names: Vec<_> = fields(field, "name").map(|name| cx.text(name)).collect();
        if names.is_empty() {
            names.extend(kind.last_name());
            class.bases.push(kind.clone());
        }
        class.body.extend(
            names.iter().map(|name| Expr::declare(name, kind.clone().typed(), line(field))),
        );
        for tag in cx.field_text(field, "tag").trim_matches(['`', '"']).split_whitespace() {
            let key = tag.split_once(':').map(|(key, _)| decorator(Expr::name(key), line(field)));
            class.decorators.extend(key);
        }
    }
    class
}
