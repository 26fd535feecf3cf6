//! `baba eval`, with shell commands and a scripted model as the agents.
#![cfg(target_os = "linux")]

mod benchmarks;
mod comparing;
mod export;
mod mining;
mod running;

use std::process::Command;

use serde_json::Value;

use crate::project::{Project, Run, run};

const TEST: &str = "python3 -B -m unittest";
const HEAD: &str = "import unittest\n\nimport calc\n\n\nclass Calc(unittest.TestCase):\n";
const BROKEN: &str = "def add(a, b):\n    return a - b\n\n\ndef twice(a):\n    return a\n";
const MEND_ADD: &str = "sed -i 's/a - b/a + b/' calc.py";
const MEND_BOTH: &str = "sed -i 's/a - b/a + b/; s/return a$/return 2 * a/' calc.py";

fn case(name: &str, call: &str, result: i32) -> String {
    format!("    def test_{name}(self):\n        self.assertEqual(calc.{call}, {result})\n")
}

fn commit(project: &Project, message: &str) -> String {
    project.git(&["add", "-A", "--", ".", ":!eval"]);
    project.git(&["commit", "-qm", message]);
    project.git(&["rev-parse", "HEAD"]).trim().to_owned()
}

fn add_case(project: &Project, case: &str) {
    project.write("test_calc.py", project.read("test_calc.py") + case);
}

/// A calculator, and then one commit that mends `add`.
fn history() -> Project {
    let tests = HEAD.to_owned() + &case("zero", "add(1, 0)", 1);
    let project = Project::with(&[("calc.py", BROKEN), ("test_calc.py", &tests)]);
    project.commit();
    project.edit("calc.py", "a - b", "a + b");
    add_case(&project, &case("two", "add(1, 2)", 3));
    commit(&project, "Mend add\n\nSigned-off-by: Test <test@example.invalid>");
    project
}

fn mend_twice(project: &Project) -> String {
    project.edit("calc.py", "return a\n", "return 2 * a\n");
    add_case(project, &case("twice", "twice(2)", 4));
    commit(project, "Mend twice")
}

/// With its one task.
pub fn mined() -> Project {
    let project = history();
    assert_eq!(json(&project, &["mine", "--test", TEST])["tasks"], 1);
    project
}

/// With the tasks "Mend twice" and "Mend add".
fn mined_twice() -> Project {
    let project = history();
    mend_twice(&project);
    assert_eq!(json(&project, &["mine", "--test", TEST])["tasks"], 2);
    project
}

pub fn command(project: &Project, args: &[&str]) -> Command {
    let mut command = project.command(env!("CARGO_BIN_EXE_baba"));
    command.arg("eval").args(args).env("BABA_RETRY_BASE_MS", "1");
    command.env("PATH", format!("/usr/bin:/bin:{}", std::env::var("PATH").unwrap()));
    command
}

fn eval(project: &Project, args: &[&str]) -> Run {
    run(&mut command(project, args))
}

#[track_caller]
fn json(project: &Project, args: &[&str]) -> Value {
    let value = eval(project, &[args, &["--json"]].concat()).exits(0).json();
    let copies = project.home().join(".cache/matryoshka/copies").read_dir();
    assert_eq!(copies.into_iter().flatten().count(), 0);
    value
}

fn records(project: &Project, file: &str) -> Vec<Value> {
    project.read(file).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn results(project: &Project) -> Vec<Value> {
    records(project, "eval/results.jsonl")
}

/// What the latest attempt of an outside agent printed.
fn log(project: &Project) -> String {
    let last = results(project).pop().unwrap();
    let [arm, task] = ["arm", "task"].map(|field| last[field].as_str().unwrap().to_owned());
    project.read(&format!("eval/attempts/{arm}/{task}.1.log"))
}
