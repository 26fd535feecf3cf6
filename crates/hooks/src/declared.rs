//! The hooks that a settings file declares, whoever wrote them.

use serde_json::Value;

use crate::Dialect;

/// One client's hook file.
pub struct Format {
    /// How its path ends. A `*` stands for a part of a name.
    pub file: &'static str,
    /// `None` where we know the file, but not the payloads.
    pub dialect: Option<Dialect>,
    /// Whether an event lists groups of handlers. If not, it lists handlers.
    has_groups: bool,
    needs_version: bool,
    gates: &'static str,
    feedback: &'static str,
    /// What a matcher is held against, the shell first. Empty where we do not know.
    tools: &'static str,
}

const CLAUDE: Format = Format {
    file: ".claude/settings.json",
    dialect: Some(Dialect::Claude),
    has_groups: true,
    needs_version: false,
    gates: "PreToolUse PermissionRequest",
    feedback: "PostToolUse PostToolUseFailure PostToolBatch Stop StopFailure SubagentStop TaskCompleted",
    tools: "Bash PowerShell Monitor Read Grep Glob LS Edit MultiEdit Write NotebookEdit NotebookRead WebFetch \
            WebSearch Task Agent Skill SlashCommand TodoWrite TaskCreate TaskUpdate TaskOutput TaskStop LSP \
            EnterPlanMode ExitPlanMode EnterWorktree ExitWorktree AskUserQuestion SendMessage ToolSearch",
};
const CODEX: Format = Format {
    file: ".codex/hooks.json",
    dialect: Some(Dialect::Codex),
    tools: "Bash apply_patch Edit Write",
    ..CLAUDE
};
const DEVIN: Format = Format { file: ".devin/hooks.v1.json", dialect: None, tools: "", ..CLAUDE };

pub const FORMATS: &[Format] = &[
    CLAUDE,
    CODEX,
    Format { file: ".codex/config.toml", ..CODEX },
    DEVIN,
    Format { file: ".devin/config.json", ..DEVIN },
    Format {
        file: ".gemini/settings.json",
        dialect: Some(Dialect::Gemini),
        gates: "BeforeTool",
        feedback: "AfterTool AfterAgent",
        tools: "run_shell_command read_file read_many_files write_file replace glob grep_search \
                search_file_content list_directory web_fetch google_web_search save_memory write_todos",
        ..CLAUDE
    },
    Format {
        file: ".cursor/hooks.json",
        dialect: Some(Dialect::Cursor),
        has_groups: false,
        needs_version: true,
        gates: "beforeShellExecution beforeMCPExecution preToolUse beforeReadFile",
        feedback: "afterFileEdit postToolUse afterShellExecution stop afterAgentResponse",
        tools: "Shell Read Write Grep Delete Task List ReadLints Fetch WebFetch WebSearch ComputerUse RecordScreen",
    },
    Format {
        file: ".github/hooks/*.json",
        dialect: Some(Dialect::Copilot),
        has_groups: false,
        needs_version: false,
        gates: "preToolUse permissionRequest PreToolUse PermissionRequest",
        feedback: "postToolUse postToolUseFailure agentStop PostToolUse Stop",
        tools: "bash Bash powershell view create edit apply_patch grep glob Read Edit Write web_fetch task",
    },
    Format {
        file: ".windsurf/hooks.json",
        has_groups: false,
        gates: "pre_run_command pre_write_code pre_read_code pre_mcp_tool_use",
        feedback: "post_write_code post_run_command post_cascade_response",
        ..DEVIN
    },
];

/// Each type of handler that is no command, and the field that it cannot do without.
const SERVICES: [(&str, &str); 4] =
    [("http", "url"), ("mcp_tool", "tool"), ("prompt", "prompt"), ("agent", "prompt")];
const MAX_MATCHER_BYTES: usize = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// It can stop an action.
    Gate,
    /// It sees the result.
    Feedback,
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    /// A line for the shell.
    Command(String),
    Prompt(String),
    /// A server answers, or a shell that we do not have.
    Elsewhere,
    /// The client cannot run it, for this reason.
    Malformed(&'static str),
}

