//! `permissive-leak`: a rule that says it may be skipped.

use std::collections::HashSet;

use super::{Found, Problem};
use crate::document::{Place, Sentence, has, starts};
use crate::guide::Guide;
use crate::rule::PERMISSIVE_LEAK;

/// Where a phrase is a hedge.
#[derive(Clone, Copy)]
enum When {
    Always,
    /// It opens or closes its clause: not "when possible duplicates appear".
    Aside,
    /// It opens a clause: not "clients try to reconnect", or "never try to".
    Command,
    /// The same, before a verb with one of these endings: not "consider a warning a failure".
    CommandWithVerb(&'static [&'static str]),
}

const HEDGES: &[(When, &str)] = &[
    (
        When::Always,
        "if possible|if at all possible|if feasible|if practical|if convenient|if time permits|ideally|preferably",
    ),
    (
        When::Always,
        "whenever possible|wherever possible|you might want to|you may want to|usually prefer|it would be nice|if you have time",
    ),
    (
        When::Always,
        "se possivel|se for possivel|sempre que possivel|na medida do possivel|caso seja possivel|se der tempo",
    ),
    (When::Always, "idealmente|preferencialmente|seria bom|se viavel"),
    (
        When::Aside,
        "when possible|where possible|where feasible|when feasible|where practical|when practical",
    ),
    (When::Aside, "quando possivel|onde possivel|quando for possivel|de preferencia"),
    (When::Command, "try to|try not to|try and|try your best|do your best|maybe|perhaps|talvez"),
    (When::CommandWithVerb(&["ing"]), "consider"),
    (When::CommandWithVerb(&["ar", "er", "ir", "por"]), "tente|tentar|considere|procure"),
];
/// These hedge only if nothing follows: not "if you can reproduce it".
const ABILITIES: &str =
    "if you can|when you can|where you can|se puder|se voce puder|quando puder|se der";
/// What may stand before a command.
const OPENERS: &str = ",|;|:|-|(|and|but|then|also|please|always|should|could|might|may|e|mas|tambem|sempre|favor|deve";
const NOT_VERBS: &str = "anything|everything|nothing|something|string|warning|missing|existing|failing|pending|following|qualquer|por";

fn is_verb(words: &str, endings: &[&str]) -> bool {
    let words = starts(words, "not|also|always|nao|tambem|sempre").unwrap_or(words);
    let word = words.split([' ', '-']).next().unwrap_or_default();
    endings.iter().any(|ending| word.ends_with(ending)) && !has(word, NOT_VERBS)
        || starts(words, "o uso|a possibilidade|the use").is_some()
}

/// How many words the hedge at `index` has.
fn hedge_at(sentence: &Sentence, index: usize) -> Option<usize> {
    let words = sentence.words(index..index + 8);
    let opens = || index == 0 || has(sentence.word(index - 1), OPENERS);
    let closes = |rest: &str| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '`');
    let hedge = HEDGES.iter().find_map(|(when, phrases)| {
        starts(words, phrases).filter(|rest| match when {
            When::Always => true,
            When::Aside => {
                index == 0 || closes(rest) || starts(rest, "and|to|for|e|para").is_some()
            }
            When::Command => opens(),
            When::CommandWithVerb(endings) => opens() && is_verb(rest, endings),
        })
    });
    let rest = hedge.or_else(|| starts(words, ABILITIES).filter(|rest| closes(rest)))?;
    Some(words[..words.len() - rest.len()].split_whitespace().count())
}

pub fn check(guide: &Guide, found: &mut Found) {
    let first_words = HEDGES.iter().map(|(_, phrases)| *phrases).chain([ABILITIES]);
    let first_words = first_words.flat_map(|phrases| phrases.split('|'));
    let first_words: HashSet<_> = first_words.filter_map(|it| it.split(' ').next()).collect();
    for sentence in &guide.document.sentences {
        if !matches!(sentence.place, Place::Text | Place::Row) || sentence.from(0).ends_with('?') {
            continue;
        }
        let mut candidates =
            (0..sentence.len()).filter(|at| first_words.contains(sentence.word(*at)));
        if let Some(words) = candidates.find_map(|at| Some(at..at + hedge_at(sentence, at)?)) {
            let message = format!(
                "\"{}\" makes the rule optional",
                guide.text[sentence.span(words.clone())].replace('\n', " ")
            );
            let remedy = "State the rule outright, and name its exceptions";
            found.add(
                sentence.span(words),
                Problem::new(&PERMISSIVE_LEAK, sentence.from(0), message, remedy),
            );
        }
    }
}
