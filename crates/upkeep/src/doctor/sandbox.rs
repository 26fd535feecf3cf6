//! Which confinement works here, tried with a command of ours in an empty temporary folder.

use baba_repo::Home;
use baba_sandbox::{Confinement, Sandbox, SandboxError};
use baba_tools::agent::Layout;
use camino::Utf8PathBuf;

use super::{Found, Patient, Problem};

/// The kernel's switches, each with the value that forbids user namespaces and one that allows them.
const SWITCHES: [(&str, &str, &str); 3] = [
    ("kernel.apparmor_restrict_unprivileged_userns", "1", "0"),
    ("kernel.unprivileged_userns_clone", "0", "1"),
    ("user.max_user_namespaces", "0", "15000"),
];

pub(super) fn check(patient: &Patient<'_>) -> Found {
    let mut problems = missing_paths(patient);
    let summary = match trial(patient) {
        Ok((confinement, gaps)) => {
            if confinement == Confinement::Landlock {
                let message = format!("User namespaces do not work here. {}", gaps.join(" "));
                problems.push(with_switch(
                    patient,
                    "sandbox-weak",
                    &message,
                    "Allow user namespaces, for a sandbox without these gaps",
                ));
            }
            format!("Works, with {}.", confinement.describe())
        }
        Err(SandboxError::Unavailable { cause, remedy }) => {
            let message =
                format!("`run`, `eval` and `scan --verify` cannot confine commands: {cause}");
            problems.push(with_switch(patient, "sandbox-missing", &message, remedy));
            "None works.".into()
        }
        Err(error) => {
            let cause = std::error::Error::source(&error).map(|it| format!(": {it}"));
            let message = format!("{error}{}", cause.unwrap_or_default());
            let remediation = "Check TMPDIR, and the settings agent.readable and agent.writable";
            problems.push(Problem::error("sandbox-unusable", message, remediation));
            "It cannot be opened.".into()
        }
    };
    Found::of(summary, problems)
}

fn trial(patient: &Patient<'_>) -> Result<(Confinement, Vec<String>), SandboxError> {
    let scratch = tempfile::Builder::new().prefix("baba-").tempdir()?;
    let dir =
        Utf8PathBuf::try_from(scratch.path().canonicalize()?).map_err(|it| it.into_io_error())?;
    let (work, private) = (dir.join("work"), dir.join("private"));
    std::fs::create_dir(&work)?;
    let sandbox =
        Sandbox::open(Layout::spec(&work, &private, &patient.workspace.user.agent, patient.home))?;
    Ok((sandbox.confinement(), sandbox.gaps()))
}

fn with_switch(patient: &Patient<'_>, rule: &'static str, message: &str, remedy: &str) -> Problem {
    let forbidding = SWITCHES.iter().find(|(name, off, _)| {
        let file = format!("/proc/sys/{}", name.replace('.', "/"));
        std::fs::read_to_string(file).is_ok_and(|value| value.trim() == *off)
    });
    let Some((name, _, on)) = forbidding else { return Problem::warning(rule, message, remedy) };
    let remedy = format!("{remedy}. The command allows them for every user, until the next boot");
    let command = patient.commands.of(&["sudo", "sysctl", &format!("{name}={on}")]);
    Problem::warning(rule, message, &remedy).run(command)
}

fn missing_paths(patient: &Patient<'_>) -> Vec<Problem> {
    let agent = &patient.workspace.user.agent;
    let lists = [("agent.readable", &agent.readable), ("agent.writable", &agent.writable)];
    let paths =
        lists.into_iter().flat_map(|(key, paths)| paths.iter().map(move |path| (key, path)));
    let missing = paths.filter(|(_, path)| !Home::expand(patient.home, path).exists());
    let problem = |(key, path)| {
        let message = format!("{key} names {path}, which is not there");
        Problem::warning("sandbox-path-missing", message, "Make it, or correct the setting")
    };
    missing.map(problem).collect()
}
