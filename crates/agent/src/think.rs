//! Asking a model: one turn, and the one path that every request takes.

use std::ops::ControlFlow;
use std::time::SystemTime;

use baba_model::{Message, Model, ModelError, Progress, Reply, Request, Stop, ToolSpec, Usage};

use crate::Event;
use crate::agent::{Agent, Halt};
use crate::budget::{self, tokens, tokens_of, tokens_of_tools};
use crate::event::{Exchange, Wire};
use crate::trace::Trace;
use crate::transcript::Entry;

const CUT_OFF: &str = "Your reply was cut off at the limit for one turn. Go on in smaller steps.";
const NOT_A_CALL: &str = "That was text, so nothing ran. Make a real tool call.";

pub(crate) struct Ask<'r> {
    pub purpose: &'static str,
    pub model: &'r Model,
    pub system: &'r str,
    pub tools: &'r [ToolSpec],
    pub messages: &'r [Message],
    /// An upper estimate, in tokens.
    pub input: u64,
    pub most_output: u64,
}

/// A request's outcome, and what its broken-off attempts may have cost.
pub(crate) struct Asked {
    outcome: Result<Reply, Refused>,
    wasted: Option<f64>,
}

pub(crate) enum Refused {
    Overflow { window: Option<u64> },
    Halt(Halt),
}

