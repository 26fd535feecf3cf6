//! Ways to commit or push without git's hooks.

use crate::args::{Args, listed};
use crate::commands::subcommands::{Row, Table, row};
use crate::judge::Judge;
use crate::rules;

const RUN_THEM: &str = "Run it with the hooks on, and fix what they report. If a hook itself is broken, tell the user.";
const RUNS_HOOKS: &str = "commit push merge rebase pull am cherry-pick revert";
/// Variables that hook managers obey, and the values that switch them off. `*` is any but empty.
const SWITCHES: &[(&str, &str)] = &[
    ("HUSKY", "0"),
    ("HUSKY_SKIP_HOOKS", "1 true"),
    ("SKIP", "*"),
    ("PREK_SKIP", "*"),
    ("LEFTHOOK", "0 false"),
    ("LEFTHOOK_EXCLUDE", "*"),
    ("OVERCOMMIT_DISABLE", "1"),
    ("SKIP_SIMPLE_GIT_HOOKS", "1"),
];
const ROWS: &[Row] =
    &[row("pre-commit prek lefthook husky", "uninstall"), row("overcommit", "--uninstall")];
pub(crate) const HOOK_MANAGERS: &[Table] = &[Table {
    rule: &rules::SKIP_HOOKS,
    does: "removes the repository's git hooks",
    instead: RUN_THEM,
    rows: ROWS,
}];

pub(super) fn check(judge: &mut Judge<'_>, subcommand: &str, global: &Args<'_>, args: &Args<'_>) {
    let is_hooks_path = |text: &str| {
        text.split('=').next().is_some_and(|key| key.eq_ignore_ascii_case("core.hookspath"))
    };
    let how = if subcommand == "config" {
        let at = args.operands.iter().position(|operand| is_hooks_path(operand));
        let changes = at.is_some_and(|at| {
            at + 1 < args.operands.len()
                || args.has("--unset --unset-all")
                || args.operand(0) == "unset"
        });
        changes.then_some("Changing `core.hooksPath`".to_owned())
    } else if !listed(RUNS_HOOKS, subcommand) {
        None
    } else if args.has_abbreviated("--no-verify") || subcommand == "commit" && args.has("-n") {
        Some("`--no-verify`".to_owned())
    } else if global
        .values("-c --config-env")
        .into_iter()
        .chain(judge.scope.get("GIT_CONFIG_KEY_0"))
        .any(is_hooks_path)
    {
        Some("Setting `core.hooksPath`".to_owned())
    } else {
        let is_off = |(name, off): &&(&str, &str)| {
            judge
                .scope
                .get(name)
                .is_some_and(|value| listed(off, value) || *off == "*" && !value.is_empty())
        };
        SWITCHES.iter().find(is_off).map(|(name, _)| format!("Setting `{name}`"))
    };
    if let Some(how) = how {
        judge.refuse(
            &rules::SKIP_HOOKS,
            format!("{how} skips the checks that this repository runs on commits."),
            RUN_THEM,
        );
    }
}