pub struct Handler {
    pub format: &'static Format,
    pub event: String,
    pub purpose: Purpose,
    pub action: Action,
    matcher: Option<String>,
    /// A permission rule, such as `Bash(git push *)`, that a call must also match.
    pub condition: Option<String>,
    /// Where it starts, from the project's root.
    pub dir: Option<String>,
    pub variables: Vec<(String, String)>,
    /// Whether its own failure refuses the call.
    pub fails_closed: bool,
}

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

fn text<'v>(value: &'v Value, key: &str) -> Option<&'v str> {
    value[key].as_str().filter(|text| !text.trim().is_empty())
}

impl Format {
    /// The error says why the client runs none of them.
    pub fn handlers(&'static self, settings: &Value) -> Result<Vec<Handler>, &'static str> {
        let is_bare = self.file.ends_with(".v1.json") && settings.get("hooks").is_none();
        let Some(events) = if is_bare { settings } else { &settings["hooks"] }.as_object() else {
            return Ok(Vec::new());
        };
        if settings["disableAllHooks"] == true || settings["hooksConfig"]["enabled"] == false {
            return Err("it switches all hooks off");
        }
        if self.needs_version && settings.get("version").is_none() {
            return Err("it has no `version`, without which the client does not load it");
        }
        let mut handlers = Vec::new();
        for (event, entries) in events {
            for entry in entries.as_array().into_iter().flatten().filter(|it| !it.is_string()) {
                match entry["hooks"].as_array().filter(|_| self.has_groups) {
                    Some(group) => {
                        handlers.extend(group.iter().map(|it| self.read(event, entry, it)))
                    }
                    None if self.has_groups => handlers.push(Handler {
                        action: Action::Malformed("is not inside a group's `hooks` list"),
                        ..self.read(event, entry, entry)
                    }),
                    None => handlers.push(self.read(event, entry, entry)),
                }
            }
        }
        Ok(handlers)
    }

    fn read(&'static self, event: &str, group: &Value, handler: &Value) -> Handler {
        let purpose = match event {
            // The client does not wait for its answer.
            _ if lists(self.gates, event) && handler["async"] != true => Purpose::Gate,
            _ if lists(self.feedback, event) => Purpose::Feedback,
            _ => Purpose::Other,
        };
        let variables = handler["env"].as_object().into_iter().flatten();
        let variables =
            variables.filter_map(|(name, value)| Some((name.clone(), value.as_str()?.into())));
        Handler {
            format: self,
            event: event.to_owned(),
            purpose,
            action: action(handler),
            matcher: text(group, "matcher").filter(|it| *it != "*").map(str::to_owned),
            condition: text(handler, "if").map(str::to_owned),
            dir: text(handler, "cwd").map(str::to_owned),
            variables: variables.collect(),
            fails_closed: handler["failClosed"] == true || handler["onFailure"] == "block",
        }
    }
}

fn action(handler: &Value) -> Action {
    let kind = handler["type"].as_str().unwrap_or("command");
    if let Some((_, field)) = SERVICES.iter().find(|(name, _)| *name == kind) {
        return match text(handler, field) {
            Some(prompt) if *field == "prompt" => Action::Prompt(prompt.to_owned()),
            Some(_) => Action::Elsewhere,
            None => Action::Malformed("lacks the field that its type needs"),
        };
    }
    match (
        ["command", "bash", "exec"].iter().find_map(|key| text(handler, key)),
        handler["args"].as_array(),
    ) {
        _ if kind != "command" => Action::Malformed("has an unknown `type`"),
        (Some(program), Some(arguments)) => {
            // Double quotes leave the variables that the client would fill in to the shell.
            let words = [program].into_iter().chain(arguments.iter().filter_map(Value::as_str));
            let escape =
                |word: &str| word.replace('\\', r"\\").replace('"', "\\\"").replace('`', r"\`");
            Action::Command(
                words.map(|word| format!("\"{}\"", escape(word))).collect::<Vec<_>>().join(" "),
            )
        }
        (Some(_), None) if handler["shell"] == "powershell" => Action::Elsewhere,
        (Some(line), None) => Action::Command(line.to_owned()),
        (None, _) if text(handler, "powershell").is_some() => Action::Elsewhere,
        (None, _) => Action::Malformed("has no command"),
    }
}

impl Handler {
    /// Cursor holds this event's matcher against the command, and not against a tool's name.
    fn matches_commands(&self) -> bool {
        self.event.ends_with("ShellExecution")
    }

