//! The shells that commands run in, and what `PATH` gives them. No program on it is started.

use std::env;
use std::path::{Path, PathBuf};

use camino::Utf8Path;

use super::{Found, Patient, Problem, hooks};
use crate::search_path::{self, TEMPORARY, TEMPORARY_REMEDY, find};

pub(super) fn check(patient: &Patient<'_>) -> Found {
    let folders = search_path::folders();
    let (agents, _) = baba_sandbox::shell();
    let mut problems = Vec::from_iter(ourselves(patient, &folders));
    if folders.iter().any(|folder| folder.is_relative()) {
        problems.push(Problem::warning(
            "path-relative",
            "PATH has an empty or relative entry, so a repository's file can pass for a program",
            "Remove it in your shell's start-up file; `~` in quotes and a stray colon both make one",
        ));
    }
    if cfg!(unix) && find("sh", &folders).is_none() {
        let message = "There is no `sh` on PATH, and hooks, checks and gates are run with it";
        problems.push(Problem::error("sh-missing", message, "Add /bin to PATH"));
    }
    if cfg!(unix) && !agents.ends_with("bash") {
        let message = format!("The agent's commands run in {agents}, and models write for bash");
        problems.push(Problem::warning("bash-missing", message, "Install bash"));
    }
    let yours = match (&patient.commands.shell, patient.commands.knows_shell()) {
        (Some(name), true) => format!("Yours is {name}"),
        (Some(name), false) => format!("Yours is {name}, and the commands here are written for sh"),
        (None, _) => "SHELL is not set".into(),
    };
    Found::of(format!("{yours}; the agent's is {agents}."), problems)
}

/// By size first, since the program is large.
fn is_same(one: &Path, other: &Path) -> bool {
    let size = |file: &Path| file.metadata().map(|found| found.len()).ok();
    one.canonicalize().ok() == other.canonicalize().ok()
        || size(one) == size(other) && std::fs::read(one).ok() == std::fs::read(other).ok()
}

/// Hooks and editors start us as `baba`, whichever name this process has.
fn ourselves(patient: &Patient<'_>, folders: &[PathBuf]) -> Option<Problem> {
    if search_path::is_baba_temporary() {
        return Some(Problem::warning("baba-temporary", TEMPORARY, TEMPORARY_REMEDY));
    }
    let folder = env::current_exe().ok()?.parent()?.to_owned();
    let own = find("baba", std::slice::from_ref(&folder));
    let remediation = match own {
        Some(_) => "Put its folder first on PATH, also in your shell's start-up file",
        None => "Link this program as `baba` in a folder on PATH",
    };
    let problem = match (find("baba", folders), &own) {
        (None, _) if hooks::are_installed(patient) => {
            let message = "`baba` is not on PATH, so the hooks let everything through";
            Problem::error("baba-not-on-path", message, remediation)
        }
        (None, _) => {
            let message = "`baba` is not on PATH, where hooks and editors look for it";
            Problem::warning("baba-not-on-path", message, remediation)
        }
        (Some(found), Some(own)) if !is_same(&found, own) => {
            let message =
                format!("Hooks and editors start {}, which is not this build", found.display());
            Problem::warning("another-baba", message, remediation)
        }
        (Some(_), _) => return None,
    };
    let folder = Utf8Path::from_path(&folder).filter(|_| own.is_some());
    Some(problem.run(folder.and_then(|folder| patient.commands.put_first_on_path(folder))))
}
