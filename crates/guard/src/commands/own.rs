//! Our own commands that would loosen the checks on an agent's work.

use crate::args::{Args, Invocation};
use crate::judge::Judge;
use crate::rules;

pub(super) fn check(judge: &mut Judge<'_>, call: &Invocation<'_>) {
    let args = Args::parse(
        call.args,
        "-C --exclude --gate --inspect --max-files --as --document --after --before --old --new",
    );
    if args.has("-h --help --dry-run") {
        return;
    }
    let does = match (args.operand(0), args.operand(1)) {
        ("config", "set" | "unset") => "changes the settings that your work is checked against",
        ("config", "trust") => {
            "lets the repository's own commands run, which is the user's decision"
        }
        ("hook", "uninstall") => "removes the hooks that check your work",
        ("board", "edit" | "update" | "set") if args.has("--gate --no-gate") => {
            "changes the gate that proves a task done"
        }
        ("board", "update") if args.has("--no-strategic") => "lets a task close without a person",
        ("board", "verify") if args.has("--inspect") => "records that a person checked the task",
        ("board", "trust") => "lets the board's gates run, which is the user's decision",
        // A gate that is typed counts as approved, and later runs unasked.
        ("board", "add") => {
            for gate in args.values("--gate") {
                judge.invoke(&["sh", "-c", gate].map(str::to_owned), "");
            }
            return;
        }
        ("guard", _) => return,
        ("refactor", "set" | "edit") => return judge.write(args.operand(2)),
        ("refactor", "undo") => "undoes baba's last change, which may be that of `baba fix`",
        _ if args.has("--undo") => "undoes `baba fix`, hooks included",
        _ if args.has("--write-baseline --update-baseline") => {
            "accepts today's findings, so that they are no longer reported"
        }
        ("board", "verify") if let Some(at) = args.dashes => {
            judge.invoke(
                &Vec::from_iter(args.operands_from(at).iter().map(|word| (*word).to_owned())),
                "",
            );
            return;
        }
        _ => return,
    };
    let instead = "Fix what the check reports. If the check itself is wrong, tell the user what to change and why.";
    judge.refuse(&rules::WEAKEN_CHECKS, format!("This {does}."), instead);
}
