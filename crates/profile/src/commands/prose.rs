//! Commands that a team's guides and READMEs show.

use baba_repo::{Ledger, path};

use super::shell::simple_commands;
use super::{Candidate, Context, Origin, names, recognise};
use crate::folder::Folder;

const DOCUMENTS: &[(&str, Origin)] = &[
    ("AGENTS.md", Origin::Guide),
    ("CLAUDE.md", Origin::Guide),
    (".claude/CLAUDE.md", Origin::Guide),
    ("GEMINI.md", Origin::Guide),
    (".cursorrules", Origin::Guide),
    (".github/copilot-instructions.md", Origin::Guide),
    ("CONTRIBUTING.md", Origin::Contributing),
    (".github/CONTRIBUTING.md", Origin::Contributing),
    ("docs/CONTRIBUTING.md", Origin::Contributing),
    ("README.md", Origin::Readme),
];

/// Words that turn the command after them into one to avoid, in English and Portuguese.
const NEGATIONS: &str = "never not don't dont avoid instead than no não nunca evite";
const SHELL_FENCES: &str = " sh bash shell zsh console shell-session terminal text";

pub(super) fn candidates(context: &Context<'_>, ledger: &Ledger) -> Vec<Candidate> {
    let snapshot = context.snapshot;
    // A guide that was moved into a skill is still the team's.
    let moved = ledger.moved_guide().map(|file| ("", file.to_owned(), Origin::Guide));
    let documents = context.projects.keys().flat_map(|dir| {
        let folder = Folder::new(snapshot, dir);
        DOCUMENTS
            .iter()
            .filter_map(move |(name, origin)| Some((*dir, folder.find(&[name])?, *origin)))
    });
    let mut documents: Vec<_> = documents.chain(moved).collect();
    // The same file under two names is read under the name that the ledger knows.
    let plan = baba_repo::Plan::new(snapshot.root());
    for (_, file, _) in &mut documents {
        if snapshot.get(file).is_some_and(|file| file.linked) {
            *file = plan.real_path(file).unwrap_or_default();
        }
    }

    let mut candidates = Vec::new();
    for (dir, file, origin) in documents {
        let Ok(text) = snapshot.read(&file) else { continue };
        for (script, label) in snippets(&ledger.peoples_text(&file, &text)) {
            for mut simple in simple_commands(&script, dir) {
                // `git clone …; cd name` enters the repository itself.
                if !snapshot.has_dir(&simple.dir)
                    && path::parent(&simple.dir).is_empty()
                    && origin != Origin::Guide
                {
                    simple.dir.clear();
                }
                let label = names::of_label(&label);
                candidates.extend(recognise::candidate(context, &simple, label, &file, origin));
            }
        }
    }
    candidates
}

/// Each shell block and code span that is recommended, with the words that introduce it.
fn snippets(markdown: &str) -> Vec<(String, String)> {
    let mut snippets = Vec::new();
    let mut lines = markdown.lines();
    let mut lead = "";
    while let Some(line) = lines.next() {
        let trimmed = line.trim();
        if let Some(fence) = ["```", "~~~"].into_iter().find(|fence| trimmed.starts_with(fence)) {
            let block: Vec<_> =
                lines.by_ref().take_while(|line| !line.trim().starts_with(fence)).collect();
            let language = trimmed.trim_start_matches(['`', '~']).trim();
            if SHELL_FENCES.split(' ').any(|shell| shell == language) && !is_negated(lead) {
                let label = if block.len() == 1 { lead } else { "" };
                snippets.push((block.join("\n"), label.to_owned()));
            }
        } else if line.starts_with("    ") && !line.contains('`') {
            snippets.push((trimmed.to_owned(), lead.to_owned()));
        } else if !trimmed.is_empty() {
            lead = trimmed;
            snippets.extend(spans(trimmed));
        }
    }
    snippets
}

fn spans(line: &str) -> Vec<(String, String)> {
    let parts: Vec<_> = line.split('`').collect();
    if let [plain] = parts[..] {
        // `Test: make check`, as plain rule files have it.
        let labelled = plain.split_once(": ").filter(|(label, _)| names::of_label(label).is_some());
        return labelled
            .map(|(label, code)| (code.to_owned(), label.to_owned()))
            .into_iter()
            .collect();
    }
    let mut negated = false;
    let mut spans = Vec::new();
    for at in (1..parts.len() - 1).step_by(2) {
        let (before, after) = (parts[at - 1], parts[at + 1]);
        // "Never run `a` or `b`" rules out both.
        negated = is_negated(before)
            || negated && matches!(before.trim(), "or" | "," | ", or" | "nor" | "/");
        let is_broken = ["is broken", "does not work", "doesn't work", "is deprecated"]
            .iter()
            .any(|s| after.trim_start().starts_with(s));
        if !negated && !is_broken {
            let label = if names::of_label(before).is_some() { before } else { after };
            spans.push((parts[at].to_owned(), label.to_owned()));
        }
    }
    spans
}

/// Whether the clause that ends with `before` advises against what comes next.
fn is_negated(before: &str) -> bool {
    let clause = before
        .trim_end_matches([':', ' '])
        .rsplit(['.', ';', ',', ':', '—'])
        .next()
        .unwrap_or(before);
    let clause = clause.to_lowercase().replace('’', "'");
    let mut words = clause.split(|c: char| !c.is_alphabetic() && c != '\'');
    words.any(|word| NEGATIONS.split(' ').any(|negation| negation == word))
        && !["without", "before", "forget", "until"].iter().any(|word| clause.contains(word))
}
