//! `loop rehearse`, and the workflow that it leads to.

use super::*;
use crate::run::has;

/// The summary line, after its label.
#[track_caller]
fn rehearse(project: &Project, code: i32) -> String {
    let printed = project.baba(&["loop", "rehearse"]).exits(code).stdout;
    printed.lines().last().unwrap().strip_prefix("unattended-rehearsal: ").unwrap().to_owned()
}

#[test]
fn three_clean_slices_are_ready_until_the_handoff_is_lost() {
    let project = board(&["a", "b", "c"]);
    assert_eq!(rehearse(&project, 1), "decision=continue-local ready=no score=0/6 blockers=none");
    drive(&project, MAKE, &[], "done");
    assert_eq!(
        rehearse(&project, 0),
        "decision=ready-for-canary ready=yes score=6/6 blockers=none"
    );
    project.write(".project/handoff.json", r#"{"timestamp": "2020-01-01T00:00:00Z"}"#);
    assert_eq!(rehearse(&project, 1), "decision=continue-local ready=no score=5/6 blockers=none");
}

#[test]
fn few_large_or_drifting_slices_stay_local() {
    let project = board(&["a"]);
    add(&project, "b", &["--file", "b"]);
    let ran = run(&mut command(
        &project,
        r#"read -r line; seq 500 > "${line##* }"; echo "$line" > c"#,
        &[],
    ));
    assert_eq!(ran.stderr.matches("is oversized").count(), 1, "advice is rate-limited: {ran:#?}");
    has(text(&project.task("b")["notes"]), "oversized: lines 500");
    assert_eq!(rehearse(&project, 1), "decision=continue-local ready=no score=3/6 blockers=none");
}

#[test]
fn an_open_blocker_or_protected_work_blocks() {
    let project = board(&["a"]);
    drive(&project, "true", &[], "done");
    assert_eq!(rehearse(&project, 1), "decision=blocked ready=no score=5/6 blockers=a");
    project.json(&["board", "update", "a", "--status", "planned"]);
    has(rehearse(&project, 1), "decision=continue-local");
    drive(&project, "touch a Cargo.lock", &[], "done");
    has(rehearse(&project, 1), "decision=blocked ready=no score=3/6 blockers=protected-scope");
}

#[test]
fn the_documented_workflow_is_clean_and_delivers_by_pull_request() {
    let page = include_str!("../../../../../docs/loop-in-ci.md");
    let workflow = page.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap();
    let project = board(&["a"]);
    project.write(crate::workflow::CI, workflow);
    crate::workflow::lint(&project);
    project.commit();
    project.git(&["init", "--quiet", "--bare", "../home/origin"]);
    project.git(&["remote", "add", "origin", "../home/origin"]);
    let summary = drive(&project, MAKE, &[], "done");

    let script = workflow.rsplit("run: |\n").next().unwrap();
    let gh = r#"gh() { echo "$@" >> ~/gh; }"#;
    let ours = std::path::Path::new(env!("CARGO_BIN_EXE_baba")).parent().unwrap().display();
    let mut step = project.command("bash");
    step.args(["-ec", &format!("{gh}\n{script}")])
        .env("PATH", format!("{ours}:{}", std::env::var("PATH").unwrap()));
    run(&mut step).exits(0);
    let branch = text(&summary["branch"]);
    has(project.read("../home/gh"), &format!("--head {branch}"));
    let pushed = |file| project.git(&["-C", "../home/origin", "show", &format!("{branch}:{file}")]);
    assert_eq!(pushed("a"), "made\n");
    has(pushed(".project/tasks.json"), "done_candidate");
}
