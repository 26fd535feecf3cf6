//! The one file of git's that a plan may change: the pre-commit hook in git's own folder.

use std::process::{Command, Stdio};

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use super::{Plan, PlanError};
use crate::path;

pub const PRE_COMMIT: &str = "pre-commit";

/// Where git keeps a work tree's hooks, as absolute paths.
#[derive(Debug, Clone)]
pub struct GitHooks {
    /// The folder that hooks run in.
    pub top: Utf8PathBuf,
    /// In git's own folder, which linked work trees share. It may itself be a link.
    pub own_dir: Utf8PathBuf,
    /// The folder that git reads, by `core.hooksPath` if that is set, with links followed.
    pub active_dir: Utf8PathBuf,
}

impl GitHooks {
    /// `None` outside a work tree, or without git.
    pub fn of(root: &Utf8Path) -> Option<Self> {
        let top = crate::git::top(root)?;
        let output = Command::new("git")
            .args(["-C", top.as_str(), "rev-parse", "--git-common-dir", "--git-path", "hooks"])
            .stdin(Stdio::null())
            .output()
            .ok()
            .filter(|output| output.status.success())?;
        let answer = String::from_utf8(output.stdout).ok()?;
        let [common, active] = answer.lines().collect::<Vec<_>>()[..] else { return None };
        Some(Self {
            top: top.to_owned(),
            own_dir: resolve(&top.join(common)).join("hooks"),
            active_dir: resolve(&top.join(active)),
        })
    }
}

/// Follows links as far as the path exists.
fn resolve(path: &Utf8Path) -> Utf8PathBuf {
    let real = dunce::canonicalize(path).ok().and_then(|real| real.try_into().ok());
    real.unwrap_or_else(|| match (path.parent(), path.components().next_back()) {
        (Some(parent), Some(Utf8Component::Normal(name))) => resolve(parent).join(name),
        _ => path.to_owned(),
    })
}

impl Plan {
    /// Lets this plan change the hook in git's own folder, and returns its path from the root.
    pub fn admit_git_hook(&mut self, hooks: &GitHooks) -> Result<String, PlanError> {
        let file = hooks.own_dir.join(PRE_COMMIT);
        let slashed = |path: &Utf8Path| path.iter().collect::<Vec<_>>().join("/");
        let path = path::relative(&slashed(&self.root), &slashed(&file));
        if hooks.own_dir.is_symlink() || file.is_symlink() {
            return Err(PlanError::Unusable { path, cause: "is a link, or behind one" });
        }
        self.git_hook = Some(path.clone());
        Ok(path)
    }

    /// An empty plan for `path`. Git is asked afresh, so a journal cannot name a hook of its choice.
    pub(super) fn reaching(root: &Utf8Path, path: &str) -> Self {
        let mut plan = Self::new(root);
        if path::name(path) == PRE_COMMIT
            && let Some(hooks) = GitHooks::of(root)
        {
            // Behind a link it stays out of reach, like the rest of git's folder.
            let _ = plan.admit_git_hook(&hooks);
        }
        plan
    }

    /// Whether `path` is the admitted hook, which belongs to this clone and not to the tree.
    pub fn is_git_hook(&self, path: &str) -> bool {
        self.git_hook.as_deref() == Some(path)
    }
}
