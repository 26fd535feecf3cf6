//! Turns history into tasks: the commits whose tests fail before them and pass after.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use baba_agent::{Setup, at};
use baba_harness::{Depth, Survey};
use baba_repo::git::Pinned;
use baba_repo::settings::Job;
use baba_repo::{Approvals, Snapshot, WalkOptions, failures, home, tally};
use baba_sandbox::Ending;
use serde::Serialize;

use super::copy::{Unfit, last_words};
use super::files::{is_code, is_harness, is_hidden};
use super::grade::Grader;
use super::task::VERSION;
use super::{Lab, TASKS, Task, lock};
use crate::{Error, lines};

const MAX_FILES: usize = 40;
const MAX_LINES: u64 = 2000;
const MAX_PATCH_BYTES: usize = 1 << 20;
/// Older commits only get further from the dependencies that are installed.
const MAX_UNFIT_IN_A_ROW: usize = 25;
const LEAST_PATIENCE: Duration = Duration::from_secs(20);

pub struct Mining {
    /// Commits, or ranges as `git log` takes them. With none, all of `HEAD`'s history.
    pub revisions: Vec<String>,
    pub wanted: usize,
    pub max_commits: usize,
}

#[derive(Default, Serialize)]
pub struct Mined {
    /// In the file, with those that were there.
    pub tasks: usize,
    pub new: usize,
    pub commits: usize,
    /// Commits that change code and tests, and make no task.
    pub rejected: Vec<Rejection>,
    pub is_cancelled: bool,
    /// The clone lacks the older commits.
    pub is_shallow: bool,
}

#[derive(Serialize)]
pub struct Rejection {
    pub commit: String,
    pub reason: String,
}

#[derive(Default)]
struct Progress {
    /// Each with its place in the history.
    found: Vec<(usize, Task)>,
    rejected: Vec<(usize, Rejection)>,
    next: usize,
    unfit_in_a_row: usize,
    is_broken: bool,
}

pub fn mine(lab: &Lab<'_>, mining: &Mining) -> Result<Mined, Error> {
    let git = Pinned::of(lab.root())
        .map_err(|error| Error::new(error, "tasks are mined from a git repository's history"))?;
    let (commits, model) = (commits(&git, mining)?, commands(lab)?);
    let file = lines::own_file(lab.root(), TASKS)?;
    let mut tasks = if file.exists() { super::tasks(&file)? } else { Vec::new() };
    let wanted = if mining.revisions.is_empty() {
        mining.wanted.saturating_sub(tasks.len())
    } else {
        mining.wanted
    };

    let progress = Mutex::new(Progress::default());
    let outcome = lab.in_parallel(|| {
        loop {
            let (place, commit) = {
                let mut now = lock(&progress);
                let is_over = now.is_broken
                    || now.found.len() >= wanted
                    || now.unfit_in_a_row >= MAX_UNFIT_IN_A_ROW
                    || lab.is_cancelled();
                let Some(commit) = commits.get(now.next).filter(|_| !is_over) else {
                    return Ok(());
                };
                now.next += 1;
                (now.next, commit)
            };
            let is_known = tasks.iter().any(|task| task.commit.as_ref() == Some(commit));
            let tried = if is_known { Ok(None) } else { try_commit(lab, &git, commit, &model) };
            let mut now = lock(&progress);
            match tried.inspect_err(|_| now.is_broken = true)? {
                Some(Ok(task)) => {
                    (lab.tell)(&format!(
                        "✓ {commit:.10} {}",
                        task.problem_statement.lines().next().unwrap_or_default()
                    ));
                    now.found.push((place, task));
                    now.unfit_in_a_row = 0;
                }
                Some(Err(reason)) => {
                    (lab.tell)(&format!("- {commit:.10} {reason}"));
                    now.rejected.push((place, Rejection { commit: commit.clone(), reason }));
                    now.unfit_in_a_row += 1;
                }
                None => {}
            }
        }
    });
    let Progress { mut found, mut rejected, next, .. } = std::mem::take(&mut *lock(&progress));
    found.sort_by_key(|(place, _)| *place);
    rejected.sort_by_key(|(place, _)| *place);
    found.truncate(wanted);
    let new = found.len();
    for (_, task) in found {
        lines::append(&file, &task)?;
        tasks.push(task);
    }
    if !file.exists() {
        home::replace(&file, b"").map_err(at(&file))?;
    }
    outcome.or_else(|error| if matches!(error, Error::Cancelled) { Ok(()) } else { Err(error) })?;
    let rejected = rejected.into_iter().map(|(_, rejection)| rejection).collect();
    Ok(Mined {
        tasks: tasks.len(),
        new,
        commits: next,
        rejected,
        is_cancelled: lab.is_cancelled(),
        is_shallow: git.git_path("shallow").is_ok_and(|file| file.exists()),
    })
}

/// The newest first. A merge brings no change of its own.
fn commits(git: &Pinned, mining: &Mining) -> Result<Vec<String>, Error> {
    let mut args = vec!["rev-list", "--no-merges", "--min-parents=1"];
    // Git still follows a range.
    args.push(if mining.revisions.is_empty() { "HEAD" } else { "--no-walk=unsorted" });
    args.push("--end-of-options");
    args.extend(mining.revisions.iter().map(String::as_str).chain(["--"]));
    let listed = git
        .ask(&args)
        .map_err(|error| Error::new(error, "name commits or ranges, such as v1.0..HEAD"))?;
    Ok(listed.lines().take(mining.max_commits).map(str::to_owned).collect())
}

