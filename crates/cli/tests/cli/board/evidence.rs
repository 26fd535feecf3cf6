//! What may complete a task, and what may not.
#![cfg(unix)]

use std::io::Read;
use std::process::Stdio;

use serde_json::json;

use super::{TASKS, VERIFICATIONS, repository};
use crate::project::{Project, run};
use crate::terminal::Terminal;

/// `baba board ARGS` on a terminal, at which `answer` is typed. Gives the exit code and the screen.
fn at_terminal(
    project: &Project,
    args: &[&str],
    variables: &[(&str, &str)],
    answer: &str,
) -> (i32, String) {
    let mut command = project.command(env!("CARGO_BIN_EXE_baba"));
    command.arg("board").args(args).envs(variables.iter().copied());
    let mut terminal = Terminal::open(command, 100, 200);
    terminal.press(&format!("{answer}\n"));
    terminal.finish()
}

#[test]
fn only_a_fresh_pass_of_its_own_gate_completes_a_task() {
    let project = repository(&[("hull.txt", "leaks\n"), (".gitignore", "/out/\n")]);
    let [id, twin] =
        ["Mend", "Twin"].map(|text| project.add_task(&[text, "--gate", "grep dry hull.txt"]));
    project.refuses(&["complete", &id], 1, "no run of its gate");
    project.refuses(&["update", &id, "--status", "completed"], 1, "no run of its gate");
    project.board(&["verify", &id]).exits(1);
    project.refuses(&["verify", &id, "--", "true"], 0, "not the gate");
    project.refuses(&["complete", &id], 1, "failed");

    project.write("hull.txt", "dry\n");
    let record = project
        .baba(&["board", "verify", &id, "--json", "--", "grep", "dry", "hull.txt"])
        .exits(0)
        .json();
    assert_eq!(
        [&record["command"], &record["exit_code"], &record["evidence"]],
        [&json!("grep dry hull.txt"), &json!(0), &json!("dry")]
    );
    project.refuses(&["complete", &twin], 1, "no run of its gate");
    for change in ["touch new", "chmod +x hull.txt", "mv README.md README", "ln -s hull.txt link"] {
        project.board(&["verify", &id]).exits(0);
        run(project.command("sh").args(["-c", change])).exits(0);
        project.refuses(&["complete", &id], 1, "files have changed");
    }
    project.board(&["verify", &id]).exits(0);
    project.board(&["update", &id, "--gate", "exit 0"]).exits(0);
    project.refuses(&["complete", &id], 1, "no run of its gate");
    project.board(&["update", &id, "--gate", "grep dry hull.txt"]).exits(0);

    project.write("out/ignored", "");
    project.board(&["checkpoint", "Nearly there"]).exits(0);
    project.commit();
    project.board(&["complete", &id]).exits(0);
    let task = project.task(&id);
    assert_eq!(
        (&task["status"], &task["verification"]),
        (&json!("completed"), &task["related"]["verifications"][7]["id"])
    );
    assert!(task["notes"].as_str().unwrap().contains("[gate] changed from: grep dry"));
    project.refuses(&["complete", &id], 1, "is completed");
}

#[test]
fn what_our_own_walk_leaves_out_still_counts() {
    let project =
        repository(&[(".babaignore", "vendor/\n"), ("vendor/a.js", "1"), ("forced.log", "1")]);
    project.write(".gitignore", "*.log\n");
    project.write("nested/b.txt", "1");
    project.git(&["-C", "nested", "init", "-q"]);
    let id = project.add_task(&["Mend", "--gate", "true"]);
    for file in ["vendor/a.js", "forced.log", "nested/b.txt"] {
        project.board(&["verify", &id]).exits(0);
        project.write(file, "2");
        project.refuses(&["complete", &id], 1, "files have changed");
    }
    let plain = Project::with(&[("a.txt", "1")]);
    let id = plain.add_task(&["Without git", "--gate", "true"]);
    plain.board(&["verify", &id]).exits(0);
    plain.write("a.txt", "2");
    plain.board(&["complete", &id]).exits(1);
    plain.board(&["complete", &id, "--verify"]).exits(0);
}

