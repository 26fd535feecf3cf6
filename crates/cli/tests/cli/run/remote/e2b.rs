//! A mock of E2B: the control plane, and each machine's daemon below `/machine`.

use std::sync::atomic::Ordering::SeqCst;

use serde_json::{Value, json};

use super::cloud::{Cloud, Machine, base64, raw, refuse, reply, route};
use crate::loopback::Request;

const STREAM: &str = "application/connect+json";

pub fn answer(cloud: &Cloud, request: &Request) -> Vec<u8> {
    let ((method, path), body) = (route(request), request.json());
    if let ["machine", path @ ..] = &path[..] {
        return match request.header("e2b-sandbox-id").and_then(|id| cloud.find(id)) {
            Some(machine) => daemon(&machine, method, path, request),
            None => refuse(502, "The sandbox was not found"),
        };
    }
    if request.header("x-api-key") != Some(&cloud.key) {
        return refuse(401, &format!("Invalid API key {:?}", request.header("x-api-key")));
    }
    let is_online = body["allow_internet_access"] != false;
    if (method, &path[..]) == ("POST", &["v2", "sandboxes"]) {
        let (machine, _) = cloud.create(request, is_online);
        let created = json!({
            "sandboxID": machine.id, "templateID": body["templateID"], "clientID": "mock",
            "envdVersion": "0.6.4", "envdAccessToken": machine.token(), "domain": null,
        });
        return reply(201, &created);
    }
    let ["sandboxes", id, path @ ..] = &path[..] else { return refuse(404, "No such route") };
    let Some(machine) = cloud.find(id) else { return refuse(404, "No such sandbox") };
    match (method, path) {
        ("DELETE", []) => machine.destroy(),
        ("PUT", ["network"]) => machine.set_network(is_online),
        ("POST", ["timeout"]) if body["timeout"].is_u64() => {
            machine.renewals.fetch_add(1, SeqCst);
        }
        _ => return refuse(400, "No such request"),
    }
    raw(204, "", b"")
}

fn daemon(machine: &Machine, method: &str, path: &[&str], request: &Request) -> Vec<u8> {
    if request.header("x-access-token") != Some(&machine.token())
        || request.header("e2b-sandbox-port") != Some("49983")
    {
        return refuse(401, "Invalid access token");
    }
    let answer = match (method, path) {
        ("GET", ["files"]) => Some(machine.download(request)),
        ("POST", ["files"]) => machine.upload(request).map(|(path, _)| {
            let name = path.file_name().unwrap().to_str();
            reply(200, &json!([{ "name": name, "path": path, "type": "file" }]))
        }),
        ("POST", ["process.Process", "Start"]) => start(machine, request),
        _ => None,
    };
    answer.unwrap_or_else(|| refuse(400, "No such request"))
}

fn start(machine: &Machine, request: &Request) -> Option<Vec<u8>> {
    request.header("content-type").filter(|kind| *kind == STREAM)?;
    let ([0, length @ ..], text) = request.body.split_first_chunk::<5>()? else { return None };
    let message: Value =
        serde_json::from_slice(text.get(..u32::from_be_bytes(*length) as usize)?).ok()?;
    let output = machine.run(message["process"]["args"].as_array()?.last()?.as_str()?)?;

    let mut events = vec![json!({ "start": { "pid": 1 } }), json!({ "keepalive": {} })];
    for (name, bytes) in [("stdout", &output.stdout), ("stderr", &output.stderr)] {
        events.extend(bytes.chunks(32).map(|part| json!({ "data": { name: base64(part) } })));
    }
    events.push(match output.status.code() {
        Some(0) => json!({ "end": { "exited": true, "status": "exit status 0" } }),
        Some(code) => json!({ "end": { "exited": true, "exitCode": code } }),
        None => json!({ "end": { "exitCode": -1, "status": "signal: killed" } }),
    });
    let messages = events.into_iter().map(|event| (0, json!({ "event": event })));
    let framed = messages.chain([(2, json!({}))]).flat_map(|(flag, message)| {
        let text = message.to_string();
        [&[flag], &(text.len() as u32).to_be_bytes()[..], text.as_bytes()].concat()
    });
    Some(raw(200, &format!("content-type: {STREAM}\r\n"), &framed.collect::<Vec<_>>()))
}
