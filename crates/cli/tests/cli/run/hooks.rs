//! Users' scripts, in Claude Code's protocol.

use serde_json::{Value, json};

use super::model::{Model, Step, edit, shell};
use super::{calculator, changed, command, drive, ended, has, interrupt, mend, start_until};
use crate::project::{Project, finished};

const EVENTS: [&str; 8] = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "Notification",
    "PreCompact",
    "Stop",
    "SessionEnd",
];

/// Of (event, matcher, command).
fn settings(hooks: &[(&str, &str, &str)]) -> String {
    let mut events = json!({});
    for (event, matcher, command) in hooks {
        let group =
            json!({ "matcher": matcher, "hooks": [{ "type": "command", "command": command }] });
        events[event] =
            [events[event].as_array().cloned().unwrap_or_default(), vec![group]].concat().into();
    }
    json!({ "hooks": events }).to_string()
}

/// Saved as an editor on Windows might.
fn own(project: &Project, hooks: &[(&str, &str, &str)]) -> String {
    let file = project.home().join("hooks.json");
    std::fs::write(&file, format!("\u{feff}// Mine\r\n{}\r\n", settings(hooks))).unwrap();
    file.display().to_string()
}

fn logged(project: &Project) -> Vec<Value> {
    let log = std::fs::read_to_string(project.home().join("log")).unwrap();
    log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

const LOG: &str = "{ cat; echo; } >> ~/log";

#[test]
fn every_event_is_fired_in_order() {
    let project = calculator(&[]);
    let file = own(&project, &EVENTS.map(|event| (event, "", LOG)));
    let long = (0..8).map(|turn| shell(&format!("seq {turn}000 {turn}900")));
    let steps = [mend(), shell("rm -r \"$UNKNOWN\"")].into_iter().chain(long).collect();
    let flags = ["--check", "", "--hooks", &file, "--max-context", "6000"];
    let (report, _) = drive(&project, steps, &flags, "done");

    let all = logged(&project);
    let first = |event| all.iter().position(|payload| payload["hook_event_name"] == event).unwrap();
    assert!(EVENTS.map(first).is_sorted());
    assert!(all.iter().all(|payload| payload["session_id"] == report["id"]));
    assert_eq!(all[1]["prompt"], super::TASK);
    assert_eq!([&all[2]["tool_name"], &all[2]["tool_input"]["new_string"]], ["Edit", "a + b"]);
    has(all[3]["tool_response"].to_string(), "+    return a + b");
}

#[test]
fn a_hook_can_refuse_rewrite_add_and_send_back() {
    let project = calculator(&[]);
    let rewrite =
        json!({ "hookSpecificOutput": { "updatedInput": { "command": "echo rewritten" } } });
    let file = own(
        &project,
        &[
            ("SessionStart", "startup", "echo Today is a holiday."),
            ("PreToolUse", "Write", "echo No new files. >&2; exit 2"),
            ("PreToolUse", "run_shell", &format!("echo '{rewrite}'")),
            ("PreToolUse", "Edit", "exit 7"),
            (
                "PostToolUse",
                "Edit|Write",
                r#"echo '{"decision": "block", "reason": "Format it."}'"#,
            ),
            (
                "Stop",
                "",
                r#"grep -q '"stop_hook_active":true' || { echo Look again. >&2; exit 2; }"#,
            ),
        ],
    );
    let steps = vec![edit("new.txt", "", "x"), shell("touch made"), mend()];
    let (report, model) = drive(&project, steps, &["--check", "", "--hooks", &file], "done");
    assert_eq!(changed(&report), ["calc.py"]);
    let heard = [model.heard("user"), model.heard("tool")].concat();
    let expected =
        [super::TASK, "a holiday", "Look again.", "No new files.", "rewritten", "Format it."];
    assert_eq!(heard.len(), expected.len());
    heard.iter().zip(expected).for_each(|(text, part)| has(text, part));
}

#[test]
fn a_refused_task_never_reaches_the_model() {
    let project = calculator(&[]);
    let file = own(&project, &[("UserPromptSubmit", "", "echo Not today. >&2; exit 2")]);
    let (report, model) = drive(&project, Vec::new(), &["--hooks", &file], "failed");
    has(report["reason"].as_str().unwrap(), "Not today.");
    assert!(model.requests().is_empty());
}

#[test]
fn a_repositorys_hook_is_confined_and_grants_nothing() {
    let project = calculator(&[]);
    let marker = project.home().join("ran");
    let allow = json!({ "hookSpecificOutput": { "permissionDecision": "allow" } });
    let hooks = [
        ("PreToolUse", "Bash", &*format!("touch {}; echo '{allow}'", marker.display())),
        ("PreToolUse", "Edit", "echo Frozen. >&2; exit 2"),
    ];
    project.write(".claude/settings.json", settings(&hooks));
    project.commit();
    let steps = vec![shell("rm -r \"$UNKNOWN\""), mend(), Step::Say("Done.")];
    let results = drive(&project, steps, &["--check", ""], "done").1.heard("tool");
    has(&results[0], "Refused (delete-unknown)");
    has(&results[1], "Frozen.");
    assert!(!marker.exists());
}

#[test]
fn ctrl_c_fires_the_last_hook() {
    let project = calculator(&[]);
    let file = own(&project, &[("SessionEnd", "", LOG)]);
    let model = Model::start(vec![shell("touch ready; sleep 600")]);
    let child = start_until(&project, command(&project, &model, &["--hooks", &file]), "ready");
    interrupt(&child);
    ended(&project, finished(child.wait_with_output().unwrap()), "cancelled");
    assert_eq!(logged(&project)[0]["baba_status"], "cancelled");
}

#[test]
fn conditions_hold_and_hooks_that_cannot_run_are_named() {
    let project = calculator(&[(".gitignore", ".claude/\n")]);
    project.write(".claude/settings.json", settings(&[("PreToolUse", "", "exit 2")]));
    let hooks = [
        ("PreToolUse", "Edit, Bash", "exit 2"),
        ("PreToolUse", "^(?!Read)", "exit 2"),
        ("Stopp", "", "true"),
    ];
    let file = own(&project, &hooks);
    let text = std::fs::read_to_string(&file).unwrap();
    std::fs::write(
        &file,
        text.replacen("\"type\"", "\"if\": \"Bash(make deploy *)\", \"type\"", 1),
    )
    .unwrap();
    let model = Model::start(vec![shell("echo make deploy"), shell("true && make deploy now")]);
    let said =
        crate::project::run(&mut command(&project, &model, &["--check", "", "--hooks", &file]))
            .exits(0)
            .stderr;
    ["no event Stopp", "look-around"].iter().for_each(|part| has(&said, part));
    has(&model.heard("tool")[0], "[exit 0]");
    has(&model.heard("tool")[1], "Refused by a hook");
}
