//! Where each client keeps its hooks, and the events that we listen to there.

use baba_repo::settings::Client;

use self::Moment::{AfterEdit, BeforeTool, Compaction, Prompt, SessionStart, Stop};

/// How one client is made to call us.
pub struct Wiring {
    pub client: Client,
    pub title: &'static str,
    pub file: &'static str,
    /// What a person must do before the client runs new hooks.
    pub first_step: Option<&'static str>,
    pub(super) form: Form,
    pub(super) events: &'static [Event],
}

/// The shape of a client's entries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Claude,
    Codex,
    Gemini,
    Cursor,
    Copilot,
}

impl Form {
    /// Whether an event lists groups of handlers. If not, it lists handlers, in a versioned file.
    pub(super) fn has_groups(self) -> bool {
        !matches!(self, Self::Cursor | Self::Copilot)
    }
}

pub(super) struct Event {
    pub name: &'static str,
    pub moment: Moment,
    pub matcher: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Moment {
    BeforeTool,
    AfterEdit,
    SessionStart,
    Prompt,
    Stop,
    Compaction,
}

impl Moment {
    /// The sensors keep a shorter deadline of their own.
    pub(super) fn timeout_seconds(self) -> u32 {
        match self {
            BeforeTool => 10,
            SessionStart | Prompt | Compaction => 30,
            AfterEdit | Stop => 300,
        }
    }
}

const fn on(name: &'static str, moment: Moment) -> Event {
    Event { name, moment, matcher: None }
}

const fn on_tools(name: &'static str, moment: Moment, matcher: &'static str) -> Event {
    Event { name, moment, matcher: Some(matcher) }
}

#[rustfmt::skip]
const WIRINGS: &[Wiring] = &[
    Wiring {
        client: Client::Claude, title: "Claude Code", file: ".claude/settings.json", form: Form::Claude,
        first_step: None,
        events: &[
            on_tools("PreToolUse", BeforeTool, "Bash|PowerShell|Monitor|Read|Grep|Edit|MultiEdit|Write|NotebookEdit|mcp__.*"),
            on_tools("PostToolUse", AfterEdit, "Edit|MultiEdit|Write"),
            on("SessionStart", SessionStart),
            on("UserPromptSubmit", Prompt),
            on("Stop", Stop),
            on("PreCompact", Compaction),
        ],
    },
    Wiring {
        client: Client::Cursor, title: "Cursor", file: ".cursor/hooks.json", form: Form::Cursor,
        first_step: Some("Trust this workspace in Cursor, or it runs none of its hooks."),
        events: &[
            on("beforeShellExecution", BeforeTool),
            on("beforeMCPExecution", BeforeTool),
            on("beforeReadFile", BeforeTool),
            on_tools("preToolUse", BeforeTool, "Write|Delete|Grep"),
            on_tools("postToolUse", AfterEdit, "Write"),
            on("sessionStart", SessionStart),
            on("beforeSubmitPrompt", Prompt),
            on("stop", Stop),
            on("preCompact", Compaction),
        ],
    },
    Wiring {
        client: Client::Gemini, title: "Gemini CLI", file: ".gemini/settings.json", form: Form::Gemini,
        first_step: Some("Trust this folder in Gemini CLI, or it runs none of its hooks."),
        events: &[
            on_tools("BeforeTool", BeforeTool, "run_shell_command|read_file|read_many_files|grep_search|search_file_content|write_file|replace|mcp_.*"),
            on_tools("AfterTool", AfterEdit, "write_file|replace"),
            on("SessionStart", SessionStart),
            on("BeforeAgent", Prompt),
            on("AfterAgent", Stop),
            on("PreCompress", Compaction),
        ],
    },
    Wiring {
        client: Client::Codex, title: "Codex", file: ".codex/hooks.json", form: Form::Codex,
        first_step: Some("In Codex, trust this project and then the new hooks in `/hooks`: it skips them until then."),
        events: &[
            on_tools("PreToolUse", BeforeTool, "Bash|apply_patch|mcp__.*"),
            on_tools("PostToolUse", AfterEdit, "apply_patch"),
            on("SessionStart", SessionStart),
            on("UserPromptSubmit", Prompt),
            on("Stop", Stop),
            on("PreCompact", Compaction),
        ],
    },
    Wiring {
        client: Client::Copilot, title: "Copilot", file: ".github/hooks/matryoshka.json", form: Form::Copilot,
        first_step: Some("Copilot's cloud agent is guarded only if .github/workflows/copilot-setup-steps.yml puts `baba` on its PATH."),
        events: &[
            on("preToolUse", BeforeTool),
            on("postToolUse", AfterEdit),
            on("sessionStart", SessionStart),
            on("userPromptSubmitted", Prompt),
            on("agentStop", Stop),
            on("preCompact", Compaction),
        ],
    },
];

impl Wiring {
    pub const ALL: &[Self] = WIRINGS;

    /// `None` for a client whose hooks we do not answer.
    pub fn of(client: Client) -> Option<&'static Self> {
        WIRINGS.iter().find(|wiring| wiring.client == client)
    }
}
