//! What git tracks and should not, such as agents' transcripts, and a board that it should and cannot.

use std::collections::BTreeMap;

use baba_repo::{Role, path};
use globset::{GlobBuilder, GlobSet};

use super::{Found, Health, NO_FILES, Patient, Problem};

const OURS: &str = "baba";
const BOARD: &str = ".project/tasks.json";

/// By the program that writes them. Each is a file or a whole folder, at any depth, and has a dot.
const RUNTIME: &[(&str, &[&str])] = &[
    (OURS, &[".matryoshka", ".agent/runs", ".agent/loop", ".agent/state.json"]),
    ("Claude Code", &[".claude/settings.local.json", ".claude/worktrees", "CLAUDE.local.md"]),
    ("Codex", &[".codex/{auth.json,history.jsonl,sessions,log}"]),
    ("Gemini CLI", &[".gemini/{tmp,oauth_creds.json}"]),
    ("Aider", &[".aider.{chat.history.md,input.history,llm.history}", ".aider.tags.cache.v*"]),
    ("pi", &[".sandbox", ".pi-lens", ".pi/*"]),
];
/// What people write among those, to share it.
const AUTHORED: &[&str] = &[".pi/{settings.json,agents,extensions,skills,prompts,themes,*.md}"];

fn globs(patterns: &[&str]) -> GlobSet {
    let glob = |it| GlobBuilder::new(&format!("**/{it}")).literal_separator(true).build().ok();
    GlobSet::new(patterns.iter().filter_map(glob)).unwrap_or_default()
}

pub(super) fn check(patient: &Patient<'_>) -> Found {
    let Some(snapshot) = patient.snapshot() else { return Found::skipped(NO_FILES) };
    let authored = globs(AUTHORED);
    let programs: Vec<_> =
        RUNTIME.iter().map(|(name, patterns)| (*name, globs(patterns))).collect();
    let mut found: BTreeMap<(&str, &str), Vec<&str>> = BTreeMap::new();
    for file in &patient.tracked {
        let starts = file.match_indices('/').map(|(end, _)| &file[..end]).chain([file.as_str()]);
        let owned = starts
            .filter(|start| start.contains('.') && !authored.is_match(start))
            .find_map(|start| {
                programs
                    .iter()
                    .find(|(_, globs)| globs.is_match(start))
                    .map(|(name, _)| (start, *name))
            });
        // A test's or an example's copy is there on purpose.
        let is_real = |(start, _): &(&str, &str)| Role::of_dir(path::parent(start)) == Role::Source;
        if let Some(key) = owned.filter(is_real).filter(|_| !snapshot.is_excluded(file)) {
            found.entry(key).or_default().push(file);
        }
    }
    let count: usize = found.values().map(Vec::len).sum();
    let problem = |((start, program), files): ((&str, &str), Vec<&str>)| {
        let (severity, why) = match program {
            OURS => (Health::Error, "baba refuses state that came with a clone".to_owned()),
            _ => (Health::Warning, format!("it is one person's state of {program}")),
        };
        let remediation = "Untrack it, which leaves your copy, and add it to .gitignore. History keeps it, so change any secret in it";
        let problem = Problem::warning(
            "runtime-file-committed",
            format!("Git tracks {start}, and {why}"),
            remediation,
        );
        let command = patient.commands.git_on(&["rm", "-r", "--cached"], &[start]);
        Problem { severity, ..problem.about(files).run(command) }
    };
    let summary = match count {
        0 => "No agent's runtime file.".into(),
        _ => format!("{count} of agents' runtime files."),
    };
    Found::of(summary, found.into_iter().map(problem).chain(ignored_board(patient)))
}

fn ignored_board(patient: &Patient<'_>) -> Option<Problem> {
    let is_carried = patient.tracked.iter().chain(&patient.untracked).any(|file| file == BOARD);
    (patient.root.join(BOARD).is_file() && !is_carried).then(|| {
        Problem::warning(
            "board-ignored",
            "Git ignores .project/, so no commit holds the board",
            "Add the line `!.project/` to the end of .gitignore; Eclipse's file of that name stays ignored",
        )
    })
}
