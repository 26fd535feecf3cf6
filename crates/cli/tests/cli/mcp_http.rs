//! `baba mcp serve --http`: who gets in.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::project::{Project, run};
use crate::samples::depot;

struct Server {
    process: Child,
    address: String,
    made_up_token: Option<String>,
}

impl Server {
    fn start(project: &Project, token: Option<&str>) -> Self {
        let mut command = project.command(env!("CARGO_BIN_EXE_baba"));
        command.args(["mcp", "serve", "--http", "--port", "0", "--json"]).stdout(Stdio::piped());
        let mut process =
            command.envs(token.map(|token| ("BABA_MCP_TOKEN", token))).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let printed: Value = serde_json::from_str(&line).unwrap();
        let address = printed["url"].as_str().unwrap().split('/').nth(2).unwrap().to_owned();
        Self { process, address, made_up_token: printed["token"].as_str().map(str::to_owned) }
    }

    /// The status and the whole answer to a call of `detect_stack`.
    fn post(&self, headers: &[(&str, &str)]) -> (u16, String) {
        let body = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "detect_stack" } }).to_string();
        let mut request = format!(
            "POST /mcp HTTP/1.1\r\nConnection: close\r\nContent-Type: application/json\r\n\
             Accept: application/json, text/event-stream\r\nContent-Length: {}\r\n",
            body.len()
        );
        let host = headers
            .iter()
            .all(|(name, _)| *name != "Host")
            .then_some(("Host", self.address.as_str()));
        for (name, value) in headers.iter().chain(&host) {
            request += &format!("{name}: {value}\r\n");
        }
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(format!("{request}\r\n{body}").as_bytes()).unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        (answer.split(' ').nth(1).unwrap().parse().unwrap(), answer)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
fn only_a_local_client_with_the_token_is_served() {
    let project = depot(&[]);
    let server = Server::start(&project, None);
    assert!(server.address.starts_with("127.0.0.1:"));
    let token = server.made_up_token.clone().unwrap();
    assert_ne!(Server::start(&project, None).made_up_token.as_ref(), Some(&token));
    let bearer = format!("Bearer {token}");
    let right = ("Authorization", bearer.as_str());
    for (headers, status) in [
        (&[right][..], 200),
        (&[right, ("Origin", "http://localhost:6274")], 200),
        (&[], 401),
        (&[("Authorization", &bearer[..bearer.len() - 1])], 401),
        (&[("Authorization", "Bearer ")], 401),
        (&[("Authorization", &token)], 401),
        (&[("Origin", "https://example.invalid")], 403),
        (&[right, ("Origin", "http://localhost.example.invalid")], 403),
        (&[right, ("Origin", "null")], 403),
        (&[right, ("Host", "example.invalid")], 403),
    ] {
        let (got, answer) = server.post(headers);
        assert_eq!(
            (got, answer.contains("fastapi")),
            (status, status == 200),
            "{headers:?}: {answer}"
        );
    }
}

#[test]
fn a_given_token_is_used_and_never_printed() {
    let (project, token) = (depot(&[]), "word".repeat(5));
    let server = Server::start(&project, Some(&token));
    assert_eq!(server.made_up_token, None);
    assert_eq!(server.post(&[("Authorization", &format!("bearer {token}"))]).0, 200);

    let port = server.address.rsplit(':').next().unwrap();
    let taken = project.baba(&["mcp", "serve", "--http", "--port", port]).exits(2);
    assert!(taken.stderr.contains(port) && taken.stderr.contains("--port"), "{taken:?}");
    let mut weak = project.command(env!("CARGO_BIN_EXE_baba"));
    let weak = run(weak.env("BABA_MCP_TOKEN", "").args(["mcp", "serve", "--http", "--port", port]));
    assert!(weak.exits(2).stderr.contains("BABA_MCP_TOKEN"));
}
