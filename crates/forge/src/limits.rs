//! How long a server that limits requests wants us to wait.

use std::time::{Duration, SystemTime};

use ureq::http::HeaderMap;

const UNSTATED: u64 = 60;

/// `None` if the answer is no limit. GitHub also sends 403 for a missing permission.
pub(crate) fn wait(
    status: u16,
    headers: &HeaderMap,
    message: &str,
    count: u32,
    now: SystemTime,
) -> Option<Duration> {
    if !matches!(status, 403 | 429) {
        return None;
    }
    let number = |name: &str| headers.get(name)?.to_str().ok()?.trim().parse::<u64>().ok();
    let is_spent = number("x-ratelimit-remaining") == Some(0);
    let now = now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
    // A second more, since both clocks are rounded.
    let reset = number("x-ratelimit-reset").map(|at| at.saturating_sub(now).saturating_add(1));
    let is_limit = status == 429 || is_spent || message.to_lowercase().contains("rate limit");
    let stated = number("retry-after").or(reset.filter(|_| is_spent));
    // GitHub asks for a minute, and for longer each time that the limit is met again.
    let unstated = UNSTATED.saturating_mul(2u64.saturating_pow(count.saturating_sub(1)));
    stated.or(is_limit.then_some(unstated)).map(Duration::from_secs)
}

#[test]
fn a_wait_that_is_not_stated_doubles() {
    let wait =
        |count| wait(403, &HeaderMap::new(), "secondary rate limit", count, SystemTime::now());
    assert_eq!(
        [1, 2, 3].map(wait),
        [60, 120, 240].map(|seconds| Some(Duration::from_secs(seconds)))
    );
}
