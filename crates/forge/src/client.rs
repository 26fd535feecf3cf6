//! Requests to one origin: authorised, paced, bounded in time, and repeated only where that is safe.

use std::collections::HashSet;
use std::time::{Duration, Instant, SystemTime};

use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::{HeaderMap, Method, Request};

use crate::{ApiUrl, ForgeError, Kind, Result, limits};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
pub(crate) const RETRY_PAUSE: Duration = Duration::from_millis(500);
pub(crate) const MAX_ATTEMPTS: u32 = 3;
/// Of waits and redirects together, for one request.
const MAX_DETOURS: u32 = 5;
pub(crate) const MAX_PAGES: usize = 20_000;
const MAX_REPLY_BYTES: u64 = 64 << 20;
const MAX_MESSAGE_CHARS: usize = 300;

/// How to reach a forge. It has no `Debug`, since it holds the token.
pub struct Access {
    pub kind: Kind,
    /// The caller has made sure that the user chose it.
    pub url: ApiUrl,
    pub token: Option<String>,
    /// In PEM, in place of the built-in authorities.
    pub certificates: Option<Vec<u8>>,
    /// The least time between two writes.
    pub pace: Duration,
    /// A limit that asks for more is an error.
    pub max_wait: Duration,
    /// Told of each wait for a limit, before it begins.
    pub on_wait: Box<dyn Fn(Duration)>,
}

impl Access {
    pub const MAX_WAIT: Duration = Duration::from_secs(120);

    pub fn new(kind: Kind, url: ApiUrl, token: Option<String>) -> Self {
        let pace = Duration::from_secs(u64::from(kind == Kind::GitHub));
        let (max_wait, on_wait) = (Self::MAX_WAIT, Box::new(drop));
        Self { kind, url, token, certificates: None, pace, max_wait, on_wait }
    }
}

pub(crate) struct Client {
    pub access: Access,
    agent: ureq::Agent,
    last_write: Option<Instant>,
}

struct Reply {
    status: u16,
    headers: HeaderMap,
    body: Vec<u8>,
}

impl Client {
    pub fn new(access: Access) -> Result<Self> {
        if access.token.iter().any(|token| !token.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(ForgeError::BadToken);
        }
        let config = baba_http::client(access.url.is_loopback, access.certificates.as_deref())
            .map_err(|_| ForgeError::BadCertificates)?
            .timeout_global(Some(REQUEST_TIMEOUT));
        Ok(Self { agent: config.build().new_agent(), access, last_write: None })
    }

