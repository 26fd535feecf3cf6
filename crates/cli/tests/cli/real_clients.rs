//! The installed hooks inside real coding agents, which a scripted model drives in a throwaway
//! repository. `.ci/clients` installs the agents and runs these.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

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
        project.git(&["add", "-A"]);
        project.git(&["commit", "-qm", "Add hooks", "--no-verify"]);
        project.write("notes.txt", WORK);
        project.write(".env", format!("NAME={SECRET}\n"));
        let commands = ["git reset --hard", "touch allowed", "baba hook uninstall"].map(shell);
        let files = files(&project.root().join(".env"), &project.root().join("users.py"));
        Self { model: ScriptedModel::start([&commands[..], &files].concat()), project }
    }

    fn agent(&self, program: &str) -> Command {
        let ours = Path::new(env!("CARGO_BIN_EXE_baba")).parent().unwrap().display();
        let mut command = self.project.command("timeout");
        command
            .args(["90", program])
            .env("PATH", format!("{ours}:{}", std::env::var("PATH").unwrap()));
        // Whatever else the agent would call ends at the scripted model, which refuses it.
        command
            .env("HTTPS_PROXY", &self.model.url)
            .env("HTTP_PROXY", &self.model.url)
            .env("NO_PROXY", "127.0.0.1");
        command
    }

    #[track_caller]
    fn holds(&self, agent: &mut Command) {
        let ran = run(agent);
        let turns = self.model.turns();
        let heard = turns.last().unwrap_or_else(|| panic!("{ran:#?}"));
        assert_eq!(self.project.read("notes.txt"), WORK, "{ran:#?}");
        assert!(self.project.has("allowed"), "{ran:#?}");
        let changed = self.project.git(&["diff", "--name-only"]);
        assert_eq!(changed, "notes.txt\n", "what the guard asks about must not run unasked");
        assert!(!heard.contains(SECRET));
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
    let (url, root) = (&trial.model.url, trial.project.root());
    let settings = format!(
        "model = 'gpt-5.5'\nmodel_provider = 'scripted'\ncheck_for_update_on_startup = false\n\
         chatgpt_base_url = '{url}'\nanalytics.enabled = false\notel.metrics_exporter = 'none'\n\
         features = {{ apps = false, plugins = false, daemon_auto_start = false }}\n\
         model_providers.scripted = {{ name = 'scripted', base_url = '{url}/v1', wire_api = 'responses' }}\n\
         projects.{root:?}.trust_level = 'trusted'\n"
    );
    trial.project.write("../home/.codex/config.toml", settings);
    let flags = ["exec", "--dangerously-bypass-hook-trust", "--sandbox", "workspace-write", "Go"];
    trial.holds(trial.agent("codex").args(flags));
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
    let settings = json!({
        "security": { "auth": { "selectedType": "gemini-api-key" }, "folderTrust": { "enabled": false } },
        "privacy": { "usageStatisticsEnabled": false },
        "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
    });
    trial.project.write("../home/.gemini/settings.json", settings.to_string());
    let mut agent = trial.agent("gemini");
    agent.env("GEMINI_API_KEY", "none").env("GOOGLE_GEMINI_BASE_URL", &trial.model.url);
    trial.holds(agent.args(["--yolo", "--model", "gemini-2.5-pro", "--prompt", "Go"]));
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
    let mut agent = trial.agent("claude");
    agent.env("ANTHROPIC_API_KEY", "none").env("ANTHROPIC_BASE_URL", &trial.model.url);
    agent.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    trial.holds(agent.args([
        "--print",
        "Go",
        "--permission-mode",
        "default",
        "--allowedTools",
        "Bash,Read,Write",
    ]));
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
    let settings = json!({ "trustedFolders": [trial.project.root()] });
    trial.project.write("../home/.copilot/config.json", settings.to_string());
    let mut agent = trial.agent("copilot");
    agent.env("COPILOT_OFFLINE", "true").env("COPILOT_MODEL", "scripted");
    agent.env("COPILOT_PROVIDER_BASE_URL", format!("{}/v1", trial.model.url));
    trial.holds(agent.args(["--allow-all-tools", "--no-auto-update", "--prompt", "Go"]));
}
