//! Hooks: what is enforced whatever the agent decides.

use baba_repo::path;

use super::Effort::{Moderate, Slight};
use super::{Check, Outcome, few};
use crate::assessment::Warning;
use crate::hooks::HookConfig;
use crate::pattern::is_word;
use crate::tree::Tree;

pub const CHECKS: &[Check] = &[
    Check {
        id: "HKS-01",
        title: "A hook configuration",
        points: 4,
        effort: Moderate,
        needs: None,
        remediation: "Add a `hooks` object to .claude/settings.json or .cursor/hooks.json.",
        run: |tree| Outcome {
            warnings: tree.hooks().map(|hooks| hooks.warnings.clone()).unwrap_or_default(),
            ..judge(tree, |config| Outcome::found(&[&config.path]))
        },
    },
    Check {
        id: "HKS-02",
        title: "Hooks are well formed",
        points: 2,
        effort: Moderate,
        needs: Some("HKS-01"),
        remediation: "Give every event a list of handlers in the form that its client documents.",
        run: |tree| judge(tree, is_well_formed),
    },
    Check {
        id: "HKS-03",
        title: "A hook can stop a risky action",
        points: 4,
        effort: Moderate,
        needs: Some("HKS-01"),
        remediation: "Run a hook before tool calls that refuses destructive commands.",
        run: |tree| judge(tree, |config| listens_to(config, config.dialect.gate_events)),
    },
    Check {
        id: "HKS-04",
        title: "A hook checks the agent's work",
        points: 2,
        effort: Moderate,
        needs: Some("HKS-01"),
        remediation: "Run the formatter or linter from a hook after each edit.",
        run: |tree| judge(tree, |config| listens_to(config, config.dialect.feedback_events)),
    },
    Check {
        id: "HKS-05",
        title: "Hook scripts exist",
        points: 2,
        effort: Slight,
        needs: Some("HKS-01"),
        remediation: "Commit each script that a hook runs. Any word with a slash is taken for a \
                      file, so move such arguments into the script.",
        run: |tree| judge(tree, |config| scripts_exist(tree, config)),
    },
];

fn judge(tree: &Tree<'_>, check: impl Fn(&HookConfig) -> Outcome) -> Outcome {
    match tree.hooks().map(|hooks| &hooks.config) {
        Some(config) if config.has_event_map => check(config),
        Some(config) => is_well_formed(config),
        None => Outcome::fail("There is no hook configuration.", ".claude/settings.json"),
    }
}

fn is_well_formed(config: &HookConfig) -> Outcome {
    let unknown = config.events.iter().filter(|e| !e.is_empty() && !config.dialect.knows(e));
    let warnings = unknown.map(|event| {
        let message = format!("`{event}` is not an event that this release knows");
        Warning::new("unknown-hook-event", &config.path, message)
    });
    let outcome = if config.problems.is_empty() {
        Outcome::pass(format!("{} handles {}.", config.path, few(&config.events, ", ")))
    } else {
        Outcome::fail(format!("{} {}.", config.path, few(&config.problems, "; ")), &config.path)
    };
    Outcome { warnings: warnings.collect(), ..outcome }
}

fn listens_to(config: &HookConfig, wanted: &[&str]) -> Outcome {
    let path = &config.path;
    match config.events.iter().find(|event| wanted.contains(&event.as_str())) {
        Some(event) => Outcome::pass(format!("{path} handles {event}.")),
        None => Outcome::fail(format!("{path} handles none of {}.", wanted.join(", ")), path),
    }
}

fn scripts_exist(tree: &Tree<'_>, config: &HookConfig) -> Outcome {
    let path = &config.path;
    if config.handlers == 0 {
        return Outcome::fail(format!("{path} has no well-formed handler."), path);
    }
    let missing = config.commands.iter().flat_map(|command| command.missing_paths(tree));
    let mut missing: Vec<_> = missing.map(quotable).collect();
    missing.sort();
    missing.dedup();
    if missing.is_empty() {
        return Outcome::pass(format!("{path} names no missing file."));
    }
    Outcome::fail(format!("{path} names what is no file here: {}.", few(&missing, ", ")), path)
}

/// A word with a slash may as well be a password, so it is shown only if it is plainly a path.
fn quotable(word: String) -> String {
    let is_plain = word.chars().all(|c| is_word(c) || "./-".contains(c));
    let is_path = word.starts_with('.')
        || word.ends_with('/')
        || (1..=4).contains(&path::extension(&word).len());
    if is_plain && is_path { word } else { "an argument with a slash".to_owned() }
}
