//! Go. Its types and values share one space of names.

use baba_syntax::{Node, node};

use super::{Lowering, Rules, field, first, parts};
use crate::extract::program::{Expr, ExprId, GLOB, Origin, ScopeKind, Space, Step, TOP, UNKNOWN};

pub(super) static RULES: Rules = Rules { file, expr, ty, pattern };

fn file(cx: &mut Lowering<'_>, root: Node<'_>) {
    cx.walk(root);
}

fn pattern(cx: &mut Lowering<'_>, node: Node<'_>, value: ExprId, origin: Origin) {
    let name = cx.text(node);
    if name == "_" {
        return;
    }
    if cx.scope == TOP {
        cx.publish(name);
    }
    cx.bind(name, Space::Value, value, if cx.scope == TOP { Origin::Item } else { origin });
}

fn expr(cx: &mut Lowering<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "identifier" => cx.name_at(node, Space::Value),
        "selector_expression" => {
            let of = cx.expr_of(node, "operand");
            cx.member_at(of, field(node, "field"), Space::Value)
        }
        "call_expression" => {
            let function = cx.expr_of(node, "function");
            let types = cx.types(field(node, "type_arguments"));
            let callee = cx.apply(function, &types);
            let arguments = cx.arguments(callee, field(node, "arguments"), UNKNOWN, |_| false);
            cx.push(Expr::Call { callee, arguments })
        }
        "parenthesized_expression" => cx.expr(first(node)),
        "unary_expression" => {
            let of = cx.expr_of(node, "operand");
            if cx.text(node).starts_with("<-") { cx.step(of, Step::Index) } else { of }
        }
        "binary_expression" => {
            let sides = [cx.expr_of(node, "left"), cx.expr_of(node, "right")];
            match cx.text_of(node, "operator") {
                "==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||" => UNKNOWN,
                "<<" | ">>" => sides[0],
                _ => cx.union(&sides),
            }
        }
        "index_expression" => {
            let (of, index) = (cx.expr_of(node, "operand"), cx.expr_of(node, "index"));
            cx.apply(of, &[index])
        }
        "slice_expression" => cx.exprs(node).first().copied().unwrap_or_default(),
        "type_assertion_expression" => {
            cx.expr_of(node, "operand");
            cx.typed(field(node, "type"))
        }
        // `f[T](x)` is parsed as a conversion too.
        "type_conversion_expression" => {
            let (callee, operand) = (cx.ty(field(node, "type")), cx.expr_of(node, "operand"));
            let arguments = cx.list(&[operand]);
            cx.push(Expr::Call { callee, arguments })
        }
        "composite_literal" => {
            cx.expr_of(node, "body");
            cx.typed(field(node, "type"))
        }
        "func_literal" => function(cx, node, None),
        "interpreted_string_literal" | "raw_string_literal" => UNKNOWN,
        kind if kind.ends_with("_type") || kind.starts_with("type_i") => cx.ty(node),
        _ => {
            statement(cx, node);
            UNKNOWN
        }
    }
}

fn statement(cx: &mut Lowering<'_>, node: Node<'_>) {
    match node.kind() {
        "block"
        | "if_statement"
        | "for_statement"
        | "expression_switch_statement"
        | "expression_case"
        | "default_case"
        | "communication_case" => {
            cx.block(|cx| cx.walk(node));
        }
        "short_var_declaration" | "receive_statement" => {
            let right = field(node, "right");
            let values = match node.kind() {
                "receive_statement" => vec![cx.expr(right)],
                _ => parts(right).map(|value| cx.expr(value)).collect(),
            };
            if super::has_keyword(node, ":=") {
                assign(cx, &parts(field(node, "left")).collect::<Vec<_>>(), &values);
            }
        }
        "var_spec" => declare(cx, node, &mut Vec::new()),
        "const_declaration" => {
            let mut repeated = Vec::new();
            node::children(node).for_each(|spec| declare(cx, spec, &mut repeated));
        }
        "range_clause" => {
            let all = cx.expr_of(node, "right");
            let names = parts(field(node, "left")).filter(|_| super::has_keyword(node, ":="));
            for (name, step) in names.zip([Step::Key, Step::Element]) {
                let value = cx.step(all, step);
                cx.pattern(name, value, Origin::Assigned);
            }
        }
        "type_switch_statement" => cx.block(|cx| type_switch(cx, node)),
        "function_declaration" => {
            let value = function(cx, node, field(node, "name"));
            cx.pattern(field(node, "name"), value, Origin::Item);
        }
        "method_declaration" => cx.block(|cx| method(cx, node)),
        "type_spec" | "type_alias" => named_type(cx, node),
        "package_clause" => cx.program.package = first(node).map(|name| cx.intern(cx.text(name))),
        "import_spec" => {
            let path = cx.text_of(node, "path").trim_matches(['"', '`']);
            let package = cx.import(path);
            let name = match cx.text_of(node, "name") {
                "." => GLOB,
                "" => usual_package_name(path),
                alias => alias,
            };
            // Unlike the file's other names, these are not the package's.
            cx.bind(name, Space::Type, package, Origin::Item);
        }
        _ => _ = cx.walk(node),
    }
}

