//! `negative-phrasing-trap`: prohibitions that leave the right way to a guess.

use baba_repo::text::line_at;

use super::{Found, Problem};
use crate::document::{CODE, Place, Sentence, has, starts};
use crate::guide::Guide;
use crate::rule::NEGATIVE_PHRASING;

const LEAST: usize = 3;
const MAX_LINES_LISTED: usize = 8;

/// These forbid at the start of a clause, and describe elsewhere: "carts do not expire".
const COMMANDS: &str =
    "never ever|never|do not|don't|dont|under no circumstances|nunca|jamais|nao|em hipotese alguma";
/// These forbid anywhere.
const BANS: &str = "must not|mustn't|must never|should not|shouldn't|should never|shall not|you may not|\
    is forbidden|are forbidden|is prohibited|are prohibited|is not allowed|are not allowed|\
    nao deve|nao devem|nunca deve|nunca devem|proibido|proibida|proibidos|proibidas";
/// After a negative command, these show that it forbids nothing.
const HARMLESS: &str = "forget|worry|hesitate|mind|be afraid|esqueca|se esqueca|se preocupe|hesite|ha|e|sao|existe|\
    existem|tem|esta|estao|foi|houve|precisa|so|apenas";
const BREAKS: &str = ";|:|-";
/// A sentence that starts so may have its command after a comma.
const CONDITIONS: &str =
    "if|when|while|before|after|in|for|on|during|se|quando|ao|antes|depois|em|para|no|na|nos|nas";

const ALTERNATIVES: &str =
    "instead|rather|prefer|in favor of|in favour of|em vez|ao inves|no lugar|em seu lugar|prefira";
/// A clause that starts so gives a reason or a detail, and no other way.
const EXPLANATIONS: &str = "it|it's|its|they|they're|this|that|that's|these|those|the|a|an|there|because|since|we|\
    otherwise|doing|ever|even|not|no|e.g|including|isso|isto|ele|ela|eles|elas|o|os|as|porque|pois|senao|nem|e|sao";
const VERBS: &str = "use|call|write|add|create|run|keep|ask|open|put|return|raise|throw|pass|import|edit|change|\
    fix|store|read|let|make|send|log|always|only|go|update|extend|wrap|regenerate|utilize|chame|escreva|adicione|\
    crie|rode|execute|mantenha|peca|pergunte|abra|retorne|lance|guarde|leia|edite|corrija|sempre|faca";

/// The index of the word at which a sentence forbids something.
fn prohibition(sentence: &Sentence) -> Option<usize> {
    let is_conditional = starts(sentence.from(0), CONDITIONS).is_some();
    let has_ban = has(sentence.from(0), BANS);
    let forbids = |index: &usize| {
        let (words, previous) = (sentence.words(*index..index + 6), index.checked_sub(1));
        let opens = || {
            previous
                .map(|at| sentence.word(at))
                .is_none_or(|word| has(word, ";|:|-|please|favor") || is_conditional && word == ",")
        };
        has_ban && starts(words, BANS).is_some()
            || words.starts_with(['n', 'd', 'u', 'j', 'e'])
                && starts(words, COMMANDS).is_some_and(|rest| is_imperative(rest) && opens())
    };
    (0..sentence.len()).find(forbids)
}

/// Not "never returns null", "never cached" or "não usamos".
fn is_imperative(rest: &str) -> bool {
    let rest = starts(rest, ", ever|, ever ,").unwrap_or(rest);
    let verb = rest.split(' ').next().unwrap_or_default();
    let ends = |endings: &[&str]| endings.iter().any(|ending| verb.ends_with(ending));
    let is_inflected = ends(&["s", "ed"]) && !ends(&["ss", "eed", "embed", "focus", "alias"]);
    (verb == CODE || verb.starts_with(char::is_alphabetic))
        && !is_inflected
        && starts(rest, HARMLESS).is_none()
}

