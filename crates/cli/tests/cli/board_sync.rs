//! `baba board sync`.

mod checklist;
mod gitea;
mod github;
mod github_mock;
mod github_wire;
mod obsidian;
mod trust;

use serde_json::{Value, json};

use crate::project::{Project, Run, run};

/// A project, and what each of its syncs is given.
struct Synced {
    project: Project,
    args: Vec<String>,
    env: Vec<(&'static str, String)>,
}

impl std::ops::Deref for Synced {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.project
    }
}

impl Synced {
    fn with(files: &[(&str, &str)]) -> Self {
        Self { project: Project::with(files), args: Vec::new(), env: Vec::new() }
    }

    /// Another checkout of the board as it now stands.
    fn clone_board(&self) -> Self {
        let project = Project::with(&[(".project/tasks.json", &self.read(".project/tasks.json"))]);
        Self { project, args: self.args.clone(), env: self.env.clone() }
    }

    fn seed(&self, count: usize) {
        let task = |n| json!({ "id": format!("T-{n}"), "description": format!("Step {n}"), "status": "planned" });
        let tasks: Vec<_> = (1..=count).map(task).collect();
        self.write(".project/tasks.json", json!({ "tasks": tasks }).to_string());
    }

    fn board(&self, args: &[&str]) -> Value {
        self.json(&[&["board"], args].concat())
    }

    fn add(&self, id: &str, description: &str, more: &[&str]) {
        self.board(&[&["add", description, "--id", id, "--gate", "exit 0"], more].concat());
    }

    fn complete(&self, id: &str) {
        self.board(&["update", id, "--gate", "exit 0"]);
        self.board(&["complete", id, "--verify"]);
    }

    fn tasks(&self) -> Vec<Value> {
        let file: Value = serde_json::from_str(&self.read(".project/tasks.json")).unwrap();
        file["tasks"].as_array().unwrap().clone()
    }

    /// One field of every task.
    fn each(&self, field: &str) -> Vec<String> {
        self.tasks().iter().map(|task| task[field].as_str().unwrap_or_default().into()).collect()
    }

    fn sync(&self, args: &[&str]) -> Run {
        let mut command = self.command(env!("CARGO_BIN_EXE_baba"));
        run(command.args(["board", "sync"]).args(&self.args).args(args).envs(self.env.clone()))
    }

    /// The actions of a sync that exits with `code`. Asserts that the dry run before it writes
    /// nothing and foretells them, and that a second run changes nothing.
    #[track_caller]
    fn settle(&self, code: i32) -> Vec<String> {
        let before = self.contents();
        let foretold = actions(&self.sync(&["--json"]).exits(code));
        assert_eq!(self.contents(), before);
        let done = actions(&self.sync(&["--json", "--apply"]).exits(code));
        assert_eq!(foretold, done);
        let after = self.contents();
        assert_eq!(actions(&self.sync(&["--json", "--apply"]).exits(code)), [""; 0]);
        assert_eq!(self.contents(), after);
        done
    }
}

fn actions(run: &Run) -> Vec<String> {
    let report = run.json();
    let mirrors = report["mirrors"].as_array().unwrap().iter();
    let changes = mirrors.flat_map(|mirror| mirror["changes"].as_array().unwrap());
    changes.map(|change| change["action"].as_str().unwrap().to_owned()).collect()
}

/// In a provider's format, and built here so that no file holds one.
fn secret() -> String {
    format!("ghp_{}", "aB3dE6gH9".repeat(4))
}
