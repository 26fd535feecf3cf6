//! Crashes, Ctrl-C, and going on afterwards.

use serde_json::{Value, json};

use super::model::{Model, Step, plan, shell};
use super::{CHECK, calculator, command, drive, ended, has, interrupt, mend, on_branch};
use super::{start_until, worktrees};
use crate::project::{Project, finished, run};

#[track_caller]
fn resume(project: &Project, args: &[&str], status: &str) -> Value {
    let mut command = project.command(env!("CARGO_BIN_EXE_baba"));
    command.env("PATH", "/usr/bin:/bin").args(["run", ".", "--json"]).args(args);
    ended(project, run(&mut command), status)
}

#[test]
fn a_killed_run_goes_on_and_repeats_no_command() {
    let project = calculator(&[]);
    let model = Model::start(vec![
        plan(&[("Mend it", "in_progress")]),
        mend(),
        shell("echo first >> log"),
        shell("echo second >> log; touch ready; sleep 600"),
        shell("rm ready"),
    ]);
    let flags = ["--check", CHECK, "--price", "1,1"];
    let mut child = start_until(&project, command(&project, &model, &flags), "ready");
    let id = project.json(&["runs"])["runs"][0]["id"].as_str().unwrap().to_owned();
    has(project.baba(&["run", ".", "--resume", &id]).exits(2).stderr, "still running");
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(project.json(&["runs"])["runs"][0]["status"], "interrupted");

    let report = resume(&project, &["--resume"], "done");
    assert_eq!(on_branch(&project, &report, "log"), "first\nsecond\n");
    assert_eq!([&report["id"], &report["turns"]], [&json!(id), &json!(6)]);
    assert_eq!(report["plan"][0]["text"], "Mend it");
    assert_eq!(report["tokens"]["output"], 300);
    assert_eq!(report["checks"][1]["name"], CHECK);
    has(&model.heard("tool")[3], "It was not repeated");
}

#[test]
fn a_transcript_cut_at_any_line_can_be_resumed() {
    let project = calculator(&[]);
    let (report, _) =
        drive(&project, vec![plan(&[("Mend", "done")]), mend()], &["--check", CHECK], "done");
    let id = report["id"].as_str().unwrap();
    let path = format!(".agent/runs/{id}/transcript.jsonl");
    let whole = project.read(&path);
    for (end, _) in whole.match_indices('\n') {
        project.write(&path, format!("{}\n{{\"kind\":\"repl", &whole[..end]));
        let again = resume(&project, &["--resume", id], "done");
        has(on_branch(&project, &again, "calc.py"), "a + b");
        assert!(
            project.read(&path).lines().all(|line| serde_json::from_str::<Value>(line).is_ok())
        );
    }
    project.write(&path, whole.replacen("\"version\":1", "\"version\":2", 1));
    has(project.baba(&["run", ".", "--resume", id]).exits(2).stderr, "upgrade");
}

#[test]
fn ctrl_c_stops_the_tool_and_keeps_the_work() {
    let project = calculator(&[]);
    let model = Model::start(vec![mend(), shell("touch ready; sleep 600")]);
    let child = start_until(&project, command(&project, &model, &["--check", CHECK]), "ready");
    interrupt(&child);
    let report = ended(&project, finished(child.wait_with_output().unwrap()), "cancelled");
    has(on_branch(&project, &report, "calc.py"), "a + b");
    resume(&project, &["--resume"], "done");
    has(&model.heard("tool")[1], "cancelled by the user");
}

#[test]
fn a_limit_holds_until_it_is_raised_and_a_message_reopens_a_run() {
    let project = calculator(&[]);
    let steps = vec![shell("true"), mend(), Step::Say("Done."), shell("touch more")];
    let (report, model) = drive(&project, steps, &["--check", CHECK, "--max-turns", "1"], "budget");
    assert_eq!(resume(&project, &["--resume"], "budget")["turns"], 1);
    assert_eq!(resume(&project, &["--resume", "--max-turns", "9"], "done")["turns"], 3);
    let id = report["id"].as_str().unwrap();
    let report = resume(&project, &["One more", "--resume", id], "done");
    assert_eq!(model.heard("user")[1], "One more");
    assert_eq!(super::changed(&report), ["calc.py", "more"]);
}

