//! HTTP to one origin of a maker's, with bounded answers and retries.

use std::thread;
use std::time::{Duration, Instant};

use base64::Engine;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use ureq::http::{self, Method, Uri};

use super::provider::{Fault, excerpt};
use crate::environment::Host;

const ATTEMPTS: u32 = 6;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
const LIMIT: Duration = Duration::from_secs(60);
const TRANSFER_LIMIT: Duration = Duration::from_secs(900);
const MOST_BYTES: u64 = 1 << 20;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

#[derive(Clone)]
pub(super) struct Api {
    agent: ureq::Agent,
    base: String,
    first_wait: Duration,
}

#[derive(Clone)]
pub(super) struct Request {
    method: Method,
    path: String,
    headers: Vec<(&'static str, String)>,
    secret: String,
    body: Vec<u8>,
    limit: Duration,
    most_bytes: u64,
}

pub(super) struct Reply {
    pub etag: Option<String>,
    pub body: Vec<u8>,
}

impl Api {
    /// `variable` is where `base` comes from.
    pub fn new(host: &Host, base: &str, variable: &'static str) -> Result<Self, Fault> {
        let wrong = |name, problem| Fault::Variable { name, problem };
        let uri: Uri = base.parse().map_err(|_| wrong(variable, "does not give an address"))?;
        let (is_secure, is_loopback) =
            (uri.scheme_str() == Some("https"), baba_http::is_loopback(&uri));
        if !(is_secure || is_loopback && uri.scheme_str() == Some("http")) {
            return Err(wrong(variable, "must lead to https, or to http on this machine"));
        }
        let unusable = || wrong("SSL_CERT_FILE", "does not name a file of certificates in PEM");
        let certificates = host.get("SSL_CERT_FILE").filter(|_| is_secure).map(std::fs::read);
        let certificates = certificates.transpose().map_err(|_| unusable())?;
        let client =
            baba_http::client(is_loopback, certificates.as_deref()).map_err(|_| unusable())?;
        let wait = host.get("BABA_RETRY_BASE_MS").and_then(|text| text.parse().ok());
        Ok(Self {
            agent: client.build().into(),
            base: base.trim_end_matches('/').to_owned(),
            first_wait: wait.map_or(FIRST_WAIT, Duration::from_millis).min(LONGEST_WAIT),
        })
    }

    pub fn send(&self, request: &Request) -> Result<Reply, Fault> {
        self.retry(|| self.send_once(request))
    }

    pub fn retry<T>(&self, attempt: impl Fn() -> Result<T, Fault>) -> Result<T, Fault> {
        let mut failures = 0;
        loop {
            match attempt() {
                Err(fault) if fault.is_transient() && failures + 1 < ATTEMPTS => {
                    let asked = match fault {
                        Fault::Status { retry_after, .. } => retry_after,
                        _ => None,
                    };
                    let wait = asked.unwrap_or(self.first_wait * (1 << failures));
                    thread::sleep(wait.min(LONGEST_WAIT));
                    failures += 1;
                }
                outcome => return outcome,
            }
        }
    }

    /// Asks until the answer is yes, or `limit` has passed.
    pub fn poll(
        &self,
        limit: Duration,
        mut is_so: impl FnMut() -> Result<bool, Fault>,
    ) -> Result<bool, Fault> {
        let started = Instant::now();
        while !is_so()? {
            if started.elapsed() >= limit {
                return Ok(false);
            }
            thread::sleep(self.first_wait);
        }
        Ok(true)
    }

    pub fn send_once(&self, request: &Request) -> Result<Reply, Fault> {
        let url = format!("{}{}", self.base, request.path);
        let mut built = http::Request::builder().method(&request.method).uri(url);
        for (name, value) in &request.headers {
            built = built.header(*name, value);
        }
        let sent = match request.method {
            Method::GET | Method::DELETE => self.run(built.body(()), request.limit),
            _ => self.run(built.body(&request.body[..]), request.limit),
        };
        let failed = |error| match error {
            ureq::Error::Http(_) | ureq::Error::BodyExceedsLimit(_) => {
                Fault::Garbled(error.to_string())
            }
            _ => Fault::Unreachable(error.to_string()),
        };
        let mut response = sent.map_err(failed)?;
        let header = |name| Some(response.headers().get(name)?.to_str().ok()?.to_owned());
        let (etag, retry_after, status) =
            (header("etag"), header("retry-after"), response.status());
        let body = response.body_mut().with_config().limit(request.most_bytes).read_to_vec();
        if status.is_success() {
            return Ok(Reply { etag, body: body.map_err(failed)? });
        }
        Err(Fault::Status {
            status: status.as_u16(),
            message: request.complaint(&body.unwrap_or_default()),
            retry_after: retry_after.and_then(|text| text.parse().ok()).map(Duration::from_secs),
        })
    }

