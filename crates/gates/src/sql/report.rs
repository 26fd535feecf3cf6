//! Collects what the evaluator meets, and words it.

use std::collections::{BTreeMap, BTreeSet};

use baba_repo::Severity;
use baba_syntax::{Source, is_word_byte};

use super::code::{Decoded, Site};
use super::embedded::HOST_VALUE;
use super::text::{FIXED, Text, UNKNOWN};
use super::value::Value;
use super::{remedy, shape};
use crate::Violation;
use crate::rule::SQL;

const MAX_NAME: usize = 40;
/// How much of a statement tells it from the others.
const MAX_IDENTITY: usize = 1000;

#[derive(Default)]
pub struct Findings {
    /// By call, with the name of the function.
    queries: BTreeMap<Site, (String, Text)>,
    /// By the place where they are built.
    escaped: BTreeMap<Site, Text>,
    /// Strings that may hold source.
    pub embedded: BTreeMap<Site, Decoded>,
}

impl Findings {
    /// Notes that a query call receives `text`, and says whether that is a finding.
    pub fn query(&mut self, text: &Text, call: Site, function: &str) -> bool {
        let is_finding = text.built.is_some() && shape::is_statement(&text.characters, text.is_cut);
        if is_finding {
            self.queries.insert(call, (function.to_owned(), text.clone()));
        }
        is_finding
    }

    pub fn fragment(&mut self, text: &Text, call: Site, function: &str) {
        if text.unknown.is_some() && !text.is_bare_unknown() {
            self.queries.insert(call, (function.to_owned(), text.clone()));
        }
    }

    /// Notes that `value` goes where it cannot be followed.
    pub fn escape(&mut self, value: &Value) {
        let text = match value {
            Value::Text(text) => text,
            Value::Group(group) => &group.element,
            _ => return,
        };
        // Of the texts that grow from one place the shortest is kept, in whatever order they come.
        let rank =
            |text: &Text| (text.characters.len(), text.characters.clone(), text.unknown, text.cue);
        if let Some(built) = text.built
            && self.escaped.get(&built).is_none_or(|kept| rank(text) < rank(kept))
            && shape::is_surely_statement(&text.characters, text.is_cut)
        {
            self.escaped.insert(built, text.clone());
        }
    }

    pub fn embed(&mut self, literal: Site, source: Decoded) {
        self.embedded.insert(literal, source);
    }

    pub fn violations(&self, source: &Source<'_>) -> Vec<Violation> {
        if self.queries.is_empty() && self.escaped.is_empty() {
            return Vec::new();
        }
        let advice = remedy::Advice::of(source.language, source.text);
        let run: BTreeSet<_> = self.queries.values().filter_map(|(_, text)| text.built).collect();
        let queries = self.queries.iter().map(|(call, (name, text))| (*call, Some(&**name), text));
        let escaped = self.escaped.iter().filter(|(built, _)| !run.contains(built));
        let violation = |(site, function, text): (Site, Option<&str>, &Text)| {
            let name = text.unknown.and_then(|site| plain_name(source.text.get(site.range())?));
            let value =
                name.map_or("a value that is not constant".to_owned(), |name| format!("`{name}`"));
            let (severity, message) = match function {
                Some(function) => (
                    Severity::Critical,
                    format!("{value} is interpolated into SQL that reaches `{function}`"),
                ),
                None => (
                    Severity::Medium,
                    format!("{value} is interpolated into SQL whose use cannot be followed"),
                ),
            };
            let mut related: Vec<_> = [text.built, text.cue, text.unknown]
                .into_iter()
                .flatten()
                .filter(|place| *place != site)
                .map(Site::range)
                .collect();
            related.dedup_by(|next, kept| kept.start <= next.start && next.end <= kept.end);
            let head = &text.characters[..text.characters.floor_char_boundary(MAX_IDENTITY)];
            let words = head.replace([UNKNOWN, FIXED], "{}");
            let words = [function, name].into_iter().flatten().chain(words.split_whitespace());
            Violation {
                rule: &SQL,
                severity,
                range: site.range(),
                node_type: site.node_type,
                message,
                remedy: advice.for_text(&text.characters),
                related,
                identity: words.collect::<Vec<_>>().join(" "),
            }
        };
        queries.chain(escaped.map(|(built, text)| (*built, None, text))).map(violation).collect()
    }
}

fn plain_name(written: &str) -> Option<&str> {
    let is_plain =
        written.len() <= MAX_NAME && written.bytes().all(|byte| is_word_byte(byte) || byte == b'.');
    (is_plain && !written.is_empty() && !written.contains(HOST_VALUE)).then_some(written)
}
