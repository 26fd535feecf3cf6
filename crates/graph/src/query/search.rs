//! `search`: definitions and routes, by the words of their names or by a regex.

use std::fmt;

use globset::{Glob, GlobMatcher};
use rayon::prelude::*;
use regex::Regex;
use serde::Serialize;

use super::{Extent, Page, QueryError, Standing, counted};
use crate::{Graph, Kind, Route, Symbol, SymbolId};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SearchKind {
    Symbol(Kind),
    Test,
    Route,
}

impl SearchKind {
    pub fn all() -> impl Iterator<Item = Self> {
        Kind::ALL.into_iter().map(Self::Symbol).chain([Self::Test, Self::Route])
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Symbol(kind) => kind.name(),
            Self::Test => "test",
            Self::Route => "route",
        }
    }
}

#[derive(Debug, Clone)]
pub struct Search<'a> {
    /// May be empty if `kinds` or `file` is not.
    pub text: &'a str,
    pub is_regex: bool,
    /// Without any: all definitions, or routes if the text has a `/`.
    pub kinds: &'a [SearchKind],
    /// A glob, a folder or a file.
    pub file: Option<&'a str>,
    pub page: Page,
}

#[derive(Debug, Serialize)]
pub struct Found {
    pub results: Vec<Hit>,
    #[serde(flatten)]
    pub extent: Extent,
    /// Nothing has every word, so these have some.
    pub partial: bool,
}

#[derive(Debug, Serialize)]
pub struct Hit {
    pub name: String,
    pub kind: &'static str,
    pub file: String,
    pub line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handler: Option<String>,
}

/// The best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    SameWords,
    Words,
    Prefixes,
    /// Some words are in the name of its type or its file.
    InContext,
    Inside,
    /// So many words are missing.
    Partial(usize),
}

enum Matcher<'a> {
    Words { text: &'a str, words: Vec<String> },
    Regex(Regex),
}

/// `HTTPServer_v2` is `http`, `server`, `v2`.
fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for part in name.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()) {
        let letters: Vec<_> = part.char_indices().collect();
        let mut start = 0;
        for (index, &(at, letter)) in letters.iter().enumerate().skip(1) {
            let opens_word = letters.get(index + 1).is_some_and(|next| next.1.is_lowercase());
            if letter.is_uppercase() && (!letters[index - 1].1.is_uppercase() || opens_word) {
                words.push(part[start..at].to_lowercase());
                start = at;
            }
        }
        words.push(part[start..].to_lowercase());
    }
    words
}

/// `word` is in lower case.
fn holds(name: &str, word: &str) -> bool {
    match word.is_ascii() {
        true => {
            name.as_bytes().windows(word.len()).any(|w| w.eq_ignore_ascii_case(word.as_bytes()))
        }
        false => name.to_lowercase().contains(word),
    }
}

