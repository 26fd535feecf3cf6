//! Picks from any linter's output what an edit brought.

use std::collections::BTreeSet;
use std::sync::LazyLock;
use std::time::Duration;

use baba_repo::git::Changed;
use baba_repo::path;
use regex::Regex;
use similar::TextDiff;

use super::session::Session;

/// The script finds the file's name here, so that no name is ever read as a command.
pub(super) const FILE_VARIABLE: &str = "BABA_FILE";

/// What follows a file's name (`:3:5`, `(3,5)`), or starts a line below it (ESLint's `3:5`).
static PLACE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"^[:(]?(\d+)(?:[:,]\d+)?\)?:?").ok());

struct Lint {
    line: usize,
    message: String,
}

pub(super) fn script(linter: &str) -> String {
    let file = if cfg!(windows) {
        format!("\"%{FILE_VARIABLE}%\"")
    } else {
        format!("\"${FILE_VARIABLE}\"")
    };
    let bare = linter.replace("\"{file}\"", "{file}").replace("'{file}'", "{file}");
    if bare.contains("{file}") { bare.replace("{file}", &file) } else { format!("{bare} {file}") }
}

fn parse(output: &str, file: &str) -> Vec<Lint> {
    let mut lints = Vec::new();
    let mut above = "";
    for line in output.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let after_name = line.match_indices(path::name(file)).find_map(|(at, name)| {
            Some(&line[at + name.len()..]).filter(|rest| rest.starts_with([':', '(']))
        });
        let is_place =
            |line: &&str| line.split_whitespace().next().is_some_and(|word| word.contains(':'));
        let rest = after_name.or(Some(line).filter(is_place));
        let found = rest.zip(PLACE.as_ref()).and_then(|(rest, place)| {
            let found = place.captures(rest)?;
            Some((found[1].parse().ok()?, rest[found[0].len()..].trim()))
        });
        if let Some((line, message)) = found {
            // rustc's layout, which ruff shares, has the message above the place.
            let words = if message.is_empty() { above } else { message }.split_whitespace();
            lints.push(Lint { line, message: words.collect::<Vec<_>>().join(" ") });
        }
        above = line;
    }
    lints
}

/// One line each. At a file's first edit in a turn, only those on changed lines count as new.
pub(super) fn new_in(
    output: &str,
    has_failed: bool,
    change: &Changed,
    session: &Session,
) -> Vec<String> {
    let text = |version: &baba_repo::git::Version| match version {
        Some(Ok(text)) => text.clone(),
        _ => String::new(),
    };
    let (before, after) = (text(&change.before), text(&change.after));
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(&before, &after);
    let added = diff.iter_all_changes().filter(|line| line.old_index().is_none());
    let added: BTreeSet<_> = added.filter_map(|line| Some(line.new_index()? + 1)).collect();

    let lints = parse(output, &change.path);
    let mut said: BTreeSet<_> = lints.iter().map(|lint| lint.message.as_str()).collect();
    let is_unplaced = lints.is_empty() && has_failed;
    said.extend(is_unplaced.then_some(output));
    let earlier = session.swap_lints(&change.path, &said);
    let is_unheard = |message: &str| earlier.as_ref().map(|earlier| !earlier.contains(message));
    if is_unplaced && is_unheard(output) != Some(false) {
        let lines = output.lines().filter(|line| !line.trim().is_empty()).take(3);
        return vec![format!(
            "{}: the linter failed: {}",
            change.path,
            lines.collect::<Vec<_>>().join(" ")
        )];
    }
    let new = lints
        .iter()
        .filter(|lint| added.contains(&lint.line) || is_unheard(&lint.message) == Some(true));
    new.map(|lint| format!("{}:{} {}", change.path, lint.line, lint.message)).collect()
}
