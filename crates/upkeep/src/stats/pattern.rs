//! Text from a run, made fit to show, and to compare with its like.

use std::sync::LazyLock;

use baba_tools::agent::Intent;
use regex::{Captures, Regex};
use serde_json::Value;

use crate::records::Call;

const MAX_CHARS: usize = 120;
const PATH: &str = "<path>";

/// On one line of bounded length, without secrets or control characters.
pub(super) fn shown(text: &str) -> String {
    cut(&unsecret(text))
}

fn unsecret(text: &str) -> String {
    let text = baba_gates::mask_prose(&baba_gates::mask_tokens(text));
    let text = baba_repo::secret::mask_command(&text);
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace(char::is_control, "\u{fffd}")
}

fn cut(text: &str) -> String {
    baba_repo::text::shorten(text, MAX_CHARS)
}

pub(super) fn first_line(text: &str) -> &str {
    let mut lines = text.lines().map(|line| line.trim_start_matches('#').trim());
    lines.find(|line| !line.is_empty()).unwrap_or_default()
}

/// A command, or the values of another tool's arguments.
pub(super) fn subject(call: &Call) -> String {
    match Intent::of(&call.name, &call.arguments) {
        Intent::Plan(_) => String::new(),
        Intent::Shell { command } => command,
        Intent::Read { path } | Intent::Edit { path, .. } => path,
        Intent::Search { .. } | Intent::Git(_) | Intent::Other => {
            let mut arguments: Vec<_> = call.arguments.iter().collect();
            arguments.sort_by_key(|(name, _)| *name);
            let plain = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
            arguments.into_iter().map(|(_, value)| plain(value)).collect::<Vec<_>>().join(" ")
        }
    }
}

/// Without paths and numbers. A path that is run as a program stays, since it names the work.
pub(super) fn of_command(command: &str) -> String {
    general(&unsecret(command), |before| {
        before.is_empty() || before.ends_with(['&', '|', ';', '('])
    })
}

/// Without paths and numbers.
pub(super) fn of_text(text: &str) -> String {
    general(&unsecret(text), |_| false)
}

/// The first line in lower case, without code, paths and numbers.
pub(super) fn of_request(text: &str) -> String {
    let line = unsecret(first_line(text)).to_lowercase();
    let parts = line.split('`').enumerate();
    let line: String = parts.map(|(at, part)| if at % 2 == 0 { part } else { "<code>" }).collect();
    general(line.trim_end_matches(['.', '!', '?']), |_| false)
}

fn general(text: &str, keeps_path_after: impl Fn(&str) -> bool) -> String {
    static VARYING: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(concat!(
            r"(?<redirection>\d?>&\d|\b[12]>|/dev/null)",
            r"|(?<path>(?:[\w.~@+*-]*(?:/[\w.~@+*-]*)+|[\w*-]+(?:\.[\w-]+)*\.[a-z][a-z0-9]{0,4}\b)(?:::[\w\[\]-]+)*)",
            r"|\b[0-9a-f]{7,}\b|\b\d+(?:\.\d+)*",
        ))
        .ok()
    });
    let Some(varying) = &*VARYING else { return cut(text) };
    let masked = varying.replace_all(text, |found: &Captures<'_>| {
        let before = text[..found.get_match().start()].trim_end();
        match (found.name("redirection"), found.name("path")) {
            (_, Some(_)) if !keeps_path_after(before) => PATH.to_owned(),
            (None, None) if found[0].contains(|c: char| c.is_ascii_digit()) => "<n>".to_owned(),
            _ => found[0].to_owned(),
        }
    });
    let mut words: Vec<_> = masked.split(' ').collect();
    words.dedup_by(|a, b| *a == PATH && *b == PATH);
    cut(&words.join(" "))
}
