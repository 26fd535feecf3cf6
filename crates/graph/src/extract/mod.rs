//! A file's facts, from its language's query.
//!
//! | Capture | Marks | With |
//! |---|---|---|
//! | `@function`, `@class` or another [`Kind`] | A definition | `@name`; `@body`, `@owner`, `@test` |
//! | `@block` | Code whose functions belong to a type defined elsewhere | `@owner` |
//! | `@call` | The callee's name | `@receiver` |
//! | `@skip` | A name that another pattern takes for a call, and is none | |
//! | `@base` | The name of a base of the type around it | |
//! | `@import` | A module's path | `@detail`, its alias |
//! | `@variable` | A variable's name | `@detail`, its type |
//!
//! Several patterns may match one definition or call; what they say is added up.

mod marks;

use baba_repo::path;
use baba_syntax::{Limits, Node, ParseError};

use self::marks::{Mark, Role};
use crate::Language;
use crate::facts::{Facts, Kind, Mention, Receiver, Site, Symbol};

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
    let tree = baba_syntax::parse_with(&(language.row().grammar)(), text, &[], LIMITS)?;
    let tree = tree.ok_or(Unreadable::Grammar(language))?;
    let mut builder = Builder { text, facts: empty(file, text), open: Vec::new() };
    for mark in marks::find(language, &tree, text)? {
        builder.add(&mark);
    }
    Ok(builder.facts)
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
    };
    Facts { symbols: vec![module], ..Facts::default() }
}

/// A definition or block that the text has not left yet.
struct Open {
    end: usize,
    symbol: u32,
    owner: Option<String>,
}

struct Builder<'a> {
    text: &'a str,
    facts: Facts,
    open: Vec<Open>,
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
        self.text(node).trim_matches(['"', '\'', '`']).to_owned()
    }

    fn named(&self, node: Option<Node<'_>>) -> Option<String> {
        last_name(self.text(node?)).map(str::to_owned)
    }

    fn add(&mut self, mark: &Mark<'_>) {
        while self.open.pop_if(|open| open.end <= mark.node.start_byte()).is_some() {}
        let symbol = self.open.last().map_or(0, |open| open.symbol);
        let mention = |name| Mention { symbol, name, detail: self.named(mark.detail) };
        match mark.role {
            Role::Definition(kind) => self.define(mark, kind, symbol),
            Role::Block => self.open.push(Open {
                end: mark.node.end_byte(),
                symbol,
                owner: self.named(mark.owner),
            }),
            Role::Call => {
                let receiver = match mark.receiver {
                    None => Receiver::None,
                    node => self.named(node).map_or(Receiver::Other, Receiver::Named),
                };
                let name = self.text(mark.node).to_owned();
                self.facts.body.sites.push(Site {
                    name,
                    line: line(mark.node),
                    caller: symbol,
                    receiver,
                });
            }
            Role::Skip => {}
            Role::Base => self.facts.body.bases.extend(self.named(Some(mark.node)).map(mention)),
            Role::Import => self.facts.body.imports.push(mention(self.unquoted(mark.node))),
            Role::Variable => {
                self.facts.body.variables.push(mention(self.text(mark.node).to_owned()))
            }
        }
    }

    fn define(&mut self, mark: &Mark<'_>, kind: Kind, parent: u32) {
        let Some(name) = mark.name.filter(|name| !name.byte_range().is_empty()) else { return };
        let owner = self.named(mark.owner).or_else(|| self.open.last()?.owner.clone());
        let is_member = owner.is_some() || self.facts.symbols[parent as usize].kind.is_type();
        // Some grammars put the body beside the signature, not in it.
        let last =
            mark.body.filter(|body| body.end_byte() > mark.node.end_byte()).unwrap_or(mark.node);
        let (start, end) = (mark.node.start_byte(), last.end_byte());
        let ends_a_line = last.end_position().column == 0 && end > start;
        self.open.push(Open { end, symbol: self.facts.symbols.len() as u32, owner: None });
        self.facts.symbols.push(Symbol {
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
        });
    }
}
