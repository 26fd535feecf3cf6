//! The one way that a tool is called: the hooks, the guard, the user's leave, and then the tool.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::SystemTime;

use baba_guard::{Call, Decision, Refusal};
use baba_model::ToolCall;
use baba_tools::agent::{GitAction, Intent};

use crate::agent::{Agent, Halt};
use crate::event::Outcome;
use crate::hooks::Moment;
use crate::transcript::Entry;
use crate::{Answer, Event, Question};

const INTERRUPTED: &str = "The run was interrupted during this call, which may have been carried out \
in part or in full. It was not repeated: look before you make it again.";
const NO_STASH: &str =
    "Git can only read here. To undo your own edit: `git show HEAD:FILE > FILE`.";
const MOST_STRIKES: u8 = 3;

/// How often each failure has come since the last call that changed something.
#[derive(Default)]
pub(crate) struct Strikes(HashMap<u64, u8>);

impl Strikes {
    /// Times and counts differ between two runs of the same failing command, so digits are passed over.
    pub fn add(&mut self, what: &str, outcome: &str) -> Result<(), Halt> {
        let mut hasher = DefaultHasher::new();
        (what, outcome.replace(|c: char| c.is_ascii_digit(), "")).hash(&mut hasher);
        let count = self.0.entry(hasher.finish()).or_default();
        *count += 1;
        if *count < MOST_STRIKES {
            return Ok(());
        }
        Err(Halt::Failed(format!("three times over, {}", what.lines().next().unwrap_or(what))))
    }
}

pub(crate) struct Done {
    pub text: String,
    pub is_error: bool,
    intent: Intent,
}

/// What a call is about, in a line or so.
pub(crate) fn subject(call: &ToolCall) -> String {
    match Intent::of(&call.name, &call.arguments) {
        Intent::Plan(_) => String::new(),
        Intent::Read { path } | Intent::Edit { path, .. } => path,
        Intent::Shell { command } => command,
        Intent::Search { .. } | Intent::Git(_) | Intent::Other => {
            let plain = |value: &serde_json::Value| {
                value.as_str().map_or_else(|| value.to_string(), str::to_owned)
            };
            call.arguments.values().map(plain).collect::<Vec<_>>().join(" ")
        }
    }
}