#[test]
fn work_that_cannot_be_committed_is_kept_and_named() {
    let project = calculator(&[]);
    let model = Model::start(vec![mend(), shell("touch ready; sleep 600")]);
    let child = start_until(&project, command(&project, &model, &["--check", CHECK]), "ready");
    let branch = project.git(&["for-each-ref", "--format=%(refname)", "refs/heads/agent"]);
    let lock = format!(".git/{}.lock", branch.trim());
    project.write(&lock, "");
    interrupt(&child);
    let report = finished(child.wait_with_output().unwrap()).exits(1).json();
    let kept = &worktrees(&project)[0];
    assert_eq!(report["worktree"].as_str(), kept.to_str());
    has(std::fs::read_to_string(kept.join("calc.py")).unwrap(), "a + b");

    std::fs::remove_file(project.root().join(lock)).unwrap();
    has(on_branch(&project, &resume(&project, &["--resume"], "done"), "calc.py"), "a + b");
}

#[test]
fn state_that_came_with_the_clone_is_refused() {
    let project = calculator(&[(".agent/runs/x/transcript.jsonl", "{}\n")]);
    has(project.baba(&["run", ".", "--resume", "x"]).exits(2).stderr, "tracked by git");
}

#[test]
fn other_programs_files_in_the_folder_stay_visible() {
    let project = calculator(&[(".agent/.gitignore", "*.log\n")]);
    project.write(".agent/rules/new.md", "Theirs.\n");
    drive(&project, Vec::new(), &["--check", ""], "done");
    assert_eq!(project.git(&["status", "--porcelain"]), "?? .agent/rules/\n");
}

#[test]
fn a_deleted_branch_comes_back_with_its_edits() {
    let project = calculator(&[]);
    let (report, _) = drive(&project, vec![mend()], &["--check", CHECK], "done");
    project.git(&["branch", "-D", report["branch"].as_str().unwrap()]);
    let report = resume(&project, &["More", "--resume", report["id"].as_str().unwrap()], "done");
    has(on_branch(&project, &report, "calc.py"), "a + b");
}

#[test]
fn what_the_user_merged_into_the_branch_is_not_the_agents_change() {
    let project = calculator(&[]);
    let (report, _) =
        drive(&project, vec![mend()], &["--check", CHECK, "--max-turns", "1"], "budget");
    project.write("matryoshka.toml", "version = 1\n");
    project.commit();
    project.git(&["checkout", "-q", report["branch"].as_str().unwrap()]);
    project.git(&["merge", "-q", "--no-edit", "main"]);
    has(project.baba(&["run", ".", "--resume"]).exits(2).stderr, "checked out elsewhere");
    project.git(&["checkout", "-q", "main"]);
    assert_eq!(
        super::changed(&resume(&project, &["--resume", "--max-turns", "9"], "done")),
        ["calc.py"]
    );
}

#[test]
fn a_killed_run_can_be_closed_with_its_work() {
    let project = calculator(&[]);
    let model = Model::start(vec![mend(), shell("touch ready; sleep 600")]);
    let mut child = start_until(&project, command(&project, &model, &[]), "ready");
    child.kill().and_then(|()| child.wait()).unwrap();
    let report = project.json(&["runs", "close", "make-add"]);
    assert!(report["status"] == "cancelled" && worktrees(&project).is_empty());
    has(on_branch(&project, &report, "calc.py"), "a + b");
}

#[test]
fn an_unusable_temporary_folder_is_named() {
    let (project, model) = (calculator(&[]), Model::start(vec![mend()]));
    let mut command = command(&project, &model, &["--in-place"]);
    has(run(command.env("TMPDIR", project.home().join("gone"))).exits(2).stderr, "home/gone");
}
