//! Each agent finds the server where `mcp wire` put it, and calls a tool.

use serde_json::json;

use super::launch::{self, Launch};
use crate::project::{Project, run};
use crate::scripted_model::ScriptedModel;

/// `tool` is what the client calls `trace_path`.
#[track_caller]
fn calls_a_tool(target: &str, tool: &'static str, launch: Launch, flags: &[&str]) {
    let source = "def weigh():\n    return 1\n\n\ndef load_the_barge():\n    return weigh()\n";
    let project = Project::with(&[("stock.py", source)]);
    project.baba(&["mcp", "wire", "--targets", target]).exits(0);
    project.commit();
    let model = ScriptedModel::start(vec![(tool, json!({ "function_name": "weigh" }))]);
    let ran = run(launch(&project, &model).args(flags));
    let turns = model.turns();
    let heard = turns.last().unwrap_or_else(|| panic!("{ran:#?}"));
    assert!(heard.contains("load_the_barge (stock.py:6)"), "{ran:#?}");
}

#[test]
#[ignore = "needs Claude Code"]
fn claude() {
    let flags = ["--allowedTools", "mcp__matryoshka"];
    calls_a_tool("claude", "mcp__matryoshka__trace_path", launch::claude, &flags);
}

#[test]
#[ignore = "needs Gemini CLI"]
fn gemini() {
    calls_a_tool("gemini", "mcp_matryoshka_trace_path", launch::gemini, &[]);
}

#[test]
#[ignore = "needs Codex CLI"]
fn codex() {
    calls_a_tool("codex", "mcp__matryoshka/trace_path", launch::codex, &[]);
}

#[test]
#[ignore = "needs Copilot CLI"]
fn copilot() {
    calls_a_tool("claude", "matryoshka-trace_path", launch::copilot, &[]);
}
