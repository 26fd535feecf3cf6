//! Whether a command's failure becomes the failure of its script.

use super::lex::{Command, Join};
use crate::lists;

/// These succeed, whatever came before.
const HARMLESS: &str = ": true echo printf sleep cat tee tail head";

/// The options that a script starts with.
#[derive(Debug, Clone, Copy)]
pub struct Shell {
    pub stops_on_error: bool,
    pub has_pipefail: bool,
}

impl Shell {
    pub const PLAIN: Self = Self { stops_on_error: false, has_pipefail: false };
    pub const STRICT: Self = Self { stops_on_error: true, has_pipefail: true };

    /// As the arguments of `set`, or of the shell itself, leave it.
    pub fn with<'w>(mut self, options: impl IntoIterator<Item = &'w str>) -> Self {
        let mut is_on = true;
        for option in options {
            if option.starts_with(['-', '+']) && !option.starts_with("--") {
                is_on = option.starts_with('-');
                self.stops_on_error =
                    if option.contains('e') { is_on } else { self.stops_on_error };
            }
            match option {
                "pipefail" => self.has_pipefail = is_on,
                "errexit" => self.stops_on_error = is_on,
                _ => {}
            }
        }
        self
    }
}

fn succeeds(command: &Command) -> bool {
    lists(HARMLESS, command.program()) || command.is(&["exit", "0"]) || command.is(&["return", "0"])
}

/// Why the command at `index` never runs, or cannot fail the script. It completes a sentence.
pub fn obstacle(
    script: &str,
    commands: &[Command],
    index: usize,
    shell: Shell,
) -> Option<&'static str> {
    let (earlier, command) = (&commands[..index], &commands[index]);
    let sets = earlier.iter().filter(|it| it.program() == "set");
    let shell = sets.fold(shell, |shell, set| shell.with(set.words.iter().map(String::as_str)));
    if is_unreachable(earlier, command) {
        return Some("is never reached");
    }
    let chain_end =
        (index..commands.len()).find(|at| !matches!(commands[*at].join, Join::And | Join::Pipe));
    let (last, later) = commands[chain_end.unwrap_or(commands.len() - 1)..].split_first()?;
    // A script that keeps a status, or has a failing exit of its own, may decide later.
    let decides_later = ["$?", "PIPESTATUS"].iter().any(|status| script.contains(status))
        || later.iter().any(|it| {
            lists("false wait", it.program()) || lists("exit return", it.program()) && !succeeds(it)
        });
    match last.join {
        Join::Or => {
            let first = later.first()?;
            let length = match first.depth > last.depth {
                true => later.iter().take_while(|it| it.depth > last.depth).count(),
                false => later.iter().take_while(|it| it.join != Join::Then).count() + 1,
            };
            let is_swallowed = later.iter().take(length).all(succeeds) && !script.contains("$?");
            is_swallowed.then_some("has its failure swallowed by `||`")
        }
        _ if command.join == Join::Pipe
            && !shell.has_pipefail
            && !script.contains("PIPESTATUS")
            && succeeds(last) =>
        {
            Some("loses its exit code in a pipe, without `pipefail`")
        }
        _ if decides_later => None,
        Join::Background => Some("runs in the background, where nothing waits for it"),
        _ if command.is_tested => Some("is only a condition, and nothing fails with it"),
        // Inside a branch, what follows may be the other branch.
        _ if !shell.stops_on_error && later.iter().any(|it| it.depth == 0) => {
            Some("has its exit code replaced by a later command's")
        }
        _ => None,
    }
}

fn is_unreachable(earlier: &[Command], command: &Command) -> bool {
    let has_left = earlier.iter().enumerate().any(|(at, it)| {
        let is_unconditional = it.depth == 0 && (at == 0 || earlier[at - 1].join == Join::Then);
        it.program() == "exit" && is_unconditional
    });
    let is_skipped = earlier.last().is_some_and(|it| match it.join {
        Join::Or => it.is(&["true"]) || it.is(&[":"]),
        Join::And => it.is(&["false"]),
        _ => it.is_tested && it.is(&["false"]) && it.depth == command.depth,
    });
    has_left || is_skipped
}
