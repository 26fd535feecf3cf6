//! Recursive descent. This file reads the clauses.

mod expression;
mod pattern;

use crate::ast::{self, Query, Source, Stage};
use crate::lexer::{self, Kind, Token};
use crate::{Error, MAX_PARTS};

const WRITES: [&str; 8] =
    ["CREATE", "MERGE", "DELETE", "DETACH", "SET", "REMOVE", "DROP", "FOREACH"];
const RESERVED: &str = "MATCH OPTIONAL WHERE WITH UNWIND RETURN DISTINCT ORDER SKIP LIMIT UNION AS AND \
    OR XOR NOT IN IS CASE WHEN THEN ELSE END";

struct Parser<'q> {
    text: &'q str,
    tokens: Vec<Token<'q>>,
    next: usize,
    nesting: usize,
    parts: usize,
}

pub(crate) fn query(text: &str) -> Result<Query, Error> {
    let mut parser = Parser { text, tokens: lexer::tokens(text)?, next: 0, nesting: 0, parts: 0 };
    let (mut branches, mut keeps_duplicates) = (vec![parser.branch()?], None);
    while parser.eat("UNION") {
        let (at, is_all) = (parser.at(), parser.eat("ALL"));
        if keeps_duplicates.replace(is_all) == Some(!is_all) {
            return Err(Error::new(at, "UNION and UNION ALL can't be mixed"));
        }
        branches.push(parser.branch()?);
    }
    parser.eat(";");
    match parser.peek(0).kind {
        Kind::End => Ok(Query { branches, keeps_duplicates: keeps_duplicates.unwrap_or(true) }),
        _ => Err(parser.expected("the end of the query")),
    }
}

impl<'q> Parser<'q> {
    fn peek(&self, ahead: usize) -> &Token<'q> {
        &self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    fn at(&self) -> usize {
        self.peek(0).at
    }

    /// Whether a keyword or a mark comes so many tokens ahead.
    fn sees(&self, ahead: usize, text: &str) -> bool {
        self.peek(ahead).text.eq_ignore_ascii_case(text)
    }

    /// Takes all of these tokens, or none.
    fn eat(&mut self, texts: &str) -> bool {
        let is_there = texts.split(' ').enumerate().all(|(ahead, text)| self.sees(ahead, text));
        self.next += if is_there { texts.split(' ').count() } else { 0 };
        is_there
    }

    fn expect(&mut self, text: &str) -> Result<(), Error> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn error(&self, message: impl Into<String>) -> Error {
        Error::new(self.at(), message)
    }

    fn expected(&self, what: &str) -> Error {
        let found: String = self.peek(0).text.chars().take(30).collect();
        self.error(match found.to_uppercase().as_str() {
            "" => format!("expected {what}, but the query ends"),
            word if WRITES.contains(&word) => {
                format!("{word} is not supported: the graph is read-only")
            }
            "CALL" => "CALL is not supported: there are no procedures or subqueries".into(),
            "$" => "parameters are not supported: write the value in the query".into(),
            _ => format!("expected {what}, found `{found}`"),
        })
    }

    fn count_part(&mut self) -> Result<(), Error> {
        self.parts += 1;
        match self.parts > MAX_PARTS {
            true => {
                Err(self.error(format!("a query may have {MAX_PARTS} clauses and nodes at most")))
            }
            false => Ok(()),
        }
    }

    fn name(&mut self) -> Option<String> {
        let token = self.peek(0);
        let name = match token.kind {
            Kind::Word if !RESERVED.split(' ').any(|word| self.sees(0, word)) => token.text,
            Kind::Quoted => token.text.trim_matches('`').trim_start(),
            _ => return None,
        };
        self.next += 1;
        Some(name.to_owned())
    }

    fn alias(&mut self) -> Result<String, Error> {
        self.name().ok_or_else(|| self.expected("a name"))
    }

    /// One of the schema's words.
    fn known<T>(
        &mut self,
        what: &str,
        named: fn(&str) -> Option<T>,
        names: &[&str],
    ) -> Result<T, Error> {
        if !matches!(self.peek(0).kind, Kind::Word | Kind::Quoted) {
            return Err(self.expected(&format!("the {what}")));
        }
        let name = self.peek(0).text.trim_matches('`');
        let unknown =
            || self.error(format!("there is no {what} `{name}`; there are {}", names.join(", ")));
        let word = named(name).ok_or_else(unknown)?;
        self.next += 1;
        Ok(word)
    }

    fn whole_number(&mut self) -> Result<usize, Error> {
        let number = self.peek(0).text.parse().map_err(|_| self.expected("a whole number"))?;
        self.next += 1;
        Ok(number)
    }

    fn branch(&mut self) -> Result<Vec<Stage>, Error> {
        let (mut stages, mut sources) = (Vec::new(), Vec::new());
        loop {
            self.count_part()?;
            let (at, is_optional) = (self.at(), self.eat("OPTIONAL MATCH"));
            if is_optional || self.eat("MATCH") {
                sources.push(Source::Match { pattern: self.patterns()?, is_optional });
            } else if self.eat("UNWIND") {
                let list = self.expression()?;
                self.expect("AS")?;
                sources.push(Source::Unwind { list, variable: self.alias()? });
            } else if self.eat("WITH") {
                let stage = self.stage(at, std::mem::take(&mut sources), true)?;
                let filter = self.eat("WHERE").then(|| self.expression()).transpose()?;
                stages.push(Stage { filter, ..stage });
            } else if self.eat("RETURN") {
                stages.push(self.stage(at, sources, false)?);
                return Ok(stages);
            } else {
                return Err(self.expected("MATCH, OPTIONAL MATCH, UNWIND, WITH or RETURN"));
            }
        }
    }

    fn column(&mut self, needs_name: bool) -> Result<(String, ast::Expr), Error> {
        let start = self.at();
        let value = self.expression()?;
        let last = &self.tokens[self.next - 1];
        let written = &self.text[start..last.at + last.text.len()];
        let name = match &value.kind {
            _ if self.eat("AS") => self.alias()?,
            ast::Kind::Variable(name) => name.clone(),
            _ if needs_name => {
                return Err(Error::new(start, "WITH needs a name for this: add `AS name`"));
            }
            _ => written.to_owned(),
        };
        Ok((name, value))
    }

    fn stage(&mut self, at: usize, sources: Vec<Source>, is_with: bool) -> Result<Stage, Error> {
        let (is_distinct, keeps_all) = (self.eat("DISTINCT"), self.eat("*"));
        let (mut columns, mut order) = (Vec::new(), Vec::new());
        while !keeps_all && columns.is_empty() || self.eat(",") {
            columns.push(self.column(is_with)?);
        }
        while self.eat(if order.is_empty() { "ORDER BY" } else { "," }) {
            let key = self.expression()?;
            let ascends = self.eat("ASC") || self.eat("ASCENDING");
            order.push((key, !ascends && (self.eat("DESC") || self.eat("DESCENDING"))));
        }
        let skip = if self.eat("SKIP") { self.whole_number()? } else { 0 };
        let limit = self.eat("LIMIT").then(|| self.whole_number()).transpose()?;
        Ok(Stage { at, sources, is_distinct, keeps_all, columns, order, skip, limit, filter: None })
    }
}
