//! Commands that a team's guides and READMEs show.

use std::collections::BTreeSet;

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
const NEGATIONS: &str =
    "never not don't dont avoid instead than forbidden prohibited banned não nunca evite proibido";
const SHELL_FENCES: &str = " sh bash shell zsh console shell-session terminal text";

/// A piece of shell in a document.
struct Snippet {
    script: String,
    /// The words that introduce it.
    label: String,
    stance: Stance,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stance {
    Recommended,
    /// Advised against under some condition.
    Doubted,
    Forbidden,
}

/// The commands that the team's guides forbid, by folder.
#[derive(Default)]
pub(super) struct Forbidden(BTreeSet<(String, String)>);

impl Forbidden {
    /// `npm test` and `npm run test` are one command.
    fn key(dir: &str, run: &str) -> (String, String) {
        (dir.to_owned(), run.replacen(" run ", " ", 1))
    }

    pub fn contains(&self, dir: &str, run: &str) -> bool {
        self.0.contains(&Self::key(dir, run))
    }
}

pub(super) fn read(context: &Context<'_>, ledger: &Ledger) -> (Vec<Candidate>, Forbidden) {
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

    let (mut candidates, mut forbidden) = (Vec::new(), Forbidden::default());
    for (dir, file, origin) in documents {
        let Ok(text) = snapshot.read(&file) else { continue };
        for Snippet { script, label, stance } in snippets(&ledger.peoples_text(&file, &text)) {
            for mut simple in simple_commands(&script, dir) {
                // `git clone …; cd name` enters the repository itself.
                if origin != Origin::Guide
                    && !snapshot.has_dir(&simple.dir)
                    && path::parent(&simple.dir).is_empty()
                {
                    simple.dir.clear();
                }
                if stance == Stance::Recommended {
                    candidates.extend(recognise::candidate(
                        context,
                        &simple,
                        names::of_label(&label),
                        &file,
                        origin,
                    ));
                } else if stance == Stance::Forbidden && origin == Origin::Guide {
                    forbidden.0.insert(Forbidden::key(&simple.dir, &simple.text));
                }
            }
        }
    }
    // A guide that also recommends a command has only warned of some use of it.
    for candidate in candidates.iter().filter(|candidate| candidate.command.origin == Origin::Guide)
    {
        forbidden.0.remove(&Forbidden::key(&candidate.dir, &candidate.command.run));
    }
    (candidates, forbidden)
}

/// Each shell block and code span.
fn snippets(markdown: &str) -> Vec<Snippet> {
    let mut snippets = Vec::new();
    let mut lines = markdown.lines();
    let mut lead = "";
    // A heading or lead-in such as "Never run these:" covers what is listed below it.
    let mut is_black_list = false;
    while let Some(line) = lines.next() {
        let trimmed = line.trim();
        let listed = if is_black_list { Stance::Forbidden } else { Stance::Recommended };
        if let Some(fence) = ["```", "~~~"].into_iter().find(|fence| trimmed.starts_with(fence)) {
            let block: Vec<_> =
                lines.by_ref().take_while(|line| !line.trim().starts_with(fence)).collect();
            let language = trimmed.trim_start_matches(['`', '~']).trim();
            if SHELL_FENCES.split(' ').any(|shell| shell == language) {
                let label = if block.len() == 1 { lead } else { "" };
                snippets.push(Snippet {
                    script: block.join("\n"),
                    label: label.into(),
                    stance: listed,
                });
            }
        } else if line.starts_with("    ") && !line.contains('`') {
            snippets.push(Snippet { script: trimmed.into(), label: lead.into(), stance: listed });
        } else if !trimmed.is_empty() {
            let item = trimmed.strip_prefix("- ").or(trimmed.strip_prefix("* "));
            if item.is_none() {
                let opens_list = trimmed.starts_with('#') || trimmed.ends_with(':');
                is_black_list =
                    opens_list && trimmed.split(' ').count() <= 6 && is_negated(trimmed);
            }
            lead = trimmed;
            let is_listed = is_black_list && item.is_some_and(|item| item.starts_with('`'));
            snippets.extend(spans(trimmed, is_listed));
        }
    }
    snippets
}

fn spans(line: &str, starts_forbidden: bool) -> Vec<Snippet> {
    let parts: Vec<_> = line.split('`').collect();
    if let [plain] = parts[..] {
        // `Test: make check`, as plain rule files have it.
        let labelled = plain.split_once(": ").filter(|(label, _)| names::of_label(label).is_some());
        let snippet = |(label, code): (&str, &str)| Snippet {
            script: code.into(),
            label: label.into(),
            stance: Stance::Recommended,
        };
        return labelled.map(snippet).into_iter().collect();
    }
    let mut negated = false;
    let mut spans = Vec::new();
    for at in (1..parts.len() - 1).step_by(2) {
        let (before, after) = (parts[at - 1], parts[at + 1].trim_start());
        // "Never run `a` or `b`" rules out both.
        let continues = negated && matches!(before.trim(), "or" | "," | ", or" | "nor" | "/");
        negated = is_negated(before) || continues || at == 1 && starts_forbidden;
        let starts = |words: &[&str]| words.iter().any(|word| after.starts_with(word));
        let is_unconditional =
            !after.starts_with(char::is_alphabetic) || starts(&["or ", "directly", "because"]);
        let stance = match negated {
            _ if starts(&["is broken", "does not work", "doesn't work", "is deprecated"]) => {
                Stance::Forbidden
            }
            true if is_unconditional => Stance::Forbidden,
            true => Stance::Doubted,
            false => Stance::Recommended,
        };
        let label = if names::of_label(before).is_some() { before } else { after };
        spans.push(Snippet { script: parts[at].into(), label: label.into(), stance });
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
