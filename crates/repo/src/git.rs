//! Questions for the `git` program, asked without running anything that a repository configures.

use std::process::{Command, Stdio};

use camino::Utf8Path;

/// Whether git tracks `path` or anything below it. False outside a work tree, or without git.
pub fn tracks(root: &Utf8Path, path: &str) -> bool {
    Command::new("git")
        .args(["--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false"])
        .args(["-C", root.as_str(), "ls-files", "-z", "--", path])
        .stdin(Stdio::null())
        .stderr(Stdio::null())
        .output()
        .is_ok_and(|output| !output.stdout.is_empty())
}

/// Whether the user's own ignore file (`core.excludesFile`) covers `file`.
pub fn user_ignores(file: &str) -> bool {
    static RULES: std::sync::LazyLock<ignore::gitignore::Gitignore> =
        std::sync::LazyLock::new(|| ignore::gitignore::Gitignore::global().0);
    RULES.matched_path_or_any_parents(file, false).is_ignore()
}
