//! What a client sends, in one shape for all of them.

use baba_guard::Call;
use baba_repo::settings::Client;

use crate::fields::Fields;
use crate::tools::{self, ToolUse};

/// How a client words its payloads and wants its answers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Claude,
    Cursor,
    Gemini,
    Codex,
    Copilot,
    /// Copilot's hook files as VS Code runs them: Claude Code's fields and answers.
    VsCode,
}

impl Dialect {
    /// `None` for a client without hooks.
    pub fn of(client: &str) -> Option<Self> {
        Some(match Client::ALL.iter().find(|known| known.name().eq_ignore_ascii_case(client))? {
            Client::Claude => Self::Claude,
            Client::Cursor => Self::Cursor,
            Client::Gemini => Self::Gemini,
            Client::Codex => Self::Codex,
            Client::Copilot => Self::Copilot,
            Client::Windsurf | Client::Cline | Client::Zed => return None,
        })
    }

    pub fn client(self) -> Client {
        match self {
            Self::Claude => Client::Claude,
            Self::Cursor => Client::Cursor,
            Self::Gemini => Client::Gemini,
            Self::Codex => Client::Codex,
            Self::Copilot | Self::VsCode => Client::Copilot,
        }
    }

    /// The variable in which the client names the folder that it was opened in.
    pub fn project_variable(self) -> Option<&'static str> {
        match self {
            Self::Claude => Some("CLAUDE_PROJECT_DIR"),
            Self::Gemini => Some("GEMINI_PROJECT_DIR"),
            Self::Cursor | Self::Codex | Self::Copilot | Self::VsCode => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    /// A session begins, or the person sends a prompt: what changes from here on is the agent's.
    Start {
        prompt: Option<String>,
    },
    BeforeTool(ToolUse),
    AfterTool(ToolUse),
    /// `is_repeat`: a hook has already sent the agent back in this turn.
    Stop {
        is_repeat: bool,
    },
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Payload {
    pub dialect: Dialect,
    /// The event as the client calls it.
    pub name: String,
    pub event: Event,
    pub session: String,
    pub cwd: Option<String>,
    /// The folders that are open in the editor.
    pub projects: Vec<String>,
}

impl Payload {
    /// Stands for input that is not a payload at all.
    pub fn unreadable(dialect: Dialect) -> Self {
        let (name, session) = Default::default();
        Self { dialect, name, event: Event::Other, session, cwd: None, projects: Vec::new() }
    }

    /// `registered` is the client whose settings ran us, and `event` what that line calls the event.
    pub fn parse(registered: Dialect, event: Option<&str>, json: &str) -> Option<Self> {
        let fields = Fields::parse(json)?;
        let named = fields.text(&["hook_event_name", "hookEventName"]);
        // Cursor and Copilot also run the hooks in Claude Code's settings.
        let dialect = match registered {
            _ if fields.has("cursor_version") => Dialect::Cursor,
            Dialect::Claude if fields.has("toolName") => Dialect::Copilot,
            Dialect::Claude if is_vs_codes_stop(named.as_deref(), &fields) => Dialect::VsCode,
            Dialect::Copilot if named.is_some() && !fields.has("toolName") => Dialect::VsCode,
            registered => registered,
        };
        let name = named.or(event.map(str::to_owned)).unwrap_or_else(|| guess_name(&fields).into());
        let session = ["session_id", "sessionId", "conversation_id"];
        Some(Self {
            dialect,
            event: read_event(dialect, &name, &fields),
            name,
            session: fields.text(&session).unwrap_or_default(),
            cwd: fields.text(&["cwd"]),
            projects: fields.texts(&["workspace_roots"]),
        })
    }
}

/// The one event for which VS Code does not take Claude Code's answer. Claude Code sends its
/// permission mode and no time, and Copilot CLI sends a reason.
fn is_vs_codes_stop(name: Option<&str>, fields: &Fields<'_>) -> bool {
    name == Some("Stop")
        && fields.has("timestamp")
        && !fields.has("permission_mode")
        && !fields.has("stop_reason")
}

/// Copilot does not say which event it is.
fn guess_name(fields: &Fields<'_>) -> &'static str {
    let signs = [
        ("toolResult", "postToolUse"),
        ("error", "errorOccurred"),
        ("toolName", "preToolUse"),
        ("stopReason", "agentStop"),
        ("prompt", "userPromptSubmitted"),
        ("source", "sessionStart"),
    ];
    signs.into_iter().find(|(field, _)| fields.has(field)).map_or("", |(_, name)| name)
}

fn read_event(dialect: Dialect, name: &str, fields: &Fields<'_>) -> Event {
    let only = |call: Option<Call>| ToolUse { calls: call.into_iter().collect(), dir: None };
    let file = || fields.text(&["file_path"]);
    match name.to_ascii_lowercase().as_str() {
        "pretooluse" | "beforetool" => Event::BeforeTool(tools::read(dialect, fields)),
        "beforeshellexecution" => Event::BeforeTool(only(tools::shell(dialect, fields))),
        "beforereadfile" => Event::BeforeTool(only(file().map(Call::Read))),
        "beforemcpexecution" => Event::BeforeTool(only(Some(tools::cursor_server(fields)))),
        "posttooluse" | "aftertool" => Event::AfterTool(tools::read(dialect, fields)),
        // A compaction restarts the session in the middle of a turn.
        "sessionstart" if fields.text(&["source"]).as_deref() != Some("compact") => {
            Event::Start { prompt: None }
        }
        "userpromptsubmit" | "userpromptsubmitted" | "beforesubmitprompt" | "beforeagent" => {
            Event::Start { prompt: Some(fields.text(&["prompt"]).unwrap_or_default()) }
        }
        // The person has interrupted it, or it has failed: nothing may start it again.
        "stop" if fields.text(&["status"]).is_some_and(|status| status != "completed") => {
            Event::Other
        }
        "stop" | "agentstop" | "afteragent" => Event::Stop {
            is_repeat: fields.get(&["stop_hook_active", "stopHookActive"]) == Some(true)
                || fields.get::<u64>(&["loop_count"]).is_some_and(|count| count > 0),
        },
        _ => Event::Other,
    }
}