impl Agent<'_> {
    pub fn act(&mut self, call: &ToolCall) -> Result<(), Halt> {
        let id = call.id.clone();
        if self.state().calling.as_ref() == Some(&id) && !self.tools.only_reads(&call.name) {
            self.events.notice(format!("{} was interrupted, and is not run again", call.name));
            return self.record(Entry::Called {
                id,
                text: INTERRUPTED.into(),
                is_error: true,
                plan: None,
            });
        }
        let Done { text, is_error, intent } = self.dispatch(call, true)?;
        let plan = match intent {
            Intent::Plan(plan) if !is_error => Some(plan),
            _ => None,
        };
        let is_planned = plan.is_some();
        self.record(Entry::Called { id, text: text.clone(), is_error, plan })?;
        if is_planned {
            self.events.emit(Event::Planned { plan: self.state().report.plan.clone() });
        }
        self.unless_cancelled()?;
        if is_error {
            let arguments = serde_json::to_string(&call.arguments).unwrap_or_default();
            let shown: String = self.events.mask_command(&subject(call)).chars().take(80).collect();
            self.strikes
                .add(&format!("the same call failed: {} {shown}\n{arguments}", call.name), &text)?;
        } else if !self.tools.only_reads(&call.name) {
            self.strikes = Strikes::default();
        }
        Ok(())
    }

    /// A call that is not `is_recorded` is no part of the conversation.
    pub fn dispatch(&mut self, call: &ToolCall, is_recorded: bool) -> Result<Done, Halt> {
        let (started, tool) = (SystemTime::now(), call.name.clone());
        self.events.emit(Event::Calling {
            tool: tool.clone(),
            subject: self.events.mask_command(&subject(call)),
        });
        let mut call = call.clone();
        let mut notes = Vec::new();
        let refusal = match &call.fault {
            Some(fault) => Some(fault.clone()),
            None => self.admit(&mut call, &mut notes)?,
        };
        let intent = Intent::of(&call.name, &call.arguments);
        let (result, error) = match refusal {
            Some(refusal) => (Err(refusal), "refused"),
            None => {
                if is_recorded {
                    self.record(Entry::Calling { id: call.id.clone() })?;
                }
                self.events.busy(format!("Running {tool}"));
                let result = match intent {
                    Intent::Git(GitAction::Push) => self.push_for_model()?,
                    _ => self.tools.call(&call.name, call.arguments.clone(), self.cancel),
                };
                if self.unless_cancelled().is_ok() {
                    let said = self.hook(&Moment::AfterTool { call: &call, result: &result })?;
                    notes.extend(said.denial.into_iter().chain(said.context));
                }
                (result, "tool_error")
            }
        };
        let is_error = result.is_err();
        let notes: String = notes.iter().map(|note| format!("\n\nA hook adds: {note}")).collect();
        let text = self.fit(result.unwrap_or_else(|text| text) + &notes);
        self.events.emit(Event::Called(Box::new(Outcome {
            tool,
            id: call.id.clone(),
            arguments: self
                .events
                .mask_command(&serde_json::to_string(&call.arguments).unwrap_or_default()),
            text: self.events.mask(&text),
            error: is_error.then_some(error),
            started,
        })));
        Ok(Done { text, is_error, intent })
    }

    /// Why the call may not run. A hook may rewrite it first, so the guard comes after.
    fn admit(
        &mut self,
        call: &mut ToolCall,
        notes: &mut Vec<String>,
    ) -> Result<Option<String>, Halt> {
        let said = self.hook(&Moment::BeforeTool(call))?;
        notes.extend(said.context);
        if let Some(reason) = said.denial {
            return Ok(Some(format!("Refused by a hook: {reason}")));
        }
        call.arguments = said.arguments.unwrap_or_else(|| call.arguments.clone());
        let bench = &self.site.bench;
        let judged = match self.tools.server_of(&call.name) {
            Some(server) => {
                let call = Call::Mcp { server: server.to_owned() };
                bench.judge(&call).map(|refusal| (call, refusal))
            }
            None => bench.judge_intent(&Intent::of(&call.name, &call.arguments)),
        };
        if let Some((judged, refusal)) = judged {
            let is_granted = refusal.decision == Decision::Ask
                && (said.is_allowed
                    || self.may(Some(&refusal.rule), &subject(call), &refusal.reason)?);
            if !is_granted {
                bench.log(&judged, &refusal, "run");
                let Refusal { rule, reason, instead, .. } = &refusal;
                let instead = if instead.contains("git stash") && !bench.is_open() {
                    NO_STASH
                } else {
                    instead
                };
                return Ok(Some(format!("Refused ({rule}): {reason}\n{instead}")));
            }
            self.record(Entry::Granted { rule: refusal.rule })?;
        }
        match said.question {
            Some(reason)
                if !self.may(Some(&format!("hook {reason}")), &subject(call), &reason)? =>
            {
                Ok(Some(format!(
                    "Refused: it needs the user's leave, which was not given. {reason}"
                )))
            }
            _ => Ok(None),
        }
    }

    /// Asks the user. With a `rule`, they can answer for the rest of the run.
    pub fn may(&mut self, rule: Option<&str>, subject: &str, reason: &str) -> Result<bool, Halt> {
        if self.options.yes || rule.is_some_and(|rule| self.allowed.contains(rule)) {
            return Ok(true);
        }
        let (subject, reason) = (self.events.mask_tokens(subject), self.events.mask(reason));
        self.hook(&Moment::Notification(&format!("baba needs your permission: {reason}")))?;
        let answer =
            self.events.person.ask(&Question { subject, reason, offers_always: rule.is_some() });
        self.unless_cancelled()?;
        match answer {
            None => self.events.notice(
                "that needs your permission, and there is no terminal to ask at; --yes gives it",
            ),
            Some(Answer::Always) => self.allowed.extend(rule.map(str::to_owned)),
            Some(_) => {}
        }
        Ok(matches!(answer, Some(Answer::Once | Answer::Always)))
    }
}
