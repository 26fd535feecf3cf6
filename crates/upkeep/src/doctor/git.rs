//! Whether there is a repository that a run can start from.

use baba_repo::git::{self, GitError};

use super::{Found, Patient, Problem};

pub(super) fn check(patient: &Patient<'_>) -> Found {
    let commands = &patient.commands;
    let git = match &patient.git {
        Ok(git) => git,
        Err(GitError::Start(cause)) => {
            let message = format!("git cannot be started: {cause}");
            let problem = Problem::error("git-missing", message, "Install git, and put it on PATH");
            return Found::of("Not installed.", [problem]);
        }
        Err(_) if git::top(patient.root).is_none() => {
            let message = "Runs, loops and the pre-commit check need a git repository";
            let problem = Problem::warning("no-repository", message, "Go to one, or start one");
            let is_home = patient.home.is_some_and(|home| home.dir.starts_with(patient.root));
            let command = commands.git(&["init"]).filter(|_| !is_home);
            return Found::of("Not a repository.", [problem.run(command)]);
        }
        Err(error) => {
            let problem = Problem::error("git-refuses", error, "Git itself says how to mend it");
            return Found::of("Git cannot read it.", [problem.run(commands.git(&["status"]))]);
        }
    };
    let mut problems = Vec::new();
    if git.head().is_err() {
        let message = "There is no commit for a run to start from";
        problems.push(Problem::warning("no-commit", message, "Add your files and commit them"));
    }
    if git.ask(&["rev-parse", "--verify", "refs/heads/agent"]).is_ok() {
        let message = "The branch `agent` keeps git from making the runs' branches, `agent/ID`";
        let problem = Problem::warning("branch-in-the-way", message, "Rename it");
        problems.push(problem.run(commands.git(&["branch", "-m", "agent", "agent-work"])));
    }
    let place = git.branch().map_or("a detached HEAD".into(), |name| format!("the branch {name}"));
    Found::of(format!("On {place}."), problems)
}
