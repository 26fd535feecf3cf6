//! Whether an assembled text reads as SQL, and not as a sentence that starts with the same verb.

use super::text::{FIXED, UNKNOWN};

/// Enough for the longest list of columns that a text keeps.
const MAX_TOKENS: usize = 2000;

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "all", "and", "as", "asc", "at", "between", "by", "cascade", "case", "collate", "cross", "default", "desc",
    "distinct", "else", "end", "except", "exists", "fetch", "for", "from", "full", "group", "having", "if", "ignore",
    "ilike", "in", "inner", "intersect", "interval", "into", "is", "join", "left", "like", "limit", "natural", "not",
    "null", "offset", "on", "only", "or", "order", "outer", "over", "restart", "returning", "right", "select", "set",
    "table", "then", "top", "union", "using", "values", "when", "where", "with",
];

/// What may follow the name of a table.
#[rustfmt::skip]
const CLAUSES: &[&str] = &[
    "add", "alter", "as", "cascade", "cross", "default", "drop", "except", "full", "group", "having", "inner",
    "intersect", "join", "left", "limit", "modify", "natural", "offset", "on", "order", "owner", "rename", "restart",
    "returning", "right", "select", "set", "union", "using", "value", "values", "where",
];

/// What may follow `CREATE`, `ALTER` and `DROP`.
#[rustfmt::skip]
const OBJECTS: &[&str] = &[
    "collation", "database", "domain", "event", "extension", "foreign", "fulltext", "function", "global", "index",
    "keyspace", "login", "materialized", "or", "policy", "procedure", "publication", "role", "schema", "sequence",
    "spatial", "subscription", "table", "tablespace", "temp", "temporary", "trigger", "type", "unique", "unlogged",
    "user", "view", "virtual",
];

const ARTICLES: &[&str] = &["the", "an", "your", "this", "these", "one", "which", "please"];

pub fn is_among(word: &str, all: &[&str]) -> bool {
    all.iter().any(|known| known.eq_ignore_ascii_case(word))
}

fn is_keyword(word: &str) -> bool {
    is_among(word, KEYWORDS)
}

pub fn is_object(word: &str) -> bool {
    is_among(word, OBJECTS)
}

/// Names, quoted runs and single marks, without comments.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    let is_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '$' | UNKNOWN | FIXED);
    std::iter::from_fn(move || {
        loop {
            text = text.trim_start();
            let closer = match text.as_bytes() {
                [b'-', b'-', ..] => "\n",
                [b'/', b'*', ..] => "*/",
                _ => break,
            };
            text = text.split_once(closer)?.1;
        }
        let mut end = 0;
        while let Some(next) = text[end..].chars().next() {
            let rest = &text[end + next.len_utf8()..];
            end += next.len_utf8();
            match next {
                '\'' | '"' | '`' => end += rest.find(next).map_or(0, |at| at + 1),
                '[' => end += rest.find(']').map_or(rest.len(), |at| at + 1),
                '%' if rest.starts_with('s') => {}
                _ if is_name(next) => {}
                _ if end == next.len_utf8() => break,
                _ => {
                    end -= next.len_utf8();
                    break;
                }
            }
        }
        let token;
        (token, text) = text.split_at(end);
        (!token.is_empty()).then_some(token)
    })
    .take(MAX_TOKENS)
}

fn is_plain_word(token: &str) -> bool {
    token.chars().all(char::is_alphabetic) && !is_keyword(token)
}

fn is_substituted(token: &str) -> bool {
    token.starts_with([UNKNOWN, FIXED])
}

/// The verb of a statement and what follows it.
struct Statement<'t> {
    verb: &'t str,
    rest: Vec<&'t str>,
    /// Where in `rest` the name of the table is.
    table: Option<usize>,
}

