//! However a run ends, its work is on the branch and its worktree is gone.

use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};

use crate::agent::Halt;
use crate::error::at;
use crate::event::Events;
use crate::hooks::{Hooks, Moment};
use crate::site::Site;
use crate::store::Log;
use crate::transcript::{Ending, Entry};
use crate::{AgentError, Confinement, Options, Report, Runs, Status, Verdict};

/// Ends a run whose process was killed, as Ctrl-C would have.
pub fn close(folder: &Utf8Path, id: &str) -> Result<Report, AgentError> {
    let runs = Runs::open(folder)?;
    let mut log = runs.reopen(id)?;
    let report = &log.state.report;
    if report.status == Status::Running || report.worktree.is_some() {
        // No command is run.
        let flags = Options {
            sandbox: Some(Confinement::None),
            in_place: log.state.origin.in_place,
            ..Options::default()
        };
        let host = crate::session::host(folder, &flags, Arc::default())?;
        let site =
            Site::on(host.plot(id, Some(&report.branch_name()), &log.state.origin.commit)?, None)?;
        log.append(Entry::Ended(save(&site, &log, Status::Cancelled, None, drop)))?;
    }
    Ok(log.state.report)
}

pub(crate) fn wind_up(
    site: &Site<'_>,
    hooks: &Hooks,
    log: &Log,
    events: &Events<'_>,
    outcome: Result<(), Halt>,
    delivered: Result<Option<String>, Halt>,
) -> Ending {
    let (status, reason, pr_url) = match (outcome, delivered) {
        (Ok(()), Ok(url)) => {
            (Status::Done, unfiltered(site, log).or(untested(&log.state.report)), url)
        }
        (Ok(()), Err(Halt::Cancelled)) => (Status::Done, None, None),
        (Ok(()), Err(Halt::Failed(cause) | Halt::Budget(cause))) => {
            (Status::Done, Some(format!("no pull request was opened: {cause}")), None)
        }
        (Err(Halt::Cancelled), _) => (Status::Cancelled, None, None),
        (Err(Halt::Budget(cause)), _) => (Status::Budget, Some(cause), None),
        (Err(Halt::Failed(cause)), _) => (Status::Failed, Some(cause), None),
    };
    events.busy("Saving the work");
    hooks.fire(&Moment::End(status), site, log, events);
    let ending = save(site, log, status, reason, |cause| events.notice(cause));
    Ending { reason: ending.reason.map(|reason| events.mask(&reason)), pr_url, ..ending }
}

fn unfiltered(site: &Site<'_>, log: &Log) -> Option<String> {
    let git = site.git();
    let files = git.filtered(&git.differing(&log.state.origin.commit, "HEAD").ok()?).ok()?;
    Some(format!(
        "{} is committed without its git filter; squash the branch with your own git before you push it",
        files.first()?
    ))
}

fn untested(report: &Report) -> Option<String> {
    let check = report.checks.iter().find(|check| check.verdict == Verdict::Untried)?;
    Some(format!(
        "no test ran, since `{}` cannot start in the sandbox; give --setup or --check",
        check.name
    ))
}

fn save(
    site: &Site<'_>,
    log: &Log,
    mut status: Status,
    mut reason: Option<String>,
    warn: impl Fn(String),
) -> Ending {
    let (report, git, host) = (&log.state.report, site.git(), site.plot.host());
    // Finished work is committed already, and what a hook has changed since was never checked.
    let unfinished = || {
        git.commit(&format!(
            "Unfinished: {}\n\nThe run ended as {}.",
            report.title(),
            status.name()
        ))
    };
    let saved = if status == Status::Done { Ok(None) } else { unfinished() };
    let files = git.stats(&log.state.origin.commit, "HEAD").unwrap_or_default();
    let tip = git.head().ok();
    if let Some(Err(error)) =
        host.shadow.as_ref().map(|it| it.close(git, log, status == Status::Done))
    {
        warn(format!("the patch of the change was not saved: {error}"));
    }
    let mut worktree: Option<Utf8PathBuf> = None;
    let cleared = match saved {
        Ok(_) => site.plot.clear(),
        Err(_) if host.shadow.is_some() => site.plot.clear(),
        Err(error) => {
            let kept = site.plot.root();
            reason =
                Some(format!("the work could not be committed ({error}), and is kept in {kept}"));
            (status, worktree) = (Status::Failed, Some(kept.to_owned()));
            site.plot.worktree.hand_over().map_err(at(kept))
        }
    };
    if let Err(error) = cleared.and_then(|()| host.clear(&report.base_name())) {
        warn(format!("the worktree is not all gone: {error}"));
    }
    Ending { status, reason, files, tip, pr_url: None, worktree: worktree.map(String::from) }
}
