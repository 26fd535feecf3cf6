//! Spans on their way to one server. Each server has a thread, so a slow one holds up no other.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::Exporter;
use crate::delivery::Outcome;
use crate::span::{Attributes, Span};

const MAX_QUEUED_BYTES: usize = 4 << 20;
const BATCH_BYTES: usize = 512 << 10;
/// How long a span waits for company.
const BATCH_DELAY: Duration = Duration::from_secs(1);
const MAX_ATTEMPTS: u32 = 6;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const MAX_PAUSE: Duration = Duration::from_secs(60);
/// Once the run is over, a batch gets one more attempt, after this pause.
const LAST_PAUSE: Duration = Duration::from_millis(100);

pub(crate) struct Queue {
    address: String,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// Each with its size.
    waiting: VecDeque<(Arc<Span>, usize)>,
    waiting_bytes: usize,
    offered: usize,
    delivered: usize,
    /// Why spans were last given up.
    loss: Option<String>,
    /// Why the batch in hand is being held.
    delay: Option<String>,
    /// Set when the run is over.
    deadline: Option<Instant>,
    is_done: bool,
}

impl Queue {
    pub fn start(exporter: Exporter, resource: Arc<Attributes>) -> Self {
        let queue = Self { address: exporter.address().to_owned(), shared: Arc::default() };
        let shared = Arc::clone(&queue.shared);
        let thread = std::thread::Builder::new().name("otlp".into());
        if let Err(error) = thread.spawn(move || shared.serve(&exporter, &resource)) {
            let mut state = queue.shared.lock();
            (state.loss, state.is_done) = (Some(error.to_string()), true);
        }
        queue
    }

    /// Never waits. When the queue is full the oldest go, so that the root span has room.
    pub fn push(&self, span: Arc<Span>, bytes: usize) {
        let mut state = self.shared.lock();
        state.offered += 1;
        state.waiting.push_back((span, bytes));
        state.waiting_bytes += bytes;
        while state.waiting_bytes > MAX_QUEUED_BYTES && state.pop().is_some() {
            state.loss.get_or_insert_with(|| "it did not keep up".into());
        }
        self.shared.changed.notify_all();
    }

    pub fn close(&self, deadline: Instant) {
        self.shared.lock().deadline.get_or_insert(deadline);
        self.shared.changed.notify_all();
    }

    /// Waits for the thread until `deadline`, and says what did not arrive.
    pub fn warning(&self, deadline: Instant) -> Option<String> {
        let state = self.shared.wait_until(deadline, |state| state.is_done);
        let (lost, all) = (state.offered - state.delivered, state.offered);
        let cause = state.loss.as_deref().or(state.delay.as_deref());
        let cause = cause.unwrap_or("it did not answer in time");
        (lost > 0).then(|| format!("{lost} of {all} spans did not reach {}: {cause}", self.address))
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.close(Instant::now());
    }
}

impl State {
    fn pop(&mut self) -> Option<(Arc<Span>, usize)> {
        self.waiting.pop_front().inspect(|(_, bytes)| self.waiting_bytes -= bytes)
    }
}

impl Shared {
    fn serve(&self, exporter: &Exporter, resource: &Attributes) {
        while let Some(batch) = self.next_batch() {
            let body = exporter.encode(resource, &Vec::from_iter(batch.iter().map(Arc::as_ref)));
            let outcome = self.deliver(exporter, &body);
            let mut state = self.lock();
            state.delay = None;
            match outcome {
                Outcome::Taken { rejected: 0 } => state.delivered += batch.len(),
                Outcome::Taken { rejected } => {
                    state.delivered += batch.len().saturating_sub(rejected);
                    state.loss = Some("it rejected them".into());
                }
                Outcome::Refused { cause } | Outcome::Later { cause, .. } => {
                    state.loss = Some(cause);
                }
            }
        }
        self.lock().is_done = true;
        self.changed.notify_all();
    }

    fn next_batch(&self) -> Option<Vec<Arc<Span>>> {
        let is_idle = |state: &mut State| state.waiting.is_empty() && state.deadline.is_none();
        drop(self.changed.wait_while(self.lock(), is_idle));
        let mut state = self.wait_until(Instant::now() + BATCH_DELAY, |state| {
            state.deadline.is_some() || state.waiting_bytes >= BATCH_BYTES
        });
        let is_late = state.deadline.is_some_and(|deadline| deadline <= Instant::now());
        let (mut batch, mut size) = (Vec::new(), 0);
        while !is_late
            && size < BATCH_BYTES
            && let Some((span, bytes)) = state.pop()
        {
            batch.push(span);
            size += bytes;
        }
        (!batch.is_empty()).then_some(batch)
    }

    fn deliver(&self, exporter: &Exporter, body: &[u8]) -> Outcome {
        let (mut attempts, mut is_last) = (0, false);
        loop {
            let outcome = exporter.post(body);
            attempts += 1;
            let Outcome::Later { cause, wait } = &outcome else { return outcome };
            if is_last || attempts == MAX_ATTEMPTS {
                return outcome;
            }
            self.lock().delay = Some(cause.clone());
            let pause = wait.unwrap_or(FIRST_PAUSE * (1 << (attempts - 1))).min(MAX_PAUSE);
            let due = Instant::now() + pause;
            let deadline = self.wait_until(due, |state| state.deadline.is_some()).deadline;
            if let Some(deadline) = deadline {
                // Our own pause can be cut short, but not one that the server asked for.
                let due = if wait.is_some() { due } else { Instant::now() + LAST_PAUSE };
                if due >= deadline {
                    return outcome;
                }
                std::thread::sleep(due.saturating_duration_since(Instant::now()));
                is_last = true;
            }
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_until(&self, end: Instant, is_ready: impl Fn(&State) -> bool) -> MutexGuard<'_, State> {
        let left = end.saturating_duration_since(Instant::now());
        let waited = self.changed.wait_timeout_while(self.lock(), left, |state| !is_ready(state));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }
}
