//! `baba run`, with a scripted model. It tests the harness, and shows no skill at coding.
#![cfg(target_os = "linux")]

mod checks;
mod confinement;
mod delegation;
mod delivery;
mod hooks;
mod in_place;
mod limits;
pub mod model;
mod projects;
mod refactoring;
mod remote;
mod resume;
mod screen;
mod task;
mod transports;

use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use self::model::{Model, Step, edit};
use crate::project::{Project, Run, run, wait_until};

const TASK: &str = "Make add() add";
const TESTS: &str = "import unittest\n\nfrom calc import add\n\n\nclass Add(unittest.TestCase):
    def test_two(self):\n        self.assertEqual(add(1, 2), 3)\n";
const CHECK: &str = "python3 -B -m unittest";

/// A committed calculator whose one test fails, with `extra` on top.
pub fn calculator(extra: &[(&str, &str)]) -> Project {
    let files = [("calc.py", "def add(a, b):\n    return a - b\n"), ("test_calc.py", TESTS)];
    let project = Project::with(&[&files, extra].concat());
    project.commit();
    project
}

pub fn mend() -> Step {
    edit("calc.py", "a - b", "a + b")
}

/// The sandbox's toolchains are found from the real home, which the tests replace.
pub fn baba(project: &Project, model: &Model, args: &[&str]) -> Command {
    let mut command = project.command(env!("CARGO_BIN_EXE_baba"));
    command.args(args).args(["--model", "scripted", "--base-url", &model.url]);
    command.env("PATH", format!("/usr/bin:/bin:{}", std::env::var("PATH").unwrap()));
    command.env("BABA_RETRY_BASE_MS", "1");
    command
}

pub fn command(project: &Project, model: &Model, flags: &[&str]) -> Command {
    baba(project, model, &[&["run", ".", TASK, "--json"], flags].concat())
}

/// The whole run, which must end with `status` and leave nothing behind.
#[track_caller]
pub fn drive(project: &Project, steps: Vec<Step>, flags: &[&str], status: &str) -> (Value, Model) {
    let model = Model::start(steps);
    (ended(project, run(&mut command(project, &model, flags)), status), model)
}

#[track_caller]
fn ended(project: &Project, run: Run, status: &str) -> Value {
    let report = run.json();
    assert_eq!(
        (report["status"].as_str(), run.code),
        (Some(status), i32::from(status != "done")),
        "{run:#?}"
    );
    assert_eq!(worktrees(project), Vec::<PathBuf>::new());
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 1);
    report
}

pub fn worktrees(project: &Project) -> Vec<PathBuf> {
    let plots = project.home().join(".local/state/matryoshka/work").read_dir();
    plots.into_iter().flatten().map(|plot| plot.unwrap().path().join("tree/demo")).collect()
}

/// Starts the run, and returns once one of its commands has made `file`.
#[track_caller]
pub fn start_until(project: &Project, mut command: Command, file: &str) -> Child {
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    assert!(wait_until(|| worktrees(project).iter().any(|tree| tree.join(file).exists())));
    child
}

fn interrupt(child: &Child) {
    kill_process(Pid::from_child(child), Signal::INT).unwrap();
}

#[track_caller]
fn on_branch(project: &Project, report: &Value, file: &str) -> String {
    project.git(&["show", &format!("{}:{file}", report["branch"].as_str().unwrap())])
}

fn changed(report: &Value) -> Vec<&str> {
    report["files"].as_array().unwrap().iter().map(|file| file["path"].as_str().unwrap()).collect()
}

#[track_caller]
pub fn has(text: impl AsRef<str>, part: &str) {
    assert!(text.as_ref().contains(part), "no {part:?} in:\n{}", text.as_ref());
}
