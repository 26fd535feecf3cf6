//! What must hold before a run is done: the gates on the change, and the project's own tests.

mod gates;
mod tests;

use serde::{Deserialize, Serialize};

pub use self::tests::VARIABLES as CHECK_VARIABLES;
use crate::Event;
use crate::agent::{Agent, Halt};
use crate::transcript::Entry;

/// The test command that the base commit has. The agent's edits can change only what it calls.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Gate {
    pub command: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Check {
    /// A command, or `wrap`.
    pub name: String,
    pub verdict: Verdict,
    /// Masked, and empty if it passed.
    pub output: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    Failed,
    /// It fails, with nothing that the base commit does not fail with too.
    FailedBefore,
    /// Its program is not there, on the base commit either.
    Untried,
}

impl Verdict {
    pub fn words(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::FailedBefore => "fails as it does on the base commit",
            Self::Untried => "could not start, so nothing was tested",
        }
    }
}

impl Check {
    pub(crate) fn told(&self) -> String {
        format!("`{}` {}.\n{}", self.name, self.verdict.words(), self.output).trim_end().to_owned()
    }
}

impl Agent<'_> {
    /// What the model must be told, unless the work can be called done.
    pub fn check(&mut self) -> Result<Option<String>, Halt> {
        let (state, tree) = (self.state(), self.site.git().content()?);
        let has = |checks: &[Check], verdict| checks.iter().any(|check| check.verdict == verdict);
        let was_told_of_old = has(&state.report.checks, Verdict::FailedBefore);
        let is_own = |command: &str| {
            state.report.checks.iter().any(|check| check.name == self.events.mask_command(command))
        };
        let is_current =
            state.checked_tree.as_ref() == Some(&tree) && self.test_command().is_none_or(is_own);
        if is_current && !has(&state.report.checks, Verdict::Failed) {
            return Ok(None);
        }

        let mut checks = vec![self.gates(&tree)?];
        self.events.emit(Event::Checked(checks[0].clone()));
        for command in self.test_commands()? {
            let check = self.test(&command, &tree)?;
            self.events.emit(Event::Checked(check.clone()));
            checks.push(check);
            if checks.last().is_some_and(|check| check.verdict == Verdict::Failed) {
                break;
            }
        }
        self.sweep(&tree)?;
        // What the tests changed, such as a lock file, is part of what they checked.
        self.record(Entry::Checked { tree: self.site.git().content()?, checks: checks.clone() })?;
        let told = |verdict| {
            checks
                .iter()
                .filter(|check| check.verdict == verdict)
                .map(Check::told)
                .collect::<Vec<_>>()
        };
        if let Some(first) = checks.iter().find(|check| check.verdict == Verdict::Failed) {
            let told = told(Verdict::Failed).join("\n\n");
            self.strikes.add(
                &format!("the model said that it was done, and `{}` failed\n{tree}", first.name),
                "",
            )?;
            return Ok(Some(format!("Not done yet. Mend this, then finish again.\n\n{told}")));
        }
        let old = told(Verdict::FailedBefore).pop().filter(|_| !was_told_of_old);
        Ok(old.map(|old| format!("You broke nothing new. If the task covers this failure, mend it; if not, finish again and mention it.\n\n{old}")))
    }

    /// Removes the files that the tests have added to `tree`.
    fn sweep(&self, tree: &str) -> Result<(), Halt> {
        let git = self.site.git();
        if self.site.bench.is_worktree() {
            let added =
                ["diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", tree, &git.content()?];
            for file in git.ask_list(&added)? {
                let _ = std::fs::remove_file(git.tree().join(file));
            }
        }
        Ok(())
    }

    pub fn test_command(&self) -> Option<&str> {
        let detected = self.state().detected.as_ref().map(|gate| &*gate.command);
        self.options.check.as_deref().or(detected).filter(|command| !command.trim().is_empty())
    }
}
