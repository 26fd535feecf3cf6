//! Commits, and the work trees that share them.

use camino::{Utf8Path, Utf8PathBuf};

use super::changes::{decode, read_blobs};
use super::{Version, git, output};

/// The id of `HEAD`, or before the first commit that of the empty tree. `None` outside git.
pub fn head_or_nothing(root: &Utf8Path) -> Option<String> {
    super::top(root)?;
    let id = output(git(root).args(["rev-parse", "--verify", "--quiet", "HEAD^{commit}"]))
        .or_else(|_| output(git(root).args(["hash-object", "-t", "tree", "--stdin"])));
    Some(id.ok()?.trim().to_owned())
}

/// A file's text in `HEAD`.
pub fn committed(root: &Utf8Path, path: &str, limit: u64) -> Version {
    let name = format!("HEAD:./{path}");
    let id = output(git(root).args(["rev-parse", "--verify", "--quiet", &name])).ok()?;
    read_blobs(root, [id.trim().to_owned()].iter(), limit).ok()?.pop().map(decode)
}

/// Where the commits written since `seconds`, when `HEAD` was `was`, begin. Whatever a pull, a
/// rebase or a change of branch has brought in since then lies at or below the answer.
pub fn last_commit_before(root: &Utf8Path, was: &str, seconds: i64) -> Option<String> {
    let format = ["--first-parent", "--max-count=1000", "--no-commit-header", "--format=%H %at %P"];
    let commits = output(git(root).arg("rev-list").args(format).args(["HEAD", "--"])).ok()?;
    commits.lines().find_map(|line| {
        let mut fields = line.split_whitespace();
        let (id, written) = (fields.next()?, fields.next()?.parse::<i64>().ok()?);
        (id == was || written < seconds || fields.count() > 1).then(|| id.to_owned())
    })
}

/// The checkout that `top` is a linked work tree of, if that checkout says so too.
pub fn main_work_tree(top: &Utf8Path) -> Option<Utf8PathBuf> {
    let follow = |base: &Utf8Path, file: Utf8PathBuf| {
        let text = crate::home::read(&file).ok()??.content;
        base.join(text.trim().trim_start_matches("gitdir: ")).canonicalize_utf8().ok()
    };
    let private = follow(top, Some(top.join(".git")).filter(|link| link.is_file())?)?;
    let common = follow(&private, private.join("commondir"))?;
    let is_registered = private.parent() == Some(&common.join("worktrees"))
        && follow(&private, private.join("gitdir"))? == top.join(".git");
    is_registered
        .then(|| common.parent().filter(|_| common.ends_with(".git")).unwrap_or(&common).into())
}
