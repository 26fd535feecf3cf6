//! Daytona's v2 API: a control plane in snake case, and the machine's toolbox in camel case.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use ureq::http::Method;

use super::api::{self, Api, Reply, Request};
use super::provider::{Executed, Fault, Names, PATIENCE, Provider, Wish, excerpt};
use crate::environment::Host;

pub(super) const NAMES: Names =
    Names { key: "DAYTONA_API_KEY", url: "DAYTONA_V2_API_URL", image: "BABA_DAYTONA_IMAGE" };
const USUAL_URL: &str = "https://api.daytona.com";
/// How long the toolbox holds one request while a process runs.
const HOLD_MS: u32 = 20_000;
const MOST_LOG_PAGES: usize = 16;

pub(super) struct Daytona {
    control: Api,
    toolbox: Api,
    key: String,
    id: String,
    /// For the toolbox, which never gets the key. It expires.
    token: Mutex<Option<String>>,
}

#[derive(Deserialize)]
struct Created {
    id: String,
    toolbox_proxy_url: String,
    /// Absent when the request was a repetition.
    access_token: Option<String>,
}

#[derive(Deserialize)]
struct Machine {
    status: String,
    error: Option<String>,
}

#[derive(Deserialize)]
struct Token {
    access_token: String,
}

/// No rules mean an open network.
#[derive(Deserialize)]
struct Policy {
    desired: Option<Rules>,
    applied: Option<Rules>,
    error: Option<String>,
}

