//! A stored run, told again as events.

use std::collections::VecDeque;
use std::time::SystemTime;

use baba_gates::mask_prose;
use baba_model::ToolCall;

use crate::Event;
use crate::dispatch::subject;
use crate::event::Outcome;
use crate::transcript::Entry;

#[derive(Default)]
pub(crate) struct Retelling {
    unanswered: VecDeque<ToolCall>,
    has_task: bool,
}

impl Retelling {
    pub fn of(&mut self, entry: &Entry) -> Vec<Event> {
        match entry {
            Entry::Heard { text } if std::mem::replace(&mut self.has_task, true) => {
                vec![Event::Heard { text: mask_prose(text) }]
            }
            Entry::Replied { turn, .. } => {
                self.unanswered = turn.calls.iter().cloned().collect();
                vec![Event::Said { text: mask_prose(&turn.text) }]
            }
            Entry::Called { id, text, is_error, .. } => {
                let Some(call) = self.unanswered.pop_front() else { return Vec::new() };
                let outcome = Outcome {
                    tool: call.name.clone(),
                    id: id.clone(),
                    arguments: String::new(),
                    text: mask_prose(text),
                    error: is_error.then_some("tool_error"),
                    started: SystemTime::UNIX_EPOCH,
                };
                let subject = mask_prose(&baba_repo::secret::mask_command(&subject(&call)));
                vec![Event::Calling { tool: call.name, subject }, Event::Called(Box::new(outcome))]
            }
            Entry::Checked { checks, .. } => checks.iter().cloned().map(Event::Checked).collect(),
            _ => Vec::new(),
        }
    }
}
