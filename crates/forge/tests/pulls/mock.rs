//! GitHub Enterprise Server, as far as an App needs it to open a pull request in `o/r`.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::SystemTime;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use percent_encoding::percent_decode_str;
use ring::signature::{RSA_PKCS1_2048_8192_SHA256, UnparsedPublicKey};
use serde_json::{Value, json};

use crate::key::KEY;

pub const APP_ID: &str = "42";
pub const MINTED: &str = "minted.token";
pub const PERSONAL: &str = "personal-token";

pub struct GitHub {
    pub site: String,
    pub api: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub struct State {
    /// `METHOD /path`.
    pub requests: Vec<String>,
    pub pulls: Vec<Value>,
    /// What the App's token was asked for.
    pub scope: Value,
    /// For the next `POST`s, from the last.
    pub faults: Vec<Fault>,
}

#[derive(PartialEq)]
pub enum Fault {
    LoseRequest,
    LoseAnswer,
}

impl GitHub {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::<Mutex<State>>::default();
        let shared = Arc::clone(&state);
        std::thread::spawn(move || {
            listener.incoming().for_each(|stream| shared.lock().unwrap().serve(&stream.unwrap()));
        });
        Self { api: format!("{site}/api/v3"), site, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

impl State {
    fn serve(&mut self, mut stream: &TcpStream) {
        let mut reader = BufReader::new(stream);
        let mut lines = reader.by_ref().lines().map(Result::unwrap);
        let request = lines.next().unwrap().replace("/api/v3", "").replace(" HTTP/1.1", "");
        let header =
            |line: String| line.split_once(": ").map(|(k, v)| (k.to_lowercase(), v.into()));
        let headers: HashMap<String, String> = lines.map_while(header).collect();
        let mut body = vec![0; headers.get("content-length").map_or(0, |n| n.parse().unwrap())];
        reader.read_exact(&mut body).unwrap();
        assert!(headers.contains_key("user-agent"));

        let request = percent_decode_str(&request).decode_utf8().unwrap();
        self.requests.push(request.to_string());
        let fault = self.faults.pop_if(|_| request.starts_with("POST"));
        if fault == Some(Fault::LoseRequest) {
            return;
        }
        let token = headers["authorization"].split_once(' ').unwrap().1;
        let body = serde_json::from_slice(&body).unwrap_or_default();
        let (status, answer) = if request.ends_with("/installation") || request.contains(" /app/") {
            self.as_app(&request, token, body)
        } else {
            self.as_user(&request, token, &body)
        };
        if fault.is_none() {
            let answer = answer.to_string();
            let headers = format!("connection: close\r\ncontent-length: {}", answer.len());
            write!(stream, "HTTP/1.1 {status} X\r\n{headers}\r\n\r\n{answer}").unwrap();
        }
    }

    fn as_app(&mut self, request: &str, jwt: &str, body: Value) -> (u16, Value) {
        match request {
            _ if verify(jwt).is_none() => refuse(401, &format!("{jwt} could not be decoded")),
            "GET /repos/o/r/installation" => (200, json!({ "id": 7 })),
            "POST /app/installations/7/access_tokens" => {
                self.scope = body;
                (201, json!({ "token": MINTED, "expires_at": "2100-01-01T00:00:00Z" }))
            }
            _ => refuse(404, "Not Found"),
        }
    }

    fn as_user(&mut self, request: &str, token: &str, body: &Value) -> (u16, Value) {
        let may_write = self.scope["permissions"]["pull_requests"] == "write";
        if token != PERSONAL && !(token == MINTED && may_write) {
            return refuse(401, "Bad credentials");
        }
        if let Some(number) = request.strip_prefix("PATCH /repos/o/r/pulls/") {
            let pull = &mut self.pulls[number.parse::<usize>().unwrap() - 1];
            (pull["title"], pull["body"]) = (body["title"].clone(), body["body"].clone());
            return (200, pull.clone());
        }
        if let Some((_, head)) = request.split_once("&head=o:") {
            return (
                200,
                self.pulls.iter().filter(|p| p["head"]["ref"] == head).cloned().collect(),
            );
        }
        match request {
            "GET /repos/o/r" => (200, json!({ "default_branch": "main" })),
            "GET /repos/o/r/branches/agent/a#1" => (200, json!({ "name": "agent/a#1" })),
            "POST /repos/o/r/pulls" => self.create(body),
            _ => refuse(404, "Not Found"),
        }
    }

    fn create(&mut self, new: &Value) -> (u16, Value) {
        let length = |key: &str| new[key].as_str().unwrap().chars().count();
        let end = |key: &str| json!({ "ref": new[key], "repo": { "id": 1 } });
        if new["base"] == "gone" {
            let error = json!({ "resource": "PullRequest", "field": "base", "code": "invalid" });
            return (422, json!({ "message": "Validation Failed", "errors": [error] }));
        }
        let problem = if length("title") > 256 || length("body") > 65_536 {
            "too long"
        } else if new["head"] == new["base"] {
            "No commits between main and main"
        } else if self.pulls.iter().any(|p| p["head"] == end("head") && p["base"] == end("base")) {
            "A pull request already exists"
        } else {
            let number = self.pulls.len() + 1;
            let pull = json!({
                "number": number, "html_url": format!("https://hub.example/o/r/pull/{number}"),
                "title": new["title"], "body": new["body"], "head": end("head"), "base": end("base"),
            });
            self.pulls.push(pull.clone());
            return (201, pull);
        };
        (422, json!({ "message": "Validation Failed", "errors": [{ "message": problem }] }))
    }
}

fn refuse(status: u16, message: &str) -> (u16, Value) {
    (status, json!({ "message": message }))
}

fn verify(jwt: &str) -> Option<()> {
    let decode = |part: &str| BASE64_URL_SAFE_NO_PAD.decode(part).ok();
    let parse = |part: &str| serde_json::from_slice::<Value>(&decode(part)?).ok();
    let (signed, signature) = jwt.rsplit_once('.')?;
    let key = UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, &KEY.public_der);
    key.verify(signed.as_bytes(), &decode(signature)?).ok()?;
    let (header, claims) = signed.split_once('.')?;
    let (header, claims) = (parse(header)?, parse(claims)?);
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let (issued, expires) = (claims["iat"].as_u64()?, claims["exp"].as_u64()?);
    let is_current = issued <= now && now < expires && expires <= now + 600;
    (header["alg"] == "RS256" && claims["iss"] == APP_ID && is_current).then_some(())
}
