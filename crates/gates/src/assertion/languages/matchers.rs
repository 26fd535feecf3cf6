//! JavaScript's assertions: `expect` chains, `assert` modules and the methods of a test's context.

use baba_syntax::{Node, node};

use crate::assertion::reader::Reader;
use crate::assertion::{claim, names};

/// A longer chain has no root that is known here.
const MAX_LINKS: usize = 12;
/// The assertions of AVA, tap and tape.
#[rustfmt::skip]
const CONTEXT_ASSERTIONS: [&str; 34] = [
    "is", "not", "true", "false", "truthy", "falsy", "deepEqual", "notDeepEqual", "like", "throws",
    "throwsAsync", "notThrows", "notThrowsAsync", "regex", "notRegex", "snapshot", "fail", "plan", "ok",
    "notOk", "equal", "equals", "notEqual", "strictEqual", "same", "strictSame", "notSame", "match",
    "error", "rejects", "resolves", "doesNotThrow", "matchSnapshot", "has",
];
/// Words of a chain that are no matcher.
const CONNECTIVES: [&str; 9] =
    ["not", "resolves", "rejects", "to", "be", "have", "been", "deep", "and"];
/// Testing Library's queries throw when they find nothing.
const QUERIES: [&str; 4] = ["getBy", "getAllBy", "findBy", "findAllBy"];
#[rustfmt::skip]
const QUERY_KINDS: [&str; 8] = [
    "Role", "Text", "LabelText", "PlaceholderText", "AltText", "Title", "DisplayValue", "TestId",
];

pub(super) struct Link<'a, 't> {
    pub name: &'a str,
    arguments: Option<Node<'t>>,
}

/// `root(…).link.link(…)`.
pub(super) struct Chain<'a, 't> {
    pub root: &'a str,
    root_arguments: Option<Node<'t>>,
    pub links: Vec<Link<'a, 't>>,
}

impl<'a, 't> Chain<'a, 't> {
    pub fn of(reader: &Reader<'_, 'a, '_>, last: Node<'t>) -> Self {
        let mut chain = Self { root: "", root_arguments: None, links: Vec::new() };
        let (mut next, mut arguments) = (Some(last), None);
        for _ in 0..MAX_LINKS * 2 {
            let Some(node) = next else { break };
            next = match node.kind() {
                "call_expression" => {
                    arguments = node.child_by_field_name("arguments");
                    node.child_by_field_name("function")
                }
                "member_expression" => {
                    let name = reader.field(node, "property");
                    chain.links.push(Link { name, arguments: arguments.take() });
                    node.child_by_field_name("object")
                }
                // The grammar reads `await f<T>()` as a call of `await f`.
                "non_null_expression" | "await_expression" => node.named_child(0),
                "identifier" | "this" => {
                    (chain.root, chain.root_arguments) = (reader.text(node), arguments);
                    None
                }
                _ => None,
            };
        }
        chain.links.reverse();
        chain
    }

    /// The arguments of `expect`, and the links after it.
    fn expectation(&self) -> Option<(Node<'t>, &[Link<'a, 't>])> {
        match (self.root, &self.links[..]) {
            ("expect", [Link { name: "soft" | "poll" | "element", arguments }, rest @ ..])
            | ("chai", [Link { name: "expect", arguments }, rest @ ..]) => {
                Some(((*arguments)?, rest))
            }
            ("expect", links) => Some((self.root_arguments?, links)),
            _ => None,
        }
    }
}

fn is_continued(reader: &Reader<'_, '_, '_>) -> bool {
    matches!(reader.parent_kind(), "member_expression" | "call_expression")
}

/// Records the end of an `expect` chain, and says whether `chain` is such a chain.
fn expectation(reader: &mut Reader<'_, '_, '_>, node: Node<'_>, chain: &Chain<'_, '_>) -> bool {
    let Some((subject, links)) = chain.expectation() else { return false };
    if is_continued(reader) {
        return true;
    }
    let inside = |list: Node<'_>| reader.rest(list.start_byte() + 1);
    let can_fail = match links.last() {
        // A matcher may follow where it is kept or returned.
        None => matches!(reader.parent_kind(), "variable_declarator" | "return_statement"),
        Some(Link { name, arguments: None })
            if CONNECTIVES.contains(name) || names::starts_with_word(name, "to") =>
        {
            false
        }
        Some(Link { name, arguments }) => {
            let is_negated = links.iter().any(|link| link.name == "not");
            let has_more = links.iter().filter(|link| link.arguments.is_some()).count() > 1;
            let is_awaited = links.iter().any(|link| matches!(link.name, "resolves" | "rejects"));
            has_more
                || is_awaited
                || claim::matcher_can_fail(
                    inside(subject),
                    name,
                    is_negated,
                    arguments.map_or("", inside),
                )
        }
    };
    reader.assert(node.byte_range(), can_fail);
    true
}

