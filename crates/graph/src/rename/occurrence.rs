//! What each place that holds the name refers to, and which definitions must share a name.

use std::ops::Range;

use baba_syntax::Node;
use serde::Serialize;

use super::words;
use crate::SymbolId;
use crate::resolve::Slot;

/// Something that has the name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Symbol(SymbolId),
    Slot(Slot),
}

/// Why a place that may mean the definition is left as it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    UnknownReceiver,
    SeveralTypes,
    SameShape,
    Unresolved,
    String,
    Macro,
    Unparsed,
    Generated,
    /// In a comment or a document, where nothing breaks.
    Mention,
}

impl Doubt {
    pub fn reason(self) -> &'static str {
        match self {
            Self::UnknownReceiver => "the receiver's type is not known",
            Self::SeveralTypes => "it may also mean a namesake",
            Self::SameShape => "it may stand for the same member of a structural type",
            Self::Unresolved => "it leads to no known definition",
            Self::String => "a string that may name it",
            Self::Macro => "it is in a macro",
            Self::Unparsed => "this code could not be parsed",
            Self::Generated => "the file is vendored or built",
            Self::Mention => "it is mentioned",
        }
    }
}

#[derive(Debug, Default)]
pub(super) enum Reading {
    #[default]
    Nothing,
    /// Any of these, as the program runs.
    OneOf(Vec<Key>),
    /// All of these at once, as a Rust import that names both a module and a function.
    AllOf(Vec<Key>),
    /// Only its name says that it is one of these.
    Guess(Vec<Key>),
    /// `{ total }`, which is a member and a variable in one word.
    Shorthand { member: Vec<Key>, variable: Vec<Key> },
}

#[derive(Debug, Default)]
pub(super) struct Occurrence {
    pub at: usize,
    pub reading: Reading,
    /// It counts only if the reading does not make it ours.
    pub doubt: Option<Doubt>,
}

impl Occurrence {
    pub fn of(at: usize, reading: Reading) -> Self {
        Self { at, reading, doubt: None }
    }

    pub fn doubtful(at: usize, doubt: Option<Doubt>) -> Self {
        Self { at, reading: Reading::Nothing, doubt }
    }
}

/// A type's member with the name.
#[derive(Debug, Clone, Copy)]
pub(super) struct Member {
    pub key: Key,
    /// `None` for an object, or a type with no name.
    pub owner: Option<SymbolId>,
    /// Whether a value fits its type by shape alone: an interface, a protocol or an object.
    pub is_structural: bool,
    pub at: usize,
}

/// What one file says about the name.
#[derive(Debug, Default)]
pub(super) struct Findings {
    pub occurrences: Vec<Occurrence>,
    /// Pairs that must keep the same name.
    pub ties: Vec<(Key, Key)>,
    pub members: Vec<Member>,
}

impl Findings {
    /// Ties the keys together, and gives one that stands for all.
    pub fn tie(&mut self, keys: impl IntoIterator<Item = Key>) -> Option<Key> {
        let mut keys = keys.into_iter();
        let first = keys.next()?;
        self.ties.extend(keys.map(|other| (first, other)));
        Some(first)
    }
}

pub(super) fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    // Finding a parent costs a walk from the root, and what matters is near.
    std::iter::successors(node.parent(), Node::parent).take(24)
}

pub(super) fn is_within(node: Node<'_>, kinds: &[&str]) -> bool {
    ancestors(node).any(|outer| kinds.contains(&outer.kind()))
}

pub(super) fn fills(node: Node<'_>, field: &str) -> bool {
    node.parent().is_some_and(|parent| {
        parent.children_by_field_name(field, &mut parent.walk()).any(|child| child == node)
    })
}

/// Whether the node is a name in code, and just these bytes.
pub(super) fn is_token(node: Node<'_>, bytes: &Range<usize>) -> bool {
    let kind = node.kind();
    node.byte_range() == *bytes
        && (kind.contains("identifier") || matches!(kind, "name" | "constant" | "word" | "alias"))
}

/// What to say of the name in a string, a comment or another node that is no name.
pub(super) fn doubt_of_text(node: Node<'_>, text: &str, at: usize, name: &str) -> Option<Doubt> {
    let near = || std::iter::once(node).chain(ancestors(node).take(2));
    let is_string = |it: &Node<'_>| {
        ["string", "symbol", "heredoc", "atom"].iter().any(|kind| it.kind().contains(kind))
    };
    let Some(string) = near().take_while(is_string).last() else {
        let is_comment = near().any(|it| it.kind().contains("comment"));
        // Go's comment on a definition opens with its name.
        let opens = text[..at].ends_with("// ") && name.starts_with(char::is_uppercase);
        return (is_comment && (opens || words::reads_as_code(text, at, name)))
            .then_some(Doubt::Mention);
    };
    let content = text.get(node.byte_range()).unwrap_or_default().trim_matches(['"', '\'', '`']);
    if !words::is_path(content) {
        // Code in a string may be run, as a template or a test's script. A docstring is prose.
        let is_prose = string.parent().is_some_and(|it| it.kind() == "expression_statement");
        let is_run = !is_prose && text[at + name.len()..].starts_with('(');
        let doubt = if is_run { Doubt::String } else { Doubt::Mention };
        return words::reads_as_code(text, at, name).then_some(doubt);
    }
    let is_data = fills(string, "key")
        || fills(string, "subscript")
        || fills(string, "source")
        || content.starts_with('.')
        || string
            .parent()
            .is_some_and(|it| it.kind().contains("import") || it.kind().contains("include"));
    (!is_data).then_some(Doubt::String)
}
