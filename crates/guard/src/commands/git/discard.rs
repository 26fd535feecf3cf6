//! Git commands that throw away uncommitted work.

use baba_repo::git::State;
use camino::Utf8Path;

use super::{is_fresh, top};
use crate::args::{Args, listed};
use crate::judge::Judge;
use crate::paths::{Depth, below, exists};
use crate::pattern::{is_glob, wildcard};
use crate::{mark, rules};

pub(super) const CHANGES: &[State] = &[State::Modified, State::Staged];
/// What tells a file that is not there from a branch.
const EXTENSIONS: &str = "c cpp cs css go h html java js json jsx kt lock md php py rb rs sh sql swift toml ts tsx txt vue xml yaml yml";
const STASH_IT: &str = "Set the changes aside with `git stash push` (add `-- PATH` for some files), which can be undone, or commit them first.";

/// What earlier commands of the call did to the work tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tree {
    AsFound,
    Stashed,
    StashedWithUntracked,
    /// A stash was applied, so there are changes that git's status does not show yet.
    Unstashed,
}

impl Tree {
    pub fn keeps_changes(self) -> bool {
        matches!(self, Self::AsFound | Self::Unstashed)
    }

    pub fn keeps_untracked(self) -> bool {
        self != Self::StashedWithUntracked
    }
}

pub(super) fn check(judge: &mut Judge<'_>, subcommand: &str, args: &Args<'_>) {
    let forced = args.has_abbreviated("-f --force");
    match subcommand {
        "reset" if args.has_abbreviated("--hard") => discard(judge, &[":/"], CHANGES),
        "read-tree" if args.has("--reset") && args.has("-u") => discard(judge, &[":/"], CHANGES),
        "checkout-index" if forced => discard(judge, &[":/"], &[State::Modified]),
        "switch" if forced || args.has_abbreviated("--discard-changes") => {
            discard(judge, &[":/"], CHANGES)
        }
        "checkout" if !args.has("--ours --theirs -p --patch") => checkout(judge, args, forced),
        "restore" if args.has("--ours --theirs -p --patch") => {}
        "restore"
            if args.has_abbreviated("-W --worktree") || !args.has_abbreviated("-S --staged") =>
        {
            let states =
                if args.has_abbreviated("-S --staged") { CHANGES } else { &[State::Modified] };
            let paths: &[_] =
                if args.has("--pathspec-from-file") { &["."] } else { &args.operands };
            overwrite_from(judge, args.value("-s --source").unwrap_or("HEAD"), paths, states);
        }
        "clean" if !args.has_abbreviated("-n --dry-run -i --interactive") => {
            let states: &[_] = match (args.has("-X"), args.has("-x")) {
                (true, _) => &[State::Ignored],
                (_, true) => &[State::Untracked, State::Ignored],
                _ => &[State::Untracked],
            };
            discard(judge, if args.operands.is_empty() { &["."] } else { &args.operands }, states);
        }
        "rm" if !args.has("--cached -n --dry-run") => {
            args.operands.iter().for_each(|path| judge.write_tree(path));
            if forced {
                discard(judge, &args.operands, CHANGES);
            }
        }
        "worktree" if args.operand(0) == "remove" && forced => {
            let path = judge.locate(&judge.scope.cwd.clone(), args.operand(1), true);
            if exists(&path.join(".git")) {
                judge.change_folder(args.operand(1));
                discard(judge, &["."], &[State::Modified, State::Staged, State::Untracked]);
            } else {
                judge.delete(args.operand(1), Depth::Tree);
            }
        }
        "submodule" if args.operand(0) == "deinit" && forced => {
            judge.refuse(
                &rules::DISCARD_CHANGES,
                "This discards the submodule's uncommitted changes.",
                "Leave out `--force`, so that git checks for changes first.",
            );
        }
        "stash" => stash(judge, args),
        _ => {}
    }
}

fn checkout(judge: &mut Judge<'_>, args: &Args<'_>, forced: bool) {
    let first = args.operand(0);
    let revisions = args.dashes.unwrap_or_else(|| {
        let looks_like_file = listed(EXTENSIONS, baba_repo::path::extension(first));
        let is_path = looks_like_file
            || is_glob(first)
            || first.starts_with(':')
            || judge.selection(first).is_some()
            || exists(&judge.scope.cwd.join(first));
        usize::from(!is_path || args.has("-b -B --orphan -t --track --detach"))
    });
    match args.operands_from(revisions) {
        [] if forced => discard(judge, &[":/"], CHANGES),
        paths if revisions == 0 => discard(judge, paths, &[State::Modified]),
        paths => overwrite_from(judge, first, paths, CHANGES),
    }
}