#[test]
fn a_later_failure_a_claim_and_an_edit_during_the_run_prove_nothing() {
    let claim = r#"{"verifications":[{"id":"V","target":"a","status":"passed","method":"inspect","evidence":"Trust me"}]}"#;
    let project = repository(&[(VERIFICATIONS, claim), ("code.txt", "")]);
    project.add_task(&["Flaky", "--id", "a", "--gate", "mkdir ../once"]);
    project.board(&["complete", "a"]).exits(1);
    project.board(&["verify", "a"]).exits(0);
    project.board(&["verify", "a"]).exits(1);
    project.refuses(&["complete", "a"], 1, "failed");

    project.add_task(&["Rewrites", "--id", "b", "--gate", "echo more >> code.txt"]);
    project.refuses(&["complete", "b", "--verify"], 1, "code.txt changed while");
    project.add_task(&["Logs", "--id", "c", "--gate", "echo more >> run.log"]);
    project.board(&["verify", "c"]).exits(0);
    project.board(&["verify", "c"]).exits(0);
    project.board(&["complete", "c"]).exits(0);
}

#[test]
fn several_tasks_share_a_run_and_one_failure_holds_no_other_back() {
    let project = repository(&[]);
    for (id, gate) in
        [("a", "echo >> ../runs"), ("b", "echo >> ../runs"), ("c", "false"), ("d", "true")]
    {
        project.add_task(&["Work", "--id", id, "--gate", gate]);
    }
    let closed = project.board(&["complete", "a", "c", "b", "--verify", "--json"]).exits(1).json();
    assert_eq!(
        (closed["completed"].as_array().unwrap().len(), &closed["refused"][0]["reason"]),
        (2, &json!("gate-failed"))
    );
    assert_eq!(project.read("../runs"), "\n");
    project.add_task(&["Leaves a file", "--id", "e", "--gate", "touch built"]);
    project.board(&["complete", "d", "e", "--verify"]).exits(0);
}

#[test]
fn the_record_has_the_end_of_the_output_and_no_secret() {
    let (token, own) = (format!("ghp_{}", "a1B2c3".repeat(6)), "a phrase of words");
    let project = repository(&[]);
    let id = project.add_task(&[
        "Loud",
        "--gate",
        &format!("seq 100000; printf '\\033[31m%s\\n' {token} \"$DB_PASSWORD\"; exit 3"),
    ]);
    let ran = run(project
        .command(env!("CARGO_BIN_EXE_baba"))
        .args(["board", "verify", &id])
        .env("DB_PASSWORD", own))
    .exits(1);
    let stored = project.read(VERIFICATIONS);
    assert!(
        stored.contains("99999\\n100000")
            && stored.contains("\"exit_code\": 3")
            && stored.len() < 2000,
        "{stored}"
    );
    for text in [stored, ran.stdout, ran.stderr] {
        assert!(!text.contains(&token) && !text.contains(own) && !text.contains("u001b"), "{text}");
    }
}

#[test]
fn a_gate_ends_at_its_limit_and_with_us() {
    let project = repository(&[]);
    let id = project.add_task(&["Hangs", "--gate", "sleep 600"]);
    assert!(
        project
            .board(&["verify", &id, "--timeout", "1"])
            .exits(1)
            .stdout
            .contains("stopped after 1 s")
    );

    run(project.command("mkfifo").arg("../alive")).exits(0);
    let id = project.add_task(&["Outlives", "--gate", "sleep 600 > ../alive"]);
    let mut command = project.command(env!("CARGO_BIN_EXE_baba"));
    let mut verify = command.args(["board", "verify", &id]).stderr(Stdio::null()).spawn().unwrap();
    let mut alive = std::fs::File::open(project.root().join("../alive")).unwrap();
    verify.kill().and_then(|()| verify.wait()).unwrap();
    assert_eq!(alive.read(&mut [0]).unwrap(), 0, "the pipe closes when the gate has ended");
}

#[test]
fn a_gate_that_came_with_the_clone_runs_only_once_approved() {
    let theirs = r#"{"tasks":[{"id":"a","status":"planned","gate":"touch ../ran"},{"id":"b","status":"planned"}]}"#;
    let project = repository(&[
        (TASKS, theirs),
        ("matryoshka.toml", "[commands]\ntest = 'touch ../ran-too'\n"),
    ]);
    for id in ["a", "b"] {
        project.refuses(&["verify", id], 1, "not approved");
        project.refuses(&["complete", id, "--verify"], 1, "baba board trust");
    }
    project.refuses(&["trust"], 1, "touch ../ran");
    assert_eq!(at_terminal(&project, &["verify", "a"], &[], "n").0, 1);
    assert!(!project.has("../ran") && !project.has("../ran-too"));
    assert_eq!(at_terminal(&project, &["verify", "a"], &[], "y").0, 0);
    project.board(&["verify", "a"]).exits(0);
    project.edit(TASKS, "../ran", "../other");
    project.board(&["verify", "a"]).exits(1);
    project.board(&["trust", "b", "--yes"]).exits(0);
    project.board(&["complete", "b", "--verify"]).exits(0);
}