impl Agent<'_> {
    pub fn think(&mut self) -> Result<(), Halt> {
        self.budget.allow_turn(&self.state().report.spend)?;
        let is_full = self.context() > self.budget.compacts_at() || self.watch()?;
        let mut is_compacted = is_full && self.compact()?;
        let reply = loop {
            self.events.busy("Thinking");
            let (state, input) = (self.state(), self.context());
            let (system, tools, messages) = (&*state.system, &*self.tools.specs, &*state.messages);
            let ask = Ask {
                purpose: "turn",
                model: self.model,
                system,
                tools,
                messages,
                input,
                most_output: u64::MAX,
            };
            let asked = self.ask(&ask);
            match self.settle(asked)? {
                Ok(reply) => break reply,
                Err(Refused::Halt(halt)) => return Err(halt),
                Err(Refused::Overflow { window }) => {
                    let context = &mut self.budget.limits.context;
                    *context = window.unwrap_or(input).min(*context);
                    let refusal = Halt::Failed(format!(
                        "{}; {}",
                        budget::too_small(*context, input),
                        budget::WIDEN
                    ));
                    if std::mem::replace(&mut is_compacted, true) || !self.compact()? {
                        return Err(refusal);
                    }
                }
            }
        };
        let is_silent = reply.turn.calls.is_empty();
        let is_handoff = self.state().watch.is_answered_by(&reply.turn.text);
        self.events.emit(Event::Said { text: self.events.mask(&reply.turn.text) });
        self.record(Entry::Replied {
            turn: reply.turn,
            usage: reply.usage.unwrap_or_default(),
            cost: reply.cost,
        })?;
        self.events.emit(Event::Spent(self.state().report.spend));
        let (fault, nudge) = match reply.stop {
            _ if !is_silent => return Ok(()),
            _ if is_handoff => return self.tell("Go on.".into()),
            Stop::Refusal => {
                ("the model or its provider declined the task", "Go on with what you can do.")
            }
            Stop::Length => ("a reply ran into --max-turn-tokens", CUT_OFF),
            _ if reply.wrote_call_as_text => (
                "the model wrote a tool call as text (its server needs a tool parser or template that fits it)",
                NOT_A_CALL,
            ),
            _ => return Ok(()),
        };
        self.events.notice(fault);
        self.tell(nudge.to_owned())?;
        self.strikes.add(fault, "")
    }

    /// An upper estimate of the next request's tokens.
    pub fn context(&self) -> u64 {
        let state = self.state();
        match state.counted {
            Some((counted, messages)) => counted + tokens_of(&state.messages[messages..]),
            None => {
                tokens(&state.system)
                    + tokens_of_tools(&self.tools.specs)
                    + tokens_of(&state.messages)
            }
        }
    }

    pub fn ask(&self, ask: &Ask<'_>) -> Asked {
        let Ask { purpose, model, system, tools, messages, input, .. } = *ask;
        let spend = self.state().report.spend;
        let max_output_tokens = match self.budget.allow_output(model, input, &spend) {
            Ok(allowed) => allowed.min(ask.most_output),
            Err(halt) => return Asked { outcome: Err(Refused::Halt(halt)), wasted: None },
        };
        let price = budget::price(model, &spend);
        let cost_of =
            |output| price.map(|price| price.cost(&Usage { input, output, ..Usage::default() }));
        let (started, mut wasted, mut written) = (SystemTime::now(), None, None);
        let mut on = |progress: Progress<'_>| {
            match progress {
                Progress::Text(text) => {
                    *written.get_or_insert(0) += text.len() as u64;
                    if purpose == "turn" {
                        self.events.emit(Event::Writing { text: text.to_owned() });
                    }
                }
                Progress::Retry { attempt, wait, cause, streamed_bytes } => {
                    written = None;
                    let lost = streamed_bytes
                        .and_then(|bytes| cost_of((bytes / 4).min(max_output_tokens)));
                    wasted = lost.map(|lost| lost + wasted.unwrap_or(0.0)).or(wasted);
                    let worst = spend.cost.unwrap_or(0.0)
                        + wasted.unwrap_or(0.0)
                        + cost_of(max_output_tokens).unwrap_or(0.0);
                    if lost.is_some() && worst > self.budget.limits.cost {
                        return ControlFlow::Break(());
                    }
                    let cause = cause.trim_end_matches('.');
                    let (most, seconds) = (baba_model::Backoff::RETRIES, wait.as_secs());
                    self.events
                        .notice(format!("{cause}; retry {attempt} of {most} in {seconds} s"));
                }
            }
            ControlFlow::Continue(())
        };
        let session = &self.state().report.id;
        let request = Request { system, tools, messages, max_output_tokens, session };
        let mut result = model.complete(&request, self.cancel, &mut on);
        match &mut result {
            // With no count from the provider, the limit still has to hold.
            Ok(reply) if reply.cost.is_none() => {
                let own =
                    || cost_of(tokens(&serde_json::to_string(&reply.turn).unwrap_or_default()));
                reply.cost =
                    reply.usage.zip(price).map(|(usage, price)| price.cost(&usage)).or_else(own);
            }
            Ok(_) => {}
            Err(_) => {
                let lost = written.and_then(|bytes| cost_of(bytes / 3));
                wasted = lost.map(|lost| lost + wasted.unwrap_or(0.0)).or(wasted);
            }
        }
        self.report_exchange(ask, max_output_tokens, started, &result);
        let outcome = result.map_err(|error| match error {
            ModelError::Overflow { window } => Refused::Overflow { window },
            ModelError::Stopped => {
                Refused::Halt(Halt::Budget("another try could pass the limit of --max-cost".into()))
            }
            error => Refused::Halt(error.into()),
        });
        Asked { outcome, wasted }
    }

    /// Books what the broken-off attempts may have cost. Providers bill them, and report nothing.
    pub fn settle(&mut self, asked: Asked) -> Result<Result<Reply, Refused>, Halt> {
        if asked.wasted.is_some() {
            self.record(Entry::Spent {
                usage: Usage::default(),
                cost: asked.wasted,
                is_turn: false,
                model: None,
            })?;
        }
        Ok(asked.outcome)
    }

    /// For a reply that is no part of the conversation.
    pub fn book(&mut self, reply: &Reply, is_turn: bool) -> Result<(), Halt> {
        self.record(Entry::Spent {
            usage: reply.usage.unwrap_or_default(),
            cost: reply.cost,
            is_turn,
            model: (!is_turn).then(|| self.summariser.name().to_owned()),
        })?;
        self.events.emit(Event::Spent(self.state().report.spend));
        Ok(())
    }

    fn report_exchange(
        &self,
        ask: &Ask<'_>,
        max_tokens: u64,
        started: SystemTime,
        result: &Result<Reply, ModelError>,
    ) {
        let reply = result.as_ref().ok();
        let is_wanted = self.events.trace.as_ref().is_some_and(Trace::wants_content);
        let newest = ask.messages.last().filter(|_| is_wanted);
        let input = newest.map(|message| match message {
            Message::User { text } | Message::Tool { text, .. } => self.events.mask(text),
            Message::Assistant(turn) => self.events.mask(&turn.text),
        });
        self.events.emit(Event::Replied(Box::new(Exchange {
            purpose: ask.purpose,
            provider: ask.model.provider().otel_name(),
            model: ask.model.name().to_owned(),
            max_tokens,
            text: reply.map(|reply| self.events.mask(&reply.turn.text)).unwrap_or_default(),
            usage: reply.and_then(|reply| reply.usage),
            cost: reply.and_then(|reply| reply.cost),
            stop: reply.map(|reply| reply.stop.name().to_owned()),
            error: result.as_ref().err().map(ModelError::kind),
            retry_after: match result {
                Err(ModelError::Exhausted { wait, .. }) => *wait,
                _ => None,
            },
            wire: Wire {
                started,
                first_chunk: reply.map(|reply| reply.first_chunk),
                id: reply.and_then(|reply| reply.id.clone()),
                model: reply.and_then(|reply| reply.model.clone()),
                input,
            },
        })));
        reply
            .iter()
            .flat_map(|reply| &reply.warnings)
            .for_each(|warning| self.events.notice(warning));
    }
}
