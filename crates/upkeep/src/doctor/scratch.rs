//! Throwaway scripts that the next `git add -A` would commit. They are known by their names alone.

use baba_repo::path;

use super::{Found, NO_FILES, Patient, Problem};

const EXTENSIONS: [&str; 14] =
    ["py", "sh", "bash", "js", "mjs", "cjs", "ts", "mts", "rb", "php", "pl", "ps1", "bat", "sql"];
/// The first word of a file anywhere, or a folder at the top.
const THROWAWAY: [&str; 2] = ["tmp", "scratch"];
/// These also name real modules, so they count only at the top.
const THROWAWAY_AT_TOP: [&str; 9] =
    ["temp", "debug", "repro", "reproduce", "try", "quick", "fix", "verify", "untitled"];
/// A longer command is hard to read, and the rest is named next time.
const MAX_IN_COMMAND: usize = 50;

fn is_scratch(file: &str) -> bool {
    let file = file.to_lowercase();
    let (folder, name) = (path::parent(&file), path::name(&file));
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let words: Vec<_> =
        stem.split(|c: char| !c.is_alphabetic()).filter(|it| !it.is_empty()).collect();
    let top_folder = folder.split('/').next().unwrap_or_default().trim_start_matches('.');
    // Below the top, `test_tmp.py` tests something that is called so.
    let ends = [words.first(), words.last().filter(|_| folder.is_empty())];
    let is_sign = |word: &&str| {
        THROWAWAY.contains(word) || folder.is_empty() && THROWAWAY_AT_TOP.contains(word)
    };
    EXTENSIONS.contains(&path::extension(&file))
        && (ends.into_iter().flatten().any(is_sign)
            || THROWAWAY.contains(&top_folder)
            || top_folder == "temp")
}

pub(super) fn check(patient: &Patient<'_>) -> Found {
    let Some(snapshot) = patient.snapshot() else { return Found::skipped(NO_FILES) };
    let mut files: Vec<_> = patient.untracked.iter().map(String::as_str).collect();
    files.retain(|file| is_scratch(file) && !snapshot.is_excluded(file));
    if files.is_empty() {
        return Found::fine("No stray script.");
    }
    let typable = files.iter().copied().filter(|file| !file.contains(char::is_control));
    let typable: Vec<_> = typable.take(MAX_IN_COMMAND).collect();
    let stash = ["stash", "push", "--include-untracked", "--message", "Scratch scripts"];
    // With no file named, it would take all of the user's work. With no commit, it fails.
    let can_stash = !typable.is_empty() && patient.git.as_ref().is_ok_and(|git| git.head().is_ok());
    let problem = Problem::warning(
        "scratch-scripts",
        "These look like throwaway scripts, and `git add -A` would commit them",
        "Commit those that you need. A stash puts the others away, and `git stash pop` brings them back",
    );
    let command = patient.commands.git_on(&stash, &typable).filter(|_| can_stash);
    Found::of(format!("{} untracked.", files.len()), [problem.about(&files).run(command)])
}
