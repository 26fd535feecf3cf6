//! The loop.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};

use baba_model::Model;

use crate::budget::Budget;
use crate::deliver::Delivery;
use crate::dispatch::Strikes;
use crate::event::Events;
use crate::hooks::{Hooks, Moment};
use crate::site::Site;
use crate::state::State;
use crate::store::Log;
use crate::tools::Tools;
use crate::transcript::Entry;
use crate::{AgentError, Event, Options};

pub(crate) struct Agent<'a> {
    pub options: &'a Options,
    pub model: &'a Model,
    pub summariser: &'a Model,
    pub site: &'a Site<'a>,
    pub hooks: &'a Hooks,
    pub events: &'a Events<'a>,
    pub cancel: &'a AtomicBool,
    pub log: &'a mut Log,
    pub tools: Tools<'a>,
    pub budget: Budget,
    pub delivery: Option<&'a Delivery>,
    /// The rules to which the user has answered "always".
    pub allowed: BTreeSet<String>,
    pub strikes: Strikes,
    /// Made when a test first fails.
    pub base_site: Option<Site<'a>>,
    /// The user's messages that wait for the open calls to be answered.
    pub pending: Vec<String>,
}

/// Every way in which a run ends short of done.
#[derive(Debug)]
pub(crate) enum Halt {
    Cancelled,
    Budget(String),
    Failed(String),
}

impl<E: Into<AgentError>> From<E> for Halt {
    fn from(error: E) -> Self {
        match error.into() {
            AgentError::Cancelled => Self::Cancelled,
            error => Self::Failed(error.with_remedy()),
        }
    }
}

impl Agent<'_> {
    /// What to do next follows from the transcript alone, so a resumed run is no special case.
    pub fn drive(&mut self) -> Result<(), Halt> {
        loop {
            self.unless_cancelled()?;
            if let Some(call) = self.state().unanswered().cloned() {
                self.act(&call)?;
                continue;
            }
            while self.has_mail() {
                let message = self.pending.remove(0);
                self.hear(&message)?;
            }
            if !self.state().asks_to_finish() {
                self.think()?;
            } else if let Some(objection) = self.objection()? {
                self.tell(objection)?;
            } else if !self.has_mail() {
                return Ok(());
            }
        }
    }

    fn has_mail(&mut self) -> bool {
        self.pending.extend(self.events.person.messages());
        !self.pending.is_empty()
    }

    /// Why the model may not finish yet.
    fn objection(&mut self) -> Result<Option<String>, Halt> {
        for ask in [Self::check, Self::stop_hooks, Self::review] {
            if let Some(objection) = ask(self)? {
                return Ok(Some(objection));
            }
        }
        Ok(None)
    }

    fn stop_hooks(&mut self) -> Result<Option<String>, Halt> {
        let state = self.state();
        let moment = Moment::Stop { is_repeat: state.was_held, last: &state.report.summary };
        let Some(reason) = self.hook(&moment)?.denial else { return Ok(None) };
        self.record(Entry::Held)?;
        self.strikes.add("a Stop hook refused", &reason)?;
        Ok(Some(format!("A Stop hook sends you back: {reason}")))
    }

    /// The task, or a later message of the user's.
    pub fn hear(&mut self, message: &str) -> Result<(), Halt> {
        let said = self.hook(&Moment::Prompt(message))?;
        let is_task = self.state().messages.is_empty();
        if let Some(reason) = said.denial {
            let refusal = format!("a UserPromptSubmit hook refused the message: {reason}");
            if is_task {
                return Err(Halt::Failed(refusal));
            }
            self.events.notice(refusal);
            return Ok(());
        }
        if !is_task {
            self.events.emit(Event::Heard { text: self.events.mask(message) });
        }
        let text = [vec![message.to_owned()], said.context].concat().join("\n\n");
        self.record(Entry::Heard { text: self.events.mask_tokens(&text) })
    }

    /// Something that we, and not the user, have to say to the model.
    pub fn tell(&mut self, text: String) -> Result<(), Halt> {
        self.record(Entry::Told { text: self.fit(text) })
    }

    /// Without secrets, and no longer than the window can bear.
    pub fn fit(&self, text: String) -> String {
        baba_tools::cut_to(self.events.mask_tokens(&text), self.budget.result_tokens())
    }

    pub fn record(&mut self, entry: Entry) -> Result<(), Halt> {
        Ok(self.log.append(entry)?)
    }

    pub fn state(&self) -> &State {
        &self.log.state
    }

    pub fn unless_cancelled(&self) -> Result<(), Halt> {
        if self.cancel.load(Ordering::Relaxed) { Err(Halt::Cancelled) } else { Ok(()) }
    }
}