impl<'t> Statement<'t> {
    fn of(text: &'t str, is_cut: bool) -> Option<Self> {
        let is_preamble =
            |token: &&str| is_among(token, &["(", ";", "begin", "explain", "analyze"]);
        let mut tokens = tokens(text).skip_while(is_preamble);
        let verb = tokens.next()?;
        let rest: Vec<_> = tokens.collect();
        let position = |word: &str, within: usize| {
            rest.iter().take(within).position(|token| token.eq_ignore_ascii_case(word))
        };
        let table = match verb.to_ascii_lowercase().as_str() {
            "select" => match position("from", MAX_TOKENS) {
                Some(0) => return None,
                Some(from) => Some(from + 1),
                None if is_cut || rest.get(1) == Some(&"(") => None,
                None => return None,
            },
            "insert" | "replace" | "merge" => Some(position("into", 3)? + 1),
            "delete" => Some(position("from", 1)? + 1),
            "update" => position("set", 40).filter(|at| *at > 0).map(|_| None)?,
            "with" => {
                let body = rest.get(position("as", 60)? + 1)?;
                is_among(body, &["(", "materialized", "not"]).then_some(None)?
            }
            "create" | "alter" | "drop" if is_object(rest.first()?) => {
                let is_modifier = |token: &&str| {
                    is_object(token) || is_among(token, &["if", "not", "exists", "replace"])
                };
                rest.iter().position(|token| !is_modifier(token))
            }
            "truncate" => Some(position("table", 1).map_or(0, |_| 1)),
            _ => return None,
        };
        Some(Self { verb, rest, table })
    }

    fn is_upper_case(&self) -> bool {
        self.verb.bytes().all(|byte| byte.is_ascii_uppercase())
    }

    fn reads_as_prose(&self) -> bool {
        let end = self.table.map_or(4, |table| table + 1).min(self.rest.len());
        let head = &self.rest[..end];
        head.windows(3).any(|run| run.iter().all(|token| is_plain_word(token)))
            || head.first().is_some_and(|first| is_among(first, ARTICLES))
                && head.get(1).is_some_and(|second| is_plain_word(second))
            || self.table.and_then(|at| self.rest.get(at)).is_some_and(|t| is_among(t, ARTICLES))
    }

    /// Whether SQL goes on after the name of the table, and not a remark such as `failed: …`.
    fn continues_as_sql(&self) -> bool {
        let Some(table) = self.table else {
            return self.rest.iter().any(|token| matches!(*token, "=" | "(" | ","))
                || self.rest.last().is_some_and(|last| is_substituted(last))
                    && !self.rest.contains(&":")
                || self.rest.iter().any(|token| token.eq_ignore_ascii_case("where"));
        };
        let is_clause = |token: &str| {
            matches!(token, "(" | ")" | "," | ";")
                || is_substituted(token)
                || is_among(token, CLAUSES)
                || token.len() > 1 && token.bytes().all(|byte| byte.is_ascii_uppercase())
        };
        match self.rest.get(table..).unwrap_or_default() {
            [] => false,
            ["(", ..] => true,
            [name] => !name.ends_with('.'),
            [_, next] => is_clause(next) || next.len() <= 2 && is_plain_word(next),
            [_, next, after, ..] => is_clause(next) || *next != ":" && is_clause(after),
        }
    }

    /// Without capitals, only marks and clauses tell `delete from {list}` from a label.
    fn has_sql_marks(&self) -> bool {
        let is_capitalised = self.verb.starts_with(char::is_uppercase);
        self.rest.iter().any(|token| {
            is_among(token, &["*", "=", "values"])
                || !is_capitalised && is_among(token, &["where", ";", "exists", "limit", "join"])
        })
    }
}

/// For a text that a query call receives. `is_cut` says that its end is not known.
pub fn is_statement(text: &str, is_cut: bool) -> bool {
    Statement::of(text, is_cut)
        .is_some_and(|statement| statement.is_upper_case() || !statement.reads_as_prose())
}

/// For a text with no query call to vouch for it.
pub fn is_surely_statement(text: &str, is_cut: bool) -> bool {
    Statement::of(text, is_cut).is_some_and(|statement| {
        !statement.reads_as_prose()
            && statement.continues_as_sql()
            && (statement.is_upper_case() || statement.has_sql_marks())
    })
}

/// Whether it compares something, as a `WHERE` clause does.
pub fn is_condition(text: &str) -> bool {
    tokens(text).skip(1).any(|token| is_among(token, &["=", "<", ">", "like", "ilike", "in"]))
}