#[derive(Deserialize)]
struct Rules {
    block_all: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Process {
    id: String,
    state: String,
    exit_code: Option<i32>,
    logs: Option<Logs>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Logs {
    frames: Vec<Frame>,
    next_cursor: String,
    eof: bool,
}

#[derive(Deserialize)]
struct Frame {
    data: String,
}

impl Daytona {
    pub fn create(host: &Host, wish: &Wish) -> Result<Self, Fault> {
        let key = api::key(host, NAMES.key)?;
        // That one may name a server of the user's own, whose key must not go elsewhere.
        if host.get(NAMES.url).is_none() && host.get("DAYTONA_API_URL").is_some() {
            let problem = "must be set too when DAYTONA_API_URL is, since only the v2 API is used";
            return Err(Fault::Variable { name: NAMES.url, problem });
        }
        let control = Api::new(host, host.get(NAMES.url).unwrap_or(USUAL_URL), NAMES.url)?;
        let mut body = json!({
            "name": wish.name,
            "network_policy": { "block_all": true },
            "lifecycle_policy": { "timeout_seconds": wish.lifetime.as_secs(), "on_timeout": "delete" },
            "create_timeout_seconds": PATIENCE.as_secs(),
        });
        if let Some(image) = host.get(NAMES.image) {
            body["image"] = image.into();
        }
        let request = bearing(Request::new(Method::POST, "/sandboxes"), &key)
            .header("Idempotency-Key", &wish.name)
            .json(&body);
        let Created { id, toolbox_proxy_url, access_token } = control.send(&request)?.json()?;
        let url = toolbox_proxy_url.replace("{sandbox_id}", &api::escaped(&id));
        let token = Mutex::new(access_token);
        let mut made = Self { toolbox: control.clone(), control, key, id, token };
        made.toolbox = Api::new(host, &url, NAMES.url).inspect_err(|_| drop(made.destroy()))?;
        Ok(made)
    }

    fn manage(&self, method: Method, route: &str) -> Request {
        let path = format!("/sandboxes/{}{route}", api::escaped(&self.id));
        bearing(Request::new(method, path), &self.key)
    }

    fn use_toolbox(&self, request: Request) -> Result<Reply, Fault> {
        let token = || self.token.lock().unwrap_or_else(PoisonError::into_inner);
        let known = token().clone();
        if let Some(known) = known {
            match self.toolbox.send(&bearing(request.clone(), &known)) {
                Err(fault) if fault.status() == Some(401) => {}
                outcome => return outcome,
            }
        }
        let mint = self.manage(Method::POST, "/access-token");
        let mint = mint.json(&json!({ "operations": ["toolbox"] }));
        let Token { access_token } = self.control.send(&mint)?.json()?;
        *token() = Some(access_token.clone());
        self.toolbox.send(&bearing(request, &access_token))
    }

    fn ask(&self, process: &Process, route: &str) -> Result<Reply, Fault> {
        let path = format!("/processes/{}{route}", api::escaped(&process.id));
        self.use_toolbox(Request::new(Method::GET, path))
    }

    fn output(&self, mut process: Process) -> Result<Vec<u8>, Fault> {
        let (mut page, mut output) = (process.logs.take().unwrap_or_default(), Vec::new());
        for _ in 0..MOST_LOG_PAGES {
            for frame in &page.frames {
                output.extend(api::from_base64(&frame.data)?);
            }
            if page.eof {
                break;
            }
            let route = format!("/logs?encoding=base64&cursor={}", api::escaped(&page.next_cursor));
            page = self.ask(&process, &route)?.json()?;
        }
        Ok(output)
    }
}

impl Provider for Daytona {
    fn wait_until_ready(&self) -> Result<(), Fault> {
        let is_ready = self.control.poll(PATIENCE, || {
            let Machine { status, error } =
                self.control.send(&self.manage(Method::GET, ""))?.json()?;
            if matches!(&*status, "failed" | "lost" | "stopped" | "deleting" | "deleted") {
                return Err(Fault::NotStarted(excerpt(&error.unwrap_or(status))));
            }
            Ok(status == "running")
        })?;
        is_ready.then_some(()).ok_or_else(|| Fault::NotStarted("it took too long".into()))
    }

    fn execute(&self, line: &str, limit: Duration) -> Result<Executed, Fault> {
        let start = Request::new(Method::POST, format!("/processes?waitMs={HOLD_MS}&logs=base64"));
        let milliseconds = u32::try_from(limit.as_millis()).unwrap_or(u32::MAX);
        let body = json!({ "shellCommand": line, "timeoutMs": milliseconds });
        let mut process: Process = self.use_toolbox(start.json(&body))?.json()?;
        let has_ended = self.toolbox.poll(limit, || {
            if process.state != "terminal" {
                // Its answer does not tell a wait that ran out from a process that did.
                self.ask(&process, &format!("/wait?timeoutMs={HOLD_MS}"))?;
                process = self.ask(&process, "")?.json()?;
            }
            Ok(process.state == "terminal")
        })?;
        if !has_ended {
            return Err(Fault::Machine("a process did not end".into()));
        }
        Ok(Executed { code: process.exit_code, output: self.output(process)? })
    }

    fn upload(&self, path: &str, bytes: &[u8]) -> Result<(), Fault> {
        self.use_toolbox(Request::upload("/files/upload", path, bytes)?).map(drop)
    }

    fn download(&self, path: &str, most_bytes: u64) -> Result<Vec<u8>, Fault> {
        Ok(self.use_toolbox(Request::download("/files/download", path, most_bytes))?.body)
    }

    fn set_network(&self, is_on: bool) -> Result<(), Fault> {
        let is_right = |rules: Option<Rules>| rules.is_some_and(|rules| rules.block_all) != is_on;
        let failed = |cause: &str| Fault::Machine(format!("its network stays as it was: {cause}"));
        let holds = self.control.poll(PATIENCE, || {
            let reply = self.control.send(&self.manage(Method::GET, "/network-policy"))?;
            let Policy { desired, applied, error } = reply.json()?;
            if is_right(desired) {
                let error = error.filter(|error| !error.is_empty());
                return error.map_or(Ok(is_right(applied)), |error| Err(failed(&excerpt(&error))));
            }
            let change = self.manage(Method::PUT, "/network-policy");
            let change = change.header("If-Match", reply.etag.unwrap_or_default());
            match self.control.send(&change.json(&json!({ "block_all": !is_on }))) {
                // A change is under way, perhaps by our own first attempt.
                Err(fault) if matches!(fault.status(), Some(409 | 412)) => Ok(false),
                outcome => outcome.map(|_| false),
            }
        })?;
        holds.then_some(()).ok_or_else(|| failed("it took too long"))
    }

    fn extend(&self, lifetime: Duration) -> Result<(), Fault> {
        let body = json!({ "timeout_seconds": lifetime.as_secs(), "on_timeout": "delete" });
        self.control.send(&self.manage(Method::PATCH, "/lifecycle-policy").json(&body)).map(drop)
    }

    fn destroy(&self) -> Result<(), Fault> {
        self.control.send(&self.manage(Method::DELETE, "")).map(drop)
    }
}

fn bearing(request: Request, secret: &str) -> Request {
    request.signed("Authorization", "Bearer ", secret)
}
