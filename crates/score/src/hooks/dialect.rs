//! What each client's hook configuration looks like.

use crate::artefact::Client;

pub struct Dialect {
    /// The events that can stop an action.
    pub gate_events: &'static [&'static str],
    /// The events that see its result.
    pub feedback_events: &'static [&'static str],
    pub other_events: &'static [&'static str],
    pub needs_version: bool,
    pub handlers: Handlers,
}

pub enum Handlers {
    /// An event lists commands.
    Commands,
    /// An event lists groups of handlers. Each type of handler has its required fields.
    Grouped(&'static [(&'static str, &'static [&'static str])]),
}

#[rustfmt::skip]
const CURSOR: Dialect = Dialect {
    gate_events: &["beforeShellExecution", "beforeMCPExecution", "preToolUse", "beforeReadFile"],
    feedback_events: &[
        "afterFileEdit", "postToolUse", "afterShellExecution", "stop", "afterAgentResponse",
    ],
    other_events: &[
        "sessionStart", "sessionEnd", "postToolUseFailure", "subagentStart", "subagentStop",
        "afterMCPExecution", "beforeSubmitPrompt", "preCompact", "afterAgentThought",
        "beforeTabFileRead", "afterTabFileEdit", "workspaceOpen",
    ],
    needs_version: true,
    handlers: Handlers::Commands,
};

#[rustfmt::skip]
const CLAUDE_CODE: Dialect = Dialect {
    gate_events: &["PreToolUse", "PermissionRequest"],
    feedback_events: &["PostToolUse", "PostToolUseFailure", "PostToolBatch", "Stop", "StopFailure"],
    other_events: &[
        "SessionStart", "Setup", "InstructionsLoaded", "UserPromptSubmit", "UserPromptExpansion",
        "MessageDisplay", "PermissionDenied", "Notification", "SubagentStart", "SubagentStop",
        "TaskCreated", "TaskCompleted", "TeammateIdle", "ConfigChange", "CwdChanged",
        "DirectoryAdded", "FileChanged", "WorktreeCreate", "WorktreeRemove", "PreCompact",
        "PostCompact", "SessionEnd", "Elicitation", "ElicitationResult",
    ],
    needs_version: false,
    handlers: Handlers::Grouped(&[
        ("command", &["command"]),
        ("http", &["url"]),
        ("mcp_tool", &["server", "tool"]),
        ("prompt", &["prompt"]),
        ("agent", &["prompt"]),
    ]),
};

const DEVIN: Dialect = Dialect {
    gate_events: &["PreToolUse", "PermissionRequest"],
    feedback_events: &["PostToolUse", "Stop"],
    other_events: &["UserPromptSubmit", "PostCompaction", "SessionStart", "SessionEnd"],
    needs_version: false,
    handlers: Handlers::Grouped(&[("command", &["command"]), ("prompt", &["prompt"])]),
};

impl Dialect {
    pub fn of(client: Client) -> &'static Self {
        match client {
            Client::Cursor => &CURSOR,
            Client::Devin => &DEVIN,
            _ => &CLAUDE_CODE,
        }
    }

    pub fn knows(&self, event: &str) -> bool {
        [self.gate_events, self.feedback_events, self.other_events]
            .iter()
            .any(|events| events.contains(&event))
    }
}
