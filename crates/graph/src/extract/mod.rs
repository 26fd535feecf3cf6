//! A file's facts, from its language's query.
//!
//! | Capture | Marks | With |
//! |---|---|---|
//! | `@function`, `@class` or another [`Kind`] | A definition | `@name`; `@body`, `@owner`, `@test`, `@private` |
//! | `@block` | Code whose functions belong to a type defined elsewhere | `@owner` |
//! | `@call` | The callee's name | `@receiver` |
//! | `@skip` | A name that another pattern takes for a call, and is none | |
//! | `@base` | The name of a base of the type around it | |
//! | `@import` | A module's path | `@detail`, its alias |
//! | `@variable` | A variable's name | `@detail`, its type |
//! | `@prefix` | A decorator or attribute, which belongs to the definition after it | |
//! | `@embedded` | A macro's arguments, which are parsed as code | |
//!
//! A definition may have `@value`, the function or class that holds its body, in place of `@body`.
//! One with `@signature` is folded into a definition of the same name that follows it.
//! Several patterns may match one definition or call; what they say is added up.

mod conventions;
mod embedded;
mod lower;
mod marks;
pub(crate) mod program;
pub(crate) mod trail;

use baba_repo::path;
use baba_syntax::{Limits, Node, ParseError};

use self::lower::Places;
use self::marks::{Mark, Role};
use self::trail::{Parsed, Trail};
use crate::Language;
use crate::facts::{Facts, Kind, Mention, Receiver, Site, Symbol};
use crate::languages::Family;

/// Generated parsers and tables reach a few megabytes, and are called like any other code.
pub(crate) const LIMITS: Limits =
    Limits { bytes: 4 << 20, time: std::time::Duration::from_secs(20), open_brackets: 10_000 };

#[derive(Debug, thiserror::Error)]
pub(crate) enum Unreadable {
    #[error(transparent)]
    Parse(#[from] ParseError),
    #[error("the {} grammar does not fit this program", .0.name())]
    Grammar(Language),
}

/// `text` has `\n` line ends.
pub(crate) fn extract(file: &str, language: Language, text: &str) -> Result<Facts, Unreadable> {
    parse(file, language, text, None).map(|parsed| parsed.facts)
}

/// [`extract`], with the trees. It fills in the `trail` of a name, if there is one.
pub(crate) fn parse(
    file: &str,
    language: Language,
    text: &str,
    trail: Option<&mut Trail>,
) -> Result<Parsed, Unreadable> {
    let tree = baba_syntax::parse_with(&(language.row().grammar)(), text, &[], LIMITS)?;
    let tree = tree.ok_or(Unreadable::Grammar(language))?;
    let family = language.row().family;
    let mut marks = marks::find(language, &tree, text)?;
    let embedded = embedded::parse(language, text, &marks);
    for tree in embedded.values() {
        marks.extend(marks::find(language, tree, text)?);
    }
    marks::arrange(&mut marks);
    let mut builder = Builder {
        file,
        family,
        text,
        facts: empty(file, text),
        open: Vec::new(),
        places: Places::default(),
        prefix: None,
        signature: None,
    };
    marks.into_iter().for_each(|mark| builder.add(&mark));
    let Builder { mut facts, places, .. } = builder;
    let places = Places { embedded, ..places };
    lower::lower((file, family), text, &tree, &places, &mut facts, trail);
    Ok(Parsed { facts, tree, places })
}

/// The facts of a file in which nothing is found.
pub(crate) fn empty(file: &str, text: &str) -> Facts {
    let name = path::name(file);
    let module = Symbol {
        name: name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned(),
        kind: Kind::Module,
        parent: None,
        owner: None,
        line: 1,
        first_line: 1,
        last_line: text.lines().count().max(1) as u32,
        bytes: 0..text.len() as u32,
        body_start: 0,
        is_test: false,
        is_private: false,
    };
    Facts { symbols: vec![module], ..Facts::default() }
}

/// A definition or block that the text has not left yet.
struct Open {
    end: usize,
    symbol: u32,
    owner: Option<String>,
}

/// Decorators or attributes in a row.
struct Prefix {
    bytes: std::ops::Range<usize>,
    first_line: u32,
    /// How many call sites come before it.
    sites: usize,
}

struct Builder<'a> {
    file: &'a str,
    family: Family,
    text: &'a str,
    facts: Facts,
    open: Vec<Open>,
    places: Places,
    prefix: Option<Prefix>,
    /// The latest signature, which the next definition may implement.
    signature: Option<u32>,
}

fn line(node: Node<'_>) -> u32 {
    node.start_position().row as u32 + 1
}

/// `C` of `a.b.C<T>`. `None` for anything but a path.
fn last_name(text: &str) -> Option<&str> {
    let path = text
        .get(..200)
        .unwrap_or(text)
        .split('<')
        .next()?
        .trim_end_matches(['?', '!', '*', '&', ' ']);
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$' | '@');
    let is_path = text.len() <= 200
        && path.chars().all(|c| is_word(c) || matches!(c, '.' | ':' | '\\' | '-' | '>'));
    path.rsplit(|c| !is_word(c)).next().filter(|name| is_path && !name.is_empty())
}