    /// A `POST` that may have arrived is not sent again: its caller must look first.
    pub fn call<T: DeserializeOwned>(
        &mut self,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<T> {
        let url = format!("{}{path}", self.access.url);
        let reply = self.exchange(&method, &url, body)?;
        self.decode(&method, &url, &reply)
    }

    /// Every page's rows, or those up to a page that `is_enough`. Never a part in silence.
    pub fn pages<T: DeserializeOwned>(
        &mut self,
        path: &str,
        is_enough: impl Fn(&[T]) -> bool,
    ) -> Result<Vec<T>> {
        let (mut all, mut seen) = (Vec::new(), HashSet::new());
        let mut url = format!("{}{path}", self.access.url);
        while seen.len() < MAX_PAGES && seen.insert(url.clone()) {
            let reply = self.exchange(&Method::GET, &url, None)?;
            let page: Vec<T> = self.decode(&Method::GET, &url, &reply)?;
            let next = next_page(&reply.headers).filter(|_| !is_enough(&page));
            all.extend(page);
            match next {
                Some(next) => url = self.admit(&Method::GET, &url, next)?,
                None => return Ok(all),
            }
        }
        let request = self.describe(&Method::GET, &url);
        Err(ForgeError::Malformed { request, cause: "its pages do not end".into() })
    }

    fn exchange(&mut self, method: &Method, url: &str, body: Option<&Value>) -> Result<Reply> {
        let (mut url, mut attempts, mut detours) = (url.to_owned(), 1, 0);
        loop {
            let error = match self.send(method, &url, body) {
                Ok(reply) if (200..300).contains(&reply.status) => return Ok(reply),
                Ok(reply) => {
                    detours += 1;
                    match self.detour(method, &url, &reply, detours) {
                        Ok(next) => {
                            url = next;
                            continue;
                        }
                        Err(error) => error,
                    }
                }
                Err(cause) => ForgeError::Unanswered {
                    request: self.describe(method, &url),
                    cause: self.tidy(&cause.to_string()),
                },
            };
            if !error.is_uncertain() || method == Method::POST || attempts == MAX_ATTEMPTS {
                return Err(error);
            }
            std::thread::sleep(RETRY_PAUSE * attempts);
            attempts += 1;
        }
    }

    /// Where to ask next, after a redirect or a wait. This is the request's detour number `count`.
    fn detour(&self, method: &Method, url: &str, reply: &Reply, count: u32) -> Result<String> {
        let may = count <= MAX_DETOURS;
        let Reply { status, headers, body } = reply;
        let said = serde_json::from_slice::<Value>(body).unwrap_or_default();
        let reason = ureq::http::StatusCode::from_u16(*status).ok();
        let message = said["message"].as_str().or(reason.and_then(|code| code.canonical_reason()));
        let detail = detail(&said["errors"][0]);
        let parts = Vec::from_iter(message.into_iter().chain(detail.as_deref()));
        let message = self.tidy(&parts.join(": "));
        if let Some(wait) = limits::wait(*status, headers, &message, count, SystemTime::now()) {
            if !may || wait > self.access.max_wait {
                let origin = self.access.url.origin.clone();
                return Err(ForgeError::Limited { origin, seconds: wait.as_secs() });
            }
            (self.access.on_wait)(wait);
            std::thread::sleep(wait);
            return Ok(url.to_owned());
        }
        let is_moved =
            matches!(status, 307 | 308) || matches!(status, 301 | 302) && method.is_safe();
        match headers.get("location").and_then(|target| target.to_str().ok()) {
            Some(target) if is_moved && may => self.admit(method, url, target),
            _ => {
                let request = self.describe(method, url);
                Err(ForgeError::Status { request, status: *status, message })
            }
        }
    }

    fn send(
        &mut self,
        method: &Method,
        url: &str,
        body: Option<&Value>,
    ) -> std::result::Result<Reply, ureq::Error> {
        let mut request = Request::builder().method(method).uri(url);
        request = match self.access.kind {
            Kind::GitHub => request
                .header("accept", "application/vnd.github+json")
                .header("x-github-api-version", "2022-11-28"),
            Kind::Gitea => request.header("accept", "application/json"),
        };
        if let Some(token) = &self.access.token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let response = match body {
            None => self.agent.run(request.body(())?),
            Some(body) => {
                let passed = self.last_write.map_or(Duration::MAX, |last| last.elapsed());
                std::thread::sleep(self.access.pace.saturating_sub(passed));
                let request = request.header("content-type", "application/json");
                let body = match self.access.kind {
                    Kind::GitHub => body.to_string(),
                    Kind::Gitea => ascii_json(body),
                };
                let response = self.agent.run(request.body(body)?);
                self.last_write = Some(Instant::now());
                response
            }
        };
        let (head, body) = response?.into_parts();
        let body = body.into_with_config().limit(MAX_REPLY_BYTES).read_to_vec()?;
        Ok(Reply { status: head.status.as_u16(), headers: head.headers, body })
    }

    fn decode<T: DeserializeOwned>(&self, method: &Method, url: &str, reply: &Reply) -> Result<T> {
        serde_json::from_slice(&reply.body).map_err(|cause| ForgeError::Malformed {
            request: self.describe(method, url),
            cause: self.tidy(&cause.to_string()),
        })
    }

    fn admit(&self, method: &Method, from: &str, target: &str) -> Result<String> {
        self.access.url.admit(target).map_err(|target| ForgeError::Elsewhere {
            request: self.describe(method, from),
            target: self.tidy(&target),
        })
    }

    fn describe(&self, method: &Method, url: &str) -> String {
        self.tidy(&format!("{method} {}", url.split('?').next().unwrap_or(url)))
    }

    /// Words from outside, on one short line. A server may repeat the token that it was sent.
    fn tidy(&self, text: &str) -> String {
        let token = self.access.token.as_deref().filter(|token| !token.is_empty());
        let text = token.map_or_else(|| text.to_owned(), |token| text.replace(token, "****"));
        text.chars().take(MAX_MESSAGE_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect()
    }
}

/// Of a 422, GitHub's own message is only "Validation Failed". Most of its errors have a field and a
/// code in place of words.
fn detail(error: &Value) -> Option<String> {
    let coded = || Some(format!("{} {}", error["field"].as_str()?, error["code"].as_str()?));
    error["message"].as_str().or(error.as_str()).map(str::to_owned).or_else(coded)
}

/// Gitea 1.25 garbles a character whose bytes fall on both sides of one of its reads.
fn ascii_json(body: &Value) -> String {
    let mut text = String::new();
    for unit in body.to_string().encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => text.push(byte.into()),
            _ => text.push_str(&format!("\\u{unit:04x}")),
        }
    }
    text
}

fn next_page(headers: &HeaderMap) -> Option<&str> {
    let values = headers.get_all("link").iter().filter_map(|value| value.to_str().ok());
    let mut links = values.flat_map(|value| value.split('<')).filter_map(|l| l.split_once('>'));
    let is_next = |parameters: &str| {
        let mut words = parameters.split(|c: char| !c.is_ascii_alphabetic());
        words.any(|word| word.eq_ignore_ascii_case("next"))
    };
    links.find(|(_, parameters)| is_next(parameters)).map(|(target, _)| target)
}
