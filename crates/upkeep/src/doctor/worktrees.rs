//! The worktrees that killed runs, loops and evaluations have left.

use super::{Found, Patient, Problem};
use crate::clean::{self, Kind};
use crate::plots::{Plots, Standing};

pub(super) fn check(patient: &Patient<'_>) -> Found {
    let Some(home) = patient.home else { return Found::skipped("There is no home folder.") };
    let (plots, commands) = (Plots::of(patient.root, home), &patient.commands);
    let (mut problems, mut in_use, mut elsewhere) = (Vec::new(), 0, 0);
    let copies = clean::caches(home).filter(|item| item.kind == Kind::Copy);
    let mut spent: Vec<_> = copies.map(|item| item.path).collect();
    for name in &plots.names() {
        let tree = plots.tree(name).unwrap_or_else(|| plots.dir(name));
        let rescue = commands.baba(&["doctor", "rescue", name]);
        let (standing, _) = plots.inspect(name);
        let problem = match standing {
            Standing::InUse => {
                in_use += 1;
                continue;
            }
            Standing::Elsewhere => {
                elsewhere += 1;
                continue;
            }
            Standing::Spent => {
                spent.push(plots.dir(name));
                continue;
            }
            Standing::Run(checkout) => Problem::warning(
                "run-interrupted",
                format!("The run {name} ended without saving its work"),
                &format!("Go on with `baba run . --resume {name}`, or save the work on its branch"),
            )
            .run(commands.in_folder("baba", &checkout, &["runs", "close", name])),
            Standing::Loop(checkout) => Problem::warning(
                "loop-interrupted",
                format!("A loop in {checkout} was killed, and left {name}"),
                "Go on with `baba loop resume`, end it with `baba loop stop`, or commit the work to a branch",
            )
            .run(rescue),
            Standing::Stranded => Problem::warning(
                "worktree-stranded",
                format!("{name} has work that is on no branch, and no run to go on with"),
                "Commit it to a branch, and remove the worktree",
            )
            .run(rescue),
            Standing::Persons => Problem::warning(
                "worktree-yours",
                format!("{name} was handed to you, or locked"),
                "Commit what you need there, then run `git worktree remove` on it",
            ),
            Standing::Orphan => Problem::warning(
                "worktree-orphaned",
                format!("The repository of {name} has moved, is gone or has forgotten it"),
                "Run `baba doctor` where it has moved to. Or copy what you need, and delete the folder",
            ),
        };
        problems.push(problem.about([tree]));
    }
    let left = problems.len() + spent.len();
    if !spent.is_empty() {
        let message = "Worktrees and copies that hold no work were left behind";
        let problem = Problem::warning("worktree-spent", message, "See what would be removed");
        problems.push(problem.about(spent).run(commands.baba(&["doctor", "clean"])));
    }
    let mut facts =
        vec![if left == 0 { "None left over".into() } else { format!("{left} left over") }];
    facts.extend((in_use > 0).then(|| format!("{in_use} in use")));
    facts.extend((elsewhere > 0).then(|| format!("{elsewhere} left by other repositories")));
    Found::of(format!("{}.", facts.join(", ")), problems)
}
