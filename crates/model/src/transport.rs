//! HTTP that can be cancelled: a thread blocks on the socket, and the caller on a channel.

use std::io::{self, Read};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use ureq::Agent;
use ureq::http::response::Parts;
use ureq::http::{Method, Request};

use crate::ModelError;
use crate::endpoint::{Endpoint, Env};

/// How often a caller that waits looks at its flag. Data wakes it at once.
pub(crate) const CANCEL_CHECK: Duration = Duration::from_millis(20);
/// A local model on a CPU may read a long prompt for many minutes before its first byte.
const LOCAL_SILENCE: Duration = Duration::from_secs(30 * 60);
const REMOTE_SILENCE: Duration = Duration::from_secs(10 * 60);
/// For the end of a body, which follows its last event and frees the connection.
const END_GRACE: Duration = Duration::from_millis(2);
const READ_BYTES: usize = 16 << 10;
const QUEUED_READS: usize = 16;

pub(crate) struct Transport {
    config: ureq::config::Config,
    headers: Vec<(&'static str, String)>,
    /// Each has one connection, so that shutting one down ends no other request.
    idle: Arc<Mutex<Vec<Agent>>>,
    has_answered: AtomicBool,
}

pub(crate) enum Broken {
    Cancelled,
    Http(ureq::Error),
}

/// Dropping it closes the connection, which tells the server to stop.
pub(crate) struct Body<'a> {
    pieces: Receiver<Result<Piece, ureq::Error>>,
    /// Whoever takes it decides: the thread to use it again, or this to shut it down.
    lease: Arc<Mutex<Option<Agent>>>,
    cancel: &'a AtomicBool,
    deadline: Option<Instant>,
    is_released: bool,
    unread: io::Cursor<Vec<u8>>,
}

enum Piece {
    Head(Box<Parts>),
    Bytes(Vec<u8>),
    End,
}

impl Transport {
    pub fn new(endpoint: &Endpoint, env: Env<'_>) -> Result<Self, ModelError> {
        // A stale variable must not stand in the way of a server that has no use for it.
        let is_secure = endpoint.base.starts_with("https:");
        let path = env("SSL_CERT_FILE").filter(|path| is_secure && !path.is_empty());
        let pem = path.map(std::fs::read).transpose().map_err(|_| ModelError::BadCertificates)?;
        let usual = if endpoint.is_loopback { LOCAL_SILENCE } else { REMOTE_SILENCE };
        let silence = milliseconds(env, "BABA_SILENCE_MS").filter(|time| !time.is_zero());
        let silence = Some(silence.unwrap_or(usual));
        let config = baba_http::client(endpoint.is_loopback, pem.as_deref())
            .map_err(|_| ModelError::BadCertificates)?
            .timeout_per_read(silence)
            .timeout_per_write(silence)
            .build();
        let (idle, has_answered) = Default::default();
        Ok(Self { config, headers: endpoint.headers(), idle, has_answered })
    }

    pub fn has_answered(&self) -> bool {
        self.has_answered.load(Ordering::Relaxed)
    }

    /// A `POST` of `json`, or a `GET` without it.
    pub fn send<'a>(
        &self,
        url: &str,
        json: Option<Arc<Vec<u8>>>,
        cancel: &'a AtomicBool,
        deadline: Option<Instant>,
    ) -> Result<(Parts, Body<'a>), Broken> {
        if cancel.load(Ordering::Relaxed) {
            return Err(Broken::Cancelled);
        }
        let mut request = Request::builder().uri(url);
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        if json.is_some() {
            request = request.method(Method::POST).header("content-type", "application/json");
        }
        let request = request.body(()).map_err(|error| Broken::Http(error.into()))?;
        let agent = locked(&self.idle).pop().unwrap_or_else(|| self.config.new_agent());
        let lease = Arc::new(Mutex::new(Some(agent.clone())));
        let (sender, pieces) = sync_channel(QUEUED_READS);
        let (idle, held) = (Arc::clone(&self.idle), Arc::clone(&lease));
        let work = move || {
            let outcome = exchange(&agent, request, json, &sender);
            if outcome.is_ok() {
                locked(&idle).extend(locked(&held).take());
            }
            // Nobody listens if the caller has what it needs, or gave up.
            sender.send(outcome.map(|()| Piece::End)).ok();
        };
        let thread = std::thread::Builder::new().name("model".into());
        thread.spawn(work).map_err(|error| Broken::Http(error.into()))?;
        let unread = io::Cursor::default();
        let body = Body { pieces, lease, cancel, deadline, is_released: false, unread };
        let Piece::Head(head) = body.piece()? else {
            return Err(Broken::Http(ureq::Error::ConnectionFailed));
        };
        self.has_answered.store(true, Ordering::Relaxed);
        Ok((*head, body))
    }
}

fn exchange(
    agent: &Agent,
    request: Request<()>,
    json: Option<Arc<Vec<u8>>>,
    sender: &SyncSender<Result<Piece, ureq::Error>>,
) -> Result<(), ureq::Error> {
    let response = match json {
        Some(json) => agent.run(request.map(|()| json.as_slice())),
        None => agent.run(request),
    };
    let (head, body) = response?.into_parts();
    let pass = |piece| sender.send(Ok(piece)).map_err(|_| ureq::Error::ConnectionFailed);
    pass(Piece::Head(Box::new(head)))?;
    let (mut reader, mut buffer) = (body.into_reader(), [0; READ_BYTES]);
    loop {
        match reader.read(&mut buffer)? {
            0 => return Ok(()),
            length => pass(Piece::Bytes(buffer[..length].to_vec()))?,
        }
    }
}

impl Body<'_> {
    /// `None` at the end.
    pub fn bytes(&mut self) -> Result<Option<Vec<u8>>, Broken> {
        if !self.is_released
            && let Piece::Bytes(bytes) = self.piece()?
        {
            return Ok(Some(bytes));
        }
        self.is_released = true;
        Ok(None)
    }

    /// Leaves the connection open for the next request.
    pub fn release(mut self) {
        if !std::mem::replace(&mut self.is_released, true) {
            self.pieces.recv_timeout(END_GRACE).ok();
        }
    }

    pub fn set_deadline(&mut self, after: Duration) {
        self.deadline = Some(Instant::now() + after);
    }

    fn piece(&self) -> Result<Piece, Broken> {
        loop {
            if self.cancel.load(Ordering::Relaxed) {
                return Err(Broken::Cancelled);
            }
            if self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Err(Broken::Http(ureq::Error::Timeout(ureq::Timeout::Global)));
            }
            match self.pieces.recv_timeout(CANCEL_CHECK) {
                Ok(piece) => return piece.map_err(Broken::Http),
                Err(RecvTimeoutError::Timeout) => {}
                Err(_) => return Err(Broken::Http(ureq::Error::ConnectionFailed)),
            }
        }
    }
}

impl Read for Body<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.position() == self.unread.get_ref().len() as u64 {
            let bytes = self.bytes().map_err(|_| io::ErrorKind::ConnectionAborted)?;
            self.unread = io::Cursor::new(bytes.unwrap_or_default());
        }
        self.unread.read(buffer)
    }
}

impl Drop for Body<'_> {
    fn drop(&mut self) {
        if !self.is_released
            && let Some(agent) = locked(&self.lease).take()
        {
            agent.shutdown();
        }
    }
}

/// What these locks guard is valid between any two statements.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn milliseconds(env: Env<'_>, variable: &str) -> Option<Duration> {
    Some(Duration::from_millis(env(variable)?.trim().parse::<u32>().ok()?.into()))
}
