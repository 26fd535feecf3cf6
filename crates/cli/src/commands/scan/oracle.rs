//! A second opinion from the harness-score that the user has installed.

use std::env;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use baba_repo::secret::mask;
use baba_score::{Baseline, Report, Score};
use camino::Utf8Path;
use serde::Serialize;

const PROGRAM: &str = if cfg!(windows) { "harness-score.cmd" } else { "harness-score" };
const TIME_LIMIT: Duration = Duration::from_secs(15);
const MAX_OUTPUT_BYTES: u64 = 16 << 20;

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Oracle {
    Absent {
        reason: String,
    },
    Failed {
        reason: String,
    },
    Compared {
        version: String,
        agrees: bool,
        level: u8,
        score: Score,
        differences: Vec<Difference>,
    },
}

/// Whether each side passes a check; `None` if it has no such check.
#[derive(Serialize)]
pub struct Difference {
    id: String,
    ours: Option<bool>,
    theirs: Option<bool>,
}

impl Oracle {
    pub fn consult(report: &Report, config: Option<&Utf8Path>) -> Self {
        let folders = trusted_path(&report.root);
        let mut programs = folders.iter().map(|folder| folder.join(PROGRAM));
        let Some(program) = programs.find(|p| p.is_file() && is_outside(p, &report.root)) else {
            let reason = "harness-score is not on PATH (one inside the repository is never run)";
            return Self::Absent { reason: reason.to_owned() };
        };
        let ask = || {
            let mut command = Command::new(&program);
            // Its interpreter is looked up on PATH too.
            command.env("PATH", env::join_paths(&folders).map_err(io::Error::other)?);
            command.args([report.root.as_str(), "--json"]);
            if let Some(config) = config {
                command.arg("--config").arg(std::path::absolute(config)?);
            }
            answer(command, TIME_LIMIT)
        };
        match ask() {
            Ok(theirs) => Self::compare(report, &theirs),
            Err(error) => Self::Failed { reason: format!("{} failed: {error}", program.display()) },
        }
    }

    fn compare(report: &Report, theirs: &Baseline) -> Self {
        let ours = &report.maturity;
        let our_answer = |id: &str| ours.checks.iter().find(|c| c.id == id).map(|c| c.passed);
        let their_answer = |id: &str| theirs.checks.iter().find(|c| c.id == id).map(|c| c.passed);
        let only_theirs =
            theirs.checks.iter().map(|c| &*c.id).filter(|id| our_answer(id).is_none());
        let ids = ours.checks.iter().map(|check| check.id).chain(only_theirs);
        let differences: Vec<_> = ids
            .map(|id| Difference {
                id: id.to_owned(),
                ours: our_answer(id),
                theirs: their_answer(id),
            })
            .filter(|difference| difference.ours != difference.theirs)
            .collect();
        let (level, score) = (theirs.level.index, theirs.score);
        let agrees = differences.is_empty()
            && (level, score.earned) == (ours.level.index, ours.score.earned);
        Self::Compared { version: theirs.tool.version.clone(), agrees, level, score, differences }
    }

    pub fn describe(&self) -> Vec<String> {
        let word = |answer| match answer {
            Some(true) => "passes",
            Some(false) => "fails",
            None => "does not exist",
        };
        match self {
            Self::Absent { reason } | Self::Failed { reason } => {
                vec![format!("No answer: {reason}.")]
            }
            Self::Compared { version, agrees, level, score, differences } => {
                let verb = if *agrees { "agrees" } else { "differs" };
                let Score { earned, max, .. } = score;
                let summary = format!("Version {version} {verb}: L{level}, {earned}/{max} points.");
                let lines = differences.iter().map(|Difference { id, ours, theirs }| {
                    format!("{id} {} here, and {} there.", word(*ours), word(*theirs))
                });
                std::iter::once(summary).chain(lines).collect()
            }
        }
    }
}

/// The folders on PATH whose content the scanned repository does not decide.
fn trusted_path(root: &Utf8Path) -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path)
        .filter(|folder| folder.is_absolute() && is_outside(folder, root))
        .collect()
}

fn is_outside(path: &Path, root: &Utf8Path) -> bool {
    // When one package of a clone is scanned, the rest of that clone is no more to be trusted.
    let clone = root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root);
    let real = path.canonicalize().ok().zip(clone.canonicalize().ok());
    !path.starts_with(clone) && real.is_some_and(|(path, clone)| !path.starts_with(clone))
}

fn answer(mut command: Command, limit: Duration) -> io::Result<Baseline> {
    // Files, since a full pipe would stall it, and a stray child could hold one open.
    let (mut stdout, mut stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    // Version managers obey the working directory's files, so it must not be the repository.
    let elsewhere = tempfile::tempdir()?;
    command.current_dir(&elsewhere).stdin(Stdio::null());
    let mut child = command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let deadline = Instant::now() + limit;
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if Instant::now() > deadline {
            child.kill()?;
            child.wait()?;
            return Err(io::Error::other(format!("it gave no answer within {limit:?}")));
        }
        std::thread::sleep(Duration::from_millis(10));
    };
    // It exits 2 with a provisional report, so the output decides, not the status.
    serde_json::from_str(&contents(&mut stdout)?).or_else(|_| {
        let complaint = contents(&mut stderr)?;
        let complaint = complaint.lines().next().map(|line| format!(": {}", mask(line)));
        let complaint = complaint.unwrap_or_default();
        Err(io::Error::other(format!("it printed no report ({status}){complaint}")))
    })
}

fn contents(file: &mut std::fs::File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_hangs_is_stopped() {
        let mut command = Command::new("sleep");
        command.arg("60");
        let error = answer(command, Duration::from_millis(50)).unwrap_err();
        assert_eq!(error.to_string(), "it gave no answer within 50ms");
    }
}