/// A task with only what all of them share.
fn commands(lab: &Lab<'_>) -> Result<Task, Error> {
    let snapshot = Snapshot::walk(lab.root(), &WalkOptions::default())?;
    let profile = Survey::of(&snapshot, &lab.workspace.settings, Depth::Stack).profile;
    let detected = |job: Job, flag: &str| {
        let none = || {
            Error::new(
                format!("no {} command was found", job.name()),
                format!("name one: {flag} COMMAND"),
            )
        };
        profile.command(job).map(str::to_owned).ok_or_else(none)
    };
    let setup_command = match &lab.setup {
        Some(Setup::Command(command)) => {
            Some(command.clone()).filter(|command| !command.trim().is_empty())
        }
        Some(Setup::Detected) => Some(detected(Job::Install, "--setup")?),
        None => None,
    };
    if let Some(command) = &setup_command {
        Approvals::update(lab.home, lab.root(), |all| all.extend([Setup::approval(command)]))?;
    }
    Ok(Task {
        version: Some(VERSION),
        repo: lab.root().file_name().unwrap_or_default().to_owned(),
        test_command: Some(lab.test.clone().map_or_else(|| detected(Job::Test, "--test"), Ok)?),
        setup_command,
        ..Task::default()
    })
}

/// `None` unless it changes both code and tests.
fn try_commit(
    lab: &Lab<'_>,
    git: &Pinned,
    commit: &str,
    model: &Task,
) -> Result<Option<Result<Task, Unfit>>, Error> {
    let base = git.ask(&["rev-parse", &format!("{commit}^")])?;
    let files = git.differing(&base, commit)?;
    if !files.iter().any(|file| is_code(file)) || !files.iter().any(|file| is_hidden(file)) {
        return Ok(None);
    }
    let unfit = |reason: &str| Ok(Some(Err(reason.to_owned())));
    let lines = || {
        Ok::<u64, Error>(
            git.stats(&base, commit)?.iter().map(|file| file.added + file.removed).sum(),
        )
    };
    if files.len() > MAX_FILES || lines()? > MAX_LINES {
        return unfit("it is over 40 files or 2,000 lines");
    } else if files.iter().any(|file| lab.workspace.policy.withholds(file, &lab.workspace.place)) {
        return unfit("it changes a secret file");
    }
    let part = |hidden: bool| {
        let patch =
            git.exact_patch(&base, commit, |file| is_hidden(file) == hidden && !is_harness(file))?;
        Ok::<_, Error>(String::from_utf8(patch).ok().filter(|patch| patch.len() <= MAX_PATCH_BYTES))
    };
    let (Some(patch), Some(test_patch)) = (part(false)?, part(true)?) else {
        return unfit("its patch is over 1 MB, or not UTF-8");
    };
    if baba_gates::mask_tokens(&patch) != patch {
        return unfit("its patch holds a token");
    }
    let problem_statement =
        statement(&git.ask(&["rev-list", "-1", "--no-commit-header", "--format=%B", commit])?);
    if problem_statement.is_empty() {
        return unfit("it has no message");
    }
    let id = format!("{}-{commit:.10}", model.repo);
    let task = Task {
        id,
        base_commit: base,
        commit: Some(commit.to_owned()),
        problem_statement,
        patch,
        test_patch,
        ..model.clone()
    };
    validate(lab, &task).map(Some)
}

/// The message, without the lines that name people.
fn statement(message: &str) -> String {
    let is_credit = |line: &str| {
        line.split_once(": ").is_some_and(|(key, _)| key.to_lowercase().ends_with("-by"))
    };
    let lines: Vec<_> = message.lines().filter(|line| !is_credit(line)).collect();
    baba_gates::mask_tokens(lines.join("\n").trim())
}

/// Green, red, and green again: a test that fails now and then would make any change look right or wrong.
fn validate(lab: &Lab<'_>, draft: &Task) -> Result<Result<Task, Unfit>, Error> {
    let mut grader = match Grader::new(lab, draft, draft.setup_command.as_deref())? {
        Ok(grader) => grader,
        Err(unfit) => return Ok(Err(unfit)),
    };
    let started = Instant::now();
    let green = grader.test(draft.patch.as_bytes())?;
    // The bug may be a hang, which is not worth waiting the whole limit for.
    grader.limit = grader.limit.min(LEAST_PATIENCE.max(started.elapsed() * 10));
    let mut task = Task { passing: tally::passed(&green.output), ..draft.clone() };
    if green.ending != Ending::Exit(0) && task.passing > Some(0) {
        task.failing = failures::named(&green.output).into_iter().map(str::to_owned).collect();
    }
    if green.shortfall(&task).is_some() {
        return Ok(Err(format!("its tests fail with the change: {}", last_words(&green.output))));
    }
    let red = grader.test(b"")?;
    let failed = failures::named(&red.output).into_iter().map(str::to_owned);
    task.fail_to_pass = failed.filter(|name| !task.failing.contains(name)).collect();
    // Fewer tests alone, as when some are made from the code, is no failure.
    if red.ending == Ending::Exit(0) || red.shortfall(&task).is_none() {
        return Ok(Err(match task.failing.first() {
            Some(name) => {
                format!("no test tells the change apart; {} fails either way", last_words(name))
            }
            None => "its tests pass without the change".into(),
        }));
    }
    Ok(match grader.test(draft.patch.as_bytes())?.shortfall(&task) {
        Some(cause) => Err(format!("its tests are flaky: {cause}")),
        None => Ok(task),
    })
}
