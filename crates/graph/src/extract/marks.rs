//! Runs a language's query, and puts what it marks in the order of the text.

use std::cmp::Reverse;
use std::sync::{LazyLock, OnceLock};

use baba_syntax::{Node, Tree};
use tree_sitter::{Query, QueryCursor, StreamingIterator};

use super::Unreadable;
use crate::Language;
use crate::facts::Kind;

/// A query's work at each node grows with its depth, which each link of a chain of calls adds to.
const MAX_DEPTH: u32 = 1000;

/// Of marks on one node, the earlier role comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Definition(Kind),
    Block,
    Skip,
    Call,
    Base,
    Import,
    Variable,
    Prefix,
    Embedded,
}

#[derive(Clone, Copy)]
enum Capture {
    Role(Role),
    Name,
    Body,
    Owner,
    Receiver,
    Detail,
    Value,
    Test,
    Private,
    Signature,
    /// Only a predicate reads it.
    Other,
}

pub(super) struct Mark<'t> {
    pub role: Role,
    pub node: Node<'t>,
    pub name: Option<Node<'t>>,
    pub body: Option<Node<'t>>,
    pub owner: Option<Node<'t>>,
    pub receiver: Option<Node<'t>>,
    pub detail: Option<Node<'t>>,
    pub is_test: bool,
    pub is_private: bool,
    pub is_signature: bool,
}

struct Compiled {
    query: Query,
    captures: Vec<Capture>,
}

fn capture(name: &str) -> Capture {
    match name {
        "block" => Capture::Role(Role::Block),
        "skip" => Capture::Role(Role::Skip),
        "call" => Capture::Role(Role::Call),
        "base" => Capture::Role(Role::Base),
        "import" => Capture::Role(Role::Import),
        "variable" => Capture::Role(Role::Variable),
        "prefix" => Capture::Role(Role::Prefix),
        "embedded" => Capture::Role(Role::Embedded),
        "value" => Capture::Value,
        "signature" => Capture::Signature,
        "name" => Capture::Name,
        "body" => Capture::Body,
        "owner" => Capture::Owner,
        "receiver" => Capture::Receiver,
        "detail" => Capture::Detail,
        "private" => Capture::Private,
        "test" => Capture::Test,
        _ => (Kind::ALL.into_iter().find(|kind| kind.name() == name))
            .map_or(Capture::Other, |kind| Capture::Role(Role::Definition(kind))),
    }
}

fn compile(language: Language) -> Result<Compiled, tree_sitter::QueryError> {
    let query = Query::new(&(language.row().grammar)(), &language.row().queries.join("\n"))?;
    let captures = query.capture_names().iter().map(|name| capture(name)).collect();
    Ok(Compiled { query, captures })
}

/// On first use, since it takes up to tens of milliseconds.
fn compiled(language: Language) -> Option<&'static Compiled> {
    static ALL: LazyLock<Vec<OnceLock<Option<Compiled>>>> =
        LazyLock::new(|| Language::ALL.iter().map(|_| OnceLock::new()).collect());
    ALL[language as usize].get_or_init(|| compile(language).ok()).as_ref()
}

pub(super) fn find<'t>(
    language: Language,
    tree: &'t Tree,
    text: &str,
) -> Result<Vec<Mark<'t>>, Unreadable> {
    let Compiled { query, captures } = compiled(language).ok_or(Unreadable::Grammar(language))?;
    let mut cursor = QueryCursor::new();
    cursor.set_max_start_depth(Some(MAX_DEPTH));
    let mut matches = cursor.matches(query, tree.root_node(), text.as_bytes());
    let mut marks = Vec::new();
    while let Some(found) = matches.next() {
        let (mut subject, mut is_test, mut is_signature, mut is_class) =
            (None, false, false, false);
        let mut is_private = false;
        let [mut name, mut body, mut owner, mut receiver, mut detail] = [None; 5];
        for part in found.captures() {
            let node = Some(part.node);
            match captures[part.index as usize] {
                Capture::Role(role) => subject = Some((role, part.node)),
                Capture::Name => name = node,
                Capture::Body => body = node,
                Capture::Owner => owner = node,
                Capture::Receiver => receiver = node,
                Capture::Detail => detail = node,
                Capture::Private => is_private = true,
                Capture::Test => is_test = true,
                Capture::Signature => is_signature = true,
                Capture::Value => {
                    body = part.node.child_by_field_name("body");
                    is_class = part.node.kind() == "class";
                }
                Capture::Other => {}
            }
        }
        marks.extend(subject.map(|(role, node)| Mark {
            role: if is_class { Role::Definition(Kind::Class) } else { role },
            node,
            name,
            body,
            owner,
            receiver,
            detail,
            is_test,
            is_private,
            is_signature,
        }));
    }
    Ok(marks)
}

/// Puts marks in the order of the text, with one for each thing that is marked.
pub(super) fn arrange(marks: &mut Vec<Mark<'_>>) {
    marks.sort_by_key(|mark| (mark.node.start_byte(), Reverse(mark.node.end_byte()), mark.role));
    marks.dedup_by(|next, kept| kept.absorb(next));
}

impl<'t> Mark<'t> {
    /// Whether `other` marks the same thing, and so has been added to this.
    fn absorb(&mut self, other: &Mark<'t>) -> bool {
        let is_same = self.node.byte_range() == other.node.byte_range()
            && match (self.role, other.role) {
                (Role::Definition(_), Role::Definition(_)) | (Role::Skip, Role::Call) => true,
                (ours, theirs) => ours == theirs,
            };
        if is_same {
            self.name = self.name.or(other.name);
            self.body = self.body.or(other.body);
            self.owner = self.owner.or(other.owner);
            self.receiver = self.receiver.or(other.receiver);
            self.detail = self.detail.or(other.detail);
            self.is_private |= other.is_private;
            self.is_test |= other.is_test;
        }
        is_same
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_query_fits_its_grammar() {
        let broken = |language| Some(format!("{language:?}: {}", super::compile(language).err()?));
        let errors: Vec<_> = crate::Language::ALL.iter().copied().filter_map(broken).collect();
        assert!(errors.is_empty(), "{}", errors.join("\n"));
    }
}
