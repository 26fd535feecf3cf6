//! The client's side of a gate: the payload that it sends, and what it makes of the answer.

use serde_json::{Value, json};

use crate::Dialect;
use crate::declared::Handler;

const SESSION: &str = "00000000-0000-4000-8000-000000000000";

/// How a hook's process ended.
pub struct Output<'a> {
    pub code: i32,
    pub stdout: &'a str,
    pub stderr: &'a str,
}

/// What `dialect` sends to `event` before its shell runs `command` in `root`.
pub fn payload(dialect: Dialect, event: &str, command: &str, root: &str) -> String {
    let input = json!({ "command": command });
    let mut fields = json!({
        "session_id": SESSION, "transcript_path": "/dev/null", "cwd": root, "hook_event_name": event,
        "permission_mode": "default", "tool_name": "Bash", "tool_input": input, "tool_use_id": "call",
    });
    match dialect {
        Dialect::Gemini => fields["tool_name"] = "run_shell_command".into(),
        Dialect::Codex => fields["turn_id"] = "turn".into(),
        Dialect::Cursor => {
            fields = json!({
                "conversation_id": SESSION, "generation_id": "turn", "hook_event_name": event,
                "cursor_version": "2.0.0", "workspace_roots": [root], "cwd": root,
            });
            if event == "preToolUse" {
                fields["tool_name"] = "Shell".into();
                fields["tool_input"] = json!({ "command": command, "working_directory": root });
            } else {
                fields["command"] = command.into();
            }
        }
        // An event in Claude Code's spelling gets Claude Code's fields.
        Dialect::Copilot if event.starts_with(char::is_lowercase) => {
            fields = json!({
                "sessionId": SESSION, "timestamp": 0, "cwd": root,
                "toolName": "bash", "toolArgs": input.to_string(),
            });
        }
        Dialect::Claude | Dialect::Copilot | Dialect::VsCode => {}
    }
    fields.to_string() + "\n"
}

/// Whether the client holds the call back, for good or to ask the user.
pub fn refuses(dialect: Dialect, handler: &Handler, output: &Output<'_>) -> bool {
    let Output { code, stdout, stderr } = *output;
    let said =
        if dialect == Dialect::Gemini && stdout.trim().is_empty() { stderr } else { stdout }.trim();
    let answer: Value = serde_json::from_str(said).unwrap_or_default();
    let is = |pointer: &str, words: &[&str]| {
        answer.pointer(pointer).and_then(Value::as_str).is_some_and(|word| words.contains(&word))
    };
    let in_claudes_words = |words: &[&str]| {
        is("/hookSpecificOutput/permissionDecision", words)
            || is("/hookSpecificOutput/decision/behavior", &["deny"])
            || is("/decision", &["block"])
    };
    let stops = answer["continue"] == false;
    match (dialect, code) {
        (Dialect::Gemini, _) if answer.is_object() => {
            is("/decision", &["deny", "block", "ask"]) || stops
        }
        (Dialect::Gemini, _) => code > 1 && !said.is_empty(),
        (Dialect::Codex, 0) => in_claudes_words(&["deny"]) && !stops,
        (Dialect::Codex, _) => code == 2 && !stderr.trim().is_empty(),
        (Dialect::Copilot, 0) => {
            is("/permissionDecision", &["deny", "ask"])
                || is("/behavior", &["deny"])
                || in_claudes_words(&["deny", "ask"])
        }
        (Dialect::Copilot, _) => true,
        (Dialect::Cursor, 0) if said.is_empty() => handler.fails_closed,
        (Dialect::Cursor, 0) => {
            let can_ask = handler.event != "preToolUse";
            !answer.is_object()
                || is("/permission", if can_ask { &["deny", "ask"] } else { &["deny"] })
                || is("/decision", &["deny"])
                || in_claudes_words(&["deny"])
        }
        (_, 0) => in_claudes_words(&["deny", "ask", "defer"]) || stops,
        (_, code) => code == 2 || handler.fails_closed,
    }
}
