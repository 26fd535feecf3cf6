//! Git commands that lose commits, here or on a remote.

use baba_repo::git;

use super::{is_fresh, top};
use crate::args::{Args, listed};
use crate::judge::Judge;
use crate::mark::{self, shown};
use crate::pattern::any_wildcard;
use crate::rules;

const SHARED_BRANCHES: &str = "main master trunk develop production prod stable release release/*";
const ASK_TO_RUN: &str = "Leave the history as it is, or ask the user to run this themselves.";

pub(super) fn check(judge: &mut Judge<'_>, subcommand: &str, args: &Args<'_>) {
    if subcommand == "push" {
        return push(judge, args);
    }
    let forced = args.has_abbreviated("-f --force");
    let erases = match subcommand {
        "filter-branch" | "filter-repo" => !args.has("--analyze --dry-run --version"),
        "reflog" => listed("expire delete drop", args.operand(0)) && !args.has("-n --dry-run"),
        "gc" => args.value("--prune").is_some_and(|when| listed("now all", when)),
        "prune" => !args.has("-n --dry-run"),
        _ => false,
    };
    if erases && !is_fresh(judge) {
        let reason =
            format!("`git {subcommand}` here removes the means to get earlier commits back.");
        return judge.refuse(&rules::ERASE_HISTORY, reason, ASK_TO_RUN);
    }
    match subcommand {
        "branch" if args.has("-r --remotes") => {}
        "branch" if args.has("-D") || forced && args.has_abbreviated("-d --delete") => {
            for branch in &args.operands {
                abandon(judge, branch, None, &args.operands);
            }
        }
        "branch" if args.has("-M -C") || forced && args.has("-m --move") => {
            let source = if args.operands.len() > 1 { args.operand(0) } else { "HEAD" };
            args.operands.last().into_iter().for_each(|target| overwrite(judge, target, source));
        }
        "branch" if forced && !args.operands.is_empty() => {
            abandon(judge, args.operand(0), Some(args.operands.get(1).unwrap_or(&"HEAD")), &[]);
        }
        "checkout" | "switch" => {
            if let Some(branch) = args.value("-B -C --force-create") {
                overwrite(judge, branch, args.operands.first().unwrap_or(&"HEAD"));
            }
        }
        "update-ref" if args.has("-d") => {
            abandon(judge, args.operand(0).trim_start_matches("refs/heads/"), None, &[])
        }
        "reset"
            if args.has_abbreviated("--hard") && !matches!(args.operand(0), "" | "HEAD" | "@") =>
        {
            abandon(judge, "HEAD", Some(args.operand(0)), &[]);
        }
        _ => {}
    }
}

/// Creates a branch, or moves it if there is one.
fn overwrite(judge: &mut Judge<'_>, branch: &str, target: &str) {
    if top(judge).is_some_and(|top| {
        git::holders(&top, &format!("refs/heads/{branch}"), judge.deadline).is_ok()
    }) {
        abandon(judge, branch, Some(target), &[]);
    }
}

/// Refuses unless the commits of `branch` stay in `target`, or in a ref that is not `also_deleted`.
fn abandon(judge: &mut Judge<'_>, branch: &str, target: Option<&str>, also_deleted: &[&str]) {
    if is_fresh(judge) || !judge.spend(10_000) {
        return;
    }
    let deadline = judge.deadline;
    let is_kept = top(judge).filter(|_| mark::is_known(branch)).is_some_and(|top| {
        let (revision, own) = match branch {
            "HEAD" => (branch.to_owned(), git::branch(&top, deadline).unwrap_or_default()),
            _ => (format!("refs/heads/{branch}"), branch.to_owned()),
        };
        let survives = |holder: &String| {
            holder
                .strip_prefix("refs/heads/")
                .is_none_or(|name| name != own && !also_deleted.contains(&name))
        };
        git::holders(&top, &revision, deadline).is_ok_and(|holders| holders.iter().any(survives))
            || target.is_some_and(|target| git::is_ancestor(&top, &revision, target, deadline))
    });
    if !is_kept {
        let instead = match target {
            None => "Use `git branch -d`, which deletes only a merged branch, or leave the branch.",
            Some(_) => {
                "Keep the commits first with `git branch backup`, or undo them with `git revert`."
            }
        };
        judge.refuse(
            &rules::LOSE_COMMITS,
            format!("{} may hold commits that no other branch has.", shown(branch)),
            instead,
        );
    }
}

fn push(judge: &mut Judge<'_>, args: &Args<'_>) {
    if args.has_abbreviated("-n --dry-run") {
        return;
    }
    let refspecs = args.operands_from(1);
    if args.has("-f --force")
        || args.has_abbreviated("--mirror")
        || refspecs.iter().any(|refspec| refspec.starts_with('+'))
    {
        let instead = "Pull or rebase, then push without force. On a feature branch of your own, use `git push --force-with-lease`.";
        judge.refuse(
            &rules::FORCE_PUSH,
            "A forced push overwrites commits on the remote, other people's too.",
            instead,
        );
    } else if args.has_abbreviated("--force-with-lease") {
        let current =
            || top(judge).and_then(|top| git::branch(&top, judge.deadline)).unwrap_or_default();
        let targets = if refspecs.is_empty() { &["HEAD"] } else { refspecs }
            .iter()
            .flat_map(|refspec| refspec.rsplit(':').next());
        let mut branches = targets.map(|name| {
            if name == "HEAD" {
                current()
            } else {
                name.trim_start_matches("refs/heads/").to_owned()
            }
        });
        if let Some(branch) = branches.find(|branch| any_wildcard(SHARED_BRANCHES, branch)) {
            let reason = format!("This rewrites {}, which other people build on.", shown(&branch));
            judge.refuse(
                &rules::FORCE_PUSH,
                reason,
                "Push to a branch of your own, or undo the commits with `git revert`.",
            );
        }
    }
    if args.has_abbreviated("-d --delete --prune")
        || refspecs.iter().any(|refspec| refspec.len() > 1 && refspec.starts_with(':'))
    {
        judge.refuse(
            &rules::DELETE_REMOTE_REF,
            "This deletes a branch or tag on the remote, for everyone.",
            "Leave it, or ask the user to delete it.",
        );
    }
}
