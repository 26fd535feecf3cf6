//! A mock of Daytona's v2 API: the control plane, and each machine's toolbox below `/machine`.

use std::collections::BTreeMap;
use std::process::Output;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use serde_json::{Value, json};

use super::cloud::{Cloud, Machine, base64, query, raw, refuse, reply, route};
use crate::loopback::Request;

const TIME: &str = "2026-01-01T00:00:00Z";
const NEVER: &str = "2999-01-01T00:00:00Z";

#[derive(Default)]
pub struct State {
    processes: Mutex<Vec<Arc<OnceLock<Output>>>>,
    /// By machine. A change takes effect only after it was seen to be pending.
    networks: Mutex<BTreeMap<String, Network>>,
}

#[derive(Default)]
struct Network {
    revision: u64,
    pending: Option<bool>,
}

pub fn answer(cloud: &Cloud, request: &Request) -> Vec<u8> {
    let ((method, path), body) = (route(request), request.json());
    let bearer = request.header("authorization").and_then(|text| text.strip_prefix("Bearer "));
    if let ["machine", id, path @ ..] = &path[..] {
        return match cloud.find(id) {
            Some(machine) if bearer == Some(&machine.token()) => {
                let answer = toolbox(&cloud.daytona, &machine, method, path, request);
                answer.unwrap_or_else(|| refuse(400, "No such request"))
            }
            Some(_) => refuse(401, "The token has expired"),
            None => refuse(404, "No such sandbox"),
        };
    }
    if bearer != Some(&cloud.key) {
        return refuse(401, &format!("Invalid API key {bearer:?}"));
    }
    if (method, &path[..]) == ("POST", &["sandboxes"]) {
        let (machine, is_new) = cloud.create(request, body["network_policy"]["block_all"] != true);
        let created = json!({
            "id": machine.id, "name": machine.id, "status": "pending", "wait_cap_seconds": 0,
            "toolbox_proxy_url": format!("{}/machine/{{sandbox_id}}", cloud.url()),
            "access_token": is_new.then(|| machine.token()),
            "access_token_expires_at": is_new.then_some(NEVER),
        });
        return reply(201, &created);
    }
    if path == ["sandboxes", "batch-wait"] {
        let ids = query(request, "ids").unwrap_or_default();
        let found = ids.split(',').filter(|id| cloud.find(id).is_some());
        let found: Vec<_> = found.map(|id| detail(cloud, id)).collect();
        return reply(200, &json!({ "sandboxes": found }));
    }
    let ["sandboxes", id, path @ ..] = &path[..] else { return refuse(404, "No such route") };
    let Some(machine) = cloud.find(id) else { return refuse(404, "No such sandbox") };
    let answer = match (method, path) {
        ("GET", []) => detail(cloud, id),
        ("DELETE", []) => {
            machine.destroy();
            json!({ "id": id, "status": "deleted" })
        }
        ("POST", ["access-token"]) => json!({
            "access_token": machine.token(), "expires_at": NEVER, "token_type": "Bearer",
            "operations": ["toolbox"],
        }),
        ("PATCH", ["lifecycle-policy"]) if body["timeout_seconds"].is_u64() => {
            machine.renewals.fetch_add(1, SeqCst);
            let seconds = &body["timeout_seconds"];
            json!({ "id": id, "lifecycle_policy": { "timeout_seconds": seconds, "wake_on_request": false } })
        }
        ("GET" | "PUT", ["network-policy"]) => return policy(&cloud.daytona, &machine, request),
        _ => return refuse(400, "No such request"),
    };
    reply(200, &answer)
}

fn detail(cloud: &Cloud, id: &str) -> Value {
    json!({
        "id": id, "name": id, "status": "running", "class": "linux", "region_id": "earth",
        "cpu": 1, "cores_max": 1, "memory_mib": 1024, "disk_mib": 1024, "port_map": [],
        "toolbox_proxy_url": format!("{}/machine", cloud.url()),
    })
}