/// Chai asserts through properties, as in `expect(x).to.be.true` and `x.should.exist`.
pub(super) fn property(reader: &mut Reader<'_, '_, '_>, node: Node<'_>) {
    if reader.field(node, "property") == "should" && is_continued(reader) {
        let whole = reader
            .ancestors()
            .take(MAX_LINKS)
            .take_while(|outer| matches!(outer.kind(), "member_expression" | "call_expression"));
        let range = whole.last().unwrap_or(node).byte_range();
        reader.assert(range, true);
    } else if !is_continued(reader) {
        let chain = Chain::of(reader, node);
        expectation(reader, node, &chain);
    }
}

pub(super) fn call<'a>(reader: &mut Reader<'_, 'a, '_>, node: Node<'_>, chain: &Chain<'a, '_>) {
    let Some(arguments) = node.child_by_field_name("arguments") else { return };
    if expectation(reader, node, chain) {
        return;
    }
    let (root, range) = (chain.root, node.byte_range());
    let name = chain.links.last().map_or(root, |link| link.name);
    let is_handle = |name: &str| name == "t" || name.len() < 64 && reader.handles.contains(name);
    let is_on_handle = is_handle(root) && chain.links.len() == 1;
    let imported = reader.suite.imported_assertions.get(root).copied();
    let is_library = imported.is_some() && root != "expect"
        || names::is_assertion(name)
        || matches!(root, "assert" | "should")
        || chain.links.iter().any(|link| link.name == "assert");
    let has_arguments = arguments.named_child_count() > 0;
    let is_query = QUERIES
        .iter()
        .filter_map(|query| name.strip_prefix(query))
        .any(|kind| QUERY_KINDS.contains(&kind));
    match (root, name) {
        // It only logs.
        ("console", _) => {}
        (_, "skip" | "todo") if is_on_handle || root == "this" && chain.links.len() == 1 => {
            reader.skip_call(node, false);
        }
        ("pending", "pending") => reader.skip_call(node, false),
        (_, "pass") if is_on_handle => reader.assert(range, false),
        // With a type argument, the compiler does the checking.
        _ if is_library && node.child_by_field_name("type_arguments").is_some() => {
            reader.assert(range, true)
        }
        _ if is_library || is_on_handle && CONTEXT_ASSERTIONS.contains(&name) => {
            let name = imported.filter(|_| chain.links.is_empty()).unwrap_or(name);
            reader.assert_call(name, range, arguments.start_byte(), 0);
        }
        ("expect", "assertions" | "hasAssertions") => reader.may_fail(range),
        ("expect" | "fail" | "done", "fail" | "unreachable") => reader.assert(range, true),
        ("expect", _) => {}
        // supertest's chain is one expression, so each link is known by its own arguments.
        (_, "expect") => reader.assert(arguments.byte_range(), true),
        ("expectTypeOf", _) if is_continued(reader) => {}
        ("expectTypeOf", _) => reader.assert(range, true),
        ("done", "done") | (_, "reject") if has_arguments && chain.links.is_empty() => {
            reader.may_fail(range)
        }
        ("cy", "get" | "contains") => reader.may_fail(range),
        // Playwright's locators of the same names are lazy, and find nothing until they are used.
        _ if is_query && root != "page" => reader.may_fail(range),
        _ => {
            let passes_handle =
                node::children(arguments).any(|argument| reader.text(argument) == "t");
            let is_trusted = passes_handle && reader.handles.contains("t")
                || names::starts_with_word(root, "expect");
            // On a page, `check` ticks a box.
            if !(name == "check" && root == "page") {
                reader.call(reader.field(node, "function"), name, range, is_trusted);
            }
            reader.scope().repeats |= name == "forEach";
        }
    }
}
