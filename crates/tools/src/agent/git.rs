//! `git`: the few things for which an agent needs git on the host.

use baba_repo::git::{GitError, Pinned};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::tool::{Call, Effect};
use crate::{Served, ToolError};

const MAX_PATCH_BYTES: u64 = 1 << 20;

#[derive(Deserialize, JsonSchema)]
pub struct Git {
    pub action: GitAction,
    message: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum GitAction {
    Status,
    Diff,
    Commit,
    Push,
}

impl Call for Git {
    const NAME: &str = "git";
    const DESCRIPTION: &str = "commit takes every change. In run_shell, git can only read; undo with `git show HEAD:F > F`.";
    const EFFECT: Effect = Effect::Runs;

    fn run(self, served: &Served) -> Result<String, ToolError> {
        let git = served.bench()?.layout.git.as_ref();
        let git =
            git.ok_or_else(|| ToolError::new("This folder is not the top of a git repository."))?;
        let message = self.message.as_deref().unwrap_or_default().trim();
        if self.action == GitAction::Commit && message.is_empty() {
            return Err(ToolError::new("A commit needs a `message`."));
        }
        act(git, self.action, message).map_err(|error| ToolError::new(error.to_string()))
    }
}

fn act(git: &Pinned, action: GitAction, message: &str) -> Result<String, GitError> {
    let or_clean = |text: String| {
        if text.is_empty() { "Nothing has changed since the last commit.".into() } else { text }
    };
    match action {
        GitAction::Status => {
            let changes =
                git.ask(&["diff-tree", "-r", "-M", "--name-status", "HEAD", &git.content()?])?;
            Ok(format!(
                "On {}.\n{}",
                git.branch().as_deref().unwrap_or("no branch"),
                or_clean(changes)
            ))
        }
        GitAction::Diff => git.patch("HEAD", &git.content()?, MAX_PATCH_BYTES).map(or_clean),
        GitAction::Commit => match git.commit(&baba_gates::mask_prose(message))? {
            Some(id) => {
                let size = git.ask(&["diff-tree", "--shortstat", "HEAD^", "HEAD"])?;
                Ok(format!("Committed {id:.10}:{size}"))
            }
            None => Ok(or_clean(String::new())),
        },
        GitAction::Push => {
            let branch =
                git.branch().ok_or_else(|| GitError::Failed("HEAD is on no branch".into()))?;
            git.push("origin", &branch, None).map(|()| format!("Pushed {branch} to origin."))
        }
    }
}
