//! When the worker itself fails: wait, sleep, pause or stop.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use baba_model::Backoff;
use jiff::Timestamp;
use regex::Regex;

use super::Stop;
use super::record::Halt;

const RETRIES: u32 = Backoff::RETRIES;
const STRIKES: u32 = 3;
const WINDOW: Duration = Duration::from_secs(120);
/// In first waits, which makes a quarter of an hour.
const QUOTA_POLL: u32 = 450;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("tests use it")
}

static QUOTA: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)usage limit|hit your .{0,30}limit|(hour|daily|weekly|monthly|session) limit|quota.{0,30}(exceeded|exhausted|reached|reset)|(exceeded|exhausted|out of).{0,30}quota",
    )
});
static TRANSIENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)overload|rate.?limit|too many requests|capacity|resource.exhausted|temporarily unavailable|service unavailable|internal server error|bad gateway|gateway time-?out|connection (reset|error|refused)|econnreset|etimedout|stream disconnected|\b(error|status|http\S*|code)\W{1,3}(429|5\d\d)\b|^\W*(429|5\d\d)\b",
    )
});
static EPOCH: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?i)(?:\||resets?_?at"?\W{1,3})(\d{10})\b"#));
static DELAY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(?:again|retry|resets?|available)\W(?:in|after)\W+((?:[\d.]+ ?[a-z]+,? ?(?:and )?)+)",
    )
});
static PART: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)([\d.]+) ?(ms|milli|[dhms])"));
static IDS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(call|toolu|req|msg)_\w+|[0-9a-f-]{12,}"));

#[derive(Debug, Clone)]
pub(super) struct Fault {
    pub cause: String,
    pub kind: Kind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// With the time until it resets, if that was said.
    Quota(Option<Duration>),
    Transient(Option<Duration>),
    Other,
}

impl Fault {
    pub fn is_quota(&self) -> bool {
        matches!(self.kind, Kind::Quota(_))
    }
}

impl Kind {
    /// By a worker's last words.
    pub fn of(text: &str) -> Self {
        if QUOTA.is_match(text) {
            Self::Quota(stated_wait(text))
        } else if text.lines().any(|line| TRANSIENT.is_match(line)) {
            Self::Transient(stated_wait(text))
        } else {
            Self::Other
        }
    }
}

fn stated_wait(text: &str) -> Option<Duration> {
    let until = EPOCH.captures(text).and_then(|found| found[1].parse::<i64>().ok());
    let seconds =
        until.map(|second| (second - Timestamp::now().as_second()) as f64).or_else(|| {
            let seconds = |part: regex::Captures<'_>| {
                let unit = match &*part[2].to_lowercase() {
                    "d" => 86_400.0,
                    "h" => 3600.0,
                    "m" => 60.0,
                    "s" => 1.0,
                    _ => 0.001,
                };
                part[1].parse::<f64>().unwrap_or(0.0) * unit
            };
            Some(PART.captures_iter(&DELAY.captures(text)?[1]).map(seconds).sum())
        })?;
    Duration::try_from_secs_f64(seconds).ok().filter(|wait| !wait.is_zero())
}

fn fingerprint(cause: &str) -> String {
    baba_board::clip(&IDS.replace_all(&cause.to_lowercase(), "*"), 160)
}

pub(super) enum Remedy {
    Wait(Duration),
    Halt(Halt),
}

/// The failures since the worker last worked.
pub(super) struct Faults {
    backoff: Backoff,
    passing: u32,
    others: u32,
    /// The last fingerprint, when it was seen, and how often in a row.
    same: Option<(String, Instant, u32)>,
}

impl Faults {
    pub fn new() -> Self {
        let backoff = Backoff::from_env(&|name| std::env::var(name).ok());
        Self { backoff, passing: 0, others: 0, same: None }
    }

    pub fn remedy(&mut self, fault: &Fault) -> Remedy {
        let (backoff, cause) = (self.backoff, &fault.cause);
        match fault.kind {
            Kind::Quota(None) => Remedy::Wait(backoff.after(1) * QUOTA_POLL),
            // A reset that is always a moment away must not have us spin.
            Kind::Quota(Some(wait)) => {
                self.passing += 1;
                Remedy::Wait(wait + backoff.after(self.passing))
            }
            Kind::Transient(_) if self.passing >= RETRIES => Remedy::Halt(
                Stop::RetryExhausted.since(format!("{RETRIES} retries have failed: {cause}")),
            ),
            Kind::Transient(wait) => {
                self.passing += 1;
                Remedy::Wait(backoff.after(self.passing).max(wait.unwrap_or_default()))
            }
            Kind::Other => {
                let print = fingerprint(cause);
                let last = self
                    .same
                    .take()
                    .filter(|(last, at, _)| *last == print && at.elapsed() <= WINDOW);
                let count = last.map_or(1, |(.., count)| count + 1);
                (self.same, self.others) = (Some((print, Instant::now(), count)), self.others + 1);
                if count >= STRIKES {
                    Remedy::Halt(
                        Stop::Paused.since(format!(
                            "the worker failed three times in the same way: {cause}"
                        )),
                    )
                } else if self.others >= STRIKES {
                    Remedy::Halt(
                        Stop::WorkerFailing
                            .since(format!("the worker failed three times in a row: {cause}")),
                    )
                } else {
                    Remedy::Wait(backoff.after(self.others))
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_kind_and_the_wait() {
        let seconds = |count| Some(Duration::from_secs(count));
        for (text, kind) in [
            (
                "You've hit your usage limit. Try again in 1 day 2 hours 5 minutes.",
                Kind::Quota(seconds(93_900)),
            ),
            ("You've hit your session limit · resets 3pm", Kind::Quota(None)),
            ("Your quota will reset after 1h30m", Kind::Quota(seconds(5400))),
            ("usage limit reached|1000000000", Kind::Quota(None)),
            ("Rate limit reached. Please try again in 20s.", Kind::Transient(seconds(20))),
            ("API Error: 529 {\"type\":\"overloaded_error\"}", Kind::Transient(None)),
            ("unexpected status 503", Kind::Transient(None)),
            ("SyntaxError at line 503", Kind::Other),
            ("Invalid API key", Kind::Other),
        ] {
            assert_eq!(Kind::of(text), kind, "{text}");
        }
    }
}