fn policy(state: &State, machine: &Machine, request: &Request) -> Vec<u8> {
    let mut networks = state.networks.lock().unwrap();
    let network = networks.entry(machine.id.clone()).or_default();
    let applied = machine.is_online();
    let desired = if route(request).0 == "GET" {
        network.pending.take().inspect(|is_on| machine.set_network(*is_on)).unwrap_or(applied)
    } else if request.header("if-match") == Some(&format!("\"{}\"", network.revision)) {
        network.revision += 1;
        *network.pending.insert(request.json()["block_all"] != true)
    } else {
        return refuse(412, "The revision is stale");
    };
    let rules = |is_on: bool| {
        (!is_on).then(|| json!({ "version": 1, "block_all": true, "allow_cidrs": [] }))
    };
    let body = json!({
        "desired": rules(desired), "applied": rules(applied), "desired_revision": network.revision,
    });
    let headers = format!("content-type: application/json\r\netag: \"{}\"\r\n", network.revision);
    raw(200, &headers, body.to_string().as_bytes())
}

fn toolbox(
    state: &State,
    machine: &Machine,
    method: &str,
    path: &[&str],
    request: &Request,
) -> Option<Vec<u8>> {
    let answer = match (method, path) {
        ("GET", ["files", "download"]) => return Some(machine.download(request)),
        ("POST", ["files", "upload"]) => {
            let (path, bytes) = machine.upload(request)?;
            json!({ "path": path, "bytes": bytes })
        }
        ("POST", ["processes"]) => {
            let mut command = machine.shell(request.json()["shellCommand"].as_str()?);
            let ended = Arc::new(OnceLock::new());
            let id = {
                let mut processes = state.processes.lock().unwrap();
                processes.push(Arc::clone(&ended));
                processes.len() - 1
            };
            let shared = Arc::clone(&ended);
            std::thread::spawn(move || command.output().map(|output| shared.set(output)));
            let output = hold(&ended);
            let mut record = record(&id.to_string(), output);
            record["logs"] = logs(output, 0, query(request, "logs"));
            return Some(reply(201, &record));
        }
        ("GET", ["processes", id, path @ ..]) => {
            let ended = Arc::clone(state.processes.lock().unwrap().get(id.parse::<usize>().ok()?)?);
            match path {
                [] => record(id, ended.get()),
                ["wait"] => hold(&ended).map_or(
                    json!({ "reason": "timed_out" }),
                    |output| json!({ "reason": "exited", "exitCode": output.status.code() }),
                ),
                ["logs"] => {
                    let cursor = query(request, "cursor").and_then(|text| text.parse().ok());
                    logs(ended.get(), cursor.unwrap_or(0), query(request, "encoding"))
                }
                _ => return None,
            }
        }
        _ => return None,
    };
    Some(reply(200, &answer))
}

/// Far shorter than was asked for, so that clients have to ask again.
fn hold(ended: &OnceLock<Output>) -> Option<&Output> {
    (0..20).find_map(|_| {
        std::thread::sleep(Duration::from_millis(5));
        ended.get()
    })
}

fn record(id: &str, output: Option<&Output>) -> Value {
    json!({
        "id": id, "kind": "exec", "cwd": "/", "createdAt": TIME, "keepLogs": "on_exit_ttl",
        "stdin": "closed", "truncatedHead": false,
        "state": if output.is_some() { "terminal" } else { "running" },
        "reason": output.map(|_| "exited"), "exitCode": output.and_then(|ended| ended.status.code()),
    })
}

/// A page for each stream.
fn logs(output: Option<&Output>, cursor: usize, encoding: Option<String>) -> Value {
    let streams = output.into_iter().flat_map(|o| [("stdout", &o.stdout), ("stderr", &o.stderr)]);
    let frames = streams.skip(cursor).take(1).map(|(channel, bytes)| {
        let data = match encoding.as_deref() {
            Some("base64") => base64(bytes),
            _ => String::from_utf8_lossy(bytes).into_owned(),
        };
        json!({ "channel": channel, "data": data, "cursor": (cursor + 1).to_string(), "timestamp": 0 })
    });
    let frames: Vec<_> = frames.collect();
    let next = cursor + frames.len();
    json!({ "frames": frames, "nextCursor": next.to_string(), "eof": next >= 2, "truncatedHead": false })
}
