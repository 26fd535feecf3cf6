//! How often to try again, and after how long.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use ureq::http::HeaderMap;

use crate::ModelError;
use crate::transport::{CANCEL_CHECK, milliseconds};

const FIRST_WAIT: Duration = Duration::from_secs(2);
/// A server that asks for more is not waited for.
pub(crate) const LONGEST_WAIT: Duration = Duration::from_secs(15 * 60);
/// In first waits, which makes a minute.
const LONGEST_BACKOFF: u32 = 30;

/// Waits that double up to a cap.
#[derive(Debug, Clone, Copy)]
pub struct Backoff {
    first: Duration,
}

impl Backoff {
    pub const RETRIES: u32 = 10;

    pub fn from_env(env: &dyn Fn(&str) -> Option<String>) -> Self {
        Self { first: milliseconds(env, "BABA_RETRY_BASE_MS").unwrap_or(FIRST_WAIT) }
    }

    /// `failures` count from 1.
    pub fn after(self, failures: u32) -> Duration {
        let factor = 2u32.saturating_pow(failures.saturating_sub(1));
        self.first.saturating_mul(factor.min(LONGEST_BACKOFF))
    }
}

pub(crate) fn is_wanted(headers: &HeaderMap) -> Option<bool> {
    header(headers, "x-should-retry")?.parse().ok()
}

pub(crate) fn wait(headers: &HeaderMap) -> Option<Duration> {
    let number = |name| header(headers, name)?.parse::<f64>().ok();
    let until_date = || {
        let parser = jiff::fmt::rfc2822::DateTimeParser::new();
        let date = parser.parse_timestamp(header(headers, "retry-after")?).ok()?;
        Some(date.duration_since(jiff::Timestamp::now()).as_secs_f64())
    };
    let seconds = number("retry-after-ms").map(|milliseconds| milliseconds / 1000.0);
    positive(seconds.or_else(|| number("retry-after")).or_else(until_date)?)
}

/// None for a zero or a date in the past, which would spend every retry at once.
pub(crate) fn positive(seconds: f64) -> Option<Duration> {
    (seconds > 0.0).then(|| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

pub(crate) fn pause(wait: Duration, cancel: &AtomicBool) -> Result<(), ModelError> {
    let started = Instant::now();
    while !cancel.load(Ordering::Relaxed) {
        match wait.checked_sub(started.elapsed()) {
            Some(left) => std::thread::sleep(left.min(CANCEL_CHECK)),
            None => return Ok(()),
        }
    }
    Err(ModelError::Cancelled)
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    Some(headers.get(name)?.to_str().ok()?.trim())
}
