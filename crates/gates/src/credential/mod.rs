//! Secrets in source and configuration: a provider's format, or a secret's name with a random value.

mod config;
mod literals;
mod names;
mod providers;
mod random;

use std::ops::Range;

use baba_repo::{path, secret};
use baba_syntax::{Language, SpanKind};

pub use self::config::is_config;
use crate::rule::CREDENTIAL;
use crate::{Subject, Violation};

const MASK: &str = "****";

/// A random value under a secret's name.
struct Named {
    name: String,
    value: Range<usize>,
    node_type: &'static str,
}

pub(crate) fn check(subject: &Subject<'_>, violations: &mut Vec<Violation>) {
    let source = &subject.source;
    let lexed = std::cell::LazyCell::new(|| baba_syntax::lex(source.language, source.text));
    let node_type = |offset| match lexed.as_ref().and_then(|lexed| lexed.span_at(offset)) {
        Some(span) if span.kind == SpanKind::Comment => "comment",
        _ => "string",
    };
    let read = |variable: &str| match source.language {
        Language::Python => format!("read `os.environ[\"{variable}\"]`"),
        Language::Go => format!("read `os.Getenv(\"{variable}\")`"),
        Language::Rust => format!("read `std::env::var(\"{variable}\")`"),
        _ => format!("read `process.env.{variable}`"),
    };
    report(source.text, literals::named(source), node_type, read, violations);
}

pub(crate) fn check_config(file: &str, text: &str, violations: &mut Vec<Violation>) {
    let read = |variable: &str| match config::is_dotenv(path::name(file)) {
        true => "keep this file out of git".to_owned(),
        false => format!("supply `{variable}` from the environment"),
    };
    report(text, config::named(text), |_| "value", read, violations);
}

/// The secrets in a text that is neither code nor configuration.
pub fn secrets_in_prose(text: &str) -> Vec<Violation> {
    // A code span closes a value as a blank does.
    let (text, mut violations) = (text.replace('`', " "), Vec::new());
    let read = |variable: &str| format!("name the variable `{variable}` in its place");
    report(&text, config::named(&text), |_| "text", read, &mut violations);
    violations
}

fn report(
    text: &str,
    named: Vec<Named>,
    node_type: impl Fn(usize) -> &'static str,
    read: impl Fn(&str) -> String,
    violations: &mut Vec<Violation>,
) {
    let mut add = |range: Range<usize>, node_type, message, variable: &str| {
        violations.push(Violation {
            rule: &CREDENTIAL,
            severity: CREDENTIAL.severity,
            identity: text[range.clone()].to_owned(),
            range,
            node_type,
            message,
            remedy: format!("Revoke it, and {}.", read(variable)),
            related: Vec::new(),
        });
    };
    let tokens = providers::find(text);
    for token in &tokens {
        let message = format!("{} is written in the file", token.format.title);
        add(token.range.clone(), node_type(token.range.start), message, token.format.variable);
    }
    for Named { name, value, node_type } in named {
        let next_token = tokens.get(tokens.partition_point(|token| token.range.end <= value.start));
        if next_token.is_none_or(|token| token.range.start >= value.end) {
            let message = format!("`{name}` holds a random-looking literal");
            add(value, node_type, message, &names::words(&name).join("_").to_uppercase());
        }
    }
}

/// `text` without anything that is or could be a secret, whatever it is called.
pub fn mask(text: &str) -> String {
    let mut hidden: Vec<_> = providers::find(text).into_iter().map(|token| token.range).collect();
    let mut start = 0;
    for word in text.split(|c: char| c.is_ascii_whitespace() || matches!(c, '"' | '\'' | '`')) {
        // Of `NAME=value`, the name may stay.
        let value = word
            .split_once('=')
            .filter(|(name, _)| names::is_secret(name))
            .map_or(word, |(_, value)| value);
        let is_code = value.contains(['(', '['])
            && value == word
            && !text[..start].ends_with(['"', '\'', '`']);
        if !is_code && random::could_be_secret(value) {
            hidden.push(start + word.len() - value.len()..start + word.len());
        }
        start += word.len() + 1;
    }
    hidden.extend(named_literals(text));
    without(text, hidden)
}

/// `text` without what is known to be a secret. Unlike [`mask`], it keeps paths, ids, hashes and times.
pub fn mask_prose(text: &str) -> String {
    let hidden = secrets_in_prose(text).into_iter().map(|violation| violation.range).collect();
    baba_repo::secret::mask(&without(text, hidden)).into_owned()
}

/// `text` without the tokens whose format gives them away. Code around them stays as it is.
pub fn mask_tokens(text: &str) -> String {
    without(
        text,
        providers::find(text).into_iter().map(|token| key_end_of(text, token.range)).collect(),
    )
}

fn key_end_of(text: &str, range: Range<usize>) -> Range<usize> {
    range.start..key_end(text, range)
}

fn without(text: &str, mut hidden: Vec<Range<usize>>) -> String {
    hidden.sort_by_key(|range| range.start);
    let (mut masked, mut copied) = (String::new(), 0);
    for range in hidden {
        if range.start >= copied {
            masked.extend([&text[copied..range.start], MASK]);
        }
        copied = copied.max(range.end);
    }
    masked + &text[copied..]
}

/// Code without what the credential gate would report in it, or a password in a URL. Unlike
/// [`mask`] it leaves alone what only looks odd, and every line stays where it was.
pub fn mask_source(file: &str, text: &str) -> String {
    let options = crate::Options::default();
    let parsed = Subject::of(file, text, &options).map(|subject| literals::named(&subject.source));
    let is_quoted = |named: &Named| text[named.value.end..].starts_with(['"', '\'']);
    let is_shell = matches!(path::extension(file), "sh" | "bash");
    let scanned = config::named(text).into_iter().filter(|named| is_shell || is_quoted(named));
    let named = parsed.into_iter().flatten().chain(scanned).map(|named| named.value);
    let tokens = providers::find(text).into_iter().map(|token| token.range);
    let mut hidden: Vec<_> = tokens.chain(named).collect();
    hidden.sort_by_key(|range| range.start);
    let (mut masked, mut copied) = (String::new(), 0);
    for range in hidden.into_iter().map(|range| key_end_of(text, range)) {
        if range.start >= copied {
            masked.extend([&text[copied..range.start], MASK]);
        }
        masked.extend(text[range.start.max(copied)..range.end.max(copied)].matches('\n'));
        copied = copied.max(range.end);
    }
    masked += &text[copied..];
    let words = masked.split_inclusive([' ', '\n', '"', '\'', '`']);
    words.map(|word| if word.contains("://") { secret::mask(word) } else { word.into() }).collect()
}

/// A private key is found by its header, and runs to its footer.
fn key_end(text: &str, found: Range<usize>) -> usize {
    let rest = &text[found.start..];
    let footer = rest.starts_with("-----BEGIN").then(|| rest.find("-----END")).flatten();
    footer.map_or(found.end, |length| found.end.max(found.start + length))
}

/// What is between the quotes after a secret's name, however weak a secret it would be.
fn named_literals(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices(['=', ':']).filter_map(|(separator, _)| {
        config::name_before(text, separator).filter(|name| names::is_secret(name))?;
        let value = text[separator + 1..].trim_start_matches([' ', '=']);
        let quote = value.chars().next().filter(|c| matches!(c, '"' | '\'' | '`'))?;
        let start = text.len() - value.len() + 1;
        Some(start..text[start..].find(quote).map_or(text.len(), |length| start + length))
    })
}
