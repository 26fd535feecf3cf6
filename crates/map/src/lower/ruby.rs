//! Ruby's calls with blocks, and its class headers.

use baba_syntax::Node;
use baba_syntax::node::{children, line};

use super::{Lowering, field_line, flatten};
use crate::code::{BLOCK, Call, Class, Expr, Function};

const MAX_NAME_BYTES: usize = 256;
/// A call in a loop or a concern has its arguments searched many times over.
const MAX_ARGUMENTS: usize = 64;

pub(super) fn lower(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    match node.kind() {
        "program" | "body_statement" | "block_body" => Expr::Sequence(flatten(cx.statements(node))),
        "identifier" | "constant" | "scope_resolution" | "self" => match cx.text(node) {
            // A call with no arguments looks like a variable.
            name @ "primary_abstract_class" => Expr::declare(name, Expr::Bool(true), line(node)),
            name => Expr::name(name),
        },
        "true" | "false" => Expr::Bool(node.kind() == "true"),
        "nil" => Expr::text(""),
        "string" | "bare_string" | "bare_symbol" | "delimited_symbol" => {
            cx.template(node, "interpolation")
        }
        "simple_symbol" | "hash_key_symbol" => Expr::text(cx.text(node).trim_start_matches(':')),
        "array" | "string_array" | "symbol_array" => Expr::List(cx.all(node)),
        "hash" => Expr::Record(children(node).filter_map(|it| option(cx, it)).collect()),
        "call" => call(cx, node),
        "block" | "do_block" | "lambda" => {
            let params = node.child_by_field_name("parameters").into_iter().flat_map(children);
            let params = params.map(|param| (cx.text(param).to_owned(), Expr::Unknown)).collect();
            Expr::Function(Box::new(Function {
                params,
                body: cx.field(node, "body"),
                ..Function::default()
            }))
        }
        "assignment" => {
            let name = cx.field_text(node, "left").trim_start_matches("self.");
            Expr::declare(name, cx.field(node, "right"), line(node))
        }
        "class" | "module" => definition(cx, node),
        "method" | "singleton_method" => Expr::Unknown,
        _ => cx.other(node),
    }
}

fn option(cx: &mut Lowering<'_>, pair: Node<'_>) -> Option<(String, Expr)> {
    Some((cx.field(pair, "key").as_text()?.to_owned(), cx.field(pair, "value")))
}

fn call(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let name = cx.field_text(node, "method");
    let callee = match node.child_by_field_name("receiver") {
        Some(receiver) => cx.expr(receiver).member(name),
        None => Expr::name(name),
    };
    let mut call = Call { callee, line: field_line(node, "method"), ..Call::default() };
    for arg in node.child_by_field_name("arguments").into_iter().flat_map(children) {
        match arg.child_by_field_name("key").filter(|_| arg.kind() == "pair") {
            // `get "about" => "pages#about"` and `mount Engine => "/blog"`
            Some(key) if call.args.is_empty() && !key.kind().ends_with("symbol") => {
                call.args.push(cx.expr(key));
                call.named.push(("to".into(), cx.field(arg, "value")));
            }
            Some(_) => call.named.extend(option(cx, arg)),
            None => match cx.expr(arg) {
                Expr::Record(options) => call.named.extend(options),
                arg => call.args.push(arg),
            },
        }
    }
    call.args.truncate(MAX_ARGUMENTS);
    call.named.truncate(MAX_ARGUMENTS);
    call.named
        .extend(node.child_by_field_name("block").map(|block| (BLOCK.into(), cx.expr(block))));
    Expr::Call(Box::new(call))
}

fn definition(cx: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let name = qualify(&cx.namespace, cx.field_text(node, "name"));
    if name.len() > MAX_NAME_BYTES {
        return Expr::Unknown;
    }
    let outer = std::mem::replace(&mut cx.namespace, name);
    let body = cx.field(node, "body");
    let name = std::mem::replace(&mut cx.namespace, outer);
    if node.kind() == "module" {
        return body;
    }
    let mut class = Class { name, line: line(node), body: flatten(vec![body]), ..Class::default() };
    class.is_abstract = class.sets("abstract_class") || class.sets("primary_abstract_class");
    let base = node.child_by_field_name("superclass").map(|base| cx.first(base));
    if let Some(Expr::Name(base)) =
        base.filter(|base| matches!(base, Expr::Name(it) if it.len() <= MAX_NAME_BYTES))
    {
        // A constant is looked for in each enclosing module, innermost first.
        let enclosing = std::iter::successors(Some(cx.namespace.as_str()), |namespace| {
            (!namespace.is_empty())
                .then(|| namespace.rsplit_once("::").map_or("", |(outer, _)| outer))
        });
        class.bases = enclosing.map(|namespace| Expr::Text(qualify(namespace, &base))).collect();
    }
    cx.program.qualified_classes.push(class);
    Expr::Unknown
}

fn qualify(namespace: &str, name: &str) -> String {
    match name.strip_prefix("::") {
        Some(absolute) => absolute.to_owned(),
        None if namespace.is_empty() => name.to_owned(),
        None => format!("{namespace}::{name}"),
    }
}