    fn run(
        &self,
        request: http::Result<http::Request<impl ureq::AsSendBody>>,
        limit: Duration,
    ) -> Result<http::Response<ureq::Body>, ureq::Error> {
        self.agent.run(self.agent.configure_request(request?).timeout_global(Some(limit)).build())
    }
}

impl Request {
    pub fn new(method: Method, path: impl Into<String>) -> Self {
        Self {
            method,
            path: path.into(),
            headers: Vec::new(),
            secret: String::new(),
            body: Vec::new(),
            limit: LIMIT,
            most_bytes: MOST_BYTES,
        }
    }

    pub fn download(route: &str, path: &str, most_bytes: u64) -> Self {
        let request = Self::new(Method::GET, format!("{route}?path={}", escaped(path)));
        Self { most_bytes, ..request }.within(TRANSFER_LIMIT)
    }

    /// A form with one field, `file`.
    pub fn upload(route: &str, path: &str, bytes: &[u8]) -> Result<Self, Fault> {
        let boundary = super::unique_name()?;
        let head = format!(
            "--{boundary}\r\nContent-Disposition: form-data; name=\"file\"; filename=\"file\"\r\n\
             Content-Type: application/octet-stream\r\n\r\n"
        );
        let body = [head.as_bytes(), bytes, format!("\r\n--{boundary}--\r\n").as_bytes()].concat();
        let request = Self::new(Method::POST, format!("{route}?path={}", escaped(path)));
        let kind = format!("multipart/form-data; boundary={boundary}");
        Ok(request.body(&kind, body).within(TRANSFER_LIMIT))
    }

    /// Adds to the query that it has.
    pub fn and(self, name: &str, value: &str) -> Self {
        Self { path: format!("{}&{name}={}", self.path, escaped(value)), ..self }
    }

    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    /// No error repeats the `secret`.
    pub fn signed(self, name: &'static str, scheme: &str, secret: &str) -> Self {
        Self { secret: secret.to_owned(), ..self }.header(name, format!("{scheme}{secret}"))
    }

    pub fn body(self, kind: &str, body: Vec<u8>) -> Self {
        Self { body, ..self }.header("Content-Type", kind)
    }

    pub fn json(self, body: &impl Serialize) -> Self {
        self.body("application/json", serde_json::to_vec(body).unwrap_or_default())
    }

    pub fn within(self, limit: Duration) -> Self {
        Self { limit, ..self }
    }

    fn complaint(&self, body: &[u8]) -> String {
        #[derive(Deserialize)]
        struct Complaint {
            message: String,
        }
        let text = parse::<Complaint>(body)
            .map_or_else(|_| String::from_utf8_lossy(body).into_owned(), |said| said.message);
        excerpt(&if self.secret.is_empty() { text } else { text.replace(&self.secret, "***") })
    }
}

impl Reply {
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Fault> {
        parse(&self.body)
    }
}

pub(super) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Fault> {
    serde_json::from_slice(bytes).map_err(|error| Fault::Garbled(excerpt(&error.to_string())))
}

pub(super) fn from_base64(text: &str) -> Result<Vec<u8>, Fault> {
    let decoded = base64::engine::general_purpose::STANDARD.decode(text);
    decoded.map_err(|error| Fault::Garbled(error.to_string()))
}

/// For one part of a path, or one value of a query.
pub(super) fn escaped(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

pub(super) fn key(host: &Host, name: &'static str) -> Result<String, Fault> {
    let key = host.get(name).map(str::trim).filter(|key| !key.is_empty());
    let key = key.ok_or(Fault::NoKey(name))?;
    if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(Fault::Variable { name, problem: "holds a character that no key has" });
    }
    Ok(key.to_owned())
}
