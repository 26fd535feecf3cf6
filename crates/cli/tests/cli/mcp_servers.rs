//! Our MCP client, against a server that is a shell script.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use baba_mcp::{Client, ClientError, Server};
use serde_json::{Map, Value, json};

use crate::project::{Project, wait_until};

/// It has no tools, pings when a file appears, answers a call of `link`, and notes what it hears.
const SERVER: &str = r#"
(until [ -e ping ] || [ ! -e server.sh ]; do sleep 0.05; done
 echo '{"jsonrpc":"2.0","id":"ping-1","method":"ping"}') &
while read -r line; do
  printf '%s\n' "$line" >>heard
  id=${line#*\"id\":}
  case $line in
    *'"initialize"'*) said='"result":{"protocolVersion":"2025-11-25","capabilities":{},"serverInfo":{"name":"s","version":"1"}}' ;;
    *'"tools/list"'*) said='"error":{"code":-32601,"message":"Method not found"}' ;;
    *'"link"'*) said='"result":{"content":[{"type":"resource_link","name":"report","uri":"file:///report.txt"}]}' ;;
    *) continue ;;
  esac
  echo "{\"jsonrpc\":\"2.0\",\"id\":${id%%,*},$said}"
done
"#;

static GO_ON: AtomicBool = AtomicBool::new(false);

fn connect() -> (Project, Client) {
    let project = Project::with(&[("server.sh", SERVER)]);
    let args = vec!["server.sh".into()];
    let server = Server::Program { command: "sh".into(), args, env: BTreeMap::new() };
    let client = Client::connect(&server, &project.root(), &GO_ON).unwrap();
    (project, client)
}

#[track_caller]
fn hears(project: &Project, words: &str) -> Value {
    let find = || {
        let heard = std::fs::read_to_string(project.root().join("heard")).ok()?;
        serde_json::from_str(heard.lines().find(|line| line.contains(words))?).ok()
    };
    assert!(wait_until(|| find().is_some()), "no {words}");
    find().unwrap()
}

#[test]
fn it_opens_under_its_own_name_with_a_revision_that_has_a_handshake() {
    let (project, _client) = connect();
    let opening = &hears(&project, "initialize")["params"];
    assert_eq!(opening["clientInfo"]["name"], "matryoshka");
    assert_eq!(opening["protocolVersion"], "2025-11-25");
}

#[test]
fn a_server_may_have_no_tools() {
    assert_eq!(connect().1.tools(&GO_ON).unwrap().len(), 0);
}

#[test]
fn a_link_in_a_result_is_passed_on() {
    let (_project, client) = connect();
    let result = client.call("link", Map::new(), Duration::from_secs(60), &GO_ON).unwrap();
    assert_eq!(result.unwrap(), "[report: file:///report.txt]");
}

#[test]
fn between_calls_it_cancels_what_it_gave_up_and_answers_pings() {
    let (project, client) = connect();
    let late = client.call("slow", Map::new(), Duration::from_millis(500), &GO_ON);
    assert!(matches!(late, Err(ClientError::Silent(_))));
    let cancelled = hears(&project, "notifications/cancelled");
    assert_eq!(cancelled["params"]["requestId"], hears(&project, "slow")["id"]);
    project.write("ping", "");
    assert_eq!(hears(&project, "ping-1")["result"], json!({}));
}
