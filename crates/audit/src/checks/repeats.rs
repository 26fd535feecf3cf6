//! `repeated-rule`: a sentence that is always loaded, and is written again in another file.

use std::collections::{BTreeMap, HashMap};

use baba_repo::text::line_at;

use super::{Found, Problem};
use crate::document::{CODE, Place, Sentence};
use crate::guide::{Guide, Kind};
use crate::rule::REPEATED_RULE;

/// Shorter sentences recur by chance.
const MIN_WORDS: usize = 6;

/// The always-loaded sentences seen so far, and where each is.
#[derive(Default)]
pub struct Repeats<'g>(HashMap<String, (&'g Guide, usize)>);

/// What a sentence says, whatever its markup. `None` if it is no rule.
fn wording(guide: &Guide, sentence: &Sentence) -> Option<String> {
    let is_word = |at: &usize| sentence.word(*at).starts_with(char::is_alphanumeric);
    let is_rule = sentence.place == Place::Text
        && !sentence.from(0).ends_with(':')
        && (0..sentence.len()).filter(is_word).count() >= MIN_WORDS
        && !sentence.from(0).starts_with("this file");
    let words = (0..sentence.len()).filter_map(|at| match sentence.word(at) {
        CODE | "\"" => Some(&guide.text[sentence.span(at..at + 1)]),
        word => is_word(&at).then_some(word),
    });
    is_rule.then(|| words.collect::<Vec<_>>().join(" "))
}

impl<'g> Repeats<'g> {
    /// Give it the always-loaded guides first. Each pair of files is one finding.
    pub fn check(&mut self, guide: &'g Guide, found: &mut Found) {
        let mut repeated = BTreeMap::new();
        for sentence in &guide.document.sentences {
            let Some(wording) = wording(guide, sentence) else { continue };
            match self.0.get(&wording) {
                Some((first, at)) if first.path != guide.path => {
                    repeated.entry(&first.path).or_insert((*first, *at, sentence.range(), 0)).3 +=
                        1;
                }
                None if guide.is_always_loaded && guide.kind != Kind::Skill => {
                    self.0.insert(wording, (guide, sentence.range().start));
                }
                _ => {}
            }
        }
        for (path, (first, at, range, count)) in repeated {
            let place = format!("{path}:{}", line_at(&first.text, at));
            let message = match count {
                1 => format!("this rule is also at {place}"),
                _ => format!(
                    "this rule is also at {place}, and {} more of that file's are here",
                    count - 1
                ),
            };
            let remedy = format!(
                "Keep it in {path} alone; if a client does not read that file, import or link it"
            );
            found.add(range, Problem::new(&REPEATED_RULE, path, message, remedy));
        }
    }
}
