//! A second opinion from a local classifier, on the calls that no rule speaks of. It can only tighten.

mod questions;
mod wire;

use std::time::{Duration, Instant};

use baba_guard::{Call, Place, Refusal};
use baba_repo::Home;
use baba_repo::settings::FastGateSettings;

use self::questions::Matter;
use self::wire::Endpoint;

const THRESHOLD: f64 = 0.9;
const TIMEOUT_MS: u32 = 50;
const MAX_TIMEOUT_MS: u32 = 10_000;

pub(crate) struct FastGate {
    endpoint: Endpoint,
    threshold: f64,
    may_block: bool,
    timeout: Duration,
}

/// Why the classifier gave no answer, so that the rules' answer stands.
#[derive(Debug, thiserror::Error)]
pub enum Silence {
    #[error("the fast gate gave no answer within {} ms", .0.as_millis())]
    Late(Duration),
    #[error("the fast gate cannot be reached: {0}")]
    Unreachable(#[from] std::io::Error),
    #[error("the fast gate answered with status {0}")]
    Status(u16),
    #[error("the fast gate's answer is not in Laya's format")]
    Garbled,
}

impl FastGate {
    /// `None` if it is off. The error says which setting is wrong.
    pub fn of(settings: &FastGateSettings, home: Option<&Home>) -> Result<Option<Self>, String> {
        let socket = settings.socket.as_ref().map(|socket| Home::expand(home, socket));
        let Some(endpoint) = Endpoint::of(settings.url.as_deref(), socket)? else {
            return Ok(None);
        };
        let threshold = settings.threshold.unwrap_or(THRESHOLD);
        let timeout = settings.timeout_ms.unwrap_or(TIMEOUT_MS);
        if !(0.5..=1.0).contains(&threshold) {
            return Err("`fast_gate.threshold` must be from 0.5 to 1".into());
        } else if !(1..=MAX_TIMEOUT_MS).contains(&timeout) {
            return Err(format!("`fast_gate.timeout_ms` must be from 1 to {MAX_TIMEOUT_MS}"));
        }
        let timeout = Duration::from_millis(timeout.into());
        Ok(Some(Self { endpoint, threshold, may_block: settings.may_block, timeout }))
    }

    /// The first call that it objects to. All of them share one deadline.
    pub fn judge<'c>(
        &self,
        calls: impl Iterator<Item = &'c Call>,
        place: &Place,
    ) -> Result<Option<(&'c Call, Refusal)>, Silence> {
        let mut deadline = None;
        for call in calls {
            let deadline = *deadline.get_or_insert_with(|| Instant::now() + self.timeout);
            let Some(matter) = Matter::of(call, place) else { continue };
            let request = matter.request().to_string();
            let body =
                self.endpoint.post(request, deadline).ok_or(Silence::Late(self.timeout))??;
            let reply = serde_json::from_slice(&body).map_err(|_| Silence::Garbled)?;
            if let Some(refusal) = matter.verdict(&reply, self.threshold, self.may_block)? {
                return Ok(Some((call, refusal)));
            }
        }
        Ok(None)
    }
}
