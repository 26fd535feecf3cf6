//! Starting a loop, or finding the one that is to go on.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use baba_agent::Yard;
use baba_harness::board::Desk;
use baba_repo::git::Pinned;
use jiff::{SignedDuration, Timestamp};

use super::account::Account;
use super::chat::Chat;
use super::control::Control;
use super::engine::Engine;
use super::pick::Picker;
use super::record::{Entry, Origin, VERSION};
use super::store::Journal;
use super::voice::Voice;
use super::worker::Worker;
use super::{Config, Delivery, Loops, Summary, Watcher};
use crate::Error;

/// An error means that nothing was begun. Every later ending is in the summary.
pub fn run(
    loops: &Loops,
    config: &Config,
    watcher: &dyn Watcher,
    interrupted: Arc<AtomicBool>,
) -> Result<Summary, Error> {
    let _lock = loops.lock()?;
    // They were meant for a process that is gone.
    loops.take_orders();
    let voice = Voice::new(watcher, Chat::from_env(loops, config, watcher)?);
    let control = Control::new(interrupted);
    std::thread::scope(|scope| {
        let (_alive, alive) = mpsc::channel();
        let control = &control;
        scope.spawn(move || control.attend(loops, &alive));
        match config.listens {
            true => listen(loops, config, &voice, control),
            false => work(loops, config, &voice, control),
        }
    })
}

/// The unfinished loop, with the flags that it had.
pub fn resume(
    loops: &Loops,
    watcher: &dyn Watcher,
    interrupted: Arc<AtomicBool>,
) -> Result<Summary, Error> {
    let none = || Error::new("there is no unfinished loop", "`baba loop` starts one");
    run(loops, &unfinished(loops)?.ok_or_else(none)?.1, watcher, interrupted)
}

/// Ends an unfinished loop whose process is gone. `None` if there is none.
pub fn wind_up(loops: &Loops, watcher: &dyn Watcher) -> Result<Option<Summary>, Error> {
    if unfinished(loops)?.is_none() {
        return Ok(None);
    }
    let _lock = loops.lock()?;
    let Some((account, config)) = unfinished(loops)? else { return Ok(None) };
    let (control, voice) = (Control::new(Arc::default()), Voice::new(watcher, Chat::default()));
    control.wishes().stop = true;
    let desk = Desk::open(&loops.root, Some(loops.home.clone()));
    let yard = Yard::open(&loops.root, &config.options(), control.cancel.clone())?;
    let worker = Worker::of(&config, loops, &yard, &control)?;
    let (journal, control, voice) = (Journal::of(loops, account), &control, &voice);
    journal.record(Entry::Resumed)?;
    Ok(Some(Engine { config: &config, loops, desk, yard, worker, control, voice, journal }.run()))
}

fn unfinished(loops: &Loops) -> Result<Option<(Account, Config)>, Error> {
    let account = loops.latest()?.filter(|account| !account.is_over());
    Ok(account
        .and_then(|account| loops.remembered(&account.origin).map(|config| (account, config))))
}

fn listen(
    loops: &Loops,
    config: &Config,
    voice: &Voice<'_>,
    control: &Control,
) -> Result<Summary, Error> {
    if !voice.has_remote() {
        let remedy = "set BABA_TELEGRAM_TOKEN and BABA_TELEGRAM_CHATS";
        return Err(Error::new("--listen has no chat to listen to", remedy));
    }
    let mut last = Summary::of_nothing("no loop was started", Vec::new());
    loop {
        voice.alert("Waiting: /start loop works through the board, and /start ID does one task.");
        control.wait(Duration::MAX, |wishes| wishes.start);
        let wishes = control.wishes().clone();
        if control.is_ending() || wishes.stop_after_slice {
            return Ok(last);
        }
        let tasks = if wishes.first.is_empty() { config.tasks.clone() } else { wishes.first };
        match work(loops, &Config { tasks, ..config.clone() }, voice, control) {
            Ok(summary) => last = summary,
            Err(error) => voice.alert(&error.with_remedy()),
        }
        let mut wishes = control.wishes();
        (wishes.start, wishes.first) = (false, Vec::new());
    }
}

fn work(
    loops: &Loops,
    config: &Config,
    voice: &Voice<'_>,
    control: &Control,
) -> Result<Summary, Error> {
    let desk = Desk::open(&loops.root, Some(loops.home.clone()));
    let config = &checked(config, &desk)?;
    let yard = Yard::open(&loops.root, &config.options(), control.cancel.clone())?;
    let worker = Worker::of(config, loops, &yard, control)?;
    let journal = match unfinished(loops)? {
        Some((account, before)) => {
            let id = &account.origin.id;
            let refusal = |how: &str| {
                let remedy = "`baba loop resume` goes on, and `baba loop stop` ends it";
                Err(Error::new(format!("loop {id} is unfinished, and {how}"), remedy))
            };
            if account.origin.delivery != config.delivery {
                return refusal(&format!("delivers by {}", account.origin.delivery.name()));
            } else if account.open.is_some() && before.worker.is_some() != config.worker.is_some() {
                // Our agent and the user's keep their work in different ways.
                return refusal("its slice was begun by another kind of worker");
            }
            worker.check(voice)?;
            loops.remember(&account.origin, config)?;
            voice.alert(&format!("Loop {id} goes on."));
            let journal = Journal::of(loops, account);
            journal.record(Entry::Resumed)?;
            journal
        }
        None => {
            let (origin, note) = origin(loops, config, yard.git())?;
            let account = Account::new(origin);
            let pick = Picker { desk: &desk, config, account: &account, first: &[] }.pick()?;
            if pick.next.is_none() {
                let summary = Summary::of_nothing("no task is ready", pick.passed_over);
                voice.post(&summary.headline());
                return Ok(summary);
            }
            worker.check(voice)?;
            loops.remember(&account.origin, config)?;
            voice.alert(&format!("Loop {} starts.", account.origin.id));
            note.iter().chain(&left_out(loops)).for_each(|note| voice.warn(note));
            Journal::begin(loops, account.origin)?
        }
    };
    Ok(Engine { config, loops, desk, yard, worker, control, voice, journal }.run())
}