impl Builder<'_> {
    fn text(&self, node: Node<'_>) -> &str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    fn unquoted(&self, node: Node<'_>) -> String {
        let text = self.text(node);
        let inside = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
        ['"', '\'', '`'].into_iter().find_map(inside).unwrap_or(text).to_owned()
    }

    fn named(&self, node: Option<Node<'_>>) -> Option<String> {
        last_name(self.text(node?)).map(str::to_owned)
    }

    fn receiver(&self, text: &str) -> Receiver {
        let is_field = |name| {
            text.strip_suffix(name).is_some_and(|it| matches!(it, "this." | "this->" | "self."))
        };
        match (conventions::constructed(text), last_name(text)) {
            (Some(name), _) => Receiver::Constructed(name.to_owned()),
            (None, Some(name)) if is_field(name) => Receiver::Field(name.to_owned()),
            (None, Some(name)) => Receiver::Named(name.to_owned()),
            (None, None) => Receiver::Other,
        }
    }

    fn owner(&self, mark: &Mark<'_>) -> Option<String> {
        conventions::owner(self.family, self.text(mark.owner?)).map(str::to_owned)
    }

    /// The decorators or attributes right before a node.
    fn take_prefix(&mut self, node: Node<'_>) -> Option<Prefix> {
        let prefix = self.prefix.take_if(|prefix| prefix.bytes.end <= node.start_byte())?;
        let gap = self.text.get(prefix.bytes.end..node.start_byte())?;
        conventions::is_blank(gap).then_some(prefix)
    }

    fn add(&mut self, mark: &Mark<'_>) {
        while self.open.pop_if(|open| open.end <= mark.node.start_byte()).is_some() {}
        let symbol = self.open.last().map_or(0, |open| open.symbol);
        let mention = |name| Mention { symbol, name, detail: self.named(mark.detail) };
        match mark.role {
            Role::Definition(kind) => self.define(mark, kind, symbol),
            Role::Block => {
                self.open.push(Open { end: mark.node.end_byte(), symbol, owner: self.owner(mark) })
            }
            Role::Call => {
                let receiver = match mark.receiver {
                    None => Receiver::None,
                    Some(node) => self.receiver(self.text(node)),
                };
                let name = self.text(mark.node).to_owned();
                self.places
                    .sites
                    .insert(mark.node.start_byte(), self.facts.body.sites.len() as u32);
                self.facts.body.sites.push(Site {
                    name,
                    line: line(mark.node),
                    caller: symbol,
                    receiver,
                    callee: program::UNKNOWN,
                });
            }
            Role::Prefix => {
                let (bytes, sites) = (mark.node.byte_range(), self.facts.body.sites.len());
                let prefix = match self.take_prefix(mark.node) {
                    Some(earlier) => Prefix { bytes: earlier.bytes.start..bytes.end, ..earlier },
                    None => Prefix { bytes, first_line: line(mark.node), sites },
                };
                self.prefix.get_or_insert(prefix);
            }
            Role::Skip | Role::Embedded => {}
            Role::Base => self.facts.body.bases.extend(self.named(Some(mark.node)).map(mention)),
            Role::Import => self.facts.body.imports.push(mention(self.unquoted(mark.node))),
            Role::Variable => {
                self.facts.body.variables.push(mention(self.text(mark.node).to_owned()))
            }
        }
    }

    fn define(&mut self, mark: &Mark<'_>, kind: Kind, parent: u32) {
        let Some(name) = mark.name.filter(|name| !name.byte_range().is_empty()) else { return };
        let owner = self.owner(mark).or_else(|| self.open.last()?.owner.clone());
        let is_member = owner.is_some() || self.facts.symbols[parent as usize].kind.is_type();
        // Some grammars put the body beside the signature, not in it.
        let last =
            mark.body.filter(|body| body.end_byte() > mark.node.end_byte()).unwrap_or(mark.node);
        let (start, end) = (mark.node.start_byte(), last.end_byte());
        let ends_a_line = last.end_position().column == 0 && end > start;
        let mut symbol = Symbol {
            name: self.unquoted(name),
            kind: if kind == Kind::Function && is_member { Kind::Method } else { kind },
            parent: Some(parent),
            owner,
            line: line(name),
            first_line: line(mark.node),
            last_line: last.end_position().row as u32 + u32::from(!ends_a_line),
            bytes: start as u32..end as u32,
            body_start: mark.body.map_or(end, |body| body.start_byte()) as u32,
            is_test: mark.is_test,
            // A header is a part of each file that includes it.
            is_private: mark.is_private && !path::extension(self.file).starts_with('h'),
        };
        let prefix = self.take_prefix(mark.node);
        let decorators =
            prefix.as_ref().and_then(|it| self.text.get(it.bytes.clone())).unwrap_or("");
        let around = &self.facts.symbols[parent as usize];
        symbol.is_test |= conventions::is_test(self.family, self.file, &symbol, around, decorators);
        if let Some(prefix) = &prefix {
            (symbol.first_line, symbol.bytes.start) =
                (prefix.first_line, prefix.bytes.start as u32);
        }

        let index = self.place(symbol);
        if mark.is_signature || conventions::is_overload(self.family, decorators) {
            self.signature = Some(index);
        }
        let decorating = prefix.and_then(|prefix| self.facts.body.sites.get_mut(prefix.sites..));
        for site in decorating.into_iter().flatten().filter(|site| site.caller == parent) {
            site.caller = index;
        }
        self.places.symbols.insert(name.start_byte(), index);
        self.open.push(Open { end, symbol: index, owner: None });
    }

    /// Adds a symbol, or puts it in the place of its signature.
    fn place(&mut self, mut symbol: Symbol) -> u32 {
        if let Some(index) = self.signature.take()
            && let signature = &mut self.facts.symbols[index as usize]
            && (&signature.name, signature.parent) == (&symbol.name, symbol.parent)
        {
            (symbol.first_line, symbol.bytes.start) = (signature.first_line, signature.bytes.start);
            *signature = symbol;
            return index;
        }
        self.facts.symbols.push(symbol);
        self.facts.symbols.len() as u32 - 1
    }
}
