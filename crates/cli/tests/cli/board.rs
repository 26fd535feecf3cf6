//! `baba board`.

mod durability;
mod evidence;
mod files;
mod handoff;
mod merging;
mod tasks;
mod tools;

use serde_json::Value;

use crate::project::{Project, Run};

const TASKS: &str = ".project/tasks.json";
const VERIFICATIONS: &str = ".project/verification.json";

/// A git repository whose user is called Dev.
fn repository(files: &[(&str, &str)]) -> Project {
    let project = Project::with(&[&[("README.md", "# Ferry\n")], files].concat());
    project.write("../home/.gitconfig", "[user]\nname = Dev\nemail = dev@example.invalid\n");
    project.commit();
    project
}

impl Project {
    pub fn board(&self, args: &[&str]) -> Run {
        self.baba(&[&["board"], args].concat())
    }

    /// Gives the new task's id.
    #[track_caller]
    pub fn add_task(&self, args: &[&str]) -> String {
        self.json(&[&["board", "add"], args].concat())["id"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn task(&self, id: &str) -> Value {
        self.json(&["board", "show", id])
    }

    /// The ids that `list` or `ready` gives.
    #[track_caller]
    pub fn task_ids(&self, args: &[&str]) -> Vec<String> {
        let listed = self.json(&[&["board"], args].concat());
        listed["tasks"]
            .as_array()
            .unwrap()
            .iter()
            .map(|task| task["id"].as_str().unwrap().into())
            .collect()
    }

    /// Asserts the exit code, and that the error has these words.
    #[track_caller]
    fn refuses(&self, args: &[&str], code: i32, words: &str) {
        let run = self.board(args).exits(code);
        assert!(run.stderr.contains(words), "{words:?} in {run:#?}");
    }

    fn stored(&self, file: &str) -> Value {
        serde_json::from_str(&self.read(file)).unwrap()
    }
}
