//! `token-budget` and `greedy-preload`: what every turn pays for.

use baba_guides::{HARD_LIMIT, Loaded, TARGET_TOKENS};
use baba_repo::path;

use super::{Found, Problem};
use crate::guide::Guide;
use crate::rule::{GREEDY_PRELOAD, TOKEN_BUDGET};

const MAX_BLOCK_LINES: usize = 25;
const REMEDY: &str = "Move detail to a skill (`baba agents migrate`), or raise `max_tokens` under [guides] in matryoshka.toml";

/// A raised limit is a team's decision, so it has no warning below it.
pub fn tokens(loaded: &Loaded, max_tokens: Option<usize>) -> Option<Problem> {
    let (tokens, limit) = (loaded.tokens, max_tokens.unwrap_or(HARD_LIMIT));
    let files = match &loaded.files[..] {
        [_] | [] => String::new(),
        [first, second] => format!(" ({first} + {second})"),
        [first, rest @ ..] => format!(" ({first} + {} files)", rest.len()),
    };
    let over = |what: &str, limit| {
        let message =
            format!("{tokens} tokens are loaded on every turn{files}, over the {what} of {limit}");
        Problem::new(&TOKEN_BUDGET, what, message, REMEDY)
    };
    if tokens > limit {
        return Some(over("budget", limit));
    }
    (limit <= HARD_LIMIT && tokens > TARGET_TOKENS).then(|| over("target", TARGET_TOKENS).warning())
}

/// A root guide that only some client loads, and that `agents check` does not count.
pub fn other_root(guide: &Guide, max_tokens: Option<usize>, found: &mut Found) {
    let (tokens, limit) = (baba_tokens::count(&guide.text), max_tokens.unwrap_or(HARD_LIMIT));
    if tokens > limit {
        let message = format!(
            "its client loads these {tokens} tokens on every turn, over the budget of {limit}"
        );
        found.add(0..0, Problem::new(&TOKEN_BUDGET, "other", message, REMEDY).warning());
    }
}

pub fn preload(guide: &Guide, found: &mut Found) {
    // Plain rule files are often indented throughout.
    let is_markdown = !path::extension(&guide.path).is_empty();
    let blocks =
        guide.document.blocks.iter().filter(|block| is_markdown || block.language.is_some());
    let blocks = blocks.map(|block| ("code block", block.start, block.body.clone()));
    let tables = guide.document.tables.iter().map(|table| ("table", table.start, table.clone()));
    for (what, start, body) in blocks.chain(tables) {
        let body = &guide.text[body];
        let lines = body.lines().count();
        if lines > MAX_BLOCK_LINES {
            let message = format!(
                "a {what} of {lines} lines is loaded on every turn; the limit is {MAX_BLOCK_LINES}"
            );
            let remedy = "Move it to a skill, or name the file that holds it";
            let end = start + guide.text[start..].find('\n').unwrap_or(0);
            // By kind alone, so that editing an old block does not make it a new finding.
            found.add(start..end, Problem::new(&GREEDY_PRELOAD, what, message, remedy));
        }
    }
}
