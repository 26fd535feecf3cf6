//! `git`: its global options, and what each subcommand prints.

mod discard;
mod history;
mod hooks;
mod reprint;

use camino::Utf8PathBuf;

pub(crate) use self::discard::Tree;
pub(super) use self::hooks::HOOK_MANAGERS;
pub(crate) use self::reprint::Printed;
use crate::Shell;
use crate::args::{Args, Invocation};
use crate::eval::Machine;
use crate::judge::Judge;
use crate::mark::{self, UNKNOWN};

/// The flags that take a value, for the subcommands where it matters.
const VALUED: &[(&str, &str)] = &[
    (
        "commit",
        "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer --reuse-message --template",
    ),
    ("merge", "-m -F -s -X --message"),
    ("push", "-o --push-option --repo --receive-pack"),
    ("checkout", "-b -B --orphan"),
    ("switch", "-c -C --create --force-create --orphan"),
    ("restore", "-s --source"),
    ("clean", "-e --exclude"),
    ("stash", "-m --message"),
    ("rebase", "-x --exec --onto -s -X"),
    ("config", "-f --file --type"),
    ("grep", "-e -A -B -C"),
    ("log", "-S -G -n --grep --author"),
    ("clone", "-b --branch --depth -o -c"),
];

pub(super) fn check(judge: &mut Judge<'_>, call: &Invocation<'_>) -> String {
    let (global, words) =
        Args::leading(call.args, "-C -c --git-dir --work-tree --namespace --config-env");
    let Some((subcommand, words)) = words.split_first() else { return UNKNOWN.into() };
    // These take a value only if it is attached, and `-uno` holds no `-n`.
    let words = Vec::from_iter(
        words
            .iter()
            .filter(|word| {
                subcommand != "commit"
                    || word.len() == 2
                    || !word.starts_with("-u") && !word.starts_with("-S")
            })
            .cloned(),
    );
    let args =
        Args::parse(&words, VALUED.iter().find(|row| row.0 == subcommand).map_or("", |row| row.1));
    if args.has("-h --help") {
        return UNKNOWN.into();
    }
    judge.in_subshell(|judge| {
        for folder in global.values("-C --work-tree") {
            judge.change_folder(folder);
        }
        hooks::check(judge, subcommand, &global, &args);
        discard::check(judge, subcommand, &args);
        reprint::check(judge, subcommand, &args);
        history::check(judge, subcommand, &args);
        output(judge, subcommand, &args)
    })
}

fn output(judge: &mut Judge<'_>, subcommand: &str, args: &Args<'_>) -> String {
    let no_content = "--stat --name-only --name-status --numstat --quiet -q -l -c -s -e";
    match subcommand {
        "rev-parse" if args.has("--show-toplevel") => {
            return top(judge).unwrap_or(judge.place.root.clone()).into_string();
        }
        "rev-parse" if args.has("--git-dir --git-common-dir") => {
            return judge.place.root.join(".git").into_string();
        }
        // Merged branches and deleted files are safe to hand to any command.
        "branch" if args.has("--merged") => return String::new(),
        "ls-files" if args.has("-d --deleted -i --ignored") => return String::new(),
        "ls-files" | "diff" | "status" if subcommand != "diff" || args.has("--name-only") => {
            let names = args
                .operands
                .iter()
                .filter(|name| name.starts_with('*'))
                .map(|name| (*name).to_owned());
            return judge.select_names(&[], &Vec::from_iter(names)) + "\n";
        }
        "show" | "cat-file" | "diff" | "blame" | "grep" | "log"
            if !args.has(no_content) && (subcommand != "log" || args.has("-p --patch")) =>
        {
            let paths = args.operands_from(usize::from(subcommand == "grep" && !args.has("-e")));
            let paths = paths.iter().filter(|path| {
                !path.starts_with(":!") && !path.starts_with(":(") && !path.starts_with(":^")
            });
            let content: String =
                paths.map(|path| judge.read(path.rsplit(':').next().unwrap_or(path))).collect();
            return mark::residue(&content);
        }
        "clone" | "init" => {
            let named = args.operands.get(usize::from(subcommand == "clone")).copied();
            judge.create(
                named.unwrap_or(baba_repo::path::name(args.operand(0)).trim_end_matches(".git")),
            );
        }
        "submodule" if args.operand(0) == "foreach" => {
            let words = judge.commands.last().cloned().unwrap_or_default();
            let command = words
                .iter()
                .skip_while(|word| *word != "foreach")
                .skip(1)
                .skip_while(|word| word.starts_with('-'));
            judge.change_folder(UNKNOWN);
            return judge.run_text(
                &Vec::from_iter(command.map(String::as_str)).join(" "),
                Shell::Posix,
                "",
            );
        }
        "mv" => args.operands.iter().for_each(|path| judge.write(path)),
        "rebase" => args
            .values("-x --exec")
            .into_iter()
            .for_each(|text| drop(judge.run_text(text, Shell::Posix, ""))),
        _ => {}
    }
    UNKNOWN.into()
}

/// The work tree that the command acts on, if we can look at it.
fn top(judge: &Judge<'_>) -> Option<Utf8PathBuf> {
    let is_visible = judge.scope.machine == Machine::Local
        && judge.scope.cwd.is_dir()
        && judge.scope.get("GIT_DIR").is_none();
    baba_repo::git::top(&judge.scope.cwd).filter(|_| is_visible).map(ToOwned::to_owned)
}

/// Whether the command runs in a repository that this same call made.
fn is_fresh(judge: &mut Judge<'_>) -> bool {
    let cwd = judge.scope.cwd.clone();
    judge.scope.machine == Machine::Throwaway
        || !cwd.starts_with(&judge.place.root)
            && judge.scope.other_cwd.is_none()
            && judge.was_created(&cwd)
}
