//! E2B: a REST control plane, and Connect RPC to `envd`, the daemon in the machine.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::json;
use ureq::http::Method;

use super::api::{self, Api, Reply, Request};
use super::provider::{Executed, Fault, Names, Provider, Wish, excerpt};
use crate::environment::Host;

pub(super) const NAMES: Names =
    Names { key: "E2B_API_KEY", url: "E2B_API_URL", image: "BABA_E2B_TEMPLATE" };
const DAEMON_URL: &str = "E2B_SANDBOX_URL";
const DAEMON_PORT: &str = "49983";
/// On these, one host serves every machine.
const OWN_DOMAINS: [&str; 3] = ["e2b.app", "e2b.dev", "e2b.pro"];
/// The daemon of an older template has no default user, and must be told one.
const DEFAULT_USER_SINCE: [u32; 2] = [0, 4];
const USER: &str = "user";
/// The flag of the message that closes a stream.
const CLOSING: u8 = 2;

pub(super) struct E2b {
    control: Api,
    daemon: Api,
    key: String,
    machine: Created,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Created {
    #[serde(rename = "sandboxID")]
    id: String,
    envd_access_token: Option<String>,
    envd_version: Option<String>,
    domain: Option<String>,
}

/// What is zero or empty is left out on the wire.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    event: Event,
    error: Option<Refusal>,
}

#[derive(Default, Deserialize)]
struct Event {
    data: Option<Data>,
    end: Option<End>,
}

#[derive(Deserialize)]
struct Data {
    stdout: Option<String>,
    stderr: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct End {
    exit_code: i32,
    exited: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Refusal {
    code: String,
    message: String,
}

impl E2b {
    pub fn create(host: &Host, wish: &Wish) -> Result<Self, Fault> {
        let key = api::key(host, NAMES.key)?;
        let domain = host.get("E2B_DOMAIN").unwrap_or(OWN_DOMAINS[0]);
        let usual = format!("https://api.{domain}");
        let control = Api::new(host, host.get(NAMES.url).unwrap_or(&usual), NAMES.url)?;
        let named = host.get(DAEMON_URL).map(|url| Api::new(host, url, DAEMON_URL)).transpose()?;
        let request = Request::new(Method::POST, "/v2/sandboxes")
            .signed("X-API-KEY", "", &key)
            .header("Idempotency-Key", &wish.name)
            .json(&json!({
                "templateID": host.get(NAMES.image).unwrap_or("base"),
                "timeout": wish.lifetime.as_secs(),
                "autoPause": false,
                "allow_internet_access": false,
                "metadata": { "name": wish.name },
            }));
        let machine: Created = control.send(&request)?.json()?;
        let url = match machine.domain.as_deref().filter(|own| !own.is_empty()).unwrap_or(domain) {
            domain if OWN_DOMAINS.contains(&domain) => format!("https://sandbox.{domain}"),
            domain => format!("https://{DAEMON_PORT}-{}.{domain}", machine.id),
        };
        let mut made = Self { daemon: control.clone(), control, key, machine };
        let daemon = named.map_or_else(|| Api::new(host, &url, NAMES.url), Ok);
        made.daemon = daemon.inspect_err(|_| drop(made.destroy()))?;
        Ok(made)
    }

    fn manage(&self, method: Method, route: &str) -> Request {
        let path = format!("/sandboxes/{}{route}", api::escaped(&self.machine.id));
        Request::new(method, path).signed("X-API-KEY", "", &self.key)
    }

    fn needs_user(&self) -> bool {
        let parts = self.machine.envd_version.iter().flat_map(|version| version.split('.'));
        let version: Vec<u32> = parts.map_while(|part| part.parse().ok()).collect();
        version.first_chunk().is_some_and(|version| *version < DEFAULT_USER_SINCE)
    }

    fn for_files(&self, request: Request) -> Request {
        self.for_daemon(if self.needs_user() { request.and("username", USER) } else { request })
    }

    /// The daemon gets its own token, and never the key.
    fn for_daemon(&self, request: Request) -> Request {
        let request = request
            .header("E2b-Sandbox-Id", &self.machine.id)
            .header("E2b-Sandbox-Port", DAEMON_PORT);
        match &self.machine.envd_access_token {
            Some(token) => request.signed("X-Access-Token", "", token),
            None => request,
        }
    }
}

impl Provider for E2b {
    fn execute(&self, line: &str, limit: Duration) -> Result<Executed, Fault> {
        let process = json!({ "cmd": "/bin/bash", "args": ["-l", "-c", line] });
        let message = json!({ "process": process, "stdin": false }).to_string();
        let length = u32::try_from(message.len()).unwrap_or(u32::MAX).to_be_bytes();
        let mut request = self
            .for_daemon(Request::new(Method::POST, "/process.Process/Start"))
            .header("Connect-Protocol-Version", "1")
            .header("Connect-Timeout-Ms", limit.as_millis().to_string())
            .header("Keepalive-Ping-Interval", "50")
            .body("application/connect+json", [&[0], &length[..], message.as_bytes()].concat())
            .within(limit);
        if self.needs_user() {
            let user = BASE64_STANDARD.encode(format!("{USER}:"));
            request = request.header("Authorization", format!("Basic {user}"));
        }
        self.daemon.retry(|| executed(&self.daemon.send_once(&request)?))
    }

    fn upload(&self, path: &str, bytes: &[u8]) -> Result<(), Fault> {
        self.daemon.send(&self.for_files(Request::upload("/files", path, bytes)?)).map(drop)
    }

    fn download(&self, path: &str, most_bytes: u64) -> Result<Vec<u8>, Fault> {
        let request = self.for_files(Request::download("/files", path, most_bytes));
        Ok(self.daemon.send(&request)?.body)
    }

    fn set_network(&self, is_on: bool) -> Result<(), Fault> {
        let body = json!({ "allow_internet_access": is_on });
        self.control.send(&self.manage(Method::PUT, "/network").json(&body)).map(drop)
    }

    fn extend(&self, lifetime: Duration) -> Result<(), Fault> {
        let body = json!({ "timeout": lifetime.as_secs() });
        self.control.send(&self.manage(Method::POST, "/timeout").json(&body)).map(drop)
    }

    fn destroy(&self) -> Result<(), Fault> {
        self.control.send(&self.manage(Method::DELETE, "")).map(drop)
    }
}

/// Each message of the stream is a flag, a length of four bytes, and JSON.
fn executed(reply: &Reply) -> Result<Executed, Fault> {
    let (mut rest, mut output) = (&reply.body[..], Vec::new());
    while let Some(([flag, length @ ..], after)) = rest.split_first_chunk::<5>()
        && let Some((text, after)) = after.split_at_checked(u32::from_be_bytes(*length) as usize)
    {
        let Message { event, error } = api::parse(text)?;
        if let Some(Refusal { code, message }) = error.filter(|_| flag & CLOSING != 0) {
            let message = excerpt(&format!("{code}: {message}"));
            let is_transient = code == "unavailable";
            return Err(if is_transient { Fault::Unreachable } else { Fault::Machine }(message));
        }
        for text in event.data.into_iter().flat_map(|data| [data.stdout, data.stderr]).flatten() {
            output.extend(api::from_base64(&text)?);
        }
        if let Some(End { exit_code, exited }) = event.end {
            return Ok(Executed { code: exited.then_some(exit_code), output });
        }
        rest = after;
    }
    Err(Fault::Unreachable("the stream broke off".into()))
}