/// `chi` of `github.com/go-chi/chi/v5`, and `yaml` of `gopkg.in/yaml.v3`.
fn usual_package_name(path: &str) -> &str {
    let is_version =
        |it: &&str| it.strip_prefix('v').is_some_and(|n| n.parse::<u8>().is_ok_and(|n| n > 1));
    let last = path.rsplit('/').find(|segment| !is_version(segment)).unwrap_or(path);
    last.split(['.', '-']).find(|word| *word != "go").unwrap_or(last)
}

fn assign(cx: &mut Lowering<'_>, names: &[Node<'_>], values: &[ExprId]) {
    let is_call = |value| matches!(cx.program.expr(value), Expr::Call { .. });
    let unpacked = match values {
        [only] if names.len() > 1 && is_call(*only) => Some(*only),
        _ => None,
    };
    for (place, name) in names.iter().enumerate() {
        let value = match unpacked {
            Some(results) => cx.nth(results, place, Step::Item),
            None => values.get(place).copied().unwrap_or_default(),
        };
        // `:=` only assigns to a name that its scope already has.
        if cx.declaration(cx.text(*name)).is_none_or(|(scope, _)| scope != cx.scope) {
            cx.pattern(*name, value, Origin::Assigned);
        }
    }
}

/// A constant with no value repeats the `values` of the one before it.
fn declare(cx: &mut Lowering<'_>, spec: Node<'_>, values: &mut Vec<ExprId>) {
    let names: Vec<_> = node::fields(spec, "name").collect();
    let given: Vec<_> = parts(field(spec, "value")).map(|value| cx.expr(value)).collect();
    match field(spec, "type") {
        Some(declared) => *values = vec![cx.typed(declared); names.len()],
        None if !given.is_empty() => *values = given,
        None => {}
    }
    assign(cx, &names, values);
}

fn type_switch(cx: &mut Lowering<'_>, node: Node<'_>) {
    cx.expr_of(node, "initializer");
    let (subject, name) = (cx.expr_of(node, "value"), field(node, "alias").and_then(first));
    for case in node::children(node).filter(|child| child.kind().ends_with("_case")) {
        cx.block(|cx| {
            let value = match node::fields(case, "type").collect::<Vec<_>>()[..] {
                [only] => cx.typed(only),
                _ => subject,
            };
            cx.pattern(name, value, Origin::Assigned);
            cx.expr(node::child_of_kind(case, "statement_list"));
        });
    }
}

fn generics(cx: &mut Lowering<'_>, node: Node<'_>) -> Vec<ExprId> {
    let mut declared = Vec::new();
    for group in parts(field(node, "type_parameters")) {
        for name in node::fields(group, "name") {
            declared.push((cx.declare_generic(cx.text(name), Space::Value), field(group, "type")));
        }
    }
    for (generic, constraint) in &declared {
        let bound = cx.typed(*constraint);
        cx.add_bound(*generic, bound);
    }
    declared.into_iter().map(|(generic, _)| generic).collect()
}

fn parameters<'t>(
    cx: &mut Lowering<'_>,
    list: Option<Node<'t>>,
) -> Vec<(Option<Node<'t>>, ExprId)> {
    let mut all = Vec::new();
    for group in parts(list) {
        let mut value = cx.typed(field(group, "type"));
        if group.kind() == "variadic_parameter_declaration" {
            value = cx.builtin("slice", &[value]);
        }
        let before = all.len();
        all.extend(node::fields(group, "name").map(|name| (Some(name), value)));
        if all.len() == before {
            all.push((None, value));
        }
    }
    all
}

/// Any function, signature or function type.
fn function(cx: &mut Lowering<'_>, node: Node<'_>, name: Option<Node<'_>>) -> ExprId {
    let scope = cx.open(ScopeKind::Function, name);
    cx.inside(scope, |cx| {
        let generics = generics(cx, node);
        let inputs = parameters(cx, field(node, "parameters"));
        let outputs = match field(node, "result") {
            Some(only) if only.kind() != "parameter_list" => vec![(None, cx.typed(only))],
            list => parameters(cx, list),
        };
        let values = |all: &[(_, ExprId)]| all.iter().map(|(_, value)| *value).collect::<Vec<_>>();
        let result = match outputs[..] {
            [] => UNKNOWN,
            [(_, only)] => only,
            _ => cx.tuple(&values(&outputs)),
        };
        cx.set_signature(scope, &generics, &values(&inputs), result);
        if let Some(body) = field(node, "body") {
            for (name, value) in inputs.into_iter().chain(outputs) {
                cx.pattern(name, value, Origin::Assigned);
            }
            cx.walk(body);
        }
    });
    cx.push(Expr::Define(scope))
}