/// Whether a clause tells the reader to do something.
fn instructs(clause: &str) -> bool {
    clause.starts_with(char::is_alphabetic)
        && [EXPLANATIONS, COMMANDS].iter().all(|table| starts(clause, table).is_none())
}

/// Whether the sentence that forbids something `at` a word also says what to do.
fn offers_alternative(sentence: &Sentence, at: usize) -> bool {
    let follows = |word: usize| {
        let (mark, clause) = (sentence.word(word), sentence.words(word + 1..word + 5));
        // After a comma, a verb may be one more of the things that are forbidden.
        let is_listed = || has(sentence.words(word..word + 12), "or|ou|nor|nem");
        has(mark, BREAKS) && instructs(clause)
            || has(mark, ",|(|but|mas|so") && starts(clause, VERBS).is_some() && !is_listed()
    };
    let leads = at > 2 && has(sentence.word(at - 1), ";|-")
        || at > 1 && starts(sentence.from(0), VERBS).is_some();
    leads || has(sentence.from(0), ALTERNATIVES) || (at..sentence.len()).any(follows)
}

/// Whether `other`, just before or after a prohibition, says what to do in its place.
fn answers(text: &str, prohibition: &Sentence, other: &Sentence) -> bool {
    let (own, its, words) = (prohibition.range(), other.range(), other.from(0));
    let is_after = its.start >= own.end;
    let between = if is_after { own.end..its.start } else { its.end..own.start };
    let shares_passage = other.passage == prohibition.passage;
    // Plain rule files put one rule on each line, with no bullets.
    let is_attached = shares_passage && !text[between].contains('\n')
        || is_after && other.depth > prohibition.depth;
    is_attached && instructs(words)
        || is_after
            && other.place != Place::Heading
            && has(words, "instead|em vez disso|ao inves disso")
        || is_after && shares_passage && starts(words, "use|utilize|prefer|prefira").is_some()
}

pub fn check(guide: &Guide, found: &mut Found) {
    let sentences = &guide.document.sentences;
    let is_rule = |it: &Sentence| it.place == Place::Text && !it.from(0).ends_with(['?', ':']);
    // Each item below "Never:" is one.
    let is_listed = |it: &Sentence| {
        let lead_in = guide.document.around(it.range().start).lead_in;
        [COMMANDS, "you must not|you must never|e proibido"]
            .iter()
            .any(|table| starts(lead_in, table) == Some(":"))
    };
    let forbids = |it: &Sentence| {
        is_rule(it).then(|| prohibition(it).or(is_listed(it).then_some(0))).flatten()
    };
    let forbidding: Vec<_> = sentences.iter().map(forbids).collect();
    let bare = forbidding.iter().enumerate().filter_map(|(index, at)| {
        let at = at.filter(|at| !offers_alternative(&sentences[index], *at))?;
        let neighbours = index.checked_sub(1).into_iter().chain([index + 1]);
        let mut positive = neighbours.filter(|other| forbidding.get(*other) == Some(&None));
        if positive.any(|other| answers(&guide.text, &sentences[index], &sentences[other])) {
            return None;
        }
        Some(sentences[index].span(at..sentences[index].len()))
    });
    let bare: Vec<_> = bare.collect();
    if bare.len() >= LEAST {
        let mut lines: Vec<_> = bare
            .iter()
            .take(MAX_LINES_LISTED)
            .map(|it| line_at(&guide.text, it.start).to_string())
            .collect();
        lines.dedup();
        let more = if bare.len() > MAX_LINES_LISTED { ", …" } else { "" };
        let label = if lines.len() == 1 { "line" } else { "lines" };
        let message = format!(
            "{} prohibitions offer no alternative ({label} {}{more})",
            bare.len(),
            lines.join(", ")
        );
        let remedy = "After each, say what to do in its place";
        found.add(bare[0].clone(), Problem::new(&NEGATIVE_PHRASING, "", message, remedy));
    }
}
