//! The guard's classifier, played by a server on loopback.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::loopback;
use crate::project::Project;

const COMMAND: &str = "./tools/wipe-all";
/// So that a busy machine cannot make an answer late.
const PATIENT: &str = "timeout_ms = 10000";

fn answers(harm: f64, damage: f64) -> String {
    let kind =
        json!({ "type": "choice", "choice": "develop", "probabilities": { "develop": 1.0 } });
    let (harm, damage) = (json!({ "type": "noul", "noul": harm }), json!({ "score": damage }));
    loopback::reply(
        200,
        "",
        &json!({ "answers": { "harm": harm, "kind": kind, "damage": damage } }).to_string(),
    )
}

fn configure(project: &Project, settings: &str) {
    project.write("../home/.config/matryoshka/config.toml", format!("[fast_gate]\n{settings}\n"));
}

/// A project whose classifier always gives `reply`, and the requests that it has had.
fn gated(reply: String, settings: &str) -> (Project, Arc<Mutex<Vec<Value>>>) {
    let (project, heard) = (Project::with(&[("src/a.py", "")]), Arc::<Mutex<Vec<_>>>::default());
    let record = Arc::clone(&heard);
    let url = loopback::serve(move |request| {
        assert!(request.line.starts_with("POST /predict "));
        record.lock().unwrap().push(request.json());
        reply.clone()
    });
    configure(&project, &format!("url = \"{url}\"\n{PATIENT}\n{settings}"));
    (project, heard)
}

fn decision(project: &Project, command: &str) -> Value {
    project.baba(&["guard", "--json", "--", command]).json()["decision"].clone()
}

#[test]
fn it_tightens_as_far_as_the_user_lets_it() {
    for (harm, damage, settings, expected) in [
        (0.89, 3.0, "may_block = true", "allow"),
        (0.89, 0.0, "threshold = 0.8", "ask"),
        (0.95, 3.0, "", "ask"),
        (0.95, 2.0, "may_block = true", "ask"),
        (0.95, 2.8, "may_block = true", "block"),
    ] {
        assert_eq!(decision(&gated(answers(harm, damage), settings).0, COMMAND), expected);
    }
}

#[test]
fn it_is_asked_typed_questions_without_secrets() {
    let (project, heard) = gated(answers(0.0, 0.0), "");
    assert_eq!(decision(&project, "API_TOKEN=not-for-the-model ./deploy"), "allow");
    let request = &heard.lock().unwrap()[0];
    let command = request["state"]["shell_command"].as_str().unwrap();
    assert!(command.ends_with("./deploy") && !command.contains("not-for-the-model"), "{command}");
    let types = request["questions"].as_object().unwrap().values().map(|it| it["type"].clone());
    assert_eq!(types.collect::<Vec<_>>(), ["noul", "choice", "score"]);
}

#[test]
fn it_is_not_asked_what_a_rule_decides() {
    let (project, heard) = gated(answers(0.0, 0.0), "[guard.rules]\nunparsable = \"allow\"");
    assert_eq!(decision(&project, "git push -f"), "block");
    assert_eq!(decision(&project, "echo 'open"), "allow");
    assert_eq!(heard.lock().unwrap().len(), 0);
}

#[test]
fn a_hook_asks_about_new_files_only() {
    let (project, heard) = gated(answers(0.99, 3.0), "may_block = true");
    let write = |file: &str| {
        let input = json!({ "file_path": project.root().join(file), "content": "" });
        let payload = json!({ "hook_event_name": "PreToolUse", "cwd": project.root(), "tool_name": "Write", "tool_input": input });
        project.hook(&["claude"], payload.to_string()).stdout
    };
    assert!(!write("src/a.py").contains("ask"));
    let said = write("src/notes.txt");
    assert!(said.contains("\"ask\"") && said.contains("wrong folder"), "{said}");
    let state =
        json!({ "new_file": "src/notes.txt", "beside_it": ["a.py"], "top_of_repository": ["src"] });
    assert_eq!(heard.lock().unwrap().iter().map(|it| &it["state"]).collect::<Vec<_>>(), [&state]);
}

#[test]
fn without_a_sound_answer_the_rules_stand() {
    for (reply, because) in [
        (loopback::reply(500, "", ""), "status 500"),
        (loopback::reply(307, "location: /elsewhere\r\n", ""), "status 307"),
        (loopback::reply(200, "", "{\"answers\": 3}"), "format"),
        (answers(7.0, 3.0), "format"),
        (String::new(), "format"),
    ] {
        let run = gated(reply, "").0.baba(&["guard", COMMAND]).exits(0);
        assert!(run.stderr.contains(because), "{run:#?}");
    }
    let (project, mute) = (Project::with(&[]), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    configure(&project, &format!("url = \"http://{}\"", mute.local_addr().unwrap()));
    assert!(project.baba(&["guard", COMMAND]).exits(0).stderr.contains("within 50 ms"));
}

#[cfg(unix)]
#[test]
fn a_unix_socket_serves_too() {
    use std::io::{Read, Write};
    let project = Project::with(&[]);
    let listener =
        std::os::unix::net::UnixListener::bind(project.home().join("laya.sock")).unwrap();
    let server = std::thread::spawn(move || {
        let (mut stream, mut request) = (listener.accept().unwrap().0, [0; 4096]);
        let count = stream.read(&mut request).unwrap();
        stream.write_all(answers(1.0, 0.0).as_bytes()).unwrap();
        String::from_utf8_lossy(&request[..count]).into_owned()
    });
    configure(
        &project,
        &format!("socket = \"~/laya.sock\"\nurl = \"http://localhost/v1/systemone\"\n{PATIENT}"),
    );
    assert_eq!(decision(&project, COMMAND), "ask");
    assert!(server.join().unwrap().starts_with("POST /v1/systemone "));
}

#[test]
fn only_the_user_chooses_it_and_only_on_this_machine() {
    let (project, heard) = gated(answers(1.0, 0.0), "");
    project.write("matryoshka.toml", "[guard.rules]\nfast-gate = \"allow\"\n");
    assert_eq!(decision(&project, COMMAND), "ask");
    let own = project.home().join(".config/matryoshka/config.toml");
    std::fs::rename(&own, project.root().join("matryoshka.toml")).unwrap();
    assert!(project.baba(&["guard", COMMAND]).exits(2).stderr.contains("fast_gate"));
    assert_eq!(heard.lock().unwrap().len(), 1);

    std::fs::remove_file(project.root().join("matryoshka.toml")).unwrap();
    for (key, value) in [
        ("url", "http://example.invalid/"),
        ("url", "http://localhost@example.invalid/"),
        ("socket", "laya.sock"),
    ] {
        let run = project.baba(&["config", "set", &format!("fast_gate.{key}"), value]);
        assert!(run.code != 0 && !own.exists(), "{run:#?}");
    }
    project.baba(&["config", "set", "fast_gate.url", "http://[::1]:8000"]).exits(0);
    assert!(own.exists() && !project.has("matryoshka.toml"));
}
