//! Runs a gate, and turns what happened into a record.

use std::time::{Duration, Instant};

use baba_repo::shell::{self, Ending};
use baba_repo::text::without_escapes;
use camino::Utf8Path;

use super::{Tree, command_hash};
use crate::records::now;
use crate::{BoardError, Result, Verification};

const KEPT_LINES: usize = 40;
const KEPT_BYTES: usize = 4000;
/// Masked before the cut, so that the cut cannot hide a secret's beginning from the masks.
const MASKED_BYTES: usize = 64 << 10;
const MAX_DISTURBED: usize = 10;
const SECRET_NAMES: [&str; 8] =
    ["TOKEN", "SECRET", "PASSWORD", "PASSWD", "_PASS", "_PWD", "_KEY", "CREDENTIAL"];
const MIN_SECRET_CHARS: usize = 8;

/// What really happened on a tree. Only running a command makes one.
#[derive(Debug, Clone)]
pub struct Run(pub(super) Verification);

impl Run {
    /// The caller has made sure that the user typed or approved `command`.
    pub fn of(command: &str, root: &Utf8Path, mirrors: &[String], limit: Duration) -> Result<Self> {
        Self::through(command, root, mirrors, limit, || {
            shell::run_tethered(command, root, Instant::now() + limit)
                .map_err(BoardError::io("the shell"))
        })
    }

    /// For a caller with a shell of its own, such as a sandbox's. `run` runs `command` in `root`.
    pub fn through<E: From<BoardError>>(
        command: &str,
        root: &Utf8Path,
        mirrors: &[String],
        limit: Duration,
        run: impl FnOnce() -> std::result::Result<shell::Ran, E>,
    ) -> std::result::Result<Self, E> {
        let before = Tree::of(root, mirrors)?;
        let ran = run()?;
        let after = Tree::of(root, mirrors)?;
        let mut disturbed = before.disturbed_in(&after);
        disturbed.truncate(MAX_DISTURBED);
        let (exit_code, ending) = match ran.ending {
            Ending::Exit(Some(code)) => (Some(i64::from(code)), String::new()),
            Ending::Exit(None) => (None, "\n[a signal ended it]".into()),
            Ending::Deadline => (None, format!("\n[stopped after {} s]", limit.as_secs())),
        };
        Ok(Self(Verification {
            status: if exit_code == Some(0) { "passed" } else { "failed" }.into(),
            method: "command".into(),
            timestamp: now(),
            evidence: (ending_of(&ran.output) + &ending).trim_start().to_owned(),
            command: crate::shown_command(&without_own_secrets(command)),
            command_hash: command_hash(command),
            exit_code,
            tree_hash: if disturbed.is_empty() && exit_code == Some(0) {
                after.hash()
            } else {
                before.hash()
            },
            changed_meanwhile: disturbed,
            ..Verification::default()
        }))
    }
}

/// A failing test may print any variable of this environment.
fn without_own_secrets(text: &str) -> String {
    let mut text = text.to_owned();
    for (name, value) in std::env::vars_os() {
        let (name, value) = (name.to_string_lossy().to_uppercase(), value.to_string_lossy());
        if value.len() >= MIN_SECRET_CHARS && SECRET_NAMES.iter().any(|part| name.contains(part)) {
            text = text.replace(&*value, "****");
        }
    }
    text
}

fn ending_of(output: &str) -> String {
    let last = |text: &str, bytes: usize| {
        text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..].to_owned()
    };
    let plain = without_escapes(&last(output, MASKED_BYTES));
    let plain = plain.replace(|c: char| c.is_control() && !"\n\r\t".contains(c), "");
    let plain = without_own_secrets(&plain);
    let masked = crate::masked(&plain);
    // A progress bar draws over itself.
    let shown = masked.trim_end().lines().filter_map(|line| line.trim_end().rsplit('\r').next());
    let lines: Vec<_> = shown.collect();
    last(&lines[lines.len().saturating_sub(KEPT_LINES)..].join("\n"), KEPT_BYTES)
}