    fn matches_any(&self, subjects: &[&str]) -> bool {
        let Some(matcher) = &self.matcher else { return true };
        if matcher.split('|').any(|name| subjects.contains(&name.trim())) {
            return true;
        }
        let is_list = matcher.chars().all(|c| c.is_alphanumeric() || "_| ".contains(c));
        if is_list && self.format.dialect == Some(Dialect::Claude) {
            return false;
        }
        // A pattern that only the client's own engine reads is given the benefit of the doubt.
        let pattern = regex::RegexBuilder::new(matcher).size_limit(MAX_MATCHER_BYTES).build();
        pattern.ok().is_none_or(|pattern| subjects.iter().any(|subject| pattern.is_match(subject)))
    }

    /// Its matcher, if that names no tool of the client's.
    pub fn dead_matcher(&self) -> Option<&str> {
        let matcher = self.matcher.as_deref()?;
        let is_on_tools = self.event.contains("Tool") && !self.format.tools.is_empty();
        let tools: Vec<_> = self.format.tools.split(' ').collect();
        let may_be_a_server =
            matcher.to_lowercase().contains("mcp") || self.format.dialect == Some(Dialect::Copilot);
        (is_on_tools && !may_be_a_server && !self.matches_any(&tools)).then_some(matcher)
    }

    /// Whether the client runs it before the shell runs `command`. [`Self::condition`] is not read.
    pub fn sees(&self, command: &str) -> bool {
        let is_shell = |tool: &&str| {
            tool.to_lowercase().contains("bash") || tool.to_lowercase().contains("shell")
        };
        let shells: Vec<_> = self
            .format
            .tools
            .split(' ')
            .filter(is_shell)
            .filter(|tool| !tool.to_lowercase().starts_with("power"))
            .collect();
        match &*self.event {
            _ if self.purpose != Purpose::Gate => false,
            "beforeMCPExecution" | "beforeReadFile" => false,
            _ if self.matches_commands() => self.matches_any(&[command]),
            _ => self.matches_any(&shells),
        }
    }

    /// Whether the client picks its calls so narrowly that one fixed answer makes sense.
    pub fn is_narrow(&self) -> bool {
        self.condition.is_some()
            || self.matcher.is_some() && !self.sees("ls")
            || self.event == "beforeMCPExecution"
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn handler(dialect: Dialect, entry: &Value) -> Handler {
        let format = FORMATS.iter().find(|format| format.dialect == Some(dialect)).unwrap();
        let settings = json!({ "version": 1, "hooks": { "preToolUse": [entry] } });
        format.handlers(&settings).unwrap().remove(0)
    }

    #[test]
    fn copilot_s_exec_is_a_command() {
        let handler = handler(Dialect::Copilot, &json!({ "exec": "./gate", "args": ["a b"] }));
        assert_eq!(handler.action, Action::Command(r#""./gate" "a b""#.into()));
    }

    #[test]
    fn a_matcher_for_cursor_s_fetch_is_not_dead() {
        let is_dead = |matcher| {
            let entry = json!({ "command": "./gate", "matcher": matcher });
            handler(Dialect::Cursor, &entry).dead_matcher().is_some()
        };
        assert_eq!(["Fetch", "Bash"].map(is_dead), [false, true]);
    }
}
