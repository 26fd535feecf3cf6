//! `baba run`, on the copy.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use baba_agent::{Event, Options, Person, Runs, Setup, Start, Status};
use baba_repo::git::Pinned;

use super::{Order, Solution};
use crate::Error;
use crate::eval::copy::{Copy, last_words};
use crate::eval::files::is_harness;
use crate::eval::lock;

/// Nobody watches. It keeps the kind of error, if any, of the last request to the model.
#[derive(Default)]
struct LastError(Mutex<Option<&'static str>>);

impl Person for LastError {
    fn see(&self, event: &Event) {
        if let Event::Replied(exchange) = event {
            *lock(&self.0) = exchange.error;
        }
    }
}

pub(super) fn solve(order: &Order<'_>, copy: &Copy) -> Result<Solution, Error> {
    let Order { lab, arm, prompt, setup } = *order;
    let options = Options {
        yes: true,
        no_pr: true,
        sandbox: lab.sandbox,
        setup: Some(Setup::Command(setup.unwrap_or_default().to_owned())),
        lender: Some(copy.origin.clone()),
        ..arm.options.clone()
    };
    let (cancel, last_error, started) =
        (Arc::new(AtomicBool::new(false)), LastError::default(), Instant::now());
    let report = std::thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        let flag = &cancel;
        scope.spawn(move || {
            while ended.recv_timeout(Duration::from_millis(50)) == Err(RecvTimeoutError::Timeout) {
                if lab.is_cancelled() || started.elapsed().as_secs() >= arm.seconds {
                    flag.store(true, Ordering::Relaxed);
                }
            }
        });
        let start = Start::New { task: prompt.to_owned(), carry: Vec::new() };
        baba_agent::run(copy.root(), start, options, &last_error, cancel.clone())
    })?;
    baba_agent::forget(lab.home, &report.id);
    // A full window is the agent's own doing. A provider that is down is not.
    let is_outage = lock(&last_error.0).is_some_and(|kind| kind != "context_overflow");
    let status = match report.status {
        Status::Cancelled if lab.is_cancelled() => Err("it was cancelled".into()),
        Status::Cancelled => Ok("timeout".into()),
        Status::Failed if is_outage || report.spend.turns == 0 => {
            Err(last_words(report.reason.as_deref().unwrap_or_default()))
        }
        status => Ok(status.name().into()),
    };
    let branch = format!("refs/heads/{}", report.branch.as_deref().unwrap_or_default());
    let trajectory = Runs::open(copy.root())?.trajectory(&report)?;
    Ok(Solution {
        status,
        patch: Pinned::of(copy.root())?
            .exact_patch(&report.base, &branch, |file| !is_harness(file))?,
        spent: report.spend.into(),
        record: serde_json::to_string_pretty(&trajectory).unwrap_or_default(),
        record_ending: "trajectory.json",
    })
}
