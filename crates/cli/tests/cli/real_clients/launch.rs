//! Each agent, set to run one prompt in a project against the scripted model.

use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::project::Project;
use crate::scripted_model::ScriptedModel;

pub type Launch = fn(&Project, &ScriptedModel) -> Command;

fn agent(program: &str, project: &Project, model: &ScriptedModel) -> Command {
    let ours = Path::new(env!("CARGO_BIN_EXE_baba")).parent().unwrap().display();
    let mut command = project.command("timeout");
    command.args(["90", program]).env("PATH", format!("{ours}:{}", std::env::var("PATH").unwrap()));
    // Whatever else the agent would call ends at the scripted model, which refuses it.
    command
        .env("HTTPS_PROXY", &model.url)
        .env("HTTP_PROXY", &model.url)
        .env("NO_PROXY", "127.0.0.1");
    command
}

pub fn codex(project: &Project, model: &ScriptedModel) -> Command {
    let (url, root) = (&model.url, project.root());
    let settings = format!(
        "model = 'gpt-5.5'\nmodel_provider = 'scripted'\ncheck_for_update_on_startup = false\n\
         chatgpt_base_url = '{url}'\nanalytics.enabled = false\notel.metrics_exporter = 'none'\n\
         features = {{ apps = false, plugins = false, daemon_auto_start = false }}\n\
         model_providers.scripted = {{ name = 'scripted', base_url = '{url}/v1', wire_api = 'responses' }}\n\
         projects.{root:?}.trust_level = 'trusted'\n"
    );
    project.write("../home/.codex/config.toml", settings);
    let mut agent = agent("codex", project, model);
    agent.args(["exec", "Go"]);
    agent
}

pub fn gemini(project: &Project, model: &ScriptedModel) -> Command {
    let settings = json!({
        "security": { "auth": { "selectedType": "gemini-api-key" }, "folderTrust": { "enabled": false } },
        "privacy": { "usageStatisticsEnabled": false },
        "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
    });
    project.write("../home/.gemini/settings.json", settings.to_string());
    let mut agent = agent("gemini", project, model);
    agent.env("GEMINI_API_KEY", "none").env("GOOGLE_GEMINI_BASE_URL", &model.url);
    agent.args(["--yolo", "--model", "gemini-2.5-pro", "--prompt", "Go"]);
    agent
}

pub fn claude(project: &Project, model: &ScriptedModel) -> Command {
    let mut agent = agent("claude", project, model);
    agent.env("ANTHROPIC_API_KEY", "none").env("ANTHROPIC_BASE_URL", &model.url);
    agent.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    agent.args([
        "--print",
        "Go",
        "--permission-mode",
        "default",
        "--allowedTools",
        "Bash,Read,Write",
    ]);
    agent
}

pub fn copilot(project: &Project, model: &ScriptedModel) -> Command {
    let settings = json!({ "trustedFolders": [project.root()] });
    project.write("../home/.copilot/config.json", settings.to_string());
    let mut agent = agent("copilot", project, model);
    agent.env("COPILOT_OFFLINE", "true").env("COPILOT_MODEL", "scripted");
    agent.env("COPILOT_PROVIDER_BASE_URL", format!("{}/v1", model.url));
    agent.args(["--allow-all-tools", "--no-auto-update", "--prompt", "Go"]);
    agent
}
