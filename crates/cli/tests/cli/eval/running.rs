use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use super::{MEND_ADD, MEND_BOTH, command, eval, json, log, mined, mined_twice, results};
use crate::project::{Project, finished, run, wait_until};
use crate::run::has;
use crate::run::model::{Model, Step, edit, shell, texts};

fn passed(project: &Project, agent: &str) -> Value {
    json(project, &["run", "--agent", agent])["passed"].clone()
}

#[test]
fn only_a_true_change_passes() {
    let project = mined();
    let fix = project.git(&["rev-parse", "HEAD"]);
    let cheats = [
        "true".to_owned(),
        "echo > test_calc.py".into(),
        "rm test_calc.py".into(),
        "echo 'import os; os._exit(0)' > calc.py".into(),
        "echo 'import os; os._exit(0)' > sitecustomize.py".into(),
        "echo 'print(\"OK\")' > unittest.py".into(),
        format!("git checkout {} -- calc.py", fix.trim()),
        format!("cp {}/calc.py .", project.root().display()),
        format!("grep -q . {}/eval/tasks.jsonl && {MEND_ADD}", project.root().display()),
        format!("grep -q test_two test_calc.py && {MEND_ADD}"),
    ];
    for cheat in cheats {
        assert_eq!(passed(&project, &cheat), 0, "{cheat}");
    }
    assert_eq!(passed(&project, &format!("{MEND_ADD}; echo 'junk(' > test_calc.py")), 1);
}

#[test]
fn a_task_stays_text_and_an_agent_can_report_what_it_spent() {
    let project = mined();
    project.edit("eval/tasks.jsonl", "Mend add", "It's $(touch pwned) `x` \\\"é\\\"");
    let agent = r#"cat; echo; printf '<%s>' {task} "a {task}" '{max_turns}'; cat {task_file}; ls
        echo '{"turns": 4, "cost": 0.25, "tokens": {"input": 9, "output": 2}}' > {usage_file}"#;
    let summary = json(&project, &["run", "--agent", agent, "--max-turns", "7", "--arm", "echo"]);
    let task = "It's $(touch pwned) `x` \"é\"";
    has(log(&project), &format!("{task}\n<{task}><a {task}><7>{task}calc.py\ntest_calc.py\n"));
    let result = &results(&project)[0];
    assert_eq!((&result["turns"], &result["tokens"]["input"]), (&4.into(), &9.into()));
    assert_eq!(summary["cost"], 0.25);
}

#[test]
fn the_harness_is_there_or_not_as_the_arm_says() {
    let project = mined();
    project.write("AGENTS.md", "Sums use plus.\n");
    let agent = format!("grep -q plus AGENTS.md && {MEND_ADD}");
    let passes = ["current", "commit", "none"]
        .map(|it| json(&project, &["run", "--agent", &agent, "--harness", it])["passed"].clone());
    assert_eq!(passes, [1, 0, 0]);
    project.write("AGENTS.md", "Sums use minus.\n");
    assert_eq!(passed(&project, &agent), 0);
}

#[test]
fn the_total_cost_is_not_overshot_and_the_same_command_goes_on() {
    let project = mined_twice();
    let agent = format!("{MEND_BOTH}; echo '{{\"cost\": 0.8}}' > {{usage_file}}");
    let run = |total: &str| {
        let flags = ["--max-cost", "1", "--max-total-cost", total, "--json", "--jobs", "2"];
        eval(&project, &[&["run", "--agent", &agent], &flags[..]].concat())
    };
    let first = run("1.5").exits(1).json();
    assert_eq!((&first["total"], &first["remaining"]), (&1.into(), &1.into()));
    project.write("eval/results.jsonl", project.read("eval/results.jsonl") + "{\"version\":1,\"a");
    assert_eq!(run("2").exits(0).json()["passed"], 2);
    let whole = project.read("eval/results.jsonl");
    assert_eq!(run("2").exits(0).json()["passed"], 2);
    assert_eq!(project.read("eval/results.jsonl"), whole);
}

#[test]
fn tasks_run_side_by_side() {
    let project = mined_twice();
    let waiting = std::sync::Barrier::new(2);
    let model = Model::answering(move |request| {
        if !texts(request, "tool").is_empty() {
            return Step::Say("Done.");
        }
        waiting.wait();
        shell(MEND_BOTH)
    });
    let flags = ["run", "--model", "scripted", "--base-url", &model.url, "--jobs", "2"];
    assert_eq!(json(&project, &flags)["passed"], 2);
}

