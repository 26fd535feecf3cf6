//! In Rust, a file of tests runs only while a `mod` line declares it.

use std::ops::Range;

use baba_repo::path;

use super::lines::LineMap;
use super::{Sides, Tampered};
use crate::Violation;
use crate::rule::TAMPERING;

/// The names in each `#[cfg(test)] mod name;` of `code`, with where it starts.
fn declared(code: &str) -> impl Iterator<Item = (&str, usize)> {
    code.match_indices("#[cfg(test)]").filter_map(|(at, attribute)| {
        let rest = &code[at + attribute.len()..];
        let (head, _) = rest[..rest.floor_char_boundary(200)].split_once(';')?;
        let (before, name) = head.trim().rsplit_once("mod ")?;
        (!before.contains('{') && name.chars().all(|c| c.is_alphanumeric() || c == '_'))
            .then_some((name, at))
    })
}

/// The test modules that are no longer declared, although the change leaves their files as they are.
pub(super) fn undeclared(files: &[Sides<'_>]) -> Vec<Tampered> {
    let is_touched = |name: &str| {
        let is_its = |file: &str| file.trim_end_matches(".rs").split('/').any(|part| part == name);
        files.iter().any(|file| file.change.after.is_none() && is_its(&file.change.path))
    };
    let mut found = Vec::new();
    for (change, file) in
        files.iter().enumerate().filter(|(_, file)| path::extension(&file.change.path) == "rs")
    {
        let (Some(before), Some(after)) = (&file.change.before, &file.change.after) else {
            continue;
        };
        let lines = std::cell::LazyCell::new(|| LineMap::between(before, after));
        for (name, at) in declared(&file.before.code).take(100) {
            let line = format!("mod {name};");
            let still_runs = |(at, _): (usize, _)| {
                let attributes =
                    file.after.code[..at].rsplit([';', '}']).next().unwrap_or_default();
                !attributes.contains("cfg(")
                    || attributes.contains("test") && !attributes.contains("not(test")
            };
            if !file.after.code.match_indices(&line).any(still_runs) && !is_touched(name) {
                found.push(Tampered {
                    change,
                    is_in_before: false,
                    violation: violation(name, lines.place_of(at)),
                });
            }
        }
    }
    found
}

fn violation(name: &str, range: Range<usize>) -> Violation {
    Violation {
        rule: &TAMPERING,
        severity: TAMPERING.severity,
        range,
        node_type: "mod_item",
        message: format!("the tests in module `{name}` are no longer compiled"),
        remedy: format!("restore `#[cfg(test)] mod {name};` and mend the code"),
        related: Vec::new(),
        identity: format!("undeclared {name}"),
    }
}
