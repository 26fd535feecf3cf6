//! The board over MCP.
#![cfg(unix)]

use serde_json::{Value, json};

use super::{TASKS, repository};
use crate::mcp_client::Client;

#[test]
fn the_tools_come_with_the_board_and_the_list_stays_small() {
    let project = repository(&[]);
    let mut client = Client::start(&project, &[]);
    assert!(!client.tool_names().contains(&"board_query".to_owned()));
    project.add_task(&["First"]);
    assert_eq!(client.tools().len(), 16);
    let listed = Value::from(client.tools()).to_string();
    assert!(listed.len() < 8000 && !listed.contains("unlisted"), "{} bytes", listed.len());
}

#[test]
fn no_argument_completes_a_task_without_an_approved_gate_that_passes() {
    let project = repository(&[("script/test", "#!/bin/sh\ntouch ../ran\n")]);
    let mut client = Client::start(&project, &["--tools", "board"]);
    let created = client.json("board_task_create", json!({ "id": "a", "description": "Mend", "gate": "touch ../ran; test -f dry", "provenance_origin": "operator" }));
    assert!(created["notice"].as_str().unwrap().contains("baba board trust a"));
    client.call(
        "board_task_create",
        json!({ "id": "b", "description": "By the default gate", "depends_on": ["a"] }),
    );
    client.refused(
        "board_task_create",
        json!({ "description": "Done already", "status": "completed" }),
    );
    let claim = |id| json!({ "task_id": id, "verification_id": "V", "method": "test", "evidence": "All green" });
    for id in ["a", "b"] {
        assert!(client.refused("board_task_complete", claim(id)).starts_with("gate-not-approved"));
    }
    let by_update =
        json!({ "task_id": "a", "status": "completed", "require_rationale_on_complete": false });
    assert!(client.refused("board_update", by_update).starts_with("no-evidence"));
    client.refused("board_update", json!({ "task_id": "a", "gate": "true" }));
    assert!(!project.has("../ran"));

    project.board(&["trust", "a", "--yes"]).exits(0);
    assert!(client.refused("board_task_complete", claim("a")).starts_with("gate-failed"));
    project.write("dry", "");
    assert_eq!(client.json("board_task_complete", claim("a"))["status"], "completed");
    assert_eq!(
        project.task("a")["notes"],
        "[provenance:operator] source_task=none reason=unspecified\n[claim] All green"
    );
    assert_eq!(
        client.json(
            "board_query",
            json!({ "entity": "verification", "target": "a", "status": "passed" })
        )["filtered"],
        1
    );
    assert_eq!(client.json("board_query", json!({ "status": "ready" }))["rows"][0]["id"], "b");

    project.add_task(&["Sell", "--id", "c", "--strategic", "--gate", "true"]);
    assert!(client.refused("board_task_complete", claim("c")).contains("Decision packet"));
}

#[test]
fn an_agent_claims_notes_checkpoints_and_resumes() {
    let project = repository(&[]);
    project.add_task(&["Rename the mast", "--id", "a", "--gate", "true", "--accept", "It stands"]);
    let mut client = Client::start(&project, &[]);
    assert_eq!(
        client.json("board_query", json!({ "entity": "tasks", "needs_rationale": true }))["filtered"],
        1
    );
    let update = json!({ "task_id": "a", "status": "in_progress", "append_note": "Begun", "max_note_lines": 1, "rationale_kind": "refactor", "rationale_text": "Clearer" });
    assert_eq!(client.json("board_update", update.clone())["status"], "in-progress");
    assert!(client.refused("board_update", update).starts_with("task-claimed"));
    let row = &client.json("board_query", json!({ "target": "a" }))["rows"][0];
    assert_eq!(
        (&row["lastNotes"], &row["acceptanceCriteria"]),
        (&json!(["Begun", "[rationale:refactor] Clearer"]), &json!(["It stands"]))
    );

    let checkpoint = json!({ "context": "Half up", "next_actions": ["Stay it"], "context_level": "checkpoint", "context_percent": 57.5, "stop_status": "graceful" });
    assert_eq!(client.json("context_watch_checkpoint", checkpoint)["focus"], json!(["a"]));
    for (percent, action) in
        [(49, "continue"), (50, "continue-bounded"), (55, "write-checkpoint"), (65, "compact-now")]
    {
        let status = client.json("context_watch_status", json!({ "percent": percent }));
        assert_eq!((&status["action"], &status["handoffFresh"]), (&json!(action), &json!(true)));
        assert!(status["resume"].as_str().unwrap().contains("Stay it"));
    }
}

#[test]
fn replies_stay_bounded_on_a_large_board() {
    let long = "word ".repeat(5000);
    let task = |n| json!({ "id": format!("t{n}"), "status": "planned", "description": long, "notes": long });
    let project =
        repository(&[(TASKS, &json!({ "tasks": Vec::from_iter((0..250).map(task)) }).to_string())]);
    let mut client = Client::start(&project, &[]);
    let page = client.json("board_query", json!({ "entity": "tasks", "limit": 1000 }));
    assert_eq!(page["filtered"], 250);
    assert!(page["more"]["rows"].as_str().unwrap().contains("more at offset"));
    assert_eq!(client.json("board_query", json!({ "target": "t7" }))["rows"][0]["id"], "t7");

    let (token, commit) =
        (format!("ghp_{}", "a1B2c3".repeat(6)), "9fceb02d0ae598e95dc970b74767f19372d61af8");
    project.board(&["note", "t7", &format!("See {commit}, with {token}")]).exits(0);
    let details = client.call("board_query", json!({ "target": "t7" }));
    assert!(details.contains(commit) && !details.contains(&token));
}
