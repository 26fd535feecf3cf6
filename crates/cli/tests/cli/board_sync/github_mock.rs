//! GitHub's issues API on loopback, with faults on demand.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

use super::Synced;
use crate::loopback::{self, Request, reply};

pub const TOKEN: &str = "plain-words-for-a-test";
const ISSUES: &str = "/repos/acme/shop/issues";

pub enum Fault {
    /// A status, header lines and a message, in place of the work.
    Answer(u16, String, &'static str),
    /// The work is done, and the connection closed.
    LostReply,
    /// Another writer opens the same issue an instant earlier.
    Rival,
}

#[derive(Default)]
pub struct State {
    /// In the order of their numbers.
    pub issues: Vec<Value>,
    /// Each is for the next request whose line starts so.
    pub faults: VecDeque<(&'static str, Fault)>,
    pub requests: Vec<String>,
    /// What `Link` names as its origin.
    pub link_origin: String,
}

pub struct GitHub {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl GitHub {
    pub fn start() -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        let shared = Arc::clone(&state);
        let url = loopback::serve(move |request| answer(request, &shared));
        state.lock().unwrap().link_origin = url.clone();
        Self { url, state }
    }

    /// A server, and a project that syncs with it by flags alone.
    pub fn with_project(more: &[&str]) -> (Self, Synced) {
        let (github, mut project) = (Self::start(), Synced::with(&[]));
        let args = ["--github", "acme/shop", "--github-url", &github.url, "--pace", "0"];
        project.args = args.iter().chain(more).map(|&arg| arg.to_owned()).collect();
        project.env.push(("GITHUB_TOKEN", TOKEN.into()));
        (github, project)
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn fail(&self, request: &'static str, fault: Fault) {
        self.state().faults.push_back((request, fault));
    }

    pub fn get(&self, number: usize, field: &str) -> String {
        let value = self.state().issues[number - 1][field].clone();
        value.as_str().map_or_else(|| value.to_string(), str::to_owned)
    }

    pub fn set(&self, number: usize, field: &str, value: impl Into<Value>) {
        self.state().issues[number - 1][field] = value.into();
    }

    pub fn count(&self, method: &str) -> usize {
        self.state().requests.iter().filter(|line| line.starts_with(method)).count()
    }
}

impl State {
    pub fn open(&mut self, fields: &Value) -> Value {
        let number = self.issues.len() + 1;
        let url = format!("https://forge.invalid/acme/shop/issues/{number}");
        self.issues.push(
            json!({ "number": number, "html_url": url, "state": "open", "body": null, "labels": [] }),
        );
        self.change(number, fields)
    }

    fn change(&mut self, number: usize, fields: &Value) -> Value {
        let issue = &mut self.issues[number - 1];
        for (key, value) in fields.as_object().into_iter().flatten() {
            issue[key] = match value.as_array() {
                Some(names) => names.iter().map(|name| json!({ "name": name })).collect(),
                None => value.clone(),
            };
        }
        issue.clone()
    }

    /// Header lines and a body.
    fn answer(&mut self, method: &str, target: &str, body: &Value) -> Option<(String, Value)> {
        let rest = target.strip_prefix(ISSUES)?;
        if let Some(number) = rest.strip_prefix('/') {
            return Some((String::new(), self.change(number.parse().ok()?, body)));
        } else if method == "POST" {
            return Some((String::new(), self.open(body)));
        }
        let given = |key: &str| rest.split(['?', '&']).find_map(|pair| pair.strip_prefix(key));
        let size = given("per_page=").map_or(30, |size| size.parse().unwrap()).min(100);
        let page: usize = given("page=").map_or(1, |page| page.parse().unwrap());
        let rows = self.issues.iter().rev();
        let rows: Vec<_> =
            rows.filter(|row| given("state=") == Some("all") || row["state"] == "open").collect();
        let link =
            |page| format!("<{}{ISSUES}?state=all&per_page={size}&page={page}>", self.link_origin);
        let next =
            format!("Link: {}; rel=\"first\", {}; rel=\"next\"\r\n", link(1), link(page + 1));
        let headers = if page * size < rows.len() { next } else { String::new() };
        Some((headers, rows.into_iter().skip((page - 1) * size).take(size).cloned().collect()))
    }
}

fn answer(request: &Request, state: &Mutex<State>) -> String {
    let (header, body) = (|name| request.header(name), request.json());
    let [method, target, _] = request.line.split(' ').collect::<Vec<_>>()[..] else {
        return String::new();
    };

    let mut state = state.lock().unwrap();
    state.requests.push(request.line.clone());
    let fault = state.faults.pop_front_if(|(start, _)| request.line.starts_with(*start));
    let refusal = |status, message: &str| (status, String::new(), json!({ "message": message }));
    let is_github = header("accept") == Some("application/vnd.github+json")
        && header("user-agent").and(header("x-github-api-version")).is_some();
    let (status, headers, body) = match fault.map(|(_, fault)| fault) {
        _ if !is_github => refusal(400, "Missing headers"),
        _ if header("authorization") != Some(&format!("Bearer {TOKEN}")) => {
            refusal(401, &format!("Bad credentials: {:?}", header("authorization")))
        }
        Some(Fault::Answer(status, headers, message)) => (status, headers, refusal(0, message).2),
        Some(Fault::LostReply) => {
            state.answer(method, target, &body);
            return String::new();
        }
        other => {
            other.iter().for_each(|_| drop(state.open(&body)));
            let answer = state.answer(method, target, &body);
            answer.map_or(refusal(404, "Not Found"), |(headers, body)| (200, headers, body))
        }
    };
    reply(status, &headers, &body.to_string())
}
