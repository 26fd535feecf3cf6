//! Our own files: the settings, the approvals, the ledger and the state folders.

use baba_agent::Runs;
use baba_harness::config::{self, Source};
use baba_repo::settings::FormatError;
use baba_repo::{Home, Ledger, PlanError, git, plan, state};

use super::{Found, Patient, Problem};

pub(super) fn check(patient: &Patient<'_>) -> Found {
    let Patient { root, workspace, commands, .. } = patient;
    let unreadable = |error: &FormatError, remediation| {
        Problem::error("settings-unreadable", error, remediation).about([&error.file])
    };
    let correct =
        "Correct the file. Until then most commands stop, and the hooks use the built-in policy";
    let mut problems: Vec<_> = workspace.unread.iter().map(|it| unreadable(it, correct)).collect();
    problems.extend(workspace.mistakes.iter().map(|mistake| {
        let remediation = "Correct or remove it, since it has no effect";
        Problem::warning("setting-ignored", mistake, remediation).about([&mistake.file])
    }));
    match &patient.snapshot {
        Some(Err(error)) => {
            let remediation = "Correct it: a pattern to exclude is a line of .gitignore";
            problems.push(Problem::error("walk-fails", error, remediation));
        }
        Some(Ok(snapshot)) => {
            problems.extend(baba_score::Config::load(snapshot).err().map(|error| {
                Problem::error(
                    "settings-unreadable",
                    error,
                    "Correct the file, or `scan` and `fix` stop",
                )
            }))
        }
        None => {}
    }
    if let Err(error) = Ledger::load(root) {
        problems
            .push(unreadable(&error, "Restore it from git; in a merge conflict, take either side"));
    }

    let settings = config::list(workspace).unwrap_or_else(|error| {
        problems.push(unreadable(&error, "Correct or remove the file, and approve commands anew"));
        Vec::new()
    });
    let unapproved = settings.iter().filter(|setting| setting.approved == Some(false));
    let unapproved: Vec<_> = unapproved.map(|setting| setting.key.as_str()).collect();
    if !unapproved.is_empty() {
        let message = format!("Not used until you approve: {}", unapproved.join(", "));
        let remediation = "Read them with `baba config list`, and approve them if you trust them";
        let problem = Problem::warning("unapproved", message, remediation);
        problems.push(problem.run(commands.baba(&["config", "trust"])));
    }
    problems.extend(state_in_repository(patient));
    problems.extend(own_folders(patient.home));

    let changed = settings.iter().filter(|setting| setting.source != Source::Default).count();
    let summary = match changed {
        _ if !workspace.unread.is_empty() => "Not all can be read.".into(),
        0 => "All at their defaults.".into(),
        _ => format!("{changed} set; `baba config list` shows where."),
    };
    Found::of(summary, problems)
}

/// State that is tracked is left to the check of committed files.
fn state_in_repository(Patient { root, commands, .. }: &Patient<'_>) -> Vec<Problem> {
    let mut problems = Vec::from_iter(match plan::was_interrupted(root) {
        Ok(false) | Err(PlanError::StateIsTracked) => None,
        Ok(true) => {
            let message = "A change to your files stopped halfway, unless it is still running";
            let problem = Problem::error("fix-interrupted", message, "Take it back");
            Some(problem.run(commands.baba(&["fix", "--undo"])))
        }
        Err(error) => {
            let remediation =
                format!("Move {} aside: it holds a report and the undo journal", state::DIR);
            Some(Problem::error("state-unusable", error, &remediation))
        }
    });
    let top = git::top(root).unwrap_or(root);
    let is_tracked = |name| git::tracks(top, &format!(".agent/{name}"));
    if let Err(error) = Runs::open(top)
        && !["runs", "state.json", "loop"].into_iter().any(is_tracked)
    {
        problems.push(Problem::error(
            "state-unusable",
            &error,
            error.remedy().unwrap_or("remove it"),
        ));
    }
    problems
}

fn own_folders(home: Option<&Home>) -> Vec<Problem> {
    let Some(home) = home else {
        let message = "There is no home folder for approvals, worktrees and the graph's index";
        return vec![Problem::error("no-home", message, "Set HOME to an absolute path")];
    };
    let folders = [
        (&home.config, "XDG_CONFIG_HOME"),
        (&home.state, "XDG_STATE_HOME"),
        (&home.cache, "XDG_CACHE_HOME"),
    ];
    let unwritable = folders.into_iter().filter_map(|(folder, variable)| {
        let existing = folder.ancestors().find(|dir| dir.exists())?;
        (!baba_repo::is_writable_folder(existing)).then(|| {
            let remediation = format!("Make it a folder that you can write, or set {variable}");
            Problem::error("home-unwritable", format!("{existing} cannot be written"), &remediation)
        })
    });
    unwritable.collect()
}
