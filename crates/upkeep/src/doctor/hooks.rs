//! Whether the clients in use, and git, call us.

use baba_guides::Writer;
use baba_harness::Caller;
use baba_harness::wire::Registry;
use baba_hooks::install::{CommitCheck, Obstacle, Placement, Wiring};
use baba_repo::plan::{GitHooks, PRE_COMMIT};
use baba_repo::settings::Part;
use baba_repo::{Ledger, Plan};

use super::{Found, NO_FILES, Patient, Problem};

const CORRECT: &str = "Correct the file, or the client goes without what is in it";

pub(super) fn are_installed(patient: &Patient<'_>) -> bool {
    let mut plan = Plan::new(patient.root);
    Wiring::ALL.iter().any(|wiring| wiring.is_installed(&mut plan))
        || CommitCheck::of(patient.root).is_installed()
}

pub(super) fn check(patient: &Patient<'_>) -> Found {
    let Some(snapshot) = patient.snapshot() else { return Found::skipped(NO_FILES) };
    let fix = &patient.workspace.settings.fix;
    let ledger = Ledger::load(patient.root).unwrap_or_default();
    let in_use = baba_guides::clients_in_use(&Writer::new(snapshot, &ledger, false), &fix.targets);
    let is_declined = |caller: Caller| {
        fix.skip.contains(&Part::Hooks) || ledger.get(&caller.ledger_key()).is_some()
    };
    let (mut wired, mut declined) = (Vec::new(), Vec::new());
    let (mut missing, mut problems) = (Vec::new(), Vec::new());

    for wiring in Wiring::ALL {
        let (caller, file) = (Caller::Client(wiring.client), wiring.file);
        let is_wanted = in_use.contains(&wiring.client) && !is_declined(caller);
        // This plan is never applied.
        let mut plan = Plan::new(patient.root);
        let is_installed = wiring.is_installed(&mut plan);
        problems.extend(wiring.switched_off(&plan).filter(|_| is_installed).map(|remediation| {
            let message = format!("The hooks of {} are switched off", wiring.title);
            Problem::warning("hooks-off", message, &remediation)
        }));
        match wiring.add(&mut plan) {
            Err(Obstacle::Json(cause)) => problems.push(unreadable(file, &cause.to_string())),
            Err(cause) if is_wanted => {
                let message = format!("The hooks in {file} cannot be looked at: {cause}");
                problems.push(Problem::warning("hooks-unknown", message, "Make it a regular file"));
            }
            Ok(true) if is_installed => {
                let message = format!("{file} calls baba on some events only");
                let problem = Problem::warning("hooks-partial", message, "Add the others");
                problems.push(problem.run(install(patient, &[caller])));
            }
            Ok(true) if is_wanted => missing.push((caller, wiring.title)),
            Ok(true) if in_use.contains(&wiring.client) => declined.push(wiring.title),
            _ => {}
        }
        wired.extend(is_installed.then_some(wiring.title));
    }
    for registry in Registry::ALL {
        let is_known = problems.iter().any(|problem| problem.files == [registry.file]);
        let fault = registry.fault(&mut Plan::new(patient.root)).filter(|_| !is_known);
        problems.extend(fault.map(|cause| unreadable(registry.file, &cause)));
    }

    let (commit_check, mut notes) = (CommitCheck::of(patient.root), Vec::new());
    let placement = commit_check.add(snapshot, &mut Plan::new(patient.root), &mut notes);
    if commit_check.is_installed() {
        wired.push("git");
        problems.extend(inactive(patient, notes.pop()));
    } else if is_declined(Caller::Git) {
        declined.push("git");
    } else if placement != Placement::Missing {
        missing.push((Caller::Git, "git's pre-commit hook"));
    } else if let Some(note) = notes.pop() {
        let cause = note.split_once(". Have `sh`").map_or(&*note, |(cause, _)| cause);
        let remediation = "Add it by hand: `baba hook install --dry-run` prints the line";
        problems.push(Problem::warning("pre-commit-blocked", cause, remediation));
    }
    if !missing.is_empty() {
        let (callers, titles): (Vec<_>, Vec<_>) = missing.into_iter().unzip();
        let message = format!("No guard or check runs in: {}", titles.join(", "));
        let problem = Problem::warning("hooks-missing", message, "Install the hooks");
        problems.push(problem.run(install(patient, &callers)));
    }
    let mut summary = match wired.is_empty() {
        true => "None installed.".into(),
        false => format!("Installed for {}.", wired.join(", ")),
    };
    if !declined.is_empty() {
        summary += &format!(" Taken out for {}.", declined.join(", "));
    }
    Found::of(summary, problems)
}

fn unreadable(file: &str, cause: &str) -> Problem {
    let message = format!("{file}: {}", cause.trim_end_matches("; correct that and run again"));
    Problem::error("client-settings-unreadable", message, CORRECT).about([file])
}

fn install(patient: &Patient<'_>, callers: &[Caller]) -> Option<String> {
    let names: Vec<_> = callers.iter().map(|caller| caller.name()).collect();
    patient.commands.baba(&["hook", "install", "--targets", &names.join(",")])
}

/// The check is written down, and git does not run it.
fn inactive(patient: &Patient<'_>, first_step: Option<String>) -> Option<Problem> {
    let rule = "pre-commit-inactive";
    if let Some(note) = first_step {
        return Some(Problem::warning(rule, "The hook manager is not set up in this clone", &note));
    }
    let hook = GitHooks::of(patient.root)?.active_dir.join(PRE_COMMIT);
    (cfg!(unix) && !baba_repo::is_executable(&hook.metadata().ok()?)).then(|| {
        let message = "The pre-commit hook is not executable, so git passes it over";
        let command = patient.commands.of(&["chmod", "+x", hook.as_str()]);
        Problem::warning(rule, message, "Make it so").run(command)
    })
}
