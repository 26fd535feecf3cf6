//! What a hook is sent, and what its answer means. Tools go by Claude Code's names and arguments,
//! so that a script written for it works unchanged.

use baba_model::ToolCall;
use baba_sandbox::{Ending, Ran};
use baba_tools::Arguments;
use baba_tools::agent::Intent;
use camino::Utf8Path;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Status;

const MOST_CHARS: usize = 10_000;

pub(crate) enum Moment<'m> {
    Start { is_resumed: bool },
    Prompt(&'m str),
    BeforeTool(&'m ToolCall),
    AfterTool { call: &'m ToolCall, result: &'m Result<String, String> },
    PreCompact,
    Notification(&'m str),
    Stop { is_repeat: bool, last: &'m str },
    End(Status),
}

/// The answers of all hooks to one event.
#[derive(Default)]
pub(crate) struct Said {
    pub denial: Option<String>,
    pub question: Option<String>,
    pub is_allowed: bool,
    /// For the model.
    pub context: Vec<String>,
    pub arguments: Option<Arguments>,
    /// Why the whole run must end.
    pub stop: Option<String>,
    pub(super) notices: Vec<String>,
}

/// The tool's name and input as Claude Code would give them.
fn as_claude(call: &ToolCall, root: &Utf8Path) -> (String, Value) {
    let (name, input) = match Intent::of(&call.name, &call.arguments) {
        Intent::Shell { command } => ("Bash", json!({ "command": command })),
        Intent::Read { path } => ("Read", json!({ "file_path": root.join(path) })),
        Intent::Edit { path, old, new } if old.is_empty() => {
            ("Write", json!({ "file_path": root.join(path), "content": new }))
        }
        Intent::Edit { path, old, new } => {
            ("Edit", json!({ "file_path": root.join(path), "old_string": old, "new_string": new }))
        }
        Intent::Search { .. } => ("Grep", json!(call.arguments)),
        Intent::Plan(_) | Intent::Git(_) | Intent::Other => (&*call.name, json!(call.arguments)),
    };
    (name.to_owned(), input)
}

impl Moment<'_> {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Start { .. } => "SessionStart",
            Self::Prompt(_) => "UserPromptSubmit",
            Self::BeforeTool(_) => "PreToolUse",
            Self::AfterTool { .. } => "PostToolUse",
            Self::PreCompact => "PreCompact",
            Self::Notification(_) => "Notification",
            Self::Stop { .. } => "Stop",
            Self::End(_) => "SessionEnd",
        }
    }

    /// The names that a matcher is tried on. With none, every matcher fits.
    pub(super) fn matched_by(&self) -> Vec<String> {
        let one = |name: &str| vec![name.to_owned()];
        match self {
            Self::BeforeTool(call) | Self::AfterTool { call, .. } => {
                vec![call.name.clone(), as_claude(call, "".into()).0]
            }
            Self::Start { is_resumed } => one(if *is_resumed { "resume" } else { "startup" }),
            Self::PreCompact => one("auto"),
            Self::Notification(_) => one("permission_prompt"),
            Self::Prompt(_) | Self::Stop { .. } | Self::End(_) => Vec::new(),
        }
    }

    pub(super) fn payload(
        &self,
        id: &str,
        transcript: &Utf8Path,
        root: &Utf8Path,
        asks_nothing: bool,
    ) -> Value {
        let of_tool = |call: &ToolCall| {
            let (name, input) = as_claude(call, root);
            json!({ "tool_name": name, "tool_input": input, "tool_use_id": call.id, "baba_tool_name": call.name })
        };
        let mut payload = match self {
            Self::Start { .. } => json!({ "source": self.matched_by()[0] }),
            Self::Prompt(prompt) => json!({ "prompt": prompt }),
            Self::BeforeTool(call) => of_tool(call),
            Self::AfterTool { call, result } => {
                let mut payload = of_tool(call);
                let (Ok(text) | Err(text)) = result;
                payload["tool_response"] =
                    json!({ "success": result.is_ok(), "stdout": text, "stderr": "" });
                payload
            }
            Self::PreCompact => json!({ "trigger": "auto", "custom_instructions": null }),
            Self::Notification(message) => {
                json!({ "message": message, "notification_type": "permission_prompt" })
            }
            Self::Stop { is_repeat, last } => {
                json!({ "stop_hook_active": is_repeat, "last_assistant_message": last })
            }
            Self::End(status) => {
                let reason =
                    if *status == Status::Cancelled { "prompt_input_exit" } else { "other" };
                json!({ "reason": reason, "baba_status": status })
            }
        };
        payload["session_id"] = id.into();
        payload["transcript_path"] = transcript.as_str().into();
        payload["cwd"] = root.as_str().into();
        payload["permission_mode"] =
            if asks_nothing { "bypassPermissions" } else { "default" }.into();
        payload["hook_event_name"] = self.name().into();
        payload
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Answer {
    r#continue: Option<bool>,
    stop_reason: Option<String>,
    system_message: Option<String>,
    decision: Option<String>,
    reason: Option<String>,
    hook_specific_output: Specific,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Specific {
    permission_decision: Option<String>,
    permission_decision_reason: Option<String>,
    additional_context: Option<String>,
    updated_input: Option<Arguments>,
}

fn capped(text: &str) -> String {
    text.trim().chars().take(MOST_CHARS).collect()
}

impl Said {
    /// Adds one hook's answer. The error says how the hook itself failed.
    pub(super) fn read(
        &mut self,
        moment: &Moment<'_>,
        ran: &Ran,
        may_grant: bool,
    ) -> Result<(), String> {
        match ran.ending {
            Ending::Exit(0) => {}
            Ending::Exit(2) => {
                self.deny(moment, &ran.stderr);
                return Ok(());
            }
            Ending::Exit(code) => {
                return Err(format!(
                    "exit {code} {}",
                    ran.stderr.lines().next().unwrap_or_default()
                ));
            }
            Ending::Timeout => return Err("it ran out of time".into()),
            Ending::Signal(_) | Ending::Cancelled => return Err("it was killed".into()),
        }
        let output = ran.output.trim_start_matches('\u{feff}').trim();
        if !output.starts_with('{') {
            let is_heard =
                matches!(moment, Moment::Start { .. } | Moment::Prompt(_)) && !output.is_empty();
            self.context.extend(is_heard.then(|| capped(output)));
            return Ok(());
        }
        let answer: Answer = serde_json::from_str(output)
            .map_err(|error| format!("its answer is not valid: {error}"))?;
        let specific = answer.hook_specific_output;
        let reason = specific.permission_decision_reason.or(answer.reason).unwrap_or_default();
        match specific.permission_decision.or(answer.decision).as_deref() {
            Some("deny" | "block") => self.deny(moment, &reason),
            Some("ask" | "defer") => self.question = Some(capped(&reason)),
            Some("allow" | "approve") => self.is_allowed |= may_grant,
            _ => {}
        }
        if answer.r#continue == Some(false) {
            self.stop = Some(capped(answer.stop_reason.as_deref().unwrap_or("it gave no reason")));
        }
        self.notices.extend(answer.system_message.as_deref().map(capped));
        self.context.extend(specific.additional_context.as_deref().map(capped));
        if let (Some(input), Moment::BeforeTool(call)) = (specific.updated_input, moment) {
            self.arguments = Some(as_ours(call, input));
        }
        Ok(())
    }

    fn deny(&mut self, moment: &Moment<'_>, reason: &str) {
        let reason = Some(capped(reason))
            .filter(|reason| !reason.is_empty())
            .unwrap_or_else(|| "it gave no reason".into());
        match moment {
            Moment::Prompt(_)
            | Moment::BeforeTool(_)
            | Moment::AfterTool { .. }
            | Moment::Stop { .. } => {
                self.denial = Some(
                    self.denial.take().map_or(reason.clone(), |first| format!("{first}\n{reason}")),
                );
            }
            // There is nothing to refuse.
            _ => self.notices.push(reason),
        }
    }
}

/// The tools know Claude Code's names for their arguments, but for a new file's.
fn as_ours(call: &ToolCall, mut input: Arguments) -> Arguments {
    if call.name == "edit_file"
        && let Some(content) = input.remove("content")
    {
        input.insert("new".into(), content);
    }
    let mut arguments = call.arguments.clone();
    arguments.retain(|name, _| !input.contains_key(name));
    arguments.extend(input);
    arguments
}