fn method(cx: &mut Lowering<'_>, node: Node<'_>) {
    let Some(receiver) = field(node, "receiver").and_then(first) else { return };
    let spelled = cx.text_of(receiver, "type").trim_matches(['*', '(', ')', ' ', ']']);
    let (owner, generics) = spelled.split_once('[').unwrap_or((spelled, ""));
    for name in generics.split(',').map(str::trim).filter(|name| !name.is_empty()) {
        cx.declare_generic(name, Space::Value);
    }
    let target = cx.typed(field(receiver, "type"));
    let extension = cx.extension(owner, target);
    cx.pattern(field(receiver, "name"), target, Origin::Assigned);
    let value = function(cx, node, field(node, "name"));
    cx.bind_in(extension, cx.text_of(node, "name"), Space::Value, value, Origin::Item);
}

fn named_type(cx: &mut Lowering<'_>, node: Node<'_>) {
    let (name, body) = (field(node, "name"), field(node, "type"));
    let kind = if node.kind() == "type_alias" { ScopeKind::Alias } else { ScopeKind::Type };
    let definition = cx.block(|cx| {
        let generics = generics(cx, node);
        let scope = cx.open(kind, name);
        let has_members = |body: &Node<'_>| matches!(body.kind(), "struct_type" | "interface_type");
        match body.filter(|body| kind == ScopeKind::Type && has_members(body)) {
            Some(body) => members(cx, body, scope, &generics),
            None => {
                let underlying = cx.typed(body);
                cx.set_signature(scope, &generics, &[], underlying);
            }
        }
        cx.push(Expr::Define(scope))
    });
    cx.pattern(name, definition, Origin::Item);
}

fn members(cx: &mut Lowering<'_>, body: Node<'_>, scope: u32, generics: &[ExprId]) {
    let mut embedded = Vec::new();
    for member in parts(if body.kind() == "struct_type" { first(body) } else { Some(body) }) {
        let value = match member.kind() {
            "method_elem" => function(cx, member, field(member, "name")),
            "type_elem" => cx.typed(member),
            _ => cx.typed(field(member, "type")),
        };
        let mut names: Vec<_> = node::fields(member, "name").map(|name| cx.text(name)).collect();
        if names.is_empty() {
            embedded.push(value);
            let path = cx.text_of(member, "type").split('[').next().unwrap_or_default();
            names.extend(path.rsplit(['.', '*']).next());
        }
        for name in names {
            cx.bind_in(scope, name, Space::Value, value, Origin::Item);
        }
    }
    cx.set_signature(scope, generics, &embedded, UNKNOWN);
}

fn ty(cx: &mut Lowering<'_>, node: Node<'_>) -> ExprId {
    let holding = |cx: &mut Lowering<'_>, name: &str, fields: &[&str]| {
        let holds: Vec<_> = fields.iter().map(|name| cx.typed(field(node, name))).collect();
        cx.builtin(name, &holds)
    };
    match node.kind() {
        "type_identifier" | "identifier" => cx.name_at(node, Space::Value),
        "qualified_type" => {
            let package = cx.name(cx.text_of(node, "package"), Space::Value);
            cx.member_at(package, field(node, "name"), Space::Value)
        }
        "pointer_type" | "parenthesized_type" | "type_elem" | "type_constraint"
        | "negated_type" => cx.ty(first(node)),
        "generic_type" => {
            let (of, arguments) =
                (cx.ty(field(node, "type")), cx.types(field(node, "type_arguments")));
            cx.apply(of, &arguments)
        }
        "type_instantiation_expression" => {
            let types = cx.types(Some(node));
            types.split_first().map_or(UNKNOWN, |(of, arguments)| cx.apply(*of, arguments))
        }
        "slice_type" | "array_type" | "implicit_length_array_type" => {
            holding(cx, "slice", &["element"])
        }
        "map_type" => holding(cx, "map", &["key", "value"]),
        "channel_type" => holding(cx, "chan", &["value"]),
        "function_type" => function(cx, node, None),
        "struct_type" | "interface_type" => {
            let scope = cx.open(ScopeKind::Type, None);
            members(cx, node, scope, &[]);
            cx.push(Expr::Define(scope))
        }
        _ => UNKNOWN,
    }
}
