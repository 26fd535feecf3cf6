//! `--sandbox e2b` and `daytona`, against mocks on loopback.

mod cloud;
mod daytona;
mod e2b;
mod endings;
mod faults;
mod files;

use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::{Value, json};

use self::cloud::{Cloud, MAKERS, Maker};
use super::model::{Model, Step, read, shell};
use super::{CHECK, calculator, changed, ended, has, mend, on_branch};
use crate::project::{Project, run, wait_until};

/// Ends by itself once its machine is gone.
const WAIT: &str = "touch ~/ready; while [ -d ~ ]; do sleep 0.1; done";

fn command(cloud: &Cloud, project: &Project, model: &Model, flags: &[&str]) -> Command {
    let mut command = super::command(project, model, flags);
    command.args(["--sandbox", cloud.name(), "--yes"]).envs(cloud.variables());
    command
}

/// The whole run, which must end with `status` and leave no machine.
#[track_caller]
fn drive(
    cloud: &Cloud,
    project: &Project,
    steps: Vec<Step>,
    flags: &[&str],
    status: &str,
) -> (Value, Vec<String>) {
    let model = Model::start(steps);
    let report = ended(project, run(&mut command(cloud, project, &model, flags)), status);
    assert_eq!(cloud.count().1, 0);
    (report, model.heard("tool"))
}

/// Starts the run, and returns once one of its commands has come to [`WAIT`].
#[track_caller]
fn start_until_waiting(cloud: &Cloud, command: &mut Command) -> Child {
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    assert!(wait_until(|| cloud.machines().iter().any(|made| made.home.join("ready").exists())));
    child
}

#[test]
fn a_task_is_done_on_the_machine_and_only_its_set_up_has_the_network() {
    for maker in MAKERS {
        let (cloud, project) = (Cloud::start(maker), calculator(&[(".gitignore", "deps/\n")]));
        let steps = vec![
            shell(CHECK),
            mend(),
            shell(
                "cat deps/network ~/network; git diff --stat; pwd; echo \"it's $((6 * 7))\" > notes",
            ),
            read("notes"),
            read("deps/network"),
        ];
        let flags = ["--check", CHECK, "--setup", "mkdir deps && cp ~/network deps"];
        let (report, heard) = drive(&cloud, &project, steps, &flags, "done");
        has(&heard[0], "-1 != 3");
        has(&heard[0], "[exit 1]");
        has(&heard[2], "on\noff\n calc.py | 2 +-");
        has(&heard[2], cloud.machines()[0].home.to_str().unwrap());
        has(&heard[3], "it's 42");
        has(&heard[4], "There is no file");
        assert_eq!(changed(&report), ["calc.py", "notes"]);
        assert_eq!((report["sandbox"].as_str(), cloud.count()), (Some(cloud.name()), (1, 0)));
    }
}

#[test]
fn the_base_commit_is_checked_on_a_second_machine() {
    let makefile = "test:\n\tcat ~/installed\n\tpython3 -B -m unittest\n";
    let (cloud, project) = (Cloud::start(Maker::E2b), calculator(&[("Makefile", makefile)]));
    let steps = vec![shell("echo more > notes")];
    let (report, _) = drive(&cloud, &project, steps, &["--setup", "touch ~/installed"], "done");
    has(report["checks"].to_string(), "before");
    assert_eq!(cloud.count(), (2, 0));
}

#[test]
fn no_key_secret_file_or_history_goes_up() {
    for maker in MAKERS {
        let [old, file, model_key, forge_key] =
            ["old", "file", "model", "forge"].map(|name| format!("{name}-{}", "7b".repeat(12)));
        let (cloud, project) = (Cloud::start(maker), calculator(&[("gone.txt", &old)]));
        std::fs::remove_file(project.root().join("gone.txt")).unwrap();
        project.write(".env", format!("TOKEN={file}\n"));
        project.commit();
        let settings = project.home().join(".config/matryoshka");
        std::fs::create_dir_all(&settings).unwrap();
        std::fs::write(settings.join("config.toml"), "[agent]\npass_env = [\"GITHUB_TOKEN\"]\n")
            .unwrap();

        let model = Model::start(vec![shell(WAIT)]);
        let mut command = command(&cloud, &project, &model, &["--key-variable", "MODEL_KEY"]);
        command.env("MODEL_KEY", &model_key).env("GITHUB_TOKEN", &forge_key);
        let child = start_until_waiting(&cloud, &mut command);
        let objects = "git --git-dir .baba/sync cat-file --batch-all-objects --batch";
        let objects = cloud.machines()[0].run(objects).unwrap().stdout;
        super::interrupt(&child);
        let output = crate::project::finished(child.wait_with_output().unwrap());
        has(&output.stderr, "agent.pass_env are not sent");

        let mut sent = cloud.heard.lock().unwrap().clone();
        sent.push(String::from_utf8_lossy(&objects).into_owned());
        has(sent.last().unwrap(), "return a - b");
        for text in &sent {
            assert!([&old, &file, &model_key, &forge_key].iter().all(|key| !text.contains(*key)));
            let is_for_the_maker = text.lines().next().unwrap().contains("/sandboxes");
            assert_eq!(text.matches(&cloud.key).count(), usize::from(is_for_the_maker), "{text}");
        }
    }
}

