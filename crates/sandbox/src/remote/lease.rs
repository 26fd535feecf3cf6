//! A machine that lives for as long as we hold it, and not much longer if we are killed.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use super::provider::{Fault, Provider};
use crate::environment::Host;

const VARIABLE: &str = "BABA_REMOTE_LIFETIME";
const SECONDS: u64 = 600;
/// So that a few renewals in a row may fail.
const RENEWALS_PER_LIFETIME: u32 = 5;

pub(super) struct Lease {
    pub machine: Arc<dyn Provider>,
    lifetime: Duration,
    /// Dropping it ends the renewals.
    _held: Sender<()>,
}

pub(super) fn lifetime(host: &Host) -> Result<Duration, Fault> {
    let seconds = host.get(VARIABLE).map_or(Some(SECONDS), |text| text.trim().parse().ok());
    let wrong = Fault::Variable { name: VARIABLE, problem: "must be seconds, from 1 to 86400" };
    seconds.filter(|seconds| (1..=86_400).contains(seconds)).map(Duration::from_secs).ok_or(wrong)
}

impl Lease {
    pub fn hold(machine: Arc<dyn Provider>, lifetime: Duration) -> Self {
        let ((held, released), renewed) = (mpsc::channel(), Arc::clone(&machine));
        thread::spawn(move || {
            let pause = lifetime / RENEWALS_PER_LIFETIME;
            while released.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                let _ = renewed.extend(lifetime);
            }
        });
        Self { machine, lifetime, _held: held }
    }

    /// Only the control plane says so plainly.
    pub fn is_lost(&self) -> bool {
        let renewal = self.machine.extend(self.lifetime);
        renewal.is_err_and(|fault| matches!(fault.status(), Some(404 | 410)))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // If even the retries fail, the machine expires.
        let _ = self.machine.destroy();
    }
}