impl Matcher<'_> {
    fn fit(&self, name: &str, qualified: impl FnOnce() -> String, file: &str) -> Option<Fit> {
        let (text, wanted) = match self {
            Self::Words { words, .. } if words.is_empty() => return Some(Fit::Exact),
            Self::Words { text, words } => (*text, words),
            Self::Regex(regex) => {
                return match regex.find(name) {
                    Some(found) if found.len() == name.len() => Some(Fit::Exact),
                    Some(_) => Some(Fit::Inside),
                    None => regex.is_match(&qualified()).then_some(Fit::InContext),
                };
            }
        };
        if !wanted.iter().any(|word| holds(name, word)) {
            return None;
        }
        let (own, qualified) = (words(name), qualified());
        let starts = |words: &[String], word: &str| words.iter().any(|own| own.starts_with(word));
        let in_name = wanted.iter().filter(|word| starts(&own, word)).count();
        Some(if name == text || qualified == text {
            Fit::Exact
        } else if own.concat() == wanted.concat() || words(&qualified) == *wanted {
            Fit::SameWords
        } else if wanted.iter().all(|word| own.contains(word)) {
            Fit::Words
        } else if in_name == wanted.len() {
            Fit::Prefixes
        } else {
            let around = words(&format!("{file} {qualified}"));
            match wanted.iter().filter(|word| !starts(&around, word)).count() {
                0 if in_name > 0 => Fit::InContext,
                _ if wanted.iter().all(|word| holds(name, word)) => Fit::Inside,
                missing if in_name > 0 => Fit::Partial(missing),
                _ => return None,
            }
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Symbol(SymbolId),
    Route(usize),
}

fn file_matchers(pattern: &str) -> Result<Vec<GlobMatcher>, QueryError> {
    let own = pattern.trim_start_matches("./").trim_end_matches('/');
    let compile = |glob: String| match Glob::new(&glob) {
        Ok(glob) => Ok(glob.compile_matcher()),
        Err(error) => Err(QueryError::BadPattern {
            pattern: pattern.to_owned(),
            what: "glob",
            cause: error.kind().to_string(),
        }),
    };
    [format!("**/{own}"), format!("**/{own}/**")].into_iter().map(compile).collect()
}

pub fn search(graph: &Graph<'_>, search: &Search<'_>) -> Result<Found, QueryError> {
    let Search { text, is_regex, kinds, file, page } = *search;
    let matcher = match is_regex {
        true => Matcher::Regex(Regex::new(text).map_err(|error| QueryError::BadPattern {
            pattern: text.to_owned(),
            what: "regex",
            cause: error.to_string(),
        })?),
        false => Matcher::Words { text, words: words(text) },
    };
    let is_path = kinds.is_empty() && text.contains('/');
    let has_no_words = matches!(&matcher, Matcher::Words { words, .. } if words.is_empty());
    if has_no_words && kinds.is_empty() && file.is_none() && !is_path {
        return Err(QueryError::EmptySearch);
    }
    let globs = file.map(file_matchers).transpose()?;
    let covers = |path: &str| globs.as_ref().is_none_or(|all| all.iter().any(|g| g.is_match(path)));

    let rank = |(id, symbol): (SymbolId, &Symbol)| {
        let is_wanted = kinds.is_empty() && id.index != 0
            || kinds.contains(&SearchKind::Symbol(symbol.kind))
            || symbol.is_test && kinds.contains(&SearchKind::Test);
        is_wanted.then_some(())?;
        let fit = matcher.fit(&symbol.name, || graph.qualified_name(id), graph.path(id.file))?;
        let length = if has_no_words { 0 } else { symbol.name.len() };
        Some((fit, Standing::of(graph, id), length, Subject::Symbol(id)))
    };
    let wants_symbols = kinds != [SearchKind::Route] && !(is_path && has_no_words);
    let files: Vec<_> =
        graph.files().filter(|file| wants_symbols && covers(graph.path(*file))).collect();
    let mut ranked: Vec<_> = files
        .into_par_iter()
        .flat_map_iter(|file| graph.symbols_in(file).filter_map(rank))
        .collect();
    if is_path || kinds.contains(&SearchKind::Route) {
        let routes = graph.routes().iter().enumerate().filter(|(_, route)| covers(&route.file));
        ranked.extend(routes.filter_map(|(index, route)| {
            let fit = matcher.fit(&route.path, || title(route), "")?;
            Some((fit, Standing::Product, 0, Subject::Route(index)))
        }));
    }
    // Tests have long names that hold many words, and would crowd out what they test.
    let tier =
        |fit: Fit| if matches!(fit, Fit::Prefixes | Fit::InContext) { Fit::Words } else { fit };
    ranked.sort_unstable_by_key(|&(fit, standing, length, subject)| {
        (tier(fit), standing, fit, length, subject)
    });
    let is_partial = |fit: &Fit| matches!(fit, Fit::Partial(_));
    let partial = ranked.first().is_some_and(|best| is_partial(&best.0));
    ranked.retain(|hit| is_partial(&hit.0) == partial);
    let (ranked, extent) = page.cut(ranked);
    let results = ranked.into_iter().map(|(.., subject)| hit(graph, subject)).collect();
    Ok(Found { results, extent, partial })
}

fn title(route: &Route) -> String {
    format!("{} {}", route.method, route.path)
}

fn hit(graph: &Graph<'_>, subject: Subject) -> Hit {
    match subject {
        Subject::Symbol(id) => {
            let symbol = graph.symbol(id);
            Hit {
                name: if id.index == 0 { symbol.name.clone() } else { graph.qualified_name(id) },
                kind: if symbol.is_test { "test" } else { symbol.kind.name() },
                file: graph.path(id.file).to_owned(),
                line: symbol.line,
                handler: None,
            }
        }
        Subject::Route(index) => {
            let route = &graph.routes()[index];
            let handler = route.handler.filter(|link| super::is_fact(link.confidence));
            Hit {
                name: title(route),
                kind: "route",
                file: route.file.clone(),
                line: route.line,
                handler: handler.map(|link| graph.qualified_name(link.to)),
            }
        }
    }
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.extent.total == 0 {
            return writeln!(f, "no matches");
        }
        if self.partial {
            let matches = counted(self.extent.total, "partial match");
            writeln!(f, "nothing has every word; {matches}")?;
        }
        for Hit { name, kind, file, line, handler } in &self.results {
            let handler = handler.as_ref().map(|name| format!(" -> {name}")).unwrap_or_default();
            writeln!(f, "{file}:{line}  {kind} {name}{handler}")?;
        }
        write!(f, "{}", self.extent)
    }
}
