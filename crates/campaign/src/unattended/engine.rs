//! The cycle: take a task, have it worked on, judge, settle; and every way in which that ends.

use std::time::Duration;

use baba_agent::Yard;
use baba_harness::board::Desk;
use baba_repo::disk;
use jiff::Timestamp;

use super::account::Account;
use super::config::in_words;
use super::control::Control;
use super::faults::{Fault, Faults, Remedy};
use super::pick::{Pick, Picker};
use super::record::{Entry, Halt};
use super::slice::Setback;
use super::store::Journal;
use super::voice::Voice;
use super::worker::Worker;
use super::{Config, Loops, Stop, Summary, handoff, report};
use crate::Error;

/// A pause that nobody ends must not keep a process for ever. The loop can still be resumed.
const LONGEST_PAUSE: Duration = Duration::from_secs(24 * 3600);

pub(super) struct Engine<'a> {
    pub config: &'a Config,
    pub loops: &'a Loops,
    pub desk: Desk,
    /// Where gates run.
    pub yard: Yard,
    pub worker: Worker,
    pub control: &'a Control,
    pub voice: &'a Voice<'a>,
    pub journal: Journal,
}

impl Engine<'_> {
    pub fn run(&self) -> Summary {
        let ended = self.drive().and_then(|halt| self.wind_down(halt));
        let halt = ended.unwrap_or_else(|error| Stop::Error.since(error.with_remedy()));
        let recorded = self.journal.record(Entry::Halted(halt));
        let account = self.journal.account();
        let written =
            [handoff::write(&self.desk, &account, None), report::write(self.loops, &account)];
        for error in [recorded].into_iter().chain(written).filter_map(Result::err) {
            self.voice.warn(&error.with_remedy());
        }
        let summary = Summary::of(self.loops, &account, false);
        self.voice.post(&summary.headline());
        summary
    }

    fn drive(&self) -> Result<Halt, Error> {
        let mut faults = Faults::new();
        loop {
            self.settle()?;
            if let Some(halt) = self.obey()? {
                return Ok(halt);
            }
            if self.journal.account().open.is_none() {
                let Some(next) = self.pick(&self.journal.account())?.next else {
                    return Ok(Stop::Done.since("no task is ready"));
                };
                if let Some(halt) = self.cap().or_else(|| self.disk_guard()) {
                    return Ok(halt);
                }
                self.begin(&next)?;
            }
            let halt = match self.advance() {
                Ok(None) => {
                    faults = Faults::new();
                    None
                }
                Ok(Some(Setback::Halt(halt))) => Some(halt),
                Ok(Some(Setback::Fault(fault))) => self.recover(&mut faults, &fault)?,
                Err(Error::Cancelled) if self.control.is_ending() => None,
                Err(error) => return Err(error),
            };
            if let Some(halt) = halt {
                return Ok(halt);
            }
        }
    }

    pub fn pick(&self, account: &Account) -> Result<Pick, Error> {
        let first = self.control.wishes().first.clone();
        Picker { desk: &self.desk, config: self.config, account, first: &first }.pick()
    }

    /// The user's orders. A pause is spent in here.
    fn obey(&self) -> Result<Option<Halt>, Error> {
        self.control.read(self.loops);
        let is_paused = self.control.wishes().pause;
        if is_paused && let Some(halt) = self.pause("you paused it".into())? {
            return Ok(Some(halt));
        }
        let wishes = self.control.wishes().clone();
        Ok(if wishes.stop || wishes.stop_after_slice {
            Some(Stop::Stopped.since("you stopped it"))
        } else {
            self.control.is_interrupted().then(|| Stop::Interrupted.since("it was interrupted"))
        })
    }

    /// Gives the halt, if nobody came.
    fn pause(&self, reason: String) -> Result<Option<Halt>, Error> {
        self.control.wishes().pause = true;
        let halt = Stop::Paused.since(reason);
        self.journal.record(Entry::Halted(halt.clone()))?;
        self.voice.alert(&format!("Paused: {}. `baba loop resume` goes on.", halt.reason));
        let has_ended = self.control.wait(LONGEST_PAUSE, |wishes| !wishes.pause);
        self.journal.record(Entry::Resumed)?;
        Ok((!has_ended).then_some(halt))
    }

    fn cap(&self) -> Option<Halt> {
        let (caps, account) = (&self.config.caps, self.journal.account());
        let idle = account.slices.iter().rev().take_while(|slice| !slice.has_passed()).count();
        if account.slices.len() >= caps.slices as usize {
            Some(Stop::MaxSlices.since(format!("the cap on slices, {}, is reached", caps.slices)))
        } else if idle >= caps.idle as usize {
            Some(Stop::NoProgress.since(format!("{idle} slices in a row have failed")))
        } else {
            self.spent_up()
        }
    }

    pub fn spent_up(&self) -> Option<Halt> {
        let caps = &self.config.caps;
        if self.time_left().is_zero() {
            Some(
                Stop::MaxTime
                    .since(format!("the cap on time, {}, is reached", in_words(caps.time))),
            )
        } else {
            let cost = self.journal.account().spent().cost;
            cost.is_some_and(|cost| cost >= caps.cost).then(|| self.out_of_money())
        }
    }

    pub fn out_of_money(&self) -> Halt {
        Stop::MaxCost.since(format!("the cap on cost, ${}, allows no more", self.config.caps.cost))
    }

    pub fn time_left(&self) -> Duration {
        self.config.caps.time.saturating_sub(self.journal.elapsed())
    }

    /// The worktrees may be on another disk than the repository.
    fn disk_guard(&self) -> Option<Halt> {
        let places = [&self.loops.checkout, &self.loops.home.state];
        let free = places.into_iter().filter_map(|place| disk::free_megabytes(place)).min()?;
        let least = self.config.caps.disk_mb;
        if free <= least {
            let reason =
                format!("{free} MB of disk are free, and --min-disk is {least}; see `baba doctor`");
            return Some(Stop::Disk.since(reason));
        } else if free <= disk::WARN_MB {
            self.voice.advise("disk", &format!("only {free} MB of disk are free"));
        }
        None
    }

    fn recover(&self, faults: &mut Faults, fault: &Fault) -> Result<Option<Halt>, Error> {
        let wait = match faults.remedy(fault) {
            Remedy::Wait(wait) => wait,
            Remedy::Halt(halt) if halt.stop == Stop::Paused && self.voice.has_remote() => {
                *faults = Faults::new();
                return self.pause(halt.reason);
            }
            Remedy::Halt(halt) => return Ok(Some(halt)),
        };
        let (cause, left) = (fault.cause.clone(), self.time_left());
        if fault.is_quota() && wait >= left {
            let reason =
                format!("the quota resets in {}, after the cap on time: {cause}", in_words(wait));
            return Ok(Some(Stop::Quota.since(reason)));
        }
        let said = format!("trying again in {}: {cause}", in_words(wait));
        self.voice.advise(if fault.is_quota() { "quota" } else { "retry" }, &said);
        let until = Timestamp::now().saturating_add(wait).unwrap_or(Timestamp::MAX);
        self.journal.record(Entry::Faulted { cause, until })?;
        self.control.wait(wait.min(left), |wishes| wishes.pause);
        Ok(None)
    }

    /// A loop that is over leaves no claim and no worktree.
    fn wind_down(&self, halt: Halt) -> Result<Halt, Error> {
        if halt.stop.is_resumable() {
            return Ok(halt);
        }
        self.drop_slice()?;
        let checked = match halt.stop {
            Stop::Stopped | Stop::MaxTime | Stop::Disk => Ok(()),
            _ => self.check_tip(),
        };
        self.yard.clear(&self.tip_stage().id)?;
        match checked {
            Err(Error::Cancelled) => {
                self.voice.warn("the last check of the whole branch was cut short")
            }
            checked => checked?,
        }
        Ok(Halt { passed_over: self.pick(&self.journal.account())?.passed_over, ..halt })
    }
}
