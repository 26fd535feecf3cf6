//! `baba loop`, with shell commands and a scripted model as its workers.
#![cfg(target_os = "linux")]

mod chat;
mod control;
mod delivery;
mod milestone;
mod places;
mod rehearsal;
mod stopping;
mod workers;

use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::project::{Project, Run, finished, run, wait_until};

/// Makes the file that the task's first line ends with.
const MAKE: &str = r#"read -r line; echo made > "${line##* }""#;

/// For each name, a task with that id, which is done when a file of that name is there.
fn board(names: &[&str]) -> Project {
    let project = Project::with(&[("README.md", "# Files\n")]);
    project.commit();
    names.iter().for_each(|name| add(&project, name, &[]));
    project
}

fn add(project: &Project, name: &str, flags: &[&str]) {
    let (text, gate) = (format!("Make {name}"), format!("test -f {name}"));
    project.add_task(&[&[&*text, "--id", name, "--gate", &gate], flags].concat());
}

fn command(project: &Project, worker: &str, flags: &[&str]) -> Command {
    let mut command = project.command(env!("CARGO_BIN_EXE_baba"));
    command.args(["loop", "--json", "--agent", worker]).args(flags);
    command.args(if flags.contains(&"--min-disk") { &[][..] } else { &["--min-disk", "0"] });
    command.env("BABA_RETRY_BASE_MS", "1");
    command
}

/// The whole loop, which must stop for this reason.
#[track_caller]
fn drive(project: &Project, worker: &str, flags: &[&str], stopped: &str) -> Value {
    ended(project, &run(&mut command(project, worker, flags)), stopped)
}

/// A loop that is over leaves no worktree and no claim.
#[track_caller]
fn ended(project: &Project, run: &Run, stopped: &str) -> Value {
    let summary = run.json();
    assert_eq!(summary["stopped"], stopped, "{run:#?}");
    if summary["state"] == "ended" {
        assert_eq!(project.git(&["worktree", "list"]).lines().count(), 1);
        let tasks = project.json(&["board", "list", "--all"]);
        let is_held = |task: &Value| task["status"] == "in-progress" && task["candidate"].is_null();
        assert!(!tasks["tasks"].as_array().unwrap().iter().any(is_held), "{tasks:#}");
    }
    summary
}

/// A loop in the background, which a failed test does not leave running.
struct Background(Option<Child>);

impl Background {
    fn start(command: &mut Command) -> Self {
        Self(Some(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()))
    }

    fn signal(&self, signal: rustix::process::Signal) {
        let pid = rustix::process::Pid::from_child(self.0.as_ref().unwrap());
        rustix::process::kill_process(pid, signal).unwrap();
    }

    fn end(mut self) -> Run {
        finished(self.0.take().unwrap().wait_with_output().unwrap())
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.0.iter_mut().for_each(|child| drop((child.kill(), child.wait())));
    }
}

/// Makes its file, says so in the home folder, and waits there for `go`.
fn held() -> String {
    format!(r#"{MAKE}; touch ~/at-work; until [ -e ~/go ]; do sleep 0.05; done"#)
}

#[track_caller]
fn start_held(project: &Project, command: &mut Command) -> Background {
    let background = Background::start(command);
    assert!(wait_until(|| project.has("../home/at-work")));
    background
}

#[track_caller]
fn wait_for_state(project: &Project, state: &str) -> Value {
    assert!(wait_until(|| project.json(&["loop", "status"])["state"] == state));
    project.json(&["loop", "status"])
}

/// `task:fate` of each slice.
fn fates(summary: &Value) -> String {
    let word = |slice: &Value| format!("{}:{}", slice["task"], slice["fate"]).replace('"', "");
    summary["slices"].as_array().unwrap().iter().map(word).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn files(project: &Project, summary: &Value) -> String {
    let listed = project.git(&["ls-tree", "-r", "--name-only", text(&summary["branch"])]);
    listed.lines().filter(|file| !file.starts_with(".project")).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text"))
}

#[track_caller]
fn status(project: &Project, id: &str) -> String {
    text(&project.task(id)["status"]).to_owned()
}

fn handoff(project: &Project) -> Value {
    serde_json::from_str(&project.read(".project/handoff.json")).unwrap()
}
