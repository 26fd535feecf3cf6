//! The built-in rules. Their ids are stable, because settings name them.

use crate::Decision;

#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    pub id: &'static str,
    pub default: Decision,
    /// What it stops, in one line.
    pub summary: &'static str,
}

macro_rules! rules {
    ($($name:ident $id:literal $default:ident $summary:literal)+) => {
        $(pub(crate) const $name: Rule = Rule { id: $id, default: Decision::$default, summary: $summary };)+
        pub const RULES: &[Rule] = &[$($name),+];
    };
}

rules! {
    DELETE_OUTSIDE "delete-outside" Block "Deleting outside the repository, other than caches and temporary files"
    DELETE_REPOSITORY "delete-repository" Block "Deleting the repository or its `.git`"
    DELETE_WORK "delete-work" Ask "Deleting files that git cannot bring back"
    DELETE_UNKNOWN "delete-unknown" Ask "Recursive deletion of a path that is only known when the command runs"
    WIPE_DEVICE "wipe-device" Block "Formatting or overwriting a disk"
    RECURSIVE_PERMISSIONS "recursive-permissions" Ask "Changing the owner or mode of a whole home or system folder"
    DISCARD_CHANGES "discard-changes" Block "Git commands that throw away uncommitted work"
    DROP_STASH "drop-stash" Ask "Dropping stashed work"
    FORCE_PUSH "force-push" Block "Overwriting a remote's history"
    DELETE_REMOTE_REF "delete-remote-ref" Ask "Deleting a remote branch or tag"
    LOSE_COMMITS "lose-commits" Ask "Deleting or moving the only branch that holds some commits"
    ERASE_HISTORY "erase-history" Block "Rewriting all history, or erasing the reflog and unreachable commits"
    SKIP_HOOKS "skip-hooks" Block "Skipping or switching off git's hooks"
    DESTROY_DATA "destroy-data" Block "Dropping, truncating or emptying through a database client"
    RESET_DATABASE "reset-database" Ask "A framework's command that drops or resets its database"
    DESTROY_INFRASTRUCTURE "destroy-infrastructure" Block "Destroying cloud, cluster or hosted resources"
    DELETE_WORKLOAD "delete-workload" Ask "Deleting Kubernetes resources that a manifest can make again"
    DELETE_VOLUMES "delete-volumes" Ask "Deleting container volumes"
    READ_SECRET "read-secret" Block "Printing, reading or uploading a secret file"
    RUN_DOWNLOAD "run-download" Block "Handing a download to a shell or an interpreter"
    EDIT_POLICY "edit-policy" Block "Changing this policy or the user's settings"
    EDIT_BASELINE "edit-baseline" Ask "Changing the baseline of accepted findings"
    EDIT_HOOKS "edit-hooks" Block "Changing a client's hook wiring or git's hooks"
    EDIT_HOOK_MANAGER "edit-hook-manager" Ask "Changing a hook manager's configuration"
    EDIT_GIT "edit-git" Block "Changing files in `.git` by hand"
    EDIT_BOARD "edit-board" Block "Text edits to `.project/*.json` and its archive"
    PROTECTED_PATH "protected-path" Block "Changing a path that `guard.protect` lists"
    WEAKEN_CHECKS "weaken-checks" Ask "`baba` commands that switch off or loosen its own checks"
    MCP_SERVER "mcp-server" Block "Calling an MCP server that `guard.mcp_servers` does not list"
    WRONG_SHELL "wrong-shell" Block "A command in another shell's syntax"
    NETWORK "network" Block "In our own agent's sandbox, a command that needs the network"
    WRITE_OUTSIDE "write-outside" Block "In our own agent's sandbox, writing outside the worktree"
    UNPARSABLE "unparsable" Ask "A command that cannot be parsed, or is past a limit"
}
