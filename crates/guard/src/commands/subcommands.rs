//! Rules that are rows: a program, and the words that make it destructive.

use crate::args::{Invocation, listed};
use crate::judge::Judge;
use crate::mark::shown;
use crate::pattern::{any_wildcard, wildcard};
use crate::rules::Rule;

pub(crate) struct Table {
    pub rule: &'static Rule,
    /// Completes "This command …".
    pub does: &'static str,
    pub instead: &'static str,
    pub rows: &'static [Row],
}

pub(crate) struct Row {
    programs: &'static str,
    /// Each must match an argument: flags anywhere, other words in this order. `|` separates
    /// choices, and `*` stands for any characters.
    words: &'static str,
    /// Arguments that make it harmless.
    unless: &'static str,
}

pub(crate) const fn row(programs: &'static str, words: &'static str) -> Row {
    Row { programs, words, unless: "" }
}

impl Row {
    pub const fn unless(self, unless: &'static str) -> Self {
        Self { unless, ..self }
    }

    fn matches(&self, call: &Invocation<'_>) -> bool {
        let mut rest = call.args.iter();
        listed(self.programs, call.program)
            && self.words.split_ascii_whitespace().all(|choices| {
                let is_choice =
                    |arg: &String| choices.split('|').any(|choice| wildcard(choice, arg));
                if choices.starts_with('-') {
                    call.args.iter().any(is_choice)
                } else {
                    rest.any(is_choice)
                }
            })
            && !call.args.iter().any(|arg| any_wildcard(self.unless, arg))
    }
}

/// Whether the command only explains itself, or only says what it would do.
pub(super) fn is_rehearsal(args: &[String]) -> bool {
    let rehearses = "--help -help help --dry-run --dryrun --dry-run=client --dry-run=server --dry-run=true --preview-only --what-if --generate-cli-skeleton --pretend";
    args.iter().any(|arg| listed(rehearses, arg)) || args.last().is_some_and(|arg| arg == "-h")
}

pub(crate) fn check(judge: &mut Judge<'_>, call: &Invocation<'_>, tables: &[Table]) {
    for table in tables {
        if table.rows.iter().any(|row| row.matches(call)) && !is_rehearsal(call.args) {
            judge.refuse(table.rule, format!("{} {}.", summary(call), table.does), table.instead);
        }
    }
}

/// The program and its first plain words. Flags and their values may hold passwords.
pub(super) fn summary(call: &Invocation<'_>) -> String {
    let is_flag = |at: usize| call.args[at].starts_with('-');
    let plain = (0..call.args.len()).filter(|at| !is_flag(*at) && (*at == 0 || !is_flag(at - 1)));
    shown(
        &Vec::from_iter(
            [call.program].into_iter().chain(plain.take(3).map(|at| call.args[at].as_str())),
        )
        .join(" "),
    )
}