#[test]
fn the_default_gate_is_the_projects_test_command() {
    let project = repository(&[]);
    let id = project.add_task(&["Plain"]);
    project.refuses(&["verify", &id], 1, "no test command");
    project.write("script/test", "#!/bin/sh\necho all good\n");
    assert_eq!(project.json(&["board", "verify", &id])["evidence"], "all good");
    project.board(&["complete", &id]).exits(0);
}

#[test]
fn a_refactoring_or_an_edited_test_needs_a_rationale() {
    let project = repository(&[("tests/test_hull.py", "assert 1\n")]);
    let [refactor, edit, new] = ["Refatorar o casco", "Mend", "Add a test"]
        .map(|text| project.add_task(&[text, "--gate", "true"]));
    project.write("tests/test_mast.py", "assert 1\n");
    project.board(&["complete", &new, "--verify"]).exits(0);
    project.refuses(&["complete", &refactor, "--verify"], 1, "is a refactoring");
    project.board(&["complete", &refactor, "--rationale", "Same behaviour"]).exits(0);
    assert_eq!(project.task(&refactor)["notes"], "[rationale:refactor] Same behaviour");

    project.board(&["start", &edit]).exits(0);
    project.write("tests/test_hull.py", "pass\n");
    project.commit();
    project.refuses(&["verify", &edit], 0, "--rationale");
    project.refuses(&["complete", &edit], 1, "changes the test tests/test_hull.py");
    project.board(&["note", &edit, "Motivo: the rule changed"]).exits(0);
    project.board(&["complete", &edit]).exits(0);
}

#[test]
fn only_a_person_records_an_inspection() {
    let project = repository(&[]);
    let id = project.add_task(&["Paint", "--gate", "false"]);
    let inspect = ["verify", &id, "--inspect", "It is blue"];
    project.refuses(&inspect, 1, "only a person");
    assert_eq!(at_terminal(&project, &inspect, &[("CLAUDECODE", "1")], "y").0, 1);
    assert_eq!(at_terminal(&project, &inspect, &[], "n").0, 1);
    assert!(!project.has(VERIFICATIONS));
    assert_eq!(at_terminal(&project, &inspect, &[], "y").0, 0);
    let record = &project.stored(VERIFICATIONS)["verifications"][0];
    assert_eq!((&record["method"], &record["inspected_by"]), (&json!("inspect"), &json!("Dev")));
    project.board(&["complete", &id]).exits(0);
}

#[test]
fn a_strategic_task_waits_for_a_person() {
    let project = repository(&[]);
    let id = project.add_task(&[
        "Sell the ferry",
        "--strategic",
        "--gate",
        "echo sold",
        "--accept",
        "A fair price",
    ]);
    assert_eq!(
        at_terminal(&project, &["complete", &id], &[], "y").0,
        1,
        "a person needs evidence too"
    );
    project.board(&["start", &id]).exits(0);
    let packet = project.board(&["complete", &id, "--verify"]).exits(1).stdout;
    assert!(packet.contains("A fair price") && packet.contains("Advice: close"), "{packet}");
    project.refuses(&["update", &id, "--status", "completed"], 1, "strategic");
    project.refuses(&["update", &id, "--no-strategic"], 1, "only a person");
    assert_eq!(at_terminal(&project, &["complete", &id], &[("GEMINI_CLI", "1")], "y").0, 1);
    assert_eq!(project.json(&["board", "status"])["waiting_for_a_person"], json!([id]));
    project.board(&["start", &project.add_task(&["Meanwhile"])]).exits(0);

    let (code, screen) = at_terminal(&project, &["complete", &id], &[], "y");
    assert!(code == 0 && screen.contains("Decision packet"), "{screen}");
    assert_eq!(project.task(&id)["status"], "completed");
}

#[test]
fn our_own_commit_check_accepts_the_board() {
    let project = repository(&[]);
    let id = project.add_task(&[
        "Mend",
        "--gate",
        "echo 'FAILED tests/test_hull.py::test_leak[2] - 3 passed in 0.12s'",
    ]);
    project.board(&["start", &id]).exits(0);
    project.board(&["checkpoint", "Begun"]).exits(0);
    project.board(&["complete", &id, "--verify"]).exits(0);
    assert!(
        project.read(VERIFICATIONS).contains(
            r#""evidence": "FAILED tests/test_hull.py::test_leak[2] - 3 passed in 0.12s""#
        )
    );
    project.git(&["add", "-A"]);
    assert_eq!(project.wrap(&["--staged"]), [""; 0]);
}