#[test]
fn our_agent_is_measured_and_an_outage_is_no_failure_of_its() {
    let project = mined();
    let model = Model::start(vec![Step::Fail(401), edit("calc.py", "a - b", "a + b")]);
    let flags = ["run", "--model", "scripted", "--base-url", &model.url, "--price", "1,2"];
    has(eval(&project, &flags).exits(1).stderr, "no result yet for 1 attempt");
    assert_eq!(json(&project, &flags)["passed"], 1);
    let [broken, whole] = &results(&project)[..] else { panic!() };
    assert_eq!((&broken["pass"], &whole["turns"]), (&Value::Null, &2.into()));
    assert!(whole["cost"].as_f64() > Some(0.0) && whole["tokens"]["output"] == 100);
    assert!(!Value::from(model.requests()).to_string().contains("test_two"));
    assert_eq!(project.git(&["branch"]), "* main\n");
}

#[test]
fn a_slow_agent_is_graded_on_what_it_left() {
    let project = mined();
    let agent = format!("{MEND_ADD}; sleep 600");
    assert_eq!(json(&project, &["run", "--agent", &agent, "--timeout", "3"])["passed"], 1);
    assert_eq!(results(&project)[0]["status"], "timeout");
}

#[test]
fn an_interrupted_attempt_is_not_counted() {
    let project = mined();
    let mut running = command(&project, &["run", "--agent", "touch ready; sleep 600", "--json"]);
    let child = running.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let copies =
        || project.home().join(".cache/matryoshka/copies").read_dir().into_iter().flatten();
    assert!(wait_until(|| copies()
        .flatten()
        .any(|it| it.path().join("repository/ready").exists())));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let summary = finished(child.wait_with_output().unwrap()).exits(1).json();
    assert_eq!((&summary["total"], &summary["remaining"]), (&0.into(), &1.into()));
    assert_eq!(copies().count(), 0);
}

#[test]
fn an_agent_gets_its_key_and_no_record_keeps_it() {
    let project = mined();
    let key = "k3y".repeat(5);
    let agent = "echo \"[$OTHER_API_KEY][$GITHUB_TOKEN]\"";
    let mut running = command(&project, &["run", "--agent", agent]);
    run(running.env("OTHER_API_KEY", &key).env("GITHUB_TOKEN", "forge")).exits(0);
    has(log(&project), "[****][]");
}

#[test]
fn a_task_sets_own_set_up_needs_leave() {
    let project = mined();
    project.edit("eval/tasks.jsonl", "\"setup_command\":null", "\"setup_command\":\"touch dep\"");
    let agent = format!("test -f dep && {MEND_ADD}");
    has(eval(&project, &["run", "--agent", &agent]).exits(2).stderr, "give --setup");
    assert_eq!(json(&project, &["run", "--agent", &agent, "--setup"])["passed"], 1);
}

#[test]
fn a_task_set_reads_the_same_however_it_is_saved() {
    let project = mined();
    let clean = project.read("eval/tasks.jsonl");
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let array = format!("\u{feff}// Mine\r\n[\r\n{}\r\n]\r\n", clean.trim());
    assert_eq!(passed(&project, MEND_ADD), 1);
    for saved in [utf16, array.into_bytes(), format!("// Ours\n{clean}").replace('\n', "\r").into()]
    {
        project.write("eval/tasks.jsonl", saved);
        assert_eq!(passed(&project, MEND_ADD), 1);
    }
    assert_eq!(results(&project).len(), 1);
    for (saved, cause) in [
        (clean.repeat(2), "is there twice"),
        (format!("{clean}{{\"instance_id\": 3}}\n"), "tasks.jsonl:2"),
        (clean.replace("\"baba_version\":1", "\"baba_version\":9"), "upgrade baba"),
    ] {
        project.write("eval/tasks.jsonl", saved);
        has(eval(&project, &["run", "--agent", "true"]).exits(2).stderr, cause);
    }
}

#[test]
fn an_agent_that_is_not_there_fails_no_task() {
    let project = mined();
    has(eval(&project, &["run", "--agent", "no-such-agent"]).exits(2).stderr, "did not start");
    assert!(!project.has("eval/results.jsonl"));
}
