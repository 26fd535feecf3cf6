//! Where a run starts: its commit, its name, and whether it can still be resumed from there.

use std::time::{Duration, Instant};

use baba_repo::git;
use baba_trace::Ids;
use camino::Utf8Path;

use crate::site::{Host, Site};
use crate::state::State;
use crate::transcript::{Origin, VERSION};
use crate::{AgentError, Runs, Status};

pub(crate) fn resumable(runs: &Runs, id: Option<String>) -> Result<String, AgentError> {
    if let Some(id) = id {
        return Ok(runs.find(&id)?.id);
    }
    let (reports, mut errors) = runs.list();
    let unfinished =
        reports.into_iter().find(|report| !matches!(report.status, Status::Done | Status::Running));
    let none =
        || AgentError::new("there is no unfinished run to resume", "`baba runs` lists them all");
    unfinished.map(|report| report.id).ok_or_else(|| errors.pop().unwrap_or_else(none))
}

pub(crate) fn still_there(origin: &Origin, host: &Host) -> Result<Origin, AgentError> {
    let id = &origin.id;
    if origin.in_place != host.shadow.is_some() {
        let how = if origin.in_place { "with" } else { "without" };
        return Err(AgentError::new(
            format!("run {id} was started {how} --in-place"),
            "resume it in the same way",
        ));
    }
    let gone = |_| {
        AgentError::new(format!("the files that run {id} started from are gone"), "start a new run")
    };
    host.git.ask(&["cat-file", "-e", &origin.commit]).map_err(gone)?;
    Ok(origin.clone())
}

/// The newest commit of the user's branch that they have merged into the run's, if it is past the base.
pub(crate) fn moved_base(site: &Site<'_>, state: &State) -> Option<String> {
    let theirs = format!("refs/heads/{}", state.origin.branch.as_ref()?);
    let shared = site.git().ask(&["merge-base", "HEAD", &theirs]).ok()?;
    let is_past = |older: &str| {
        older != shared && site.git().ask(&["merge-base", "--is-ancestor", older, &shared]).is_ok()
    };
    is_past(&state.origin.commit).then(|| shared.clone())
}

pub(crate) fn origin(
    host: &Host,
    folder: &Utf8Path,
    task: &str,
    carry: &[String],
) -> Result<Origin, AgentError> {
    let in_place = host.shadow.is_some();
    if in_place {
        host.git.commit("Before the run")?;
    }
    let commit = host.git.head().map_err(|_| {
        AgentError::new("this repository has no commit to start from", "commit first")
    })?;
    let (trace, task) = (Ids::random(), baba_gates::mask_tokens(task.trim()));
    let plain = baba_gates::mask_prose(&task).to_lowercase();
    let words = plain
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| word.is_ascii() && (1..=12).contains(&word.len()));
    let id = words.take(4).chain([&trace.trace[..6]]).collect::<Vec<_>>().join("-");
    let mut carried = if carry.is_empty() || in_place { Vec::new() } else { uncommitted(host) };
    carried.retain(|file| {
        carry.iter().any(|path| baba_repo::path::strip(file, path).is_some())
            && !host.is_secret(file)
    });
    let folder = folder
        .strip_prefix(host.checkout())
        .unwrap_or("".into())
        .iter()
        .collect::<Vec<_>>()
        .join("/");
    Ok(Origin {
        version: VERSION,
        id,
        started: jiff::Timestamp::now(),
        task,
        commit,
        branch: host.git.branch().filter(|_| !in_place),
        in_place,
        folder,
        carried,
        trace,
    })
}

pub(crate) fn uncommitted(host: &Host) -> Vec<String> {
    let entries =
        git::status(host.checkout(), Instant::now() + Duration::from_secs(10)).unwrap_or_default();
    entries
        .into_iter()
        .filter(|entry| entry.state != git::State::Ignored)
        .map(|entry| entry.path)
        .collect()
}