/// With the tasks' whole ids. A misspelt milestone must not pass for a finished one.
fn checked(config: &Config, desk: &Desk) -> Result<Config, Error> {
    let (board, mut config) = (desk.board(), config.clone());
    board.verifications()?.flaw().map_or(Ok(()), Err)?;
    for given in &mut config.tasks {
        *given = board.find(given)?.id.clone();
    }
    if let Some(name) = &config.milestone {
        let filter = baba_board::Filter { milestone: Some(name.clone()), ..Default::default() };
        if board.list(&filter)?.is_empty() {
            let remedy = "`baba board list --all` shows the tasks and their milestones";
            return Err(Error::new(format!("no task has the milestone {name:?}"), remedy));
        }
    }
    Ok(config)
}

/// Also a note, if it starts from the branch of an earlier loop.
fn origin(loops: &Loops, config: &Config, git: &Pinned) -> Result<(Origin, Option<String>), Error> {
    let head = git
        .head()
        .map_err(|_| Error::new("this repository has no commit to start from", "commit first"))?;
    if config.delivery == Delivery::ApplyToBranch
        && git.ask(&["rev-parse", "--verify", "--quiet", "refs/heads/agent"]).is_ok()
    {
        return Err(Error::new(
            "the branch `agent` keeps git from making `agent/loop-ID`",
            "rename it: `git branch -m agent agent-work`",
        ));
    }
    let key = getrandom::u64()
        .map_err(|error| Error::new(error, "check the system's source of randomness"))?;
    let mut origin = Origin {
        version: VERSION,
        id: new_id(loops),
        key: format!("{key:016x}"),
        base: head.clone(),
        start: head.clone(),
        delivery: config.delivery,
        inherited: Vec::new(),
    };
    let has_delivered = |account: &Account| {
        account.origin.delivery != Delivery::ReportOnly
            && !account.delivered().is_empty()
            && loops.remembered(&account.origin).is_some()
    };
    let mut earlier = loops.ids().into_iter().filter_map(|id| loops.account(&id).ok());
    let Some(last) = earlier.find(has_delivered) else { return Ok((origin, None)) };
    let branch = last.branch.as_deref().unwrap_or_default();
    let tip = git.ask(&["rev-parse", "--verify", "--quiet", &format!("refs/heads/{branch}")]).ok();
    if is_merged(git, &last, &head) {
        origin.inherited = last.delivered();
    } else if let Some(tip) = tip.filter(|tip| !config.fresh && is_below(git, &last.tip, tip)) {
        let newer = git.ask(&["rev-list", "--count", &format!("{tip}..{head}")])?;
        let behind = if newer == "0" {
            String::new()
        } else {
            format!(", and lacks {newer} of your commits")
        };
        let note = format!(
            "this builds on {branch}, which is not merged{behind}; --fresh starts from HEAD"
        );
        (origin.inherited, origin.start) = (last.delivered(), tip);
        origin.base = last.origin.base;
        return Ok((origin, Some(note)));
    }
    Ok((origin, None))
}

fn is_below(git: &Pinned, older: &str, newer: &str) -> bool {
    git.ask(&["merge-base", "--is-ancestor", "--end-of-options", older, newer]).is_ok()
}

/// Also by a squash, a rebase or its patches: `head` then has its files.
fn is_merged(git: &Pinned, last: &Account, head: &str) -> bool {
    let has_its_files = || {
        let (own, other) = (
            git.differing(&last.origin.base, &last.tip).ok()?,
            git.differing(head, &last.tip).ok()?,
        );
        let own: std::collections::BTreeSet<_> = own.iter().collect();
        Some(!other.iter().any(|file| own.contains(file)))
    };
    is_below(git, &last.tip, head) || has_its_files() == Some(true)
}

/// After every other, whatever the clock says.
fn new_id(loops: &Loops) -> String {
    const FORMAT: &str = "%Y%m%d-%H%M%S";
    let utc = jiff::tz::Offset::UTC;
    let last = loops.ids().first().and_then(|id| jiff::civil::DateTime::strptime(FORMAT, id).ok());
    let next = last.map(|time| time.saturating_add(SignedDuration::from_secs(1)));
    let now = utc.to_datetime(Timestamp::now());
    next.map_or(now, |next| next.max(now)).strftime(FORMAT).to_string()
}

fn left_out(loops: &Loops) -> Option<String> {
    let deadline = std::time::Instant::now() + Duration::from_secs(10);
    let files = baba_board::handoff::Work::of(&loops.root, deadline).files;
    let first = files.first()?;
    let more = if files.len() > 1 { " and more" } else { "" };
    Some(format!("the loop works on commits, so it does not see your changes to {first}{more}"))
}
