//! Orders from another terminal or a chat. Each is a file in the inbox, so none needs the loop's ear.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use baba_agent::at;
use baba_repo::home;
use camino::Utf8PathBuf;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Loops;
use crate::{Error, lines, lock};

const INBOX: &str = "inbox";
const MOST_MESSAGES: usize = 50;
const MOST_MESSAGE_CHARS: usize = 4000;
const MAX_ORDER_BYTES: u64 = 64 << 10;
const REPEAT_SECONDS: i64 = 120;
const TICK: Duration = Duration::from_millis(50);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "order", rename_all = "snake_case")]
pub enum Order {
    /// Once the slice is over.
    Pause,
    Resume,
    Stop {
        after_slice: bool,
    },
    /// The loop, or this task before any other.
    Start {
        task: Option<String>,
    },
    /// For the worker.
    Say {
        text: String,
    },
}

impl Loops {
    pub fn send(&self, order: &Order) -> Result<(), Error> {
        let name =
            format!("{INBOX}/{:020}-{}.json", Timestamp::now().as_nanosecond(), std::process::id());
        let file = self.file(&name)?;
        home::replace(&file, lines::line(order).as_bytes()).map_err(at(&file))
    }

    /// False for a repeat of a message that waits, or was taken within two minutes.
    pub fn say(&self, text: &str) -> Result<bool, Error> {
        let (text, waiting) = (baba_gates::mask_tokens(text.trim()), self.messages());
        if text.is_empty() || text.chars().count() > MOST_MESSAGE_CHARS {
            let cause = format!("a message has from 1 to {MOST_MESSAGE_CHARS} characters");
            return Err(Error::new(cause, "put a longer one in the task, with `baba board note`"));
        }
        let heard =
            self.latest()?.filter(|it| !it.is_over()).map(|it| it.messages).unwrap_or_default();
        let is_recent =
            |at: &Timestamp| Timestamp::now().as_second() - at.as_second() < REPEAT_SECONDS;
        if waiting.iter().any(|(_, other)| *other == text)
            || heard.iter().any(|(at, other)| *other == text && is_recent(at))
        {
            return Ok(false);
        } else if waiting.len() >= MOST_MESSAGES {
            let cause = format!("{MOST_MESSAGES} messages are waiting already");
            return Err(Error::new(cause, "let the loop take them, or empty .agent/loop/inbox"));
        }
        self.send(&Order::Say { text }).map(|()| true)
    }

    /// The oldest first.
    fn inbox(&self) -> Vec<(Utf8PathBuf, Order)> {
        let dir = Some(self.path(INBOX)).filter(|dir| !dir.is_symlink());
        let entries = dir.and_then(|dir| dir.read_dir_utf8().ok()).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.map(camino::Utf8DirEntry::into_path).collect();
        files.retain(|file| {
            file.extension() == Some("json") && file.is_file() && !file.is_symlink()
        });
        files.sort();
        let read = |file: Utf8PathBuf| {
            let bytes = baba_repo::read_limited(&file, MAX_ORDER_BYTES).ok()?;
            serde_json::from_slice(&bytes).ok().map(|order| (file, order))
        };
        files.into_iter().filter_map(read).collect()
    }

    /// Each stays in its file until the journal has it.
    pub(super) fn messages(&self) -> Vec<(Utf8PathBuf, String)> {
        let text =
            |(file, order)| if let Order::Say { text } = order { Some((file, text)) } else { None };
        self.inbox().into_iter().filter_map(text).collect()
    }

    /// All but the messages.
    pub(super) fn take_orders(&self) -> Vec<Order> {
        let orders = self.inbox().into_iter().filter(|(_, it)| !matches!(it, Order::Say { .. }));
        orders.filter_map(|(file, order)| std::fs::remove_file(file).ok().map(|()| order)).collect()
    }
}

/// What the orders so far come to.
#[derive(Debug, Clone, Default)]
pub(super) struct Wishes {
    pub pause: bool,
    pub stop: bool,
    pub stop_after_slice: bool,
    pub start: bool,
    pub first: Vec<String>,
    deadline: Option<Instant>,
}

pub(super) struct Control {
    interrupted: Arc<AtomicBool>,
    /// Ends whatever is running.
    pub cancel: Arc<AtomicBool>,
    wishes: Mutex<Wishes>,
}

impl Control {
    pub fn new(interrupted: Arc<AtomicBool>) -> Self {
        Self { interrupted, cancel: Arc::default(), wishes: Mutex::default() }
    }

    pub fn wishes(&self) -> MutexGuard<'_, Wishes> {
        lock(&self.wishes)
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    /// Whether all work must end now.
    pub fn is_ending(&self) -> bool {
        self.is_interrupted() || self.wishes().stop
    }

    /// Reads the inbox, until the other end of `alive` is dropped.
    pub fn attend(&self, loops: &Loops, alive: &Receiver<()>) {
        while alive.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            self.read(loops);
        }
    }

    pub fn read(&self, loops: &Loops) {
        let mut wishes = self.wishes();
        for order in loops.take_orders() {
            match order {
                Order::Pause => wishes.pause = true,
                Order::Resume => wishes.pause = false,
                Order::Stop { after_slice: true } => wishes.stop_after_slice = true,
                Order::Stop { after_slice: false } => wishes.stop = true,
                Order::Start { task } => {
                    (wishes.start, wishes.pause) = (true, false);
                    wishes.first.extend(task);
                }
                Order::Say { .. } => {}
            }
        }
        let is_late = wishes.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if is_late || wishes.stop || self.is_interrupted() {
            self.cancel.store(true, Ordering::Relaxed);
        }
    }

    /// Cancels `work` after `limit`.
    pub fn within<T>(&self, limit: Duration, work: impl FnOnce() -> T) -> T {
        self.wishes().deadline = Some(Instant::now() + limit);
        let done = work();
        let mut wishes = self.wishes();
        wishes.deadline = None;
        self.cancel.store(wishes.stop || self.is_interrupted(), Ordering::Relaxed);
        done
    }

    /// Until `is_over`, or an order to stop. False if `limit` came first.
    pub fn wait(&self, limit: Duration, is_over: impl Fn(&Wishes) -> bool) -> bool {
        let started = Instant::now();
        loop {
            let wishes = self.wishes().clone();
            if is_over(&wishes) || wishes.stop || wishes.stop_after_slice || self.is_interrupted() {
                return true;
            }
            let Some(left) = limit.checked_sub(started.elapsed()) else { return false };
            std::thread::sleep(left.min(TICK));
        }
    }
}