#[test]
fn output_is_bounded_and_nothing_outlives_its_command() {
    for maker in MAKERS {
        let (cloud, project) = (Cloud::start(maker), calculator(&[]));
        let longest = Arc::new(AtomicUsize::new(0));
        let seen = Arc::clone(&longest);
        cloud.meddle(move |_, answer| {
            let answer = answer();
            seen.fetch_max(answer.len(), SeqCst);
            answer
        });
        let slow = format!("echo begun; echo $$ >> ~/ids; echo so far > part; {WAIT}");
        let steps = vec![
            shell("echo first; seq 3000000; echo last >&2; exit 3"),
            // One is in a group of its own. The other leaves the session, and keeps the pipe open.
            shell(&format!(
                "setsid sh -c '{WAIT}' & until [ -e ~/ready ]; do sleep 0.1; done
                 set -m; ({WAIT}) & echo $! >> ~/ids; echo left"
            )),
            Step::Call("run_shell", json!({ "command": slow, "timeout_seconds": 5 })),
            shell(
                "for id in $(cat ~/ids); do grep -qs 'State:.[RS]' /proc/$id/status || echo ended; done",
            ),
        ];
        let (report, heard) = drive(&cloud, &project, steps, &["--check="], "done");
        has(&heard[0], "first\n1\n2\n");
        has(&heard[0], "3000000\nlast\n[exit 3]");
        has(&heard[1], "left\n[exit 0]");
        assert!((48 << 10..50 << 10).contains(&longest.load(SeqCst)));
        has(&heard[2], "begun\n[timed out");
        has(&heard[3], "ended\nended\n");
        assert_eq!(on_branch(&project, &report, "part"), "so far\n");
    }
}

#[test]
fn the_repositorys_hook_runs_on_the_machine_with_its_input() {
    let hook = json!({ "type": "command", "command": "sh \"$CLAUDE_PROJECT_DIR/hook.sh\"" });
    let settings = json!({ "hooks": { "PreToolUse": [{ "matcher": "Bash", "hooks": [hook] }] } });
    let script = "echo noise; if grep -q forbidden; then cat ~/network >&2; exit 2; fi\n";
    let project =
        calculator(&[(".claude/settings.json", &settings.to_string()), ("hook.sh", script)]);
    let (cloud, steps) =
        (Cloud::start(Maker::E2b), vec![shell("echo forbidden"), shell("echo fine")]);
    let (_, heard) = drive(&cloud, &project, steps, &["--check="], "done");
    assert!(heard[0].contains("off") && !heard[0].contains("noise"), "{heard:?}");
    has(&heard[1], "fine\n[exit 0]");
}

#[test]
#[ignore = "needs the makers' SDKs: run .ci/remote"]
fn the_makers_own_sdks_accept_the_mocks() {
    let python = std::env::var("SDK_PYTHON").unwrap();
    for maker in MAKERS {
        let (cloud, project) = (Cloud::start(maker), Project::with(&[]));
        let mut command = project.command(&python);
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/remote/test_sdks.py"));
        let ran = run(command.arg(format!("{maker:?}")).envs(cloud.variables()));
        let heard = cloud.heard.lock().unwrap();
        let lines: Vec<_> = heard.iter().filter_map(|request| request.lines().next()).collect();
        assert_eq!((ran.code, cloud.count()), (0, (1, 0)), "{}\n{lines:#?}", ran.stderr);
    }
}

#[test]
fn an_evaluation_works_and_grades_on_machines_and_leaves_none() {
    for maker in MAKERS {
        let (cloud, project) = (Cloud::start(maker), crate::eval::mined());
        let model = Model::start(vec![mend()]);
        let mut command = super::baba(&project, &model, &["eval", "run", "--json"]);
        command.args(["--sandbox", cloud.name()]).envs(cloud.variables());
        assert_eq!(run(&mut command).exits(0).json()["passed"], 1);
        assert_eq!(cloud.count(), (2, 0));
    }
}
