//! What a user's worker gets, and what is made of its words.

use serde_json::json;

use super::*;
use crate::real_clients::launch::{self, Launch};
use crate::run::has;
use crate::scripted_model::{ScriptedModel, ToolCall};

#[test]
fn it_has_the_users_keys_which_no_record_keeps() {
    let project = board(&["a"]);
    let key = format!("k{}", "7q".repeat(12));
    let worker = format!("{MAKE}; echo \"$MY_API_KEY\" | tee ~/seen; env > ~/env");
    let mut command = command(&project, &worker, &[]);
    let ran = run(command.env("MY_API_KEY", &key).env("BABA_TELEGRAM_CHATS", "1")).exits(0);
    has(&ran.stderr, "with your keys and network, under its own sandbox");
    has(project.read("../home/seen"), &key);
    assert!(!project.read("../home/env").contains("TELEGRAM"));
    let summary = ran.json();
    let journal = project.read(&format!(".agent/loop/{}/journal.jsonl", text(&summary["id"])));
    assert!(!(journal + &project.git(&["log", text(&summary["branch"])])).contains(&key));
}

#[test]
fn its_own_commits_reach_no_branch() {
    let project = board(&["a"]);
    let worker = format!(
        "{MAKE}; git add -A; git -c user.name=W -c user.email=w@example.invalid commit -qm Mine"
    );
    let summary = drive(&project, &worker, &[], "done");
    assert_eq!(project.git(&["log", "--all", "--topo-order", "--format=%s"]), "Make a\nSave\n");
    assert_eq!(files(&project, &summary), "README.md a");
}

#[test]
fn a_question_is_sent_back_and_a_blocker_is_not_tried_again() {
    let project = board(&["a", "b"]);
    let worker = "cat > ~/prompt; cat ~/prompt
        if grep -q '^Make b' ~/prompt; then echo 'BLOCKED: it would drop the table'
        elif grep -q 'gets no answer' ~/prompt; then touch a; echo 'ASSUMPTION: oak'
        else echo 'Oak or pine?'; fi";
    let summary = drive(&project, worker, &[], "done");
    assert_eq!(fates(&summary), "a:retry a:candidate b:blocked");
    assert_eq!(summary["slices"][1]["assumptions"], json!(["oak"]));
    has(text(&project.task("b")["notes"]), "it would drop the table");
    has(project.read("../home/prompt"), "the human language that the repository uses");
}

/// Runs the real agent as `--agent NAME`, set up as `launch` has it.
#[track_caller]
fn real(name: &str, launch: Launch, call: ToolCall) -> Value {
    let (project, model) = (board(&["a"]), ScriptedModel::start(vec![call]));
    let (agent, mut command) =
        (launch(&project, &model), command(&project, name, &["--tries", "1"]));
    command.envs(agent.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let summary = ended(&project, &run(command.args(["--slice-time", "90s"])), "done");
    assert_eq!(
        (fates(&summary), files(&project, &summary)),
        ("a:candidate".into(), "README.md a".into()),
        "{summary:#}"
    );
    has(&model.turns()[0], "This is task a.");
    has(project.git(&["log", "-1", text(&summary["branch"])]), "> Done.");
    summary
}

#[test]
#[ignore = "needs Claude Code"]
fn real_clients_claude() {
    let summary = real("claude", launch::claude, ("Bash", json!({ "command": "touch a" })));
    assert!(summary["cost"].as_f64().unwrap() > 0.0 && summary["turns"] == 2, "{summary:#}");
}

#[test]
#[ignore = "needs Codex CLI"]
fn real_clients_codex() {
    let summary = real("codex", launch::codex, ("exec_command", json!({ "cmd": "touch a" })));
    assert!(summary["tokens"].is_object(), "{summary:#}");
}