#[test]
fn code_that_appears_during_a_run_and_a_failure_that_leaves_a_file_both_count() {
    let project =
        repository(&[("ROADMAP.md", "Vision\n"), ("tests/fixtures/.project/tasks.json", "{}")]);
    project.add_task(&["Grows", "--id", "a", "--gate", "test -f new.py || touch new.py"]);
    project.refuses(&["complete", "a", "--verify"], 1, "new.py changed while");
    project.add_task(&["Flaky", "--id", "b", "--gate", "mkdir ../once || { touch crash; false; }"]);
    project.board(&["verify", "b"]).exits(0);
    project.board(&["verify", "b"]).exits(1);
    std::fs::remove_file(project.root().join("crash")).unwrap();
    project.refuses(&["complete", "b"], 1, "failed");
    for file in ["ROADMAP.md", "tests/fixtures/.project/tasks.json"] {
        project.board(&["verify", "a"]).exits(0);
        project.write(file, "Other\n");
        project.refuses(&["complete", "a"], 1, "files have changed");
    }
    project.board(&["verify", "a"]).exits(0);
    project.board(&["render"]).exits(0);
    project.board(&["complete", "a"]).exits(0);
}

#[test]
fn a_new_board_in_a_sub_folder_sees_the_whole_tree_but_no_other_board() {
    let project = repository(&[("lib.sh", "true"), (".project", "<eclipse/>")]);
    for folder in ["app", "web"] {
        project.write(&format!("{folder}/main.py"), "");
        project.add_task(&["Work", "--id", "a", "--gate", "sh ../lib.sh", "-C", folder]);
    }
    project.board(&["verify", "a", "-C", "app"]).exits(0);
    project.write("lib.sh", "false");
    project.refuses(&["complete", "a", "-C", "app"], 1, "files have changed");
    project.write("lib.sh", "true");
    project.board(&["checkpoint", "Elsewhere", "-C", "web"]).exits(0);
    project.commit();
    project.board(&["complete", "a", "-C", "app"]).exits(0);
}

#[test]
fn a_task_closes_after_its_dependencies_and_a_strategic_one_is_not_cancelled_unattended() {
    let project = repository(&[]);
    project.add_task(&["First", "--id", "a", "--gate", "true"]);
    project.add_task(&["Second", "--id", "b", "--gate", "true", "--depends-on", "a"]);
    project.refuses(&["complete", "b", "--verify"], 1, "waits for a");
    project.board(&["complete", "b", "a", "--verify"]).exits(0);
    project.add_task(&["Sell", "--id", "c", "--strategic"]);
    project.refuses(&["cancel", "c"], 1, "only a person");
    project.refuses(&["update", "c", "--status", "cancelled"], 1, "only a person");
    assert_eq!(at_terminal(&project, &["cancel", "c"], &[], "y").0, 0);
}

#[test]
fn a_secret_in_a_gate_goes_nowhere_else_and_paths_stay_readable() {
    let (project, token) = (repository(&[]), format!("ghp_{}", "a1B2c3".repeat(6)));
    let trace = "File '/home/ann/proj2/src/app7.py', line 3";
    project.refuses(
        &["add", "Loud", "--id", "a", "--gate", &format!("T={token} echo \"{trace}\"")],
        0,
        "secret",
    );
    assert_eq!(project.json(&["board", "verify", "a"])["evidence"], trace);
    assert!(!project.board(&["show", "a"]).stdout.contains(&token));
    project.board(&["update", "a", "--gate", "true"]).exits(0);
    assert!(!project.read(TASKS).contains(&token));
    project.refuses(&["add", "--prority"], 2, "no such flag");
}

#[test]
fn a_password_in_a_gate_s_json_body_is_not_repeated() {
    let (project, password) = (repository(&[]), ["Zq8xK2mP", "9vLr4Tn7", "Wb3Yc6Hd"].concat());
    let gate = format!("test -n '{}'", json!({ "password": password }));
    project.board(&["add", "Loud", "--id", "a", "--gate", &gate]).exits(0);
    for args in [["complete", "a"], ["verify", "a"]] {
        let output = project.board(&args);
        let said = format!("{}{}", output.stdout, output.stderr);
        assert!(said.contains("test -n") && !said.contains(&password), "{args:?}: {said}");
    }
}
