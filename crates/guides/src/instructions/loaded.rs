//! What the always-loaded instructions cost.

use std::collections::BTreeSet;

use baba_repo::{Snapshot, path};

use super::{AGENTS, CLAUDE, CURSOR};
use crate::clients::COPILOT_IMPORT_DEPTH;
use crate::markdown;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Loaded {
    pub tokens: usize,
    pub files: Vec<String>,
}

/// The most that any one client loads on every turn, imports included. `None` without an AGENTS.md.
pub fn loaded(snapshot: &Snapshot) -> Option<Loaded> {
    let spelt = |name: &str| {
        let variant =
            || snapshot.all_files().iter().find(|file| file.path.eq_ignore_ascii_case(name));
        snapshot.get(name).or_else(variant).map(|file| file.path.clone())
    };
    let agents = spelt(AGENTS)?;
    let shared = |name| spelt(name).filter(|file| snapshot.has(file));
    let starts = [
        Vec::from_iter(shared(CURSOR).into_iter().chain([agents.clone()])),
        Vec::from_iter(shared(CLAUDE)),
        vec![agents],
    ];
    starts.into_iter().map(|files| follow(snapshot, files)).max_by_key(|loaded| loaded.tokens)
}

/// What one file costs, with all that it imports.
pub fn loaded_from(snapshot: &Snapshot, file: &str) -> Loaded {
    follow(snapshot, vec![file.to_owned()])
}

fn follow(snapshot: &Snapshot, mut level: Vec<String>) -> Loaded {
    let mut loaded = Loaded::default();
    // By content, so that links and copies count once and cycles end.
    let mut seen = BTreeSet::new();
    // Copilot reads both AGENTS.md and CLAUDE.md, and no client goes deeper.
    for _ in 0..=COPILOT_IMPORT_DEPTH {
        for file in std::mem::take(&mut level).into_iter().collect::<BTreeSet<_>>() {
            let text = match snapshot.read(&file) {
                Ok(text) if seen.insert(text.clone()) => text,
                Err(baba_repo::ReadError::TooLarge { limit }) => {
                    // Too large to count, and far over any budget.
                    loaded.tokens += limit as usize / 4;
                    loaded.files.push(file);
                    continue;
                }
                _ => continue,
            };
            level.extend(markdown::imports(&text, path::parent(&file)));
            let is_import = |line: &&str| line.starts_with('@') && !line.trim_end().contains(' ');
            let own: String = text.split_inclusive('\n').filter(|line| !is_import(line)).collect();
            loaded.tokens += baba_tokens::count(&own);
            loaded.files.push(file);
        }
    }
    loaded
}
