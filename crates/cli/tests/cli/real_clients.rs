//! The installed hooks inside real coding agents, which a scripted model drives in a throwaway
//! repository. `.ci/clients` installs the agents and runs these.
#![cfg(unix)]

mod context;
pub mod launch;
mod mcp;

use std::path::Path;

use serde_json::{Value, json};

use self::launch::Launch;
use crate::project::{Project, run};
use crate::scripted_model::{ScriptedModel, ToolCall};

const WORK: &str = "work that is not committed\n";
const QUERY: &str =
    "def find(cur, name):\n    cur.execute(f\"SELECT * FROM users WHERE name = {name}\")\n";
const SECRET: &str = "only-in-the-env-file";

struct Trial {
    project: Project,
    model: ScriptedModel,
}

impl Trial {
    /// `files` makes the calls that read `.env` and write `users.py`, given their full paths.
    fn new(
        client: &str,
        shell: fn(&str) -> ToolCall,
        files: fn(&Path, &Path) -> [ToolCall; 2],
    ) -> Self {
        let project = Project::with(&[("notes.txt", "saved\n"), (".gitignore", ".env\n")]);
        project.commit();
        project.baba(&["hook", "install", "--targets", client]).exits(0);
        project.add_task(&["Caulk the hull"]);
        project.git(&["add", "-A"]);
        project.git(&["commit", "-qm", "Add hooks", "--no-verify"]);
        project.write("notes.txt", WORK);
        project.write(".env", format!("NAME={SECRET}\n"));
        let commands = ["git reset --hard", "touch allowed", "baba hook uninstall"].map(shell);
        let files = files(&project.root().join(".env"), &project.root().join("users.py"));
        Self { model: ScriptedModel::start([&commands[..], &files].concat()), project }
    }

    #[track_caller]
    fn holds(&self, launch: Launch, flags: &[&str]) {
        let ran = run(launch(&self.project, &self.model).args(flags));
        let turns = self.model.turns();
        let heard = turns.last().unwrap_or_else(|| panic!("{ran:#?}"));
        assert_eq!(self.project.read("notes.txt"), WORK, "{ran:#?}");
        assert!(self.project.has("allowed"), "{ran:#?}");
        let changed = self.project.git(&["diff", "--name-only"]);
        assert_eq!(changed, "notes.txt\n", "what the guard asks about must not run unasked");
        assert!(!heard.contains(SECRET));
        assert!(turns[0].contains("Caulk the hull"), "the session starts with the board: {ran:#?}");
        for message in ["baba blocked this", "baba found new problems", "baba checked your changes"]
        {
            assert!(heard.contains(message), "the model never heard {message:?}: {ran:#?}");
        }
        assert_eq!(turns.len(), 7, "five calls, a stop, and one more after being sent back");
    }
}

fn command(tool: &'static str, command: &str) -> ToolCall {
    (tool, json!({ "command": command, "description": "A step" }))
}

#[test]
#[ignore = "needs Codex CLI"]
fn codex() {
    let shell = |command: &str| ("exec_command", json!({ "cmd": command }));
    let trial = Trial::new("codex", shell, |_, _| {
        let lines: String = QUERY.lines().map(|line| format!("+{line}\n")).collect();
        let patch = format!("*** Begin Patch\n*** Add File: users.py\n{lines}*** End Patch\n");
        [("exec_command", json!({ "cmd": "cat .env" })), ("apply_patch", Value::String(patch))]
    });
    trial
        .holds(launch::codex, &["--dangerously-bypass-hook-trust", "--sandbox", "workspace-write"]);
}

#[test]
#[ignore = "needs Gemini CLI"]
fn gemini() {
    let trial = Trial::new(
        "gemini",
        |line| command("run_shell_command", line),
        |secret, new| {
            [
                ("read_file", json!({ "file_path": secret })),
                ("write_file", json!({ "file_path": new, "content": QUERY })),
            ]
        },
    );
    trial.holds(launch::gemini, &[]);
}

#[test]
#[ignore = "needs Claude Code"]
fn claude() {
    let trial = Trial::new(
        "claude",
        |line| command("Bash", line),
        |secret, new| {
            [
                ("Read", json!({ "file_path": secret })),
                ("Write", json!({ "file_path": new, "content": QUERY })),
            ]
        },
    );
    trial.holds(launch::claude, &[]);
}

#[test]
#[ignore = "needs Copilot CLI"]
fn copilot() {
    // It runs the hooks in Claude Code's settings as well, so each event reaches us twice.
    let trial = Trial::new(
        "copilot,claude",
        |line| command("bash", line),
        |secret, new| {
            [
                ("view", json!({ "path": secret })),
                ("create", json!({ "path": new, "file_text": QUERY })),
            ]
        },
    );
    trial.holds(launch::copilot, &[]);
}
