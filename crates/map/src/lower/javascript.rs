//! JavaScript and TypeScript, whose grammars share their node names.

use baba_syntax::Node;
use baba_syntax::node::{child_of_kind, children, line};

use super::javascript_modules::{assignment, export, import};
use super::{Lowering, declare_class, declare_function, decorator, hoist, last_line, name_line};
use crate::code::{COMMON_EXPORTS, Call, Class, Expr, FIELDS, Function, Loop};

pub(super) fn lower(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    match node.kind() {
        "program" | "statement_block" => Expr::Block(hoist(cx.statements(node))),
        "identifier" | "type_identifier" | "this" | "super" => Expr::name(cx.text(node)),
        "true" | "false" => Expr::Bool(node.kind() == "true"),
        "string" | "template_string" => cx.template(node, "template_substitution"),
        "regex" => Expr::Unknown,
        "member_expression" => cx.field(node, "object").member(cx.field_text(node, "property")),
        "nested_type_identifier" => cx.field(node, "module").member(cx.field_text(node, "name")),
        "subscript_expression" => match (cx.field(node, "object"), cx.field(node, "index")) {
            (object, Expr::Text(key)) => object.member(&key),
            _ => Expr::Unknown,
        },
        "call_expression" => call(cx, node, "function"),
        "new_expression" => call(cx, node, "constructor"),
        "array" => cx.list(node, "spread_element"),
        "object" | "enum_body" => {
            Expr::Record(children(node).filter_map(|it| property(cx, it)).collect())
        }
        "binary_expression" => cx.binary(node, "+"),
        "ternary_expression" => {
            Expr::Either(vec![cx.field(node, "consequence"), cx.field(node, "alternative")])
        }
        "expression_statement"
        | "parenthesized_expression"
        | "await_expression"
        | "as_expression"
        | "satisfies_expression"
        | "non_null_expression"
        | "type_annotation"
        | "generic_type"
        | "instantiation_expression"
        | "spread_element" => cx.first(node),
        "return_statement" => Expr::Return(Box::new(cx.first(node))),
        "lexical_declaration" | "variable_declaration" => Expr::Sequence(
            children(node).flat_map(|declarator| variables(cx, declarator)).collect(),
        ),
        "assignment_expression" => assignment(cx, node),
        "for_in_statement" => repeat(cx, node),
        "function_declaration" => declare_function(function(cx, node)),
        "function_expression" | "arrow_function" => Expr::Function(Box::new(function(cx, node))),
        "class_declaration" | "abstract_class_declaration" => declare_class(class(cx, node)),
        "class" => Expr::Class(Box::new(class(cx, node))),
        "enum_declaration" => {
            Expr::declare(cx.field_text(node, "name"), cx.field(node, "body"), line(node))
        }
        "import_statement" => import(cx, node),
        "export_statement" => export(cx, node),
        "interface_declaration"
        | "type_alias_declaration"
        | "ambient_declaration"
        | "jsx_element"
        | "jsx_self_closing_element" => Expr::Unknown,
        _ => cx.other(node),
    }
}

fn call(cx: &mut Lowering<'_>, node: Node<'_>, callee: &str) -> Expr {
    let head = node.child_by_field_name(callee).unwrap_or(node);
    let args = node.child_by_field_name("arguments").map(|args| cx.all(args)).unwrap_or_default();
    match (cx.text(head), args.as_slice()) {
        ("require", [Expr::Text(module)]) => cx.import(module).member(COMMON_EXPORTS),
        ("import", [Expr::Text(module)]) => cx.import(module),
        _ => {
            let callee = cx.field(node, callee);
            cx.call(Call { callee, args, named: Vec::new(), line: last_line(head) })
        }
    }
}

fn key(cx: &Lowering<'_>, node: Node<'_>, field: &str) -> String {
    cx.field_text(node, field).trim_matches(['"', '\'']).to_owned()
}

fn property(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<(String, Expr)> {
    let (name, mut value) = match node.kind() {
        "pair" => (key(cx, node, "key"), cx.field(node, "value")),
        "enum_assignment" => (key(cx, node, "name"), cx.field(node, "value")),
        "shorthand_property_identifier" => (cx.text(node).to_owned(), Expr::name(cx.text(node))),
        "method_definition" => {
            (key(cx, node, "name"), Expr::Function(Box::new(function(cx, node))))
        }
        _ => return None,
    };
    value.christen(&name);
    Some((name, value))
}

/// The declarations in `name = value` or `{ a, b: c } = value`.
fn variables(cx: &mut Lowering<'_>, declarator: Node<'_>) -> Vec<Expr> {
    let Some(name) = declarator.child_by_field_name("name") else { return Vec::new() };
    let value = match declarator.child_by_field_name("value") {
        Some(value) => cx.expr(value),
        None => cx.field(declarator, "type").typed(),
    };
    bind(cx, name, value)
}

fn bind(cx: &Lowering<'_>, pattern: Node<'_>, value: Expr) -> Vec<Expr> {
    if pattern.kind() != "object_pattern" {
        return vec![Expr::declare(cx.text(pattern), value, line(pattern))];
    }
    let whole = format!("<{}>", pattern.start_byte());
    let part = |part: Node<'_>| {
        let (key, name) = match part.kind() {
            "pair_pattern" => (cx.field_text(part, "key"), cx.field_text(part, "value")),
            "object_assignment_pattern" => {
                (cx.field_text(part, "left"), cx.field_text(part, "left"))
            }
            _ => (cx.text(part), cx.text(part)),
        };
        Expr::declare(name, Expr::name(&whole).member(key), line(part))
    };
    std::iter::once(Expr::declare(&whole, value, line(pattern)))
        .chain(children(pattern).map(part))
        .collect()
}

