//! `--help`: the commands by the question that they answer, each with an example.

use clap::Command;

use crate::ui::{BOLD, DIM};

/// A command's name, and the arguments of its example.
type Entry = (&'static str, &'static str);

/// The first command's example is its group's.
const GROUPS: [(&str, &[Entry]); 8] = [
    (
        "What is this repository, and how ready is it for agents?",
        &[("scan", "path/to/repo"), ("detect", "--json"), ("graph", "callers Cart.total")],
    ),
    ("What must an agent be told?", &[("fix", "--dry-run"), ("agents", "audit --strict")]),
    ("Is what the agent wrote sound?", &[("wrap", "--since main --strict"), ("explain", "sql")]),
    ("What must never happen?", &[("guard", "'git push --force'"), ("hook", "install --dry-run")]),
    (
        "What is done, on what evidence, and what is next?",
        &[("board", "add \"Refund in cents\" --gate \"make test\"")],
    ),
    (
        "Can it do the task for me?",
        &[
            ("run", ". \"Fix the rounding\" --model NAME --check \"npm test\""),
            ("loop", "--milestone v2 --agent claude --max-time 6h"),
            ("refactor", "rename Cart.total amount_due"),
        ],
    ),
    (
        "Does the harness help, and what does it cost?",
        &[
            ("eval", "compare --vary harness --model NAME"),
            ("stats", "--since 7d"),
            ("runs", "list"),
        ],
    ),
    (
        "How do I set it up and look after it?",
        &[
            ("doctor", "--only hooks"),
            ("config", "set commands.test \"make check\""),
            ("mcp", "wire --dry-run"),
            ("completions", "bash"),
            ("man", "man1"),
        ],
    ),
];

const TEMPLATE: &str =
    "{about-with-newline}\n{usage-heading} {usage}\n\n{before-help}Options:\n{options}{after-help}";

pub fn arranged(mut program: Command) -> Command {
    let mut listing = String::new();
    for (question, entries) in GROUPS {
        listing += &format!("{BOLD}{question}{BOLD:#}\n");
        for (name, arguments) in entries {
            let Some(command) = program.find_subcommand_mut(name) else { continue };
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            listing += &format!("  {name:<11}  {about}\n");
            let notes =
                command.get_after_help().map(|text| format!("{text}\n\n")).unwrap_or_default();
            let example = format!("{notes}Example:\n  baba {name} {arguments}");
            *command = std::mem::take(command).after_help(example);
        }
        let (name, arguments) = entries[0];
        listing += &format!("  {DIM}$ baba {name} {arguments}{DIM:#}\n\n");
    }
    program
        .help_template(TEMPLATE)
        .before_help(listing.trim_end().to_owned())
        .after_help("With no command, it names the next step. `baba COMMAND --help` says more.")
}
