//! Which runs count.

use baba_agent::{AgentError, Runs};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, SpanRelativeTo, Timestamp};

#[derive(Debug, Default)]
pub struct Selection {
    /// A run counts, whole, if it started from `since` and before `until`.
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// An id or branch, or a start or end of ids.
    pub run: Option<String>,
}

impl Selection {
    pub(super) fn covers(&self, started: Timestamp) -> bool {
        self.since.is_none_or(|since| started >= since)
            && self.until.is_none_or(|until| started < until)
    }

    pub(super) fn ids(&self, runs: &Runs) -> Result<Vec<String>, AgentError> {
        if self.since.zip(self.until).is_some_and(|(since, until)| since >= until) {
            return Err(AgentError::new("--since is not before --until", "swap them"));
        }
        let mut ids = runs.ids();
        ids.sort();
        let Some(name) = &self.run else { return Ok(ids) };
        let name = name.trim().trim_start_matches("agent/");
        let is_whole = ids.iter().any(|id| id == name);
        ids.retain(|id| id == name || !is_whole && (id.starts_with(name) || id.ends_with(name)));
        if ids.is_empty() {
            let cause = format!("there is no run {name:?}");
            return Err(AgentError::new(cause, "`baba runs` lists them"));
        }
        Ok(ids)
    }
}

/// A time ago, such as `24h` or `7d`; or a date or time, in UTC unless it has an offset.
pub fn moment(text: &str) -> Result<Timestamp, String> {
    let text = text.trim();
    let civil = || TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
    let ago = || {
        let span = text.parse::<Span>().ok()?.abs();
        let length = span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
        Timestamp::now().checked_sub(length).ok()
    };
    let moment = text.parse().ok().or_else(civil).or_else(ago);
    moment.ok_or_else(|| {
        "give a time ago, such as 24h, 7d or 2w, or a date, such as 2026-03-01".into()
    })
}