/// The name under which a pattern's value arrives, and the statements that take it apart.
fn unpack(cx: &Lowering<'_>, pattern: Node<'_>) -> (String, Vec<Expr>) {
    if pattern.kind() != "object_pattern" {
        return (cx.text(pattern).to_owned(), Vec::new());
    }
    let name = format!("<arg {}>", pattern.start_byte());
    let parts = bind(cx, pattern, Expr::name(&name));
    (name, parts)
}

fn repeat(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let Some(left) = node.child_by_field_name("left") else { return Expr::Unknown };
    let (names, mut body) = match left.kind() {
        "array_pattern" => {
            (children(left).map(|name| cx.text(name).to_owned()).collect(), Vec::new())
        }
        _ => {
            let (name, parts) = unpack(cx, left);
            (vec![name], parts)
        }
    };
    body.push(cx.field(node, "body"));
    Expr::Loop(Box::new(Loop { names, items: cx.field(node, "right"), body: Expr::Sequence(body) }))
}

fn function(cx: &mut Lowering<'_>, node: Node<'_>) -> Function {
    let list = node.child_by_field_name("parameters").into_iter().flat_map(children);
    let (mut params, mut prologue) = (Vec::new(), Vec::new());
    for param in list.chain(node.child_by_field_name("parameter")) {
        let field = |name| param.child_by_field_name(name);
        let (name, parts) = unpack(cx, field("pattern").or(field("left")).unwrap_or(param));
        let fallback = match field("value").or(field("right")) {
            Some(default) => cx.expr(default),
            // Sequelize hands its connection to each model file under this name.
            None if name == "sequelize" => Expr::Import(name.clone()),
            None => cx.field(param, "type").typed(),
        };
        prologue.extend(parts);
        // `constructor(private users: Users)` also sets a field.
        if child_of_kind(param, "accessibility_modifier").is_some() {
            prologue.push(Expr::assign(Expr::name("this").member(&name), Expr::name(&name)));
        }
        params.push((name, fallback));
    }
    let mut function = cx.function(node, params);
    prologue.push(match function.body {
        block @ Expr::Block(_) => block,
        value => Expr::Return(Box::new(value)),
    });
    function.body = Expr::Sequence(prologue);
    function
}

pub(super) fn decorators(cx: &mut Lowering<'_>, node: Node<'_>) -> Vec<Call> {
    let own = children(node).filter(|child| child.kind() == "decorator");
    own.map(|it| decorator(cx.first(it), line(it))).collect()
}

fn class(cx: &mut Lowering<'_>, node: Node<'_>) -> Class {
    let heritage = child_of_kind(node, "class_heritage");
    let base = heritage.map(|it| child_of_kind(it, "extends_clause").unwrap_or(it));
    let mut class = Class {
        name: cx.field_text(node, "name").to_owned(),
        line: name_line(node),
        bases: base.map(|base| cx.first(base)).into_iter().collect(),
        decorators: decorators(cx, node),
        body: Vec::new(),
        is_abstract: node.kind() == "abstract_class_declaration",
    };
    let (mut pending, mut fields) = (Vec::new(), Vec::new());
    let outer = std::mem::take(&mut cx.may_route);
    for member in node.child_by_field_name("body").into_iter().flat_map(children) {
        let name = member.child_by_field_name("name").or(member.child_by_field_name("property"));
        let name = name.map_or("", |name| cx.text(name));
        let mut value = match (member.kind(), member.child_by_field_name("value")) {
            // TypeScript's grammar puts a method's decorators before it, JavaScript's inside it.
            ("decorator", _) => {
                pending.push(decorator(cx.first(member), line(member)));
                continue;
            }
            ("method_definition", _) => Expr::Function(Box::new(function(cx, member))),
            (_, Some(value)) => cx.expr(value),
            (_, None) => cx.field(member, "type").typed(),
        };
        let is_static =
            member.child(0).into_iter().chain(member.child(1)).any(|it| it.kind() == "static");
        match &mut value {
            Expr::Function(method) => {
                method.receiver = Some("this".into());
                method.decorators = std::mem::take(&mut pending);
                method.decorators.extend(decorators(cx, member));
            }
            Expr::Typed(_) | Expr::Unknown => {}
            _ if is_static => {}
            _ => {
                fields.push(Expr::assign(Expr::name("this").member(name), value));
                continue;
            }
        }
        class.body.push(Expr::declare(name, value, line(member)));
    }
    let initialiser = Function {
        name: FIELDS.into(),
        receiver: Some("this".into()),
        body: Expr::Sequence(fields),
        may_route: cx.may_route,
        ..Function::default()
    };
    cx.may_route |= outer;
    class.body.insert(0, declare_function(initialiser));
    class
}
