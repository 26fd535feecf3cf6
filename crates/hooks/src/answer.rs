//! Our answer, in each client's words. It always goes with exit 0: other codes mean different
//! things to different clients.

use baba_guard::{Decision, Refusal};
use serde_json::{Value, json};

use crate::{Dialect, Event, Payload};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Answer {
    /// Never an explicit "allow", which would skip the client's own permission prompt.
    #[default]
    NoObjection,
    Refuse(Refusal),
    /// For the agent, after a tool.
    Feedback(String),
    /// For the agent, instead of stopping.
    SendBack(String),
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reply {
    pub answer: Answer,
    /// For the person.
    pub notices: Vec<String>,
}

impl Reply {
    /// What to print. `None` is no output at all.
    pub fn render(&self, payload: &Payload) -> Option<String> {
        let relayed = self.relayed(payload);
        let mut object = match (relayed.as_ref().unwrap_or(&self.answer), payload.dialect) {
            (Answer::NoObjection, Dialect::Cursor) => cursor_goes_on(payload),
            (Answer::NoObjection, _) => json!({}),
            (Answer::Refuse(refusal), _) => refuse(refusal, payload),
            (Answer::Feedback(text), Dialect::Cursor) => json!({ "additional_context": text }),
            (Answer::Feedback(text), Dialect::Copilot) => json!({ "additionalContext": text }),
            (Answer::Feedback(text), _) => specific(payload, json!({ "additionalContext": text })),
            (Answer::SendBack(text), Dialect::Cursor) => json!({ "followup_message": text }),
            (Answer::SendBack(text), Dialect::Gemini) => {
                json!({ "decision": "deny", "reason": text })
            }
            (Answer::SendBack(text), Dialect::VsCode) => {
                both(payload, json!({ "decision": "block", "reason": text }))
            }
            (Answer::SendBack(text), _) => json!({ "decision": "block", "reason": text }),
        };
        if self.shows_notices(payload) {
            object["systemMessage"] = self.notices.join("\n").into();
        }
        (object != json!({}) || payload.dialect == Dialect::Cursor).then(|| object.to_string())
    }

    /// Where the person can't be told, the model is asked to pass it on.
    fn relayed(&self, payload: &Payload) -> Option<Answer> {
        let takes_context =
            matches!(payload.event, Event::Start { prompt: None } | Event::AfterTool(_));
        if self.notices.is_empty() || self.shows_notices(payload) || !takes_context {
            return None;
        }
        let notices = format!("Tell the user: {}", self.notices.join(" "));
        Some(Answer::Feedback(match &self.answer {
            Answer::Feedback(text) => format!("{text}\n{notices}"),
            _ => notices,
        }))
    }

    /// Cursor and Copilot have no field for this.
    pub fn shows_notices(&self, payload: &Payload) -> bool {
        !self.notices.is_empty() && !matches!(payload.dialect, Dialect::Cursor | Dialect::Copilot)
    }
}

fn specific(payload: &Payload, mut fields: Value) -> Value {
    fields["hookEventName"] = payload.name.as_str().into();
    json!({ "hookSpecificOutput": fields })
}

/// Copilot CLI reads the top level, and VS Code what is inside.
fn both(payload: &Payload, mut fields: Value) -> Value {
    fields["hookSpecificOutput"] = specific(payload, fields.clone())["hookSpecificOutput"].take();
    fields
}

/// Cursor wants JSON for every event, and a permission where it asks for one.
fn cursor_goes_on(payload: &Payload) -> Value {
    match payload.event {
        Event::Start { prompt: Some(_) } => json!({ "continue": true }),
        Event::BeforeTool(_) => json!({ "permission": "allow" }),
        Event::Other if payload.name.is_empty() || payload.name.starts_with("before") => {
            json!({ "permission": "allow" })
        }
        _ => json!({}),
    }
}

/// Elsewhere `ask` lets the call run, or, in Gemini CLI without a terminal, waits for ever.
fn can_ask(payload: &Payload) -> bool {
    match payload.dialect {
        Dialect::Codex | Dialect::Gemini => false,
        Dialect::Cursor => payload.name == "beforeShellExecution",
        Dialect::Claude | Dialect::Copilot | Dialect::VsCode => true,
    }
}

fn refuse(refusal: &Refusal, payload: &Payload) -> Value {
    let Refusal { decision, rule, reason, instead } = refusal;
    let (word, lead) = match decision {
        Decision::Ask if can_ask(payload) => ("ask", "baba asks first"),
        Decision::Ask => ("deny", "baba leaves this to the user"),
        _ => ("deny", "baba blocked this"),
    };
    let text = format!("{lead} ({rule}): {reason}\nInstead: {instead}");
    let permission = json!({ "permissionDecision": word, "permissionDecisionReason": text });
    match payload.dialect {
        Dialect::Claude | Dialect::Codex => specific(payload, permission),
        Dialect::Copilot => permission,
        Dialect::VsCode => both(payload, permission),
        Dialect::Gemini => json!({ "decision": word, "reason": text }),
        Dialect::Cursor if payload.name == "beforeReadFile" => {
            json!({ "permission": word, "user_message": text })
        }
        Dialect::Cursor => {
            json!({ "permission": word, "user_message": text, "agent_message": text })
        }
    }
}