/// Bringing back from another commit a file that is plainly absent loses nothing.
fn overwrite_from(judge: &mut Judge<'_>, revision: &str, paths: &[&str], states: &[State]) {
    let is_absent = |text: &str| {
        let path = judge.scope.cwd.join(text);
        let is_literal = mark::is_known(text) && !is_glob(text) && !text.starts_with(':');
        revision != "HEAD"
            && is_literal
            && !exists(&path)
            && path.parent().is_some_and(Utf8Path::is_dir)
    };
    let paths: Vec<_> = paths.iter().copied().filter(|path| !is_absent(path)).collect();
    discard(judge, &paths, states);
}

fn stash(judge: &mut Judge<'_>, args: &Args<'_>) {
    match args.operand(0) {
        "drop" if judge.tree == Tree::Unstashed && args.operands.len() == 1 => {}
        "drop" | "clear" if !is_fresh(judge) => judge.refuse(
            &rules::DROP_STASH,
            "A stash may be the only copy of somebody's work.",
            "Leave it: a stash does no harm. `git stash pop` applies one and then drops it.",
        ),
        "pop" | "apply" => judge.tree = Tree::Unstashed,
        "" | "push" | "save"
            if args.operands.len() <= 1
                && !args.has("-k --keep-index -p --patch -S --staged")
                && top(judge).as_ref() == Some(&judge.place.root) =>
        {
            judge.tree = if args.has("-u -a --include-untracked --all") {
                Tree::StashedWithUntracked
            } else {
                Tree::Stashed
            };
        }
        _ => {}
    }
}

/// Refuses if a file in one of `states` matches one of `pathspecs`.
pub(super) fn discard(judge: &mut Judge<'_>, pathspecs: &[&str], states: &[State]) {
    if pathspecs.is_empty() || is_fresh(judge) {
        return;
    }
    let cleans = !states.contains(&State::Modified);
    let instead = if cleans {
        "See what would go with `git clean -n`, and delete the files that you made by name. `git stash push -u` sets all of it aside."
    } else {
        STASH_IT
    };
    let top = top(judge).filter(|_| judge.tree != Tree::Unstashed);
    let Some((work, top)) = top.and_then(|top| Some((judge.work_below(&top)?, top))) else {
        return judge.refuse(
            &rules::DISCARD_CHANGES,
            "This discards uncommitted work, and git cannot say that there is none.",
            instead,
        );
    };
    for pathspec in pathspecs {
        if !judge.spend(100 + work.len()) {
            return;
        }
        let path = match pathspec.strip_prefix(":/") {
            Some(rest) => top.join(rest),
            None if !mark::is_known(pathspec) || pathspec.starts_with(':') => top.clone(),
            None => judge.locate(&judge.scope.cwd.clone(), pathspec, false),
        };
        let covers = |file: &Utf8Path| {
            below(file, &path).is_some()
                || is_glob(pathspec) && wildcard(path.as_str(), file.as_str())
        };
        let lost: Vec<_> = work
            .iter()
            .filter(|(file, state)| {
                states.contains(state) && covers(file) && !file.ends_with(".git")
            })
            .collect();
        for (file, _) in lost.iter().take(64) {
            let others = if lost.len() > 1 {
                format!(" and {} more", lost.len() - 1)
            } else {
                String::new()
            };
            let what = if cleans { "deletes" } else { "discards the uncommitted changes in" };
            let reason =
                format!("This {what} {}{others}, which git cannot bring back.", judge.shown(file));
            judge.refuse_path(&rules::DISCARD_CHANGES, file, reason, instead);
        }
        let is_deleted = judge
            .status(&top)
            .is_some_and(|all| all.iter().any(|entry| top.join(&entry.path).starts_with(&path)));
        if !exists(&path) && !is_glob(pathspec) && !is_deleted {
            if cleans {
                judge.delete(path.as_str(), Depth::Tree);
            } else {
                let reason = format!(
                    "{} was not found from here, so it is assumed to hold uncommitted work.",
                    judge.shown(&path)
                );
                judge.refuse_path(&rules::DISCARD_CHANGES, &path, reason, instead);
            }
        }
    }
}
